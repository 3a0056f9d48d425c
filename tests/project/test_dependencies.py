import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from itertools import chain

from tests.support.paths import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def names(requirements):
    return {re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-") for requirement in requirements}


def test_each_imported_library_is_declared():
    imported = set()
    for path in (ROOT / "compiler").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module:
                imported.add(node.module.partition(".")[0])
    owners = packages_distributions()
    used = names(owners[module][0] for module in imported - sys.stdlib_module_names - {"vapc"})
    assert used - names(PROJECT["dependencies"] + PROJECT["optional-dependencies"]["pytest"]) == set()


def test_each_declared_library_is_locked():
    locked = names(re.findall(r"(?m)^\S+==", (ROOT / "requirements-dev.txt").read_text()))
    declared = names([*PROJECT["dependencies"], *chain(*PROJECT["optional-dependencies"].values())])
    assert declared - locked == {"vapc"}
