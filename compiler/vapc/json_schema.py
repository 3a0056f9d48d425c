"""The JSON Schema of specs, suites and the project file, for editors."""

from __future__ import annotations

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, models_json_schema

from vapc.spec import KINDS
from vapc.spec.model import Model
from vapc.spec.project import ProjectFields
from vapc.testing.model import Suite

_MODELS: dict[str, type[Model]] = {**KINDS, "TestSuite": Suite, "Project": ProjectFields}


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


def json_schema() -> dict[str, Any]:
    references, shared = models_json_schema(
        [(model, "validation") for model in _MODELS.values()],
        ref_template="#/definitions/{model}",
        schema_generator=_ForEditors,
    )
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
        "definitions": shared["$defs"],
    }


def json_schema_text() -> str:
    return json.dumps(json_schema(), indent=2) + "\n"
