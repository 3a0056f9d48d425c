"""The JSON Schema of specs, suites and the project file, for editors."""

from __future__ import annotations

import json
import re
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, models_json_schema

from vapc.project import VALUE_NAME
from vapc.spec import KINDS
from vapc.spec.model import Model
from vapc.spec.project import ProjectFields
from vapc.testing.model import Suite

_MODELS: dict[str, type[Model]] = {**KINDS, "TestSuite": Suite, "Project": ProjectFields}
_VALUE = rf"^\${VALUE_NAME}$"


class _ForEditors(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        """An editor would show each field's name twice."""
        return False

    def nullable_schema(self, schema: Any) -> JsonSchemaValue:
        """None stands for a field that is left out. One that is written with no value is a mistake."""
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        generated = super().default_schema(schema)
        return {key: value for key, value in generated.items() if (key, value) != ("default", None)}


def json_schema(takes_values: bool = True) -> dict[str, Any]:
    """With `takes_values`, a `$name` fits anywhere under a spec's `spec`."""
    references, shared = models_json_schema(
        [(model, "validation") for model in _MODELS.values()],
        ref_template="#/definitions/{model}",
        schema_generator=_ForEditors,
    )
    definitions = shared["$defs"]
    for name in _under_spec(definitions) if takes_values else ():
        fields = definitions[name]["properties"]
        fields.update({field: _or_a_value(schema) for field, schema in fields.items()})
    return {
        # The newest draft that every editor's YAML support reads.
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "vapc spec, test suite or project",
        "type": "object",
        "required": ["apiVersion", "kind"],
        "properties": {
            "apiVersion": {"const": "vapc/v1", "description": "The version of this format."},
            "kind": {"enum": list(_MODELS), "description": "The kind of spec, or TestSuite or Project."},
        },
        # Unlike oneOf, this lets an editor report a mistake against the one kind that was meant.
        "allOf": [
            {
                "if": {"required": ["kind"], "properties": {"kind": {"const": kind}}},
                "then": references[model, "validation"],
            }
            for kind, model in _MODELS.items()
        ],
        "definitions": definitions,
    }


def _under_spec(definitions: dict[str, Any]) -> set[str]:
    found: set[str] = set()
    pending = [definitions[model.__name__]["properties"]["spec"] for model in KINDS.values()]
    while pending:
        names = set(re.findall(r'"#/definitions/([^"]+)"', json.dumps(pending.pop()))) - found
        found |= names
        pending += (definitions[name] for name in names)
    return found


def _or_a_value(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return schema
    schema = schema | {key: _or_a_value(schema[key]) for key in ("items", "additionalProperties") if key in schema}
    if "anyOf" in schema:
        return schema | {"anyOf": list(map(_or_a_value, schema["anyOf"]))}
    if schema.keys() & {"$ref", "enum", "const", "pattern", "oneOf", "allOf"}:
        notes = {key: schema.pop(key) for key in ("description", "default") if key in schema}
        return {"anyOf": [schema, {"type": "string", "pattern": _VALUE}], **notes}
    if schema.get("type", "string") == "string":
        return schema
    # A pattern binds only strings, and unlike anyOf this keeps an editor's messages exact.
    return schema | {"type": [schema["type"], "string"], "pattern": _VALUE}


def json_schema_text() -> str:
    return json.dumps(json_schema(), indent=2) + "\n"
