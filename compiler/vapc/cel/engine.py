"""What the rest of vapc knows of an engine."""

from __future__ import annotations

import importlib
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from vapc.cel.errors import CompileError, Problem
from vapc.cel.types import BOOL, DYN, Type
from vapc.cel.values import Value
from vapc.releases import Release

if TYPE_CHECKING:
    from vapc.cel.checker import Checked

Activation = Mapping[str, Value]

EXPRESSION_COST_LIMIT = 1_000_000
_PROGRAMS_KEPT = 4096
_ENGINES = {"native": "vapc.cel.native", "cel-python": "vapc.cel.celpython"}


class Environment:
    """What an expression may use. A variable's name may have dots, as `authorizer.requestResource` does.

    Programs are cached for each Environment object, so keep it and do not change it.
    """

    __slots__ = ("patch_types", "release", "variables")

    def __init__(self, release: Release, variables: Mapping[str, Type], patch_types: bool = False) -> None:
        self.release = release
        self.variables = variables
        self.patch_types = patch_types
        """Whether it may use `Object{}`, `JSONPatch{}` and `jsonpatch.escapeKey`, as a mutation may."""


class Meter:
    """The cost spent so far. Each evaluation adds its own, whether it succeeds or fails."""

    __slots__ = ("spent",)

    def __init__(self) -> None:
        self.spent = 0


class Observation(NamedTuple):
    """A part of an expression, and its value written as CEL."""

    expression: str
    value: str


class Program:
    """An expression that the server accepts, ready to run."""

    def __init__(self, checked: Checked) -> None:
        self.checked = checked
        self.source = checked.source
        self.result_type = checked.result_type

    def evaluate(self, activation: Activation, meter: Meter) -> Value:
        """Raises EvalError, or CostLimitError if this expression alone costs more than the limit."""
        raise NotImplementedError

    def explain(self, activation: Activation) -> list[Observation]:
        """The parts that made the result false or an error, with their values."""
        from vapc.cel.explanation import explain

        return explain(self.checked, activation)


class Engine:
    """Every engine refuses the same expressions; `program_type` says how the others run."""

    def __init__(self, program_type: type[Program]) -> None:
        from vapc.cel.checker import check

        self._build = lru_cache(_PROGRAMS_KEPT)(lambda source, environment: program_type(check(source, environment)))

    def compile(self, source: str, environment: Environment, result_types: Sequence[Type] = ()) -> Program:
        """Raises CompileError. If `result_types` are given, the expression must have one of them; `dyn` is none."""
        program: Program = self._build(source, environment)
        if result_types and program.result_type not in result_types:
            raise _wrong_result(program, result_types)
        return program


@cache
def load_engine(name: str = "native") -> Engine:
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
