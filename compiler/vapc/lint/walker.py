"""Follows a policy's expressions for one kind of request, with schemas in place of values.

What that request settles, such as `object.kind`, is a constant, so a branch that is for another kind is never entered.
Conditions yield facts (`has(a.b)` being true means that `a.b` is present), and a read that no fact covers is a hazard.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from vapc.cel.syntax import Call, Has, Identifier, Index, ListLiteral, Literal, Macro, MapLiteral, Node, Select
from vapc.cel.values import NONE, Optional, Value
from vapc.lint.folding import call_result, equality, list_literal, macro_result, map_literal, type_test
from vapc.lint.knowledge import UNKNOWN, Facts, Fallback, Known, Marker, below, either, presence, with_partners
from vapc.lint.observations import (
    Application,
    Comparison,
    Expression,
    Hazard,
    Lookup,
    Observation,
    Site,
    doubtful,
    taken_for_granted,
    uncured,
    without_hazards,
)
from vapc.lint.scenarios import Scenario

_NAMESPACES = ("optional", "sets")
_TYPE_NAMES = ("null_type", "bool", "int", "uint", "double", "string", "bytes", "list", "map")
_MAX_UNROLLED_ITEMS = 2000


class Outcome(NamedTuple):
    value: Known
    observations: list[Observation]


class _Scope(NamedTuple):
    expression: Expression
    facts: Facts
    loop_variables: Mapping[str, Known]

    def assuming(self, facts: Facts) -> _Scope:
        return self._replace(facts=with_partners(self.facts | facts)) if facts else self

    def binding(self, variable: Identifier, value: Known) -> _Scope:
        named = value._replace(identity=(variable,))
        return self._replace(loop_variables={**self.loop_variables, variable.name: named}).assuming(value.given)


class Walker:
    def __init__(self, scenario: Scenario, overlooked: Collection[Site] = ()) -> None:
        """The fields at `overlooked` may hold anything: they are known mistakes, which must not hide the next one."""
        self._scenario = scenario
        self._overlooked = overlooked
        self._variables: dict[str, Outcome] = {}
        self._seen: list[Observation] = []
        self._unrolled_items = 0

    def walk(self, expression: Expression, facts: Facts = frozenset()) -> Outcome:
        self._seen = []
        value = self._visit(expression.root, _Scope(expression, self._scenario.facts, {}).assuming(facts))
        return Outcome(value, list(dict.fromkeys(self._seen)))

    def define(self, name: str, expression: Expression) -> Outcome:
        """Variables are lazy, so what is seen in one counts where it is read, under the guards that hold there."""
        value, observations = self.walk(expression)
        self._variables[name] = Outcome(value._replace(identity=value.identity or (f"variables.{name}",)), observations)
        return self._variables[name]

    def _visit(self, node: Node, scope: _Scope) -> Known:
        match node:
            case Literal():
                return Known(node.value)
            case Identifier():
                return scope.loop_variables.get(node.name) or self._scenario.roots.get(node.name, UNKNOWN)
            case Select(operand=Identifier(name="variables")) if "variables" not in scope.loop_variables:
                value, observations = self._variables.get(node.field, Outcome(UNKNOWN, []))
                self._seen += uncured(observations, scope.facts)
                return value
            case Select():
                return self._read(node, self._visit(node.operand, scope), node.field, scope)
            case Has(select=select):
                return self._test(select, self._visit(select.operand, scope), select.field, scope)
            case Index():
                return self._index(node, scope)
            case Call():
                return self._call(node, scope)
            case Macro():
                return self._macro(node, scope)
        parts = [self._visit(child, scope).carrying(scope.facts) for child in node.children()]
        if isinstance(node, MapLiteral):
            return map_literal(node, parts[::2], parts[1::2])
        return list_literal(node, parts) if isinstance(node, ListLiteral) else UNKNOWN

    # Fields

    def _look_up(self, site: Site, holder: Known, field: str, scope: _Scope) -> tuple[Known, bool | None]:
        """The field's value, and whether it is there: None if that depends on the request."""
        # A value with no better name is known by its text, so a guard that repeats the text covers it.
        identity = (*(holder.identity or (site.holder.text,)), field)
        if holder.entries:
            return holder.entries.get(field, UNKNOWN), field in holder.entries
        if holder.constant is None or holder.constant is NONE or identity in self._scenario.absent:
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

    def _read(self, node: Select | Index, holder: Known, field: str, scope: _Scope) -> Known:
        site = Site(scope.expression, node)
        value, is_there = self._look_up(site, holder, field, scope)
        may_be_absent = is_there is None and any(place.may_lack(field) for place in holder.places)
        if node.optional or holder.is_optional:
            if is_there is False:
                return Known(NONE, is_optional=True)
            constant = Optional(value.constant) if value.is_constant else Marker.UNKNOWN
            fallback = Fallback(value.identity, NONE) if may_be_absent or holder.fallback else None
            return value._replace(constant=constant, is_optional=True, fallback=fallback)
        if is_there is False:
            self._seen.append(Hazard(site, "null-object" if holder.constant is None else "no-such-field"))
        elif may_be_absent and value.identity not in scope.facts and (field,) not in holder.present:
            self._seen.append(Hazard(site, "optional-field", value.identity))
        return value

    def _test(self, node: Node, holder: Known, field: str, scope: _Scope) -> Known:
        value, is_there = self._look_up(Site(scope.expression, node), holder, field, scope)
        return Known(if_true=presence(value.identity)) if is_there is None else Known(is_there)

    def _index(self, node: Index, scope: _Scope) -> Known:
        holder, key = self._visit(node.operand, scope), self._visit(node.key, scope)
        if isinstance(key.constant, str):
            return self._read(node, holder, key.constant, scope)
        if isinstance(holder.constant, list) and key.constant in range(len(holder.constant)) and not node.optional:
            return Known(holder.constant[int(key.constant)])
        site = Site(scope.expression, node)
        identity = (*(holder.identity or (site.holder.text,)), f"[{site.at(node.key).text}]")
        item = holder.carrying(scope.facts).item()
        return item._replace(
            constant=Marker.UNKNOWN, identity=identity, is_optional=node.optional or holder.is_optional
        )

    def _require_items(self, node: Node, value: Known, scope: _Scope) -> None:
        """`has()` is true of a list that arrives as null, but nothing can be done with it."""
        not_null = (*value.identity, Marker.NOT_NULL)
        is_guarded = not_null in scope.facts or (Marker.NOT_NULL,) in value.present
        may_be_null = any(schema and schema.nullable and schema.type == "array" for schema, _ in value.places)
        if value.identity and may_be_null and not is_guarded:
            self._seen.append(Hazard(Site(scope.expression, node), "null-list", not_null))

    # Calls

    def _call(self, node: Call, scope: _Scope) -> Known:
        function, operand_nodes = node.function, node.children()
        if isinstance(node.target, Identifier) and node.target.name in _NAMESPACES:
            function, operand_nodes = f"{node.target.name}.{function}", node.arguments
        match function, operand_nodes:
            case "_&&_" | "_||_", _:
                steps = [partial(self._visit, operand) for operand in operand_nodes]
                return self._logic(steps, function == "_&&_", scope)
            case "_?_:_", [condition, when_true, when_false]:
                return self._choice(self._visit(condition, scope), when_true, when_false, scope)
            case "or" | "orValue", [optional, default]:
                return self._or_else(self._visit(optional, scope), default, function == "or", scope)
            case "_==_" | "_!=_", [left, right]:
                result = self._equality(node, left, right, scope)
                return result if function == "_==_" else result.negated()
        operands = self._operands(node, function, operand_nodes, scope)
        match function, operands:
            case "@in", [Known(constant=str(key)), holder] if holder.is_mapping:
                return self._test(node.arguments[0], holder, key, scope)
            case "value", [Known(fallback=Fallback(field=field), is_constant=False)] if field not in scope.facts:
                self._seen.append(Hazard(Site(scope.expression, operand_nodes[0]), "empty-optional", field))
            case "size" | "_+_" | "@in", _:
                for operand_node, operand in zip(operand_nodes, operands, strict=True):
                    self._require_items(operand_node, operand, scope)
        return call_result(function, [each.carrying(scope.facts) for each in operands])

    def _operands(self, call: Call, function: str, nodes: Sequence[Node], scope: _Scope) -> list[Known]:
        operands = [self._visit(node, scope) for node in nodes]
        self._seen.append(Application(Site(scope.expression, call), function, list(zip(nodes, operands, strict=True))))
        return operands

    def _logic(self, steps: Sequence[Callable[[_Scope], Known]], goes_on_if: bool, scope: _Scope) -> Known:
        """`&&`, which goes on while its operands are true, or `||`. Either absorbs an error on either side."""
        start, operands = len(self._seen), []
        gained: Facts = frozenset()
        for step in steps:
            before = len(self._seen)
            operand = step(scope.assuming(gained))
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

    def _choice(self, condition: Known, when_true: Node, when_false: Node, scope: _Scope) -> Known:
        if isinstance(condition.constant, bool):
            return self._visit(when_true if condition.constant else when_false, scope)
        start, branches = len(self._seen), []
        for outcome, node in ((True, when_true), (False, when_false)):
            inner = scope.assuming(condition.facts_if(outcome))
            branches.append((condition.facts_if(outcome), self._visit(node, inner).carrying(inner.facts)))
        self._seen[start:] = doubtful(self._seen[start:])

        def facts_if(outcome: bool) -> Facts:
            ways = [way | each.facts_if(outcome) for way, each in branches if each.constant is not (not outcome)]
            return frozenset.intersection(*ways) if ways else frozenset()

        return either([each for _, each in branches])._replace(if_true=facts_if(True), if_false=facts_if(False))

    def _or_else(self, optional: Known, default_node: Node, stays_optional: bool, scope: _Scope) -> Known:
        if optional.constant is NONE:
            return self._visit(default_node, scope)
        if isinstance(optional.constant, Optional):
            return optional if stays_optional else Known(optional.constant.value)
        start = len(self._seen)
        default = self._visit(default_node, scope)
        self._seen[start:] = doubtful(self._seen[start:])
        fallback = None
        if optional.fallback and default.is_constant:
            fallback = Fallback(optional.fallback.field, default.constant)
        return either([optional, default])._replace(fallback=fallback, is_optional=stays_optional)

    def _equality(self, node: Call, left_node: Node, right_node: Node, scope: _Scope) -> Known:
        for call, name in ((left_node, right_node), (right_node, left_node)):
            match call, name:
                case Call(function="type", arguments=[typed]), Identifier(name=type_name) if type_name in _TYPE_NAMES:
                    return type_test(self._visit(typed, scope), type_name)
        left, right = self._operands(node, "_==_", (left_node, right_node), scope)
        if isinstance(left_node, Has) and isinstance(right_node, Has) and left.if_true and right.if_true:
            tested = (max(each.if_true, key=len) for each in (left, right))
            return Known(if_true=frozenset({(Marker.TOGETHER, *tested)}))
        for value, other in ((left, right), (right, left)):
            if other.constant is None and value.places and any(value is each for each in self._scenario.roots.values()):
                return Known(False)
            if value.identity[:1] == ("object",) and other.identity == ("oldObject", *value.identity[1:]):
                self._seen.append(Comparison(Site(scope.expression, node), tuple(map(str, value.identity[1:]))))
        return equality(left, right)

    # Macros

    def _macro(self, node: Macro, scope: _Scope) -> Known:
        target = self._visit(node.target, scope).carrying(scope.facts)
        if node.name in ("optMap", "optFlatMap"):
            return self._optional_macro(node, target, scope)
        self._require_items(node.target, target, scope)
        if len(node.variables) == 1 and self._may_unroll(target) and (result := self._unrolled(node, target, scope)):
            return result
        if target.constant == []:
            return {"all": Known(True), "exists": Known(False)}.get(node.name, target)
        key = Known(key_of=target.identity) if target.is_mapping else UNKNOWN
        item = key if len(node.variables) == 1 and target.is_mapping else target.item()
        inner = scope.binding(node.variables[0], key).binding(node.variables[-1], item)
        if node.condition:
            condition = self._visit(node.condition, inner)
            if condition.constant is False:
                return Known({} if node.name.startswith("transformMap") else [])
            inner = inner.assuming(condition.facts_if(True))
        return macro_result(node, target, item, self._visit(node.body, inner).carrying(inner.facts))

    def _unrolled(self, node: Macro, target: Known, scope: _Scope) -> Known | None:
        def visit_with(item: Value, scope: _Scope) -> Known:
            return self._visit(node.body, scope.binding(node.variables[0], Known(item)))

        steps = [partial(visit_with, item) for item in target.constant]
        if node.name in ("all", "exists"):
            return self._logic(steps, node.name == "all", scope)
        if node.name not in ("filter", "exists_one"):
            return None
        outcomes = [step(scope).constant for step in steps]
        if Marker.UNKNOWN in outcomes:
            return UNKNOWN
        kept = [item for item, outcome in zip(target.constant, outcomes, strict=True) if outcome is True]
        return Known(kept if node.name == "filter" else len(kept) == 1)

    def _optional_macro(self, node: Macro, target: Known, scope: _Scope) -> Known:
        if target.constant is NONE:
            return target
        content = Known(places=target.places, items=target.items, present=target.present)
        body = self._visit(node.body, scope.assuming(presence(target.identity)).binding(node.variables[0], content))
        return Known(places=body.places, items=body.items, fallback=target.fallback, is_optional=True)

    def _may_unroll(self, target: Known) -> bool:
        """A loop over constants, such as the names of kinds, is followed item by item."""
        if not isinstance(target.constant, list) or self._unrolled_items + len(target.constant) > _MAX_UNROLLED_ITEMS:
            return False
        self._unrolled_items += len(target.constant)
        return True
