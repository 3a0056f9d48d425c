import pytest

from vapc.diagnostics import nearest

OPPOSITES = [
    ("notEquals", "equals"),
    ("mutable", "immutable"),
    ("include", "exclude"),
    ("runAsRoot", "runAsNonRoot"),
    ("unprivileged", "privileged"),
    ("disallow", "allow"),
    ("minDevices", "maxDevices"),
]


@pytest.mark.parametrize(("one", "other"), OPPOSITES)
def test_a_hint_never_names_the_opposite(one, other):
    assert (nearest(one, [other]), nearest(other, [one])) == (None, None)
    assert nearest(other[:-1], [other]) == other
