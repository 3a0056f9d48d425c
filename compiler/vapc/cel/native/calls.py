"""Calls as generated code makes them: they take the cost so far and the arguments, and give a value and the cost."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from math import inf, isnan

from vapc.cel import library, registry
from vapc.cel.checked import Checked
from vapc.cel.environment import EXPRESSION_COST_LIMIT
from vapc.cel.errors import AbortError, CostLimitError, EvalError
from vapc.cel.library import Cost, Implementation, Overload
from vapc.cel.syntax import Call, Macro
from vapc.cel.values import INT_MIN, UInt, Value, unhashable_bytes
from vapc.releases import Release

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


def invoker(checked: Checked, node: Call | Macro) -> Invoker:
    fitting, environment = checked.overloads[node], checked.environment
    name = fitting[0].name
    declared = registry.functions(environment.release, environment.patch_types)[name]
    place = next(place for place, overload in enumerate(declared) if overload is fitting[0])
    operands = checked.operands(node) if type(node) is Call else ()
    constants = {number: checked.constants[each] for number, each in enumerate(operands) if each in checked.constants}
    site = _CallSite(environment.release, environment.patch_types, name, place, len(fitting) > 1, constants)
    return site.invoke if type(node) is Call else site.sort


class _CallSite:
    """One call in an expression. It names its overload, so that it can be stored, and looks it up when first made."""

    def __init__(
        self,
        release: Release,
        patch_types: bool,
        name: str,
        place: int,
        is_dispatched: bool,
        constants: Mapping[int, Value],
    ) -> None:
        self._release, self._patch_types, self._name, self._place = release, patch_types, name, place
        self._is_dispatched, self._constants = is_dispatched, constants
        self._routes: dict[_Kinds, _Route] = {}
        """Those that the Python types of the arguments alone have settled."""

    def invoke(self, cost: int, *arguments: Value) -> tuple[Value, int]:
        kinds = (type(arguments[0]), type(arguments[-1])) if 0 < len(arguments) <= 2 else tuple(map(type, arguments))
        implementation, fixed, measure, measure_result = self._routes.get(kinds) or self._choose(kinds, arguments)
        cost += measure(*arguments) if measure else fixed
        if cost > EXPRESSION_COST_LIMIT:
            raise CostLimitError(cost)  # Before the call, which may be what takes long.
        value = _attempt(implementation, *arguments)
        return value, cost + measure_result(value) if measure_result else cost

    def sort(self, cost: int, items: Value, keys: Value) -> tuple[Value, int]:
        """The call that ends `sortBy`."""
        first = self._candidates[0]
        price = first.dispatched_cost if self._is_dispatched else first.cost
        cost += price if isinstance(price, int) else price(items, keys)
        if cost > EXPRESSION_COST_LIMIT:
            raise CostLimitError(cost)
        return keys if isinstance(keys, EvalError) else _attempt(first.implementation, items, keys), cost

    @cached_property
    def _candidates(self) -> tuple[Overload, Sequence[Overload]]:
        """The first overload that fits the checked types, and those that the values choose from."""
        declared = registry.functions(self._release, self._patch_types)[self._name]
        first = declared[self._place]
        if first.prepare and (prepared := first.prepare(self._constants)):
            first = first._replace(implementation=prepared, guarded=False)
        return first, declared if self._is_dispatched and first.guarded else [first]

    def _choose(self, kinds: _Kinds, arguments: Sequence[Value]) -> _Route:
        first, candidates = self._candidates
        overload = _accepting(candidates, arguments)
        implementation = overload.implementation if overload else partial(_failure, first.name)
        overload = overload or first
        price = 0 if overload.result_cost else overload.dispatched_cost if self._is_dispatched else overload.cost
        if len(self._constants) == len(arguments) and not isinstance(price, int):
            price = price(*arguments)
        fixed, measure = (price, None) if isinstance(price, int) else (0, price)
        route = implementation, fixed, measure, overload.result_cost
        # Whether a list or a map fits depends on what it holds.
        if not first.guarded or (list not in kinds and dict not in kinds):
            self._routes[kinds] = route
        return route


def _attempt(implementation: Implementation, *arguments: Value) -> Value:
    try:
        return implementation(*arguments)
    except AbortError:
        raise
    except EvalError as error:
        return error.with_traceback(None)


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
    return partial(_build_from, build, optional)


def _build_from(build: Implementation, optional: Sequence[bool], *values: Value) -> Value:
    return _attempt(build, values, optional)


def membership_test(items: Sequence[Value]) -> Implementation | None:
    """`in` for a constant list of scalars, which the server turns into a set that is free to ask."""
    if not all(type(item) in (str, int, bool, float, UInt) for item in items):
        return None
    return partial(_is_member, {member for item in items for member in _equal_scalars(item)})


def _is_member(members: set[tuple[type, Value]], value: Value) -> Value:
    if isinstance(value, str | int | float):
        return (type(value), value) in members
    if type(value) is bytes:
        raise unhashable_bytes()
    return value if isinstance(value, EvalError) else False


def _equal_scalars(item: Value) -> list[tuple[type, Value]]:
    if type(item) in (str, bool):
        return [(type(item), item)]
    if type(item) is float and not INT_MIN < item < inf:
        return [] if isnan(item) else [(float, item)]
    return [(int, item), (UInt, item), (float, float(item))]
