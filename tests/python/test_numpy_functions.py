"""Expressions that give the same in `tenon.numpy` as in NumPy, however they are run."""

import functools
import re

import numpy as np
import pytest
import scipy.special
from base_support import Draw, quiet
from numpy_support import assert_agrees, eagerly, jitted, mapped, scanned, with_unknown_sizes

import tenon
import tenon.numpy as xp

pytestmark = quiet

# The operands that an expression may name. These have the dtype under test.
SHAPES = {"s": (), "u": (3,), "v": (4,), "w": (9,), "m": (3, 4), "q": (4, 4), "t": (2, 3, 4)}
SHAPES |= {"z": (0, 3), "c": (3, 1)}
FIXED = {
    "i": np.array([2, 0, 2, 1]),
    "j": np.array([[1, -1], [0, 2], [2, 2]], np.int32),
    "k": np.array([True, False, True, True]),
    "n": np.array([[0.5, np.nan, -np.inf, 2], [np.nan] * 4, [1, 3, 2, 2]], np.float32),
    "r": np.array([-2.0, 0.0, 0.5, 3.0]),
}

ANY_DTYPE = """
asarray(m); asarray(m, float32); array(s, ndmin=2); copy(t); astype(m, bool); ascontiguousarray(s)
array([[s, 1], [2.5, s]]); array([u, u]); asarray((v, i, [1, 2, 3, 4])); array([s, s], complex128)
zeros_like(m); ones_like(t, int8); full_like(m, 3); full_like(m, s); zeros_like(m, shape=(2,))
full((2, 4), v); full(shape(m), 2.7, int32); ones(size(m)); eye(size(v), dtype=v.dtype)
eye(size(v), 3, -1); identity(size(u)); tri(size(u), 4, 1); full(size(u), 2**64 - 1, uint64)
arange(size(w)); arange(1, size(w), 3); arange(size(w), 0, -0.75); arange(size(v), dtype=float32)
linspace(0, 1, size(w)); linspace(u, 7.0, 4, axis=1); linspace(s, 9, 5, False, True)
logspace(0, 2, size(u)); linspace(-3, 4, size(v), dtype=int); indices(shape(m))
diag_indices(size(u)); meshgrid(u, v); meshgrid(u, v, w, indexing='ij', sparse=True)
meshgrid(u, v, w); reshape(t, (4, -1)); reshape(t, (6, 4), order='F'); reshape(m, 12, copy=True)
ravel(t); ravel(z); transpose(t); permute_dims(t, (1, -1, 0)); swapaxes(t, 0, -1)
matrix_transpose(t); ndim(t), size(t, 1); moveaxis(t, 0, -1); moveaxis(t, (0, 1), (2, 0))
expand_dims(m, (0, -1)); squeeze(c, 1); atleast_1d(s); atleast_2d(s, v); atleast_3d(v, m, t)
broadcast_to(v, (2, 4)); broadcast_arrays(c, v, t); flip(t); flip(t, (0, 2)); flipud(m); fliplr(m)
rot90(m); rot90(t, -1, (2, 0)); rot90(m, 2); flip(s); diagonal(t, 1, -1, 1); array_split(w, 4)
split(m, [1, 3], 1); hsplit(w, [2]); vsplit(m, (1,)); concat([m, q]); concatenate((t, v), axis=None)
concatenate([u, r], dtype=complex128); append(m, s); stack([v, i], -1); hstack([u, s, 2])
hstack([m, c]); vstack([v, q]); dstack([m, m]); column_stack([u, m]); block([[m, c], [v, s]])
block([u, 1]); tile(m, 2); tile(v, (2, 1, 3)); tile(s, 0); repeat(m, 2); repeat(t, 3, 1)
repeat(u, [2]); repeat(m, [1, 0, 2], 0); roll(m, 5); roll(z, 1, 0); roll(t, (1, -2), (0, 2))
roll(m, 1, (0, 1)); pad(m, 1); pad(m, ((0, 2), (1, 0)), constant_values=(1, 2))
pad(u, (2, 7), 'edge'); pad(m, 5, 'wrap'); pad(m, [[4], [7]], 'reflect')
pad(c, (3, 8), 'symmetric'); take(m, j); take(t, i, -1); take(v, [7, -9], mode='wrap')
take(v, [7, -9], mode='clip'); take(u, []); take_along_axis(m, j, 1); take_along_axis(m, i, None)
unravel_index(i, shape(m)); ix_(i, i); where(k, m, s); where(v, 1, 0.5); where(k, v, 0)
select([k, not_equal(v, 0)], [m, v], s); real(m), imag(m); sum(t); sum(t, (0, -1), keepdims=True)
sum(m, ())
sum(z, 0); sum(m, 1, complex128); sum(s); sum(m, 1, where=k, initial=2); prod(m, 0); prod(z)
prod(m, where=k); mean(t, 1); mean(m, -1, where=k); mean(z, 0); var(t); var(m, 0, ddof=1)
std(t, (0, 2), keepdims=True); std(m, correction=1.5); var(m, 1, where=k); any(m, 0); all(t, (1, 2))
any(z, 0); all(z); all(m, where=k); count_nonzero(t, 1); cumsum(t); cumsum(m, 0); cumprod(m, 1)
cumsum(v, dtype=complex128); cumsum(s); cumulative_sum(m, axis=1, include_initial=True)
cumulative_prod(v, include_initial=True); diff(t); diff(m, 2, 0); diff(v, prepend=s, append=u)
average(m, 1, i); average(m, weights=isfinite(n)); matmul(t, q); matmul(v, i); dot(m, v); dot(s, m)
dot(m, swapaxes(t, 1, 2)); inner(t, q); outer(m, u); tensordot(t, m)
tensordot(t, m, ([2, 1], [1, 0])); tensordot(u, v, 0); vecdot(t, v); vdot(m, m)
vecdot(m, c, axis=0); matvec(t, v); vecmat(u, t); kron(m, u); trace(q); trace(t, 1, 1, 2)
diag(m, 1); diag(v); diag(u, -2); diag(u, 1); tril(t, 1); triu(m, -1); tril(v); sort(w); sort(t, 1)
sort(m, None); argsort(w, stable=True); argsort(m, 0, kind='stable'); lexsort((v, k)); isin(m, v)
isin(v, z, invert=True); einsum('ij,jk->ik', m, q); einsum('...j,jk', t, q); einsum('ii', q)
einsum('ii->i', q); einsum('ijk->kj', t); einsum('bij,bij->b', t, t); einsum('i,j', u, v)
einsum('j,jk,k', v, q, i); einsum('bij,ckj->cbik', t, t); einsum('bij,jk,blk->bil', t, q, t)
einsum(m, [0, 1], v, [1], [0]); einsum(',i...->...', s, t); einsum('ij,k->k', m, u)
linalg.matrix_power(q, 0); linalg.matrix_power(q, 5); linalg.multi_dot([m, q, v])
linalg.outer(u, v); linalg.trace(t, offset=1); linalg.diagonal(t); linalg.norm(t)
linalg.norm(m, axis=1, keepdims=True); linalg.norm(v, 1); linalg.norm(v, inf); linalg.norm(v, -inf)
linalg.norm(v, 0); linalg.norm(v, 3); linalg.norm(m, 1); linalg.norm(m, -inf); linalg.matrix_norm(t)
linalg.matrix_norm(t, ord=inf, keepdims=True); linalg.vector_norm(t, axis=(0, 2))
linalg.matrix_norm(t, ord=-1); nan_to_num(m); isclose(m, v); allclose(v, v); cov(m)
cov(m, m, False, ddof=0); corrcoef(m); trapezoid(t, r); trapezoid(m, dx=0.5, axis=0)
interp(r, [-1, 0, 1, 2], v)
"""
REAL_DTYPES = """
max(t); amax(t, (0, 1), keepdims=True); min(m, 1); max(z, 0, initial=1)
min(m, 1, where=k, initial=1); argmax(t); argmin(t, 1); argmax(m, keepdims=True)
argmin(m, 0, keepdims=True); nanmax(m, 0); clip(m, 0, 1); clip(m, v, None); clip(m, max=0.5)
clip(m, -1000, 1000); searchsorted(sort(w), m); searchsorted(w, s, 'right', argsort(w))
digitize(m, r); digitize(m, flip(r), True)
"""
NUMERIC_DTYPES = """
round(m); round(m, 1); around(m, -1); ptp(m, 1); median(t); median(t, (0, 1), keepdims=True)
median(w); quantile(w, 0.3); percentile(t, [0, 45, 100], 1, keepdims=True); gradient(t)
gradient(m, r, axis=1); gradient(m, 0.5, 2); histogram(w, 4); histogram(m, r, weights=m)
histogram(w, 3, (-1, 2), True); interp(m, r, i, -5, 7); angle(m, True); sinc(divide(m, 4))
angle(greater(m, 0))
nanmedian(t, (0, 2), keepdims=True); nanargmax(m, 1); nancumsum(m); insert(v, 0, 0)
insert(m, -1, u, 1); insert(m, 3, q, 0); insert(m, 2, [1, 2])
linalg.cholesky(add(eye(4), inner(q, q)))
"""
FIXED_DTYPES = """
median(z, 0); quantile(abs(n[0, 2:]), 0); clip(r, a_min=0, a_max=1); modf(n); divmod(j, 2)
nansum(n, 1); nanprod(n, 0); nanmean(n, 0); nanvar(n, 0); nanstd(n, 0, ddof=1); nanmax(n, 1)
nanmin(n); max(n, 1); argmax(n, 1); median(n, 1); quantile(n, 0.5, 1); sort(n); isin(n, n)
isposinf(n), isneginf(n); nan_to_num(n); nan_to_num(n, nan=1, neginf=-7)
isclose(n, n, equal_nan=True); isclose(n, 2, atol=1); interp(n, r, i); cumsum(j, 0, int8)
sum(j, dtype=int8); mean(j, dtype=float32); sum(k, dtype=bool); gradient(n)
interp([-1, 0.2, 2], r, [-inf, 1, inf, inf]); interp(n, r, [1, 1, 1, 1]); pow(n, 0.5)
zeros_like(n, order='C'); nanargmax(n, 0); nanargmin(n, keepdims=True); nanmedian(n, 1)
gradient(n, arange(4), axis=1)
histogram(n, 5, (0.5, 3)); histogram(linspace(0, r[-1], 31), 30); nanmedian(n); nancumsum(n, 1)
"""
# These need some size when they are traced.
KNOWN_SIZES = """
correlate(w, v); correlate(w, v, 'same'); correlate(v, w, 'same'); correlate(u, v, 'full')
array_equal(m, m); array_equal(u, v); array_equal(n, n); array_equal(n, n, True)
squeeze(c); unstack(t, axis=1); split(w, 3); polyval(u, m); cross(u, transpose(m)); convolve(w, v)
cross(m, c, axis=0); linalg.cross(u, u); convolve(v, w, 'same'); convolve(w, u, 'valid'); cov(v)
einsum('ij,ij->ij', c, m); einsum('ij,ij', c, m); corrcoef(v, v)
"""
# The sizes of their results depend on values.
UNKNOWN_RESULTS = """
tril_indices(size(v), -1); triu_indices(size(u), 1, 5)
nonzero(t); where(m); flatnonzero(m); argwhere(t); compress(k, m, 1); extract(k, v); repeat(m, i, 1)
unique(t); unique(t, True, True, True); unique(z); unique(n); unique(s, return_inverse=True)
union1d(m, v); setdiff1d(w, v); intersect1d(w, v); delete(m, i, 1); delete(w, slice(1, None, 3))
delete(v, k); bincount(i); bincount(i, r, 6); unique_counts(m); unique_all(n); unique_inverse(t)
"""


def expressions_in(table):
    return re.split(r"; |\n", table.strip())


ALL = ["bool", "uint8", "int32", "float32", "float64", "complex64"]
RUNS = [eagerly, jitted, mapped, scanned, with_unknown_sizes]
TABLES = [
    (ANY_DTYPE, ALL, RUNS),
    (REAL_DTYPES, ALL[:-1], RUNS),
    (NUMERIC_DTYPES, ALL[2:-1], RUNS),
    (FIXED_DTYPES, ["float64"], RUNS),
    (KNOWN_SIZES, ALL[1:], RUNS[:-1]),
    (UNKNOWN_RESULTS, ALL, [eagerly, jitted, with_unknown_sizes]),
    ("unique(concat([m, m]), True, True, True, 0); unique(t, axis=-1)", ALL, RUNS[:2]),
]
CASES = [
    pytest.param(expression, dtypes, runs, id=expression)
    for table, dtypes, runs in TABLES
    for expression in expressions_in(table)
]


def names_in(expression):
    names = re.findall(r"\b[a-z]\b", re.sub("'.*?'", "", expression))
    return sorted(set(names))


def function_of(expression, library):
    return eval(f"lambda {', '.join(names_in(expression))}: ({expression})", {**vars(library)})


def operands_of(expression, dtype):
    draw = Draw(expression, dtype)

    def small(shape):
        is_integer = np.dtype(dtype).kind in "iu"
        return np.asarray(draw.dense(shape, dtype) % 4) if is_integer else draw.array(shape, dtype)

    return [FIXED[name] if name in FIXED else small(SHAPES[name]) for name in names_in(expression)]


@pytest.mark.parametrize(("expression", "dtypes", "runs"), CASES)
def test_an_expression_gives_what_it_does_in_numpy(expression, dtypes, runs):
    ours, theirs = function_of(expression, xp), function_of(expression, np)
    for at, dtype in enumerate(dtypes):
        operands = operands_of(expression, dtype)
        expected = theirs(*operands)
        # Every dtype runs eagerly, and every other way has a dtype or two.
        for run in runs if len(dtypes) == 1 else runs[:1] + runs[1:][at % 3 :: 3]:
            about = f"{dtype}, {run.__name__}"
            assert_agrees(run(ours, *operands), expected, about, epsilons=200, floor=1)


@pytest.mark.parametrize("run", RUNS)
def test_scatter_add_is_numpys_add_at(run):
    x, updates = Draw(1).dense((3, 3), "float32"), Draw(2).dense((3, 4), "float32")
    expected = x.copy()
    np.add.at(expected, (slice(None), FIXED["i"]), updates)
    actual = run(functools.partial(xp.scatter_add, axis=1), x, FIXED["i"], updates)
    assert_agrees(actual, expected, "", floor=1)


@pytest.mark.parametrize("run", RUNS)
def test_logsumexp_is_scipys(run):
    x = Draw().dense((3, 4), "float64")
    assert_agrees(run(lambda x: xp.logsumexp(x, 1), x), scipy.special.logsumexp(x, 1), "")


def test_a_descending_sort_is_stable():
    x = np.array([1, 3, 1, 3])
    assert xp.argsort(x, descending=True).tolist() == [1, 3, 0, 2]
    assert xp.sort(x * 1j, descending=True).tolist() == [3j, 3j, 1j, 1j]


def test_a_partition_has_its_element_in_place():
    x = Draw().dense((9,), "float64")
    assert xp.partition(x, 4)[4] == x[xp.argpartition(x, 4)[4]] == np.partition(x, 4)[4]


COPIES_AND_VIEWS = """
array(m); copy(m); astype(m, m.dtype); positive(m); conj(m); clip(m); round(m); tile(m, 1)
repeat(m, 1, 0); roll(m, 0); pad(m, 0); sum(m, ()); concat([m]); linalg.matrix_power(q, 1)
reshape(m, -1, copy=True); meshgrid(v)[0]; nan_to_num(m); asarray(m); real(m); ravel(m); flip(m)
squeeze(c); transpose(m); astype(m, m.dtype, copy=False); atleast_2d(v); split(v, 2)[0]; diag(q)
ascontiguousarray(m); ascontiguousarray(flip(m))
"""


@pytest.mark.parametrize("expression", expressions_in(COPIES_AND_VIEWS))
def test_a_result_shares_memory_where_numpys_does(expression):
    [x] = (x.copy() for x in operands_of(expression, "float64"))
    ours, theirs = (function_of(expression, library)(x) for library in (xp, np))
    assert np.shares_memory(ours, x) == np.shares_memory(theirs, x)


@pytest.mark.parametrize(
    ("expression", "kind", "message"),
    [
        ("sum(m, 2)", np.exceptions.AxisError, "axis 2 is out of bounds"),
        ("sum(m, (0, -2))", ValueError, "repeated"),
        ("max(z, 0)", ValueError, "base.max"),
        ("squeeze(m, 0)", ValueError, "must have size 1"),
        ("asarray(m, float32, copy=False)", ValueError, "copy=False"),
        ("full_like(i, 300, int8)", OverflowError, "300 is out of bounds for int8"),
        ("take(v, r)", TypeError, "indices must be integers"),
        ("take(u, [3])", ValueError, "out of range"),
        ("repeat(u, [1, -1, 2])", ValueError, "a count is negative|must be 0 or more"),
        ("bincount(negative(i))", ValueError, "out of range"),
        ("unravel_index(negative(i), (2, 2))", ValueError, "out of range"),
        ("quantile(v, 1.5)", ValueError, "out of range"),
        ("histogram(n)", ValueError, "must be finite|out of range"),
        ("histogram(v, 2, (1, 0))", ValueError, "must not fall|out of range"),
        ("nanargmax(n, 1)", ValueError, "only NaN|out of range"),
        ("insert(v, 5, 0)", IndexError, "out of range"),
        ("split(w, 2)", ValueError, "9 does not divide into 2"),
        ("pad(v, -1)", ValueError, "negative"),
        ("tensordot(m, q, 2)", ValueError, r"sizes \[3, 4\] and \[4, 4\]"),
        ("einsum('ij,ij', m, q)", ValueError, "'i' has the sizes 3 and 4"),
        ("einsum('ii', m)", ValueError, "'i' has the sizes"),
        ("einsum('i', m)", ValueError, "does not fit rank 2"),
        ("einsum('ij->k', m)", ValueError, "must be an operand's"),
        ("linalg.cholesky(m)", np.linalg.LinAlgError, "must be square"),
        ("linalg.cholesky(zeros_like(q))", np.linalg.LinAlgError, "not positive definite"),
        ("linalg.solve(q, v)", NotImplementedError, "does not have solve yet"),
        ("linalg.norm(q, 2)", NotImplementedError, "does not have svd"),
    ],
)
@pytest.mark.parametrize("run", [eagerly, jitted])
def test_bad_arguments_are_refused(expression, kind, message, run):
    with pytest.raises(kind, match=message):
        run(function_of(expression, xp), *operands_of(expression, "float64"))


def test_a_size_that_must_be_known_is_named():
    with pytest.raises(ValueError, match="unstack: the size of axis 0 must be known"):
        with_unknown_sizes(xp.unstack, np.ones(3))


def test_a_masked_array_is_refused():
    masked = np.ma.masked_array([1.0, 2.0], [True, False])
    for function in (xp.sum, xp.asarray, xp.sin, lambda x: xp.array([x, x])):
        with pytest.raises(TypeError, match="masked"):
            function(masked)


def test_a_weight_that_goes_into_a_function_may_change_without_a_new_trace():
    weights, traces = np.ones(3), []

    @tenon.jit
    def predict(x):
        traces.append(None)
        return xp.dot(xp.tanh(weights), x)

    predict(np.ones(3))
    weights[:] = 0
    assert (predict(np.ones(3)), len(traces)) == (0, 1)


def test_an_array_that_is_both_an_operand_and_a_shape_takes_a_new_trace():
    sizes = np.array([2, 3])
    function = tenon.jit(lambda x: xp.add(x, xp.tile(sizes, sizes)))
    assert function(np.array(0)).shape == (2, 6)
    sizes[0] = 4
    assert function(np.array(0)).tolist() == np.tile(sizes, sizes).tolist()


def test_arange_has_numpys_very_digits():
    assert xp.arange(1, 2, 0.1).tolist() == np.arange(1, 2, 0.1).tolist()


def test_a_histogram_of_nothing_spans_0_to_1():
    assert_agrees(xp.histogram([], 3), np.histogram([], 3), "")


def test_the_indices_of_a_triangle_have_a_known_size():
    with tenon.Program():
        assert [line.shape for line in xp.triu_indices(4, 1)] == [(6,), (6,)]
