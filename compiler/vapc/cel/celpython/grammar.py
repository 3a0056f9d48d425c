"""cel-python's grammar, with the syntax of optionals and of `Object{}`."""

from __future__ import annotations

import re
from collections.abc import Container
from functools import cache
from importlib.resources import files
from typing import Any, TypeAlias

import lark
from celpy.celparser import CELParser

# A lark.Tree. Which of its children are trees and which are tokens follows from the rule, and no checker sees that.
Tree: TypeAlias = Any

_EXTENSIONS = r"""
%override ?member: member_dot | member_dot_arg | member_index | primary | member_dot_optional | member_index_optional
member_dot_optional: member "." "?" IDENT
member_index_optional: member "[" "?" expr "]"

%extend member: list_items | map_entries | initializer
%override primary: literal | dot_ident_arg | dot_ident | ident_arg | paren_expr | ident
list_items: "[" [_item ("," _item)*] ","? "]"
map_entries: "{" [_entry ("," _entry)*] ","? "}"
initializer: member "{" [_field ("," _field)*] ","? "}"
_field: (required_field | optional_field) ":" expr
required_field: IDENT
optional_field: "?" IDENT
_item: required | optional
_entry: required ":" expr | optional ":" expr
required: expr
optional: "?" expr

// Its own patterns end a raw string too late.
%override STRING_LIT: /[rR]("[^"\r\n]*"|'[^'\r\n]*')/ | /"(\\.|[^"\\\r\n])*"/ | /'(\\.|[^'\\\r\n])*'/
"""
# A node with one child only passes its value up, and most nodes are such. Without them it runs several times faster.
_PASS_THROUGH = r"^(?=(expr|conditionalor|conditionaland|relation|addition|multiplication|unary|member) +:)"


@cache
def _parser() -> lark.Lark:
    grammar = files("celpy").joinpath("cel.lark").read_text(encoding="utf-8")
    return lark.Lark(
        re.sub(_PASS_THROUGH, "?", grammar, flags=re.MULTILINE) + _EXTENSIONS,
        parser="lalr",
        start="expr",
        lexer_callbacks={"IDENT": CELParser.ambiguous_literals},
        propagate_positions=True,
        maybe_placeholders=False,
        priority="invert",
    )


def parse(source: str, variables: Container[str], functions: Container[str]) -> Tree:
    """The tree without parentheses, and with `sets.contains` and the like as one name. Raises lark.LarkError."""
    root: Tree = _parser().parse(source)
    for tree in root.iter_subtrees():
        if tree.data == "primary" and tree.children[0].data == "paren_expr":
            [inner] = tree.children[0].children
            tree.data, tree.children = inner.data, inner.children
        elif tree.data in ("dot_ident", "dot_ident_arg"):  # A leading dot changes nothing on the server.
            tree.data = tree.data.removeprefix("dot_")
        elif tree.data in ("member_dot", "member_dot_arg") and (prefix := dotted_name(tree.children[0])):
            _, last, *arguments = tree.children
            name = lark.Token("IDENT", f"{prefix}.{last}")
            rule, known = ("ident", variables) if tree.data == "member_dot" else ("ident_arg", functions)
            if name in known:
                tree.data, tree.children = "primary", [lark.Tree(rule, [name, *arguments])]
    return root


def dotted_name(tree: Tree) -> str | None:
    """The name, with or without dots, that is all of `tree`."""
    fields: list[str] = []
    while tree.data == "member_dot":
        tree, field = tree.children
        fields.insert(0, field)
    is_name = tree.data == "primary" and tree.children[0].data == "ident"
    return ".".join([tree.children[0].children[0], *fields]) if is_name else None
