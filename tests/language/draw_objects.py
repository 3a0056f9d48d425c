"""Draws objects and edits. Most of what they hold is what the spec reads, so a small case can still be a hard one."""

from functools import cache

from hypothesis import strategies as st

from tests.language.items import is_identical
from tests.language.shapes import ALL, is_loop, stored

UNTYPED_KEYS = ("a", "b.c/d")


@cache
def _below(count):
    return st.integers(0, count - 1)


class Dice:
    """A case shrinks towards the first of each choice, and towards no chance taken."""

    def __init__(self, draw):
        self._draw = draw

    def pick(self, choices):
        return choices[self._draw(_below(len(choices))) if len(choices) > 1 else 0]

    def chance(self, percent):
        return self._draw(_below(20)) >= 20 - percent // 5

    def some(self, choices, most=2):
        """At least one, and none twice."""
        return list(dict.fromkeys(self.pick(choices) for _ in range(self.pick(range(1, most + 1)))))


def _inside(paths, name):
    """What is read of one part. An empty path is all of it."""
    return [path[1:] for path in paths if not path or path[0] == name or is_loop(path[0])]


def value_of(dice, shape, paths=((),), depth=0):
    if shape.nullable and dice.chance(10):
        return None
    match shape.type:
        case "struct":
            stray = dice.pick(list(shape.fields)) if dice.chance(25) else None
            names = [
                name
                for name, inner in shape.fields.items()
                if inner.required
                or name == stray
                or (_inside(paths, name) and dice.chance(40 if all(not path for path in paths) else 80))
            ]
            return {name: value_of(dice, shape.fields[name], _inside(paths, name)) for name in names}
        case "map":
            keys = [key for key in shape.samples if dice.chance(70 if _inside(paths, key) else 15)]
            return {key: value_of(dice, shape.item, _inside(paths, key)) for key in keys}
        case "list":
            count = max(dice.pick((0, 1, 1, 2, 2, 3) if paths else (0, 1)), shape.required)
            return _valid([value_of(dice, shape.item, _inside(paths, ALL)) for _ in range(count)], shape, dice)
        case "any" if depth < 2 and dice.chance(60):
            inner = [value_of(dice, shape, depth=depth + 1) for _ in range(dice.pick((1, 2)))]
            return dice.pick([dict(zip(UNTYPED_KEYS, inner, strict=False)), inner])
    return dice.pick(shape.samples)


def _valid(items, shape, dice):
    """Without an item twice, unless the list allows that, and then seldom."""

    def identity(item):
        whole = stored(item, shape.item)
        return [whole[key] for key in shape.keys] if shape.keys else whole

    kept = []
    for item in items:
        is_copy = any(is_identical(identity(item), identity(other)) for other in kept)
        if not is_copy or (not shape.keys and not shape.is_set and dice.chance(15)):
            kept.append(item)
    return kept


def edited(dice, value, shape, path, paths):
    """The value with one small change, most often along `path`."""
    if not value or not isinstance(value, dict | list):
        return value_of(dice, shape, paths)
    if isinstance(value, list):
        return _edited_list(dice, value, shape, path, _inside(paths, ALL))
    names = list(shape.fields or (UNTYPED_KEYS if shape.type == "any" else shape.samples))
    name = path[0] if path and path[0] in names and not dice.chance(10) else dice.pick(names)
    inner = shape.child(name)
    if name in value and not inner.required and dice.chance(15):
        return {key: each for key, each in value.items() if key != name}
    return value | {name: edited(dice, value.get(name), inner, path[1:], _inside(paths, name))}


def _edited_list(dice, items, shape, path, paths):
    items, item_shape = list(items), shape.child(ALL)
    index = dice.pick(range(len(items)))
    match dice.pick(("edit", "edit", "edit", "append", "insert", "remove", "reverse")):
        case "edit":
            items[index] = edited(dice, items[index], item_shape, path[1:], paths)
        case "append":
            items.append(value_of(dice, item_shape, paths))
        case "insert":
            items.insert(index, value_of(dice, item_shape, paths))
        case "remove" if len(items) > shape.required:
            del items[index]
        case "reverse":
            items.reverse()
    return items if shape.type == "any" else _valid(items, shape, dice)


def planted(dice, value, shape, path, wanted):
    """With an operand of the spec at its path, if the path leads that far. Chance alone seldom hits a whole one."""
    if not path:
        return wanted if wanted or not shape.required else value
    if not value or shape.type == "any":
        return value
    if isinstance(value, list):
        return _valid([planted(dice, value[0], shape.item, path[1:], wanted), *value[1:]], shape, dice)
    name = next(iter(value)) if is_loop(path[0]) else path[0]
    inner = planted(dice, value.get(name), shape.child(name), path[1:], wanted)
    return value if inner is None else value | {name: inner}
