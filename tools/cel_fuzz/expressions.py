"""Random validations, built from the types down. Calls come from the libraries' own signatures."""

from __future__ import annotations

import json
import random
from collections.abc import Sequence
from typing import Any, NamedTuple

from vapc.cel import types
from vapc.cel.libraries import authorizer
from vapc.cel.library import Overload
from vapc.cel.registry import libraries
from vapc.cel.types import BOOL, BYTES, DOUBLE, DYN, INT, NULL, STRING, UINT, ListOf, MapOf, OptionalOf, Type
from vapc.releases import DEFAULT

from . import samples

_SCALARS = [BOOL, INT, INT, UINT, DOUBLE, STRING, STRING, BYTES, types.DURATION, types.TIMESTAMP]
_JSON_SCALARS = [BOOL, INT, DOUBLE, STRING, NULL]
_KEY_TYPES = [STRING, STRING, STRING, INT, UINT, BOOL]
_SYNTAX = {"_?_:_": "({} ? {} : {})", "!_": "!({})", "-_": "-({})", "@in": "({} in {})", "_[_]": "({})[{}]"}
_NOT_CALLED = ("_[?_]", "cel.@mapInsert", "@sortByAssociatedKeys", "type")
_OVERLOADS = {
    library.name: [each for each in library.overloads if each.name not in _NOT_CALLED] for library in libraries()
}
# A later function comes only with its own family, or the default release would refuse most expressions.
_ALL_OVERLOADS = [each for overloads in _OVERLOADS.values() for each in overloads if each.is_in(DEFAULT)]
_OWN_TYPES = [each.result for each in _ALL_OVERLOADS if isinstance(each.result, types.ObjectType | types.OpaqueType)]
_WRONG_TYPE_RATE = 0.015

FAMILIES = ("core", *_OVERLOADS)
Bindings = dict[Type, Type]


class Case(NamedTuple):
    """A validation, and the `object.spec` that it reads. One that `reveals` fails with its value in the error."""

    family: str
    expression: str
    spec: dict[str, Any]
    reveals: bool


def random_case(seed: str, families: Sequence[str] = FAMILIES) -> Case:
    chance = random.Random(seed)
    family = chance.choice([*families, *["core"] * (len(families) // 3 if "core" in families else 0)])
    return _Writer(chance).case(family)


class _Writer:
    def __init__(self, chance: random.Random) -> None:
        self.chance = chance
        self.spec: dict[str, Any] = {"empty": {}}
        self.scope: list[tuple[str, Type]] = []

    def case(self, family: str) -> Case:
        depth = self.chance.randint(1, 4)
        if family == "core":
            result = self.any_type()
            text = self.expression(result, depth)
        else:
            overload, bindings = self.chance.choice(_OVERLOADS[family]), {}
            text, result = self.call(overload, bindings, depth - 1), self.bound(overload.result, bindings)
        if not _is_printable(result):
            text, result = self.consumed(text, result)
        if result == BOOL and self.chance.random() < 0.7:
            return Case(
                family, self.chance.choice(["{} == true", "!({})", "{} && true"]).format(text), self.spec, False
            )
        shown = "v.hasValue() ? dyn([v.value()]) : dyn([])" if isinstance(result, OptionalOf) else "v"
        if result == BYTES:
            shown = "'%x'.format([v])"
        return Case(family, f"[{text}].all(v, object.spec.empty['%s %s'.format([type(v), {shown}])])", self.spec, True)

    def consumed(self, text: str, given: Type) -> tuple[str, Type]:
        """An expression that makes something printable of a library's own value."""
        users = [each for each in _ALL_OVERLOADS if each.parameters[:1] == [given]]
        if not users or self.chance.random() < 0.15:
            return f"({text} {self.chance.choice(['==', '!='])} {self.expression(given, 1)})", BOOL
        user = self.chance.choice(users)
        text = self.call(user, {}, 1, first=text)
        return (text, user.result) if _is_printable(user.result) else self.consumed(text, user.result)

    def any_type(self, depth: int = 2) -> Type:
        roll = self.chance.random() if depth else 1
        if roll < 0.18:
            return ListOf(self.any_type(depth - 1))
        if roll < 0.28:
            return MapOf(self.chance.choice(_KEY_TYPES), self.any_type(depth - 1))
        if roll < 0.36:
            return OptionalOf(self.any_type(depth - 1))
        return self.chance.choice([DYN] * 6 + [NULL] + _OWN_TYPES[::7] if roll < 0.46 else _SCALARS)

    def expression(self, wanted: Type, depth: int, exact: bool = False) -> str:
        """Text of that type. Unless `exact`, the checker may know it only as `dyn`."""
        if self.chance.random() < _WRONG_TYPE_RATE:
            wrong = self.expression(self.any_type(), depth - 1)
            return f"dyn({wrong})" if self.chance.random() < 0.8 else wrong
        if wanted == DYN:
            return f"dyn({self.expression(self.any_type(), depth)})"
        if depth <= 0 or self.chance.random() < 0.12:
            return self.leaf(wanted, exact)
        forms = [self.any_call] * 8 + [self.access] * 2 + [self.conditional]
        if wanted == BOOL:
            forms += [self.logic] * 8
        if wanted == BOOL or isinstance(wanted, ListOf | MapOf | OptionalOf):
            forms += [self.macro] * 5
        if isinstance(wanted, ListOf | MapOf):
            forms += [self.collection] * 5
        return self.chance.choice(forms)(wanted, depth - 1, exact)

    def leaf(self, wanted: Type, exact: bool) -> str:
        names = [name for name, declared in self.scope if declared == wanted]
        if names and self.chance.random() < 0.7:
            return self.chance.choice(names)
        if not exact and _is_json(wanted) and self.chance.random() < 0.4:
            return self.field(self.json_value(wanted))
        if isinstance(wanted, ListOf | MapOf):
            return self.collection(wanted, 0, exact)
        if isinstance(wanted, OptionalOf):
            empty = not exact and self.chance.random() < 0.25
            return "optional.none()" if empty else f"optional.of({self.expression(wanted.value, 0, exact)})"
        if wanted == UINT:
            return f"{self.chance.choice(samples.UINTS)}u"
        if wanted == BYTES:
            return (
                "b'"
                + "".join(self.chance.choices(["a", "b", "é", r"\xff", r"\000"], k=self.chance.randint(0, 3)))
                + "'"
            )
        if wanted in _JSON_SCALARS:
            return _literal(self.json_value(wanted))
        if wanted == authorizer.AUTHORIZER:
            return "authorizer"
        makers = [each for each in _ALL_OVERLOADS if each.result == wanted and _is_first_step(each)]
        return self.call(self.chance.choice(makers), {}, 0)

    def field(self, value: Any) -> str:
        name = f"f{len(self.spec)}"
        if self.chance.random() > 0.02:
            self.spec[name] = value
        return self.chance.choice([f"object.spec.{name}"] * 5 + [f"object.spec['{name}']"])

    def json_value(self, wanted: Type) -> Any:
        if wanted == DYN:
            wanted = self.chance.choice([*_JSON_SCALARS, ListOf(INT), MapOf(STRING, STRING)])
        if isinstance(wanted, ListOf):
            return [self.json_value(wanted.item) for _ in range(self.chance.randint(0, 4))]
        if isinstance(wanted, MapOf):
            keys = self.chance.sample(samples.KEYS, self.chance.randint(0, 3))
            return {key: self.json_value(wanted.value) for key in keys}
        integers = samples.INTS[:7] if self.chance.random() < 0.6 else samples.INTS
        pools: dict[Type, Sequence[Any]] = {INT: integers, DOUBLE: samples.DOUBLES, STRING: samples.WORDS}
        return None if wanted == NULL else self.chance.choice(pools.get(wanted, [True, False]))

    def collection(self, wanted: Any, depth: int, _exact: bool) -> str:
        entries = []
        for _ in range(self.chance.choice([0, 1, 1, 2, 2, 3, 4])):
            key = f"{self.key(wanted.key, depth - 1, True)}: " if isinstance(wanted, MapOf) else ""
            value = self.expression(wanted.parameters[-1], depth, exact=True)
            optional = self.chance.random() < 0.08
            entries.append(f"?{key}optional.ofNonZeroValue({value})" if optional else key + value)
        return ("{{{}}}" if isinstance(wanted, MapOf) else "[{}]").format(", ".join(entries))

    def key(self, wanted: Type, depth: int, exact: bool = False) -> str:
        if wanted == STRING and self.chance.random() < 0.8:
            return _literal(self.chance.choice(samples.KEYS))
        return self.expression(wanted, depth, exact)

    def conditional(self, wanted: Type, depth: int, exact: bool) -> str:
        branches = [self.expression(wanted, depth, exact) for _ in range(2)]
        return _SYNTAX["_?_:_"].format(self.expression(BOOL, depth), *branches)

    def logic(self, _wanted: Type, depth: int, _exact: bool) -> str:
        form, shared = self.chance.choice(["&&", "||", "&&", "||", "==", "!=", "has", "type"]), self.any_type()
        if form == "has":
            operand = self.expression(MapOf(STRING, shared), depth)
            return f"has(({operand}).{self.chance.choice(['', '', 'a.', '?a.'])}{self.chance.choice(samples.KEYS)})"
        if form == "type":
            return f"(type({self.expression(shared, depth)}) == {self.chance.choice(['int', 'string', 'list', 'map'])})"
        operands = [self.expression(BOOL if form in "&&||" else shared, depth) for _ in range(2)]
        return f"({operands[0]} {form} {operands[1]})"

    def access(self, wanted: Type, depth: int, exact: bool) -> str:
        """An index or a field, which gives an optional if it is marked or its operand is one."""
        mark, item = ("?", wanted.value) if isinstance(wanted, OptionalOf) else ("", wanted)
        key_type = self.chance.choice([*_KEY_TYPES, None, None, None])
        container: Type = MapOf(key_type, item) if key_type else ListOf(item)
        if mark and self.chance.random() < 0.4:
            container, mark = OptionalOf(container), self.chance.choice(["", "?"])
        operand = self.expression(container, depth, exact)
        if key_type == STRING and self.chance.random() < 0.6:
            return f"({operand}).{mark}{self.chance.choice(samples.KEYS)}"
        index = self.key(key_type or INT, depth) if key_type or self.chance.random() < 0.4 else "0"
        return f"({operand})[{mark}{index}]"

    def macro(self, wanted: Type, depth: int, exact: bool) -> str:
        item, key = self.any_type(1), self.chance.choice([None, None, None, *_KEY_TYPES[2:]])
        if isinstance(wanted, OptionalOf):
            name, body = self.chance.choice([("optMap", wanted.value), ("optFlatMap", wanted)])
            return self.loop(OptionalOf(item), name, [item], [body], depth, exact)
        guard = [BOOL] * self.chance.randint(0, 1)
        target = MapOf(key, item) if key else ListOf(item)
        one, two = [key or item], [key or INT, item]
        if isinstance(wanted, MapOf):
            keyed = ListOf(item) if wanted.key == INT else MapOf(wanted.key, item)
            choices = [(keyed, "transformMap", [wanted.key, item], [*guard, wanted.value])]
            choices += [(target, "transformMapEntry", two, [*guard, wanted])]
        elif isinstance(wanted, ListOf):
            choices = [(target, "map", one, [*guard, wanted.item]), (wanted, "filter", [wanted.item], [BOOL])]
            choices += [(target, "transformList", two, [*guard, wanted.item])]
        else:
            choices = [(target, name, each, [BOOL]) for name in ("all", "exists", "exists_one") for each in (one, two)]
            choices += [(target, "existsOne", two, [BOOL])]
        return self.loop(*self.chance.choice(choices), depth, exact)

    def loop(self, target: Type, name: str, variables: list[Type], parts: list[Type], depth: int, exact: bool) -> str:
        operand, outer = self.expression(target, depth, exact), self.scope
        names = self.chance.sample("xyzik", len(variables))
        self.scope = [each for each in outer if each[0] not in names] + list(zip(names, variables, strict=True))
        arguments = [*names, *(self.expression(part, depth + 1 - len(outer), exact) for part in parts)]
        self.scope = outer
        return f"({operand}).{name}({', '.join(arguments)})"

    def any_call(self, wanted: Type, depth: int, exact: bool) -> str:
        fitting = [[each for each in group if _fits(each.result, wanted, {})] for group in _OVERLOADS.values()]
        groups = [group for group in fitting if group]
        overload, bindings = (
            self.chance.choice(groups[0] if self.chance.random() < 0.4 else self.chance.choice(groups)),
            {},
        )
        _fits(overload.result, wanted, bindings)
        return self.call(overload, bindings, depth, exact=exact and overload.name[0] in "_-")

    def call(self, overload: Overload, bindings: Bindings, depth: int, first: str = "", exact: bool = False) -> str:
        wanted = [self.bound(parameter, bindings) for parameter in overload.parameters]
        source = samples.STRING_SOURCES.get(overload.name)
        special = max((place for place, each in enumerate(wanted) if each == STRING), default=None)
        arguments = [first] if first else []
        for place in range(len(arguments), len(wanted)):
            if source and place == special and self.chance.random() < 0.95:
                text = source(self.chance)
                arguments.append(self.field(text) if self.chance.random() < 0.6 else _literal(text))
            else:
                arguments.append(self.expression(wanted[place], depth, exact))
        return _written(overload, arguments)

    def bound(self, declared: Type, bindings: Bindings) -> Type:
        """The type with a choice made for each of its parameters."""
        if isinstance(declared, types.TypeParameter):
            return bindings.setdefault(declared, self.any_type(1))
        if isinstance(declared, MapOf):
            bindings.setdefault(declared.key, self.chance.choice(_KEY_TYPES))
        if isinstance(declared, ListOf | MapOf | OptionalOf):
            return type(declared)(*(self.bound(each, bindings) for each in declared.parameters))
        return declared


def _fits(declared: Type, wanted: Type, bindings: Bindings) -> bool:
    if isinstance(declared, types.TypeParameter):
        return bindings.setdefault(declared, wanted) == wanted
    pairs = zip(declared.parameters, wanted.parameters, strict=False)
    return declared.name == wanted.name and all(_fits(*pair, bindings) for pair in pairs)


def _is_first_step(overload: Overload) -> bool:
    """Whether it makes its result from a string, or from what stands before it in a chain of calls."""
    first = overload.parameters[0] if overload.parameters else STRING
    return first == STRING or (first != overload.result and "authorization" in first.name)


def _is_json(wanted: Type) -> bool:
    if isinstance(wanted, MapOf):
        return wanted.key == STRING and _is_json(wanted.value)
    return _is_json(wanted.item) if isinstance(wanted, ListOf) else wanted in (DYN, *_JSON_SCALARS)


def _is_printable(result: Type) -> bool:
    return result not in _OWN_TYPES and all(map(_is_printable, result.parameters))


def _literal(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _written(overload: Overload, arguments: list[str]) -> str:
    name = overload.name
    if name in _SYNTAX:
        return _SYNTAX[name].format(*arguments)
    if name.startswith("_"):
        return f"({arguments[0]} {name.strip('_')} {arguments[1]})"
    if overload.member:
        return f"({arguments[0]}).{name}({', '.join(arguments[1:])})"
    return f"{name}({', '.join(arguments)})"
