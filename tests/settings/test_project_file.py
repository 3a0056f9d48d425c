"""Finding and reading vapc.yaml, and what wins over it."""

import copy
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from pydantic import ValidationError

from tests.settings.files import HEADER, deployment, policy, project, rollout_crd, suite, write
from vapc.project_file import is_well_typed
from vapc.releases import NEWEST
from vapc.spec.project import ProjectEnvironment, ProjectFields

RULE = "{field: spec.replicas, max: 2}"


def release_of(result):
    assert result.exit_code == 0, result.stderr
    return result.stdout.splitlines()[0].partition("for Kubernetes ")[2].removesuffix(". Do not edit.")


def test_paths_are_relative_to_the_file_from_a_folder_below(vapc, monkeypatch):
    project('kubernetes: "1.31"\npolicies: [specs]\nout: build/vap\n')
    policy(RULE, path="specs/limits.yaml")
    monkeypatch.chdir(write("deep/down/web.yaml", deployment(3)).parent)
    assert "../../build/vap has 4 objects from 1 spec, for Kubernetes 1.31" in vapc("compile").stdout
    assert [vapc(*command).exit_code for command in (["lint"], ["check", "web.yaml"])] == [0, 1]


@pytest.mark.parametrize("fence", ["a repository", "a shared folder"])
def test_the_search_ends(vapc, monkeypatch, fence):
    project('kubernetes: "1.31"\n', "outer/vapc.yaml")
    policy(RULE, path="outer/inner/policies/limits.yaml")
    write("outer/inner/.git", "gitdir: elsewhere") if fence == "a repository" else Path("outer").chmod(0o1777)
    monkeypatch.chdir("outer/inner")
    assert release_of(vapc("compile", "-o", "-")) == "1.34"


@pytest.mark.parametrize("named", ["other/vapc.yaml", "other"])
def test_the_option_names_another(vapc, named):
    project("nonsense: true\n")
    project('kubernetes: "1.31"\n', "other/vapc.yaml")
    policy(RULE, path="other/policies/limits.yaml")
    assert release_of(vapc("compile", "--project", named, "-o", "-")) == "1.31"
    assert vapc("compile", "--project", "none.yaml").exit_code == 2


@pytest.mark.parametrize("text", ["", "# Nothing yet.\n", HEADER, "out: out\n"])
def test_each_field_is_optional(vapc, text):
    write("vapc.yaml", text)
    policy(RULE)
    assert release_of(vapc("compile", "-o", "-")) == "1.34"


def test_a_spec_may_have_the_name_of_the_file(vapc):
    policy("{field: metadata.name, equals: $web}", path="vapc.yaml")
    assert "$web" in vapc("compile", "vapc.yaml", "-o", "-").stdout


def test_a_wrong_kind_does_not_hide_the_file(vapc):
    write("vapc.yaml", 'apiVersion: vapc/v1\nkind: Config\nkubernetes: "1.31"\n')
    assert "kind must be Project" in vapc("compile").stderr


def test_the_file_is_no_spec_manifest_or_cluster_object(vapc):
    project("policies: [.]\ncluster: [.]\n")
    policy(RULE)
    write("web.yaml", deployment())
    results = [vapc(*command.split()) for command in ("compile -o -", "lint", "check .")]
    assert [(each.exit_code, "vapc.yaml" in each.stderr) for each in results] == [(0, False)] * 3


def test_options_win(vapc):
    def namespace(tier):
        return {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "default", "labels": {"tier": tier}}}

    project('kubernetes: "1.31"\ncluster: [cluster]\nout: theirs\n')
    write("cluster/namespace.yaml", namespace("gold"))
    policy(RULE, fields="  namespaces: {selector: {matchLabels: {tier: gold}}}\n")
    web, other = write("web.yaml", deployment(3)), write("other.yaml", namespace("tin"))
    assert release_of(vapc("compile", "--kubernetes", "1.33", "-o", "-")) == "1.33"
    assert vapc("compile", "-o", "mine").exit_code == 0
    assert not Path("theirs").exists()
    assert vapc("check", web).exit_code == 1
    assert vapc("check", web, "--cluster", other).exit_code == 0
    assert vapc("check", web, "-p", policy("{field: spec.replicas, max: 3}", path="loose.yaml")).exit_code == 0


def test_feature_gates(vapc):
    project("featureGates: {ImageVolume: true}\nenvironments: {old: {featureGates: ImageVolume=false}}\n")
    pod = deployment()
    pod["spec"]["template"]["spec"]["volumes"] = [{"name": "a", "image": {"reference": "a"}}]
    command = ["eval", "object.spec.template.spec.?volumes[0].image.hasValue()", "--object", write("web.yaml", pod)]
    options = ["", "--env old", "--feature-gates ImageVolume=false", "--env old --feature-gates ImageVolume=true"]
    assert [vapc(*command, *each.split()).stdout for each in options] == ["true\n", "false\n", "false\n", "true\n"]


MISTAKES = {
    "polices: [a]": '3:1: error[unknown-field]: the document has no field "polices"',
    "kubernetes: 1.30": "3:13: error[wrong-type]: kubernetes must be a string",
    'kubernetes: "1.20"': "3:13: error[invalid-value]: Kubernetes 1.20 is not supported",
    "policies: policies": "3:11: error[wrong-type]: policies must be a list",
    "policies: [gone]": "3:12: error[unreadable]: there is no file or folder gone",
    "cluster: [gone]": "3:11: error[unreadable]: there is no file or folder gone",
    "out:": "3:1: error[invalid-value]: this field has no value",
    'out: "a\\0"': "3:6: error[invalid-value]: no folder can have this name",
    "out: a\nout: b": "4:1: error[duplicate-key]",
    "featureGates: {ImageVolum: true}": 'there is no feature gate "ImageVolum"',
    'kubernetes: "1.30"\nfeatureGates: {ImageVolume: true}': "4:16: error[invalid-value]: the feature gate ImageVolume",
    "values: {a.b: 1}": '3:10: error[invalid-value]: "a.b" cannot name a value',
    "values: {a: }": "a has no value",
    "values: {a: {$field: spec.replicas}}": "3:14: error[invalid-value]: a value is only data",
    "values: {a: !b c}": "3:13: error[yaml-tag]",
    "environments: {../up: {}}": '3:16: error[invalid-value]: "../up" cannot name an environment',
    "environments: {dev: {policies: [a]}}": '3:22: error[unknown-field]: environments.dev has no field "policies"',
    "environments: {a: {out: x}, b: {out: ./x}}": "3:38: error[invalid-value]: a and b would both be written to x",
    "podTemplates: {Rollout: spec.template}": '3:16: error[invalid-value]: "Rollout" does not name a custom kind',
    "podTemplates: {apps/Deployment: spec.template}": "Deployment is built in",
    "podTemplates: {a.io/B: 'spec.all[*]'}": "3:24: error[invalid-value]",
    "---\nkind: Policy": "4:1: error[invalid-project]",
}


@pytest.mark.parametrize(("text", "said"), MISTAKES.items(), ids=MISTAKES.keys())
def test_a_mistake_is_shown_at_its_line(vapc, text, said):
    project(text + "\n")
    policy(RULE)
    result = vapc("compile")
    assert (result.exit_code, result.stderr.partition(":")[0]) == (2, "vapc.yaml")
    assert said in result.stderr


def test_the_quick_test_of_types_agrees_with_the_model():
    shared = {"kubernetes": "1.34", "featureGates": {"A": True}, "cluster": ["a"], "values": {"a": 1}, "out": "a"}
    own = {"policies": ["a"], "podTemplates": {"a/B": "c"}, "environments": {"dev": shared}}
    full = yaml.safe_load(HEADER) | copy.deepcopy(shared) | own
    assert [len(full), len(shared)] == [len(model.model_fields) for model in (ProjectFields, ProjectEnvironment)]

    def variants(value):
        yield from (None, True, 1, "", "a", [], [1], {}, {"other": None})
        if isinstance(value, dict):
            yield from (value | {key: each} for key in value for each in variants(value[key]))
        elif isinstance(value, list):
            yield from ([each] for each in variants(value[0]))

    def fits_the_model(value):
        try:
            return bool(ProjectFields.model_validate(value))
        except ValidationError:
            return False

    assert is_well_typed(full)
    assert [each for each in variants(full) if is_well_typed(each) and not fits_the_model(each)] == []


def test_check_loads_no_pydantic_for_plain_policies_or_cached_specs(vapc):
    project("values: {most: 2}\nenvironments: {dev: {}}\nfeatureGates: {ImageVolume: true}\n")
    policy("{field: spec.replicas, max: $most}")
    vapc("compile")
    command = [sys.executable, "-X", "importtime", "-m", "vapc", "check", write("web.yaml", deployment(3))]
    runs = [subprocess.run([*command, *more], capture_output=True, text=True) for more in (["-p", "out"], [], [])]
    assert [(each.returncode, "pydantic" in each.stderr) for each in runs] == [(1, False), (1, True), (1, False)]


def test_a_new_repository_is_for_the_newest_release_and_takes_a_crd(vapc):
    vapc("init")
    write("cluster/rollouts.yaml", rollout_crd())
    policy("{field: spec.template, required: true}", kind="Rollout")
    empty = {"apiVersion": "example.com/v1alpha1", "kind": "Rollout", "metadata": {"name": "a"}}
    suite({"object": empty, "expect": "deny"})
    recipes = [line.split()[1:] for line in Path("Makefile").read_text().splitlines() if line.startswith("\tvapc")]
    results = [vapc(*recipe) for recipe in recipes]
    assert [(each.exit_code, each.stderr) for each in results] == [(0, "")] * 4
    assert f"for Kubernetes {NEWEST}" in results[0].stdout
