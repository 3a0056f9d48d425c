"""The registry has just the codes that the source uses."""

import ast
import re
from collections import defaultdict
from functools import cache

import vapc.lint  # noqa: F401 - its checks register their own codes
from tests.support.paths import ROOT
from vapc.codes import REGISTRY


def parameters(definition):
    if isinstance(definition, ast.FunctionDef):
        return [each.arg for each in definition.args.args if each.arg not in ("self", "cls")]
    for each in definition.body:
        if isinstance(each, ast.FunctionDef) and each.name == "__init__":
            return parameters(each)
    return [
        each.target.id
        for each in definition.body
        if isinstance(each, ast.AnnAssign) and isinstance(each.target, ast.Name)
    ]


def name_of(node):
    return getattr(node, "id", None) or getattr(node, "attr", None)


def given_as_code(node, places):
    """The expressions that a node passes or assigns to something called `code`."""
    match node:
        case ast.Call() if name_of(node.func) != "explain":
            yield from (node.args[index] for index in places[name_of(node.func)] if index < len(node.args))
            yield from (each.value for each in node.keywords if each.arg == "code")
        case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
            yield from (value for target, value in zip(targets, values, strict=False) if name_of(target) == "code")
        case ast.Assign(targets=[target]) | ast.AnnAssign(target=target) if name_of(target) == "code":
            yield node.value
        case ast.arguments():
            defaults = (
                *zip(reversed(node.args), reversed(node.defaults), strict=False),
                *zip(node.kwonlyargs, node.kw_defaults, strict=True),
            )
            yield from (default for parameter, default in defaults if parameter.arg == "code")


def strings(node, constants):
    node = constants.get(node.id, node) if isinstance(node, ast.Name) else node
    if isinstance(node, ast.IfExp):
        return strings(node.body, constants) + strings(node.orelse, constants)
    return (
        [node.value]
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and re.fullmatch("[a-z-]+", node.value)
        else []
    )


@cache
def used_codes():
    trees = {path: ast.parse(path.read_text()) for path in (ROOT / "compiler" / "vapc").rglob("*.py")}
    nodes = {path: list(ast.walk(tree)) for path, tree in trees.items()}
    takers = {
        (path, each.name, parameters(each).index("code"))
        for path in nodes
        for each in nodes[path]
        if isinstance(each, ast.FunctionDef | ast.ClassDef) and "code" in parameters(each)
    }
    used = {}
    for path in nodes:
        constants = {name_of(each.targets[0]): each.value for each in trees[path].body if isinstance(each, ast.Assign)}
        places = defaultdict(list)
        for home, name, index in takers:
            places[name] += [index] if home == path or not name.startswith("_") else []
        for node in nodes[path]:
            used |= {
                code: f"{path.name}:{each.lineno}"
                for each in given_as_code(node, places)
                for code in strings(each, constants)
            }
    return used


def test_every_code_is_registered():
    assert {code: place for code, place in used_codes().items() if code not in REGISTRY} == {}


def test_every_registered_code_is_used():
    assert REGISTRY.keys() - used_codes().keys() == set()
