"""Decides whether two types fit, and remembers what that shows about the types still unknown."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from vapc.cel.types import (
    DURATION,
    DYN,
    ERROR,
    NULL,
    TIMESTAMP,
    ObjectType,
    OpaqueType,
    OptionalOf,
    Type,
    TypeOf,
    TypeParameter,
)


class Unifier:
    def __init__(self) -> None:
        self._known: dict[str, Type] = {}
        self._undo: list[tuple[str, Type | None]] = []
        self.count = 0
        """How many unknowns there have been. Their numbers show in the server's errors."""

    def unknown(self) -> Type:
        """A type that nothing is known of yet, such as that of the items of `[]`."""
        self.count += 1
        return TypeParameter(f"_var{self.count - 1}")

    def instantiate(self, signature: Sequence[Type]) -> list[Type]:
        """The signature with a new unknown for each of its parameters."""
        fresh: dict[str, Type] = {}

        def rename(parameter: Type) -> Type:
            return fresh.get(parameter.name) or fresh.setdefault(parameter.name, self.unknown())

        return [each if each.is_concrete else _replace(each, rename) for each in signature]

    def fit(self, found: Sequence[Type], wanted: Sequence[Type]) -> bool:
        """Whether each pair fits. If one does not, nothing is learnt from the others."""
        self._undo.clear()
        if self._all_fit(found, wanted):
            return True
        for name, before in reversed(self._undo):
            if before is None:
                del self._known[name]
            else:
                self._known[name] = before
        return False

    def resolve(self, found: Type, *, unknown_as_dyn: bool = False) -> Type:
        """The type with all that is known filled in. With `unknown_as_dyn`, nothing is left unknown."""

        def look_up(unknown: Type) -> Type:
            if known := self._known.get(unknown.name):
                return _replace(known, look_up)
            return DYN if unknown_as_dyn else unknown

        return found if found.is_concrete else _replace(found, look_up)

    def _all_fit(self, found: Sequence[Type], wanted: Sequence[Type]) -> bool:
        if len(found) != len(wanted):
            return False
        return all(map(self._fits, found, wanted))

    def _fits(self, left: Type, right: Type) -> bool:
        if type(right) is TypeParameter:
            was_known = right.name in self._known
            if self._learn(right, left):
                return True
            if was_known:
                return False
        if type(left) is TypeParameter:
            return self._learn(left, right)
        if left is right or left is DYN or right is DYN or left is ERROR or right is ERROR:
            return True
        if left is NULL or right is NULL:
            return _is_nullable(left) and _is_nullable(right)
        if type(left) is not type(right) or left.name != right.name:
            return False
        return type(left) is TypeOf or self._all_fit(left.parameters, right.parameters)

    def _learn(self, unknown: Type, candidate: Type) -> bool:
        before = self._known.get(unknown.name)
        if candidate in (unknown, before):
            return True
        if before is not None:
            if not self._fits(candidate, before):
                return False
            candidate = more_general(candidate, before)
        if self._mentions(candidate, unknown):
            return before is not None
        self._undo.append((unknown.name, self._known.get(unknown.name)))
        self._known[unknown.name] = candidate
        return True

    def _mentions(self, within: Type, unknown: Type) -> bool:
        if within.is_concrete:
            return False
        if type(within) is TypeParameter:
            known = self._known.get(within.name)
            return within == unknown or (known is not None and self._mentions(known, unknown))
        return any(self._mentions(each, unknown) for each in within.parameters)


def more_general(first: Type, second: Type) -> Type:
    return first if _covers(first, second) else second


def _covers(first: Type, second: Type) -> bool:
    if first is DYN or type(first) is TypeParameter:
        return True
    if type(first) is not type(second) or first.name != second.name:
        return False
    return type(first) is TypeOf or all(map(_covers, first.parameters, second.parameters))


def _is_nullable(found: Type) -> bool:
    return found in (NULL, TIMESTAMP, DURATION) or isinstance(found, ObjectType | OpaqueType | OptionalOf)


def _replace(within: Type, replacement: Callable[[Type], Type]) -> Type:
    if within.is_concrete:
        return within
    if type(within) is TypeParameter:
        return replacement(within)
    build: Callable[..., Type] = type(within)
    return build(*[_replace(each, replacement) for each in within.parameters])
