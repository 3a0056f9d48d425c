"""The Kubernetes objects in files: Lists are expanded, and what is not an object is skipped or refused."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from vapc.diagnostics import Diagnostic, InputError, Position, nearest
from vapc.source.document import Document
from vapc.source.files import InputFile, find_files
from vapc.source.fragment import Fragment, ListType
from vapc.source.limits import MAX_OBJECT_BYTES, MIB
from vapc.source.parse import is_vapc_document, parse_fragment
from vapc.source.reader import PathLike, read_fragments

# JSON takes at most six bytes for a character, so without aliases no shorter text can be over the limit.
_SURELY_SMALL = MAX_OBJECT_BYTES // 6
_HELM_STATUS = {"Pulled", "Digest"}


class Piece(NamedTuple):
    """A fragment of the input, and whether its file was given by name."""

    fragment: Fragment
    is_named: bool


class Skipped(NamedTuple):
    """A document in a folder that is not a Kubernetes object."""

    file: str
    line: int


Found = Document | Skipped | Diagnostic


def read_objects(paths: Iterable[PathLike]) -> list[Document]:
    """The objects in files, folders and "-". Raises one InputError for everything that is wrong."""
    objects: list[Document] = []
    problems: list[Diagnostic] = []
    for piece in read_pieces(paths):
        for found in objects_in(piece) if isinstance(piece, Piece) else [piece]:
            if isinstance(found, Document):
                objects.append(found)
            elif isinstance(found, Diagnostic) and found.severity == "error":
                problems.append(found)
    if problems:
        raise InputError(*problems)
    return objects


def read_pieces(paths: Iterable[PathLike], excluded: Sequence[str] = ()) -> Iterator[Piece | Diagnostic]:
    """The input in pieces that `objects_in` can take in any order and any process, and what could not be read."""
    for file in find_files(paths, excluded):
        if not isinstance(file, InputFile):
            yield file
            continue
        try:
            for fragment in read_fragments(file.path, split_lists=True):
                yield Piece(fragment, file.is_named)
        except InputError as error:
            yield from error.diagnostics


def objects_in(piece: Piece) -> Iterator[Found]:
    fragment = piece.fragment
    try:
        document = parse_fragment(fragment)
    except InputError as error:
        yield from error.diagnostics
        return
    value = document.value
    may_be_large = len(fragment.text) > _SURELY_SMALL or (not fragment.is_json and "&" in fragment.text)
    if fragment.item_of:
        yield _item(document, fragment.item_of, may_be_large)
    elif value is None:
        return
    elif isinstance(value, dict) and "Pulled" in value and value.keys() <= _HELM_STATUS:
        message = "skipped the lines that Helm prints when it pulls a chart"
        hint = "kubectl refuses them: `helm pull` the chart first"
        yield Diagnostic("helm-status", message, Position(document.file, document.line), hint, "note")
    elif not piece.is_named and _is_something_else(value):
        yield Skipped(document.file, document.line)
    elif _has(value, "kind") and "items" in value and not is_vapc_document(value):
        yield from _items(document, may_be_large)
    else:
        yield _object(document, may_be_large)


def _has(value: Any, key: str) -> bool:
    return isinstance(value, dict) and isinstance(value.get(key), str) and value[key] != ""


def _is_something_else(value: Any) -> bool:
    """Whether `value` was never meant for a cluster, as opposed to being an object with a mistake in it."""
    if isinstance(value, list):
        return not any(_has(item, "apiVersion") and _has(item, "kind") and "metadata" in item for item in value)
    if not isinstance(value, dict):
        return True
    if "apiVersion" in value and "kind" in value:
        return str(value["apiVersion"]).startswith("kustomize.config.k8s.io/")
    return not (value.keys() & {"apiVersion", "kind"} and value.keys() & {"metadata", "spec", "items"})


def _items(document: Document, may_be_large: bool) -> Iterator[Found]:
    """To kubectl, whatever has `items` is a List, and only the items are sent."""
    value = document.value
    if not isinstance(value["items"], list | None):
        yield Diagnostic("invalid-list", "items must be a list of objects", document.position(("items",)))
        return
    items = document.list_items()
    if warnings := document.warnings:
        of_items = {warning for item in items for warning in item.warnings}
        yield from (warning for warning in warnings if warning not in of_items)
    list_type = ListType(str(value.get("apiVersion") or ""), value["kind"])
    for item in items:
        yield _item(item, list_type, may_be_large)


def _item(item: Document, list_type: ListType, may_be_large: bool) -> Found:
    value = item.value
    if isinstance(value, dict):
        if isinstance(value.get("items"), list):
            hint = "move its items to the outer List"
            return Diagnostic("invalid-list", "kubectl does not accept a List in a List", item.position(), hint)
        if not value.get("apiVersion") and not value.get("kind"):
            kind = list_type.kind.removesuffix("List")
            item = item.with_value({**value, "apiVersion": list_type.api_version, "kind": kind})
    return _object(item, may_be_large)


def _object(document: Document, may_be_large: bool) -> Found:
    value = document.value
    if not (_has(value, "apiVersion") and _has(value, "kind")):
        return _not_an_object(document)
    if may_be_large and not is_vapc_document(value):
        size = len(json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode())
        if size > MAX_OBJECT_BYTES:
            message = f"the object is {size:,} bytes as JSON; an API server takes only {MAX_OBJECT_BYTES // MIB} MiB"
            return Diagnostic("too-large", message, Position(document.file, document.line))
    return document


def _not_an_object(document: Document) -> Diagnostic:
    value, hint = document.value, None
    if isinstance(value, dict):
        missing = [key for key in ("apiVersion", "kind") if not _has(value, key)]
        reason = "it has no " + " and no ".join(missing)
        if value.get(missing[0]) not in (None, ""):
            reason = f"its {missing[0]} is not a string"
        elif (written := nearest(missing[0], value.keys() - {"apiVersion", "kind"})) is not None:
            hint = f'did you mean "{missing[0]}" for "{written}"?'
    elif isinstance(value, list):
        reason, hint = "it is a list", "separate objects with `---` lines, or make them the items of a `kind: List`"
    else:
        reason = "it is not a mapping"
    return Diagnostic("not-an-object", f"this is not a Kubernetes object: {reason}", document.position(), hint)
