"""What the API server says about a name or a label value. Each check returns its complaints, none if all is well."""

from __future__ import annotations

import re

_LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_SUBDOMAIN = rf"{_LABEL}(\.{_LABEL})*"
_DNS1035_LABEL = "[a-z]([-a-z0-9]*[a-z0-9])?"
_NAME = "([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]"
_LABEL_VALUE = f"({_NAME})?"

_LOWER_CASE = "must consist of lower case alphanumeric characters"
_ENDS = "and must start and end with an alphanumeric character"
_NAME_RULE = f"consist of alphanumeric characters, '-', '_' or '.', {_ENDS}"


def dns1123_label_problems(text: str) -> list[str]:
    """The rule for the name of a namespace or a container."""
    if "." in text and re.fullmatch(_SUBDOMAIN, text):
        return [*_too_long(text, 63), "must not contain dots"]
    rule = f"a lowercase RFC 1123 label {_LOWER_CASE} or '-', {_ENDS}"
    return _too_long(text, 63) + _mismatch(text, _LABEL, rule, "my-name", "123-abc")


def dns1123_subdomain_problems(text: str) -> list[str]:
    """The rule for the names of most objects."""
    rule = f"a lowercase RFC 1123 subdomain {_LOWER_CASE}, '-' or '.', {_ENDS}"
    return _too_long(text, 253) + _mismatch(text, _SUBDOMAIN, rule, "example.com")


def dns1035_label_problems(text: str) -> list[str]:
    """The rule for the name of a Service."""
    rule = (
        f"a DNS-1035 label {_LOWER_CASE} or '-', "
        "start with an alphabetic character, and end with an alphanumeric character"
    )
    return _too_long(text, 63) + _mismatch(text, _DNS1035_LABEL, rule, "my-name", "abc-123")


def qualified_name_problems(text: str) -> list[str]:
    """The rule for the key of a label or an annotation."""
    prefix, slash, name = text.rpartition("/")
    rule = (_NAME, f"must {_NAME_RULE}", "MyName", "my.name", "123-abc")
    if "/" in prefix:
        optional_prefix = "with an optional DNS subdomain prefix and '/' (e.g. 'example.com/MyName')"
        return [f"a qualified name {problem} {optional_prefix}" for problem in _mismatch(text, *rule)]
    of_prefix = (_empty(prefix) or dns1123_subdomain_problems(prefix)) if slash else []
    of_name = _empty(name) + _too_long(name, 63) + _mismatch(name, *rule)
    return [f"prefix part {problem}" for problem in of_prefix] + [f"name part {problem}" for problem in of_name]


def label_value_problems(text: str) -> list[str]:
    rule = f"a valid label must be an empty string or {_NAME_RULE}"
    return _too_long(text, 63) + _mismatch(text, _LABEL_VALUE, rule, "MyValue", "my_value", "12345")


def _empty(text: str) -> list[str]:
    return [] if text else ["must be non-empty"]


def _too_long(text: str, limit: int) -> list[str]:
    return [f"must be no more than {limit} characters"] if len(text.encode(errors="replace")) > limit else []


def _mismatch(text: str, pattern: str, rule: str, *examples: str) -> list[str]:
    if re.fullmatch(pattern, text):
        return []
    listed = " or ".join(f"'{example}', " for example in examples)
    return [f"{rule} (e.g. {listed}regex used for validation is '{pattern}')"]
