"""Finds the rules that a later rule gives more to do.

The server runs a Mutation's policy twice, so one such step comes to rest within the request. A second would not.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

from vapc.lowering.context import Context
from vapc.lowering.fields.paths import Field
from vapc.lowering.mutation.changes import Change, Path, overlap
from vapc.lowering.resolve.targets import Target
from vapc.lowering.rules import Comparison, Condition, UserCel
from vapc.spec import Spec

_PRESENCE = {"required": True, "forbidden": False}
_EXACT_IN_PYTHON = ("equals", "oneOf", "noneOf", "like", "notLike")


class _Text(str):
    """Any text that starts like this."""


_SOME_VALUE = _Text("")


def check_repetition(context: Context[Spec], target: Target, changes: Sequence[Change]) -> None:
    rules = [_Rule(change, target) for change in changes]
    wakers = [
        [each for each in near if rule.is_woken_by(rules[each], each > index)]
        for index, (rule, near) in enumerate(zip(rules, _near(rules), strict=True))
    ]
    # Those that can change something on the second pass.
    stirred: set[int] = set()
    for index, others in enumerate(wakers):
        if any(other > index or other in stirred for other in others):
            stirred.add(index)
    for index, others in enumerate(wakers):
        for other in (each for each in others if each > index):
            early, late = changes[index], changes[other]
            hint = f'put "{late.name}" before it, or keep the two apart with when'
            if other in stirred:
                message = f'"{late.name}" can give this rule more to do, each time that the spec is applied'
                context.error("rule-order", message, early.origin, hint)
            else:
                message = f'"{late.name}" can give this rule more to do, which it does when the server runs it again'
                context.warn("rule-order", message, early.origin, hint)


def _near(rules: Sequence[_Rule]) -> Iterator[list[int]]:
    """For each rule, the others that write where it may look. A path counts up to its first `[*]`."""
    at: dict[Path, set[int]] = {}
    under: dict[Path, set[int]] = {}
    for index, rule in enumerate(rules):
        for path in map(_fixed_part, rule.written):
            at.setdefault(path, set()).add(index)
            for length in range(len(path)):
                under.setdefault(path[:length], set()).add(index)
    for index, rule in enumerate(rules):
        paths = {_fixed_part(path) for path in rule.looked_at}
        found = [under.get(path, ()) for path in paths]
        found += [at.get(path[:length], ()) for path in paths for length in range(len(path) + 1)]
        yield sorted({other for others in found for other in others} - {index})


def _fixed_part(path: Path) -> Path:
    return tuple(takewhile(lambda step: step is not None and "*" not in step, path))


class _Rule:
    def __init__(self, change: Change, target: Target) -> None:
        self.change, self._target = change, target
        self.own = self._paths(change.field)
        self.written = [(*path, None) for path in self.own] if change.action == "add" else self.own
        fields = [*change.fields, *([change.reference.field] if change.reference else [])]
        self.looked_at = [path for field in fields for path in self._paths(field)]

    def _paths(self, field: Field) -> list[Path]:
        return self._target.paths_in(self._target.resources[0], field)

    def is_woken_by(self, other: _Rule, is_later: bool) -> bool:
        """Whether what `other` writes can make this rule change what it has left alone, or has changed before."""
        change = self.change
        excuses = [*change.unless, *(each for w in change.waivers for each in (*w.conditions, *w.container_conditions))]
        if any(self._may_turn(each, other, True) for each in change.when) or any(
            self._may_turn(each, other, False) for each in excuses
        ):
            return not self._passes_over(other)
        if change.reference and any(
            each is not None or change.reference.default is not None
            for each in other.leaves_at(self._paths(change.reference.field))
        ):
            return not (change.action == "default" and other.change.action == "replacePrefix")
        if change.action == "add" and any(len(path) > len(self.own[0]) for path in other.own if self._touches(path)):
            return self._loses_item_to(other)
        # A later rule that sets or removes the same place does so again, and a new item takes no other away.
        if (is_later and other.change.action in ("set", "remove")) or self.written == other.written != other.own:
            return False
        # Where this rule starts afresh, a later one does the same each time.
        is_within = all(len(path) >= len(self.own[0]) for path in other.written)
        if is_later and is_within and change.action in ("set", "remove"):
            return False
        return any(map(self._acts_on, other.leaves_at(self.own))) and not self._passes_over(other)

    def leaves_at(self, paths: Sequence[Path]) -> list[Any]:
        """The values that it may leave at these paths. None is absent."""
        change, values = self.change, list[Any]()
        for written, path in ((written, path) for written in self.written for path in paths if overlap(written, path)):
            if len(written) > len(path):
                values += [_SOME_VALUE, None] if change.action == "remove" else [_SOME_VALUE]
            elif change.action == "replacePrefix":
                values += [_Text(new) for old, new in change.operand.items() if old != new]
            elif change.reference:
                values += [_SOME_VALUE] if len(written) == len(path) else [_SOME_VALUE, None]
            elif change.action != "remove" or None not in path[len(written) - 1 :]:
                values += _below(change.stored, path[len(written) :])
        return values

    def _touches(self, path: Path) -> bool:
        return any(overlap(path, own) for own in self.own)

    def _may_turn(self, condition: Condition, other: _Rule, wanted: bool) -> bool:
        """Whether `other` can make the condition come to `wanted`."""
        own_loops = {loop.key for loop in self.change.loops}
        for leaf in condition.leaves:
            paths = [path for field in leaf.fields for path in self._paths(field)]
            if not any(overlap(written, path) for written in other.written for path in paths):
                continue
            if isinstance(leaf, UserCel) or leaf.references:
                return True
            is_of_other_items = any(loop.key not in own_loops for loop in leaf.field.loops)
            if is_of_other_items and other.change.action in ("set", "remove"):
                return True
            if any(_holds(leaf, value) in (wanted, None) for value in other.leaves_at(paths)):
                return True
        return False

    def _passes_over(self, other: _Rule) -> bool:
        """Whether a condition under `when` is false of the item that `other` adds."""
        own_loops = {loop.key for loop in self.change.loops}
        for leaf in self.change.when if other.change.action == "add" else ():
            if isinstance(leaf, Comparison) and leaf.loops and all(each.key in own_loops for each in leaf.field.loops):
                values = other.leaves_at(self._paths(leaf.field))
                is_about_item = any(overlap(path, own) for path in other.written for own in self.own)
                if is_about_item and values and all(_holds(leaf, value) is False for value in values):
                    return True
        return False

    def _loses_item_to(self, other: _Rule) -> bool:
        """Whether `other` can so change this rule's item that the rule no longer finds it."""
        keys, depth = self.change.field.shape.list_keys, len(self.own[0]) + 1
        paths = [path for path in other.own if self._touches(path)]
        if keys and all(len(path) > depth and path[depth] not in keys for path in paths):
            return False
        if other.change.action == "remove" and all(len(path) == depth for path in paths):
            return False
        return other.change.action == "add" or (
            any(map(other._acts_on, self.leaves_at(other.own))) and not other._passes_over(self)
        )

    def _acts_on(self, value: Any) -> bool:
        change = self.change
        if change.action in ("default", "remove"):
            return (value is None) == (change.action == "default")
        if change.action == "set":
            return isinstance(value, _Text) or bool(change.reference) or value != change.stored
        if change.action == "add":
            return not (isinstance(value, list) and change.stored in value)
        if not isinstance(value, str):
            return False
        longer = [old for old in change.operand if isinstance(value, _Text) and old.startswith(value)]
        candidates = [*longer, *[old for old in change.operand if value.startswith(old)][:1]]
        return any(change.operand[old] != old for old in candidates)


def _below(value: Any, path: Path) -> list[Any]:
    if not path:
        return [value]
    if path[0] is None or "*" in path[0]:
        items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        return [each for item in items for each in _below(item, path[1:])]
    return _below(value.get(path[0]) if isinstance(value, dict) else None, path[1:])


def _holds(comparison: Comparison, value: Any) -> bool | None:
    """None if that cannot be told."""
    if value is None:
        return comparison.holds_if_absent
    results = [_meets(comparison, name, operand, value) for name, operand in comparison.operands.items()]
    return False if False in results else None if None in results else True


def _meets(comparison: Comparison, name: str, operand: Any, value: Any) -> bool | None:
    if name in _PRESENCE:
        return _PRESENCE[name]
    [operator] = [each for each, given in comparison.operators if given is operand][:1]
    if name not in _EXACT_IN_PYTHON or comparison.field.shape.form not in ("string", "boolean", "integer"):
        return None
    choices = operand if operator.takes_choices else [operand]
    if isinstance(value, _Text):
        heads = (str(each).partition("*")[0] for each in choices)
        return None if any(head.startswith(value) or value.startswith(head) for head in heads) else operator.is_negative
    is_plain = not any(sign in str(each) for each in choices for sign in "?[")
    return operator.accepts(value, operand) if operator.accepts and is_plain else None
