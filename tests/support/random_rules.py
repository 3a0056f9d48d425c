"""Random objects, and random Policy and FieldMutability specs about them, all drawn from one small schema."""

import copy

STRING, INTEGER, BOOLEAN = {"type": "string"}, {"type": "integer"}, {"type": "boolean"}
INT_OR_STRING = {"x-kubernetes-int-or-string": True}
QUANTITY = INT_OR_STRING | {"pattern": "^[0-9.]+(([KMGTPE]i)|[numkMGTPE])?$"}
UNTYPED = {"x-kubernetes-preserve-unknown-fields": True}


def struct(fields):
    return {"type": "object", "properties": fields}


def map_of(values):
    return {"type": "object", "additionalProperties": values}


def list_of(items, list_type="atomic"):
    return {"type": "array", "items": items, "x-kubernetes-list-type": list_type}


def keyed(key, fields):
    items = struct({key: STRING | {"enum": ["a", "b", "c"]}, **fields}) | {"required": [key]}
    return list_of(items, "map") | {"x-kubernetes-list-map-keys": [key]}


def nullable(schema):
    return schema | {"nullable": True}


_MOUNTS = keyed("path", {"readOnly": BOOLEAN, "options": nullable(list_of(STRING))})
WIDGET = struct(
    {
        "spec": struct(
            {
                "mode": nullable(STRING),
                "in": STRING,
                "x-y.z": INTEGER,
                "ratio": {"type": "number"},
                "memory": QUANTITY,
                "port": INT_OR_STRING,
                "tags": list_of(STRING),
                "zones": list_of(STRING, "set"),
                "notes": map_of(STRING),
                "tuning": nullable(struct({"true": BOOLEAN, "level": nullable(INTEGER)})),
                "disks": nullable(keyed("name", {"size": QUANTITY, "mode": nullable(STRING), "mounts": _MOUNTS})),
                "pools": map_of(struct({"size": INTEGER, "mounts": _MOUNTS})),
                "routes": list_of(struct({"host": STRING, "hops": list_of(struct({"to": STRING, "weight": INTEGER}))})),
                "extra": UNTYPED,
            }
        )
    }
)
WIDGET_CRD = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "widgets.example.com"},
    "spec": {
        "group": "example.com",
        "scope": "Namespaced",
        "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": WIDGET}}],
    },
}

_TEXTS = ["a", "ab", "a.b", "", "b\n'a\\", "é*"]
_GLOBS = ["a*", "*b", "*a*", "a.b", "a*b", "*", "b*\\", "é*", "1*"]
_PATTERNS = ["a|ab", "a.b", "[a-z]*", "(?s).+", "[0-9]"]
_AMOUNTS = [1, 2, "1", "500m", "0.5", "1Ki", "1k", 1024]
_KEYS = ["a", "b.c/d"]


def kind_of(schema):
    if "pattern" in schema:
        return "quantity"
    if "additionalProperties" in schema:
        return "map"
    return schema.get("type") or ("int-or-string" if "x-kubernetes-int-or-string" in schema else "any")


def child_schema(schema, name):
    """`None` is `[*]`."""
    if kind_of(schema) == "any":
        return UNTYPED
    return (
        schema["properties"][name]
        if kind_of(schema) == "object"
        else schema.get("items") or schema["additionalProperties"]
    )


def random_scalar(rng, schema):
    choices = {
        "string": _TEXTS,
        "integer": [0, 1, 2, -1],
        "number": [0, 1, 1.5],
        "boolean": [True, False],
        "quantity": _AMOUNTS,
        "int-or-string": [1, 2, "1", "a"],
        "any": [1, 1.5, "a", "ab", True],
    }
    return rng.choice(schema.get("enum") or choices[kind_of(schema)])


def random_value(rng, schema, depth=0):
    kind = kind_of(schema)
    if schema.get("nullable") and rng.random() < 0.15:
        return None
    if kind == "any" and depth < 2:
        inner = [random_value(rng, schema, depth + 1) for _ in range(2)]
        return rng.choice([inner, dict(zip(_KEYS, inner, strict=True)), {"a": inner[0]}, random_scalar(rng, schema)])
    if kind == "object":
        names = [name for name in schema["properties"] if name in schema.get("required", ()) or rng.random() < 0.8]
        return {name: random_value(rng, schema["properties"][name]) for name in names}
    if kind == "map":
        return {key: random_value(rng, child_schema(schema, None)) for key in _KEYS if rng.random() < 0.7}
    if kind == "array":
        return _distinct([random_value(rng, schema["items"]) for _ in range(rng.randint(0, 3))], schema)
    return random_scalar(rng, schema)


def _distinct(items, schema):
    """As the list's type demands. Equal items of an atomic list would leave it open which is which."""
    keys = schema.get("x-kubernetes-list-map-keys")
    return list({item[keys[0]] if keys else repr(item): item for item in items}.values())


def random_edit(rng, value, schema, path=()):
    """The value with one small change, most often along `path`."""
    kind = kind_of(schema)
    if not value or kind not in ("object", "map", "array"):
        return random_value(rng, schema)
    value = copy.copy(value)
    if kind == "array":
        index, action = rng.randrange(len(value)), rng.random()
        if action < 0.15:
            return value[::-1]
        if action < 0.3:
            return value[:index] + value[index + 1 :]
        if action < 0.45:
            return _distinct([*value, random_value(rng, schema["items"])], schema)
        value[index] = random_edit(rng, value[index], schema["items"], path[1:])
        return _distinct(value, schema)
    names = list(schema.get("properties", _KEYS))
    name = path[0] if path and path[0] in names and rng.random() < 0.85 else rng.choice(names)
    if name in value and name not in ("spec", *schema.get("required", ())) and rng.random() < 0.12:
        del value[name]
    else:
        value[name] = random_edit(rng, value.get(name), child_schema(schema, name), path[1:])
    return value


def random_path(rng, start=("spec",), stop=0.15, *, pairable=False):
    """A path and its schema. A `pairable` one enters only keyed lists and maps."""
    path, schema = tuple(start), schema_at(start)
    while True:
        kind = kind_of(schema)
        is_leaf = kind not in ("object", "map", "array", "any") or (
            kind == "any" and (len(path) > 3 or rng.random() < 0.4)
        )
        is_closed = pairable and (kind == "any" or (kind == "array" and "x-kubernetes-list-map-keys" not in schema))
        if is_leaf or is_closed or (len(path) > 1 and rng.random() < stop):
            return path, schema
        if kind == "object":
            names = [name for name in schema["properties"] if not (pairable and name in schema.get("required", ()))]
            name = rng.choices(names, [3 if name in ("disks", "pools", "routes") else 1 for name in names])[0]
        elif kind == "array" or (pairable and path[-1] == "pools"):
            name = None
        else:
            name = rng.choice(_KEYS if pairable else [None, None, *_KEYS])
        path, schema = (*path, name), child_schema(schema, name)


def schema_at(path):
    schema = WIDGET
    for name in path:
        schema = child_schema(schema, name)
    return schema


def random_comparison(rng, start=("spec",)):
    """Its `field` is a tuple until `as_written` spells it."""
    path, schema = random_path(rng, start)
    kind = kind_of(schema)
    choices = [{"required": True}, {"forbidden": True}] if path[-1] not in ("name", "path") else []
    if kind not in ("object", "map", "array"):
        values = [random_scalar(rng, schema) for _ in range(2)]
        choices += [{"equals": values[0]}, {"oneOf": values}, {"noneOf": values}]
    if kind in ("string", "int-or-string", "any"):
        globs = rng.sample(_GLOBS, rng.randint(1, 2))
        choices += [{"like": globs}, {"notLike": globs}, {"matches": rng.choice(_PATTERNS)}]
    if kind in ("integer", "number", "int-or-string", "any"):
        choices += [{"min": 1}, {"max": 1}, {"min": 0, "max": 1}]
    if kind == "quantity":
        choices += [{"min": rng.choice(_AMOUNTS)}, {"max": rng.choice(_AMOUNTS)}]
    if kind in ("array", "map", "any"):
        choices += [{"minItems": rng.randint(0, 2)}, {"maxItems": rng.randint(0, 2)}]
    if kind == "any" or (kind == "array" and schema["items"] == STRING):
        choices += [{"contains": "a"}]
    operators = rng.choice(choices)
    optional = {"optional": True} if "required" not in operators and rng.random() < 0.3 else {}
    return {"field": path, **operators, **optional}


def random_rule(rng):
    first = random_comparison(rng)
    path = first["field"]

    def nearby():
        return random_comparison(rng, path[: rng.randint(1, max(len(path) - 1, 1))])

    rule = {"anyOf": [first, nearby()]} if rng.random() < 0.25 else first
    if rng.random() < 0.4:
        rule = rule | {"when": [nearby() for _ in range(rng.randint(1, 2))]}
    return rule | ({"message": "No."} if rng.random() < 0.2 else {})


def random_mutability(rng):
    """The fields of a FieldMutability in which each `by` is one of the users ann and bob."""

    def by():
        return rng.choice([{}, {"by": {"users": ["ann"]}}, {"by": {"users": ["bob"]}}])

    frozen = ("spec",) if rng.random() < 0.25 else random_path(rng, stop=0.6, pairable=True)[0]
    starts = [frozen[: rng.choice([len(frozen), len(frozen), 1])] for _ in range(rng.randint(0, 3))]
    paths = dict.fromkeys(random_path(rng, start, pairable=True)[0] for start in starts)
    # A path that ends in [*] stands for its list or map; tables test that.
    frozen, *mutable = (path[:-1] if path[-1] is None else path for path in (frozen, *paths))
    holders = {path[:length] for path in (frozen, *mutable) for length in range(2, len(path) + 1)}
    lists = [path for path in sorted(holders, key=repr) if path[-1] in ("disks", "mounts", "zones", "pools")]
    return {
        "frozen": [frozen],
        "mutable": [{"field": path, **by()} for path in dict.fromkeys(mutable) if path != frozen],
        "items": [{"field": path, **by()} for path in lists if rng.random() < 0.4],
    }


def paths_in(value):
    if isinstance(value, tuple):
        return [value]
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [path for part in parts for path in paths_in(part)]


def as_written(value):
    """With each path as text."""
    if isinstance(value, tuple):
        return value[0] + "".join("[*]" if name is None else f'["{name}"]' for name in value[1:])
    if isinstance(value, dict):
        return {key: as_written(part) for key, part in value.items()}
    return [as_written(part) for part in value] if isinstance(value, list) else value


def random_widget(rng, name="w"):
    spec = random_value(rng, WIDGET["properties"]["spec"])
    return {"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": name}, "spec": spec}


def edited_widget(rng, widget, paths):
    for _ in range(rng.choice([1, 1, 2])):
        widget = random_edit(rng, widget, WIDGET, rng.choice(paths))
    return widget
