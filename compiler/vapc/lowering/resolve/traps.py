"""Rules whose documented meaning is not what their author is likely to expect. Each warning says what to write."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from vapc.cel import syntax
from vapc.kube.workloads import NOT_IN_EPHEMERAL
from vapc.lowering.fields.paths import Field
from vapc.lowering.resolve.kinds import ANY_POD
from vapc.lowering.resolve.targets import Target
from vapc.lowering.rules import Check, Comparison, Condition, Requirement, UserCel
from vapc.spec import SpecError
from vapc.spec.policy import Match

_ONLY_WITHOUT_ALTERNATIVES = ("adminAccess", "name", "firstAvailable")


def unpaired_loops(condition: Condition, check: Check) -> Iterator[tuple[Field, str]]:
    """Each `[*]` in a condition that is not the rule's own and has neither `some` nor `every`, with what to write."""
    own = {loop.key for loop in check.loops}
    for leaf in condition.leaves:
        for loop in (each for each in leaf.loops if each.key not in own and not each.steps[-1].owner):
            if isinstance(leaf, Comparison) and str(loop) == str(leaf.field.loops[-1]):
                yield loop, "add some: true if one item is enough, or every: true"
            else:
                items = loop.parent if loop.own_steps else f"{loop}s"
                yield loop, f"some and every reach only a path's last [*]: write cel, with exists() or all() on {items}"


def traps(check: Check, others: Sequence[Check], target: Target, match: Match) -> Iterator[SpecError]:
    """`others` are all the spec's checks on the target. Each path starts at the rule."""
    if not isinstance(check, Requirement):
        return
    if ANY_POD in match.kinds and _limits_names(check):
        message = "controllers add a suffix to a name, so this can admit a Deployment and then refuse its pods"
        hint = "put it in a Policy for the kinds that people create, such as Deployment, in place of AnyPod"
        yield SpecError(message, hint=hint, code="generated-names")
    leaves = check.condition.leaves
    needed = [
        leaf.field for leaf in leaves if isinstance(leaf, Comparison) and not (leaf.holds_if_absent or leaf.loops)
    ]
    if leaves and len(needed) == len(leaves) and all(map(target.is_set_later, needed)) and "CREATE" in match.operations:
        message = f"a new object has no {needed[0]} yet, and an absent field fails, so this refuses each CREATE"
        yield SpecError(message, hint="add optional: true, or set match.operations to [UPDATE]", code="set-later")
    gates = [_closed_gate(leaf) for leaf in leaves]
    if gates and all(gates):
        message = f"the server drops this field while the feature gate {gates[0]} is off, and an absent field fails"
        hint = f"add optional: true, or pass --feature-gates {gates[0]}=true if the cluster has it on"
        yield SpecError(message, hint=hint, code="gated-field")
    if target.claim_path:
        yield from _missed_alternatives(check, others, target)
    if isinstance(check.condition, UserCel) and "UPDATE" in match.operations and not target.connect:
        yield from _in_updates(check, check.condition, target)


def _closed_gate(leaf: Condition) -> str | None:
    """The gate that keeps a comparison from ever holding."""
    if not isinstance(leaf, Comparison) or leaf.holds_if_absent or leaf.field.shape.custom:
        return None
    gates = ({schema.closed_gate for schema in step.shape.schemas} for step in leaf.field.steps)
    return next((each.pop() for each in gates if None not in each), None)


def _limits_names(check: Requirement) -> bool:
    """Whether the check could admit a Deployment's name and then refuse the longer one of its ReplicaSet."""
    if {field.key for field in check.fields} != {("object", "metadata", "name")}:
        return False
    return all(
        _fixes_end(leaf) if isinstance(leaf, Comparison) else re.search(r"\bsize\(", leaf.expression.source)
        for leaf in check.condition.leaves
    )


def _fixes_end(comparison: Comparison) -> bool:
    operands = comparison.operands
    patterns = [*operands.get("like", ()), operands.get("matches", "*").rstrip("$")]
    return "equals" in operands or "oneOf" in operands or not all(each.endswith(("*", "+")) for each in patterns)


def _missed_alternatives(check: Requirement, others: Sequence[Check], target: Target) -> Iterator[SpecError]:
    requests = target.device_requests
    if "firstAvailable" not in requests.child(None).shape.field_names:
        return
    paths = [path for each in others for path in _paths_read(each) if path[: len(requests.names)] == requests.names]
    if any("firstAvailable" in path for path in paths):
        return
    for path in (path[len(requests.names) :] for path in _paths_read(check) if path in paths):
        rest = path[1:] if path[:1] == ("exactly",) else path
        if rest and rest[0] not in _ONLY_WITHOUT_ALTERNATIVES:
            message = "a request can ask for the same under firstAvailable, where this rule does not look"
            hint = f"write deviceRequest.{'.'.join(rest)}, which is each request or alternative, with kinds: [AnyClaim]"
            yield SpecError(message, hint=hint, code="missed-alternatives")
            return


def _paths_read(check: Check) -> Iterator[tuple[str, ...]]:
    yield from (field.names for field in check.fields if field.root == "object")
    for leaf in check.condition.leaves if isinstance(check, Requirement) else ():
        for read in leaf.usage.reads if isinstance(leaf, UserCel) else ():
            yield tuple(filter(None, read.path))


def _in_updates(check: Requirement, rule: UserCel, target: Target) -> Iterator[SpecError]:
    reads = rule.usage.reads
    if rule.compares_objects:
        if check.on_update != "always" and any(
            field.root != "namespaceObject" and field.names[-1:] not in (("name",), ("namespace",), ("kind",))
            for each in check.when
            for field in each.fields
        ):
            message = (
                "when reads only the new object, so one request can leave it and make the change that the rule refuses"
            )
            hint = "test oldObject inside the expression, or use immutable, which applies if either object meets when"
            yield SpecError(message, "when", hint=hint, code="escapable-when")
        return
    fields = [
        read.path[1:2] if read.variable == "containers" else read.path[:1]
        for read in reads
        if "container" in read.variable
    ]
    unset = next((str(name) for names in fields for name in names if name in NOT_IN_EPHEMERAL), None)
    is_of_all = not check.skips_ephemeral_containers if rule.loops else _each_item_must(rule)
    if unset and target.is_pod and is_of_all and _demands(rule, unset):
        message = f"an ephemeral container cannot set {unset}, so this refuses kubectl debug"
        hint = f"give the test of {unset} a rule of its own with each: container, which then leaves those out"
        yield SpecError(message, "cel", hint=hint, code="refuses-debugging")
    if check.on_update == "always":
        return
    is_of_user = re.search(r"\b(userInfo|authorizer)\b", rule.expression.source)
    if is_of_user and not rule.fields:
        message = "the old object fails this just as the new one does, so it never refuses an UPDATE"
        hint = "add onUpdate: always, or leave UPDATE out of match.operations"
        yield SpecError(message, "cel", hint=hint, code="never-refuses")
    elif (items := _each_item_must(rule)) and not rule.loops:
        message = "a cel rule has only one fault, so an object that already fails this may gain any number of others"
        fix = (
            "add each: container and write the test for container"
            if "ontainers" in items
            else "write it as a field with [*]"
        )
        yield SpecError(message, "cel", hint=f"{fix}, or add onUpdate: always", code="old-fault-admits-more")


def _each_item_must(rule: UserCel) -> str | None:
    """The text of a list of the object's, if the rule demands something of all its items."""
    lists = [
        read.site.node.span
        for read in rule.usage.reads
        if read.use == "items" and read.variable in ("object", "pod", "containers")
    ]
    pending = [(rule.expression.root, True)]
    while pending:
        node, is_wanted = pending.pop()
        if isinstance(node, syntax.Call) and node.function in ("!_", "_&&_", "_||_"):
            pending += [(each, is_wanted != (node.function == "!_")) for each in node.arguments]
        elif isinstance(node, syntax.Macro) and node.name == ("all" if is_wanted else "exists"):
            start, end, _ = node.target.span
            if any(start <= span.start and span.end <= end for span in lists):
                return rule.expression.source[start:end]
    return None


def _demands(rule: UserCel, field: str) -> bool:
    """Whether it seems to ask for the field, as against asking something of it only where it is set."""
    return not re.search(rf"!\s*has\(\w+\.{field}\b|\.\?{field}\b|{field}\.\?", rule.expression.source)
