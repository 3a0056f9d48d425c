"""JSON patches as the server applies them, which is not quite RFC 6902, and so not what a library for it does.

An index may be negative. `replace` makes a key that is missing, `copy` reads one as null, and `test` with no value
passes on one. What stands before a path's first slash is ignored.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from vapc.admission.mutating.errors import MutationError, no_reply
from vapc.cel.display import quote
from vapc.cel.values import equals
from vapc.releases import Release

MAX_COPIED_BYTES = 3 * 1024 * 1024
NO_VALUE = object()

_Container = dict[str, Any] | list[Any]
_MISSING = "missing value"
_NUMBER = re.compile("[-+]?[0-9]+")
# The server writes these in a path as Go would, and then cannot read it back as JSON.
_GO_ONLY_ESCAPE = re.compile(r"(?<!\\)(\\\\)*\\[avxU]")


class Operation(NamedTuple):
    op: str
    path: str
    source: str = ""
    """The field `from`."""
    value: Any = NO_VALUE


class _IndexError(Exception):
    """A step cannot be taken into a list or a map."""


def apply_patch(document: Any, operations: Iterable[Operation], release: Release) -> Any:
    """The patched document, which shares with `document` all that is unchanged. A failed `test` undoes the patch."""
    patching = _Patching(document, release)
    for operation in operations:
        if not patching.apply(operation):
            return document
    return patching.root


@lru_cache(maxsize=1024)
def steps_of(path: str) -> Sequence[str]:
    steps = path.split("/")[1:]
    return [step.replace("~1", "/").replace("~0", "~") for step in steps] if "~" in path else steps


class _Patching:
    def __init__(self, document: Any, release: Release) -> None:
        self.root, self._release = document, release
        self._copies: dict[int, _Container] = {}
        """The lists and maps that this patch has made, and so may change."""
        self._copied_bytes = 0

    def apply(self, operation: Operation) -> bool:
        """False if it is a test that fails."""
        op, path, source, value = operation
        if op not in ("add", "remove", "replace", "move", "copy", "test"):
            raise _failure(f"Unexpected kind: {op}")
        if not path.isprintable() and _GO_ONLY_ESCAPE.search(quote(path)):
            raise _failure(f"{op} operation failed to decode path: {_MISSING}")
        if op == "test":
            return self._test(path, value)
        if op in ("move", "copy"):
            self._transfer(op, source, path)
        elif op == "replace":
            self._replace(path, value)
        else:
            holder, key = self._locate(path, f'{op} operation does not apply: doc is missing path: "{path}"')
            try:
                if op == "add":
                    _insert(holder, key, None if value is NO_VALUE else value)
                else:
                    _remove(holder, key)
            except _IndexError as error:
                raise _failure(f"error in {op} for path: '{path}': {error}") from None
        return True

    def _replace(self, path: str, value: Any) -> None:
        if path:
            holder, key = self._locate(path, f"replace operation does not apply: doc is missing path: {path}")
            try:
                holder[_index(holder, key) if type(holder) is list else key] = None if value is NO_VALUE else value  # type: ignore[index]
            except _IndexError:
                raise _failure(f"replace operation does not apply: doc is missing key: {path}: {_MISSING}") from None
        elif value is NO_VALUE:
            raise no_reply("a `replace` of the whole object needs a value")
        elif type(value) in (dict, list):
            self.root = value
        else:
            raise _failure("replace operation value must be object or array: %!w(<nil>)")

    def _test(self, path: str, value: Any) -> bool:
        found = self.root
        if path:
            holder, key = self._locate(path, f"test operation does not apply: is missing path: {path}")
            try:
                found = _read(holder, key)
            except _IndexError as error:
                raise _failure(f"error in test for path: '{path}': {error}") from None
        if found is None and value is NO_VALUE and not self._release.profile.tests_for_absence:
            raise no_reply("until Kubernetes 1.35, a `test` of what is absent needs a value")
        return value is NO_VALUE if found is None else value is not NO_VALUE and equals(found, value)

    def _transfer(self, op: str, source: str, path: str) -> None:
        if not source:
            raise _failure(f"{op} operation failed to decode from: operation, missing from field: {_MISSING}")
        holder, key = self._locate(source, f"{op} operation does not apply: doc is missing from path: {source}")
        try:
            value = _read(holder, key)
            if op == "move":
                _remove(holder, key)
        except _IndexError as error:
            place = f"path: '{key}'" if op == "move" else f"from: '{source}'"
            raise _failure(f"error in {op} for {place}: {error}") from None
        holder, key = self._locate(path, f"{op} operation does not apply: doc is missing destination path: {path}")
        try:
            _insert(holder, key, value if op == "move" else self._duplicate(value))
        except _IndexError as error:
            place = f"error in move for path: '{path}'" if op == "move" else "error while adding value during copy"
            raise _failure(f"{place}: {error}") from None

    def _duplicate(self, value: Any) -> Any:
        text = json.dumps(value, separators=(",", ":"), ensure_ascii=False)
        self._copied_bytes += len(text.encode(errors="replace"))
        if self._copied_bytes > MAX_COPIED_BYTES:
            sizes = f"{self._copied_bytes}, exceeding the limit {MAX_COPIED_BYTES}"
            raise _failure(f"Unable to complete the copy, the accumulated size increase of copy is {sizes}")
        return json.loads(text)

    def _locate(self, path: str, if_missing: str) -> tuple[_Container, str]:
        """The list or map that a path's last step is taken into, ready to be changed, and that step."""
        steps = steps_of(path)
        holder = self.root = self._own(self.root)
        try:
            for step in steps[:-1]:
                place = _index(holder, step) if type(holder) is list else step
                inner = holder[place] = self._own(holder[place])
                holder = inner
            return holder, steps[-1]
        except (_IndexError, LookupError):
            raise _failure(f"{if_missing}: {_MISSING}") from None

    def _own(self, value: Any) -> Any:
        if id(value) not in self._copies:
            if type(value) is not dict and type(value) is not list:
                raise LookupError
            value = value.copy()
            self._copies[id(value)] = value
        return value


def _index(items: list[Any], step: str, room: int = 0) -> int:
    if not _NUMBER.fullmatch(step):
        raise _IndexError(f"strconv.Atoi: parsing {quote(step)}: invalid syntax")
    if len(step) > 100 or not -(2**63) <= (index := int(step)) < 2**63:
        raise _IndexError(f"strconv.Atoi: parsing {quote(step)}: value out of range")
    if not -len(items) - room <= index < len(items) + room:
        raise _IndexError(f"Unable to access invalid index: {index}: invalid index referenced")
    return index % (len(items) + room)


def _read(holder: _Container, key: str) -> Any:
    return holder.get(key) if isinstance(holder, dict) else holder[_index(holder, key)]


def _insert(holder: _Container, key: str, value: Any) -> None:
    if isinstance(holder, dict):
        holder[key] = value
        return
    try:
        holder.insert(len(holder) if key == "-" else _index(holder, key, room=1), value)
    except _IndexError as error:
        is_a_number = not str(error).startswith("strconv")
        raise error if is_a_number else _IndexError(f"value was not a proper array index: '{key}': {error}") from None


def _remove(holder: _Container, key: str) -> None:
    if isinstance(holder, list):
        del holder[_index(holder, key)]
    elif holder.pop(key, NO_VALUE) is NO_VALUE:
        raise _IndexError(f"Unable to remove nonexistent key: {key}: {_MISSING}")


def _failure(text: str) -> MutationError:
    return MutationError(f"JSON Patch: {text}")
