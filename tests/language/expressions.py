"""The CEL that drawn rules may hold, each expression with its meaning in Python."""

from collections.abc import Callable
from typing import NamedTuple

from tests.language.shapes import ALL, Path

_LABEL = Path(("metadata", "labels", "a"))
_IMAGE = Path(("container", ALL, "image"))


class Expression(NamedTuple):
    reads: Path
    holds: Callable
    """Given every value at `reads`."""


ON_ANY_OBJECT = {
    "object.metadata.?labels.?a.orValue('') != 'ab'": Expression(_LABEL, lambda found: found != ["ab"]),
    "has(object.metadata.labels) && 'a' in object.metadata.labels": Expression(_LABEL, lambda found: found != [None]),
}
ON_A_POD = {"containers.all(c, c.image != 'bad/a:1')": Expression(_IMAGE, lambda found: "bad/a:1" not in found)}
ON_A_CONTAINER = {"container.image != 'bad/a:1'": Expression(_IMAGE, lambda found: found != ["bad/a:1"])}
EXPRESSIONS = ON_ANY_OBJECT | ON_A_POD | ON_A_CONTAINER


def read_by_cel(part):
    """The paths that the `cel` in a part of a spec reads."""
    if isinstance(part, dict) and "cel" in part:
        return [EXPRESSIONS[part["cel"]].reads, *read_by_cel([part.get("when"), part.get("unless")])]
    inner = part.values() if isinstance(part, dict) else part if isinstance(part, list) else ()
    return [path for each in inner for path in read_by_cel(each)]
