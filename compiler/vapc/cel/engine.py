"""What the rest of vapc knows of an engine."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Sequence
from functools import cache, lru_cache

from vapc.cel.checker import check
from vapc.cel.environment import EXPRESSION_COST_LIMIT, Activation, Environment, Meter
from vapc.cel.errors import CompileError, Problem
from vapc.cel.explanation import Observation
from vapc.cel.program import Program
from vapc.cel.types import BOOL, DYN, Type

__all__ = [
    "EXPRESSION_COST_LIMIT",
    "Activation",
    "Engine",
    "Environment",
    "Meter",
    "Observation",
    "Program",
    "load_engine",
]

_PROGRAMS_KEPT = 4096
_ENGINES = {"native": "vapc.cel.native.program", "cel-python": "vapc.cel.celpython.program"}


class Engine:
    """Every engine refuses the same expressions; `program_type` says how the others run."""

    def __init__(self, program_type: type[Program]) -> None:
        self._program_type = program_type
        self._build = lru_cache(_PROGRAMS_KEPT)(self._build_anew)
        self.stored: dict[tuple[str, str], Callable[[str, Environment], Program]] = {}
        """What earlier runs have left, by an expression and the name of its environment."""

    def _build_anew(self, source: str, environment: Environment) -> Program:
        stored = self.stored.get((source, environment.name))
        return stored(source, environment) if stored else self._program_type(check(source, environment))

    def compile(self, source: str, environment: Environment, result_types: Sequence[Type] = ()) -> Program:
        """Raises CompileError. If `result_types` are given, the expression must have one of them; `dyn` is none."""
        program: Program = self._build(source, environment)
        if result_types and program.result_type not in result_types:
            raise _wrong_result(program, result_types)
        return program


def load_engine(name: str = "native") -> Engine:
    return _engine(name)  # A cache would tell the default from the same name given.


@cache
def _engine(name: str) -> Engine:
    return Engine(importlib.import_module(_ENGINES[name]).PROGRAM_TYPE)


def _wrong_result(program: Program, wanted: Sequence[Type]) -> CompileError:
    names = " ".join(map(_declared_name, wanted))
    choice = names if len(wanted) == 1 else f"one of [{names}]"
    message = f"must evaluate to {choice} but got {_declared_name(program.result_type)}"
    span = program.checked.root.span
    hint = None
    if program.result_type is DYN:
        hint = 'compare it, as in "... == true"' if BOOL in wanted else f'convert it, as in "{wanted[0]}(...)"'
    return CompileError(message, [Problem(message, span.start, span.end - span.start, hint)])


def _declared_name(declared: Type) -> str:
    parameters = ", ".join(map(_declared_name, declared.parameters))
    return f"{declared.name}({parameters})" if parameters else declared.name
