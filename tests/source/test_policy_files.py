"""No policy is lost, or changed by YAML, without a word."""

from pathlib import Path

import pytest

from tests.support.paths import ROOT
from tests.support.suites import OWNED, OWNER_POLICY, manifest, write
from vapc.loading import misread_in, read_all_in
from vapc.source import dump_yaml, parse_documents

BODY = "metadata: {name: a}\nspec:\n  match: {kinds: [Pod]}\n  rules:\n"
SPEC = f"apiVersion: vapc/v1\nkind: Policy\n{BODY}"
RULE = "  - {field: metadata.name, noneOf: [bad]}\n"
PLAIN = dump_yaml(OWNER_POLICY[0])
NAMESPACE = dump_yaml(manifest("v1", "Namespace", "prod"))


@pytest.fixture(autouse=True)
def _project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(Path("policies/b.yaml"), SPEC.replace("name: a", "name: b") + RULE)
    write(Path("in.yaml"), OWNED)


LOST = {
    "a spec before an object": (SPEC + RULE + NAMESPACE, "`---`"),
    "a spec before a kustomization": (SPEC + RULE + "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: K", "`---`"),
    "a plain policy before an object": (PLAIN + NAMESPACE, "`---`"),
    "no header": (BODY + RULE, "apiVersion: vapc/v1"),
    "only the rules": ("match: {kinds: [Pod]}\nrules: []", "apiVersion: vapc/v1"),
    "a header in other letters": ("apiversion: vapc/v1\nKind: AdminAccess", "apiVersion: vapc/v1"),
    "a spec in another group": (SPEC.replace("vapc/", "example.com/") + RULE, "apiVersion: vapc/v1"),
    "two slips": ("apiVersion: v1\nkind: AdminAcess\nspec: {}", "kind: AdminAccess"),
    "another stock group": (PLAIN.replace("admissionregistration", "admission"), "admissionregistration.k8s.io/v1"),
    "a misspelt group": (PLAIN.replace("k8s.io", "k8.io"), "admissionregistration.k8s.io/v1"),
    "no group and a misspelt kind": (
        PLAIN.replace("admissionregistration.k8s.io/", "").replace("ting", "tion"),
        "kind: V",
    ),
}


@pytest.mark.parametrize(("text", "hint"), LOST.values(), ids=LOST.keys())
@pytest.mark.parametrize("command", ["compile", "lint", "check -p policies in.yaml"])
def test_what_is_meant_as_a_policy_is_never_skipped(vapc, command, text, hint):
    write(Path("policies/a.yaml"), text)
    result = vapc(*command.split())
    assert (result.exit_code, "policies/a.yaml:" in result.stderr, hint in result.stderr) == (2, True, True)


OTHERS = [
    "replicas: 2\nspec: {}",
    "patches: [{target: {kind: ValidatingAdmissionPolicy}}]",
    "apiVersion: kyverno.io/v1\nkind: Policy\nspec: {rules: []}",
    "apiVersion: policies.kyverno.io/v1\nkind: ValidatingPolicy\nspec: {matchConstraints: {}}",
    "apiVersion: audit.k8s.io/v1\nkind: Policy\nrules: []",
    NAMESPACE + NAMESPACE,
]


def test_other_tools_files_are_left_alone():
    assert read_all_in([write(Path("others/a.yaml"), *(f"{text}\n" for text in OTHERS)).parent])[1] == []


CHANGES = {
    "a lone !": ("cel: ! has(object.x)", "yaml-tag", "!"),
    "a ! before a block": ("cel: ! |\n      has(object.x)", "yaml-tag", "!"),
    "a ! after an anchor": ("cel: &a ! has(object.x)", "yaml-tag", "!"),
    "a ! before a value": ("like: [!prod , b]", "yaml-tag", "!prod"),
    "a ! that takes all": ("cel: !has(object.x)", "cut-by-yaml", "!has(object.x)"),
    "a # in a string": ("cel: object.x != 'a #b'", "cut-by-yaml", "#"),
    "a comma in a flow mapping": ("{cel: object.all(x, x)}", "cut-by-yaml", ","),
    "a comment in a folded block": ("cel: >-\n      a // why\n      && b", "changed-by-yaml", "//"),
    "a comment in plain lines": ("cel: a // why\n      && b", "changed-by-yaml", "//"),
    "a comment in quoted lines": ('cel: "a // why\n      && b"', "changed-by-yaml", "//"),
    "empty strings in single quotes": ("cel: 'a != '' && b != '''", "changed-by-yaml", "'' && b != ''"),
    "an escape in double quotes": (r'''cel: "a.matches(r'\bx')"''', "changed-by-yaml", r"\b"),
    "a folded pattern": ("cel: >-\n      a.matches('x|\n      y')", "changed-by-yaml", "'x|"),
    "a # in a pattern": ("matches: a #[0-9]+", "changed-by-yaml", "#["),
    "a # in a message": ("message: see ticket #12", "changed-by-yaml", "#1"),
}
UNCHANGED = [
    "cel: |-\n      // why\n      !has(a) &&\n      ! has(b)",
    "cel: >-\n      // why\n      // and how\n\n      a // last",
    "cel: >-\n      a == 'http://x' &&\n      b == r'\\' && c == '''//'''\n      && d",
    'cel: "!has(a)" # why',
    "cel: !!str a #why",
    "cel: 'a != '''' && b != '''''",
    "cel: >-\n      a == 'x | y'\n      || b",
    "message: no #comment",
]


def misread(rule):
    return misread_in(parse_documents(f"{SPEC}  - {rule}\n", "a.yaml"))


@pytest.mark.parametrize(("rule", "code", "marked"), CHANGES.values(), ids=CHANGES.keys())
def test_finds_what_yaml_changes(rule, code, marked):
    [found] = misread(rule)
    _, _, column, length, line = found.position
    assert (found.code, line[column - 1 :][:length]) == (code, marked)


@pytest.mark.parametrize("rule", UNCHANGED)
def test_says_nothing_of_what_is_as_written(rule):
    assert misread(rule) == []


@pytest.mark.parametrize("expression", ["!a || b", "'a' in b", "a ? b : c", "{'a': 1}.size() > 0", "[1].all(x, true)"])
def test_an_expression_that_is_not_yaml_gets_a_hint(vapc, expression):
    assert "`|-`" in vapc("compile", "-", stdin=f"{SPEC}  - cel: {expression}\n").stderr


def test_a_spec_is_refused_and_a_plain_policy_is_decided_as_a_cluster_would(vapc):
    write(Path("spec.yaml"), f"{SPEC}  - cel: ! has(object.spec.hostNetwork)\n")
    write(Path("plain.yaml"), PLAIN.replace("object.data.owner != ''", "! has(object.data)"), OWNER_POLICY[1])
    assert [vapc(*command, "spec.yaml").exit_code for command in (["compile"], ["check", "in.yaml", "-p"])] == [2, 2]
    checked = vapc("check", "in.yaml", "-p", "plain.yaml")
    assert (checked.exit_code, "warning[yaml-tag]" in checked.stderr) == (0, True)


def test_helms_status_lines_are_skipped_with_a_note(vapc):
    result = vapc("check", "-p", "policies", "-", stdin=f"Pulled: a/b:1\nDigest: sha256:0\n---\n{NAMESPACE}")
    assert (result.exit_code, "note[helm-status]" in result.stderr) == (0, True)


def test_no_false_alarm_on_the_projects_own_policies():
    documents, errors = read_all_in([ROOT / "policies", ROOT / "out", ROOT / "benchmarks/rules"])
    assert [*errors, *misread_in(documents)] == []
