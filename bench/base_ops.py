"""The `base` ops from Python: batched matmul beside the frameworks, and the rest beside NumPy.

Times include allocating the result. Those of matmul are for one product.
"""

import argparse
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import special

from bench import harness
from bench.harness import Table, statement

# isort: split
import tenon

PARTS = ("matmul", "ops")
BATCH = 2000
SIZES = {"tiny": (3, 4), "cached": (100, 100), "large": (2000, 2000)}

# In the products, a leading None is the batch, and a final "T" transposes a view.
SQUARES = [((None, n, n), (None, n, n)) for n in (2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 16)]
KALMAN = [
    ((6, 6), (None, 6, 6)),
    ((None, 6, 6), (6, 6, "T")),
    ((None, 6, 6), (None, 6, 6, "T")),
    ((None, 6, 6, "T"), (None, 6, 6)),
    ((3, 6), (None, 6, 6)),
    ((None, 6, 6), (3, 6, "T")),
    ((3, 6), (None, 6, 3)),
    ((None, 3, 6), (3, 6, "T")),
    ((None, 6, 3), (None, 3, 6)),
    ((None, 3, 6, "T"), (None, 3, 6)),
    ((None, 6, 3), (None, 6, 3, "T")),
    ((6, 6), (None, 6, 1)),
    ((3, 6), (None, 6, 1)),
    ((None, 6, 3), (None, 3, 1)),
    ((None, 3, 6, "T"), (None, 3, 1)),
    ((None, 1, 3), (None, 3, 1)),
    ((None, 16, 16), (None, 16, 16, "T")),
]

OF_POSITIVES = "sin cos tan atan sinh cosh tanh asinh expm1 log1p log2 log10 cbrt floor round"
OF_FRACTIONS = "asin acos atanh abs sign isnan isfinite signbit"
OF_PAIRS = "pow atan2 hypot logaddexp floor_divide remainder maximum copysign nextafter"
OF_EACH_FORM = "flat x narrow"
OF_INTEGERS = "pow floor_divide remainder maximum bitwise_xor left_shift right_shift"

# Tenon's expression, then NumPy's. See `operands` for the names.
OPS = [
    ("add(x, y)", "np.add(x, y)"),
    ("add(x, 2.0)", "np.add(x, 2.0)"),
    ("add(x, row)", "np.add(x, row)"),
    ("add(x, column)", "np.add(x, column)"),
    ("add(narrow, triple)", "np.add(narrow, triple)"),
    ("add(x, fortran)", "np.add(x, fortran)"),
    ("add(fortran, fortran)", "np.add(fortran, fortran)"),
    ("add(even, odd)", "np.add(even, odd)"),
    ("add(counts, counts)", "np.add(counts, counts)"),
    ("sub(x, y)", "np.subtract(x, y)"),
    ("mul(x, y)", "np.multiply(x, y)"),
    ("mul(z, z)", "np.multiply(z, z)"),
    ("div(x, y)", "np.divide(x, y)"),
    ("neg(x)", "np.negative(x)"),
    ("exp(x)", "np.exp(x)"),
    ("log(x)", "np.log(x)"),
    ("sqrt(x)", "np.sqrt(x)"),
    *((f"{op}(x)", f"np.{op}(x)") for op in OF_POSITIVES.split()),
    *((f"{op}(unit)", f"np.{op}(unit)") for op in OF_FRACTIONS.split()),
    *((f"{op}(x, y)", f"np.{op}(x, y)") for op in OF_PAIRS.split()),
    *((f"{op}(z)", f"np.{op}(z)") for op in ("abs", "conj", "sign", "sin", "log1p")),
    *((f"{op}(counts, 3)", f"np.{op}(counts, 3)") for op in OF_INTEGERS.split()),
    *((f"{op}(places, 3)", f"np.{op}(places, 3)") for op in OF_INTEGERS.split()),
    *((f"pow(x, {power})", f"x ** {power}") for power in (2, 0.5, -1)),
    ("pow(unit, 3)", "unit ** 3"),
    ("sin(far)", "np.sin(far)"),
    ("erf(x)", "special.erf(x)"),
    ("lgamma(x)", "special.gammaln(x)"),
    ("bitwise_and(mask, mask)", "np.bitwise_and(mask, mask)"),
    ("less(x, y)", "np.less(x, y)"),
    ("equal(x, y)", "np.equal(x, y)"),
    ("where(mask, x, y)", "np.where(mask, x, y)"),
    ("cast(x, other)", "x.astype(other)"),
    ("cast(x, np.uint8)", "x.astype(np.uint8)"),
    ("cast(x, np.int32)", "x.astype(np.int32)"),
    ("cast(x, np.int64)", "x.astype(np.int64)"),
    ("cast(counts, dtype)", "counts.astype(dtype)"),
    ("sum(x)", "x.sum()"),
    ("sum(x, 0)", "x.sum(0)"),
    ("sum(x, 1)", "x.sum(1)"),
    ("sum(narrow, 0)", "narrow.sum(0)"),
    ("sum(narrow, 1)", "narrow.sum(1)"),
    ("sum(counts)", "counts.sum()"),
    ("mean(x)", "x.mean()"),
    ("mean(x, 0)", "x.mean(0)"),
    ("max(x)", "x.max()"),
    ("max(x, 0)", "x.max(0)"),
    ("max(x, 1)", "x.max(1)"),
    ("max(mask)", "mask.max()"),
    ("min(x, 1)", "x.min(1)"),
    ("min(mask)", "mask.min()"),
    ("prod(unit, 1)", "unit.prod(1)"),
    ("argmax(flat)", "flat.argmax()"),
    ("argmax(x, 0)", "x.argmax(0)"),
    ("argmin(x, 1)", "x.argmin(1)"),
    ("argmax(narrow, 1)", "narrow.argmax(1)"),
    ("cumsum(flat)", "flat.cumsum()"),
    ("cumsum(x, 0)", "x.cumsum(0)"),
    ("cumsum(narrow, 0)", "narrow.cumsum(0)"),
    *((f"{op}({x})", f"np.{op}({x})") for op in ("sort", "argsort") for x in OF_EACH_FORM.split()),
    ("searchsorted(rising, flat)", "rising.searchsorted(flat)"),
    ("nonzero(flags)", "flags.nonzero()[0]"),
    ("arange(x.size)", "np.arange(x.size)"),
    ("take_along_axis(x, places, 1)", "np.take_along_axis(x, places, 1)"),
    ("scatter(row, places, x, 0, True)", "added_at(row, places, x)"),
    ("scatter(x, rows, y)", "assigned(x, rows, y)"),
    ("update_slice(x, 0.0, [1], [1], [-1])", "assigned(x, np.s_[:, 1:-1], 0.0)"),
    ("logsumexp(x, 1)", "logsumexp(x, 1)"),
    ("reshape(x, [-1])", "np.reshape(x, [-1])"),
    ("reshape(fortran, [-1])", "np.reshape(fortran, [-1])"),
    ("transpose(x)", "np.transpose(x)"),
    ("expand_dims(x, [0])", "np.expand_dims(x, [0])"),
    ("diagonal(x)", "np.diagonal(x)"),
    ("slice(x, [0, 1], [1, 1], [-1, -1])", "x[1:-1, 1:-1]"),
    ("take(x, rows, 0)", "x.take(rows, 0)"),
    ("take(x, rows, 1)", "x.take(rows, 1)"),
    ("concat([x, y])", "np.concatenate([x, y])"),
    ("concat([narrow, narrow], 1)", "np.concatenate([narrow, narrow], 1)"),
    ("stack([x, y], -1)", "np.stack([x, y], -1)"),
    ("tril(x)", "np.tril(x)"),
    ("triu(squares)", "np.triu(squares)"),
    ("full(shape, 1.5, dtype)", "np.full(shape, 1.5, dtype)"),
    ("eye(shape[0], dtype=dtype)", "np.eye(shape[0], dtype=dtype)"),
    ("matmul(x, row)", "np.matmul(x, row)"),
    ("matmul(row, row)", "np.matmul(row, row)"),
    ("matmul(left, right)", "np.matmul(left, right)"),
    ("uniform_random(shape, 1, dtype=dtype)", "generator.random(shape, dtype)"),
    ("gaussian_random(shape, 1, dtype=dtype)", "generator.standard_normal(shape, dtype)"),
]


def logsumexp(x: np.ndarray, axis: int) -> np.ndarray:
    largest = x.max(axis, keepdims=True)
    return np.log(np.exp(x - largest).sum(axis)) + largest.squeeze(axis)


def assigned(x: np.ndarray, index: Any, updates: Any) -> np.ndarray:
    x = x.copy()
    x[index] = updates
    return x


def added_at(x: np.ndarray, index: np.ndarray, updates: np.ndarray) -> np.ndarray:
    x = x.copy()
    np.add.at(x, index.ravel(), updates.ravel())
    return x


def operands(shape: tuple[int, int], dtype: type) -> dict[str, Any]:
    generator = np.random.default_rng(0)
    x: np.ndarray = generator.uniform(0.5, 9, shape).astype(dtype)
    y: np.ndarray = generator.uniform(0.5, 9, shape).astype(dtype)
    return {
        "np": np,
        "tenon": tenon,
        "assigned": assigned,
        "added_at": added_at,
        "special": special,
        "logsumexp": logsumexp,
        "generator": generator,
        "shape": shape,
        "dtype": dtype,
        "other": np.float32 if dtype is np.float64 else np.float64,
        "x": x,
        "y": y,
        "z": x + 1j * y,
        "unit": (x - 5) / 5,
        "flat": x.ravel(),
        "rising": np.sort(y[0]),
        "flags": (x < y).ravel(),
        "far": x * 1000,
        "places": generator.integers(0, shape[1], shape),
        "row": y[0].copy(),
        "column": y[:, :1].copy(),
        "narrow": x.ravel()[: x.size // 3 * 3].reshape(-1, 3),
        "triple": y[0, :3].copy(),
        "squares": x.ravel()[: x.size // 9 * 9].reshape(-1, 3, 3),
        "fortran": np.asfortranarray(y),
        "even": x[:, ::2],
        "odd": y[:, 1::2],
        "left": x[:500, :500].copy(),
        "right": y.T[:500, :500].copy(),
        "mask": x < y,
        "counts": x.astype(np.int32),
        "rows": generator.permutation(shape[0]),
    }


def dtypes(options: argparse.Namespace) -> list[Any]:
    return [np.float64] if options.quick else [np.float32, np.float64]


def op_cases(options: argparse.Namespace) -> Iterator[tuple[str, str, str, dict[str, Any]]]:
    for size, shape in SIZES.items():
        for dtype in dtypes(options):
            cases = [(f"{ours}, {size} {dtype.__name__}", ours, theirs) for ours, theirs in OPS]
            cases = [case for case in cases if options.only.search(case[0])]
            names = operands(shape, dtype) if cases else {}
            yield from ((*case, names) for case in cases)


def time_ops(options: argparse.Namespace) -> None:
    with Table("base-ops", "The base ops", options, width=54) as table:
        table.seconds = options.seconds
        for case, ours, theirs, names in op_cases(options):
            peers = {"NumPy": statement(theirs, **names)}
            contender = statement(f"tenon.{ours}", **names)
            is_fixed = not re.search("random|argsort", ours)  # NumPy's sort is not stable.
            table.compare(case, contender, peers, 1, agree=is_fixed, tolerance=1e-2)


def factor(spec: tuple[Any, ...], dtype: type) -> tuple[np.ndarray, bool]:
    """An operand as it lies in memory, and whether the product transposes it."""
    shape = [BATCH if size is None else size for size in spec if size != "T"]
    return np.random.default_rng(len(spec)).random(shape).astype(dtype), "T" in spec


def factor_text(spec: tuple[Any, ...]) -> str:
    sizes = ", ".join("b" if size is None else str(size) for size in spec if size != "T")
    return f"[{sizes}]{'.mT' * ('T' in spec)}"


def product_contenders(specs: tuple[Any, Any], dtype: type) -> dict[str, harness.Contender]:
    import jax  # These take seconds to import.
    import torch

    arrays, flips = zip(*(factor(spec, dtype) for spec in specs), strict=True)

    def views(*xs: Any) -> list[Any]:
        return [x.swapaxes(-1, -2) if flip else x for x, flip in zip(xs, flips, strict=True)]

    a, b = views(*arrays)
    torch_a, torch_b = views(*map(torch.from_numpy, arrays))
    jax_a, jax_b = map(jax.numpy.asarray, arrays)
    jitted = jax.jit(lambda x, y: jax.numpy.matmul(*views(x, y)))
    return {
        "Tenon": statement("tenon.matmul(a, b)", tenon=tenon, a=a, b=b),
        "NumPy": statement("a @ b", a=a, b=b),
        "PyTorch": statement("a @ b", a=torch_a, b=torch_b),
        "JAX": statement("f(a, b).block_until_ready()", f=jitted, a=jax_a, b=jax_b),
    }


def time_products(options: argparse.Namespace) -> None:
    with Table("base-matmul", f"Batches of {BATCH} small products", options) as table:
        table.seconds = options.seconds
        for dtype in dtypes(options):
            for specs in SQUARES + KALMAN:
                case = f"{' @ '.join(map(factor_text, specs))}, {dtype.__name__}"
                if options.only.search(case):
                    peers = product_contenders(specs, dtype)
                    table.compare(case, peers.pop("Tenon"), peers, 3, items=BATCH)


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--part", choices=PARTS, action="append", help="only this table")
    parser.add_argument("--only", type=re.compile, default="", help="only cases that match this")
    parser.add_argument("--seconds", type=float, default=0.02, help="time for each contender")
    options = parser.parse_args()
    parts = options.part or PARTS
    if "matmul" in parts:
        time_products(options)
    if "ops" in parts:
        time_ops(options)


if __name__ == "__main__":
    main()
