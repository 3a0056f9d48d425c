import pytest

from vapc.cel.engine import Environment, load_engine
from vapc.cel.types import DYN
from vapc.releases import DEFAULT

ENVIRONMENT = Environment(DEFAULT, {"object": DYN})
OBJECT = {"replicas": 7, "name": "web", "empty": [], "ports": [{"port": 80}, {"port": 22}, {}], "long": "x" * 500}

EXPLAINED = {
    "the operands of a comparison": ("object.replicas <= 5", ["object.replicas = 7"]),
    "only the term of && that is false": ("object.name == 'web' && object.replicas < 5", ["object.replicas = 7"]),
    "every term of ||, each value once": (
        "object.name == 'a' || object.name == 'b' || has(object.x)",
        ['object.name = "web"', "has(object.x) = false"],
    ),
    "what made a negated part true": ("!(object.replicas < 0 || object.name == 'web')", ['object.name = "web"']),
    "the branch that was taken": (
        "object.name == 'db' ? object.absent : object.replicas == 1",
        ['object.name = "web"', "object.replicas = 7"],
    ),
    "the item that failed all": (
        "object.ports.all(p, p.port != 22)",
        ['p (item 1 of object.ports) = {"port": 22}', "p.port = 22"],
    ),
    "the item that satisfied exists": (
        "!object.ports.exists(i, p, p.port == 22)",
        ['i, p (item 1 of object.ports) = 1, {"port": 22}', "p.port = 22"],
    ),
    "an empty list under exists": ("object.empty.exists(x, x)", ["object.empty = []"]),
    "a default that was used": ("object.?limit.orValue(0) > 1", ["object.?limit = absent"]),
    "what was counted": ("size(object.empty) > 0", ["size(object.empty) = 0", "object.empty = []"]),
    "the part that fails": (
        "object.ports.all(p, p.port > 0)",
        ["p (item 2 of object.ports) = {}", "p.port = error: no such key: port"],
    ),
    "what a failing call was given": (
        "int(object.name) > 0",
        ["int(object.name) = error: type conversion error from 'string' to 'int'", 'object.name = "web"'],
    ),
    "a long value is cut": ("object.long == ''", [f'object.long = "{"x" * 120}"...']),
    "a constant needs no explanation": ("false", []),
}


@pytest.mark.parametrize(("source", "lines"), EXPLAINED.values(), ids=EXPLAINED)
def test_shows_the_values_that_decided(source, lines):
    observations = load_engine().compile(source, ENVIRONMENT).explain({"object": OBJECT})
    assert [f"{each.expression} = {each.value}" for each in observations] == lines
