"""Gives each node the type that the server gives it, and finds what the server would object to."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from vapc.cel import hints, initializers, macros, registry
from vapc.cel.environment import Environment
from vapc.cel.errors import MAX_PROBLEMS, CompileError, Problem
from vapc.cel.library import Overload
from vapc.cel.syntax import (
    Call,
    Entry,
    Has,
    Identifier,
    Index,
    ListLiteral,
    Literal,
    Macro,
    MapLiteral,
    Message,
    Node,
    Select,
    qualified_name,
)
from vapc.cel.types import BOOL, DYN, ERROR, INT, UNDECLARED, ListOf, MapOf, ObjectType, OptionalOf, Type, TypeParameter
from vapc.cel.unification import Unifier, more_general
from vapc.cel.values import type_of
from vapc.diagnostics import did_you_mean
from vapc.releases import Release, first_with
from vapc.releases.cel import Cel

# Each `.map(x, {x: x})` doubles a type. The server would never finish with one of this size.
_MAX_TYPE_SIZE = 2_000
_OPTIONAL_DYN = OptionalOf(DYN)

# Those of the macros' variables around a node.
LocalTypes = Mapping[str, Type]


class _Outcome(NamedTuple):
    """What a call or a macro came to, for operands whose types were fully known."""

    result: Type
    fitting: Sequence[Overload]
    unknowns: int


@cache
def _outcomes(release: Release, patch_types: bool) -> dict[Hashable, _Outcome]:
    """The same few operators meet the same few types again and again, so each case is worked out once."""
    return {}


@lru_cache(maxsize=64)
def _globals(environment: Environment) -> tuple[LocalTypes, set[str]]:
    """The type of each name, and the last parts of those that have dots."""
    types = {name: declared for name, (declared, _) in registry.constants(environment.release).items()}
    types.update(environment.variables)
    return types, {name.rpartition(".")[2] for name in types if "." in name}


class Inference:
    def __init__(self, source: str, environment: Environment) -> None:
        self.source = source
        self.release = environment.release
        self.patch_types = environment.patch_types
        self.functions = registry.functions(self.release, self.patch_types)
        self.globals, self.dotted_endings = _globals(environment)
        self.outcomes = _outcomes(self.release, self.patch_types)
        self.unifier = Unifier()
        self.types: dict[Node, Type] = {}
        self.names: dict[Node, str] = {}
        self.overloads: dict[Node, Sequence[Overload]] = {}
        self.problems: list[Problem] = []

    def infer(self, node: Node, scope: LocalTypes) -> Type:
        match node:
            case Select():
                found = self.dotted_variable(node) or self.field(node, node, scope)
            case Identifier():
                found = self.variable(node, scope)
            case Call():
                found = self.logical(node, scope) if node.function in ("_&&_", "_||_") else self.call(node, scope)
            case Literal():
                found = type_of(node.value)
            case Has():
                self.types[node.select] = self.field(node.select, node, scope)
                found = BOOL
            case Macro():
                found = self.optional_macro(node, scope) if node.name.startswith("opt") else self.loop(node, scope)
            case Index():
                operands = [self.infer(node.operand, scope), self.infer(node.key, scope)]
                found = self.apply(node, "_[?_]" if node.optional else "_[_]", operands)
            case ListLiteral():
                found = ListOf(self.entries(node.entries, scope)[1] or self.unifier.unknown())
            case MapLiteral():
                key, value = self.entries(node.entries, scope)
                found = MapOf(key or self.unifier.unknown(), value or self.unifier.unknown())
            case Message():
                found = self.initializer(node, scope)
        if found.size > _MAX_TYPE_SIZE:
            raise CompileError.of_whole("a type in this expression is too large to check")
        self.types[node] = found
        return found

    def variable(self, node: Identifier, scope: LocalTypes) -> Type:
        name = self.names[node] = node.name.lstrip(".")
        found = scope.get(name) or self.globals.get(name)
        if found:
            return found
        hint = hints.for_namespace(name, self.release) or did_you_mean(name, [*scope, *self.globals])
        return self.undeclared(node, node.name, hint)

    def dotted_variable(self, node: Select) -> Type | None:
        name = (qualified_name(node) or "").lstrip(".") if node.field in self.dotted_endings else ""
        if found := self.globals.get(name):
            self.names[node] = name
        return found

    def field(self, node: Select, reported_at: Node, scope: LocalTypes) -> Type:
        operand = self.infer(node.operand, scope)
        if operand is DYN:
            return _OPTIONAL_DYN if node.optional else DYN
        operand = self.unifier.resolve(operand)
        holder = operand.value if isinstance(operand, OptionalOf) else operand
        found = DYN
        if isinstance(holder, MapOf):
            found = holder.value
        elif isinstance(holder, ObjectType):
            found = initializers.field_type(holder, node.field) or ERROR
            if found is ERROR and holder.fields is UNDECLARED:
                self.report(reported_at, f"unexpected failed resolution of '{holder}'")
            elif found is ERROR:
                self.report(reported_at, f"undefined field '{node.field}'", did_you_mean(node.field, holder.fields))
        elif not self.is_anything(holder):
            self.report(reported_at, f"type '{holder}' does not support field selection")
        return OptionalOf(found) if node.optional or holder is not operand else found

    def is_anything(self, found: Type) -> bool:
        """Whether the type can be used as any other. One that is still unknown becomes dyn."""
        return found is DYN or found is ERROR or (type(found) is TypeParameter and self.unifier.fit([DYN], [found]))

    def logical(self, node: Call, scope: LocalTypes) -> Type:
        for argument in node.arguments:
            self.infer(argument, scope)
        fits = [self.require_bool(argument) for argument in node.arguments]
        return BOOL if all(fits) else ERROR

    def require_bool(self, node: Node) -> bool:
        found = self.types[node]
        if fits := found is BOOL or self.unifier.fit([found], [BOOL]):
            return fits
        self.report(node, f"expected type 'bool' but found '{found}'")
        return False

    def call(self, node: Call, scope: LocalTypes) -> Type:
        arguments = [self.infer(argument, scope) for argument in node.arguments]
        function, member = node.function.lstrip("."), False
        if node.target is not None:
            qualified = f"{qualified_name(node.target)}.{function}".lstrip(".")
            if qualified in self.functions:
                function = qualified
            else:
                arguments.insert(0, self.infer(node.target, scope))
                member = True
        if function not in self.functions:
            return self.undeclared(node, node.function, hints.for_function(node, self.release))
        return self.apply(node, function, arguments, member)

    def apply(self, node: Node, function: str, arguments: Sequence[Type], member: bool = False) -> Type:
        """The result of the overloads that fit, or dyn if they disagree."""
        outcome = self.once(
            (function, member), arguments, lambda: self.try_overloads(node, function, arguments, member)
        )
        if type(node) is Call or function == macros.SORT_BY_KEYS:
            self.overloads[node] = outcome.fitting
        return outcome.result

    def once(
        self, construct: Hashable, operands: Sequence[Type], work_out: Callable[[], tuple[Type, Sequence[Overload]]]
    ) -> _Outcome:
        key = (construct, *[operand.spelling for operand in operands])
        if outcome := self.outcomes.get(key):
            self.unifier.count += outcome.unknowns
            return outcome
        unknowns, problems = self.unifier.count, len(self.problems)
        outcome = _Outcome(*work_out(), self.unifier.count - unknowns)
        if "" not in key and outcome.result.spelling and len(self.problems) == problems:
            self.outcomes[key] = outcome
        return outcome

    def try_overloads(
        self, node: Node, function: str, arguments: Sequence[Type], member: bool
    ) -> tuple[Type, Sequence[Overload]]:
        result, fitting = None, []
        for overload in self.functions[function]:
            if overload.member != member or len(overload.parameters) != len(arguments):
                continue
            returned, *parameters = self.unifier.instantiate([overload.result, *overload.parameters])
            if self.unifier.fit(arguments, parameters):
                fitting.append(overload)
                returned = self.unifier.resolve(returned)
                result = returned if result in (None, returned) else DYN
        if result is None:
            names = [str(self.unifier.resolve(each, unknown_as_dyn=True)) for each in arguments]
            signature = f"{names[0]}.({', '.join(names[1:])})" if member else f"({', '.join(names)})"
            self.report(node, f"found no matching overload for '{function}' applied to '{signature}'")
        return result or ERROR, fitting

    def entries(self, entries: Sequence[Entry], scope: LocalTypes) -> tuple[Type | None, Type | None]:
        """The common types of the keys and of the values."""
        keys = values = None
        for entry in entries:
            if entry.key is not None:
                keys = self.join(keys, self.infer(entry.key, scope))
            found = self.infer(entry.value, scope)
            if entry.optional and isinstance(found, OptionalOf):
                found = found.value
            elif entry.optional and found is not DYN:
                self.report(entry.value, f"expected type '{OptionalOf(found)}' but found '{found}'")
            values = self.join(values, found)
        return keys, values

    def initializer(self, node: Message, scope: LocalTypes) -> Type:
        declared = initializers.declared_type(node.name) if self.patch_types else None
        if declared is None:
            return self.undeclared(node, node.name, hints.for_message(node))
        for entry, field in zip(node.entries, node.fields, strict=True):
            found = self.entries([entry._replace(key=None)], scope)[1] or ERROR
            wanted, place = initializers.field_type(declared, field), entry.key or node
            if wanted is None:
                self.report(place, f"undefined field '{field}'", did_you_mean(field, declared.fields))
            elif not self.unifier.fit([wanted], [found]):
                self.report(place, f"expected type of field '{field}' is '{wanted}' but provided type is '{found}'")
        return declared

    def join(self, so_far: Type | None, found: Type) -> Type:
        if so_far is None or so_far is found:
            return found
        return more_general(so_far, found) if self.unifier.fit([so_far], [found]) else DYN

    def loop(self, node: Macro, scope: LocalTypes) -> Type:
        """The server expands a macro to a fold, so its mistakes are reported as those of the operators in that."""
        inner = self.bind(node, self.loop_variables(node, scope), scope)
        if node.name in ("all", "exists"):
            self.infer(node.body, inner)
            self.require_bool(node.body)
            return BOOL
        condition = None if node.condition is None else self.infer(node.condition, inner)
        body = self.infer(node.body, inner)
        first = self.types[node.variables[0]]
        operands = [first, body, condition] if condition else [first, body]
        result = self.once(node.name, operands, lambda: (self.fold(node, first, body, condition), ())).result
        if node.name == "sortBy":  # It maps the items to their keys, and then calls a function with both lists.
            return self.apply(node, macros.SORT_BY_KEYS, [self.types[node.target], result], member=True)
        return result

    def fold(self, node: Macro, first: Type, body: Type, condition: Type | None) -> Type:
        if node.name in ("exists_one", "existsOne"):
            self.apply(node, "_?_:_", [body, INT, INT])
            return BOOL
        if node.name.startswith("transformMap"):
            result: Type = MapOf(self.unifier.unknown(), self.unifier.unknown())
            inserted = [first, body] if node.name == "transformMap" else [body]
            step = self.apply(node, "cel.@mapInsert", [result, *inserted])
        else:
            if node.name == "filter":
                condition, body = body, first
            result = ListOf(self.unifier.unknown())
            step = self.apply(node, "_+_", [result, ListOf(body)])
        if condition:
            step = self.apply(node, "_?_:_", [condition, step, result])
        self.unifier.fit([result], [step])
        return self.unifier.resolve(result)

    def loop_variables(self, node: Macro, scope: LocalTypes) -> Sequence[Type]:
        target = self.unifier.resolve(self.infer(node.target, scope))
        if isinstance(target, ListOf):
            return (INT, target.item) if len(node.variables) == 2 else (target.item,)
        if isinstance(target, MapOf):
            return target.parameters
        if self.is_anything(target):
            return DYN, DYN
        message = f"expression of type '{target}' cannot be range of a comprehension (must be list, map, or dynamic)"
        self.report(node if node.name == "sortBy" else node.target, message)
        return ERROR, ERROR

    def optional_macro(self, node: Macro, scope: LocalTypes) -> Type:
        target = self.infer(node.target, scope)
        is_mended = Cel.MENDED_OPTIONAL_MACROS in self.release.profile.cel
        if not is_mended and (part := macros.first_to_differ_when_rechecked(node.target, self.types)):
            first = first_with(Cel.MENDED_OPTIONAL_MACROS)
            hint = f"Kubernetes {first} accepts this before {node.name}(); move it to a variable"
            self.report(part, "incompatible type already exists for expression", hint)
        present = self.apply(node, "hasValue", [target], member=True)
        value = self.apply(node, "value", [target], member=True)
        body = self.unifier.resolve(self.infer(node.body, self.bind(node, [value], scope)))
        if node.name == "optMap":
            body = self.apply(node, "optional.of", [body])
        return self.apply(node, "_?_:_", [present, body, self.apply(node, "optional.none", [])])

    def bind(self, node: Macro, variable_types: Sequence[Type], scope: LocalTypes) -> LocalTypes:
        self.types.update(zip(node.variables, variable_types, strict=False))
        return {**scope, **{variable.name: self.types[variable] for variable in node.variables}}

    def undeclared(self, node: Node, name: str, hint: str | None) -> Type:
        self.report(node, f"undeclared reference to '{name}' (in container '')", hint)
        return ERROR

    def report(self, node: Node, message: str, hint: str | None = None) -> None:
        self.problems.append(node.problem(message, hint))
        if len(self.problems) > MAX_PROBLEMS:
            raise CompileError.at(self.source, self.problems)
