"""What a Mutation means, in plain Python: docs/mutation.md. Of vapc it uses only the server's defaulting.

A path is a tuple. It may start with `pod` or `container`, and EACH in it is `[*]`.
"""

import copy
from fnmatch import fnmatchcase

from vapc.source import Document

EACH = None
POD_PATHS = {"Pod": (), "Deployment": ("spec", "template"), "CronJob": ("spec", "jobTemplate", "spec", "template")}
LIST_KEYS = {"env": ("name",), "initContainers": ("name",), "ports": ("port", "protocol")}


def admitted(rules, obj, old, preparer, namespace):
    """The object after the stock plugins and the rules, both of which run twice."""
    draft = preparer.decode(Document.of(obj), old and Document.of(old))
    template = POD_PATHS.get(obj["kind"])
    only_of_templates = all(is_in_template(rule, template) for rule in rules)
    for _ in range(2):
        preparer.run_plugins(draft)
        is_new = may_change_template(draft, template)
        for rule in rules if not (old and obj["kind"] == "Pod") else ():
            is_new = is_new if only_of_templates else may_change_template(draft, template)
            if is_new or not is_in_template(rule, template):
                changed = _Rule(rule, draft.object, template, namespace, preparer).result()
                draft.object = decoded(changed, preparer)
    preparer.apply_strategy(draft)
    return draft.object


def decoded(obj, preparer):
    """With the server's defaults, and the metadata that it had."""
    result = preparer.decode(Document.of(obj)).object
    kept = ("uid", "creationTimestamp", "resourceVersion", "generation")
    result["metadata"] |= {name: obj["metadata"][name] for name in kept if name in obj["metadata"]}
    return result


def is_in_template(rule, template):
    return bool(template) and rule["field"][0] in ("pod", "container")


def may_change_template(draft, template):
    return not (template and draft.old_object) or at(draft.object, template) != at(draft.old_object, template)


def at(value, steps):
    for step in steps:
        is_there = isinstance(value, dict) or (isinstance(value, list) and isinstance(step, int))
        value = (value.get(step) if isinstance(value, dict) else value[step]) if is_there else None
    return value


def is_same(one, other):
    return one == other and isinstance(one, bool) == isinstance(other, bool)


class _Rule:
    """Decides on the object as it was before the rule, and changes a copy."""

    def __init__(self, rule, obj, template, namespace, preparer):
        self.rule, self.obj, self.template, self.preparer = rule, obj, template, preparer
        self.roots = obj | {"namespaceObject": namespace}

    def result(self):
        changed = copy.deepcopy(self.obj)
        # Backwards, so that removing an item does not move the next one that is to go.
        for place, items in reversed(list(self.places(self.rule["field"], {}))):
            when, unless = self.rule.get("when", []), self.rule.get("unless", [])
            is_excused = unless and all(self.holds(each, items) for each in unless)
            if all(self.holds(each, items) for each in when) and not is_excused:
                self.change(changed, place, items)
        return changed

    def places(self, path, items):
        """Where the path leads, and the item that it is at in each loop. `items` has those that are chosen already."""
        if path[0] == "container":
            lists = [(*self.template, "spec", name) for name in ("containers", "initContainers")]
            starts = [(*each, index) for each in lists for index in range(len(at(self.obj, each) or ()))]
            found = [(each, items | {path[:1]: each}) for each in starts if items.get(path[:1], each) == each]
        else:
            found = [(self.template if path[0] == "pod" else path[:1], items)]
        for length, step in enumerate(path[1:], start=2):
            found = [inner for place, its in found for inner in self.step(place, its, step, path[:length])]
        return found

    def step(self, place, items, step, loop):
        if step is not EACH:
            return [((*place, step), items)]
        holder = at(self.roots, place)
        keys = holder if isinstance(holder, dict) else range(len(holder)) if isinstance(holder, list) else ()
        inner = [(*place, key) for key in keys]
        return [(each, items | {loop: each}) for each in inner if items.get(loop, each) == each]

    def holds(self, condition, items):
        values = [at(self.roots, place) for place, _ in self.places(condition["field"], items)]
        if "some" in condition:
            values = [at(self.roots, place) for place, _ in self.places(condition["field"], {})]
        tests = {
            "required": lambda value: value is not None,
            "forbidden": lambda value: value is None,
            "equals": lambda value: is_same(value, condition["equals"]),
            "noneOf": lambda value: not any(is_same(value, each) for each in condition["noneOf"]),
            "like": lambda value: isinstance(value, str) and fnmatchcase(value, condition["like"]),
        }
        [test] = [tests[name] for name in condition if name in tests]
        return (any if "some" in condition else all)(map(test, values))

    def change(self, changed, place, items):
        rule, found = self.rule, at(self.obj, place)
        if "remove" in rule:
            if found is not None:
                del at(changed, place[:-1])[place[-1]]
        elif "replacePrefix" in rule:
            self.put(changed, place, with_new_prefix(found, rule["replacePrefix"]) if isinstance(found, str) else None)
        elif "add" in rule:
            if (found is None or isinstance(found, list)) and not self.has_item(place, found or []):
                self.put(changed, place, [*(found or []), rule["add"]])
        elif "set" in rule or found is None:
            self.put(changed, place, self.value(rule.get("set", rule.get("default")), items))

    def value(self, operand, items):
        if not (isinstance(operand, dict) and "$field" in operand):
            return operand
        [(place, _)] = self.places(operand["$field"], items)
        found = at(self.roots, place)
        return operand.get("default") if found is None else found

    def has_item(self, place, present):
        alone = copy.deepcopy(self.obj)
        self.put(alone, place, [self.rule["add"]])
        item = at(decoded(alone, self.preparer), (*place, 0)) if at(alone, place) else self.rule["add"]
        if keys := LIST_KEYS.get(place[-1]):
            return any(all(each.get(key) == item[key] for key in keys) for each in present)
        return any(is_same(each, item) for each in present)

    def put(self, holder, place, value):
        """An untyped value that is no map has no fields."""
        parents = (at(holder, place[:length]) for length in range(len(place)) if isinstance(place[length], str))
        if value is None or any(each is not None and not isinstance(each, dict) for each in parents):
            return
        for step in place[:-1]:
            if isinstance(step, str) and holder.get(step) is None:
                holder[step] = {}
            holder = holder[step]
        holder[place[-1]] = copy.deepcopy(value)


def with_new_prefix(text, replacements):
    """A text that starts with a replacement has been changed before, unless a longer key says otherwise."""
    old = max((key for key in replacements if text.startswith(key)), key=len, default=None)
    if old is None or any(text.startswith(new) and len(new) > len(old) for new in replacements.values()):
        return None
    new = replacements[old] + text[len(old) :]
    return None if new.startswith(old) and len(replacements[old]) < len(old) else new
