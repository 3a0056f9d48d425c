"""What the server does to a patched object: it reads it again and fills in defaults, or refuses it."""

from __future__ import annotations

import json
import re
from typing import Any

from vapc.admission.attributes import Attributes
from vapc.admission.mutating.errors import MutationError, RequestError, internal_error
from vapc.admission.targets import RequestTarget
from vapc.cel.display import quote
from vapc.kube.custom_resources import decode_schemaless, with_defaults
from vapc.kube.decoding import built_in_decoder, built_in_redecoder
from vapc.kube.problems import Problem, Trail
from vapc.kube.schema import Schema
from vapc.kube.workloads import POD_PATHS
from vapc.source import FieldPath, Object

_BAD_QUANTITY = "quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'"
_PRIORITY_FIELDS = ("priorityClassName", "priority", "preemptionPolicy")
_CLASS_NAME = ("spec", "priorityClassName")
_JSON_TYPES = {dict: "object", list: "array", str: "string", int: "integer", float: "number", bool: "boolean"}


def defaulted(patched: Any, before: Object, schema: Schema, is_merged: bool, warnings: list[Problem]) -> Object:
    """A new object. `is_merged` tells an ApplyConfiguration's result from a JSON patch's. Adds to `warnings`."""
    if type(patched) is not dict:
        raise internal_error("couldn't get version/kind; json parse error: json: cannot unmarshal array into Go value")
    if not schema.type_name:
        return _custom(patched, schema)
    api_version, kind = patched.get("apiVersion") or before["apiVersion"], patched.get("kind") or before["kind"]
    if (api_version, kind) != (before["apiVersion"], before["kind"]):
        raise internal_error(f"no kind {quote(str(kind))} is registered for version {quote(str(api_version))}")
    problems: list[Problem] = []
    is_workload = (api_version.rpartition("/")[0], kind) in POD_PATHS
    obj: Object = built_in_redecoder(schema)(patched, before, problems) if is_workload else {}
    if problems or not is_workload:
        problems = []
        obj = built_in_decoder(schema)(patched, (), problems)
    obj["apiVersion"], obj["kind"] = api_version, kind
    if not schema.release.is_known:  # The server may know the field.
        warnings += [each for each in problems if each.code == "unknown-field" and each not in warnings]
        problems = [each for each in problems if each.code != "unknown-field"]
    if problems:
        _refuse(patched, schema, problems, is_merged)
    return obj


def separate_labels(obj: Object) -> None:
    """A Job without labels is given its template's very map. Any patch, even an empty one, makes two of it."""
    if (obj.get("apiVersion"), obj.get("kind")) == ("batch/v1", "Job") and "labels" in obj["metadata"]:
        obj["metadata"]["labels"] = obj["metadata"]["labels"].copy()


def keep_namespace(attributes: Attributes, sent: Object) -> None:
    """An object stays in the namespace of its request. Raises RequestError."""
    metadata, namespace = (attributes.object or {}).get("metadata", {}), sent.get("metadata", {}).get("namespace")
    if namespace is None:
        metadata.pop("namespace", None)
    elif metadata.setdefault("namespace", namespace) != namespace:
        message = "the namespace of the provided object does not match the namespace sent on the request"
        raise RequestError("BadRequest", message)


def refuse_invalid(attributes: Attributes, before: Object, schema: Schema) -> None:
    """The checks after mutating admission that an object passed before it was changed. Raises RequestError."""
    obj, old = attributes.object or {}, attributes.old_object
    metadata, was = obj.get("metadata"), before.get("metadata")
    if metadata is None or was is None:
        return
    name, group = metadata.get("name", ""), before["apiVersion"].rpartition("/")[0]
    problem = ""
    if old is not None and name != was.get("name", ""):
        problem = f"metadata.name: Invalid value: {quote(name)}: field is immutable"
    elif not (name or metadata.get("generateName")) and (was.get("name") or was.get("generateName")):
        problem = "metadata.name: Required value: name or generateName is required"
    elif not schema.type_name:
        wrong = [field for field in ("kind", "apiVersion") if obj[field] != before[field]]
        problem = f"{wrong[0]}: Invalid value: {json.dumps(obj[wrong[0]])}: must be {before[wrong[0]]}" if wrong else ""
        problem = problem or _misfit_in_what_is_kept(obj, schema, attributes.target)
    if problem:
        kind = f"{obj['kind']}.{group}".rstrip(".")
        raise RequestError("Invalid", f"{kind} {quote(name)} is invalid: {problem}")


def refuse_new_priority(attributes: Attributes, sent: Object) -> None:
    """The Priority plugin meets its own earlier answer again, and refuses it if a mutation has changed the class."""
    spec = (attributes.object or {}).get("spec", {})
    if attributes.target.subresource or all(spec.get(name) == sent["spec"].get(name) for name in _PRIORITY_FIELDS):
        return
    given = {name: spec.pop(name, None) for name in _PRIORITY_FIELDS[1:]}
    attributes.run_plugins()
    problem = ""
    if given["priority"] is not None and any(_path(each.trail) == _CLASS_NAME for each in attributes.draft.problems):
        problem = f"no PriorityClass with name {spec['priorityClassName']} was found"
    for name, noun in (
        ("priority", "integer value of priority"),
        ("preemptionPolicy", "string value of PreemptionPolicy"),
    ):
        if not problem and given[name] not in (None, spec[name]):
            problem = f"the {noun} ({given[name]}) must not be provided in pod spec; "
            problem += f"priority admission controller computed {spec[name]} from the given PriorityClass name"
    if problem:
        name = attributes.name or sent["metadata"].get("generateName") or "Unknown"
        raise RequestError("Forbidden", f"pods {quote(name)} is forbidden: {problem}")


def _custom(patched: Object, schema: Schema) -> Object:
    """Unknown fields stay until the object is stored, and a value of the wrong type until it is validated."""
    if not (patched.get("kind") and patched.get("apiVersion")):
        raise internal_error(f"Object '{'apiVersion' if patched.get('kind') else 'Kind'}' is missing")
    problems: list[Problem] = []
    obj = decode_schemaless(with_defaults(patched, schema), schema.release, problems)
    for problem in problems:  # The server drops a field of the metadata that it cannot read.
        if problem.severity == "error" and (path := _path(problem.trail)[1:]):
            obj["metadata"].pop(path[0], None)
    if type(written := patched.get("metadata")) is dict:  # Until it is stored, even an empty map stays.
        obj["metadata"] |= {name: {} for name in ("labels", "annotations") if written.get(name) == {}}
    return obj


def _misfit_in_what_is_kept(obj: Object, schema: Schema, target: RequestTarget) -> str:
    """With a /status, the server validates either the status or the rest."""
    if target.subresource == "status":
        status = {name: value for name, value in obj.items() if name == "status"}
        return _first_misfit(status, schema, ()).replace(": status.", ": ", 1)
    has_status = "status" in target.resource.subresources
    return _first_misfit({name: obj[name] for name in obj if not (has_status and name == "status")}, schema, ())


def _first_misfit(value: Any, schema: Schema | None, path: FieldPath) -> str:
    if schema is None or schema.type_name or (value is None and schema.nullable):
        return ""
    found = "integer" if type(value) is float and value.is_integer() else _JSON_TYPES.get(type(value), "null")
    expected = "integer,string" if schema.is_int_or_string else schema.type
    if expected and found not in expected.split(",") and (expected, found) != ("number", "integer"):
        place = _written(path)
        return f'{place}: Invalid value: "{found}": {place} in body must be of type {expected}: "{found}"'
    inner = enumerate(value) if type(value) is list else value.items() if type(value) is dict else ()
    misfits = (_first_misfit(item, _below(schema, step), (*path, step)) for step, item in inner)
    return next(filter(None, misfits), "")


def _refuse(patched: Object, schema: Schema, problems: list[Problem], is_merged: bool) -> None:
    wrong = sorted(_path(each.trail) for each in problems if each.severity == "error")
    unknown = sorted(_path(each.trail) for each in problems if each.code == "unknown-field")
    if wrong and is_merged:
        kind = f"{'' if '/' in patched['apiVersion'] else '/'}{patched['apiVersion']}, Kind={patched['kind']}"
        raise MutationError(
            f"unable to convert unstructured object to {kind}: {_unreadable(patched, schema, wrong[0], True)}"
        )
    if wrong:
        raise internal_error(_unreadable(patched, schema, wrong[0], is_merged=False))
    if unknown:
        raise internal_error(
            "strict decoding error: " + ", ".join(f"unknown field {quote(_written(each))}" for each in unknown)
        )


def _unreadable(value: Any, schema: Schema, path: FieldPath, is_merged: bool) -> str:
    """Go names the field's type. One that is only a name for a string, such as v1.DNSPolicy, is not in the schemas."""
    struct = schema.name
    fields: list[str] = []
    for step in path:
        if step in schema.properties:
            struct, fields = schema.name, [*fields, str(step)]
        value, schema = value[step], _below(schema, step) or schema
    if schema.is_quantity:
        return _BAD_QUANTITY
    if type(value) is str and schema.format == "byte":
        stray = re.search("[^A-Za-z0-9+/]", value)
        place = stray.start() if stray else len(value) - len(value) % 4
        return f"{'error decoding from json: ' * is_merged}illegal base64 data at input byte {place}"
    if type(value) is str and schema.type == "string":
        return f"parsing time {quote(value)}"
    if is_merged:
        return f"cannot convert float64 to {_go_name(schema)}"
    found = {int: "number", bool: "bool"}.get(type(value)) or _JSON_TYPES[type(value)]
    if found == "number" and _go_name(schema).startswith("int"):
        found += f" {json.dumps(value)}"
    return f"json: cannot unmarshal {found} into Go struct field {struct}.{'.'.join(fields)} of type {_go_name(schema)}"


def _go_name(schema: Schema) -> str:
    if schema.type_name:
        return schema.type_name.partition(".")[2]
    if schema.items:
        return f"[]{_go_name(schema.items)}"
    if schema.values:
        return "v1.ResourceList" if schema.values.is_quantity else f"map[string]{_go_name(schema.values)}"
    return {"boolean": "bool", "number": "float64", "string": "string", "": "int32"}.get(schema.type, schema.format)


def _below(schema: Schema, step: str | int) -> Schema | None:
    return schema.items if isinstance(step, int) else schema.properties.get(step, schema.values)


def _path(trail: Trail) -> FieldPath:
    return (*_path(trail[0]), trail[1]) if trail else ()


def _written(path: FieldPath) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")
