"""How a library declares its functions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from math import ceil
from typing import NamedTuple, TypeVar

from vapc.cel.errors import EvalError, Problem, no_such_overload
from vapc.cel.syntax import Call, Node
from vapc.cel.types import DYN, ListOf, MapOf, Type, TypeParameter
from vapc.cel.values import Value, size_of, type_of
from vapc.releases import Release
from vapc.releases.cel import Cel

Implementation = Callable[..., Value]
Cost = Callable[..., int]
Validator = Callable[[Call, Mapping[Node, Type]], Iterable[Problem]]
Preparer = Callable[[Mapping[int, Value]], Implementation | None]
Function = TypeVar("Function", bound=Implementation)


class Overload(NamedTuple):
    """One signature of a function. See `Library.function`."""

    name: str
    parameters: Sequence[Type]
    result: Type
    implementation: Implementation
    member: bool
    since: Cel | None
    until: Cel | None
    cost: int | Cost
    dispatched_cost: int | Cost
    result_cost: Cost | None
    validate: Validator | None
    prepare: Preparer | None
    guarded: bool

    def is_in(self, release: Release) -> bool:
        changes = release.profile.cel
        return (self.since is None or self.since in changes) and self.until not in changes

    def accepts(self, arguments: Sequence[Value]) -> bool:
        return self.fits(arguments) if self.guarded else len(arguments) == len(self.parameters)

    def fits(self, arguments: Sequence[Value]) -> bool:
        return len(arguments) == len(self.parameters) and all(map(_has_type, arguments, self.parameters))


class Library:
    """`since` is the change with which a new policy may use the library, if it came after 1.30."""

    def __init__(self, name: str, since: Cel | None = None) -> None:
        self.name = name
        self.since = since
        self.overloads: list[Overload] = []
        self.constants: dict[str, tuple[Type, Value]] = {}

    def function(
        self,
        name: str,
        parameters: Sequence[Type],
        result: Type,
        *,
        member: bool = False,
        since: Cel | None = None,
        until: Cel | None = None,
        cost: int | Cost = 1,
        dispatched_cost: int | Cost | None = None,
        result_cost: Cost | None = None,
        validate: Validator | None = None,
        prepare: Preparer | None = None,
        guarded: bool = True,
    ) -> Callable[[Function], Function]:
        """Declare an overload. Stack the decorator for several. The function returns a value or raises EvalError.

        member: it is called as `first.name(rest)`.
        since, until: the change to CEL that brings this overload, if not the library's, and the one that ends it.
        cost: a number, or a function of the arguments. The server also prices a call whose arguments have the
            wrong types or are errors, so measure them with `size_of`, which takes anything.
        dispatched_cost: the cost, if it differs, when `dyn` arguments leave the choice of overload to run time.
        result_cost: a cost that is a function of the result, used instead.
        validate: finds problems in a call, given the types of all nodes, once the expression has passed the checker.
        prepare: given the constant arguments by position, returns a faster implementation with the same
            parameters, or None. If it raises EvalError, the server cannot build the program and refuses it.
        guarded: False if one function serves all the overloads, and itself rejects other types. Else it never
            sees them, though only the first item of a list or map is looked at.
        """
        first = since or self.since
        dispatched = cost if dispatched_cost is None else dispatched_cost

        def declare(function: Function) -> Function:
            details = (cost, dispatched, result_cost, validate, prepare, guarded)
            self.overloads.append(Overload(name, parameters, result, function, member, first, until, *details))
            return function

        return declare

    def signature(self, name: str, parameters: Sequence[Type], result: Type, *, member: bool = False) -> None:
        """Declare an overload for the checker alone: it is a construct that each engine evaluates in its own way."""
        self.function(name, parameters, result, member=member)(_left_to_the_engine)

    def constant(self, name: str, declared: Type, value: Value) -> None:
        """Declare a name that stands for a value, such as the name of a type."""
        self.constants[name] = (declared, value)


def traversal_cost(value: Value, times: float = 1) -> int:
    """The server's price for reading through a string."""
    return ceil((len(value) if type(value) is str else size_of(value)) * times * 0.1)


def dispatch(overloads: Sequence[Overload], arguments: Sequence[Value]) -> Overload:
    """The first of a function's overloads that takes these values."""
    for overload in overloads:
        if overload.accepts(arguments):
            return overload
    raise mismatch(overloads[0].name, arguments)


def mismatch(function: str, arguments: Sequence[Value]) -> EvalError:
    return no_such_overload(f"{function}({', '.join(type_of(argument).name for argument in arguments)})")


def _left_to_the_engine(*_: Value) -> Value:
    raise NotImplementedError


def _has_type(value: Value, declared: Type) -> bool:
    found = type_of(value)
    if found is declared or declared is DYN or type(declared) is TypeParameter:
        return True
    if found.name != declared.name:
        return False
    if type(declared) is ListOf and value:
        return _has_type(value[0], declared.item)
    if type(declared) is MapOf and value:
        return all(map(_has_type, next(iter(value.items())), declared.parameters))
    return True
