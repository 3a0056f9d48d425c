"""The catalogue of `vapc docs`, as Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from vapc.catalogue import Section
from vapc.report import markdown

# Only characters that cannot end an autolink or a table's cell. A full stop after it is the sentence's.
_URL = re.compile(r"(https?://[\w./:?#@!$&'()*+,;=%~-]*[\w/=#-])", re.ASCII)
# The punctuation around a word is not part of it, but for the parentheses of keys().
_WORD = re.compile(r'(\(*)((?:"(?:[^"\\]|\\.)*+"|keys\([^\s)]*+\)|\S)+?)([,.;:)]*+)(?!\S)')
_IS_CODE = re.compile(r'["*\[=]|\w\.[A-Za-z]')
_UPDATES = (
    "An update is held only to the faults that it introduces, unless a rule says otherwise. "
    "Each new Pod of a workload counts as a creation."
)


def catalogue_lines(sections: Sequence[Section], namespace: str | None) -> Iterator[str]:
    yield "# Admission rules" + f" in the namespace {namespace}" * bool(namespace)
    yield ""
    yield _UPDATES if sections else "No rule applies."
    for section in sections:
        yield from ("", f"## {markdown.text(section.name)}", "")
        if section.description:
            yield from (_prose(section.description), "")
        yield from _facts(section.facts)
        for entry in section.entries:
            yield from ("", f"### {markdown.text(f'{section.name}/{entry.name}')}")
            for demand in entry.demands:
                yield from ("", _sentence(demand))
            if entry.facts:
                yield from ("", *_facts(entry.facts))


def _facts(facts: Iterable[tuple[str, str]]) -> Iterator[str]:
    for label, text in facts:
        yield f"- **{label}:** {_prose(text) if label in ('Help', 'Message') else _terms(text)}"


def _sentence(demand: str) -> str:
    words, is_cel, source = demand.partition("this must hold: ")
    if is_cel and not words:
        return f"This must hold: {markdown.code(' '.join(source.split()))}"
    written = _terms(demand.removesuffix("."))
    return f"{written[0].upper()}{written[1:]}." if demand.startswith(("each ", "some ", "only ")) else f"{written}."


def _terms(text: str) -> str:
    """Paths, values and globs become code."""
    return " ".join(
        f"{start}{markdown.code(term)}{end}"
        if _IS_CODE.search(term) and not _URL.fullmatch(term)
        else _prose(start + term + end)
        for start, term, end in _WORD.findall(text)
    )


def _prose(text: str) -> str:
    """The spec's author wrote it for this page, so its URLs are links."""
    words = (_URL.split(word) for word in text.split())
    return " ".join(
        "".join(f"<{part}>" if odd % 2 else markdown.text(part) for odd, part in enumerate(each)) for each in words
    )
