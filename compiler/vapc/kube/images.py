"""The grammar of image references. One that does not parse has no tag, which decides its default pull policy."""

from __future__ import annotations

import re

_LABEL = r"[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?"
_REGISTRY = re.compile(rf"(?:{_LABEL}(?:\.{_LABEL})*|\[[a-fA-F0-9:]+\])(?::[0-9]+)?")
_COMPONENT = r"[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*"
_DIGEST = r"sha256:[a-f0-9]{64}|sha384:[a-f0-9]{96}|sha512:[a-f0-9]{128}"
_REPOSITORY = re.compile(rf"({_COMPONENT}(?:/{_COMPONENT})*)(?::\w[\w.-]{{0,127}})?(?:@(?:{_DIGEST}))?", re.ASCII)
_IMAGE_ID = re.compile(r"[a-f0-9]{64}")
_LONGEST_NAME = 255


def is_image_reference(image: str) -> bool:
    registry, slash, rest = image.partition("/")
    has_registry = bool(slash) and len(registry) <= _LONGEST_NAME and _REGISTRY.fullmatch(registry)
    found = _REPOSITORY.fullmatch(rest if has_registry else image)
    return found is not None and len(found[1]) <= _LONGEST_NAME and not _IMAGE_ID.fullmatch(image)
