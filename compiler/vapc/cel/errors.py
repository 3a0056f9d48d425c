"""The two ways that an expression fails: the server refuses it, or it cannot be evaluated."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

MAX_PROBLEMS = 100  # As many as the server lists.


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
        ordered = sorted(islice(problems, MAX_PROBLEMS), key=lambda problem: problem.offset)
        lines = ("ERROR: <input>:{}:{}: {}".format(*each.line_and_column(source), each.message) for each in ordered)
        return cls("compilation failed: " + "\n".join(lines), ordered)

    @classmethod
    def of_whole(cls, message: str) -> CompileError:
        """The error for a limit, which has no position."""
        return cls(f"compilation failed: ERROR: <input>:-1:0: {message}", [Problem(message)])


class EvalError(Exception):
    """The expression fails at run time. `str()` is the API server's text."""


class AbortError(EvalError):
    """A failure that ends the evaluation at once: `||` and the like cannot absorb it."""


class CostLimitError(AbortError):
    """The expression costs more than the server lets one expression spend. `cost` is how far it had come."""

    def __init__(self, cost: int = 0) -> None:
        super().__init__("operation cancelled: actual cost limit exceeded")
        self.cost = cost


class UnsupportedError(Exception):
    """The chosen engine cannot run this expression. It says nothing about what the server would do."""

    code = "unsupported-cel"


class DisagreementError(UnsupportedError):
    """The two engines give different results, so one of them has a bug and neither is believed."""

    code = "engines-disagree"


def too_large() -> AbortError:
    """For work that costs next to nothing by the server's count, but would exhaust its memory or its time."""
    return AbortError("operation cancelled: a value has grown too large")


def no_such_overload(detail: str = "") -> EvalError:
    return EvalError(f"no such overload: {detail}" if detail else "no such overload")
