"""Large specs on large objects stay within the server's limits on cost and length."""

import random
import string

import pytest

from tests.lowering.case_objects import container, create, deployment, env, update
from tests.support.specs import manifests_of, spec
from vapc.admission import Admission, Cluster
from vapc.releases import DEFAULT
from vapc.source import Document, dump_yaml


def policy(*rules):
    return spec("Policy", {"match": {"kinds": ["AnyPod"]}, "rules": list(rules)}, "pods")


def verdicts(specs, *requests):
    admission = Admission([*map(Document.of, manifests_of(*specs))], Cluster(DEFAULT, []))
    decisions = [admission.decide(request) for request in requests]
    assert [each.message[-200:] for decision in decisions for each in decision.violations if each.is_error] == []
    return [decision.verdict for decision in decisions]


@pytest.mark.parametrize("operator", ["like", "notLike"])
@pytest.mark.parametrize("form", ["{}*", "*{}", "*{}*", "X*{}*Y", "{}"])
def test_300_globs_on_1000_variables(operator, form):
    chance = random.Random(0)
    words = ["".join(chance.choices(string.ascii_uppercase, k=chance.randint(5, 14))) for _ in range(300)]
    fitting = [form.replace("*", "_X_").format(word) for word in words[250:]]
    other = [f"some_other_variable_{number}" for number in range(50)]
    good, bad = (fitting, other) if operator == "like" else (other, fitting)

    def with_names(names):
        return deployment(*(container(f"c{number}", env=env(**dict.fromkeys(names, "1"))) for number in range(20)))

    rule = {"field": "container.env[*].name", operator: [form.format(word) for word in words]}
    requests = (
        create(with_names(good)),
        create(with_names([*good[1:], bad[0]])),
        update(with_names(bad), with_names(bad)),
    )
    assert verdicts([policy(rule)], *requests) == ["allow", "deny", "allow"]


@pytest.mark.parametrize("limit", ["containers", "serviceAccountNames"])
def test_200_exceptions_on_50_containers(limit):
    rules = [{"name": f"r{number}", "field": "container.image", "like": f"ok{number}/*"} for number in range(15)]
    rules.append({"name": "env", "field": "container.env[*].value", "equals": "good"})
    exceptions = [
        spec(
            "Exception",
            {"reason": "It must.", "rules": ["pods/*"], "namespaces": ["def*"], limit: [f"c{number}"]},
            f"e{number:03}",
        )
        for number in range(200)
    ]

    def crowd(first, **fields):
        variables = env(**{f"V{number}": "bad" for number in range(20)})
        containers = (container(f"c{number}", "bad/app", env=variables) for number in range(first, first + 50))
        return deployment(*containers, serviceAccountName=f"c{first + 49}", **fields)

    requests = create(crowd(150)), create(crowd(151)), update(crowd(300), crowd(300, replicas=2))
    assert verdicts([policy(*rules), *exceptions], *requests) == ["allow", "deny", "allow"]


@pytest.mark.parametrize(
    "rule",
    [
        {"field": "container.env[*].name", "equals": "TZ", "some": True},
        {"field": "container.name", "oneOf": {"$field": "container.env[*].name"}},
        {"field": "pod.metadata.labels[*]", "oneOf": {"$field": "container.env[*].name"}},
    ],
)
def test_old_fault_in_a_set_of_values_outlasts_an_edit_of_50_containers(rule):
    def with_values(value):
        variables = env(**{f"V{number}": value for number in range(50)})
        return deployment(*(container(f"c{number}", env=variables) for number in range(50)))

    old, new = with_values("a"), with_values("b")
    assert verdicts([policy(rule)], create(old), update(old, new)) == ["deny", "allow"]


def nested(depth):
    test = "c.workingDir == 'a'"
    for number in range(depth):
        test = f"({test} ? c.securityContext.runAsUser == {number} : c.workingDir == 'b')"
    return f"containers.exists(c, {test})"


def chained(length):
    return " && ".join(f"pod.metadata.labels.k{number} == 'x'" for number in range(length))


@pytest.mark.parametrize(("expression", "size"), [(nested, 8), (chained, 100)])
def test_output_grows_no_faster_than_the_expression(expression, size):
    small, large = (len(dump_yaml(manifests_of(policy({"cel": expression(each)})))) for each in (size, 4 * size))
    assert large < 5 * small
