import pytest

from tests.lint.policies import findings, marked, policy

ELSEWHERE = ("unchecked-containers", "unmatched-subresource")
EACH = "object.spec.containers.all(c, {})".format
CPU = "c.resources.?limits.?cpu.orValue('0')"

IMPOSSIBLE = {
    "a kind": ("object.kind != 'Cronjob'", "warning impossible-value", '"CronJob"'),
    "a resource for a kind, in a list": ("object.kind in ['Job', 'pods']", "warning impossible-value", '"Pod"'),
    "a kind in a loop": ("['Deploymnt'].all(k, object.kind != k)", "warning impossible-value", '"Deployment"'),
    "a kind for a resource": ("request.resource.resource == 'Pod'", "warning impossible-value", '"pods"'),
    "an operation": ("request.operation == 'Create'", "warning impossible-value", '"CREATE"'),
    "an enum": (EACH("c.imagePullPolicy != 'never'"), "warning impossible-value", '"Never"'),
    "a quantity": ("quantity('1GB').isInteger()", "error impossible-value", "500Mi"),
    "a boolean in quotes": ("object.spec.?hostPID.orValue(false) != 'true'", "warning type-mismatch", "bool"),
    "a quantity as a number": (EACH(f"{CPU} <= 2"), "error type-mismatch", "quantity("),
    "a quantity that is still a string": (EACH(f"{CPU}.isLessThan(quantity('2'))"), "error type-mismatch", "quantity("),
    "a list as a string": (EACH("!has(c.args) || !c.args.contains('sh')"), "error type-mismatch", "use in"),
}


@pytest.mark.parametrize(("expression", "kind", "hint"), IMPOSSIBLE.values(), ids=IMPOSSIBLE.keys())
def test_an_operand_that_cannot_be(expression, kind, hint):
    [finding] = findings(policy("pods", expression), ignoring=ELSEWHERE)
    assert f"{finding.severity} {finding.code}" == kind
    assert hint in finding.hint


def test_the_item_of_a_list_is_marked():
    [finding] = findings(policy("pods", "object.kind in ['Pod', 'Cronjob', 'Job']"))
    assert "Cronjob" in marked(finding)
    assert "Pod" not in marked(finding)


POSSIBLE = {
    "a custom kind": "object.kind != 'DeploymentConfig'",
    "a default that stands for absence": "object.spec.securityContext.?seccompProfile.?type.orValue('none') != 'none'",
    "numbers of two types": "object.spec.priority < 1.5 && object.spec.priority != 2.0",
    "an int or a string": EACH("c.?livenessProbe.?httpGet.?port.orValue(0) != 'ssh'"),
    "a test of the type": EACH(f"type({CPU}) != int || {CPU} <= 2"),
    "the keys of a map that is built": "object.spec.containers.transformMap(i, c, c.name).all(i, i < 3)",
    "what optMap makes": "object.spec.?nodeName.optMap(name, size(name)).orValue(0) < 5",
    "optionals": "object.spec.?nodeName == optional.of('a')",
}


@pytest.mark.parametrize("expression", POSSIBLE.values(), ids=POSSIBLE.keys())
def test_no_false_alarm(expression):
    assert findings(policy("pods", f"({expression}) && !has(object.spec.hostPID)"), ignoring=ELSEWHERE) == []
