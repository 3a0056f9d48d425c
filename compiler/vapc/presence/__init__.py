"""What an expression reads, and whether it is there. The compiler and the linter both ask here.

`scenarios` says what is settled about a kind of request, and `walker` follows an expression through one, with
`knowledge` in place of values and `folding` in place of functions. It leaves `observations`.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from vapc.cel.syntax import Call, Identifier, Literal, Node, Select, qualified_name, room_to_recurse, walk
from vapc.kube.catalog import Catalog
from vapc.presence.observations import Hazard, Observation, ParsedExpression, Read, Site
from vapc.presence.scenarios import Scenario, scenario_of
from vapc.presence.unknown_fields import UnknownField, find_unknown_fields
from vapc.presence.walker import Walker

__all__ = [
    "Hazard",
    "ParsedExpression",
    "Read",
    "Scenario",
    "UnknownField",
    "Usage",
    "allows_for_null",
    "compares_with_null",
    "scenario_of",
    "unknown_fields",
    "usage",
]


class Usage(NamedTuple):
    """A branch that none of the scenarios can take adds nothing."""

    reads: list[Read]
    hazards: list[Hazard]
    """Where it can fail for want of a value, with no guard on that very path. A chain's shortest part comes first."""


def usage(expression: ParsedExpression, scenarios: Sequence[Scenario]) -> Usage:
    seen = _observe(expression, scenarios)
    hazards = {(each.site, each.cause): each for each in seen if isinstance(each, Hazard)}
    return Usage([each for each in seen if isinstance(each, Read)], list(hazards.values()))


def unknown_fields(expression: ParsedExpression, scenarios: Sequence[Scenario], catalog: Catalog) -> list[UnknownField]:
    """A field that only some of the kinds lack is not here: reading it is the hazard `no-such-field`."""
    return find_unknown_fields(lambda overlooked: _observe(expression, scenarios, overlooked), scenarios, catalog)


def allows_for_null(root: Node, variable: str) -> bool:
    """Whether it asks if `object` or `oldObject` is null, or for the operation. A test for a field is neither."""
    return compares_with_null(root, variable) or any(map(_is_operation, walk(root)))


def compares_with_null(root: Node, variable: str) -> bool:
    return any(_tests_for_null(node, variable) for node in walk(root))


@room_to_recurse()
def _observe(
    expression: ParsedExpression, scenarios: Sequence[Scenario], overlooked: Collection[Site] = ()
) -> list[Observation]:
    outcomes = (Walker(scenario, overlooked).walk(expression) for scenario in scenarios)
    return list(dict.fromkeys(each for outcome in outcomes for each in outcome.observations))


def _is_operation(node: Node) -> bool:
    return isinstance(node, Select) and node.field == "operation" and qualified_name(node.operand) == "request"


def _tests_for_null(node: Node, variable: str) -> bool:
    match node:
        case Call(function="_==_" | "_!=_", arguments=[Literal(value=None), tested] | [tested, Literal(value=None)]):
            pass
        case Call(function="type", arguments=[tested]):
            pass
        case _:
            return False
    return isinstance(tested, Identifier) and tested.name.lstrip(".") == variable
