"""What the server refuses in a mutating policy or its binding. tests/live asks it about the same manifests."""

import pytest

from tests.admission.mutating.policies import apply, mutating, patch
from tests.support.admission import rule
from vapc.admission import reading
from vapc.kube.catalog import Catalog
from vapc.releases import DEFAULT
from vapc.source import Document

NOTHING, NO_PATCH = apply("Object{}"), patch("JSONPatch{}")
DELETE = [rule(operations="CREATE,DELETE")]


def policy(*mutations, **options):
    return mutating("a", *mutations, **options)[0]


EDGES = {
    "any operation": (policy(NOTHING, NO_PATCH), None),
    "DELETE": (policy(NOTHING, rules=DELETE), "invalid-value"),
    "DELETE among the exclusions": (policy(NOTHING, match={"excludeResourceRules": DELETE}), None),
    "DELETE in a binding": (
        mutating("a", binding_fields={"matchResources": {"resourceRules": DELETE}})[1],
        "invalid-value",
    ),
    "a binding with no actions": (mutating("a")[1], None),
    "no mutation": (policy(), "missing-field"),
    "no reinvocationPolicy": (policy(NOTHING, reinvocationPolicy=None), "missing-field"),
    "an unknown reinvocationPolicy": (policy(NOTHING, reinvocationPolicy="Always"), "invalid-value"),
    "no patchType": (policy(NOTHING | {"patchType": ""}), "missing-field"),
    "an unknown patchType": (policy(NOTHING | {"patchType": "Merge"}), "invalid-value"),
    "no body": (policy({"patchType": "JSONPatch"}), "missing-field"),
    "both bodies": (policy(NOTHING | NO_PATCH), "invalid-value"),
    "a blank expression": (policy(apply(" ")), "missing-field"),
    "a map for an Object": (policy(apply("{'a': 1}")), "invalid-cel"),
    "a nested Object": (policy(apply("Object.spec{}")), "invalid-cel"),
    "the object itself": (policy(apply("object")), "invalid-cel"),
    "an empty list": (policy(patch()), "invalid-cel"),
    "a list that may be empty": (
        policy({"patchType": "JSONPatch", "jsonPatch": {"expression": "true ? [] : [JSONPatch{}]"}}),
        None,
    ),
    "a number for an op": (policy(patch("JSONPatch{op: 1}")), "invalid-cel"),
    "an Object in a variable": (policy(NOTHING, variables={"a": "Object{}"}), "invalid-cel"),
    "escapeKey in a variable": (policy(NOTHING, variables={"a": "jsonpatch.escapeKey('a')"}), "invalid-cel"),
    "a variable in a match condition": (
        policy(NOTHING, variables={"a": "true"}, conditions={"a": "variables.a"}),
        "invalid-cel",
    ),
    "params with no paramKind": (policy(apply("Object{a: params}")), "invalid-cel"),
    "items of two types": (policy(apply("Object{a: [Object.a{}, Object.b{}]}")), "invalid-cel"),
}


@pytest.mark.parametrize(("manifest", "code"), EDGES.values(), ids=EDGES.keys())
def test_refuses_what_the_server_does(manifest, code):
    found = reading.read(Document.of(manifest), Catalog(DEFAULT)).diagnostics
    assert {each.code for each in found} == ({code} if code else set())
