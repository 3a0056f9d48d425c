"""The types of CEL. The checker works with them, and `type(x)` gives one as a value."""

from __future__ import annotations

from collections.abc import Mapping

# The fields of a library's object type, which the server's checker knows only by name.
UNDECLARED: Mapping[str, Type] = {}


class Type:
    """`name` is what the server calls the type at run time; `str()` is how its compiler writes it."""

    __slots__ = ("is_concrete", "name", "parameters", "size", "spelling")

    def __init__(self, name: str, *parameters: Type) -> None:
        self.name = name
        self.parameters = parameters
        self.is_concrete: bool = type(self) is not TypeParameter
        self.size: int = 1
        self.spelling: str = "" if type(self) in (TypeParameter, ObjectType) else name
        """Text that says all there is to know of the type. Empty if it has an unknown or fields in it."""
        for parameter in parameters:
            self.spelling = self.spelling and parameter.spelling and f"{self.spelling}({parameter.spelling})"
            self.is_concrete &= parameter.is_concrete
            self.size += parameter.size

    def __eq__(self, other: object) -> bool:
        return self is other or (
            type(other) is type(self) and self.name == other.name and self.parameters == other.parameters
        )

    def __hash__(self) -> int:
        return hash(self.name)

    def __reduce__(self) -> str | tuple[type, tuple[object, ...]]:
        """A constant of this module is unpickled as itself, since it is compared by identity."""
        if type(self) is Type:
            return next(name for name, value in globals().items() if value is self)
        return type(self), self.parameters if isinstance(self, ListOf | MapOf | OptionalOf | TypeOf) else (self.name,)

    def __repr__(self) -> str:
        name = _WRITTEN_AS.get(self.name, self.name)
        return f"{name}({', '.join(map(str, self.parameters))})" if self.parameters else name


class ListOf(Type):
    __slots__ = ()

    def __init__(self, item: Type) -> None:
        super().__init__("list", item)

    @property
    def item(self) -> Type:
        return self.parameters[0]


class MapOf(Type):
    __slots__ = ()

    def __init__(self, key: Type, value: Type) -> None:
        super().__init__("map", key, value)

    @property
    def key(self) -> Type:
        return self.parameters[0]

    @property
    def value(self) -> Type:
        return self.parameters[1]


class OptionalOf(Type):
    __slots__ = ()

    def __init__(self, value: Type) -> None:
        super().__init__("optional_type", value)

    @property
    def value(self) -> Type:
        return self.parameters[0]


class TypeOf(Type):
    """The type of a type value: `int` is a `TypeOf(INT)`."""

    __slots__ = ()

    def __init__(self, *described: Type) -> None:
        super().__init__("type", *described)


class TypeParameter(Type):
    """Stands for any one type in a signature."""

    __slots__ = ()


class OpaqueType(Type):
    """A library's own type, which has no fields."""

    __slots__ = ()


class ObjectType(Type):
    """A type with named fields; two with one name are the same type to the checker.

    Only the fields that an expression names are looked up, so `fields` may be lazy and may lead back to this type.
    """

    __slots__ = ("fields",)

    def __init__(self, name: str, fields: Mapping[str, Type] = UNDECLARED) -> None:
        super().__init__(name)
        self.fields = fields


DYN = Type("dyn")
NULL = Type("null_type")
BOOL = Type("bool")
INT = Type("int")
UINT = Type("uint")
DOUBLE = Type("double")
STRING = Type("string")
BYTES = Type("bytes")
TIMESTAMP = Type("google.protobuf.Timestamp")
DURATION = Type("google.protobuf.Duration")
ERROR = Type("error")  # Of a node that already has a problem; it fits everywhere, so one mistake is reported once.

T = TypeParameter("T")

_WRITTEN_AS = {
    NULL.name: "null",
    TIMESTAMP.name: "timestamp",
    DURATION.name: "duration",
    ERROR.name: "!error!",
}
