"""Random programs of maps, loops and branches agree with Python's loops over NumPy."""

import random
import types

import numpy as np
import pytest
from transforms_support import assert_same, looped, normal, plain_while, scanned

import tenon

PLAIN = types.SimpleNamespace(
    vmap=lambda f, axes: lambda *args: looped(f, axes, *args),
    scan=scanned,
    while_loop=plain_while,
    cond=lambda pred, a, b, *operands: (a if pred else b)(*operands),
    **{name: getattr(np, name) for name in ("sum", "max", "sqrt", "where", "stack", "transpose")},
)

# Each value is a 3×3 matrix whose elements stay moderate.
OPS = [
    lambda xp, a, b: (a + b) * 0.5,
    lambda xp, a, b: a / xp.sqrt(b * b + 1.0),
    lambda xp, a, b: (a @ b) / (xp.sum(b * b) + 1.0),
    lambda xp, a, b: xp.transpose(a),
    lambda xp, a, b: a[::-1] - b[0] * 0.3,
    lambda xp, a, b: xp.where(a < 0.123, b, -a),
    lambda xp, a, b: xp.stack([a[0], xp.max(b, 0), a[:, 2]]),
    lambda xp, a, b: a,
]


def compute(xp, seed, depth, values):
    """Two values that come from `values`, by statements that `seed` chooses."""
    rng, values = random.Random(seed), list(values)
    for _ in range(rng.randint(1, 4)):
        a, b, c = rng.choices(values, k=3)
        first, second, choice = rng.random(), rng.random(), rng.randrange(2)

        def body(*more, seed=first, outer=tuple(values)):
            return compute(xp, seed, depth - 1, [*outer[-2:], outer[0], *more, *more])

        match rng.choice(["op", "op", "vmap", "scan", "while", "cond"] if depth else ["op"]):
            case "op":
                values.append(rng.choice(OPS)(xp, a, b))
            case "vmap":
                mapped = xp.vmap(body, (choice * 2, None))(xp.stack([a, b], choice * 2), c)
                values += [mapped[0][1], xp.sum(mapped[1], 0) * 0.5]
            case "scan":

                def step(carry, x, body=body):
                    new, y = body(*carry, x)
                    return (carry[1], new), y

                last, ys = xp.scan(step, (a, b), xp.stack([c, a, c][choice:]), reverse=second < 0.5)
                values += [*last, ys[-1]]
            case "while":
                values += xp.while_loop(
                    lambda carry: carry[0] < 0.987,
                    lambda carry, body=body: (carry[0] + 0.71, *body(*carry[1:])),
                    (c[0, 1] * c[0, 1] + 0.0, a, b),
                )[1:]
            case "cond":
                other = lambda x, body=body, seed=second: body(x, seed=seed)  # noqa: E731
                values += xp.cond(c[1, 0] > 0.0123, body, other, a)
    return values[-1], rng.choice(values)


@pytest.mark.parametrize("seed", range(40))
def test_a_random_program(seed):
    def item(xp, *arrays):
        return compute(xp, seed, 3, arrays)

    axes = [(0, None, 0), (2, 0, None), (None, None, 1)][seed % 3]
    few = [normal(3, 3, seed=at) for at in range(3)]
    for at, axis in enumerate(axes):
        if axis is not None:
            few[at] = np.moveaxis(normal(4, 3, 3, seed=at), 0, axis)
    expected = looped(lambda *arrays: item(PLAIN, *arrays), axes, *few)
    mapped = tenon.vmap(lambda *arrays: item(tenon, *arrays), axes)
    assert_same(mapped(*few), expected)

    picks = np.random.default_rng(seed).integers(4, size=2500)  # Enough for several slices.
    many = [x if axis is None else x.take(picks, axis) for x, axis in zip(few, axes, strict=True)]
    assert_same(mapped(*many), tuple(each[picks] for each in expected))
