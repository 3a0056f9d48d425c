"""Documents that are plainly meant as a policy, but would be passed over as something else."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Any

from vapc.diagnostics import Diagnostic, nearest
from vapc.source.document import Document

_GROUP = "admissionregistration.k8s.io"
_PLAIN_KINDS = [f"{stage}AdmissionPolicy{part}" for stage in ("Validating", "Mutating") for part in ("", "Binding")]
_OUR_HEADER = re.compile(r"""(?:apiVersion|kind)["']?\s*:\s*["']?(?:vapc/|\w+AdmissionPolicy)""", re.IGNORECASE)


def lost_to_a_missing_separator(document: Document) -> list[Diagnostic]:
    """Without a `---`, the next object's keys replace those of a policy, and the whole is that object."""
    if not (warnings := document.warnings) or not _OUR_HEADER.search(document._fragment.text):
        return []
    headers = [document.position((key,), key=True) for key in ("apiVersion", "kind")]
    hint = "is a `---` missing between two objects?"
    return [each._replace(severity="error", hint=hint) for each in warnings if each.position in headers][:1]


def lost_to_its_header(document: Document, spec_kinds: Collection[str]) -> list[Diagnostic]:
    """For a document that is not taken for a spec. Other tools' policies have a group and a shape of their own."""
    value = document.value
    if not isinstance(value, dict):
        return []
    api_version, kind = str(value.get("apiVersion") or ""), str(value.get("kind") or "")
    group = api_version.rpartition("/")[0]
    body = value["spec"] if isinstance(value.get("spec"), dict) else value
    is_stock = "." not in group or group.endswith("k8s.io")
    if group == _GROUP or kind == "TestSuite" or api_version.startswith("vapc/"):
        return []
    if not (api_version and kind):
        has_misspelt_header = any(each == "vapc/v1" or each in _PLAIN_KINDS for each in value.values())
        is_object = has_misspelt_header or ("metadata" in value and body is not value)
        if not (is_object or _looks_like_a_spec(body) or _looks_plain(body)):
            return []
        hint = f"start it with `apiVersion: {f'{_GROUP}/v1' if _looks_plain(body) else 'vapc/v1'}` and its kind"
        return [Diagnostic("wrong-header", "this has no apiVersion and no kind", document.position(), hint)]
    if (kind in _PLAIN_KINDS and (is_stock or nearest(group, [_GROUP], 0.7))) or (is_stock and _looks_plain(body)):
        meant = f"{_GROUP}/v1", nearest(kind, _PLAIN_KINDS)
    elif _looks_like_a_spec(body) or ("." not in group and "spec" in value and nearest(kind, spec_kinds, 0.85)):
        meant = "vapc/v1", nearest(kind, spec_kinds)
    else:
        return []
    message = f"this looks like a policy, but {api_version} {kind} is not a kind of one"
    hint = f"write `apiVersion: {meant[0]}`" + f" and `kind: {meant[1]}`" * (meant[1] not in (None, kind))
    return [Diagnostic("wrong-header", message, document.position(("apiVersion",)), hint)]


def _looks_like_a_spec(body: dict[str, Any]) -> bool:
    return "rules" in body and isinstance(body.get("match"), dict) and "kinds" in body["match"]


def _looks_plain(body: dict[str, Any]) -> bool:
    return "matchConstraints" in body or {"policyName", "validationActions"} <= body.keys()
