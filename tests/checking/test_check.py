"""`vapc check`, through the command."""

import json
import os
import pty
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.paths import ROOT
from tests.support.sarif import valid_sarif
from vapc.source import dump_yaml
from vapc.source.limits import MAX_DEPTH

FORMATS = ["text", "json", "sarif", "junit", "github"]


def policy(name, *validations, action="Deny", resources=("configmaps", "widgets"), **match):
    rule = {"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["CREATE"], "resources": list(resources)}
    head = {"apiVersion": "admissionregistration.k8s.io/v1", "metadata": {"name": name}}
    spec = {"matchConstraints": {"resourceRules": [rule], **match}, "validations": list(validations)}
    binding = {"policyName": name, "validationActions": [action]}
    return [
        {**head, "kind": "ValidatingAdmissionPolicy", "spec": spec},
        {**head, "kind": "ValidatingAdmissionPolicyBinding", "spec": binding},
    ]


def config_map(name, namespace=None, **data):
    metadata = {"name": name, **({"namespace": namespace} if namespace else {})}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}


def forbid(key):
    return {"expression": f"!has(object.data) || !has(object.data.{key})", "message": f"no {key}"}


def stream(*objects):
    return "---\n".join(map(dump_yaml, objects))


POLICIES = [*policy("keys", forbid("password"), forbid("token")), *policy("tidy", forbid("todo"), action="Warn")]
SECRET = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}}
MIXED = stream(config_map("good"), config_map("bad", password="x", token="y"), config_map("meh", todo="z"), SECRET)
PRODUCTION = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop", "labels": {"env": "prod"}}}
WIDGET = {"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "w"}, "spec": {}}


def widget_crd(**spec_schema):
    schema = {"type": "object", "properties": {"spec": {"type": "object", **spec_schema}}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "widgets.example.com"},
        "spec": {
            "group": "example.com",
            "scope": "Namespaced",
            "names": {"kind": "Widget", "plural": "widgets"},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}],
        },
    }


@pytest.fixture
def check(vapc, tmp_path, monkeypatch):
    """Writes the files and the policies to an empty working directory, and runs the command there."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, files=None, policies=POLICIES, stdin=None):
        for name, text in {"policy.yaml": stream(*policies), **(files or {})}.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text, encoding="utf-8")
        return vapc("check", "-p", "policy.yaml", *arguments, stdin=stdin)

    return run


def verdicts(run):
    return [(each["name"], each["decision"]["verdict"]) for each in json.loads(run.stdout)["results"]]


def test_text_groups_every_failed_rule_by_file_and_object(check):
    run = check(
        "in", files={"in/a.yaml": MIXED, "in/b.yaml": stream(config_map("b", "x", token="")), "in/c.yml": "a: 1"}
    )
    assert (run.exit_code, run.stderr) == (1, "")
    assert run.stdout == (
        "in/a.yaml:7: ConfigMap default/bad\n"
        "  deny  keys/validations[0]: no password\n"
        "  deny  keys/validations[1]: no token\n"
        "in/a.yaml:15: ConfigMap default/meh\n"
        "  warn  tidy/validations[0]: no todo\n"
        "\n"
        "in/b.yaml:1: ConfigMap x/b\n"
        "  deny  keys/validations[1]: no token\n"
        "\n"
        "5 objects checked: 2 denied, 1 allowed despite a failed rule, 1 passed, 1 matched by no policy; "
        "1 document skipped (not Kubernetes)\n"
    )


def test_json_has_one_result_for_each_object(check):
    report = json.loads(check("--format", "json", "-", stdin=MIXED).stdout)
    assert [each["name"] for each in report["results"]] == ["good", "bad", "meh", "s"]
    assert report["summary"] == {"objects": 4, "denied": 1, "warned": 1, "unmatched": 1, "skipped": 0, "errors": 0}
    violation = {"policy": "keys", "spec": "keys", "actions": ["Deny"]}
    assert report["results"][1] == {
        "file": "<stdin>",
        "line": 7,
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "namespace": "default",
        "name": "bad",
        "matched": True,
        "decision": {
            "verdict": "deny",
            "reason": "Invalid",
            "message": "configmaps \"bad\" is forbidden: ValidatingAdmissionPolicy 'keys' with binding 'keys' "
            "denied request: no password",
            "warnings": [],
            "auditAnnotations": {},
        },
        "violations": [
            {**violation, "rule": "validations[0]", "message": "no password"},
            {**violation, "rule": "validations[1]", "message": "no token"},
        ],
    }


def test_sarif_has_violations_and_broken_input(check):
    run = check("--format", "sarif", "a.yaml", files={"a.yaml": MIXED + "---\na: *b"})
    results = valid_sarif(run.stdout)["runs"][0]["results"]
    lines = [each["locations"][0]["physicalLocation"]["region"]["startLine"] for each in results]
    assert [(each["ruleId"], each["level"]) for each in results] == [
        ("keys/validations[0]", "error"),
        ("keys/validations[1]", "error"),
        ("tidy/validations[0]", "warning"),
        ("unknown-alias", "error"),
    ]
    assert lines == [7, 7, 15, 27]


def test_reports_show_the_description_of_a_spec(check):
    described = policy("keys", forbid("token"))
    described[0]["metadata"] = {"name": "keys", "annotations": {"vapc/description": "Keep secrets out."}}
    text, report, log = (check("--format", name, "-", stdin=MIXED, policies=described).stdout for name in FORMATS[:3])
    assert "no token\n\nkeys: Keep secrets out.\n\n4 objects" in text
    assert json.loads(report)["results"][1]["violations"][0]["description"] == "Keep secrets out."
    assert valid_sarif(log)["runs"][0]["tool"]["driver"]["rules"][0]["shortDescription"]["text"] == "Keep secrets out."


def test_junit_has_a_case_for_each_object_and_each_error(check):
    root = ElementTree.fromstring(check("--format", "junit", "-", "gone.yaml", stdin=MIXED).stdout)
    assert [(suite.get("name"), suite.get("failures"), suite.get("errors")) for suite in root] == [
        ("<stdin>", "1", "0"),
        ("gone.yaml", "0", "1"),
    ]
    assert len(root[0]) == 4
    assert root.findtext(".//failure") == "deny keys/validations[0]: no password\ndeny keys/validations[1]: no token"


def test_github_annotates_each_violation(check):
    assert check("--format", "github", "a.yaml", files={"a.yaml": MIXED}).stdout.splitlines() == [
        "::error file=a.yaml,line=7,title=keys/validations[0]::a.yaml:7: ConfigMap default/bad: no password",
        "::error file=a.yaml,line=7,title=keys/validations[1]::a.yaml:7: ConfigMap default/bad: no token",
        "::warning file=a.yaml,line=15,title=tidy/validations[0]::a.yaml:15: ConfigMap default/meh: no todo",
        "2 errors, 1 warning",
        "4 objects checked: 1 denied, 1 allowed despite a failed rule, 1 passed, 1 matched by no policy",
    ]


@pytest.mark.parametrize("format_name", FORMATS)
def test_text_from_a_manifest_stays_text(format_name, check):
    awkward = "<a>&\x1b[2J ##[warning]\n::add-mask::x"
    echo = policy("echo", {"expression": "false", "messageExpression": "string(object.data.k)"})
    manifest = {**config_map(awkward, k=awkward.replace("\n", "")), awkward: 1}
    run = check("--format", format_name, "-", stdin=stream(manifest), policies=echo)
    assert run.exit_code == 1
    assert "\x1b" not in run.output
    assert "##[" not in run.output
    assert "\n::add-mask" not in run.output


STATUSES = {
    "nothing denied": (stream(config_map("a", todo="")), POLICIES, 0, ""),
    "a denial": (MIXED, POLICIES, 1, ""),
    "a broken document beside a denial": (MIXED + "---\n[", POLICIES, 2, "error[syntax]"),
    "a value of the wrong type": (stream(config_map("a", k=1)), POLICIES, 2, "<stdin>:6:6: error"),
    "no object": ("# nothing", POLICIES, 2, "no-objects"),
    "no bound policy": (MIXED, POLICIES[:1], 2, "error[unbound-policy]"),
    "one unbound policy": (MIXED, POLICIES[1:], 0, "warning[missing-policy]"),
    "no policy": (MIXED, [SECRET], 2, "no-policy"),
    "a spec given as a manifest": ("apiVersion: vapc/v1\nkind: Policy", POLICIES, 2, "after -p"),
    "a duplicate key": (stream(SECRET) + "type: a\ntype: b", POLICIES, 0, "<stdin>:6:1: warning[duplicate-key]"),
    "a template that is valid YAML": (stream(config_map("a-{{ .Release.Name }}")), POLICIES, 0, "helm template"),
    "no name": (stream(config_map("")), POLICIES, 0, "<stdin>:3:1: warning[missing-name]"),
    "only generateName": (stream({**SECRET, "metadata": {"generateName": "s-"}}), POLICIES, 0, ""),
    "an unknown field": (stream({**SECRET, "dataa": {}}), POLICIES, 0, "<stdin>:5:1: warning[unknown-field]"),
}


@pytest.mark.parametrize(("text", "policies", "status", "said"), STATUSES.values(), ids=STATUSES.keys())
def test_exit_status(text, policies, status, said, check):
    run = check("-", stdin=text, policies=policies)
    assert run.exit_code == status
    assert said in run.stderr if said else not run.stderr


def test_what_follows_a_broken_file_or_document_is_still_checked(check):
    files = {
        "in/a.yaml": "name: {{ .Values.x }}\n---\n" + stream(SECRET),
        "in/b.yaml": stream(config_map("b", token="")),
    }
    run = check("--format", "json", "in", files=files)
    assert (run.exit_code, verdicts(run)) == (2, [("s", "allow"), ("b", "deny")])
    assert "in/a.yaml:1:" in run.stderr
    assert "helm template" in run.stderr


@pytest.mark.parametrize("pattern", ["chart", "./in/chart/", "*/t.yaml"])
def test_excludes_by_name_or_by_path(pattern, check):
    run = check(
        "--format", "json", "--exclude", pattern, "in", files={"in/chart/t.yaml": "[", "in/s.yaml": stream(SECRET)}
    )
    assert (run.exit_code, verdicts(run)) == (0, [("s", "allow")])


def test_options_set_the_user_and_the_default_namespace(check):
    text = "request.userInfo.username + ' ' + request.userInfo.groups.join(',') + ' ' + object.metadata.namespace"
    who = policy("who", {"expression": "false", "messageExpression": f"string({text})"})
    run = check("--user", "ci", "--group", "a", "-n", "shop", "-", stdin=stream(config_map("c")), policies=who)
    assert "who/validations[0]: ci a,system:authenticated shop\n" in run.stdout


def test_standard_input_serves_only_one_argument(check):
    run = check("-p", "-", "-", stdin=MIXED)
    assert (run.exit_code, "only once" in run.stderr) == (2, True)


LATE_NAMESPACES = {
    "as a document": stream(PRODUCTION),
    "in a List": json.dumps({"apiVersion": "v1", "kind": "List", "items": [PRODUCTION]}),
    "bare in a long List": stream(
        {"apiVersion": "v1", "items": [{"metadata": PRODUCTION["metadata"]}, {"metadata": {"name": "filler"}}]}
    ).replace("name: filler", "name: filler #" + "x" * 600_000)
    + "kind: NamespaceList\n",
    "spelled with an escape": stream(PRODUCTION).replace("Namespace", r'"N\x61mespace"'),
    "spelled in base64": stream(PRODUCTION).replace("Namespace", "!!binary TmFtZXNwYWNl"),
}


@pytest.mark.parametrize("text", LATE_NAMESPACES.values(), ids=LATE_NAMESPACES.keys())
def test_a_namespace_counts_though_it_comes_last(text, check):
    in_production = policy("prod", {"expression": "false"}, namespaceSelector={"matchLabels": {"env": "prod"}})
    first = stream(config_map("a", "shop"), config_map("b", "other"))
    run = check("--format", "json", "-", stdin=f"{first}---\n{text}", policies=in_production)
    assert verdicts(run)[:3] == [("a", "deny"), ("b", "allow"), ("shop", "allow")]


def test_two_meanings_of_one_namespace_get_a_warning(check):
    run = check("-", stdin=stream(PRODUCTION, PRODUCTION, {**PRODUCTION, "metadata": {"name": "shop"}}))
    assert run.stderr.count("warning[redefined-namespace]") == 1


@pytest.mark.parametrize("given", [["--cluster", "shop.yaml"], ["-p", "shop.yaml"], ["shop.yaml"]], ids=str)
def test_a_misspelt_field_in_a_namespace_gets_one_warning(given, check):
    misspelt = {**PRODUCTION, "metadata": {"name": "shop", "lables": {"env": "prod"}}}
    run = check(*given, "-", files={"shop.yaml": stream(misspelt)}, stdin=stream(config_map("a", "shop")))
    assert (run.exit_code, run.stderr.count('did you mean "labels"?')) == (0, 1)


def test_a_crd_counts_though_it_comes_last(check):
    crd = widget_crd(properties={"size": {"type": "integer", "default": 3}})
    sized = policy("sized", {"expression": "object.spec.size == 3"})
    run = check("--format", "json", "-", stdin=stream(WIDGET, crd), policies=sized)
    assert (verdicts(run)[0], run.stderr) == (("w", "allow"), "")


def test_a_kind_with_no_crd_is_checked_with_one_note(check):
    run = check("--format", "json", "-", stdin=stream(WIDGET, WIDGET), policies=policy("no", {"expression": "false"}))
    assert (verdicts(run), run.stderr.count("note[")) == ([("w", "deny")] * 2, 1)


@pytest.mark.parametrize("broken", [{**PRODUCTION, "metadata": {"labels": 1}}, {**widget_crd(), "spec": []}], ids=str)
def test_a_broken_namespace_or_crd_does_not_stop_the_rest(broken, check):
    run = check("--format", "json", "-", stdin=stream(broken, config_map("a", "shop", token="")))
    assert (run.exit_code, verdicts(run)) == (2, [("a", "deny")])


def test_the_deepest_value_that_is_read_can_be_decided(check):
    deep = {}
    for _ in range(MAX_DEPTH - 2):
        deep = {"a": deep}
    crd = widget_crd(**{"x-kubernetes-preserve-unknown-fields": True})
    same = policy("same", {"expression": "object.spec == object.spec && [object.spec].all(s, s in [object.spec])"})
    run = check("--format", "json", "-", stdin=json.dumps({**WIDGET, "spec": deep}) + json.dumps(crd), policies=same)
    assert verdicts(run)[0] == ("w", "allow")


def test_specs_are_policies_and_are_skipped_among_manifests(vapc):
    run = vapc("check", "-p", ROOT / "policies", "--format", "json", ROOT / "policies")
    report = json.loads(run.stdout)
    assert report["summary"]["denied"] > 0
    assert not any(each["apiVersion"].startswith("vapc/") for each in report["results"])


def many(count):
    template = dump_yaml(config_map("NAME", padding="x" * 2000)) + "  KEY: x\n---\n"
    keys = ["a", "token", "todo", "a: 1\n  a", "[", "b", "c"]
    return "".join(template.replace("NAME", f"c{n}").replace("KEY", keys[n % len(keys)]) for n in range(count))


@pytest.mark.parametrize("format_name", FORMATS)
def test_jobs_do_not_change_the_output(format_name, check):
    alone, together = (check("--format", format_name, "--jobs", jobs, "-", stdin=many(600)) for jobs in (1, 3))
    assert "c596" in alone.stdout
    assert (together.stdout, together.stderr, together.exit_code) == (alone.stdout, alone.stderr, 2)


def command(*arguments):
    return [sys.executable, "-m", "vapc", "check", "-p", "policy.yaml", *arguments]


def test_a_closed_pipe_ends_the_run_quietly(check):
    check("-", stdin="", files={"a.yaml": (stream(config_map("a", token="x" * 500)) + "---\n") * 3000})
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command("--jobs", "2", "--format", "json", "a.yaml"), **pipes) as process:
        process.stdout.read(150_000)
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.parametrize(("no_color", "is_coloured"), [("", True), ("1", False)], ids=["by default", "NO_COLOR"])
def test_colour_on_a_terminal(no_color, is_coloured, check):
    check("a.yaml", files={"a.yaml": MIXED})
    ours, theirs = pty.openpty()
    subprocess.run(command("a.yaml"), stdout=theirs, env={**os.environ, "TERM": "xterm", "NO_COLOR": no_color})
    shown = os.read(ours, 10_000)
    os.close(ours), os.close(theirs)
    assert (b"no password" in shown, b"\x1b[" in shown) == (True, is_coloured)


def test_plain_policies_load_no_heavy_library():
    rules = ROOT / "benchmarks" / "rules" / "policies.yaml"
    arguments = [sys.executable, "-X", "importtime", "-m", "vapc", "check", "-p", rules, "-"]
    run = subprocess.run(arguments, input=stream(config_map("a")), capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert (run.returncode, "vapc.admission" in imported) == (1, True)
    assert not imported & {"pydantic", "jinja2", "celpy", "yaml"}
