"""Collects the lines of a generated function.

No text of the expression is ever written into them: names, literals and functions are all passed as globals.
"""

from __future__ import annotations

import marshal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

from vapc.cel.environment import Activation
from vapc.cel.native import runtime
from vapc.cel.values import Value

# It returns the value, which may be an EvalError, and the cost.
Generated = Callable[[Activation], tuple[Value, int]]

# Python allows 20 nested loops and `try`s, and 100 levels of indentation.
_MAX_INDENT = 14


class Code(NamedTuple):
    """A generated function, in a form that can be pickled."""

    bytecode: bytes
    constants: dict[str, object]

    def load(self) -> Generated:
        names: dict[str, Any] = {**runtime.GLOBALS, **self.constants}
        exec(marshal.loads(self.bytecode), names)
        run: Generated = names["run"]
        return run


class Writer:
    def __init__(self) -> None:
        self._constants: dict[str, object] = {}
        self._prologue = ["def run(activation):", " cost, mark, deadline = 0, FIRST_MARK, 0.0"]
        self._lines: list[str] = []
        self._indent = 1
        self._locals = 0

    @property
    def is_deep(self) -> bool:
        return self._indent > _MAX_INDENT

    def line(self, text: str) -> None:
        self._lines.append(" " * self._indent + text)

    @contextmanager
    def block(self, head: str) -> Iterator[None]:
        self.line(head)
        self._indent += 1
        yield
        self._indent -= 1

    def local(self) -> str:
        self._locals += 1
        return f"v{self._locals}"

    def assign(self, expression: str) -> str:
        name = self.local()
        self.line(f"{name} = {expression}")
        return name

    def constant(self, value: object) -> str:
        name = f"k{len(self._constants)}"
        self._constants[name] = value
        return name

    def in_own_function(self, parameters: Sequence[str], write: Callable[[], str]) -> str:
        """Write code as a function of its own, where nesting starts afresh, and call that."""
        call = f"{self.local()}({', '.join(parameters)})"
        outer = self._lines, self._indent
        self._lines, self._indent = [], 1
        with self.block(f"def {call}:"):
            self.line("nonlocal cost, mark, deadline")
            self.line(f"return {write()}")
        self._prologue += self._lines
        self._lines, self._indent = outer
        return self.assign(call)

    def finish(self, result: str) -> Code:
        self.line(f"return {result}, cost")
        return Code(_compile("\n".join([*self._prologue, *self._lines])), self._constants)


@lru_cache(maxsize=256)
def _compile(source: str) -> bytes:
    """Expressions that differ only in their names and literals share their code."""
    return marshal.dumps(compile(source, "<cel>", "exec"))
