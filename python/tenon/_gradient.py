"""Calling an op's gradient op, whose names say what it needs and what it gives."""

from collections.abc import Callable, Sequence
from typing import Any

from tenon._bridge import as_results
from tenon._schema import Schema, schema
from tenon._summing import applies

# A gradient op in a framework. It takes the op's arguments, and for each result the shape of that
# operand and whether its gradient is wanted. It may leave a result for its caller to sum.
Backward = Callable[[Sequence[Any], Sequence[Any], Sequence[bool]], Sequence[Any]]


def backward(op: Schema, bridge: Callable[[str], Any], summed: Callable[..., Backward]) -> Backward:
    """The gradient op of `op`, as `bridge` gives it, or if that may hold too much, as `summed`."""
    gradient = schema(str(op.grad))
    if applies(op):
        return summed(gradient, bridge)
    plain = bridge(gradient.name)
    return lambda args, _shapes, _wanted: as_results(gradient, plain(*args))


class Gradient:
    """The backward pass of one op, for any framework. An op that has none gets one that refuses."""

    def __init__(self, op: Schema) -> None:
        self._op = op
        self._schema = schema(op.grad) if op.grad else None
        self._takes = [param.name for param in self._schema.params] if self._schema else []
        self._gives = [result.name for result in self._schema.results] if self._schema else []
        self._params = [param.name for param in op.params]
        self._results = [result.name for result in op.results]

    def saved(self, args: Sequence[Any], results: Sequence[Any]) -> dict[str, Any]:
        """The arguments and results that the gradient op takes, by name."""
        offered = dict(zip(self._results, results, strict=False))
        offered.update(zip(self._params, args, strict=True))
        return {name: offered[name] for name in self._takes if name in offered}

    def apply(
        self,
        function: Backward,
        saved: dict[str, Any],
        shapes: Sequence[Any],
        wanted: Sequence[bool],
        cotangents: Sequence[Any],
        zeros: Callable[[int], Any],
    ) -> list[Any]:
        """The gradient of each parameter that is `wanted`, and None for others. The caller sums it
        over any axis in which it still differs from that parameter's item of `shapes`.

        A cotangent is None if nothing used that result; `zeros` makes one for the result at a
        position.
        """
        if all(cotangent is None for cotangent in cotangents) or not any(wanted):
            return [None] * len(self._params)
        if self._schema is None:
            raise NotImplementedError(f"{self._op.name} has no gradient")
        if any("list" in param.flags for param in (*self._op.params, *self._op.results)):
            raise NotImplementedError(f"{self._op.name} has a list, so its gradient is not bridged")

        # The defaults that count are this op's, whatever its gradient op declares.
        given = {param.name: param.default for param in self._op.params}
        given |= {name: value for name, value in saved.items() if value is not None}
        for position, (result, cotangent) in enumerate(zip(self._results, cotangents, strict=True)):
            if f"grad_{result}" in self._takes:
                given[f"grad_{result}"] = zeros(position) if cotangent is None else cotangent
            elif cotangent is not None:
                raise NotImplementedError(f"{self._op.name} has no gradient through '{result}'")

        places = [self._params.index(name.removeprefix("grad_")) for name in self._gives]
        results = function(
            list(map(given.get, self._takes)),
            [shapes[place] or () for place in places],
            [wanted[place] for place in places],
        )
        gradients = dict(zip(self._gives, results, strict=True))
        pairs = zip(self._params, wanted, strict=True)
        return [self._pick(gradients, name) if is_wanted else None for name, is_wanted in pairs]

    def _pick(self, gradients: dict[str, Any], operand: str) -> Any:
        gradient = gradients.get(f"grad_{operand}")
        if gradient is None:
            raise NotImplementedError(f"{self._op.name} has no gradient for '{operand}'")
        return gradient
