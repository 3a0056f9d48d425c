"""Follows a policy's expressions for one kind of request, with schemas in place of values.

What that request settles, such as `object.kind`, is a constant, so a branch that is for another kind is never entered.
Conditions yield facts (`has(a.b)` being true means that `a.b` is present), and a read that no fact covers is a hazard.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from vapc.cel.syntax import Call, Has, Identifier, Index, ListLiteral, Literal, Macro, MapLiteral, Node, Select
from vapc.cel.values import NONE, Optional
from vapc.lint.folding import fold, macro_result
from vapc.lint.knowledge import (
    UNKNOWN,
    Facts,
    Fallback,
    Known,
    Marker,
    below,
    either,
    presence,
)
from vapc.lint.observations import Comparison, Expression, Hazard, Lookup, Observation, Site, doubtful, uncured
from vapc.lint.scenarios import Scenario

_NAMESPACES = ("optional", "sets")
_SAME_VALUE = ("dyn", "value")
_MAX_UNROLLED_ITEMS = 2000


class Outcome(NamedTuple):
    value: Known
    observations: list[Observation]


class _Scope(NamedTuple):
    expression: Expression
    facts: Facts
    loop_variables: Mapping[str, Known]

    def assuming(self, facts: Facts) -> _Scope:
        return self._replace(facts=self.facts | facts)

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
        value = self._visit(expression.root, _Scope(expression, facts | self._scenario.facts, {}))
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
        return self._literal_container(node, scope)

    def _literal_container(self, node: Node, scope: _Scope) -> Known:
        parts = [self._visit(child, scope).carrying(scope.facts) for child in node.children()]
        if isinstance(node, MapLiteral):
            return UNKNOWN if parts else Known({})
        assert isinstance(node, ListLiteral)
        items = either(parts)._replace(is_optional=False) if parts else None
        if all(part.is_constant and not entry.optional for part, entry in zip(parts, node.entries, strict=True)):
            return Known([part.constant for part in parts], items=items)
        return Known(items=items)

    # Fields

    def _look_up(self, site: Site, holder: Known, field: str, scope: _Scope) -> tuple[Known, bool | None]:
        """The field's value, and whether it is there: None if that depends on the request."""
        identity = (*(holder.identity or (_text_of_holder(site),)), field)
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
        if node.optional or holder.is_optional:
            if is_there is False:
                return Known(NONE, is_optional=True)
            constant = Optional(value.constant) if value.is_constant else Marker.UNKNOWN
            return value._replace(constant=constant, is_optional=True, fallback=Fallback(value.identity, NONE))
        if is_there is False:
            self._seen.append(Hazard(site, "null-object" if holder.constant is None else "no-such-field"))
        elif not (is_there or value.identity in scope.facts or (field,) in holder.present) and holder.may_lack(field):
            self._seen.append(Hazard(site, "optional-field", value.identity))
        return value

    def _test(self, node: Node, holder: Known, field: str, scope: _Scope) -> Known:
        value, is_there = self._look_up(Site(scope.expression, node), holder, field, scope)
        return Known(if_true=presence(value.identity)) if is_there is None else Known(is_there)

    def _index(self, node: Index, scope: _Scope) -> Known:
        holder, key = self._visit(node.operand, scope), self._visit(node.key, scope)
        if isinstance(key.constant, str):
            return self._read(node, holder, key.constant, scope)
        identity = (Site(scope.expression, node).text,)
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
                steps = [lambda scope, operand=operand: self._visit(operand, scope) for operand in operand_nodes]
                return self._logic(steps, function == "_&&_", scope)
            case "_?_:_", [condition, when_true, when_false]:
                return self._choice(self._visit(condition, scope), when_true, when_false, scope)
            case "or" | "orValue", [optional, default]:
                return self._or_else(self._visit(optional, scope), default, function == "or", scope)
            case "_==_" | "_!=_", [left, right]:
                result = self._equality(node, left, right, scope)
                return result if function == "_==_" else result.negated()
        operands = [self._visit(operand, scope) for operand in operand_nodes]
        if function in ("size", "_+_", "@in"):
            for operand_node, operand in zip(operand_nodes, operands, strict=True):
                self._require_items(operand_node, operand, scope)
        return self._plain_call(node, function, operands, scope)

    def _plain_call(self, node: Call, function: str, operands: Sequence[Known], scope: _Scope) -> Known:
        match function, operands:
            case "!_", [operand]:
                return operand.negated()
            case "optional.none", []:
                return Known(NONE, is_optional=True)
            case "_+_", [left, right] if left.places or left.items or right.places or right.items:
                items = [each.carrying(scope.facts).item() for each in operands if each.constant != []]
                return Known(items=either(items))
            case "@in", [Known(constant=str(key)), holder] if holder.is_mapping:
                return self._test(node.arguments[0], holder, key, scope)
            case _, [operand] if function in _SAME_VALUE and not isinstance(operand.constant, Optional):
                return operand._replace(is_optional=False)
        return fold(function, operands)

    def _logic(self, steps: Sequence[Callable[[_Scope], Known]], goes_on_if: bool, scope: _Scope) -> Known:
        """`&&`, which goes on while its operands are true, or `||`. Either absorbs an error on either side."""
        start, operands = len(self._seen), []
        gained: Facts = frozenset()
        for step in steps:
            before = len(self._seen)
            operand = step(scope.assuming(gained))
            if operand.constant is (not goes_on_if):
                self._seen[start:before] = [each for each in self._seen[start:before] if not isinstance(each, Hazard)]
                return operand
            gained |= operand.facts_if(goes_on_if)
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
        for type_call, name in ((left_node, right_node), (right_node, left_node)):
            if isinstance(type_call, Call) and type_call.function == "type" and isinstance(name, Identifier):
                facts = self._visit(type_call.children()[0], scope).facts_if_not_null()
                return Known(if_false=facts) if name.name == "null_type" else Known(if_true=facts)
        left, right = self._visit(left_node, scope), self._visit(right_node, scope)
        for value, other in ((left, right), (right, left)):
            if other.constant is None and not value.is_constant:
                is_an_object = any(value is root for root in self._scenario.roots.values())
                return Known(False) if is_an_object and value.places else Known(if_false=value.facts_if_not_null())
            if value.key_of and isinstance(other.constant, str):
                return Known(if_true=presence((*value.key_of, other.constant)))
            if value.identity[:1] == ("object",) and other.identity == ("oldObject", *value.identity[1:]):
                self._seen.append(Comparison(Site(scope.expression, node), tuple(map(str, value.identity[1:]))))
        return fold("_==_", [left, right])

    # Macros

    def _macro(self, node: Macro, scope: _Scope) -> Known:
        target = self._visit(node.target, scope).carrying(scope.facts)
        if node.name in ("optMap", "optFlatMap"):
            return self._optional_macro(node, target, scope)
        self._require_items(node.target, target, scope)
        if node.name in ("all", "exists") and len(node.variables) == 1 and self._may_unroll(target):
            steps = [
                lambda scope, item=item: self._visit(node.body, scope.binding(node.variables[0], Known(item)))
                for item in target.constant
            ]
            return self._logic(steps, node.name == "all", scope)
        if target.constant == []:
            return {"all": Known(True), "exists": Known(False)}.get(node.name, target)
        key = Known(key_of=target.identity) if target.is_mapping else UNKNOWN
        item = key if len(node.variables) == 1 and target.is_mapping else target.item()
        inner = scope.binding(node.variables[0], key).binding(node.variables[-1], item)
        if node.condition:
            inner = inner.assuming(self._visit(node.condition, inner).facts_if(True))
        return macro_result(node, target, item, self._visit(node.body, inner).carrying(inner.facts))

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


def _text_of_holder(site: Site) -> str:
    """A value with no better name is known by its text, so a guard that repeats the text covers it."""
    holder = site.node.operand if isinstance(site.node, Select | Index) else site.node
    return site._replace(node=holder).text
