"""Known faults that a check accepts.

The file has a line for each fault, sorted, so that git merges two changes to different objects. No entry says where
its object is written, or under which action it failed.
"""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from vapc.cel.display import quote
from vapc.checking.results import Finding, Result, Summary, rule_id
from vapc.diagnostics import Diagnostic, InputError, Position
from vapc.kube.catalog import split_api_version
from vapc.source import parse_documents
from vapc.source.decoding import decode_blocks

_HEADER = "# Faults that vapc check --baseline accepts: [namespace, kind, name, rule, fault]."
_PART = 10_000


class Entry(NamedTuple):
    namespace: str
    kind: str
    """With its group, and without its version."""
    name: str
    rule: str
    fault: str


class Baseline:
    """Each entry accepts one fault in a run. With None for `entries`, it accepts all."""

    def __init__(self, entries: Counter[Entry] | None) -> None:
        self._unused = entries
        self._used: Counter[Entry] = Counter()

    @classmethod
    def open(cls, path: str | None, new_path: str | None) -> Baseline | None:
        """The baseline of a run that reads `path` and will write `new_path`."""
        if new_path is not None:
            _refuse_to_replace_manifests(new_path)
        return cls(Counter(_read(path))) if path is not None else None if new_path is None else cls(None)

    def applied_to(self, batches: Iterable[list[Finding]], summary: Summary) -> Iterator[list[Finding]]:
        for findings in batches:
            for result in findings:
                if isinstance(result, Result):
                    self._mark(result)
            yield findings
        summary.stale = self._unused.total() if self._unused else 0

    def write(self, path: str) -> str:
        """Write the entries that were used, and say so. The old file stays whole until the new one is."""
        from pathlib import Path  # Slow to load.

        lines = [_HEADER, *(f"- [{', '.join(map(quote, entry))}]" for entry in sorted(self._used.elements()))]
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{target.name}.{os.getpid()}")
        try:
            draft.write_text("\n".join(lines) + "\n", "utf-8", newline="\n")
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
        return f"Wrote {len(lines) - 1} fault{'s' * (len(lines) != 2)} to {path}."

    def _mark(self, result: Result) -> None:
        """Give each violation `baseline`, if all its faults are accepted, or else `newFaults` if only some are."""
        # A rule can fail under several bindings or parameters, for one and the same fault.
        taken: Counter[Entry] = Counter()
        for violation in result.violations:
            seen: Counter[Entry] = Counter()
            faults, new = violation.pop("faults", None) or [violation["message"]], []
            for fault in faults:
                entry = _entry(result, violation, fault)
                seen[entry] += 1
                if seen[entry] > taken[entry] and self._take(entry):
                    taken[entry] += 1
                if seen[entry] > taken[entry]:
                    new.append(fault)
            if not new:
                violation["baseline"] = True
            elif len(new) < len(faults):
                violation["newFaults"] = new

    def _take(self, entry: Entry) -> bool:
        if self._unused is not None:
            if not self._unused[entry]:
                return False
            self._unused[entry] -= 1
        self._used[entry] += 1
        return True


def _entry(result: Result, violation: dict[str, Any], fault: str) -> Entry:
    kind = f"{result.kind}.{split_api_version(result.api_version)[0]}".rstrip(".")
    if kind == "Secret":  # A fault quotes the value that it found, and the file goes into git.
        import hashlib  # Slow to load.

        fault = f"sha256:{hashlib.sha256(fault.encode(errors='replace')).hexdigest()}"
    return Entry(result.namespace, kind, result.name, rule_id(violation), fault)


def _read(path: str) -> Iterator[Entry]:
    """As YAML, so that a formatter may wrap the lines. In parts, since the size of a document is limited."""
    text = _text(path)
    cuts = [each.start() for each in re.finditer(r"(?m)^- ", text)][_PART::_PART]
    parts = ("\n" * text.count("\n", 0, start) + text[start:end] for start, end in pairwise([0, *cuts, len(text)]))
    for document in (each for part in parts for each in parse_documents(part, path)):
        is_list = type(document.value) is list
        for index, fields in enumerate(document.value if is_list else [None]):
            if type(fields) is not list or list(map(type, fields)) != [str] * len(Entry._fields):
                hint = (
                    'each line is - ["namespace", "kind", "name", "spec/rule", "fault"], as --write-baseline writes it'
                )
                position = document.position((index,) if is_list else ())
                raise InputError(Diagnostic("invalid-baseline", "this is not an entry of a baseline", position, hint))
            yield Entry(*fields)


def _refuse_to_replace_manifests(path: str) -> None:
    """As `--write-baseline deploy/*.yaml` would."""
    if path in ("", "-") or (os.path.exists(path) and not os.path.isfile(path)):
        raise InputError(Diagnostic("invalid-baseline", f'--write-baseline takes the name of a file, not "{path}"'))
    if os.path.isfile(path) and re.search(r'(?m)(?:^|^\s+"|\{\s*"?)apiVersion"?:', _text(path)):
        message, hint = "this file holds objects, so it is not replaced", "name the baseline after --write-baseline"
        raise InputError(Diagnostic("invalid-baseline", message, Position(path), hint))


def _text(path: str) -> str:
    with open(path, "rb") as stream:
        return "".join(decode_blocks(stream))
