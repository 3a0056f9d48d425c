"""What tools read from a checked expression."""

from collections import UserDict

import pytest

from vapc.cel import CompileError
from vapc.cel.checker import check
from vapc.cel.engine import Environment
from vapc.cel.syntax import Macro, walk
from vapc.cel.types import INT, STRING, ListOf, MapOf, ObjectType
from vapc.releases import DEFAULT


class TreeFields(UserDict):
    """The fields of a type that holds itself, made on demand."""

    def __getitem__(self, name):
        return ListOf(ObjectType("Tree", self)) if name == "children" else super().__getitem__(name)


TREE = ObjectType("Tree", TreeFields(children=None, size=INT, labels=MapOf(STRING, STRING)))
ENVIRONMENT = Environment(DEFAULT, {"object": TREE})


@pytest.mark.parametrize(
    ("source", "written"),
    [
        ("object.children[0].children.map(c, c.size)", "list(int)"),
        ("object.?labels.team", "optional_type(string)"),
        ("object.labels.transformMap(k, v, size(v))", "map(string, int)"),
        ("object.?children.optMap(c, c[0])", "optional_type(Tree)"),
        ("[]", "list(dyn)"),
    ],
)
def test_a_schemas_types_flow_through_an_expression(source, written):
    assert str(check(source, ENVIRONMENT).result_type) == written


def test_an_unknown_field_is_found_inside_has_and_macros():
    source = "object.children.all(c, has(c.lables) && c.size == 'a')"
    with pytest.raises(CompileError) as refusal:
        check(source, ENVIRONMENT)
    assert [(problem.message, problem.hint) for problem in refusal.value.problems] == [
        ("undefined field 'lables'", 'did you mean "labels"?'),
        ("found no matching overload for '_==_' applied to '(int, string)'", None),
    ]


def test_nodes_keep_their_text_and_macros_their_variables():
    source = "(object).children.exists(c, (c.size + 1) > 2)"
    checked = check(source, ENVIRONMENT)
    texts = [source[node.span.start : node.span.end] for node in walk(checked.root)]
    assert texts[:5] == [source, "(object).children", "object", "(c.size + 1) > 2", "c.size + 1"]
    assert isinstance(checked.root, Macro)
    assert [(each.name, checked.types[each]) for each in checked.root.variables] == [("c", TREE)]
