"""Draws the fields of a Policy, a FieldMutability or an Exception."""

from tests.language import expressions
from tests.language.conditions import CONTAINER, pairable_loops
from tests.language.draw_objects import UNTYPED_KEYS, value_of
from tests.language.draw_writes import NAMESPACES, USERS
from tests.language.kinds import ANNOTATIONS, CONTAINER_LISTS, EXEC, KINDS, LABELS, root_shape
from tests.language.mutability import real_paths
from tests.language.shapes import ALL, KEYS, LOOPING_ROOTS, Path, loops_of, struct

_GLOBS = ("a*", "*b", "*a*", "a.b", "a*b", "*", "b*\\", "é*", "1*", "ok/*")
_PATTERNS = ("a|ab", "a.b", "[a-z]*", "(?s).+", "[0-9]", "ok/.*")
_RANGES = ("10.0.0.0/8", "192.0.2.0/24", "2001:db8::/32")
_SELECTORS = (
    {"matchLabels": {"a": "a"}},
    {"matchExpressions": [{"key": "a", "operator": "DoesNotExist"}]},
    {"matchExpressions": [{"key": "a", "operator": "NotIn", "values": ["ab"]}]},
    {"matchExpressions": [{"key": "a", "operator": "In", "values": ["a", ""]}, {"key": "a", "operator": "Exists"}]},
)
# A rule on one of these as a whole would also read what `kinds` leaves out.
_PARTLY_KNOWN = {"metadata", "spec", "status", "template", "pod", "namespaceObject", "ports", "volumes", "hostPath"}
_PARTLY_KNOWN |= {*CONTAINER_LISTS, *LOOPING_ROOTS}


def _leaves(shape, path=()):
    if shape.is_scalar or shape.type == "any":
        return [path]
    names = shape.fields or ([ALL, shape.samples[0]] if shape.type == "map" else [ALL])
    return [leaf for name in names for leaf in _leaves(shape.child(name), (*path, name))]


def _without_nulls(value):
    if isinstance(value, dict):
        return {key: _without_nulls(each) for key, each in value.items() if each is not None}
    return [_without_nulls(each) for each in value] if isinstance(value, list) else value


def _conjuncts(condition):
    return [each for part in condition["allOf"] for each in _conjuncts(part)] if "allOf" in condition else [condition]


class Author:
    """Writes specs on one entry of KINDS. `features` are the parts of the language that it may use."""

    def __init__(self, dice, features, kinds):
        self.dice, self.features, self.kinds = dice, features, kinds
        self.kind = KINDS[kinds][0]
        self.shape = root_shape(self.kind)
        fields = {name: each for name, each in self.shape.fields.items() if name != "namespaceObject"}
        if len(KINDS[kinds]) > 1:
            shared = ("metadata",) if kinds == "*" else ("metadata", "pod", *LOOPING_ROOTS)
            fields = {name: each for name, each in fields.items() if name in shared}
        # Each field has one spelling, so that no two paths reach the same list without looking alike.
        aliases = [("pod", "spec", name) for name in CONTAINER_LISTS]
        if self.kind.pod is not None:
            aliases += [self.kind.pod] if self.kind.pod else [("spec",), ("pod", "metadata")]
        self.leaves = [
            leaf for leaf in _leaves(struct(fields)) if not any(leaf[: len(each)] == each for each in aliases)
        ]
        # A subresource writes one of these, and no schema says what is in the other.
        self.leaves += [leaf for leaf in self.leaves if leaf in (("spec", "replicas"), ("spec", "extra"))] * 3

    def uses(self, feature, percent):
        return feature in self.features and self.dice.chance(percent)

    def path(self, near=(), stop=30):
        start = near[: self.dice.pick(range(len(near), -1, -1))]
        leaves = [leaf for leaf in self.leaves if leaf[: len(start)] == tuple(start)] or self.leaves
        # Most mistakes need a list, so the path with more of them is taken.
        path = max(self.dice.some(leaves), key=lambda leaf: leaf.count(ALL))
        if self.dice.chance(stop):
            shorter = [path[:length] for length in range(len(path), 0, -1) if self._can_end(path[:length])]
            path = self.dice.pick(shorter)
        return Path(path)

    def _can_end(self, path):
        name = path[-2] if path[-1] == ALL else path[-1]
        if path == (*CONTAINER, "resources"):  # A pod's limits would fill in the operand's requests.
            return False
        return name not in _PARTLY_KNOWN or (path[-1] == ALL and name == "ports") or self.shape.at(path).is_scalar

    def field(self, near):
        path = self.path(near)
        while self.shape.at(path).type == "any" and len(path) < 4 and self.dice.chance(60):
            path = Path((*path, self.dice.pick((ALL, *UNTYPED_KEYS))))
        holder = self.shape.at(path[:-1])
        if holder.type == "map" and self.uses("keys", 20):
            return Path((*path[:-1], KEYS))
        if holder in (LABELS, ANNOTATIONS) and path[-2] != "nodeSelector" and self.uses("key-globs", 25):
            return Path((*path[:-1], "b.c/*"))
        return path

    def comparison(self, path):
        shape = self.shape.at(path)
        operators = self.dice.pick(self._operators(shape, path))
        comparison = {"field": path} | {name: self._operand(name, shape, path) for name in operators.split()}
        if "required" not in comparison and self.dice.chance(20):
            comparison["optional"] = True
        has_operand = any(isinstance(each, dict) and "$field" in each for each in comparison.values())
        if ALL in path[2 if path[0] in LOOPING_ROOTS else 0 :] and not has_operand and self.uses("some", 30):
            comparison[self.dice.pick(("some", "every"))] = True
        return comparison

    def _operators(self, shape, path):
        is_text = shape.type in ("string", "int-or-string", "any")
        is_list = shape.type == "list" and (shape.item.is_scalar or "contains" in self.features)
        table = {
            "required,forbidden": not shape.required and path[-1] != KEYS,
            "equals,oneOf,noneOf,noneOf": True,
            "like,notLike,matches,like notLike": is_text,
            "notMatches": is_text and "notMatches" in self.features,
            "within,within": "within" in self.features and any(str(each)[:3] == "10." for each in shape.samples),
            "min,max,min max": shape.type in ("integer", "number", "quantity", "int-or-string", "any"),
            "minItems,maxItems,minItems maxItems": shape.type in ("list", "map", "any"),
            "contains": is_list or shape.type == "any",
        }
        return [each for names, fits in table.items() if fits for each in names.split(",")]

    def _operand(self, operator, shape, path):
        dice = self.dice
        if operator in ("equals", "oneOf", "noneOf", "min", "max") and self.uses("$field", 25):
            reference = self._reference(operator, shape, path)
            if reference:
                return reference
        match operator:
            case "equals":
                return self._literal(shape)
            case "oneOf" | "noneOf":
                return [self._literal(shape) for _ in range(dice.pick((1, 2)))]
            case "like" | "notLike":
                return dice.some(_GLOBS)
            case "matches" | "notMatches":
                return dice.pick(_PATTERNS)
            case "within":
                return dice.some(_RANGES)
            case "min":
                return dice.pick((1, "500m") if shape.type == "quantity" else (1, 0))
            case "max":
                return dice.pick((1, "1k", "1Ki") if shape.type == "quantity" else (1, 2))
            case "minItems" | "maxItems":
                return dice.pick((1, 2) if operator == "maxItems" else (1, 0))
            case "contains" if shape.child(ALL).type == "struct":
                scalars = {name: each for name, each in shape.item.fields.items() if each.is_scalar}
                wanted = {name: scalars[name] for name in dice.some(list(scalars))} if scalars else {}
                found = {name: dice.pick([one for one in each.samples if one]) for name, each in wanted.items()}
                return found or self._literal(shape.item)
            case "contains":
                return dice.pick(shape.child(ALL).samples)
        return True

    def _literal(self, shape):
        if shape.is_scalar or shape.type == "any":
            return self.dice.pick(shape.samples)
        return _without_nulls(value_of(self.dice, shape.but(nullable=False)))

    def _reference(self, operator, shape, path):
        is_bound = operator in ("min", "max")
        if not shape.is_scalar or shape.type == "int-or-string":
            return None
        others = [
            leaf
            for leaf in self.leaves
            if leaf != path
            and self.shape.at(leaf).type == shape.type
            and (operator.endswith("Of") or set(loops_of(leaf)) <= set(loops_of(path)))
            and (leaf[0] not in LOOPING_ROOTS or leaf[0] == path[0])
        ]
        if (is_bound or shape.type == "string") and self.uses("namespaceObject", 30):
            others = [("namespaceObject", "metadata", "annotations", "a")]
        if not others:
            return None
        reference = {"$field": Path(self.dice.pick(others))}
        if is_bound and self.dice.chance(30):
            reference["times"] = 2
        elif set(loops_of(reference["$field"])) <= set(loops_of(path)) and self.dice.chance(30):
            reference["default"] = 1 if is_bound else self.dice.pick(shape.samples)
        return reference

    def condition(self, near, depth=0):
        if depth < 2 and self.dice.chance(15):
            joint = "allOf" if self.uses("allOf", 50) else "anyOf"
            return {joint: [self.condition(near, depth + 1) for _ in range(2)]}
        if self.kind is not EXEC and self.uses("cel-conditions", 5):
            return {"cel": self.dice.pick(list(expressions.ON_ANY_OBJECT))}
        if self.uses("namespaceObject", 10):
            return self.comparison(Path(("namespaceObject", "metadata", "labels", "a")))
        return self.comparison(self.field(near))

    def _excuse(self, rule, near):
        """Under `unless`, a [*] is the rule's own or says `some` or `every`."""
        condition = self.condition(near, depth=1)
        if all(set(pairable_loops(condition)) <= set(pairable_loops(part)) for part in _conjuncts(rule)):
            return condition
        return self.comparison(Path(next(leaf for leaf in self.leaves if not loops_of(leaf))))

    def _demand(self, path):
        dice, has_pod = self.dice, "container" in self.shape.fields
        match dice.pick(("field",) * 5 + ("anyOf", "anyOf", "immutable", "immutable", "cel")):
            case "anyOf":
                alternatives = [self.comparison(path), *(self.condition(path, 1) for _ in range(dice.pick((1, 1, 2))))]
                return {"allOf" if self.uses("allOf", 15) else "anyOf": alternatives}
            case "immutable" if self.kind is not EXEC and path[-1] != KEYS and path[0] != "deviceRequest":
                rest = self.comparison(path) if dice.chance(20) else {"optional": True} if dice.chance(25) else {}
                return {"field": path, "immutable": True} | ({} if rest.keys() & {"some", "every"} else rest)
            case "cel" if has_pod and self.uses("each", 50):
                return {"cel": dice.pick(list(expressions.ON_A_CONTAINER)), "each": "container"}
            case "cel" if self.kind is not EXEC:
                return {"cel": dice.pick([*expressions.ON_ANY_OBJECT, *(expressions.ON_A_POD if has_pod else ())])}
        return self.comparison(path)

    def rule(self, name):
        path = self.field(())
        rule = {"name": name} | self._demand(path)
        if self.dice.chance(45):
            rule["when"] = [self.condition(path) for _ in range(self.dice.pick((1, 1, 2)))]
        if self.uses("unless", 25):
            rule["unless"] = [self._excuse(rule, path) for _ in range(self.dice.pick((1, 1, 2)))]
        if "immutable" not in rule and self.kind is not EXEC and self.uses("onUpdate", 10):
            rule["onUpdate"] = "always"
        if self.uses("enforcement", 15):
            rule["enforcement"] = self.dice.pick(("warn", "audit"))
        if self.uses("help", 10):
            rule["help"] = "Ask 'us' at https://example.com/?a=\"b\""
        return rule | ({"message": "No."} if self.dice.chance(15) else {})

    def _subjects(self):
        return {"users": [self.dice.pick(USERS)]}

    def _common(self):
        fields = {"exempt": self._subjects()} if self.dice.chance(5) else {}
        if self.uses("namespaces", 10):
            names = (*NAMESPACES, *(("shop-*", "*-test") if "namespace-globs" in self.features else ()))
            fields["namespaces"] = {
                key: self.dice.pick(_SELECTORS) if key == "selector" else self.dice.some(names)
                for key in self.dice.some(("names", "exclude", "selector"))
            }
        return fields

    def policy(self):
        dice, match = self.dice, {"kinds": [self.kinds]}
        rules = [self.rule(name) for name in ("one", "two", "three")[: dice.pick((1, 2, 3))]]
        if self.kind is not EXEC and dice.chance(15):
            match["selector"] = dice.pick(_SELECTORS)
        if self.kind is not EXEC and dice.chance(15):
            has_immutable = any("immutable" in rule for rule in rules)
            operations = dice.some(("DELETE", "CREATE", "UPDATE"), 3)
            match["operations"] = list(dict.fromkeys(operations + ["UPDATE"] * has_immutable))
        if "scale" in self.kind.subresources and dice.chance(25):
            match["blindScale"] = dice.pick(("skip", "enforce"))
        if self.uses("callers", 10):
            match["callers"] = self._subjects()
        return {"match": match, "rules": rules} | self._common()

    def exception(self, name, rules):
        dice = self.dice
        rule = dice.pick([None, *rules])
        limits = {"names": ["web", "d*"], "selector": _SELECTORS}
        if "pod" in self.shape.fields and self.kinds != "*":
            limits["serviceAccountNames"] = ["agent", "default"]
            if CONTAINER in pairable_loops(rule or rules[0]):
                limits |= {"containers": ["app", "a*"], "images": ["bad/*", "*/a:1"]}
        chosen = {key: dice.pick(limits[key]) for key in limits if dice.chance(30)}
        return {
            "reason": "A test.",
            "rules": [f"{name}/{rule['name'] if rule else '*'}"],
            "namespaces": [dice.pick(("shop-*", "*", "team"))],
        } | {key: each if key == "selector" else [each] for key, each in chosen.items()}

    def mutability(self):
        dice = self.dice
        first = self.path(stop=70)
        is_whole = "spec" in self.shape.fields and first[0] != "metadata" and dice.chance(25)
        frozen = [Path(("spec",)) if is_whole else first] if dice.chance(85) else []
        frozen += [self.path(first)] if dice.chance(15) else []
        frozen = [Path(path[:-1]) if path[-1] == ALL else path for path in frozen]
        paths = [self.path(first, stop=35) for _ in range(dice.pick((1, 0, 2, 3)) or not frozen)]
        taken = {path[:-1] if path[-1] == ALL else path: path for path in paths if not self._is_key(path)}
        mutable = [self._mutable(path) for whole, path in taken.items() if whole not in frozen]
        holders = {tuple(path[:length]) for path in (first, *paths) for length in range(1, len(path) + 1)}
        lists = [
            Path(real_paths((*path, ALL, "name"), self.kind)[0][:-2] if path == CONTAINER[:1] else path)
            for path in sorted(holders)
            if self.shape.at(path).type in ("list", "map")
        ]
        items = [{"field": path} | self._by() for path in lists if dice.chance(25)]
        fields = {"frozen": list(dict.fromkeys(frozen)), "mutable": mutable, "items": items}
        restricts = frozen or any(len(entry) > 1 for entry in mutable + items)
        if dice.chance(10) or not restricts:
            fields["creators"] = self._subjects()
        return {"kind": self.kinds} | {name: each for name, each in fields.items() if each} | self._common()

    def _is_key(self, path):
        return len(path) > 2 and path[-2] == ALL and path[-1] in self.shape.at(path[:-2]).keys

    def _by(self):
        return {"by": self._subjects()} if self.dice.chance(70) else {}

    def _mutable(self, path):
        entry, shape = {"field": path} | self._by(), self.shape.at(path)
        if shape.type in ("integer", "quantity") and self.dice.chance(40):
            entry |= dict.fromkeys(self.dice.some(("min", "max")), 1)
        if shape.is_scalar and path[-1] != ALL and self.uses("required", 20):
            entry["required"] = True
        if shape.is_scalar and "by" in entry and self.uses("onCreate", 25):
            entry["onCreate"] = True
        return entry
