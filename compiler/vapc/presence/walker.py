"""Follows expressions for one kind of request, with schemas in place of values.

What that request settles, such as `object.kind`, is a constant, so a branch that is for another kind is never entered.
Conditions yield facts (`has(a.b)` being true means that `a.b` is present), and a read that no fact covers is a hazard.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from vapc.cel.syntax import Call, Has, Identifier, Index, ListLiteral, Literal, Macro, MapLiteral, Message, Node, Select
from vapc.cel.values import NONE, Optional, Value
from vapc.presence.folding import call_result, equality, list_literal, macro_result, map_literal, type_test
from vapc.presence.knowledge import (
    UNKNOWN,
    Facts,
    Fallback,
    Identity,
    Known,
    Marker,
    Steps,
    below,
    either,
    presence,
    under,
    with_partners,
)
from vapc.presence.observations import (
    Application,
    Comparison,
    Construction,
    Hazard,
    Lookup,
    Observation,
    ParsedExpression,
    Read,
    Site,
    Test,
    Use,
    doubtful,
    taken_for_granted,
    uncured,
    without_hazards,
)
from vapc.presence.scenarios import Scenario

_NAMESPACES = ("jsonpatch", "optional", "sets")
_TYPE_NAMES = ("null_type", "bool", "int", "uint", "double", "string", "bytes", "list", "map")
_FALLING_BACK = ("or", "orValue")
_MAX_UNROLLED_ITEMS = 2000
# The result of these holds no item that their body has not read.
_SEE_ITEMS_THROUGH_BODY = ("all", "exists", "exists_one", "existsOne", "map", "transformList", "transformMap")


class Outcome(NamedTuple):
    value: Known
    observations: list[Observation]


class _Context(NamedTuple):
    expression: ParsedExpression
    facts: Facts
    loop_variables: Mapping[str, Known]

    def assuming(self, facts: Facts) -> _Context:
        return self._replace(facts=with_partners(self.facts | facts)) if facts else self

    def binding(self, variable: Identifier, value: Known) -> _Context:
        named = value._replace(identity=(variable,))
        return self._replace(loop_variables={**self.loop_variables, variable.name: named}).assuming(value.given)


class Walker:
    def __init__(self, scenario: Scenario, overlooked: Collection[Site] = (), *, is_mutating: bool = False) -> None:
        """The fields at `overlooked` may hold anything: they are known mistakes, which must not hide the next one."""
        self._scenario = scenario
        self._overlooked = overlooked
        self._variables: dict[str, Outcome] = {}
        self._seen: list[Observation] = []
        self._unrolled_items = 0
        self._notes_constructions = is_mutating
        self._named: dict[Hashable, Known] = dict(scenario.roots.items())
        """What the first step of an identity stands for."""

    def walk(self, expression: ParsedExpression, facts: Facts = frozenset()) -> Outcome:
        self._seen = []
        value = self._visit(expression.root, _Context(expression, self._scenario.facts, {}).assuming(facts))
        return Outcome(value, list(dict.fromkeys(self._seen)))

    def define(self, name: str, expression: ParsedExpression) -> Outcome:
        """Variables are lazy, so what is seen in one counts where it is read, under the guards that hold there."""
        value, observations = self.walk(expression)
        self._variables[name] = Outcome(value._replace(identity=value.identity or (f"variables.{name}",)), observations)
        self._named[f"variables.{name}"] = value
        return self._variables[name]

    def _visit(self, node: Node, context: _Context, use: Use = "value") -> Known:
        value = self._reach(node, context)
        if _is_path(node):
            self._note_reads(Site(context.expression, node), value, use)
        return value

    def _note_reads(self, site: Site, value: Known, use: Use) -> None:
        paths = (place.steps for place in value.places if place.steps)
        self._seen += (Read(site, str(steps[0]), steps[1:], use) for steps in paths)

    def _reach(self, node: Node, context: _Context) -> Known:
        """As a step on the way to something else: the value itself does not count as read."""
        match node:
            case Literal():
                return Known(node.value)
            case Identifier():
                return context.loop_variables.get(node.name) or self._scenario.roots.get(node.name, UNKNOWN)
            case Select(operand=Identifier(name="variables")) if "variables" not in context.loop_variables:
                value, observations = self._variables.get(node.field, Outcome(UNKNOWN, []))
                self._seen += uncured(observations, context.facts)
                return value
            case Select():
                return self._read(node, self._reach(node.operand, context), node.field, context)
            case Has(select=select):
                return self._test(select, self._reach(select.operand, context), select.field, context)
            case Index():
                return self._index(node, context)
            case Call():
                return self._call(node, context)
            case Macro():
                return self._macro(node, context)
        parts = [self._visit(child, context).carrying(context.facts) for child in node.children()]
        if isinstance(node, MapLiteral | Message) and self._notes_constructions:
            values = dict(zip(node.children(), parts, strict=True))
            self._seen.append(Construction(Site(context.expression, node), values, self._present(context)))
        if isinstance(node, MapLiteral):
            return map_literal(node, parts[::2], parts[1::2])
        return list_literal(node, parts) if isinstance(node, ListLiteral) else UNKNOWN

    def _present(self, context: _Context) -> frozenset[Steps]:
        """The facts by the fields that they are about, whatever the expression calls those."""
        carried = (under(value.identity, value.present) for value in context.loop_variables.values())
        present: set[Steps] = set()
        for first, *rest in context.facts.union(*carried):
            named = (each for each in rest if each is not Marker.NOT_NULL)
            steps = [each if isinstance(each, str) and each[:1] != "[" else None for each in named]
            present.update((*place.steps, *steps) for place in self._named.get(first, UNKNOWN).places)
        return frozenset(present)

    # Fields

    def _look_up(self, site: Site, holder: Known, field: str, context: _Context) -> tuple[Known, bool | None]:
        """The field's value, and whether it is there: None if that depends on the request."""
        # A value with no better name is known by its text, so a guard that repeats the text covers it.
        identity = (*(holder.identity or (site.holder.text,)), field)
        if holder.entries:
            return holder.entries.get(field, UNKNOWN), field in holder.entries
        if holder.constant in (None, {}) or holder.constant is NONE or identity in self._scenario.absent:
            return UNKNOWN, False
        if site in self._overlooked:
            return Known(identity=identity), None
        lookups = [Lookup(site, place, field, place.field(field)) for place in holder.places]
        self._seen += lookups
        places = tuple(lookup.found for lookup in lookups if lookup.found)
        if lookups and not places:
            return UNKNOWN, False
        constant = self._scenario.constants.get(identity, Marker.UNKNOWN)
        value = Known(constant, places, identity=identity, present=below((field,), holder.present))
        is_settled = value.is_constant or identity in self._scenario.facts
        return value, True if is_settled else None

    def _read(self, node: Select | Index, holder: Known, field: str, context: _Context) -> Known:
        site = Site(context.expression, node)
        value, is_there = self._look_up(site, holder, field, context)
        is_wary = self._scenario.is_wary
        may_be_absent = is_there is None and any(place.may_lack(field, is_wary=is_wary) for place in holder.places)
        may_be_absent |= value.identity in self._scenario.unsure
        if node.optional or holder.is_optional:
            if is_there is False:
                return Known(NONE, is_optional=True)
            constant = Optional(value.constant) if value.is_constant else Marker.UNKNOWN
            fallback = Fallback(value.identity, NONE) if may_be_absent or holder.fallback else None
            may_be_empty = not holder.always_has(field)
            return value._replace(constant=constant, is_optional=True, fallback=fallback, may_be_empty=may_be_empty)
        if is_there is False:
            self._seen.append(Hazard(site, "null-object" if holder.constant is None else "no-such-field"))
        elif may_be_absent and value.identity not in context.facts and (field,) not in holder.present:
            self._seen.append(Hazard(site, "optional-field", value.identity))
        return value

    def _test(self, node: Node, holder: Known, field: str, context: _Context) -> Known:
        site = Site(context.expression, node)
        value, is_there = self._look_up(site, holder, field, context)
        self._note_reads(site, value, "presence")
        self._seen.append(Test(site, value.places, holder.always_has(field)))
        if is_there is None:
            return Known(if_true=presence(value.identity), if_false=holder.alternative_to(field))
        return Known(is_there)

    def _index(self, node: Index, context: _Context) -> Known:
        holder, key = self._reach(node.operand, context), self._visit(node.key, context)
        if isinstance(key.constant, str):
            return self._read(node, holder, key.constant, context)
        if isinstance(holder.constant, list) and key.constant in range(len(holder.constant)) and not node.optional:
            return Known(holder.constant[int(key.constant)])
        site = Site(context.expression, node)
        identity = _under_computed_key(holder, site.holder, site.at(node.key))
        is_optional = node.optional or holder.is_optional
        is_guarded = identity in context.facts or (key.key_of and key.key_of == holder.identity)
        if holder.places and holder.is_mapping and not (is_optional or is_guarded):
            self._seen.append(Hazard(site, "computed-key", identity))
        self._note_reads(site.holder, holder, "items")
        item = holder.carrying(context.facts).item()
        item = item._replace(constant=Marker.UNKNOWN, identity=identity, is_optional=is_optional)
        return item._replace(may_be_empty=is_optional or item.may_be_empty)

    def _require_items(self, node: Node, value: Known, context: _Context) -> None:
        """`has()` is true of a list that arrives as null, but nothing can be done with it."""
        not_null = (*value.identity, Marker.NOT_NULL)
        is_guarded = not_null in context.facts or (Marker.NOT_NULL,) in value.present
        may_be_null = any(place.may_be_null_list(is_wary=self._scenario.is_wary) for place in value.places)
        if value.identity and may_be_null and not is_guarded:
            self._seen.append(Hazard(Site(context.expression, node), "null-list", not_null))

    # Calls

    def _call(self, node: Call, context: _Context) -> Known:
        function, operand_nodes = node.function, node.children()
        if isinstance(node.target, Identifier) and node.target.name in _NAMESPACES:
            function, operand_nodes = f"{node.target.name}.{function}", node.arguments
        match function, operand_nodes:
            case "_&&_" | "_||_", _:
                steps = [partial(self._visit, operand) for operand in operand_nodes]
                return self._logic(steps, function == "_&&_", context)
            case "_?_:_", [condition, when_true, when_false]:
                return self._choice(self._visit(condition, context), when_true, when_false, context)
            case "or" | "orValue", [optional, default]:
                return self._or_else(self._reach(optional, context), default, function == "or", context)
            case "_==_" | "_!=_", [left, right]:
                result = self._equality(node, left, right, context)
                return result if function == "_==_" else result.negated()
        start = len(self._seen)
        operands = self._operands(node, function, operand_nodes, context)
        match function, operands:
            case "@in", [Known(constant=str(key)), holder] if holder.is_mapping:
                self._forget_reads(start, operand_nodes[1])
                return self._test(operand_nodes[0], holder, key, context)
            case "@in", [_, holder] if holder.places and holder.is_mapping:
                key_site, holder_site = (Site(context.expression, each) for each in operand_nodes)
                return Known(if_true=presence(_under_computed_key(holder, holder_site, key_site)))
            case "hasValue", [value] if isinstance(operand_nodes[0], Select):
                site = Site(context.expression, operand_nodes[0])
                self._forget_reads(start, site.node)
                self._note_reads(site, value, "presence")
                self._seen.append(Test(site, value.places, bool(value.places) and not value.may_be_empty))
            case "value", [Known(fallback=Fallback(field=field), is_constant=False)] if field not in context.facts:
                self._seen.append(Hazard(Site(context.expression, operand_nodes[0]), "empty-optional", field))
            case "size" | "_+_" | "@in", _:
                for operand_node, operand in zip(operand_nodes, operands, strict=True):
                    self._require_items(operand_node, operand, context)
        return call_result(function, [each.carrying(context.facts) for each in operands])

    def _forget_reads(self, start: int, node: Node) -> None:
        """For a node that turns out to have been only a step on the way."""
        self._seen[start:] = (
            each
            for each in self._seen[start:]
            if not (isinstance(each, Read) and each.site.node is node and each.use == "value")
        )

    def _operands(self, call: Call, function: str, nodes: Sequence[Node], context: _Context) -> list[Known]:
        operands = [self._visit(node, context) for node in nodes]
        self._seen.append(
            Application(Site(context.expression, call), function, list(zip(nodes, operands, strict=True)))
        )
        return operands

    def _logic(self, steps: Sequence[Callable[[_Context], Known]], goes_on_if: bool, context: _Context) -> Known:
        """`&&`, which goes on while its operands are true, or `||`. Either absorbs an error on either side."""
        start, operands = len(self._seen), []
        gained: Facts = frozenset()
        for step in steps:
            before = len(self._seen)
            operand = step(context.assuming(gained))
            if operand.constant is (not goes_on_if):
                self._seen[start:before] = without_hazards(self._seen[start:before])
                return operand
            gained |= operand.facts_if(goes_on_if) - taken_for_granted(self._seen[before:])
            operands += [] if operand.constant is goes_on_if else [operand]
        if len(operands) < 2:
            return operands[0] if operands else Known(goes_on_if)
        self._seen[start:] = doubtful(uncured(self._seen[start:], gained))
        common = frozenset.intersection(*(operand.facts_if(not goes_on_if) for operand in operands))
        return Known(if_true=gained, if_false=common) if goes_on_if else Known(if_true=common, if_false=gained)

    def _choice(self, condition: Known, when_true: Node, when_false: Node, context: _Context) -> Known:
        if isinstance(condition.constant, bool):
            return self._visit(when_true if condition.constant else when_false, context)
        start, branches = len(self._seen), []
        for outcome, node in ((True, when_true), (False, when_false)):
            inner = context.assuming(condition.facts_if(outcome))
            branches.append((condition.facts_if(outcome), self._visit(node, inner).carrying(inner.facts)))
        self._seen[start:] = doubtful(self._seen[start:])

        def facts_if(outcome: bool) -> Facts:
            ways = [way | each.facts_if(outcome) for way, each in branches if each.constant is not (not outcome)]
            return frozenset.intersection(*ways) if ways else frozenset()

        return either([each for _, each in branches])._replace(if_true=facts_if(True), if_false=facts_if(False))

    def _or_else(self, optional: Known, default_node: Node, stays_optional: bool, context: _Context) -> Known:
        if optional.constant is NONE:
            return self._visit(default_node, context)
        if isinstance(optional.constant, Optional):
            return optional if stays_optional else Known(optional.constant.value)
        start = len(self._seen)
        default = self._visit(default_node, context)
        self._seen[start:] = doubtful(self._seen[start:])
        fallback = None
        if optional.fallback and default.is_constant:
            fallback = Fallback(optional.fallback.field, default.constant)
        return either([optional, default])._replace(fallback=fallback, is_optional=stays_optional)

    def _equality(self, node: Call, left_node: Node, right_node: Node, context: _Context) -> Known:
        for call, name in ((left_node, right_node), (right_node, left_node)):
            match call, name:
                case Call(function="type", arguments=[typed]), Identifier(name=type_name) if type_name in _TYPE_NAMES:
                    return type_test(self._visit(typed, context), type_name)
        start = len(self._seen)
        left, right = self._operands(node, "_==_", (left_node, right_node), context)
        if isinstance(left_node, Has) and isinstance(right_node, Has) and left.if_true and right.if_true:
            tested = (max(each.if_true, key=len) for each in (left, right))
            return Known(if_true=frozenset({(Marker.TOGETHER, *tested)}))
        for value, value_node, other in ((left, left_node, right), (right, right_node, left)):
            if other.constant is None and value.places and any(value is each for each in self._scenario.roots.values()):
                self._forget_reads(start, value_node)
                return Known(False)
            if other.constant is None and isinstance(value_node, Select) and not value.is_optional:
                site = Site(context.expression, value_node)
                if value.is_always_set:
                    self._forget_reads(start, value_node)
                    self._note_reads(site, value, "presence")
                self._seen.append(Test(site, value.places, value.is_always_set))
            if value.identity[:1] == ("object",) and other.identity == ("oldObject", *value.identity[1:]):
                self._seen.append(Comparison(Site(context.expression, node), tuple(map(str, value.identity[1:]))))
        return equality(left, right)

    # Macros

    def _macro(self, node: Macro, context: _Context) -> Known:
        use: Use = "items" if node.name in _SEE_ITEMS_THROUGH_BODY else "value"
        target = self._visit(node.target, context, use).carrying(context.facts)
        if node.name in ("optMap", "optFlatMap"):
            return self._optional_macro(node, target, context)
        self._require_items(node.target, target, context)
        if len(node.variables) == 1 and self._may_unroll(target) and (result := self._unrolled(node, target, context)):
            return result
        if target.constant == []:
            return {"all": Known(True), "exists": Known(False)}.get(node.name, target)
        key = Known(key_of=target.identity) if target.is_mapping else UNKNOWN
        item = key if len(node.variables) == 1 and target.is_mapping else target.item()
        if isinstance(target.constant, list) and len(target.constant) == 1:
            item = Known(target.constant[0])  # `[a].map(name, ...)` is how CEL names a value.
        if not (target.fallback and target.fallback.constant):
            item = item._replace(given=item.given | presence(target.identity))
        self._named[node.variables[-1]] = item
        inner = context.binding(node.variables[0], key).binding(node.variables[-1], item)
        if node.condition:
            condition = self._visit(node.condition, inner)
            if condition.constant is False:
                return Known({} if node.name.startswith("transformMap") else [])
            inner = inner.assuming(condition.facts_if(True))
        return macro_result(node, target, item, self._visit(node.body, inner).carrying(inner.facts))

    def _unrolled(self, node: Macro, target: Known, context: _Context) -> Known | None:
        def visit_with(item: Value, context: _Context) -> Known:
            return self._visit(node.body, context.binding(node.variables[0], Known(item)))

        steps = [partial(visit_with, item) for item in target.constant]
        if node.name in ("all", "exists"):
            return self._logic(steps, node.name == "all", context)
        if node.name not in ("filter", "exists_one"):
            return None
        outcomes = [step(context).constant for step in steps]
        if Marker.UNKNOWN in outcomes:
            return UNKNOWN
        kept = [item for item, outcome in zip(target.constant, outcomes, strict=True) if outcome is True]
        return Known(kept if node.name == "filter" else len(kept) == 1)

    def _optional_macro(self, node: Macro, target: Known, context: _Context) -> Known:
        if target.constant is NONE:
            return target
        content = Known(places=target.places, items=target.items, present=target.present)
        body = self._visit(node.body, context.assuming(presence(target.identity)).binding(node.variables[0], content))
        return Known(
            places=body.places, items=body.items, fallback=target.fallback, is_optional=True, may_be_empty=True
        )

    def _may_unroll(self, target: Known) -> bool:
        """A loop over constants, such as the names of kinds, is followed item by item."""
        if not isinstance(target.constant, list) or self._unrolled_items + len(target.constant) > _MAX_UNROLLED_ITEMS:
            return False
        self._unrolled_items += len(target.constant)
        return True


def _is_path(node: Node) -> bool:
    return isinstance(node, Identifier | Select | Index) or (isinstance(node, Call) and node.function in _FALLING_BACK)


def _under_computed_key(holder: Known, holder_site: Site, key_site: Site) -> Identity:
    return (*(holder.identity or (holder_site.text,)), f"[{key_site.text}]")
