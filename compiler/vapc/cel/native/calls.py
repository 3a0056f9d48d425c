"""Calls as generated code makes them: they take the cost so far and the arguments, and give a value and the cost."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import inf, isnan

from vapc.cel import library
from vapc.cel.checker import Checked
from vapc.cel.engine import EXPRESSION_COST_LIMIT
from vapc.cel.errors import AbortError, CostLimitError, EvalError
from vapc.cel.library import Implementation, Overload
from vapc.cel.syntax import Call
from vapc.cel.values import INT_MIN, UInt, Value, unhashable_bytes

Invoker = Callable[..., tuple[Value, int]]


def stops_at_first_error(checked: Checked, node: Call) -> bool:
    """Whether the server skips the arguments after one that fails, and so does not price the call."""
    overloads = checked.overloads[node]
    is_dispatched = len(overloads) > 1 and overloads[0].guarded
    takes_any_number = len(overloads[0].parameters) > 2 or overloads[0].name == "format"
    return takes_any_number or is_dispatched or node in checked.prepared


def invoker(checked: Checked, node: Call) -> Invoker:
    fitting = checked.overloads[node]
    is_dispatched = len(fitting) > 1
    if node in checked.prepared or not fitting[0].guarded:
        return _priced(fitting[0], checked.prepared.get(node, fitting[0].implementation), is_dispatched)
    candidates = library.functions(checked.environment.release)[fitting[0].name] if is_dispatched else fitting
    mismatched = _priced(fitting[0], lambda *values: library.mismatch(fitting[0].name, values), is_dispatched)
    by_kinds: dict[object, Invoker] = {}

    def choose(kinds: object, *arguments: Value) -> Invoker:
        for overload in candidates:
            if overload.accepts(arguments):
                invoke = _priced(overload, overload.implementation, is_dispatched)
                # Whether a list or a map fits depends on what it holds.
                if not any(type(argument) in (list, dict) for argument in arguments):
                    by_kinds[kinds] = invoke
                return invoke
        return mismatched

    def invoke(cost: int, *arguments: Value) -> tuple[Value, int]:
        kinds = type(arguments[0]) if len(arguments) == 1 else (*map(type, arguments),)
        return (by_kinds.get(kinds) or choose(kinds, *arguments))(cost, *arguments)

    return invoke


def _priced(overload: Overload, implementation: Implementation, is_dispatched: bool) -> Invoker:
    price, result_price = overload.dispatched_cost if is_dispatched else overload.cost, overload.result_cost
    fixed, measure = (0, None) if result_price else (price, None) if isinstance(price, int) else (0, price)

    def invoke(cost: int, *arguments: Value) -> tuple[Value, int]:
        cost += measure(*arguments) if measure else fixed
        if cost > EXPRESSION_COST_LIMIT:
            raise CostLimitError(cost)  # Before the call, which may be what takes long.
        for value in arguments:
            if isinstance(value, EvalError):
                break
        else:
            try:
                value = implementation(*arguments)
            except AbortError:
                raise
            except EvalError as error:
                value = error.with_traceback(None)
        return value, cost + result_price(value) if result_price else cost

    return invoke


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
    if type(item) is float and not INT_MIN < item < inf:
        return [] if isnan(item) else [(float, item)]
    return [(int, item), (UInt, item), (float, float(item))]
