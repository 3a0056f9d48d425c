"""What is left of a check in a request whose body is not the object: a Scale or a Binding."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from vapc.lowering.fields.paths import Field, Glob, fits, follow
from vapc.lowering.rules import Check, Comparison, Condition, Guard, Requirement, UserCel, Watch

# The server itself copies these from the node to each Binding. To refuse them would leave every pod unscheduled.
_TOPOLOGY = ("topology.kubernetes.io/zone", "topology.kubernetes.io/region")


def on_scale(check: Check, replicas: Field) -> Check | None:
    """What is left to check when only `replicas` changes, if anything is."""
    if isinstance(check, Guard):
        is_left = any(fits(key, prefix.key) for key in check.left_to_others for prefix in replicas.prefixes)
        if is_left or not check.field.holds(replicas) or all(watch.aspect == "items" for watch in check.watches):
            return None
        return replace(check, field=replicas, watches=[Watch(replicas, "value")])
    leaves = (leaf for condition in check.all_conditions for leaf in condition.leaves)
    is_read = any(
        field.holds(replicas) if isinstance(leaf, UserCel) else field.key == replicas.key
        for leaf in leaves
        for field in leaf.fields
    )
    return check if is_read and not (isinstance(check, Requirement) and check.on_update == "never") else None


def on_binding(check: Check, pod: Field, selector: Sequence[Condition]) -> Iterator[Requirement]:
    """A Binding's labels overwrite the pod's, and it shows nothing else of the pod.

    So it may carry a label that the check reads only if the check is about that label alone, and the value meets it.
    """
    if isinstance(check, Requirement) and check.on_update == "never":
        return
    labels = follow(pod, "metadata", "labels")
    fields = [*check.fields, *(field for condition in selector for field in condition.fields)]
    left = [key[1:] for key in check.left_to_others] if isinstance(check, Guard) else []
    entries = [entry for field in fields if (entry := _label_entry(field, labels, left))]
    condition = check.condition if isinstance(check, Requirement) else None
    is_plain = (
        isinstance(condition, Comparison)
        and not (condition.references or condition.some)
        and len(condition.field.steps) == 3
    )
    for position, entry in enumerate({entry.key: entry for entry in entries}.values()):
        comparison, demand = (
            Comparison(entry, {"forbidden": True}),
            f"a Binding may not set {entry}, on which this rule depends: {check.demand}",
        )
        if (
            isinstance(condition, Comparison)
            and is_plain
            and position == 0
            and _label_entry(condition.field, labels, left) == entry
        ):
            if list(condition.operands) == ["required"]:
                continue  # A Binding cannot take a label away.
            entry = replace(entry, key_shape=condition.field.key_shape)
            comparison, demand = replace(condition, field=entry, optional=True), check.demand
        yield Requirement(
            name=check.name,
            title=check.title,
            origin=check.origin,
            demand=demand,
            help=check.help,
            by=check.by,
            enforcement=check.enforcement,
            condition=comparison,
        )


def _label_entry(field: Field, labels: Field, left: Sequence[tuple[object, ...]]) -> Field | None:
    """The labels that a field of a Pod covers, apart from those that are `left` to other checks."""
    names = tuple(step.name for step in field.steps[:2])
    if (
        field.root not in ("object", "pod")
        or names != labels.names[: len(names)]
        or any(key == labels.names[: len(key)] for key in left)
    ):
        return None
    step = field.steps[2] if field.steps[2:] else None
    if step and step.name:
        return None if step.name in _TOPOLOGY else labels.child(step.name)
    others = [key[2] for key in left if key[:2] == labels.names and key[2:]]
    skipped = (name if isinstance(name, str) else Glob("*") for name in others)
    return labels.child(None, glob=step.glob if step else None, skipped=(*_TOPOLOGY, *skipped))
