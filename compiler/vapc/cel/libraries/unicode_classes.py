r"""The names that Go takes in `\p{Name}`. RE2 knows only the short ones, spelt exactly, and not all of those."""

from __future__ import annotations

import re
import sys
from functools import cache

import re2

_ALIASES = {
    "L": "Letter",
    "Lc": "Casedletter",
    "Lu": "Uppercaseletter",
    "Ll": "Lowercaseletter",
    "Lt": "Titlecaseletter",
    "Lm": "Modifierletter",
    "Lo": "Otherletter",
    "M": "Mark Combiningmark",
    "Mn": "Nonspacingmark",
    "Mc": "Spacingmark",
    "Me": "Enclosingmark",
    "N": "Number",
    "Nd": "Decimalnumber Digit",
    "Nl": "Letternumber",
    "No": "Othernumber",
    "P": "Punctuation Punct",
    "Pc": "Connectorpunctuation",
    "Pd": "Dashpunctuation",
    "Ps": "Openpunctuation",
    "Pe": "Closepunctuation",
    "Pi": "Initialpunctuation",
    "Pf": "Finalpunctuation",
    "Po": "Otherpunctuation",
    "S": "Symbol",
    "Sm": "Mathsymbol",
    "Sc": "Currencysymbol",
    "Sk": "Modifiersymbol",
    "So": "Othersymbol",
    "Z": "Separator",
    "Zs": "Spaceseparator",
    "Zl": "Lineseparator",
    "Zp": "Paragraphseparator",
    "C": "Other",
    "Cc": "Control Cntrl",
    "Cf": "Format",
    "Cs": "Surrogate",
    "Co": "Privateuse",
    "Cn": "Unassigned",
}
_SHORT_NAMES = {alias: short for short, aliases in _ALIASES.items() for alias in aliases.split()}
_VISIBLE = r"\pL\pM\pN\pP\pS\pZ"
# The classes that RE2 lacks: members that it has, and whether the class is everything but those.
_COMPOSED = {
    "Ascii": (r"\x00-\x7f", False),
    "Lc": (r"\p{Lu}\p{Ll}\p{Lt}", False),
    "Assigned": (rf"{_VISIBLE}\pC", False),
    "Cn": (rf"{_VISIBLE}\pC", True),
    "C": (_VISIBLE, True),
}


@cache
def class_members(name: str, negated: bool) -> str | None:
    """What to write between RE2's brackets for a name, or None if Go does not know it."""
    name = re.sub("[-_ ]", "", name).capitalize()
    name = _SHORT_NAMES.get(name, name)
    if name in _COMPOSED:
        members, inverted = _COMPOSED[name]
        return members if inverted == negated else _all_but(members)
    members = rf"\{'P' if negated else 'p'}{{{name}}}"
    return members if name.isascii() and name.isalpha() and _is_known(members) else None


def _is_known(members: str) -> bool:
    options = re2.Options()
    options.log_errors = False
    try:
        re2.compile(members, options)
    except re2.error:
        return False
    return True


def _all_but(members: str) -> str:
    """A complement as plain ranges, since one class cannot hold another."""
    everything = "".join(map(chr, [*range(0xD800), *range(0xE000, sys.maxunicode + 1)]))
    runs = [run.decode() for run in re2.findall(f"[^{members}]+".encode(), everything.encode())]
    return "".join(rf"\x{{{ord(run[0]):x}}}-\x{{{ord(run[-1]):x}}}" for run in runs)
