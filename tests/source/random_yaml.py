"""Seeded YAML texts, most of them everyday and many slightly wrong."""

WORDS = [
    *["a", "b", "c", "name", "x1", "app.io/name", "a-b", "a:b", "http://h:80/p", "--flag", "500m", ".x", "é", "a=b"],
    *["1", "0644", "1e3", "1.5", "-1", ".5", "0x1f", "1_0", "y", "no", "null", "~", "2024-01-01", ".", 'k:{"a":1}'],
    *["$value", "$a$", "a b", "a  b", "a#b", "''", "'y'", "'it''s'", "'a: b'", '""', '"a # b"', r'"a\n\"b\\"'],
]
ODD = [
    *":-?#&*!|>'\"%@,[]{}\\\t\r\n\x85\u2028\ufeff\xa0 ",
    *["|-", ">-", "|+", "|2", "<<", "...", ".inf", "&a", "*a", "!!str", ":,", ":}", "\\'", "  ", ": ", "- ", " #"],
    *["\n ", "\n  ", "\n- ", "\n\n", "\n#", "\n...", "\n... ", ", ", "a: ", "<<: "],
]


def random_yaml(rng):
    text = "".join(f"{line}\n" for line in _mapping(rng, 3))
    for _ in range(rng.choice([0, 0, 1, 1, 2])):
        index = rng.randrange(len(text))
        text = text[:index] + rng.choice([*ODD, *[""] * 10]) + text[index + rng.choice([0, 0, 1]) :]
    return text


def _mapping(rng, depth):
    lines = []
    for key in rng.sample(WORDS, rng.randint(1, 3)):
        lines += _entry(rng, f"{key}:", depth)
    return lines


def _entry(rng, start, depth):
    comment = rng.choice(["", "", "", " ", " # c", "  #: d"])
    margin = " " * rng.randint(1, 4)
    form = rng.choice(["word", "word", "flow", "block", "empty", *["mapping", "list"] * depth])
    if form == "word":
        return [f"{start} {rng.choice(WORDS)}{comment}", *rng.choice([[], [], [], [""], ["# c"], [f"{margin}# c"]])]
    if form == "flow":
        return [f"{start} {_flow(rng, 2)}{comment}"]
    if form == "block":
        content = rng.choices([*WORDS, *["", " ", "  x", "# c", "- a", "a: b "] * 2], k=rng.randint(0, 3))
        return [f"{start} {rng.choice(['|', '|-', '>', '>-'])}{comment}", *(line and margin + line for line in content)]
    if form == "empty":
        return [start + comment]
    if form == "mapping":
        first, *rest = _mapping(rng, depth - 1)
        if start == "-":
            return [f"-{margin}{first}", *(f" {margin}{line}" for line in rest)]
        return [start + comment, *(margin + line for line in [first, *rest])]
    margin = rng.choice(["", margin])
    return [start + comment, *(margin + line for _ in range(rng.randint(1, 2)) for line in _entry(rng, "-", depth - 1))]


def _flow(rng, depth):
    items = [rng.choice(WORDS) if rng.random() > depth / 8 else _flow(rng, depth - 1) for _ in range(rng.randint(0, 3))]
    separator, margin = rng.choice([", ", ",", " , "]), rng.choice(["", " "])
    if rng.random() < 0.5:
        return f"[{margin}{separator.join(items)}{margin}]"
    return f"{{{margin}{separator.join(f'{rng.choice(WORDS)}: {item}' for item in items)}{margin}}}"
