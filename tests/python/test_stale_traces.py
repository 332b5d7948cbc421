"""`jit` must trace again whenever the old trace would give another result."""

import collections
import dataclasses
import logging

import numpy as np
import pytest

import tenon


@dataclasses.dataclass(frozen=True, slots=True)
class Frozen:
    k: object


def test_equal_arguments_with_unlike_parts_are_told_apart():
    from_field = tenon.jit(lambda holder: tenon.neg(holder.k))
    from_set = tenon.jit(lambda holder: tenon.neg(*holder))
    for k in [1, 1.0, 1 + 0j, 0.0, -0.0, np.float32(0), float("nan"), -float("nan")] * 2:
        for result in from_field(Frozen(k)), from_set(frozenset([k])):
            assert result.tobytes() == tenon.neg(k).tobytes()


def test_a_method_sees_its_attributes_change():
    traces = []

    class Model:
        def __init__(self):
            self.k, self.offset, self.parts = 2, np.zeros(1), {"a": [Frozen(1)]}
            self.itself, self.log = self, logging.getLogger("model")

        @tenon.jit
        def step(self, x):
            traces.append(self.k)
            return x * self.k * self.parts["a"][0].k + self.offset

    model, x = Model(), np.ones(1)
    assert [model.step(x)[0], model.step(x)[0], len(traces)] == [2, 2, 1]
    model.k = 3
    assert model.step(x) == 3
    model.offset = np.ones(1)
    assert model.step(x) == 4
    model.parts["a"][0] = Frozen(2)
    assert model.step(x) == 7


def test_a_jitted_function_as_an_argument_does_not_seem_to_change():
    traces = []
    inner = tenon.jit(lambda x: x + 1)
    outer = tenon.jit(lambda function, x: traces.append(x) or function(x))
    for size in (1, 2):
        inner(np.ones(size))
        assert outer(inner, np.ones(1)) == 2
    assert len(traces) == 1


def test_a_redefined_op_is_traced_again():
    def define(k):
        tenon.register_op(lambda x: x * k, name="stale", schema="(T[n] x) -> T[n]")

    define(2)
    by_position = tenon.jit(lambda x: tenon.ops.py_op.stale(x * 1))
    assert by_position(np.ones(1)) == by_position(x=np.ones(1)) == 2
    define(3)
    assert by_position(np.ones(1)) == by_position(x=np.ones(1)) == 3


@pytest.mark.parametrize("wrap", [slice, lambda y: collections.UserDict(y=y), lambda y: {y}])
def test_a_value_cannot_leave_inside_another_object(wrap):
    with pytest.raises(TypeError, match="a Value can be returned only"):
        tenon.jit(lambda x: wrap(x + 1))(np.ones(1))


@dataclasses.dataclass
class Scaled:
    array: object
    k: float


def test_dataclasses_go_in_and_come_out():
    run = tenon.jit(lambda given: Frozen(Scaled(given.array * given.k, -given.k)))
    for k in 2.0, 3.0:
        result = run(Scaled(np.ones(2), k)).k
        assert (type(result), result.array.tolist(), result.k) == (Scaled, [k, k], -k)
