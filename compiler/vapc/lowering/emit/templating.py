"""The Jinja environment of templates/, and the trees that its macros stand for."""

from __future__ import annotations

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from vapc.cel import builders as cel
from vapc.cel.printer import on_one_line
from vapc.cel.syntax import Node
from vapc.spec.common import Subjects, listed


def snippet(template: str, macro: str, /, **arguments: Node) -> Node:
    """The tree of a macro whose arguments are nodes. Its text is rendered and parsed only once."""
    holes = {cel.name(f"_{name}"): node for name, node in arguments.items()}
    return cel.substituted(_with_holes(template, macro), holes)


@cache
def _with_holes(template: str, macro: str) -> Node:
    render = getattr(TEMPLATES.get_template(template).module, macro)
    return cel.tree_of(render(*(f"_{name}" for name in render.arguments)))


def is_one_of(who: Subjects) -> Node:
    """Whether the requester is one of them."""
    render: Any = TEMPLATES.get_template("subjects.cel.j2").module
    return cel.tree_of(render.is_one_of(who))


def cel_literal(value: Any) -> str:
    """A JSON value as a CEL literal. Templates call it as the filter `cel`."""
    return on_one_line(cel.constant(value))


def one_line(text: str) -> str:
    """The server refuses a line break in a message, and drops the result of a message expression that has one."""
    return " ".join(filter(None, (line.strip() for line in text.splitlines())))


TEMPLATES = Environment(
    loader=PackageLoader("vapc"),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters.update(cel=cel_literal, prose=lambda text: cel_literal(one_line(text)), listed=listed)
