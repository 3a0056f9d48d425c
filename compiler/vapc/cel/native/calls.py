"""Calls as generated code makes them: they take the cost so far and the arguments, and give a value and the cost."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress

from vapc.cel import library
from vapc.cel.checker import Checked
from vapc.cel.engine import EXPRESSION_COST_LIMIT
from vapc.cel.errors import AbortError, CostLimitError, EvalError
from vapc.cel.library import Implementation, Overload
from vapc.cel.syntax import Call
from vapc.cel.values import UInt, Value, unhashable_bytes

Invoker = Callable[..., tuple[Value, int]]

# The arguments for which the Python type alone does not settle the overload.
_CONTAINERS = frozenset({list, dict})


def stops_at_first_error(checked: Checked, node: Call) -> bool:
    """Whether the server skips the arguments after one that fails, and so does not price the call."""
    overloads = checked.overloads[node]
    is_dispatched = len(overloads) > 1 and overloads[0].guarded
    return len(overloads[0].parameters) > 2 or is_dispatched or node in checked.prepared


def invoker(checked: Checked, node: Call) -> Invoker:
    fitting = checked.overloads[node]
    is_dispatched = len(fitting) > 1
    candidates = library.functions(checked.environment.release)[fitting[0].name] if is_dispatched else fitting
    if prepared := checked.prepared.get(node):
        candidates = [fitting[0]._replace(implementation=prepared, guarded=False)]
    chosen: dict[tuple[type, ...], tuple[Overload, Implementation]] = {}

    def choose(arguments: Sequence[Value], kinds: tuple[type, ...]) -> tuple[Overload, Implementation]:
        if any(issubclass(kind, EvalError) for kind in kinds):
            return fitting[0], _first_error
        with suppress(EvalError):
            overload = library.dispatch(candidates, arguments)
            if not overload.guarded or _CONTAINERS.isdisjoint(kinds):
                chosen[kinds] = overload, overload.implementation
            return overload, overload.implementation
        return fitting[0], lambda *values: library.mismatch(fitting[0].name, values)

    def invoke(cost: int, *arguments: Value) -> tuple[Value, int]:
        kinds = tuple(map(type, arguments))
        overload, implementation = chosen.get(kinds) or choose(arguments, kinds)
        if not overload.result_cost:
            price = overload.dispatched_cost if is_dispatched else overload.cost
            cost += price if isinstance(price, int) else price(*arguments)
        if cost > EXPRESSION_COST_LIMIT:
            raise CostLimitError(cost)  # Before the call, which may be what takes long.
        try:
            value = implementation(*arguments)
        except AbortError:
            raise
        except EvalError as error:
            value = error.with_traceback(None)
        return value, cost + overload.result_cost(value) if overload.result_cost else cost

    return invoke


def _first_error(*arguments: Value) -> Value:
    return next(argument for argument in arguments if isinstance(argument, EvalError))


def builder(build: Callable[[Sequence[Value], Sequence[bool]], Value], optional: Sequence[bool]) -> Implementation:
    """Builds a list or a map from values that are known not to be errors."""

    def build_from(*values: Value) -> Value:
        try:
            return build(values, optional)
        except AbortError:
            raise
        except EvalError as error:
            return error

    return build_from


def membership_test(items: Sequence[Value]) -> Implementation | None:
    """`in` for a constant list of scalars, which the server turns into a set that is free to ask."""
    if not all(type(item) in (str, int, bool, float, UInt) for item in items):
        return None
    members = {member for item in items for member in _equal_scalars(item)}

    def is_member(value: Value) -> Value:
        if isinstance(value, str | int | float):
            return (type(value), value) in members
        if type(value) is bytes:
            raise unhashable_bytes()
        return value if isinstance(value, EvalError) else False

    return is_member


def _equal_scalars(item: Value) -> list[tuple[type, Value]]:
    if type(item) in (str, bool):
        return [(type(item), item)]
    return [(int, item), (UInt, item), (float, float(item))] if item == item else []
