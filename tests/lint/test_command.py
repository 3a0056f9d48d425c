import json

import pytest

from tests.lint.policies import as_text, findings, policy
from tests.support.paths import ROOT, SHARED, needs_shared
from tests.support.sarif import valid_sarif
from vapc.lint import lint
from vapc.releases import DEFAULT, Release
from vapc.source import read_documents

MISSPELT = as_text(policy("pods", "has(object.spec.hostNetwrk)"))
UNGUARDED = as_text(policy("pods", "object.spec.hostNetwork == false"))

REFUSED = {
    "has() of an index": (policy("pods", "has(object.metadata.labels['k'])"), "invalid-cel"),
    "a paramRef with no action": (policy("pods", "true", binding={"paramRef": {"name": "a"}}), "missing-field"),
    "CEL that is too new": (policy("pods", "isSemver('1.0.0')"), "invalid-cel"),
    "a field that kubectl refuses": (policy("pods", "true", failurPolicy="Fail"), "unknown-field"),
}


@pytest.mark.parametrize(("objects", "code"), REFUSED.values(), ids=REFUSED.keys())
def test_what_the_server_refuses_is_an_error(objects, code):
    assert [(each.severity, each.code) for each in findings(objects, Release(1, 33))] == [("error", code)]


def test_a_policy_and_a_binding_that_do_not_pair_up():
    found = findings(policy("pods", "true", name="limits", binding={"policyName": "limit"}))
    assert [each.code for each in found] == ["unbound-policy", "missing-policy"]


def test_a_misspelt_kind_is_not_passed_over():
    misspelt, binding = policy("pods", "true")
    found = findings([misspelt | {"kind": "ValidatingAdmisionPolicy"}, binding])
    assert ("error", "unserved-kind") in [(each.severity, each.code) for each in found]


def test_json_has_the_place_and_the_hint(vapc):
    result = vapc("lint", "--format", "json", "-", stdin=MISSPELT)
    [finding] = json.loads(result.stdout)["findings"]
    line = MISSPELT.splitlines()[finding["line"] - 1]
    assert result.exit_code == 1
    assert finding == {
        "file": "<stdin>",
        "line": finding["line"],
        "column": line.index("hostNetwrk") + 1,
        "severity": "error",
        "code": "unknown-field",
        "message": 'PodSpec has no field "hostNetwrk"',
        "hint": 'did you mean "hostNetwork"?',
    }


def test_sarif_and_github(vapc):
    [run] = valid_sarif(vapc("lint", "--format", "sarif", "-", stdin=MISSPELT).stdout)["runs"]
    assert [result["ruleId"] for result in run["results"]] == ["unknown-field"]
    assert run["tool"]["driver"]["rules"][0]["help"]["text"] == "Correct the name, or branch on the kind."
    assert vapc("lint", "--format", "github", "-", stdin=MISSPELT).stdout.startswith(
        "::error title=unknown-field::<stdin>:"
    )


def test_a_warning_fails_only_when_strict(vapc):
    lenient, strict = (vapc("lint", *flags, "-", stdin=UNGUARDED) for flags in ([], ["--strict"]))
    assert "warning[unguarded-field]" in lenient.stdout
    assert (lenient.exit_code, strict.exit_code) == (0, 1)


@pytest.mark.parametrize(
    "text", ["", "apiVersion: v1\nkind: ConfigMap\n", "a: [\n"], ids=["empty", "no policy", "broken"]
)
def test_unusable_input(vapc, text):
    assert vapc("lint", "-", stdin=text).exit_code == 2


SILENCING = {
    "on the line": ("== false", "== false # vapc: ignore[unguarded-field]", True),
    "on the line above": ("  - expression", "  # vapc: ignore[null-list, unguarded-field]\n  - expression", True),
    "in the CEL": ("== false", "== false // vapc:ignore[unguarded-field]", True),
    "in an annotation": ("metadata:\n", "metadata:\n  annotations: {vapc/lint-ignore: unguarded-field}\n", True),
    "another code": ("== false", "== false # vapc: ignore[null-list]", False),
    "another line": ("spec:\n", "spec: # vapc: ignore[unguarded-field]\n", False),
}


@pytest.mark.parametrize(("old", "new", "is_silent"), SILENCING.values(), ids=SILENCING.keys())
def test_silencing(vapc, old, new, is_silent):
    assert (vapc("lint", "-", stdin=UNGUARDED.replace(old, new, 1)).stdout == "") is is_silent


@pytest.mark.parametrize(("index", "is_silent"), [(0, False), (1, True)], ids=["another rule", "that rule"])
def test_a_comment_at_the_start_covers_the_whole_expression(vapc, index, is_silent):
    lines = as_text(policy("pods", "true &&\ntrue", "true &&\nobject.spec.hostNetwork == false")).splitlines()
    lines[[number for number, line in enumerate(lines) if "expression:" in line][index]] += (
        " # vapc: ignore[unguarded-field]"
    )
    assert (vapc("lint", "-", stdin="\n".join(lines)).stdout == "") is is_silent


@pytest.mark.parametrize(("objects", "code"), [REFUSED["has() of an index"], REFUSED["a field that kubectl refuses"]])
def test_a_refusal_cannot_be_silenced(vapc, objects, code):
    text = as_text(objects).replace("metadata:\n", f"metadata:\n  annotations: {{vapc/lint-ignore: {code}}}\n", 1)
    assert vapc("lint", "-", stdin=text).exit_code == 1


@pytest.mark.parametrize("folder", ["out", "policies"])
def test_silent_on_what_is_shipped(vapc, folder):
    result = vapc("lint", ROOT / folder)
    assert (result.exit_code, result.output) == (0, "")


def test_no_error_in_the_benchmark_policies(vapc):
    assert vapc("lint", ROOT / "benchmarks" / "rules" / "policies.yaml").exit_code == 0


@needs_shared
def test_no_error_in_a_public_collection():
    suites = [
        next(read_documents(path)) for path in sorted((SHARED / "conformance/admission/kubescape").glob("*.yaml"))
    ]
    assert suites
    for suite in suites:
        policies, cluster = (
            [suite.child(key, index) for index in range(len(suite.value.get(key, ())))]
            for key in ("policies", "cluster")
        )
        assert [str(each) for each in lint(policies, DEFAULT, cluster) if each.severity == "error"] == []


@pytest.mark.parametrize(
    ("expression", "is_sound"),
    [
        ("!has(object.spec.hostnameOverride) || object.spec.hostnameOverride == 'a'", True),
        ("object.spec.?hostnameOverride.orValue('a') == 'a'", True),
        ("object.spec.hostnameOverride == 'a'", False),
        ("!has(object.spec.hostnameOveride)", False),
    ],
)
def test_an_upgrade_may_test_for_a_later_releases_field(vapc, expression, is_sound):
    result = vapc("lint", "-", "--kubernetes", "1.33,1.35", stdin=as_text(policy("pods", expression)))
    assert ("unknown-field" not in result.output) == is_sound


def test_silent_on_an_output_for_an_upgrade(vapc, tmp_path):
    specs = [ROOT / "policies" / name for name in ("admin-access.yaml", "policy.yaml")]
    releases = ("--kubernetes", "1.31,1.33,1.34")
    assert vapc("compile", *specs, "-o", tmp_path, *releases).exit_code == 0
    assert vapc("lint", tmp_path, *releases).stdout == ""
