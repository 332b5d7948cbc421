"""Random programs give the same results, and the same failures, with the passes on and off."""

from collections import Counter

import numpy as np
import pytest

tenon = pytest.importorskip("tenon")

ORDER = 4
BATCHES = [(3001,), (37, 67), (2, 1500), (1100, 3), (1, 2049), (5,), (0,)]


class Generator:
    """Builds a program whose values are batches of matrices, vectors and numbers."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.batch = self.pick(BATCHES)
        self.dynamic = self.chance(0.5)
        self.fault = self.pick(["matrix", "shape", None])
        self.arrays = []
        self.sound_arrays = []  # The same, without the bad matrices.
        with tenon.Program() as self.program:
            self.values = [self.add_input((ORDER, ORDER)) for _ in range(3)]
            while len(self.values) < 20:
                try:
                    self.values.append(self.pick(self.steps)(self, self.value()))
                except (ValueError, IndexError):
                    continue  # The shapes do not fit this step.
            self.program.output(self.values[-1], *(self.value() for _ in range(3)))

    def pick(self, items):
        return items[self.rng.integers(len(items))]

    def chance(self, probability):
        return bool(self.rng.random() < probability)

    def value(self):
        return self.pick(self.values[-3:] if self.chance(0.7) else self.values)

    def add_input(self, item, definite=False):
        batch = [1 if self.chance(0.1) else size for size in self.batch]
        if self.chance(0.15):
            batch = batch[1:]
        elif self.dynamic and self.fault == "shape" and self.chance(0.1):
            batch[0] += 2  # A mismatch that only the run can find.
        array = self.rng.uniform(-1, 1, (*batch, *item))
        if definite:
            array += 2 * ORDER * np.eye(ORDER)
        self.sound_arrays.append(array.copy())
        if definite and array.size and self.fault == "matrix" and self.chance(0.5):
            self.pick(array.reshape(-1, ORDER, ORDER))[self.rng.integers(ORDER)] = 0
        self.arrays.append(np.asfortranarray(array) if self.chance(0.2) else array)
        shape = [None if self.dynamic else size for size in batch] + list(item)
        return self.program.input(f"x{len(self.arrays)}", shape, "float64")

    def add_matrices(self):
        """Well-conditioned ones, of which one may be neither definite nor invertible."""
        matrices = self.add_input((ORDER, ORDER), definite=True)
        return matrices.mT if self.chance(0.4) else matrices

    def unary(self, x):
        return self.pick([-x, tenon.exp(-x * x), tenon.sqrt(x * x + 1), tenon.log(x * x + 2)])

    def binary(self, x):
        y = self.value()
        return self.pick([x + y, x - y, x * y, x / (y * y + 1), tenon.where(x < y, x, y)])

    def with_constant(self, x):
        return x * (tenon.full([ORDER], 0.25, "float64") + 0.5)

    def product(self, x):
        y = self.value() if self.chance(0.5) else self.add_input((ORDER, ORDER))
        return (x.mT if self.chance(0.4) else x) @ (y.mT if self.chance(0.4) else y) / ORDER

    def reduction(self, x):
        axis = [axis for axis in range(x.ndim) if self.chance(0.35)]
        op = self.pick([tenon.sum, tenon.mean, tenon.max, tenon.logsumexp])
        reduced = op(x * x, axis=axis, keepdim=self.chance(0.7))
        return tenon.log(reduced + 1) if self.chance(0.7) else reduced

    def rearrangement(self, x):
        return self.pick(
            [
                lambda: x[..., ::-1],
                lambda: x[::-1],
                lambda: x[..., 1],
                lambda: x[..., None, 2],
                lambda: x[:, None][:, 0],
                lambda: tenon.tril(x),
                lambda: tenon.transpose(x, self.rng.permutation(x.ndim).tolist()),
                lambda: tenon.diagonal(x, axis1=-2, axis2=-1)[..., None],
                lambda: tenon.concat([x[..., :1], self.value()[..., 1:]], axis=-1),
                lambda: tenon.reshape(tenon.reshape(x, [-1, 2, 2]), [-1, ORDER, ORDER]),
            ]
        )()

    def solve(self, x):
        upper, transpose_a, left_side = (self.chance(0.4) for _ in range(3))
        a = self.add_matrices()
        return self.pick(
            [
                lambda: tenon.triangular_solve(a, x, upper, transpose_a, False, left_side),
                lambda: tenon.cholesky_solve(a, x, upper),
                lambda: tenon.cholesky_inverse(a, upper) + x,
                lambda: tenon.cholesky_solve(tenon.cholesky(a, upper), x, upper),
                lambda: tenon.cholesky_solve(tenon.cholesky(a), x),
                lambda: tenon.cholesky(a + 0.0) * x,
            ]
        )()

    steps = (unary, binary, binary, with_constant, product, reduction, rearrangement, solve)


def outcome(run, arrays):
    try:
        return run(*arrays)
    except ValueError as error:
        return error


def assert_same_outcome(actual, expected):
    assert type(actual) is type(expected)
    if isinstance(expected, tenon.LinAlgError):
        assert str(actual).replace("la.spd_solve", "la.cholesky") == str(expected)
    elif isinstance(expected, tuple):
        for ours, plain in zip(actual, expected, strict=True):
            scale = np.abs(plain).max(initial=1, where=np.isfinite(plain))
            np.testing.assert_allclose(ours, plain, rtol=0, atol=1e-10 * scale)
            assert ours.shape == plain.shape


def compare(seed):
    """Asserts that one program's outcome is the same, and tells what kind of case it was."""
    made = Generator(seed)
    # Reading the text gives each op a line, which a failure has to keep.
    program = tenon.Program.parse(str(made.program))
    optimised = program.compile()
    arrays = made.arrays
    expected = outcome(program.compile(passes=""), arrays)
    if isinstance(expected, Exception):
        pruned = program.compile(passes="dce")  # A mismatch in dead code goes with the code.
        if isinstance(outcome(pruned, made.sound_arrays), Exception):
            arrays = made.sound_arrays  # Of a mismatch and a bad matrix, either may be reported.
        expected = outcome(pruned, arrays)
    assert_same_outcome(outcome(optimised, arrays), expected)
    return [type(expected), "flow.map" in str(optimised)]


def test_passes_change_no_outcome():
    seen = Counter()
    for seed in range(300):
        try:
            seen.update(compare(seed))
        except AssertionError as error:
            raise AssertionError(f"with seed {seed}") from error
    assert min(seen[kind] for kind in [tuple, tenon.LinAlgError, ValueError, True, False]) >= 5
