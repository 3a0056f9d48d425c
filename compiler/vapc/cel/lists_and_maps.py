"""Building lists and maps, and looking into them."""

from __future__ import annotations

from collections.abc import Sequence

from vapc.cel.display import go_text, go_type
from vapc.cel.errors import EvalError
from vapc.cel.initializers import Initializer
from vapc.cel.values import INT_MAX, INT_MIN, NONE, NUMBERS, KeyedMap, Optional, Value, contains_key, type_of

ABSENT = object()


def build_list(items: Sequence[Value], optional: Sequence[bool]) -> list[Value]:
    built = []
    for item, is_optional in zip(items, optional, strict=True):
        if not is_optional:
            built.append(item)
        elif type(item) is not Optional:
            raise EvalError(f"cannot initialize optional list element from non-optional value {go_text(item)}")
        elif item is not NONE:
            built.append(item.value)
    return built


def build_map(keys_and_values: Sequence[Value], optional: Sequence[bool]) -> Value:
    built = KeyedMap()
    for key, value, is_optional in zip(keys_and_values[::2], keys_and_values[1::2], optional, strict=True):
        if not is_optional:
            built[key] = value
        elif type(value) is not Optional:
            entry = f"optional entry '{go_text(key)}'"
            raise EvalError(f"cannot initialize {entry} from non-optional value {go_text(value)}")
        elif value is NONE:
            built.discard(key)
        else:
            built[key] = value.value
    return built.simplest()


def build_initializer(name: str, fields: Sequence[str], values: Sequence[Value], optional: Sequence[bool]) -> Value:
    if not any(optional):
        return Initializer(name, dict(zip(fields, values, strict=True)))
    return Initializer(name, build_map([part for pair in zip(fields, values, strict=True) for part in pair], optional))


def require_key(key: Value) -> None:
    if type(key) not in (str, bool, *NUMBERS):
        raise EvalError(f"invalid qualifier type: {go_type(key)}")


def look_up(container: Value, key: Value) -> Value:
    """The value under a key or at an index. It is ABSENT also from what is neither a list nor a map."""
    require_key(key)
    if type(container) is list:
        index = _index(key)
        return container[index] if 0 <= index < len(container) else ABSENT
    if isinstance(container, dict | KeyedMap) and contains_key(container, key):
        return container[key]
    return container.fields.get(key, ABSENT) if type(container) is Initializer else ABSENT


def missing(container: Value, key: Value) -> EvalError:
    return EvalError(f"{'index out of bounds' if type(container) is list else 'no such key'}: {go_text(key)}")


def _index(key: Value) -> int:
    if type(key) is int:
        return key
    if type(key) not in NUMBERS:
        raise EvalError(f"unsupported index type '{type_of(key).name}' in list")
    if not INT_MIN < key <= INT_MAX or key != int(key):
        raise EvalError(f"unsupported index value {go_text(key)} in list")
    return int(key)
