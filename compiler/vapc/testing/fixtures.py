"""The objects that a suite names: inline, in files and folders, by a glob, or as `file#Kind/name`."""

from __future__ import annotations

import glob
import os
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from vapc.diagnostics import Diagnostic, InputError, did_you_mean
from vapc.source import Document, read_objects
from vapc.source.parse import is_vapc_document

ReadFiles = Callable[[tuple[str, ...]], Sequence[Document]]


def label_of(document: Document, *, with_namespace: bool = False) -> str:
    """`Kind/name`, or `Kind/namespace/name`."""
    metadata = document.value.get("metadata")
    fields = metadata if isinstance(metadata, dict) else {}
    parts = (with_namespace and fields.get("namespace"), fields.get("name") or fields.get("generateName"))
    return "/".join([document.value["kind"], *(str(part) for part in parts if part)])


class Fixtures:
    """Each entry is a path relative to `folder`, or an object. What is wrong with one is added to `diagnostics`."""

    def __init__(self, folder: str, diagnostics: list[Diagnostic]) -> None:
        self._folder = folder or os.curdir
        self._diagnostics = diagnostics
        self._read = cache(read_objects)  # Many cases pick from one file.

    def objects(self, entries: Sequence[Document], read: ReadFiles | None = None) -> list[Document]:
        """Those in files, read together so that a file named twice counts once, and then those that are inline."""
        inline = [entry for entry in entries if not isinstance(entry.value, str)]
        for entry in inline:
            if entry.value["kind"].endswith("List") and "items" in entry.value:
                self._refuse(
                    "invalid-list",
                    "a List cannot be inline",
                    entry,
                    "write its items in its place, or put it in a file",
                )
        named = [(entry, *self._split(entry.value)) for entry in entries if isinstance(entry.value, str)]
        paths = {self._path(file): entry for entry, file, label in named if label is None}
        picked = [each for entry, file, label in named if label is not None for each in self._pick(entry, file, label)]
        return [*self._in_files(paths, read or self._read), *picked, *inline]

    def matching(self, entry: Document) -> list[tuple[str, Document]]:
        """The objects in the files that fit a glob, each as `file#Kind/name`. Specs and suites are passed over."""
        pattern, label = self._split(entry.value)
        is_glob = glob.escape(pattern) != pattern and not os.path.exists(self._path(pattern))
        files = (
            sorted(glob.glob(pattern.replace("\0", ""), root_dir=self._folder, recursive=True))
            if is_glob
            else [pattern]
        )
        known = len(self._diagnostics)
        found = self._in_files(dict.fromkeys(map(self._path, files), entry), self._read)
        found = [each for each in found if not is_vapc_document(each.value) and _fits(each, label)]
        if not found and len(self._diagnostics) == known:
            self._refuse(
                "no-objects", f"{entry.value} finds no object", entry, "a path is relative to the suite's file"
            )
        return [
            (f"{Path(os.path.relpath(each.file, self._folder)).as_posix()}#{label_of(each)}", each) for each in found
        ]

    def _split(self, written: str) -> tuple[str, str | None]:
        file, mark, label = written.rpartition("#")
        return (file, label) if mark and not os.path.exists(self._path(written)) else (written, None)

    def _pick(self, entry: Document, file: str, label: str) -> list[Document]:
        among = self._in_files({self._path(file): entry}, self._read)
        found = [each for each in among if _fits(each, label)]
        if among and not found:
            hint = did_you_mean(label, map(label_of, among)) or f"write Kind/name, as in #{label_of(among[0])}"
            self._refuse("missing-object", f'{file} has no "{label}"', entry, hint)
        return found

    def _in_files(self, paths: dict[str, Document], read: ReadFiles) -> list[Document]:
        for path, entry in paths.items():
            if not os.path.exists(path):
                hint = _nearest_file(path) or "a path is relative to the suite's file"
                self._refuse("missing-file", f"{path} does not exist", entry, hint)
        paths = {path: entry for path, entry in paths.items() if os.path.exists(path)}
        try:
            found = read(tuple(paths))
        except InputError as error:
            self._diagnostics += error.diagnostics
            return []
        files = {document.file for document in found}
        for path, entry in paths.items():
            if path not in files and not any(_is_within(file, path) for file in files):
                self._refuse("no-objects", f"there is no Kubernetes object in {path}", entry)
        self._diagnostics += [warning for document in found for warning in document.warnings]
        return list(found)

    def _path(self, written: str) -> str:
        """The path in its shortest form, unless a symbolic link makes that another file or it means standard input."""
        path = os.path.join(self._folder, written.replace("\0", "\\0"))
        short = os.path.normpath(path)
        return short if short != "-" and os.path.realpath(short) == os.path.realpath(path) else path

    def _refuse(self, code: str, message: str, entry: Document, hint: str | None = None) -> None:
        self._diagnostics.append(Diagnostic(code, message, entry.position(), hint))


def _fits(document: Document, label: str | None) -> bool:
    return label in (None, label_of(document), label_of(document, with_namespace=True))


def _is_within(file: str, path: str) -> bool:
    return any(Path(form(file)).is_relative_to(form(path)) for form in (os.path.abspath, os.path.realpath))


def _nearest_file(path: str) -> str | None:
    folder, name = os.path.split(path)
    return did_you_mean(name, os.listdir(folder or os.curdir)) if os.path.isdir(folder or os.curdir) else None
