"""The names of the types, `size`, and the tests of a string that CEL itself has."""

from __future__ import annotations

from collections.abc import Callable

from vapc.cel import types
from vapc.cel.errors import no_such_overload
from vapc.cel.libraries.operators import unsupported
from vapc.cel.library import Cost, Library, traversal_cost
from vapc.cel.types import BOOL, BYTES, DYN, INT, STRING, ListOf, MapOf, T, TypeOf, TypeParameter
from vapc.cel.values import KeyedMap, Value

library = Library("standard")

_SCALARS = (BOOL, INT, types.UINT, types.DOUBLE, STRING, BYTES, types.NULL, types.TIMESTAMP, types.DURATION)
for _type in (*_SCALARS, ListOf(DYN), MapOf(DYN, DYN), types.OptionalOf(DYN), TypeOf()):
    library.constant(_type.name, TypeOf(_type), _type)
library.constant("google.protobuf.NullValue.NULL_VALUE", INT, 0)


def size(value: Value) -> int:
    if type(value) not in (list, str, dict, bytes, KeyedMap):
        raise unsupported("size", value)
    return len(value)


for _type in (BYTES, ListOf(T), MapOf(TypeParameter("K"), T), STRING):
    library.function("size", [_type], INT, guarded=False)(size)
    library.function("size", [_type], INT, member=True, guarded=False)(size)


def _declare_test(name: str, test: Callable[[str, str], bool], cost: Cost) -> None:
    @library.function(name, [STRING, STRING], BOOL, member=True, cost=cost, guarded=False)
    def holds(text: Value, part: Value) -> bool:
        if type(text) is not str or type(part) is not str:
            raise no_such_overload()
        return test(text, part)


_declare_test("contains", str.__contains__, lambda text, part: traversal_cost(text) * traversal_cost(part))
_declare_test("startsWith", str.startswith, lambda text, _: traversal_cost(text))
_declare_test("endsWith", str.endswith, lambda text, _: traversal_cost(text))
