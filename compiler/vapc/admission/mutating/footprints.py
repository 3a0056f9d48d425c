"""Which parts of the object a policy reads and writes. Policies that keep apart give one result in any order."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from vapc.admission.mutating.json_patch import steps_of
from vapc.admission.policies import Policy
from vapc.cel.syntax import Call, Has, Identifier, Index, Literal, Macro, Node, Select, qualified_name, room_to_recurse
from vapc.kube.catalog import Resource
from vapc.kube.workloads import POD_PATHS

Path = tuple[str | None, ...]
"""None stands for any item or key."""

# In a pod, other fields take their defaults from these.
_SOURCES_OF_DEFAULTS = frozenset({"resources", "hostNetwork", "serviceAccount", "serviceAccountName", "volumes"})
_PASS_ITEMS_ON = ("filter", "sortBy")


class Read(NamedTuple):
    path: Path
    is_whole: bool
    """False if all that counts is whether the path is there."""


class Footprint(NamedTuple):
    reads: Sequence[Read]
    writes: set[Path]

    def disturbs(self, other: Footprint) -> bool:
        """Whether what this one writes can change what the other does, or what is left of it."""
        seen = (*other.reads, *(Read(path, True) for path in other.writes))
        return any(
            (is_whole or len(written) <= len(path))
            and all(a == b or a is None or b is None for a, b in zip(written, path, strict=False))
            for written in self.writes
            for path, is_whole in seen
        )


def reads_of(policy: Policy, has_old_object: bool) -> list[Read]:
    """All that its expressions can read of `object`, and perhaps more."""
    reader = _Reader(has_old_object)
    with room_to_recurse():
        for name, expression in policy.variables:
            reader.variables[name] = reader.paths(expression.program.checked.root, {})
        for expression in (*(each for _, each in policy.conditions), *(each.expression for each in policy.mutations)):
            reader.use(expression.program.checked.root, {})
    return list(reader.reads)


def changes(before: Any, after: Any, path: Path = ()) -> Iterator[Path]:
    if type(before) is dict and type(after) is dict:
        for key in before | after:
            one, other = before.get(key), after.get(key)
            if one is not other and one != other:
                yield from changes(one, other, (*path, key))
    elif type(before) is list and type(after) is list and len(before) == len(after):
        for one, other in zip(before, after, strict=True):
            if one is not other and one != other:
                yield from changes(one, other, (*path, None))
    else:
        yield path


def leaves(patch: Any, path: Path = ()) -> Iterator[Path]:
    """What an ApplyConfiguration names. One that names a list may reorder it."""
    if type(patch) is dict and patch:
        for key, item in patch.items():
            yield from leaves(item, (*path, key))
    else:
        yield path


@lru_cache(maxsize=1024)
def pointed_at(pointer: str) -> Path:
    return tuple(None if step.lstrip("+-").isdigit() or step == "-" else step for step in steps_of(pointer))


def with_defaults(path: Path, resource: Resource) -> Path:
    """The whole object, unless no default can depend on what is at `path`."""
    pod_path = POD_PATHS.get((resource.group, resource.kind))
    is_in_pod = pod_path is not None and path[: len(pod_path)] == pod_path and _SOURCES_OF_DEFAULTS.isdisjoint(path)
    return path if is_in_pod or path[:1] == ("metadata",) or not resource.schema.type_name else ()


class _Reader:
    def __init__(self, has_old_object: bool) -> None:
        self._has_old_object = has_old_object
        self.reads: dict[Read, None] = {}
        self.variables: dict[str, list[Path]] = {}

    def use(self, node: Node, scope: Mapping[str, list[Path]]) -> None:
        self._note(self.paths(node, scope), is_whole=True)

    def paths(self, node: Node, scope: Mapping[str, list[Path]]) -> list[Path]:
        """The parts of the object that the node's value may be. What it reads on the way there is noted."""
        match node:
            case Identifier(name=name):
                if name in scope or name.lstrip(".") != "variables":
                    return scope.get(name, [()] if name.lstrip(".") == "object" else [])
                self._note([path for paths in self.variables.values() for path in paths], is_whole=True)
            case Select(operand=Identifier(name="variables")) if "variables" not in scope:
                return self.variables.get(node.field, [])
            case Select():
                return self._below(self.paths(node.operand, scope), node.field)
            case Index(key=key):
                self.use(key, scope)
                step = key.value if type(key) is Literal and type(key.value) is str else None
                return self._below(self.paths(node.operand, scope), step)
            case Has():
                self.paths(node.select, scope)
            case Macro():
                return self._macro(node, scope)
            case Call(function="_?_:_", arguments=[condition, *branches]):
                self.use(condition, scope)
                return list(dict.fromkeys(path for branch in branches for path in self.paths(branch, scope)))
            case Call(function="orValue" | "or" | "value" | "dyn"):
                return list(dict.fromkeys(path for part in node.children() for path in self.paths(part, scope)))
            case Call(function="hasValue" | "size"):
                self._below([path for part in node.children() for path in self.paths(part, scope)], None)
            case Call(function="@in", arguments=[Literal(value=str() as key), holder]):
                # In a list it is compared with each item, and a list is written as a whole or by item.
                self._below(self.paths(holder, scope), key)
            case Call(function="_==_" | "_!=_") if self._compares_nothing(node, scope):
                for side in node.arguments:
                    self.paths(side, scope)
            case _:
                for child in node.children():
                    self.use(child, scope)
        return []

    def _compares_nothing(self, comparison: Call, scope: Mapping[str, list[Path]]) -> bool:
        """With null only presence counts, and with a field of an oldObject that is not there, nothing does."""
        is_old = not self._has_old_object and "oldObject" not in scope
        return any(
            (type(side) is Literal and side.value is None)
            or (is_old and (qualified_name(side) or "").startswith("oldObject."))
            for side in comparison.arguments
        )

    def _macro(self, node: Macro, scope: Mapping[str, list[Path]]) -> list[Path]:
        target = self.paths(node.target, scope)
        items = target if node.name.startswith("opt") else self._below(target, None)
        inner = {**scope, **{each.name: [] for each in node.variables}, node.variables[-1].name: items}
        for child in node.children()[1:]:
            self.use(child, inner)
        return target if node.name in _PASS_ITEMS_ON else []

    def _below(self, paths: Sequence[Path], step: str | None) -> list[Path]:
        below = [(*path, step) for path in paths]
        self._note(below, is_whole=False)
        return below

    def _note(self, paths: Sequence[Path], is_whole: bool) -> None:
        self.reads |= dict.fromkeys(Read(path, is_whole) for path in paths)
