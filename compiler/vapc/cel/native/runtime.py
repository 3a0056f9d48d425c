"""What generated code calls. A failure is a value there, an EvalError, as it is in the server."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from time import process_time

from vapc.cel.display import go_text, go_type
from vapc.cel.environment import EXPRESSION_COST_LIMIT, Activation
from vapc.cel.errors import AbortError, CostLimitError, EvalError, no_such_overload
from vapc.cel.library import mismatch
from vapc.cel.lists_and_maps import ABSENT, look_up, missing
from vapc.cel.values import MAX_ITEMS, NONE, KeyedMap, LazyMap, Optional, Value, unwrapped

# A key or index, and whether it has a question mark.
Step = tuple[Value, bool]

# Some work is free by the server's count, and is bounded there only by the request's time-out.
TIME_LIMIT_SECONDS = 30
_COST_BETWEEN_CHECKS = 500
_RESULTS_KEPT = 500


class Accumulator:
    """The variable of optMap and optFlatMap, which on the server is that of a fold.

    Its first use evaluates the target again, at a cost of `unpaid`. If it is an empty list, `+` grows it in place.
    """

    __slots__ = ("_grows", "unpaid", "value")

    def __init__(self, value: Value, unpaid: int) -> None:
        self._grows = type(value) is list and not value
        self.value, self.unpaid = [] if self._grows else value, unpaid

    def absorb(self, left: Value, right: Value) -> Value:
        """What remains to be added to `left`."""
        if not self._grows or left is not self.value or type(right) is not list or len(left) + len(right) > MAX_ITEMS:
            return right
        left += right
        return []


def checkpoint(cost: int, deadline: float) -> tuple[int, float]:
    """Stop a loop that has gone too far; else give the cost at which to look again, and the deadline."""
    if cost > EXPRESSION_COST_LIMIT:
        raise CostLimitError(cost)
    if deadline and process_time() > deadline:
        raise AbortError("operation interrupted")
    return min(cost + _COST_BETWEEN_CHECKS, EXPRESSION_COST_LIMIT), deadline or process_time() + TIME_LIMIT_SECONDS


def read(activation: Activation, name: str) -> Value:
    try:
        return activation[name]
    except KeyError:
        return EvalError(f"no such attribute(s): {name}")
    except EvalError as error:
        return error


def follow(value: Value, steps: Sequence[Step], cost: int, is_test: bool = False) -> tuple[Value, int]:
    """Select and index. After the first question mark, or from an optional, all steps are optional.

    With `is_test` the last step is that of `has()`, which gives a bool unless it is optional.
    """
    is_optional = type(value) is Optional
    if value is NONE or isinstance(value, EvalError):
        return value, cost
    if is_optional:
        value = resolved(value).value
    left = len(steps)
    for key, has_mark in steps:
        is_optional = is_optional or has_mark
        left -= 1
        found = value.get(key, ABSENT) if type(value) is dict and type(key) is str else _look_up(value, key)
        if isinstance(found, EvalError):
            return found, cost + (not is_optional)
        if found is ABSENT and is_optional:
            return NONE, cost
        cost += 1
        if is_test and not left and not is_optional:
            return found is not ABSENT, cost
        if found is ABSENT:
            return missing(value, key), cost
        value = found
    return Optional(value) if is_optional else value, cost


def has(value: Value, steps: Sequence[Step], cost: int) -> tuple[Value, int]:
    found, cost = follow(value, steps, cost, is_test=True)
    return found is not NONE if type(found) is Optional else found, cost


def bare_has(value: Value, steps: Sequence[Step], cost: int) -> tuple[Value, int]:
    return follow(value, steps, cost, is_test=True)


def or_value(value: Value, steps: Sequence[Step], cost: int, alternative: Value) -> tuple[Value, int]:
    """`follow` for steps of which one is optional, and then `orValue`."""
    found, cost = follow(value, steps, cost)
    return alternative if found is NONE else found.value if type(found) is Optional else found, cost


def has_value(value: Value, steps: Sequence[Step], cost: int) -> tuple[Value, int]:
    """`follow` for steps of which one is optional, and then `hasValue`."""
    found, cost = follow(value, steps, cost)
    return found is not NONE if type(found) is Optional else found, cost + 1


def remember(results: dict[Value, tuple[Value, int]], key: Value, value: Value, cost: int) -> None:
    is_small = type(value) in (bool, int, EvalError) or (type(value) is str and len(value) < 1000)
    if key is not None and is_small and len(results) < _RESULTS_KEPT:
        results[key] = value, cost


def follow_partly(value: Value, steps: Sequence[Step], cost: int) -> tuple[Value, int]:
    """As `follow`, where more steps come. An optional that is found on the way has no fields, like null."""
    found, cost = follow(value, steps, cost)
    if type(found) is Optional and type(value) is not Optional and not any(has_mark for _, has_mark in steps):
        return None, cost
    return Optional(None) if type(found) is Optional and type(found.value) is Optional else found, cost


def _look_up(container: Value, key: Value) -> Value:
    for operand in (key, container):
        if isinstance(operand, EvalError):
            return operand
    try:
        return look_up(container, key)
    except EvalError as error:
        return error


def raw_key(key: Value) -> Value:
    """A key that comes straight from an object is still a value of Go's, and the error for a bad one says so."""
    name = {type(None): "<nil>", list: "[]interface {}", dict: "map[string]interface {}"}.get(type(key))
    return EvalError(f"invalid qualifier type: {name}") if name else key


def resolved(value: Value) -> Value:
    """See `Opaque.unwrapped`."""
    if type(value) is not Optional or value is NONE:
        return value
    try:
        return Optional(unwrapped(value.value))
    except EvalError as error:
        return Optional(error)


def not_boolean(value: Value) -> EvalError:
    return value if isinstance(value, EvalError) else no_such_overload()


def compare_typed(activation: object, left: Value, right: Value, negated: bool) -> Value:
    """`==` or `!=` of two values that differ as plain ones, where the activation holds some as Go values."""
    if type(left) is Optional and type(right) is Optional:
        left, right = left.value, right.value
    equal_after_all = getattr(activation, "equal_after_all", None)
    try:
        return bool(equal_after_all and equal_after_all(left, right)) != negated
    except EvalError as error:
        return negated or error


def not_optional(value: Value) -> EvalError:
    return value if isinstance(value, EvalError) else mismatch("hasValue", [value])


def items_of(value: Value) -> Value:
    """What a macro with one variable loops over."""
    if isinstance(value, LazyMap):
        return (_look_up(value, key) for key in value)
    if isinstance(value, list | Mapping | EvalError):
        return value
    return EvalError(f"got '{go_type(value)}', expected iterable type")


def pairs_of(value: Value) -> Value:
    """What a macro with two variables loops over."""
    if type(value) is list:
        return enumerate(value)
    if isinstance(value, Mapping):
        return ((key, _look_up(value, key)) for key in value) if isinstance(value, LazyMap) else value.items()
    return (
        value if isinstance(value, EvalError) else EvalError(f"unsupported comprehension range type: {go_type(value)}")
    )


def insert(built: KeyedMap, key: Value, value: Value) -> Value:
    if isinstance(value, EvalError):
        return value
    if key in built:
        return EvalError(f"insert failed: key {go_text(key)} already exists")
    built[key] = value
    return built


def insert_all(built: Value, entries: Value) -> Value:
    if not isinstance(built, EvalError) and not isinstance(entries, Mapping):
        return entries if isinstance(entries, EvalError) else mismatch("cel.@mapInsert", [built, entries])
    for key in entries if type(built) is KeyedMap else ():
        if isinstance(built := insert(built, key, entries[key]), EvalError):
            break
    return built


_HELPERS = (
    checkpoint,
    read,
    follow,
    has,
    bare_has,
    or_value,
    has_value,
    remember,
    follow_partly,
    raw_key,
    resolved,
    not_boolean,
    not_optional,
)
GLOBALS: Mapping[str, object] = {
    **{each.__name__: each for each in (*_HELPERS, compare_typed, items_of, pairs_of, insert, insert_all)},
    **{each.__name__: each for each in (Accumulator, EvalError, KeyedMap, Optional)},
    "NONE": NONE,
    "ABSENT": ABSENT,
    "FIRST_MARK": _COST_BETWEEN_CHECKS,
    "MISSED": (KeyError, TypeError, AttributeError, EvalError),
    "SIZED": frozenset({list, str, dict, bytes}),
    "has_key": dict.__contains__,
}
