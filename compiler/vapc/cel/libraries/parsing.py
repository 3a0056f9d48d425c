"""What the libraries that read a value from a string have in common."""

from __future__ import annotations

from collections.abc import Callable

from vapc.cel.errors import EvalError
from vapc.cel.values import Value


def succeeds(parse: Callable[..., Value], *arguments: Value) -> bool:
    try:
        parse(*arguments)
    except EvalError:
        return False
    return True
