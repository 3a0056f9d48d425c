"""Awkward values, and strings near the edge of what each parser takes."""

from __future__ import annotations

import random
from collections.abc import Callable

INTS = [0, 1, 2, 3, 4, 5, -1, -2, 7, 10, 63, 255, 1000, -1000, 2**31, 2**32, 2**53 + 1, 2**63 - 1, -(2**63), 1709250310]
UINTS = [0, 1, 2, 3, 10, 2**32, 2**53 + 1, 2**63 - 1, 2**63, 2**64 - 1]
DOUBLES = [0.0, -0.0, 1.0, 2.0, -1.0, 0.5, -2.75, 0.1, 2.675, 1e-7, 1e-5, 123456.789, 1e6, 1e20, 1e21, 1.7e308, 5e-324]
DOUBLES += [2.0**53, 2.0**63, -(2.0**63), 2.0**64]
KEYS = ["a", "b", "c", "name"]
WORDS = ["", "ab", "abc", "a,b,,c", "aaa", "Web-01", " x\t", "é", "aéa", "日本語", "İß", "😀x", "a\nb", "\xa0a\x1f"]
WORDS += ["it's", '"q"\\', "%", "the quick brown fox jumps over the lazy dog", "0", "42", "x" * 31, "\u200b", *KEYS]


def _split(text: str) -> list[str]:
    return ["", *text.split()]


_NUMBERS = _split(
    "0 1 -1 +1 42 007 1.5 -0 1e3 1E-2 .5 5. 0x1F 0x1p4 1_0 NaN inf -Infinity 1e999 9223372036854775808 true T"
)
_TIMESTAMPS = _split("""
    2024-02-29T23:45:10Z 2024-03-01T05:15:10+05:30 1970-01-01T00:00:00Z 0001-01-01T00:00:00Z
    9999-12-31T23:59:59.999999999Z 1969-12-31T23:59:59.5Z 2023-11-05T01:30:00-07:00 2024-03-10T10:00:00,25Z
    1900-01-01T1:00:00-00:30 2100-07-01T12:00:00Z""")
_DURATIONS = _split("0 0s 1s -1s 1h30m 90m 1.5h 100ms 1ns 1us 1µs -1.5ms .5s 2562047h 1h1h 86400s 1d 0.000000001s +3m")
_ZONES = _split(
    "UTC Local Europe/Berlin America/Los_Angeles Asia/Kathmandu Australia/Lord_Howe +05:30 -08:00 -00:30 2:5"
)
_QUANTITIES = _split("""
    0 1 -1 +1 500m 0.5 1.5Gi 1536Mi 1Ki 1000 1k 2Pi 8Ei 10E 1e3 1E-3 1e400 0.1n 100u 3.0 .5 7. 0Gi
    999999999999999999 9223372036854775807 -9E 0.0000000001Ki 12345678901234567890.123 1e-12 0e30 99Ti 100Ti 700m
    1e18 007M""")
_ADDRESSES = _split("""
    10.0.0.1 0.0.0.0 127.0.0.1 255.255.255.255 224.0.0.251 224.0.1.1 169.254.1.1 192.168.0.256 :: ::1 fe80::1
    ff02::1 ff12::2 ff05::2 2001:db8::1 2001:DB8:0:0:1:0:0:1 1:2:3:4:5:6:7:8 1:0:3:4:5:6:7:: ::ffff:1.2.3.4
    ::1.2.3.4 fe80::1%eth0 64:ff9b::10.0.0.1 1:2:3:4:5:6:1.2.3.4 ::ffff:0:1 febf::""")
_URLS = _split("""
    https://example.com https://user:p%40ss@shop.example.com:8443/a%20b/c?x=1&x=2&y=%C3%A9+z#top /path?a=b;c&d
    //host/p ///p HTTP://EXAMPLE.com:/ http://[::1]:80/ http://[fe80::1%25eth0]/ mailto:a@b.c?s=1 file:///etc/hosts
    http:/one * /é/%2f[x] http://h%C3%A9/? http://a/b?#é http://@a http:// /?=&k&%zz=1&e=%ff example.com/x urn:a:b#f""")
_VERSIONS = _split("""
    1.2.3 0.0.0 1.10.0 v1.2.3 v1.2 1 01.02.03 1.2.3-rc.1 1.2.3-rc.10 1.2.3-1 1.2.3-a.b+x.01 1.2.3+b 1.2-rc 1.2.03-0a
    18446744073709551615.0.0 1.2.3-rc 1.2.3-- 1.00.0""")
_NAMES = _split("""
    web web- a.b A 1a example.com/Name a/b/c /a my_value 2024-02-29 2023-02-29 2024-02-29T23:45:10.5+05:30 YWJj YQ==
    YWI= 123e4567-e89b-12d3-a456-426614174000 123E4567E89B12D3A456426614174000 https://a/b /healthz pods get
    kube-system""")
_NAMES += ["a" * 63, "a" * 64, "a." * 127, "é" * 32]
_FORMATS = _split("dns1123Label dns1035LabelPrefix qualifiedName labelValue uri uuid byte date datetime email")
_PATTERN_PARTS = _split(r"""
    a b é . ^ $ | * + ? *? {2} {1,} {,2} {2,1} {1001} {99999999999} {01} ( ) (a|ab) (?:b*) (?i) (?s) (?m) (?U) (?-i)
    (?P<n>a) (?<n>.) (?<=a) (?=a) (?P<é>a) [ ] [a-z] [^a] [^\n] []a] [[:alpha:]] [[:^digit:]] [[:no:]] [z-a] [\d-z]
    [a-\pL] \d \w \W \s \b \B \A \z \Z \C \pL \PL \p{Lu} \p{Greek} \p{han} \p{^Letter} [\p{ASCII}x] \p{No_Such}
    \p{Old_Italic} \Q.\E \Q \x41 \x{e9} \101 \1 \. \ -""")
_CLAUSES = _split("%s %s %s %d %f %.2f %.0f %e %.14e %b %o %x %X %% %.3s %v % %. é")


def _near(pool: list[str]) -> Callable[[random.Random], str]:
    """One of the pool, sometimes with a slip of the pen."""

    def pick(chance: random.Random) -> str:
        text = chance.choice(pool)
        while chance.random() < 0.3:
            at, other = chance.randint(0, len(text)), chance.choice(pool) + " é.:0"
            start = chance.randrange(len(other))
            text = text[:at] + other[start : start + chance.randint(0, 2)] + text[at + chance.randint(0, 1) :]
        return text

    return pick


def _range(chance: random.Random) -> str:
    lengths = _split("0 1 8 8 10 16 24 24 31 32 33 64 127 128 129 08 +8 -1 99999999999999999999")
    return _near(_ADDRESSES)(chance) + chance.choice(["/"] * 20 + [""]) + chance.choice(lengths)


def _pattern(chance: random.Random) -> str:
    return "".join(chance.choices(_PATTERN_PARTS, k=chance.randint(0, 4)))


def _template(chance: random.Random) -> str:
    return chance.choice(["", " "]).join(chance.choices(_CLAUSES, k=chance.randint(0, 3)))


def _safe_quantity(chance: random.Random) -> str:
    """The server takes minutes over an exponent of many digits."""
    text = _near(_QUANTITIES)(chance)
    return text if len(text.lower().partition("e")[2]) < 5 else "1"


_BY_FUNCTIONS = {
    "int uint double bool": _near(_NUMBERS),
    "timestamp": _near(_TIMESTAMPS),
    "duration": _near(_DURATIONS),
    "getDate getDayOfMonth getDayOfWeek getDayOfYear getFullYear getMonth": _near(_ZONES),
    "getHours getMinutes getSeconds getMilliseconds": _near(_ZONES),
    "quantity isQuantity": _safe_quantity,
    "ip isIP ip.isCanonical containsIP": _near(_ADDRESSES),
    "cidr isCIDR containsCIDR": _range,
    "url isURL": _near(_URLS),
    "semver isSemver": _near(_VERSIONS),
    "validate serviceAccount path resource check": _near(_NAMES),
    "format.named": _near(_FORMATS),
    "matches find findAll": _pattern,
    "format": _template,
}
# What to pass a function for its last string parameter.
STRING_SOURCES = {name: source for names, source in _BY_FUNCTIONS.items() for name in names.split()}
