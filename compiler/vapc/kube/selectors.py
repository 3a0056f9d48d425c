"""Label selectors."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from vapc.cel.names import label_value_problems, qualified_name_problems
from vapc.source import FieldPath

OPERATORS = ("In", "NotIn", "Exists", "DoesNotExist")


class Requirement(NamedTuple):
    key: str
    operator: str
    values: tuple[str, ...] = ()

    def matches(self, labels: Mapping[str, str]) -> bool:
        if self.operator in ("In", "NotIn"):
            return (labels.get(self.key) in self.values) == (self.operator == "In")
        return (self.key in labels) == (self.operator == "Exists")

    def __str__(self) -> str:
        """As kubectl's `--selector` takes it."""
        if self.operator in ("Exists", "DoesNotExist"):
            return self.key if self.operator == "Exists" else f"!{self.key}"
        if len(self.values) == 1:
            return f"{self.key}{'=' if self.operator == 'In' else '!='}{self.values[0]}"
        return f"{self.key} {self.operator.lower()} ({', '.join(self.values)})"


class Selector(NamedTuple):
    """A label selector. With no requirements it selects everything."""

    requirements: tuple[Requirement, ...] = ()

    @classmethod
    def parse(cls, selector: Mapping[str, Any] | None) -> Selector:
        """Read `matchLabels` and `matchExpressions`."""
        selector = selector or {}
        labels = [Requirement(key, "In", (value or "",)) for key, value in (selector.get("matchLabels") or {}).items()]
        expressions = [
            Requirement(each.get("key") or "", each.get("operator") or "", tuple(each.get("values") or ()))
            for each in selector.get("matchExpressions") or ()
        ]
        return cls((*labels, *expressions))

    def matches(self, labels: Mapping[str, str]) -> bool:
        return all(requirement.matches(labels) for requirement in self.requirements)

    def __str__(self) -> str:
        return ", ".join(map(str, self.requirements))


def labels_of(obj: Mapping[str, Any]) -> Mapping[str, str]:
    return (obj.get("metadata") or {}).get("labels") or {}


def selector_problems(selector: Mapping[str, Any]) -> Iterator[tuple[FieldPath, str]]:
    """All that the server would refuse in a selector whose fields have the right types, each with its path."""
    for key, value in (selector.get("matchLabels") or {}).items():
        yield from _key_problems(("matchLabels", key), key)
        yield from _value_problems(("matchLabels", key), value or "")
    for index, expression in enumerate(selector.get("matchExpressions") or ()):
        path = ("matchExpressions", index)
        operator, values = expression.get("operator") or "", expression.get("values") or ()
        yield from _key_problems((*path, "key"), expression.get("key") or "")
        if operator not in OPERATORS:
            yield (*path, "operator"), f'"{operator}" is not an operator; use one of {", ".join(OPERATORS)}'
        elif bool(values) != (operator in ("In", "NotIn")):
            yield (*path, "values"), f"{operator} {'takes no values' if values else 'needs at least one value'}"
        for place, value in enumerate(values):
            yield from _value_problems((*path, "values", place), value or "")


def _key_problems(path: FieldPath, key: str) -> Iterator[tuple[FieldPath, str]]:
    for problem in qualified_name_problems(key)[:1]:
        yield path, f'"{key}" is not a label key: {problem}'


def _value_problems(path: FieldPath, value: str) -> Iterator[tuple[FieldPath, str]]:
    for problem in label_value_problems(value)[:1]:
        yield path, f'"{value}" is not a label value: {problem}'
