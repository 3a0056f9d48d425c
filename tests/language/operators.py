"""What each operator asks of a value that is present: the table in docs/policy.md."""

import ipaddress
import re

from tests.language.items import is_equal
from tests.language.shapes import amount, stored

HOLD_IF_ABSENT = {"forbidden", "noneOf", "notLike", "notMatches", "maxItems"}
OPERATORS = HOLD_IF_ABSENT | {
    "required",
    "equals",
    "oneOf",
    "like",
    "matches",
    "within",
    "min",
    "max",
    "minItems",
    "contains",
}


def is_like(text, globs):
    return any(re.fullmatch(".*".join(map(re.escape, glob.split("*"))), text, re.DOTALL) for glob in globs)


def _is_within(text, ranges):
    try:
        network = ipaddress.ip_network(text)
    except ValueError:
        return False
    return any(
        network.version == each.version and network.subnet_of(each) for each in map(ipaddress.ip_network, ranges)
    )


def _contains(items, wanted, shape, reading):
    if not isinstance(wanted, dict):
        return any(is_equal(item, wanted, shape, reading) for item in items)
    return any(
        isinstance(item, dict)
        and all(is_equal(item.get(name), each, shape.child(name), reading) for name, each in wanted.items())
        for item in items
    )


def passes(operator, operand, node, reading):
    value, shape = node.value, node.shape
    text = value if isinstance(value, str) else str(value) if shape.type == "int-or-string" else None
    number = amount(value) if shape.type == "quantity" or type(value) in (int, float) else None
    match operator:
        case "required" | "forbidden":
            return operator == "required"
        case "equals":
            return operand is not None and is_equal(value, stored(operand, shape), shape, reading)
        case "oneOf":
            return any(passes("equals", each, node, reading) for each in operand)
        case "like":
            return text is not None and is_like(text, operand)
        case "matches":
            return text is not None and bool(re.fullmatch(operand, text))
        case "noneOf" | "notLike" | "notMatches":
            opposite = {"noneOf": "oneOf", "notLike": "like", "notMatches": "matches"}[operator]
            return not passes(opposite, operand, node, reading)
        case "within":
            return text is not None and _is_within(text, operand)
        case "min":
            return None not in (number, operand) and number >= operand
        case "max":
            return None not in (number, operand) and number <= operand
        case "minItems":
            return isinstance(value, list | dict) and len(value) >= operand
        case "maxItems":
            return isinstance(value, list | dict) and len(value) <= operand
        case "contains":
            return isinstance(value, list) and _contains(value, operand, shape.child("[*]"), reading)
    raise AssertionError(operator)
