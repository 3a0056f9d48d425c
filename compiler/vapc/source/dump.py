"""Writes YAML that kubectl, and any other reader of YAML 1.1 or 1.2, reads back as the same value."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from typing import Any

from vapc.source.scalars import resolve_plain

_STRING_TAG = "tag:yaml.org,2002:str"
# Other readers take these for line breaks or drop them, so they are safe only as escapes.
_NEEDS_ESCAPES = "[\x85\u2028\u2029\ufeff]|\\A\n*\t"
# A CI runner that finds these in its log obeys them. In double quotes, the first can be written with an escape.
_RUNNER_COMMAND = re.compile(r"##(?=\w*\[)")
_LINE_COMMAND = re.compile(r"(?m)^[ \t]*::[A-Za-z].*::")
_ITEM = object()  # In place of a key, for an item of a list.


def dump_yaml(value: Any) -> str:
    """One document, with keys in the order given, no anchors, no folded lines, and literal blocks for longer text."""
    try:
        text = f"{_block(value, '')}\n" if value and isinstance(value, dict) else _by_pyyaml(value)
    except _UnusualKeyError:
        text = _by_pyyaml(value)
    return _RUNNER_COMMAND.sub(r"#\\x23", text) if "##" in text else text


class _UnusualKeyError(Exception):
    pass


def _block(value: Any, margin: str) -> str:
    """A mapping or list that is not empty, exactly as PyYAML lays it out, in a twentieth of the time."""
    lines, inner = [], margin + "  "
    for key, item in value.items() if isinstance(value, dict) else [(_ITEM, item) for item in value]:
        if key is not _ITEM and not (isinstance(key, str) and 0 < len(key) < 100 and key.isprintable()):
            raise _UnusualKeyError
        head = "-" if key is _ITEM else f"{_scalar(key)}:"
        if not isinstance(item, dict | list | tuple):
            text = _scalar(item) if item != 0 else _scalar.__wrapped__(item)  # To the cache, -0.0 is 0.0.
            lines.append(f"{head} " + (re.sub(r"\n(?!\n)", f"\n{margin}", text) if "\n" in text else text))
        elif not item:
            lines.append(f"{head} {{}}" if isinstance(item, dict) else f"{head} []")
        elif key is _ITEM:
            lines.append(f"- {_block(item, inner)}")
        else:
            own_margin = inner if isinstance(item, dict) else margin
            lines.append(f"{head}\n{own_margin}{_block(item, own_margin)}")
    return f"\n{margin}".join(lines)


@lru_cache(maxsize=4096, typed=True)
def _scalar(value: Any) -> str:
    """PyYAML is asked about all but the plainest text."""
    if isinstance(value, str) and value[:1] > " " and value.isascii() and not value.endswith((" ", "\n")):
        style = _style(value)
        if style is None and value[0].isalpha() and value.isprintable() and not re.search(": | #|:$", value):
            return value
        if style == "|" and " \n" not in value and value.replace("\n", "").isprintable():
            return re.sub(r"\n(?!\n)", "\n  ", f"|-\n{value}")
    return _by_pyyaml([value])[2:-1]


def _by_pyyaml(value: Any) -> str:
    import yaml

    text: str = yaml.dump(value, Dumper=_dumper(), sort_keys=False, allow_unicode=True, width=float("inf"))
    return text


@cache
def _dumper() -> Any:
    import yaml

    # Not the C emitter, whose output depends on the version of libyaml.
    class Dumper(yaml.SafeDumper):
        def ignore_aliases(self, data: Any) -> bool:
            return True

        def choose_scalar_style(self) -> str:
            style: str = super().choose_scalar_style()
            # In single quotes, every quote of a CEL string would be doubled.
            text = self.event.value  # type: ignore[union-attr]
            return '"' if style == "'" and "'" in text and '"' not in text and "\\" not in text else style

    Dumper.add_representer(str, lambda dumper, text: dumper.represent_scalar(_STRING_TAG, text, _style(text)))
    Dumper.add_representer(tuple, Dumper.represent_list)
    return Dumper


def _style(text: str) -> str | None:
    if re.search(_NEEDS_ESCAPES, text) or _RUNNER_COMMAND.search(text) or _LINE_COMMAND.search(text):
        return '"'
    if "\n" in text:
        # A block that keeps its blank last lines has to be followed by `...`, which is a trap for kubectl.
        return '"' if text.endswith("\n\n") or text == "\n" else "|"
    return None if isinstance(resolve_plain(text), str) else "'"
