"""Write the docs' generated parts from the models, the commands and the registry of codes: `make reference`.

A generated part lies between `<!-- fields: Model -->` and `<!-- /fields -->`, or the like for `commands` and `codes`.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

import vapc.lint  # noqa: F401 - its checks register their own codes
from vapc.cli.main import COMMANDS, main
from vapc.codes import REGISTRY
from vapc.json_schema import json_schema
from vapc.spec.common import CommonFields

DOCS = Path(__file__).resolve().parents[1] / "docs"

_COMMON = CommonFields.model_json_schema(ref_template="#/definitions/{model}")
_DEFINITIONS = json_schema(takes_values=False)["definitions"] | {"CommonFields": _COMMON}


def fields(model: str) -> str:
    """A kind's table leaves out the common fields, unless it gives one a meaning of its own."""
    definition = _DEFINITIONS[model]
    listed = definition["properties"]
    if model.endswith("Fields") and definition is not _COMMON:
        common = [field["description"] for field in _COMMON["properties"].values()]
        listed = {name: field for name, field in listed.items() if field.get("description") not in common}
    return _field_table(listed, definition.get("required", ()))


def _field_table(properties: dict[str, Any], required: Iterable[str]) -> str:
    rows = []
    for name, field in properties.items():
        description = field.get("description") or _DEFINITIONS[_model_name(field)]["description"]
        if name in required:
            description += " Required."
        elif field.get("default") not in (None, False, "", [], {}) and not isinstance(field["default"], dict):
            description += f" Default: `{json.dumps(field['default']).replace(chr(34), '')}`."
        rows.append([f"`{name}`", _type_of(field), description])
    return _table(["Field", "Type", "Meaning"], rows)


def _model_name(field: dict[str, Any]) -> str:
    return str(field["$ref"]).rpartition("/")[2]


def _type_of(field: dict[str, Any]) -> str:
    if "$ref" in field:
        return _model_name(field)
    if alternatives := field.get("anyOf") or field.get("oneOf"):
        return " or ".join(dict.fromkeys(_type_of(each) for each in alternatives if each.get("type") != "null"))
    if "enum" in field or "const" in field:
        return ", ".join(f"`{value}`" for value in field.get("enum") or [field["const"]])
    if field.get("type") == "array":
        items = field.get("items")
        return f"list of {_type_of(items)}" if items else "list"
    return {"object": "map"}.get(field.get("type", ""), field.get("type", "any"))


def commands(_: str) -> str:
    sections = []
    for name in COMMANDS:
        command = main.get_command(click.Context(main), name)
        assert command is not None
        text = command.get_help(
            click.Context(command, info_name=f"vapc {name}", terminal_width=100, **main.context_settings)
        )
        sections.append(f"## vapc {name}\n\n```text\n{text}\n```")
    return "\n\n".join(sections)


def codes(topic: str) -> str:
    rows = [[f"`{code}`", each.summary, each.advice] for code, each in sorted(REGISTRY.items()) if each.topic == topic]
    return _table(["Code", "Meaning", "What to do"], rows)


def _table(heading: list[str], rows: list[list[str]]) -> str:
    cells = [[" ".join(cell.split()).replace("|", "\\|") for cell in row] for row in rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in [heading, ["---"] * len(heading), *cells])


_WRITERS: dict[str, Callable[[str], str]] = {"fields": fields, "commands": commands, "codes": codes}
_PART = re.compile(rf"(<!-- ({'|'.join(_WRITERS)})(?:: (\w+))? -->\n).*?(<!-- /\2 -->)", re.DOTALL)


def filled(page: str) -> str:
    return _PART.sub(lambda part: f"{part[1]}{_WRITERS[part[2]](part[3])}\n{part[4]}", page)


if __name__ == "__main__":
    for path in DOCS.glob("*.md"):
        path.write_text(filled(path.read_text(encoding="utf-8")), encoding="utf-8")
