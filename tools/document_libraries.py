"""Write docs/cel-libraries.md from the signatures and docstrings of the libraries."""

from __future__ import annotations

import importlib
from pathlib import Path

from vapc.cel.library import Library, Overload
from vapc.cel.types import Type
from vapc.releases import NEWEST, OLDEST, SUPPORTED

PAGE = "docs/cel-libraries.md"
DOCUMENTED = (
    "strings",
    "lists",
    "list_extension",
    "sets",
    "regex",
    "quantity",
    "url",
    "ip",
    "cidr",
    "semver",
    "format",
    "authorizer",
)

_INTRODUCTION = """\
<!-- Written by tools/document_libraries.py from the libraries' signatures and docstrings. -->
# CEL libraries

The functions that Kubernetes adds to CEL. Both engines have all of them, with the API server's error texts and costs.

*Releases* are the supported ones that accept a function in a new policy; for another `--kubernetes` it is a compile
error. *Cost* counts towards the limit of 1,000,000 for an expression. A cost *by size* is about 1 for every ten
characters of a string or 1 for every item of a list; for sets and regular expressions the sizes of the two arguments
are multiplied. Releases before 1.32 charge 1 for most of these functions.

```console
$ vapc eval "quantity('1.5Gi').isGreaterThan(quantity('1500M'))"
true
```
"""
_TRAPS = """
## Traps

The server does these things, so vapc does too.

| Expression | Result | Write instead |
|---|---|---|
| `quantity('2') == quantity('1').add(1)` | An error, and `!=` is true. | `compareTo(...) == 0` |
| `limit.add(1)`, where `limit` is a variable for which `isInteger()` is false, as for `1.5Gi` | Up to 1.36, it can change `limit` itself. | `quantity('0').add(limit).add(1)` |
| `cpu.optMap(s, quantity(s)).value()` | An error, as for a URL, an address, a range or a version. | Use the value inside `optMap`. |
| `quantity(object.spec.size)` on a number | An error. | `quantity(string(object.spec.size))` |
| `cidr(range).containsIP(text)` on a text that is no address | The error `no such overload`. | Test `isIP(text)` first. |
| `\\p{greek}`, `\\p{Letter}` or `\\p{ASCII}` in a pattern | Refused before 1.34, and by any server built with a Go older than 1.25. | `\\p{Greek}`, `\\p{L}`, `[[:ascii:]]` |
| `template.format([...])`, where `template` is not a literal | 1.31 cannot compile it. | `+` |
"""  # noqa: E501


def page() -> str:
    return _INTRODUCTION + "".join(map(_section, DOCUMENTED)) + _TRAPS


def _section(name: str) -> str:
    module = importlib.import_module(f"vapc.cel.libraries.{name}")
    library: Library = module.library
    alike: dict[tuple[str, str], list[Overload]] = {}
    for overload in (each for each in library.overloads if "@" not in each.name):
        cost = f"{overload.cost:,}" if isinstance(overload.cost, int) and not overload.result_cost else "by size"
        alike.setdefault((str(overload.implementation.__doc__), cost), []).append(overload)
    rows = "".join(_row(overloads, *details) for details, overloads in alike.items())
    title = name.replace("_", " ")
    return f"\n## {title}\n\n{module.__doc__}\n\n| Function | Result | Releases | Cost |\n|---|---|---|---|\n{rows}"


def _row(overloads: list[Overload], description: str, cost: str) -> str:
    first, *_, last = [release for release in SUPPORTED if any(each.is_in(release) for each in overloads)] * 2
    since, until = f"from {first}" * (first != OLDEST), f"up to {last}" * (last != NEWEST)
    releases = f"{since} {until}".strip() or "all"
    return f"| {'<br>'.join(dict.fromkeys(map(_signature, overloads)))} | {description} | {releases} | {cost} |\n"


def _signature(overload: Overload) -> str:
    parameters = [_short(parameter) for parameter in overload.parameters]
    receiver = f"{parameters.pop(0)}." if overload.member else ""
    return f"`{receiver}{overload.name}({', '.join(parameters)}) -> {_short(overload.result)}`"


def _short(declared: Type) -> str:
    if declared.parameters:
        return f"{declared.name.removesuffix('_type')}({', '.join(map(_short, declared.parameters))})"
    return str(declared).rpartition(".")[2]


if __name__ == "__main__":
    (Path(__file__).parents[1] / PAGE).write_text(page(), encoding="utf-8")
