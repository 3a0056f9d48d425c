"""What can be known about a value before there is a request."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from enum import Enum
from typing import Any, NamedTuple

from vapc.cel.values import type_of
from vapc.kube.schema import Schema

Identity = tuple[Hashable, ...]
"""Names a value by how it is reached, such as `("object", "spec")`. As a fact, it says that the value is present."""
Facts = frozenset[Identity]
Path = tuple[str, ...]
Steps = tuple[str | None, ...]
"""A path in which None stands for each item of a list or value of a map."""

SOME_STEP, SOME_TEXT = "\0", "\1"
"""In a string's outline, what is not known: text that has no slash, and any text."""

DROPPED_FIELDS = {("core.v1.Secret", "stringData"): "the server moves it into data, as base64, before a policy sees it"}
"""By type: what the schema has and no request does."""
# By type: the server refuses an object that has neither of the two.
_ALTERNATIVES = {"resource.DeviceRequest": {"exactly", "firstAvailable"}}
# A custom resource's `number` arrives as an int or a double, as it was written.
_CEL_TYPES = {"string": "string", "integer": "int", "boolean": "bool", "array": "list", "object": "map"}
_EXTRA = ("request", "userInfo", "extra")


class Marker(Enum):
    UNKNOWN = "a constant: the value depends on the request"
    EACH = "a step of an identity: every item of the list"
    NOT_NULL = "the last step of a fact: the value is not null"
    TOGETHER = "the first step of a fact: of the two identities that follow, both are present or neither is"


class Place(NamedTuple):
    """A field of `object`, `oldObject` or the like. `steps` start with that name, and None is each item or value."""

    schema: Schema | None
    steps: Steps

    @property
    def path(self) -> Path:
        """The names alone."""
        return tuple(step for step in self.steps if step is not None)

    def item(self) -> Place:
        schema = self.schema and (self.schema.items or self.schema.values)
        return Place(schema, (*self.steps, None)) if self.steps else self

    def field(self, name: str) -> Place | None:
        """None if no value here can have that field."""
        schema, steps = self.schema, (*self.steps, name)
        if schema is None:
            return Place(None, steps) if self.steps else self
        if name in schema.properties:
            return None if (schema.type_name, name) in DROPPED_FIELDS else Place(schema.properties[name], steps)
        is_free_form = (schema.type == "object" and not schema.properties) or not (
            schema.type or schema.is_int_or_string
        )
        if schema.values or schema.keeps_unknown_fields or is_free_form:
            return Place(schema.values, steps)
        return None

    def may_lack(self, field: str, *, is_wary: bool = False) -> bool:
        """Whether the field can be absent. Parameters do not count: the policy's author writes them too."""
        schema, steps = self
        if not steps or steps[0] in ("params", "request"):
            return _EXTRA in (steps, (*steps, field))
        if schema is None or field not in schema.properties:
            return is_wary or bool(schema and schema.values)
        # A stored custom resource can be older than its schema's demand for a field.
        if is_wary and (schema.nullable or (not schema.type_name and field in schema.required)):
            return True
        return not schema.properties[field].always_present

    def may_be_null_list(self, *, is_wary: bool = False) -> bool:
        schema, steps = self
        if schema and (schema.type or schema.is_int_or_string):
            return schema.nullable and schema.type == "array"
        return is_wary and len(steps) > 1 and steps[0] not in ("params", "request")


ANYWHERE = Place(None, ())


class Fallback(NamedTuple):
    """Unless `field` is present, the value is `constant`."""

    field: Identity
    constant: Any


class Known(NamedTuple):
    constant: Any = Marker.UNKNOWN
    places: tuple[Place, ...] = ()
    """Where it may have come from."""
    items: Known | None = None
    """The items of a list, or the values of a map, that the expression has built."""
    entries: Mapping[str, Known] | None = None
    """Of a map that it has built with fixed keys."""
    identity: Identity = ()
    present: Facts = frozenset()
    """What is present below it, relative to it. Unlike a fact, this travels with the value."""
    given: Facts = frozenset()
    """Of an item: what holds whenever there is such an item, as after a filter."""
    key_of: Identity = ()
    """The map that this is a key of."""
    if_true: Facts = frozenset()
    if_false: Facts = frozenset()
    fallback: Fallback | None = None
    is_optional: bool = False
    outline: str = ""
    """Of a string that is put together from parts, such as the path of a patch."""
    may_be_empty: bool = False
    """It can be something that `places` does not describe: no value at all, or a default such as `{}`."""
    built_type: str = ""
    """Of a map that the expression has built, or of a choice between values: `places` would not tell."""

    @property
    def is_constant(self) -> bool:
        return self.constant is not Marker.UNKNOWN

    @property
    def is_mapping(self) -> bool:
        is_object = any(schema and schema.type == "object" for schema, _ in self.places)
        return is_object or self.built_type == "map" or any(steps == _EXTRA for _, steps in self.places)

    @property
    def type_name(self) -> str:
        """What CEL calls its type, or "" if that depends on the request."""
        return "" if self.is_optional else self.content_type

    @property
    def content_type(self) -> str:
        """The same, but of an optional's content."""
        if self.is_constant:
            return "" if self.is_optional else type_of(self.constant).name
        return self.built_type or _the_one(
            _CEL_TYPES.get(schema.type, "") if schema else "" for schema, _ in self.places
        )

    @property
    def is_always_set(self) -> bool:
        """Whether it is a field that its parent always has, and never as null."""
        fields = (schema for schema, steps in self.places if schema and schema.field and steps[0] != "params")
        sure = [each for each in fields if each.type and each.always_present and not each.nullable]
        return not self.may_be_empty and 0 < len(sure) == len(self.places)

    def always_has(self, field: str) -> bool:
        """Whether its schema alone shows that the field is there."""
        described = (each for each in self.places if each.schema and field in each.schema.properties)
        sure = [place for place in described if place.steps[0] != "params" and not place.may_lack(field, is_wary=True)]
        return not self.may_be_empty and 0 < len(sure) == len(self.places)

    def alternative_to(self, field: str) -> Facts:
        """What is present in it when the field is not."""
        pairs = [_ALTERNATIVES.get(schema.unversioned_name, set()) if schema else set() for schema, _ in self.places]
        is_paired = self.identity and pairs and all(field in pair for pair in pairs)
        return frozenset((*self.identity, other) for other in pairs[0] - {field}) if is_paired else frozenset()

    def facts_if(self, outcome: bool) -> Facts:
        """What is present if this condition comes out as `outcome`."""
        facts = self.if_true if outcome else self.if_false
        if self.fallback and self.fallback.constant is (not outcome):
            return facts | presence(self.fallback.field)
        return facts

    def facts_if_not_null(self) -> Facts:
        if not self.identity:
            return frozenset()
        # `x.?field.orValue(null) != null` also shows that the field is there.
        is_there = self.fallback is None or self.fallback.constant is None
        return (presence(self.identity) if is_there else frozenset()) | {(*self.identity, Marker.NOT_NULL)}

    def negated(self) -> Known:
        if isinstance(self.constant, bool):
            return Known(not self.constant)
        return Known(if_true=self.facts_if(False), if_false=self.facts_if(True))

    def carrying(self, facts: Facts) -> Known:
        """This value, ready to leave the branch or loop in which `facts` hold."""
        return self._replace(present=self.present | below(self.identity, facts)) if self.identity else self

    def item(self) -> Known:
        """Any one item of this list, or value of this map."""
        # A list whose items are known apart from its schema, such as `containers`, adds nothing to them.
        named = {place.steps for place in self.items.places} if self.items else ()
        places = tuple(each for place in self.places if (each := place.item()).schema or each.steps not in named)
        sources = [Known(places=places)] if places else []
        item = either([*sources, self.items] if self.items else sources)
        return item._replace(identity=(), present=item.present | below((Marker.EACH,), self.present))


UNKNOWN = Known()


def presence(identity: Identity) -> Facts:
    """The facts that follow from one value being there: so are all those on the way to it."""
    return frozenset(identity[:length] for length in range(2, len(identity) + 1))


def with_partners(facts: Facts) -> Facts:
    """`facts`, and what is present only together with one of them."""
    pairs = (fact[1:] for fact in facts if fact[0] is Marker.TOGETHER)
    return facts.union(*(pair for pair in pairs if not facts.isdisjoint(pair)))  # type: ignore[arg-type]


def below(identity: Identity, facts: Iterable[Identity]) -> Facts:
    """The facts about what is inside one value, relative to that value."""
    depth = len(identity)
    return frozenset(fact[depth:] for fact in facts if len(fact) > depth and fact[:depth] == identity)


def under(identity: Identity, relative: Iterable[Identity]) -> Facts:
    return frozenset((*identity, *fact) for fact in relative)


def either(alternatives: Sequence[Known]) -> Known:
    """What holds of a value that is one of `alternatives`."""
    # `[]`, `{}` and null stand in for what is absent, and say nothing of its shape.
    shaped = [each for each in alternatives if each.constant not in ([], {}, None)]
    if not shaped:
        return UNKNOWN
    if len(shaped) == 1:
        only = shaped[0]
        if len(alternatives) == 1:
            return only
        return only._replace(constant=Marker.UNKNOWN, fallback=None, entries=None, may_be_empty=True)
    places = (place for each in shaped for place in each.places or (() if each.items else (ANYWHERE,)))
    built_items = [each.items for each in shaped if each.items]
    return Known(
        places=tuple(dict.fromkeys(places)),
        items=either(built_items) if built_items else None,
        present=frozenset.intersection(*(each.present for each in shaped)),
        given=frozenset.intersection(*(each.given for each in shaped)),
        is_optional=any(each.is_optional for each in shaped),
        may_be_empty=len(shaped) < len(alternatives) or any(each.may_be_empty for each in shaped),
        built_type=_the_one(each.content_type for each in shaped),
    )


def _the_one(names: Iterable[str]) -> str:
    distinct = set(names)
    return distinct.pop() if len(distinct) == 1 else ""
