"""What docs/policy.md and docs/field-mutability.md say, in plain Python, for the widgets of `random_rules`."""

import operator
import re
from fractions import Fraction

from tests.support.random_rules import child_schema, kind_of, paths_in, schema_at

_SUFFIXES = {"": 1, "m": Fraction(1, 1000), "k": 1000, "Ki": 1024}
_HOLD_IF_ABSENT = {"forbidden", "noneOf", "notLike", "maxItems"}


def _amount(value):
    number, suffix = re.fullmatch("([0-9.]+)(.*)", str(value)).groups()
    return Fraction(number) * _SUFFIXES[suffix]


def _equal(left, right):
    """Unlike Python, CEL does not take true for 1."""
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(_equal, left, right))
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(_equal(left[key], right[key]) for key in left)
    return isinstance(left, bool) == isinstance(right, bool) and left == right


def _same(left, right, schema):
    if kind_of(schema) == "quantity" and None not in (left, right):
        return _amount(left) == _amount(right)
    return _equal(left, right)


def _passes(name, operand, value, kind):
    def is_(other):
        return _amount(value) == _amount(other) if kind == "quantity" else _equal(value, other)

    def fits(pattern, flags=0):
        text = str(value) if kind == "int-or-string" else value
        return isinstance(text, str) and bool(re.fullmatch(pattern, text, flags))

    def is_like(glob):
        return fits(".*".join(map(re.escape, glob.split("*"))), re.DOTALL)

    def compares(relation):
        if kind == "quantity":
            return relation(_amount(value), _amount(operand))
        return type(value) in (int, float) and relation(value, operand)

    return {
        "required": lambda: True,
        "forbidden": lambda: False,
        "equals": lambda: is_(operand),
        "oneOf": lambda: any(map(is_, operand)),
        "noneOf": lambda: not any(map(is_, operand)),
        "like": lambda: any(map(is_like, operand)),
        "notLike": lambda: not any(map(is_like, operand)),
        "matches": lambda: fits(operand),
        "min": lambda: compares(operator.ge),
        "max": lambda: compares(operator.le),
        "minItems": lambda: isinstance(value, list | dict) and len(value) >= operand,
        "maxItems": lambda: isinstance(value, list | dict) and len(value) <= operand,
        "contains": lambda: isinstance(value, list) and any(_equal(item, operand) for item in value),
    }[name]()


def _loops(path):
    return [path[: index + 1] for index, name in enumerate(path) if name is None]


def _get(bound, path):
    """`bound` has the object under (), and the current item under each path that ends in [*]."""
    if path in bound:
        return bound[path]
    holder = _get(bound, path[:-1])
    return holder.get(path[-1]) if isinstance(holder, dict) else None


def _items(bound, loop):
    holder = _get(bound, loop[:-1])
    return list(holder.values()) if isinstance(holder, dict) else holder if isinstance(holder, list) else []


def _open_loops(condition, bound):
    """Those that are entered before the condition is decided. Alternatives enter only those that they share."""
    first, *others = (
        [loop for loop in _loops(each["field"]) if loop not in bound] for each in condition.get("anyOf", [condition])
    )
    return [loop for loop in first if all(loop in other for other in others)]


def _holds(condition, bound):
    if loops := _open_loops(condition, bound):
        return all(_holds(condition, bound | {loops[0]: item}) for item in _items(bound, loops[0]))
    if "anyOf" in condition:
        return any(_holds(alternative, bound) for alternative in condition["anyOf"])
    operators = {
        name: value for name, value in condition.items() if name not in ("field", "optional", "when", "message")
    }
    value = _get(bound, condition["field"])
    if value is None:
        return condition.get("optional") or operators.keys() <= _HOLD_IF_ABSENT
    kind = kind_of(schema_at(condition["field"]))
    return all(_passes(name, operand, value, kind) for name, operand in operators.items())


def _is_faulty(rule, bound):
    return all(_holds(condition, bound) for condition in rule.get("when", ())) and not _holds(rule, bound)


def _paired_items(new, old, loop):
    """Each item, with a list of its old self if it has one."""
    items, old_items = _items(new, loop), _items(old, loop) if old else []
    schema = schema_at(loop[:-1])
    if kind_of(schema) in ("map", "object"):
        before = (_get(old, loop[:-1]) if old else None) or {}
        return [(item, [before[key]] if key in before else []) for key, item in (_get(new, loop[:-1]) or {}).items()]
    if keys := schema.get("x-kubernetes-list-map-keys"):
        return [(item, [each for each in old_items if each[keys[0]] == item[keys[0]]]) for item in items]
    pairs = []
    for item in items:
        index = next(index for index, each in enumerate(items) if _equal(each, item))
        replaced = [each for each in old_items[index : index + 1] if not any(_equal(each, kept) for kept in items)]
        pairs.append((item, [each for each in old_items if _equal(each, item)] or replaced))
    return pairs


def _brings_fault(rule, loops, new, old):
    if loops:
        return any(
            _brings_fault(rule, loops[1:], new | {loops[0]: item}, old | {loops[0]: before[0]} if before else None)
            for item, before in _paired_items(new, old, loops[0])
        )
    if not _is_faulty(rule, new):
        return False
    decided = [each for each in rule.get("anyOf", [rule]) if not _open_loops(each, new)]
    return not (old and _is_faulty(rule, old) and all(_finds_the_same(each, new, old) for each in decided))


def _finds_the_same(comparison, new, old):
    schema = schema_at(comparison["field"])
    left, right = (_get(bound, comparison["field"]) for bound in (new, old))
    if comparison.keys() & {"minItems", "maxItems"} and kind_of(schema) != "any" and None not in (left, right):
        return len(left) == len(right)
    return _same(left, right, schema)


def rule_allows(rule, new, old):
    loops = max((_loops(each["field"]) for each in rule.get("anyOf", [rule])), key=len)
    return not _brings_fault(rule, loops, {(): new}, {(): old} if old else None)


def _changes(new, old, schema, path, named):
    """(path, item) for each item that only one side has, and (path, None) for any other change."""
    kind = kind_of(schema)
    keys = schema.get("x-kubernetes-list-map-keys")
    if keys or path[-1:] == ("pools",):
        new, old = ({item[keys[0]]: item for item in side or ()} if keys else side or {} for side in (new, old))
        for key in new.keys() | old.keys():
            if key in new and key in old:
                yield from _changes(new[key], old[key], child_schema(schema, None), (*path, None), named)
            else:
                yield path, [new.get(key, old.get(key))]
    elif schema.get("x-kubernetes-list-type") == "set":
        yield from ((path, [item]) for item in set(new or ()) ^ set(old or ()))
    elif kind in ("object", "map"):
        is_opened = any(len(each) > len(path) and each[: len(path)] == path for each in named)
        if (new is None) != (old is None) and not is_opened:
            yield path, None
        new, old = new or {}, old or {}
        for name in new.keys() | old.keys():
            yield from _changes(new.get(name), old.get(name), child_schema(schema, name), (*path, name), named)
    elif not _same(
        *(side or None if kind == "array" and "nullable" in schema else side for side in (new, old)), schema
    ):
        yield path, None


def _has(value, path):
    if value is None or not path:
        return value is not None
    if path[0] is None:
        return any(_has(item, path[1:]) for item in (value.values() if isinstance(value, dict) else value))
    return _has(value.get(path[0]), path[1:])


def mutability_allows(spec, new, old, user):
    def permits(entry):
        return "by" not in entry or user in entry["by"]["users"]

    verdicts = dict.fromkeys(spec["frozen"], False) | {entry["field"]: permits(entry) for entry in spec["mutable"]}
    lists = {entry["field"]: permits(entry) for entry in spec["items"]}

    def allows(path, item):
        if item and path in lists:
            return lists[path]
        inside = [each[len(path) + 1 :] for each in spec["frozen"] if each[: len(path) + 1] == (*path, None)]
        if item and any(_has(item[0], rest) for rest in inside):
            return False
        governing = [each for each in verdicts if path[: len(each)] == each]
        return not governing or verdicts[max(governing, key=len)]

    return all(
        allows(*change) for change in _changes(new["spec"], old["spec"], schema_at(["spec"]), ("spec",), paths_in(spec))
    )
