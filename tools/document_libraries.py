"""Write docs/cel-libraries.md from the signatures and docstrings of the libraries."""

from __future__ import annotations

import importlib
from pathlib import Path

from vapc.cel.library import Library, Overload
from vapc.cel.types import Type

PAGE = "docs/cel-libraries.md"
DOCUMENTED = ("strings", "lists", "sets", "regex", "quantity", "url", "ip", "cidr", "semver", "format", "authorizer")

_INTRODUCTION = """\
<!-- Written by tools/document_libraries.py from the libraries' signatures and docstrings. -->
# CEL libraries

The functions that Kubernetes adds to CEL. Both engines have all of them, with the API server's error texts and costs.

*Since* is the first supported release that accepts a function in a new policy; for an earlier `--kubernetes` it is a
compile error. *Cost* counts towards the limit of 1,000,000 for an expression. A cost *by size* is about 1 for every ten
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
| `limit.add(1)`, where `limit` is a variable for which `isInteger()` is false, as for `1.5Gi` | It can change `limit` itself. | `quantity('0').add(limit).add(1)` |
| `cpu.optMap(s, quantity(s)).value()` | An error, as for a URL, an address, a range or a version. | Use the value inside `optMap`. |
| `quantity(object.spec.size)` on a number | An error. | `quantity(string(object.spec.size))` |
| `cidr(range).containsIP(text)` on a text that is no address | The error `no such overload`. | Test `isIP(text)` first. |

The spellings `\\p{greek}`, `\\p{Letter}` and `\\p{ASCII}` in a pattern need a server built with Go 1.25. vapc accepts them
for every release; `\\p{Greek}`, `\\p{L}` and `[[:ascii:]]` work on every server.
"""  # noqa: E501


def page() -> str:
    return _INTRODUCTION + "".join(map(_section, DOCUMENTED)) + _TRAPS


def _section(name: str) -> str:
    module = importlib.import_module(f"vapc.cel.libraries.{name}")
    library: Library = module.library
    alike: dict[tuple[str, str, str], list[str]] = {}
    for overload in library.overloads:
        cost = f"{overload.cost:,}" if isinstance(overload.cost, int) and not overload.result_cost else "by size"
        details = (str(overload.implementation.__doc__), str(overload.since), cost)
        alike.setdefault(details, []).append(_signature(overload))
    rows = "".join(f"| {'<br>'.join(forms)} | {' | '.join(details)} |\n" for details, forms in alike.items())
    return f"\n## {name}\n\n{module.__doc__}\n\n| Function | Result | Since | Cost |\n|---|---|---|---|\n{rows}"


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
