"""Einstein's summation, as diagonals, sums and matrix products."""

import itertools
import math
import string
from typing import Any, NamedTuple

from tenon.numpy._operands import Array, base, dtype_of, into, promote_arrays
from tenon.numpy._reductions import sum
from tenon.numpy._shapes import squeeze
from tenon.numpy._sizes import merged, rank_of, shape_of, static_shape

__all__ = ["einsum"]

_Label = str | int  # A letter, or for an axis of `...` its place among those, from the end.
_LETTERS = string.ascii_uppercase + string.ascii_lowercase
_UNKNOWN_SIZE = 1000  # What the order of the products assumes of a size that is not known yet.


class _Term(NamedTuple):
    array: Array
    labels: list[_Label]

    def axes(self, labels: list[_Label]) -> list[int]:
        return [self.labels.index(label) for label in labels]


def _from_sublists(arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    """`a, [0, 1], b, [1], [0]` as `"AB,B->A", a, b`."""

    def spell(sublist: Any) -> str:
        return "".join("..." if item is ... else _LETTERS[item] for item in sublist)

    end = len(arguments) // 2 * 2
    result = "->" + spell(arguments[-1]) if end < len(arguments) else ""
    return ",".join(map(spell, arguments[1:end:2])) + result, *arguments[:end:2]


def _labels(text: str, rank: int | None, most_dots: int = 0) -> list[_Label]:
    """Those of an operand of some rank; or of the result, in which `...` is `most_dots` axes."""
    before, dots, after = text.partition("...")
    if not set(before + after).issubset(_LETTERS):
        raise ValueError(f"einsum: {text!r} must be letters, with at most one '...'")
    count = most_dots if rank is None else rank - len(before + after)
    if count < 0 or (count and not dots):
        what = "leaves out the axes of '...'" if rank is None else f"does not fit rank {rank}"
        raise ValueError(f"einsum: {text!r} {what}")
    return [*before, *range(-count, 0), *after]


def _parse(subscripts: str, arrays: list[Array]) -> tuple[list[_Term], list[_Label]]:
    inputs, arrow, output = subscripts.replace(" ", "").partition("->")
    texts = inputs.split(",")
    if len(texts) != len(arrays):
        raise ValueError(f"einsum: {subscripts!r} has {len(texts)} operands, not {len(arrays)}")
    terms = [_Term(x, _labels(text, rank_of(x))) for x, text in zip(arrays, texts, strict=True)]
    used = {label for term in terms for label in term.labels}
    if not arrow:
        output = "..." + "".join(letter for letter in _LETTERS if inputs.count(letter) == 1)
    result = _labels(output, None, len(used.difference(_LETTERS)))
    if len(set(result)) < len(result) or not used.issuperset(result):
        raise ValueError(f"einsum: each letter of {output!r} must be an operand's, and occur once")
    return terms, result


def _sizes(terms: list[_Term]) -> dict[_Label, int | None]:
    """A size of 1 broadcasts."""
    sizes: dict[_Label, int | None] = {}
    for term in terms:
        for label, size in zip(term.labels, static_shape(term.array), strict=True):
            earlier = sizes.get(label, 1)
            if earlier == 1 or (earlier is None and size != 1):
                sizes[label] = size
            elif size not in (earlier, 1, None):
                name = repr(label) if isinstance(label, str) else "an axis of '...'"
                raise ValueError(f"einsum: {name} has the sizes {earlier} and {size}")
    return sizes


def _diagonals(term: _Term) -> _Term:
    """With each label once."""
    for (i, label), (j, other) in itertools.combinations(enumerate(term.labels), 2):
        if label == other:
            sizes = {static_shape(term.array)[axis] for axis in (i, j)} - {None}
            if len(sizes) > 1:
                raise ValueError(f"einsum: {label!r} has the sizes {sizes} in one operand")
            rest = [each for at, each in enumerate(term.labels) if at not in (i, j)]
            return _diagonals(_Term(base.diagonal(term.array, 0, i, j), [*rest, label]))
    return term


def _without_broadcast_axes(term: _Term, sizes: dict[_Label, int | None]) -> _Term:
    pairs = zip(term.labels, static_shape(term.array), strict=True)
    dropped = [label for label, size in pairs if size == 1 and sizes[label] != 1]
    kept = [label for label in term.labels if label not in dropped]
    return _Term(squeeze(term.array, term.axes(dropped)), kept) if dropped else term


def _summed(term: _Term, needed: set[_Label]) -> _Term:
    """Over the labels that nothing else needs."""
    axes = term.axes([label for label in term.labels if label not in needed])
    kept = [label for label in term.labels if label in needed]
    return _Term(sum(term.array, axes, dtype_of(term.array)), kept) if axes else term


def _product(a: _Term, b: _Term, needed: set[_Label]) -> _Term:
    a, b = _summed(a, needed.union(b.labels)), _summed(b, needed.union(a.labels))
    batch = [label for label in a.labels if label in b.labels and label in needed]
    inner = [label for label in a.labels if label in b.labels and label not in needed]
    rows = [label for label in a.labels if label not in b.labels]
    columns = [label for label in b.labels if label not in a.labels]
    labels = batch + rows + columns
    if not inner:
        return _Term(base.mul(_arranged(a, labels), _arranged(b, labels)), labels)

    left = merged(a.array, *([axis] for axis in a.axes(batch)), a.axes(rows), a.axes(inner))
    right = merged(b.array, *([axis] for axis in b.axes(batch)), b.axes(inner), b.axes(columns))
    product = base.matmul(left, right)
    if len(rows) == len(columns) == 1:
        return _Term(product, labels)
    sizes = dict(zip(a.labels + b.labels, shape_of(a.array) + shape_of(b.array), strict=True))
    shape = shape_of(product)[:-2] + [sizes[label] for label in rows + columns]
    return _Term(base.reshape(product, shape), labels)


def _arranged(term: _Term, labels: list[_Label]) -> Array:
    """With an axis for each of `labels`, whose size is 1 if the term lacks it."""
    array = base.transpose(term.array, term.axes([x for x in labels if x in term.labels]))
    missing = [axis for axis, label in enumerate(labels) if label not in term.labels]
    return base.expand_dims(array, missing) if missing else array


def einsum(*operands: Any, out: Any = None, dtype: Any = None, optimize: Any = False) -> Array:
    """`einsum("ij,jk->ik", a, b)`, or with a list of numbers after each operand.

    Whatever `optimize` says, it takes next the two operands whose product needs the least work.
    """
    subscripts, *arrays = operands if isinstance(operands[0], str) else _from_sublists(operands)
    terms, result = _parse(subscripts, promote_arrays(arrays, dtype))
    sizes = _sizes(terms)
    terms = [_without_broadcast_axes(_diagonals(term), sizes) for term in terms]

    def work(pair: tuple[int, int]) -> tuple[bool, int]:
        first, second = (set(terms[at].labels) for at in pair)
        extents = (sizes[label] or _UNKNOWN_SIZE for label in first | second)
        return first.isdisjoint(second), math.prod(extents)

    while len(terms) > 1:
        i, j = min(itertools.combinations(range(len(terms)), 2), key=work)
        b, a = terms.pop(j), terms.pop(i)
        terms.append(_product(a, b, set(result).union(*(term.labels for term in terms))))
    return into(out, _arranged(_summed(terms[0], set(result)), result))
