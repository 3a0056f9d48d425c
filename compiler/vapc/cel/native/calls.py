"""Calls as generated code makes them: they take the cost so far and the arguments, and give a value and the cost."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from math import inf, isnan

from vapc.cel import library, registry
from vapc.cel.checked import Checked
from vapc.cel.environment import EXPRESSION_COST_LIMIT
from vapc.cel.errors import AbortError, CostLimitError, EvalError
from vapc.cel.library import Cost, Implementation, Overload
from vapc.cel.syntax import Call
from vapc.cel.values import INT_MIN, UInt, Value, unhashable_bytes

Invoker = Callable[..., tuple[Value, int]]
_Kinds = tuple[type, ...]
# What to call, and its price: a number, or else a function of the arguments, and a function of the result.
_Route = tuple[Implementation, int, Cost | None, Cost | None]


def stops_at_first_error(checked: Checked, node: Call) -> bool:
    """Whether the server skips the arguments after one that fails, and so does not price the call."""
    overloads = checked.overloads[node]
    is_dispatched = len(overloads) > 1 and overloads[0].guarded
    takes_any_number = len(overloads[0].parameters) > 2 or overloads[0].name == "format"
    return takes_any_number or is_dispatched or node in checked.prepared


def invoker(checked: Checked, node: Call) -> Invoker:
    choose, routes = _router(checked, node)
    count = len(checked.operands(node))

    def invoke(cost: int, *arguments: Value) -> tuple[Value, int]:
        kinds = (type(arguments[0]), type(arguments[-1])) if 0 < count <= 2 else tuple(map(type, arguments))
        implementation, fixed, measure, measure_result = routes.get(kinds) or choose(kinds, arguments)
        cost += measure(*arguments) if measure else fixed
        if cost > EXPRESSION_COST_LIMIT:
            raise CostLimitError(cost)  # Before the call, which may be what takes long.
        try:
            value = implementation(*arguments)
        except AbortError:
            raise
        except EvalError as error:
            value = error.with_traceback(None)
        return value, cost + measure_result(value) if measure_result else cost

    return invoke


def _router(
    checked: Checked, node: Call
) -> tuple[Callable[[_Kinds, Sequence[Value]], _Route], Mapping[_Kinds, _Route]]:
    """How to choose the route for some arguments, and the routes that their Python types alone have settled."""
    fitting = checked.overloads[node]
    first, is_dispatched = fitting[0], len(fitting) > 1
    if node in checked.prepared:
        first = first._replace(implementation=checked.prepared[node], guarded=False)
    is_choice = is_dispatched and first.guarded
    candidates = registry.functions(checked.environment.release)[first.name] if is_choice else [first]
    is_constant = all(operand in checked.constants for operand in checked.operands(node))
    routes: dict[_Kinds, _Route] = {}

    def choose(kinds: _Kinds, arguments: Sequence[Value]) -> _Route:
        overload = _accepting(candidates, arguments)
        implementation = overload.implementation if overload else partial(_failure, first.name)
        overload = overload or first
        price = 0 if overload.result_cost else overload.dispatched_cost if is_dispatched else overload.cost
        if is_constant and not isinstance(price, int):
            price = price(*arguments)
        fixed, measure = (price, None) if isinstance(price, int) else (0, price)
        route = implementation, fixed, measure, overload.result_cost
        # Whether a list or a map fits depends on what it holds.
        if not first.guarded or (list not in kinds and dict not in kinds):
            routes[kinds] = route
        return route

    return choose, routes


def _accepting(candidates: Sequence[Overload], arguments: Sequence[Value]) -> Overload | None:
    for argument in arguments:
        if isinstance(argument, EvalError):
            return None
    for overload in candidates:
        if overload.accepts(arguments):
            return overload
    return None


def _failure(function: str, *arguments: Value) -> EvalError:
    errors = [argument for argument in arguments if isinstance(argument, EvalError)]
    return errors[0] if errors else library.mismatch(function, arguments)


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


def sorter(overloads: Sequence[Overload]) -> Invoker:
    """The call that ends `sortBy`. It takes the items and their keys."""
    first = overloads[0]
    price = first.dispatched_cost if len(overloads) > 1 else first.cost

    def invoke(cost: int, items: Value, keys: Value) -> tuple[Value, int]:
        cost += price if isinstance(price, int) else price(items, keys)
        if cost > EXPRESSION_COST_LIMIT:
            raise CostLimitError(cost)
        if isinstance(keys, EvalError):
            return keys, cost
        try:
            return first.implementation(items, keys), cost
        except EvalError as error:
            return error.with_traceback(None), cost

    return invoke
