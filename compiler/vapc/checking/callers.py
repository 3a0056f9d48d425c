"""Which rules depend on who asks. A manifest does not say who will send it."""

from __future__ import annotations

from collections.abc import Iterator

from vapc.admission import Admission
from vapc.admission.policies import PolicyExpression
from vapc.cel.syntax import Call, Identifier, Select, walk


def rules_that_read_the_user(admission: Admission) -> set[tuple[str, str]]:
    """Each as its policy's name and its own. A match condition that reads the user counts for every rule."""
    found = set()
    for policy in admission.policies:
        if not any(
            word in each.rule.expression for each in policy.expressions() for word in ("userInfo", "authorizer")
        ):
            continue
        personal: set[str] = set()
        for name, expression in policy.variables:
            if any(_reads(expression, personal)):
                personal.add(name)
        conditions = [expression for _, expression in policy.conditions]
        is_conditional = any(any(_reads(expression, personal)) for expression in conditions)
        for expression in (*conditions, *(each.expression for each in policy.validations or policy.mutations)):
            if is_conditional or any(_reads(expression, personal)):
                found.add((policy.name, expression.rule.name))
    return found


def _reads(expression: PolicyExpression, personal: set[str]) -> Iterator[bool]:
    """For each node, whether it reads the user, the user's permissions, or one of the `personal` variables."""
    nodes = list(walk(expression.program.checked.root))
    of_others = {node.target for node in nodes if isinstance(node, Call) and node.function == "serviceAccount"}
    for node in nodes:
        match node:
            case Select(operand=Identifier(name="request")):
                yield node.field == "userInfo"
            case Select(operand=Identifier(name="variables")):
                yield node.field in personal
            case Identifier(name="authorizer"):
                yield node not in of_others
