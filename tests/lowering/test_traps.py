"""Specs that do not mean what they seem to. Each gets one warning, and none once its hint is followed."""

import pytest

from tests.support.specs import spec
from vapc.lowering import compile_specs
from vapc.releases import DEFAULT
from vapc.source import Document

SECRETS = {"field": "rules[*].resources[*]", "oneOf": ["secrets"]}
NO_LIST = {"field": "rules[*].verbs[*]", "noneOf": ["list"]}
NOT_BOB = {"cel": "request.userInfo.username != 'bob'"}
LOCKED = [{"field": "metadata.labels.locked", "required": True}]
TIER = {"field": "metadata.labels.tier", "by": {"groups": ["platform"]}}
LIMITS = "container.resources.limits"
PORTS = {"kind": "Service", "frozen": ["spec.ports"]}


def policy(kind, rule):
    return spec("Policy", {"match": {"kinds": [kind]}, "rules": [rule]})


def each(test):
    return {"each": "container", "cel": test}


# The code, the spec, and the spec as the hint has it.
TRAPS = {
    "every item under when": (
        "unpaired-items",
        policy("Role", NO_LIST | {"when": [SECRETS]}),
        policy("Role", NO_LIST | {"when": [SECRETS | {"some": True}]}),
    ),
    "a rule on the user": (
        "never-refuses",
        policy("ConfigMap", NOT_BOB),
        policy("ConfigMap", NOT_BOB | {"onUpdate": "always"}),
    ),
    "exactly": (
        "missed-alternatives",
        policy("ResourceClaim", {"field": "spec.devices.requests[*].exactly.deviceClassName", "noneOf": ["h100"]}),
        policy("AnyClaim", {"field": "deviceRequest.deviceClassName", "noneOf": ["h100"]}),
    ),
    "exactly, in a template and in CEL": (
        "missed-alternatives",
        policy("ResourceClaimTemplate", {"cel": "object.spec.spec.devices.requests[0].exactly.count == 1"}),
        policy("AnyClaim", {"field": "deviceRequest.count", "equals": 1}),
    ),
    "all containers in CEL": (
        "old-fault-admits-more",
        policy("Pod", {"cel": "containers.all(c, c.image.startsWith('ok/'))"}),
        policy("Pod", each("container.image.startsWith('ok/')")),
    ),
    "no item in CEL": (
        "old-fault-admits-more",
        policy("Service", {"cel": "!object.spec.?ports.orValue([]).exists(p, p.port == 22)"}),
        policy("Service", {"field": "spec.ports[*].port", "noneOf": [22]}),
    ),
    "limits of ephemeral containers": (
        "refuses-debugging",
        policy("AnyPod", {"cel": "containers.all(c, has(c.resources.limits))", "onUpdate": "always"}),
        policy("AnyPod", each("has(container.resources.limits)")),
    ),
    "the same beside another test": (
        "refuses-debugging",
        policy("AnyPod", each("has(container.livenessProbe) && container.image != 'a'")),
        policy("AnyPod", each("has(container.livenessProbe)")),
    ),
    "a lock around a comparison": (
        "escapable-when",
        policy("ConfigMap", {"cel": "object.?data == oldObject.?data", "when": LOCKED}),
        policy("ConfigMap", {"field": "data", "immutable": True, "when": LOCKED}),
    ),
    "at least zero": (
        "dropped-zero",
        policy("Deployment", {"field": "spec.minReadySeconds", "min": 0}),
        policy("Deployment", {"field": "spec.minReadySeconds", "min": 0, "optional": True}),
    ),
    "a field behind a gate": (
        "gated-field",
        policy("Pod", {"field": "spec.hostnameOverride", "like": "web*"}),
        policy("Pod", {"field": "spec.hostnameOverride", "like": "web*", "optional": True}),
    ),
    "a guarded label": (
        "free-at-creation",
        spec("FieldMutability", {"kind": "Namespace", "mutable": [TIER]}),
        spec("FieldMutability", {"kind": "Namespace", "mutable": [TIER | {"onCreate": True}]}),
    ),
    "a mutable key": (
        "mutable-key",
        spec("FieldMutability", PORTS | {"mutable": [{"field": "spec.ports[*].port"}]}),
        spec("FieldMutability", PORTS | {"items": [{"field": "spec.ports"}]}),
    ),
    **{
        f"the glob {glob}": (
            "regex-as-glob",
            policy("Pod", {"field": "container.image", "like": glob}),
            policy("Pod", {"field": "container.image", "like": ["[::1]:5000/*", "a.b.*", "*.*"]}),
        )
        for glob in ("?*", r"\**", "^ok/*", "ok/[a-z]*", "(a|b)/*", "ok/.*", ".*:latest")
    },
    "a star in a value": (
        "literal-wildcard",
        policy("Pod", {"field": "container.image", "noneOf": ["*:latest"]}),
        policy("Role", {"field": "rules[*].verbs[*]", "noneOf": ["*"]}),
    ),
    "a star in a frozen key": (
        "literal-wildcard",
        spec("FieldMutability", {"kind": "ConfigMap", "frozen": ['data["db-*"]']}),
        spec("FieldMutability", {"kind": "ConfigMap", "frozen": ["data[*]"]}),
    ),
    "a star in a key that is no label": (
        "literal-wildcard",
        policy("Pod", {"field": 'container.resources.limits["nvidia.com/*"]', "forbidden": True}),
        policy("Pod", {"field": "keys(container.resources.limits)", "notLike": "nvidia.com/*"}),
    ),
    **{
        f"a search for {search}": (
            "partial-pattern",
            policy("Pod", {"field": "container.image", "notMatches": search}),
            policy("Pod", {"field": "container.image", "notMatches": whole}),
        )
        for search, whole in [
            (":latest$", ".*:latest$"),
            (r"^docker\.io/", r"^docker\.io/.*"),
            (r"\.tar$", r"\S+\.tar$"),
            ("^nginx", "^nginx$"),
            ("docker.io/*", "docker.io/.*"),
            ("nginx*", "nginx[0-9]*"),
            ("-dev$", "a*-dev$"),
            ("^v", r"^v\d"),
        ]
    },
    "a second line": (
        "partial-pattern",
        policy("Ingress", {"field": "metadata.annotations[*]", "notMatches": ".*alias.*"}),
        policy("Ingress", {"field": "metadata.annotations[*]", "notMatches": "(?s).*alias.*"}),
    ),
    "two maps": (
        "unpaired-items",
        policy("Pod", {"field": f"{LIMITS}[*]", "max": {"$field": "container.resources.requests[*]"}}),
        policy("Pod", {"field": f"{LIMITS}.cpu", "max": {"$field": "container.resources.requests.cpu"}}),
    ),
    "a template in a glob": (
        "literal-template",
        policy("ConfigMap", {"field": "data.a", "like": "{{ metadata.name }}*"}),
        policy("ConfigMap", {"field": "data.a", "equals": {"$field": "metadata.name"}}),
    ),
    "a template in a message": (
        "literal-template",
        policy("ConfigMap", {"field": "data.a", "required": True, "message": "{{ name }} lacks it"}),
        policy("ConfigMap", {"field": "data.a", "required": True, "help": "Add it."}),
    ),
}


def codes(document):
    [compiled] = compile_specs([Document.of(document)], DEFAULT)
    return {warning.code for warning in compiled.warnings}


@pytest.mark.parametrize(("code", "trap", "mended"), TRAPS.values(), ids=TRAPS.keys())
def test_warning_ends_when_its_hint_is_followed(code, trap, mended):
    assert (codes(trap), codes(mended)) == ({code}, set())


def test_hint_for_an_outer_list_is_not_some():
    admin = {"field": "spec.rules[*].http.paths[*].path", "like": "/admin*", "some": True}
    document = policy("Ingress", {"field": "spec.tls", "required": True, "when": [admin]})
    [compiled] = compile_specs([Document.of(document)], DEFAULT)
    [warning] = compiled.warnings
    assert warning.hint.endswith("write cel, with exists() or all() on spec.rules")


@pytest.mark.parametrize(
    ("kind", "rule"),
    [
        ("AnyClaim", {"field": "deviceRequest.count", "max": 2}),
        ("AnyPod", {"field": "container.livenessProbe.periodSeconds", "max": 60}),
        ("AnyPod", {"field": "container.ports[*].hostPort", "min": 5000, "optional": True}),
        ("Service", {"field": "spec.ports[*].nodePort", "min": 30000, "optional": True}),
    ],
)
def test_zero_that_nobody_can_mean_gets_no_warning(kind, rule):
    assert codes(policy(kind, rule)) == set()


@pytest.mark.parametrize("test", ["has(dyn(object.spec).later)", "'later' in object.spec"])
def test_field_of_a_later_release_that_is_reached_on_purpose_only_gets_a_warning(test):
    assert codes(policy("Service", {"cel": f"!({test})"})) == {"unknown-field"}
