"""Writes YAML that kubectl, and any other reader of YAML 1.1 or 1.2, reads back as the same value."""

from __future__ import annotations

import re
from functools import cache
from typing import Any

from vapc.source.scalars import resolve_plain

_STRING_TAG = "tag:yaml.org,2002:str"
# Other readers take these for line breaks or drop them, so they are safe only as escapes.
_NEEDS_ESCAPES = "[\x85\u2028\u2029\ufeff]|\\A\n*\t"
# A CI runner that finds these in its log obeys them. In double quotes, the first can be written with an escape.
_RUNNER_COMMAND = re.compile(r"##(?=\w*\[)")
_LINE_COMMAND = re.compile(r"(?m)^[ \t]*::[A-Za-z].*::")


def dump_yaml(value: Any) -> str:
    """One document, with keys in the order given, no anchors, no folded lines, and literal blocks for longer text."""
    import yaml

    text: str = yaml.dump(value, Dumper=_dumper(), sort_keys=False, allow_unicode=True, width=float("inf"))
    return _RUNNER_COMMAND.sub(r"#\\x23", text) if "##" in text else text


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
