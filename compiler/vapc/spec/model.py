"""The base of every model, and the step from a document to a model or to diagnostics."""

from __future__ import annotations

import ast
import functools
import inspect
import itertools
import json
import operator
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, GetJsonSchemaHandler, ValidationError, ValidationInfo, field_validator
from pydantic.alias_generators import to_camel
from pydantic_core import CoreSchema, ErrorDetails

from vapc.diagnostics import Diagnostic, InputError, did_you_mean, nearest
from vapc.source import Document, FieldPath


class Model(BaseModel):
    """Fields are camelCase in YAML and described by their docstrings. No value is coerced to another type."""

    model_config = ConfigDict(
        strict=True,
        extra="forbid",
        frozen=True,
        alias_generator=to_camel,
        defer_build=True,
    )

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        """Adds the fields' docstrings. pydantic would read them from the source in every run, which takes long."""
        described = handler.resolve_ref_schema(generated := handler(schema))
        for owner in reversed(cls.__mro__[: cls.__mro__.index(Model)]):
            for name, text in _field_docstrings(owner):
                if name in cls.model_fields:
                    described["properties"][cls.model_fields[name].alias]["description"] = text
        return generated

    @field_validator("*", mode="before")
    @classmethod
    def _is_not_null(cls, value: Any, field: ValidationInfo) -> Any:
        # A `requesters:` that lost its value would otherwise admit anyone, and an `expect:` check nothing.
        if value is None and cls.model_fields[str(field.field_name)].annotation is not Any:
            raise SpecError("this field has no value", hint="give it one, or remove it")
        return value


def _field_docstrings(model: type) -> Iterator[tuple[str, str]]:
    [definition] = ast.parse(textwrap.dedent(inspect.getsource(model))).body
    for pair in itertools.pairwise(getattr(definition, "body", ())):
        match pair:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                yield name, inspect.cleandoc(text)


class SpecError(ValueError):
    """What a validator raises. `path` leads from the value being validated to the part at fault."""

    def __init__(
        self,
        message: str,
        *path: str | int,
        hint: str | None = None,
        code: str = "invalid-value",
        offset: int | None = None,
        length: int | None = None,
    ) -> None:
        super().__init__(message)
        self.path, self.hint, self.code, self.offset, self.length = path, hint, code, offset, length


AnyModel = TypeVar("AnyModel", bound=BaseModel)
Faults = dict[FieldPath, list[ErrorDetails]]

_EXPECTED_TYPES = {
    "string_type": "a string",
    "bool_type": "true or false",
    "int_type": "a whole number",
    "float_type": "a number",
    "list_type": "a list",
    "dict_type": "a mapping",
    "model_type": "a mapping",
    "model_attributes_type": "a mapping",
}
_SHOWN_LENGTH = 60


def validate(document: Document, model: type[AnyModel]) -> AnyModel:
    """The document as a `model`. Raises InputError with every mistake in it."""
    try:
        return model.model_validate(document.value)
    except ValidationError as failure:
        faults = faults_by_path(document.value, failure)
    raise InputError(*sorted(_diagnostics(document, model, faults), key=place_of))


def place_of(diagnostic: Diagnostic) -> tuple[int, int]:
    """The key that sorts the diagnostics of one file from top to bottom."""
    return (diagnostic.position.line, diagnostic.position.column) if diagnostic.position else (0, 0)


def faults_by_path(value: Any, failure: ValidationError) -> Faults:
    """A union reports once for each of its members, so one place can have several."""
    faults: Faults = {}
    for error in failure.errors():
        faults.setdefault(_path_in(value, error), []).append(error)
    return faults


def meant_fields(value: Any, model: type[BaseModel], faults: Faults) -> dict[FieldPath, FieldPath]:
    """For each unknown field, the absent one that it is most likely a misspelling of."""
    meant = {}
    for path in (path for path, found in faults.items() if found[0]["type"] == "extra_forbidden"):
        name = nearest(str(path[-1]), _field_names(model, path[:-1]))
        if name and name not in functools.reduce(operator.getitem, path[:-1], value):
            meant[path] = (*path[:-1], name)
    return meant


def _diagnostics(document: Document, model: type[BaseModel], faults: Faults) -> Iterator[Diagnostic]:
    parents = {path[:length] for path in faults for length in range(len(path))}
    meant = meant_fields(document.value, model, faults).values()
    for path, found in faults.items():
        # Of a union, only a member of the right type has something to say.
        specific = [error for error in found if error["type"] not in _EXPECTED_TYPES]
        if found[0]["type"] == "extra_forbidden":
            yield _unknown_field(document, path, _field_names(model, path[:-1]))
        elif found[0]["type"] == "missing":
            if path not in meant:
                message = f'{_name(path[:-1])} needs the field "{path[-1]}"'
                yield Diagnostic("missing-field", message, document.position(path[:-1], key=bool(path[:-1])))
        elif path in parents:
            continue
        elif specific:
            yield _invalid_value(document, path, min(specific, key=lambda error: error["type"] == "literal_error"))
        else:
            yield _wrong_type(document, path, found)


def _path_in(value: Any, error: ErrorDetails) -> FieldPath:
    """The error's location without the labels that pydantic adds for the members of a union."""
    path: list[str | int] = []
    for step in error["loc"]:
        if (isinstance(value, dict) and step in value) or (isinstance(value, list) and isinstance(step, int)):
            value = value[step]  # type: ignore[index]
            path.append(step)
    return (*path, error["loc"][-1]) if error["type"] == "missing" else tuple(path)


def _field_names(model: type[BaseModel], path: FieldPath) -> list[str]:
    """The fields that the mapping at `path` may have."""
    fields = _fields_of(model)
    for step in path:
        if step in fields:
            fields = _fields_of(fields[str(step)])
    return list(fields)


def _fields_of(annotation: Any) -> dict[str, Any]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return {field.alias or name: field.annotation for name, field in annotation.model_fields.items()}
    return {name: field for argument in get_args(annotation) for name, field in _fields_of(argument).items()}


def _unknown_field(document: Document, path: FieldPath, names: Sequence[str]) -> Diagnostic:
    hint = did_you_mean(str(path[-1]), names) or f"its fields are {', '.join(names)}"
    message = f'{_name(path[:-1])} has no field "{path[-1]}"'
    return Diagnostic("unknown-field", message, document.position(path, key=True), hint)


def _wrong_type(document: Document, path: FieldPath, errors: Sequence[ErrorDetails]) -> Diagnostic:
    expected = dict.fromkeys(_EXPECTED_TYPES[error["type"]] for error in errors)
    value, hint = errors[0]["input"], None
    if "a string" in expected and isinstance(value, bool | int | float):
        hint = "put it in quotes to keep it a string"
    elif "a list" in expected and isinstance(value, str):
        hint = f"write [{show(value)}]"
    message = f"{_name(path)} must be {' or '.join(expected)}, not {show(value)}"
    return Diagnostic("wrong-type", message, document.position(path), hint)


def _invalid_value(document: Document, path: FieldPath, error: ErrorDetails) -> Diagnostic:
    context, value = error.get("ctx", {}), error["input"]
    is_key = error["loc"][-1:] == ("[key]",)
    cause = context.get("error")
    if isinstance(cause, SpecError):
        position = document.position((*path, *cause.path), key=is_key, offset=cause.offset, length=cause.length)
        return Diagnostic(cause.code, str(cause), position, cause.hint)
    hint = None
    if cause is not None:
        message = str(cause)
    elif error["type"] == "literal_error":
        choices = [choice.strip("'") for choice in context["expected"].replace(" or ", ", ").split(", ")]
        message = f"{_name(path)} must be {' or '.join(choices)}, not {show(value)}"
        hint = did_you_mean(str(value), choices)
    elif context.get("min_length") == 1:
        message = f"{_name(path)} must not be empty"
    else:
        message = f"{_name(path)} is not valid: {error['msg'][:1].lower()}{error['msg'][1:]}"
    return Diagnostic("invalid-value", message, document.position(path, key=is_key), hint)


def _name(path: FieldPath) -> str:
    text = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)
    return text.removeprefix(".") or "the document"


def show(value: Any) -> str:
    """A user's value, short enough for a message."""
    if isinstance(value, dict | list):
        return "a list" if isinstance(value, list) else "a mapping"
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= _SHOWN_LENGTH else f"{text[:_SHOWN_LENGTH]}..."
