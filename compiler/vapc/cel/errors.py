"""The two ways that an expression fails: the server refuses it, or it cannot be evaluated."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple


class Problem(NamedTuple):
    """One reason to refuse an expression. `offset` and `length` count code points of the source."""

    message: str
    offset: int = 0
    length: int = 1
    hint: str | None = None

    def line_and_column(self, source: str) -> tuple[int, int]:
        before = source[: self.offset]
        return before.count("\n") + 1, len(before) - before.rfind("\n")


class CompileError(Exception):
    """The API server would refuse a policy that holds this expression."""

    def __init__(self, message: str, problems: Iterable[Problem] = ()) -> None:
        super().__init__(message)
        self.problems = tuple(problems) or (Problem(message),)

    @classmethod
    def at(cls, source: str, problems: Iterable[Problem]) -> CompileError:
        """The error for `problems`, listed as the server lists them."""
        ordered = sorted(problems, key=lambda problem: problem.offset)
        lines = ("ERROR: <input>:{}:{}: {}".format(*each.line_and_column(source), each.message) for each in ordered)
        return cls("compilation failed: " + "\n".join(lines), ordered)


class EvalError(Exception):
    """The expression fails at run time. `str()` is the API server's text."""


class CostLimitError(EvalError):
    """The expression costs more than the server lets one expression spend."""

    def __init__(self, message: str = "operation cancelled: actual cost limit exceeded") -> None:
        super().__init__(message)


class UnsupportedError(Exception):
    """The chosen engine cannot run this expression. It says nothing about what the server would do."""


def no_such_overload(detail: str = "") -> EvalError:
    return EvalError(f"no such overload: {detail}" if detail else "no such overload")
