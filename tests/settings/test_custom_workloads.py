"""`podTemplates`: custom kinds that hold a pod."""

import pytest

from tests.settings.files import deployment, policy, project, rollout, rollout_crd, suite, write

TEMPLATES = "cluster: [crd.yaml]\npodTemplates: {example.com/Rollout: spec.template}\n"
UNTYPED = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
RULES = [
    "{field: container.image, like: 'ok/*'}",
    "{field: 'pod.spec.containers[*].image', like: 'ok/*'}",
    "{cel: \"containers.all(c, c.?image.orValue('').startsWith('ok/'))\"}",
]


@pytest.mark.parametrize("template", [None, UNTYPED], ids=["typed", "untyped"])
@pytest.mark.parametrize("kind", ["AnyPod", "Rollout"])
@pytest.mark.parametrize("rule", RULES)
def test_a_custom_kind_is_covered(vapc, rule, kind, template):
    project(TEMPLATES)
    write("crd.yaml", rollout_crd(template))
    policy(rule, kind=kind)
    good, bare = rollout("ok/a"), rollout("") | {"spec": {}}
    suite(
        {"object": good, "expect": "allow"},
        {"object": bare, "expect": "allow"},
        {"oldObject": good, "set": {"container.image": "bad/a"}, "expect": {"verdict": "deny", "message": "ok/"}},
        {"object": deployment(), "expect": "deny" if kind == "AnyPod" else "allow"},
    )
    result = vapc("test")
    assert result.exit_code == 0, result.output


MISTAKES = {
    "no CRD": (TEMPLATES.replace("cluster: [crd.yaml]", ""), "vapc.yaml:4:16: error[needs-cluster]"),
    "a misspelt kind": (TEMPLATES.replace("Rollout", "Rolout"), 'did you mean "example.com/Rollout"?'),
    "a wrong path": (TEMPLATES.replace(".template", ".template.spec"), "vapc.yaml:4:37: error[unknown-field]"),
}


@pytest.mark.parametrize(("text", "said"), MISTAKES.values(), ids=MISTAKES.keys())
def test_a_template_that_cannot_be_covered_is_an_error(vapc, text, said):
    project(text)
    write("crd.yaml", rollout_crd())
    policy(RULES[0], kind="AnyPod")
    result = vapc("compile")
    assert (result.exit_code, said in result.stderr) == (2, True), result.stderr
