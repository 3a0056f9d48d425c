"""One set of specs for several clusters."""

import os
from pathlib import Path

import pytest

from tests.settings.files import TWO_ENVIRONMENTS, deployment, policy, project, rollout_crd, suite, write


@pytest.fixture(autouse=True)
def two_environments(repository):
    project(TWO_ENVIRONMENTS)
    policy("{field: spec.replicas, max: $most}", fields="  enforcement: $mode\n")


def files(folder="out"):
    return {path.relative_to(folder).as_posix(): path.read_text() for path in Path(folder).rglob("*.yaml")}


def test_compile_writes_and_checks_each(vapc):
    assert vapc("compile").exit_code == 0
    written = files()
    assert written.keys() == {"dev/limits.yaml", "prod/limits.yaml"}
    assert all(text in written["dev/limits.yaml"] for text in ("Kubernetes 1.34", "<= 9", "- Warn"))
    assert all(text in written["prod/limits.yaml"] for text in ("Kubernetes 1.32", "<= 2", "- Deny"))
    assert vapc("compile", "--check").exit_code == 0
    write("out/prod/limits.yaml", written["dev/limits.yaml"])
    assert [vapc("compile", "--check", *more).exit_code for more in ([], ["--env", "dev"])] == [1, 0]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", {"built/dev/limits.yaml", "live/limits.yaml"}),
        ("--env dev", {"built/dev/limits.yaml"}),
        ("-o mine", {"mine/dev/limits.yaml", "mine/prod/limits.yaml"}),
        ("-o mine --env prod", {"mine/limits.yaml"}),
    ],
)
def test_the_folders(vapc, options, expected):
    project("out: built\n" + TWO_ENVIRONMENTS.replace('kubernetes: "1.32"', "out: live"))
    assert vapc("compile", *options.split()).exit_code == 0
    assert files(".").keys() - {"vapc.yaml", "policies/limits.yaml"} == expected


def test_standard_output_takes_one(vapc):
    assert "pick dev or prod with --env" in vapc("compile", "-o", "-").stderr
    assert "<= 9" in vapc("compile", "-o", "-", "--env", "dev").stdout


def test_a_mistake_in_one_is_named_and_nothing_is_written(vapc):
    project(TWO_ENVIRONMENTS.replace("most: 2, ", ""))
    result = vapc("compile")
    assert (result.exit_code, files()) == (2, {})
    assert 'in prod: vapc.yaml has no value "most"' in result.stderr


def test_a_failed_write_leaves_every_folder_as_it_was(vapc, monkeypatch):
    vapc("compile")
    before, replace = files(), os.replace

    def fail_in_prod(source, target):
        if "prod" in Path(target).parts:
            raise OSError(28, "No space left on device")
        replace(source, target)

    policy("{field: spec.replicas, min: $most}")
    monkeypatch.setattr(os, "replace", fail_in_prod)
    assert (vapc("compile").exit_code, files()) == (2, before)


def test_output_that_no_environment_keeps_up_to_date(vapc):
    vapc("compile", "--env", "dev", "-o", "out")
    vapc("compile", "--env", "dev", "-o", "out/staging")
    write("out/mine.yaml", "a: b\n")
    assert "out/limits.yaml is stale" in vapc("compile", "--check").stdout
    assert "out/staging: warning[abandoned-output]" in vapc("compile").stderr
    assert files().keys() == {"dev/limits.yaml", "prod/limits.yaml", "staging/limits.yaml", "mine.yaml"}
    assert not Path("out/Kustomization").exists()


def test_check_takes_the_top_level_or_the_one_picked(vapc):
    web = write("web.yaml", deployment(3))
    assert [vapc("check", web, *more).exit_code for more in ([], ["--env", "dev"], ["--env", "prod"])] == [1, 0, 1]


@pytest.mark.parametrize("command", ["compile", "test", "lint", "check .", "eval 1"])
def test_an_unknown_environment(vapc, command):
    result = vapc(*command.split(), "--env", "prd")
    assert (result.exit_code, 'did you mean "prod"?' in result.stderr) == (2, True)


def test_an_environment_needs_a_project(vapc):
    os.remove("vapc.yaml")
    policy("{field: spec.replicas, max: 1}", fields="  environments: [dev]\n")
    suite({"object": deployment(), "expect": "allow"}, environment="dev")
    for command in ("compile", "compile --env dev", "test"):
        assert 'there is no vapc.yaml to define the environment "dev"' in vapc(*command.split()).stderr


def test_a_spec_exists_only_in_its_environments(vapc):
    project(TWO_ENVIRONMENTS.replace("most: 9", "most: 9, few: 0"))
    policy("{field: spec.replicas, max: $few}", name="trial", fields="  environments: [dev]\n")
    assert vapc("compile").exit_code == 0
    assert files().keys() == {"dev/limits.yaml", "dev/trial.yaml", "prod/limits.yaml"}
    web = write("web.yaml", deployment())
    assert [vapc("check", web, "--env", name).exit_code for name in ("dev", "prod")] == [1, 0]
    for result in (vapc("check", web), vapc("lint", "--strict")):
        assert (result.exit_code, "trial.yaml:5:17: note[other-environment]" in result.stderr) == (0, True)


def test_two_specs_of_one_name_in_different_environments(vapc):
    for name in ("dev", "prod"):
        policy("{cel: 'true'}", name="one", fields=f"  environments: [{name}]\n", path=f"policies/{name}.yaml")
    assert vapc("compile").exit_code == 0


@pytest.mark.parametrize(("written", "said"), [("[dev, prd]", "5:23: error[unknown-env"), ("dev", "must be a list")])
def test_a_mistake_in_a_specs_environments(vapc, written, said):
    policy("{field: spec.replicas, max: 1}", fields=f"  environments: {written}\n")
    assert said in vapc("compile").stderr


def test_an_environment_adds_to_the_cluster(vapc):
    project("cluster: [all.yaml]\nenvironments: {dev: {cluster: [dev.yaml]}}\n")
    write("all.yaml", rollout_crd())
    write("dev.yaml", {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "default", "labels": {"a": "b"}}})
    policy(
        "{field: spec.template, required: true}",
        kind="Rollout",
        fields="  namespaces: {selector: {matchLabels: {a: b}}}\n",
    )
    empty = write("a.yaml", {"apiVersion": "example.com/v1alpha1", "kind": "Rollout", "metadata": {"name": "a"}})
    assert [vapc("check", empty, *more).exit_code for more in ([], ["--env", "dev"])] == [0, 1]


def test_a_suite_keeps_its_own_environment(vapc):
    suite({"object": deployment(3), "expect": "allow"}, environment="dev")
    assert vapc("test").exit_code == 0
    result = vapc("test", "--env", "prod")
    assert (result.exit_code, "note[pinned-environment]" in result.stderr) == (0, True)
    suite({"object": deployment(3), "expect": "allow"})
    assert [vapc("test", *more).exit_code for more in ([], ["--env", "dev"])] == [1, 0]


def test_the_pytest_plugin(pytester):
    project(TWO_ENVIRONMENTS)
    policy("{field: spec.replicas, max: $most}")
    suite({"object": deployment(3), "expect": "allow"}, path="policies/dev.test.yaml", environment="dev")
    suite({"object": deployment(3), "expect": "deny"})
    pytester.runpytest().assert_outcomes(passed=2)
    pytester.runpytest("--vapc-env", "dev").assert_outcomes(passed=1, failed=1)
    os.rename("vapc.yaml", "other.yaml")
    pytester.runpytest("--vapc-project", "other.yaml").assert_outcomes(passed=2)


@pytest.mark.parametrize(("spec_is_in", "waiver_is_in", "statuses"), [("dev", "", [0, 0]), ("", "dev", [0, 1])])
def test_an_exception_and_its_spec_need_not_share_their_environments(vapc, spec_is_in, waiver_is_in, statuses):
    policy("{field: spec.replicas, max: 1}", fields=f"  environments: [{spec_is_in}]\n" * bool(spec_is_in))
    policy("{field: spec.replicas, max: 9}", name="other")
    fields = {"reason": "A test.", "rules": ["limits/*"], "namespaces": ["default"]}
    fields |= {"environments": [waiver_is_in]} if waiver_is_in else {}
    write(
        "policies/waiver.yaml",
        {"apiVersion": "vapc/v1", "kind": "Exception", "metadata": {"name": "a"}, "spec": fields},
    )
    assert vapc("compile").exit_code == 0
    web = write("web.yaml", deployment(3))
    assert [vapc("check", web, "--env", name).exit_code for name in ("dev", "prod")] == statuses


def test_the_other_commands_read_the_environment(vapc):
    web, loose = write("web.yaml", deployment(3)), policy("{field: spec.replicas, max: 99}", path="loose.yaml")
    assert [vapc("diff", "--from", loose, web, *more).exit_code for more in ([], ["--env", "dev"])] == [1, 0]
    assert ["at most 9" in vapc("docs", *more).stdout for more in ([], ["--env", "dev"])] == [False, True]
