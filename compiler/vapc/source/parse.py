"""From a fragment to a document."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any

from vapc.diagnostics import InputError
from vapc.source.document import Document
from vapc.source.fragment import Fragment
from vapc.source.json_values import parse_json
from vapc.source.yaml_lines import UnusualYamlError, parse_lines

TEMPLATE_HINT = "this looks like an unrendered Helm template; use the output of `helm template` instead"


def parse_fragment(fragment: Fragment) -> Document:
    """The fragment's document, whose value is None if it is empty."""
    value, replaced_a_key = parse_json(fragment) if fragment.is_json else _parse_yaml(fragment)
    document = Document(value, fragment, replaced_a_key)
    if replaced_a_key and is_vapc_document(value) and (warnings := document.warnings):
        # A manifest has to be read as kubectl reads it. In vapc's own files, a lost value is only ever a mistake.
        raise InputError(*(warning._replace(severity="error") for warning in warnings))
    return document


def is_vapc_document(value: Any) -> bool:
    """Whether `value` is a spec or a suite, and so is never sent to a cluster."""
    return isinstance(value, dict) and str(value.get("apiVersion")).startswith("vapc/")


def _parse_yaml(fragment: Fragment) -> tuple[Any, bool]:
    with suppress(UnusualYamlError):
        return parse_lines(fragment.text), False

    from vapc.source.yaml_events import parse_yaml

    try:
        return parse_yaml(fragment)
    except InputError as error:
        [problem] = error.diagnostics
        if problem.code in ("too-deep", "too-large") or not _is_template(fragment.text):
            raise
        raise InputError(problem._replace(hint=TEMPLATE_HINT)) from None


def _is_template(text: str) -> bool:
    """Whether `{{` stands anywhere outside quotes and comments."""
    return "{{" in text and re.search(r"""(?m)^[^#\n"']*?\{\{""", text) is not None
