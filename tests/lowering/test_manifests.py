"""What the device kinds compile to."""

import pytest

from tests.support.paths import ROOT, SHIPPED_RELEASES
from tests.support.specs import FULL_FIELDS, TEMPLATE, manifests_of, spec
from vapc import cel
from vapc.lowering.emit.templating import cel_literal
from vapc.releases import Release
from vapc.source import dump_yaml, parse_documents

POLICY = "ValidatingAdmissionPolicy"
HOSTILE = "it's \"a\" \\ {{ 7 * 7 }} {% raw %} ''' \n\n  # --- \r\t\x00\x85\u2028 é😀 "


def policies_of(*specs, **options):
    return {each["metadata"]["name"]: each for each in manifests_of(*specs, **options) if each["kind"] == POLICY}


@pytest.mark.parametrize("release", ["1.31", "1.34"])
@pytest.mark.parametrize("kind", FULL_FIELDS)
def test_manifests(kind, release, snapshot):
    manifests = manifests_of(spec(kind, FULL_FIELDS[kind]), release=Release.parse(release))
    assert "---\n".join(map(dump_yaml, manifests)) == snapshot


def test_out_is_what_the_shipped_specs_compile_to(vapc):
    result = vapc("compile", ROOT / "policies", "-o", ROOT / "out", "--check", "--kubernetes", SHIPPED_RELEASES)
    assert result.exit_code == 0, result.output


# Audit logs, alerts and `kubectl apply` without pruning all depend on these names. They may not change.
NAMES = {
    "AdminAccess": {
        "example-claims": "namespace-label,device-class,requester",
        "example-allocations": "asked-for",
        "example-labels": "label-editor",
    },
    "DeviceSharing": {
        "example-admin-access": "admin-access",
        "example-admin-allocations": "admin-access",
        "example-pods": "max-pods-per-claim",
        "example-containers": "max-containers-per-request",
        "example-containers-by-claim": "max-containers-per-request",
        "example-containers-by-template": "max-containers-per-request",
    },
    "ClusterTemplate": {"example-copies": "publisher", "example-references": "has-copy,may-use"},
}


@pytest.mark.parametrize(("kind", "names"), NAMES.items(), ids=NAMES.keys())
def test_generated_names_stay_the_same(kind, names):
    document = spec(kind, FULL_FIELDS[kind])
    assert {
        name: each["metadata"]["annotations"]["vapc/rules"] for name, each in policies_of(document).items()
    } == names
    bindings = [each for each in manifests_of(document) if each["kind"] == f"{POLICY}Binding"]
    assert [(each["metadata"]["name"], each["spec"]["policyName"]) for each in bindings] == [(n, n) for n in names]


@pytest.mark.parametrize("kind", FULL_FIELDS)
def test_every_object_has_the_specs_metadata_and_the_prune_label(kind):
    labels = {"team": "y", "app.kubernetes.io/managed-by": "helm"}
    for manifest in manifests_of(spec(kind, FULL_FIELDS[kind], labels=labels, annotations={"note": HOSTILE})):
        [read_back] = parse_documents(dump_yaml(manifest), "out.yaml")
        assert read_back.value == manifest
        assert manifest["metadata"]["labels"] == {"team": "y", "app.kubernetes.io/managed-by": "vapc"} | (
            {"vapc/copy": "true"} if manifest["kind"] == "ResourceClaimTemplate" else {}
        )
        assert manifest["metadata"]["annotations"].items() >= {"note": HOSTILE, "vapc/spec": "example"}.items()


@pytest.mark.parametrize(
    "value",
    [HOSTILE, "", "\U000e0001", -(2**63), 1.5, 1e300, None, [1, "a", None], [[], [1]], {"a": 1, "b": "c"}, ["ab"] * 99],
    ids=lambda value: ascii(value)[:20],
)
def test_literal_evaluates_to_its_value(value):
    assert cel.evaluate(cel_literal(value), {}) == value


def test_hostile_text_stays_text_in_a_denial():
    fields = {"description": HOSTILE, "labelEditors": {"groups": [HOSTILE]}}
    policy = policies_of(spec("AdminAccess", fields))["example-labels"]
    [rule] = policy["spec"]["validations"]
    source = rule["messageExpression"].replace("variables.changedLabels[0]", "'x'")
    message = cel.evaluate(source, {"request": {"userInfo": {"username": "alice"}}})
    for text in (message, rule["message"], policy["metadata"]["annotations"]["vapc/description"]):
        assert "it's \"a\" \\ {{ 7 * 7 }} {% raw %} ''' # ---" in text
        assert len(text.splitlines()) == 1


@pytest.mark.parametrize(
    ("release", "version", "label"),
    [
        ("1.31", "v1alpha3", "resource.k8s.io/admin-access"),
        ("1.32", "v1beta1", "resource.k8s.io/admin-access"),
        ("1.33", "v1beta1", "resource.k8s.io/admin-access"),
        ("1.34", "v1", "resource.kubernetes.io/admin-access"),
    ],
)
def test_release_picks_the_version_and_the_label(release, version, label):
    policies = policies_of(spec("AdminAccess", FULL_FIELDS["AdminAccess"]), release=Release.parse(release))
    claims = policies["example-claims"]["spec"]
    assert claims["matchConstraints"]["resourceRules"][0]["apiVersions"] == [version]
    assert f"'{label}'" in claims["validations"][0]["expression"]


def namespace(name, **metadata):
    return {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, **metadata}}


CLUSTER = [
    namespace("b", labels={"gpus": "yes"}),
    namespace("a", labels={"gpus": "yes"}),
    namespace("going", labels={"gpus": "yes"}, deletionTimestamp="2025-01-01T00:00:00Z"),
    namespace("web"),
]
GPUS = {"matchLabels": {"gpus": "yes"}}
COPIES = {
    "names need not be in the cluster": ({"names": ["new", "a", "new"]}, ["a", "new"]),
    "a selector skips a namespace that is being deleted": ({"selector": GPUS}, ["a", "b"]),
    "names and selector must both hold": ({"names": ["a", "web", "new"], "selector": GPUS}, ["a"]),
    "exclude wins": ({"names": ["a", "b"], "exclude": ["a"]}, ["b"]),
    "the default is every namespace": ({}, ["a", "b", "web"]),
    "each has its name label": ({"selector": {"matchLabels": {"kubernetes.io/metadata.name": "web"}}}, ["web"]),
}


@pytest.mark.parametrize(("namespaces", "expected"), COPIES.values(), ids=COPIES.keys())
def test_namespaces_that_get_a_copy(namespaces, expected):
    document = spec("ClusterTemplate", FULL_FIELDS["ClusterTemplate"] | {"namespaces": namespaces})
    copies = [each for each in manifests_of(document, cluster=CLUSTER) if each["kind"] == "ResourceClaimTemplate"]
    assert [each["metadata"]["namespace"] for each in copies] == expected
    assert all(each["metadata"]["name"] == "cluster-example" and each["spec"] == TEMPLATE for each in copies)


@pytest.mark.parametrize(
    ("own", "options"),
    [
        ({}, "Force=true,Replace=true"),
        ({"argocd.argoproj.io/sync-options": "Prune=false, Replace=false"}, "Prune=false,Force=true,Replace=true"),
    ],
)
def test_only_copies_are_marked_for_replacement(own, options):
    fields = FULL_FIELDS["ClusterTemplate"] | {"onChange": "replace"}
    copy, *others = (
        each["metadata"]["annotations"] for each in manifests_of(spec("ClusterTemplate", fields, annotations=own))
    )
    marks = {"argocd.argoproj.io/sync-options": options, "kustomize.toolkit.fluxcd.io/force": "enabled"}
    assert copy == {"vapc/spec": "example", **marks}
    assert [each for each in others if each.items() & marks.items()] == []


def test_template_is_converted_for_an_older_release():
    either = {"name": "b", "firstAvailable": [{"name": "x", "deviceClassName": "x"}]}
    devices = {"config": [{"opaque": {"driver": "d", "parameters": {"exactly": [1]}}}]}

    def template(first):
        return {"metadata": {"labels": {"a": "b"}}, "spec": {"devices": devices | {"requests": [first, either]}}}

    written = template({"name": "a", "exactly": {"deviceClassName": "gpu", "count": 2}})
    document = spec("ClusterTemplate", FULL_FIELDS["ClusterTemplate"] | {"template": written})
    copy = manifests_of(document, release=Release(1, 33))[0]
    assert copy["apiVersion"] == "resource.k8s.io/v1beta1"
    assert copy["spec"] == template({"name": "a", "deviceClassName": "gpu", "count": 2})
