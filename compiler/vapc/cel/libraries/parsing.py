"""What the libraries that read a value from a string have in common."""

from __future__ import annotations

from collections.abc import Callable
from typing import ClassVar

from vapc.cel.errors import EvalError, no_such_overload
from vapc.cel.values import Opaque, Value


class Parsed(Opaque):
    """On the server it wraps a Go value, of `wrapped_type`. `str()` is how Go prints that."""

    __slots__ = ()
    wrapped_type: ClassVar[str]

    def identity(self) -> object:
        """What two equal values have in common."""
        return str(self)

    def equals(self, other: Value) -> bool:
        if type(other) is not type(self):
            raise no_such_overload()
        return bool(self.identity() == other.identity())

    def unwrapped(self) -> Value:
        raise EvalError(f"unsupported conversion to ref.Val: ({self.wrapped_type}){self}")


def succeeds(parse: Callable[..., Value], *arguments: Value) -> bool:
    try:
        parse(*arguments)
    except EvalError:
        return False
    return True
