"""`vapc diff`."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.checking.objects import NO_HOST, ON_HOST, REGISTRY, spec, workload

OBJECTS = [
    workload("fine", app="good/app"),
    workload("foreign", app="bad/app"),
    workload("host", pod=ON_HOST, app="good/app"),
    workload("both", pod=ON_HOST, app="bad/app"),
]
PROJECT = {"apiVersion": "vapc/v1", "kind": "Project"}


@pytest.fixture
def diff(vapc, write):
    write("objects.yaml", *OBJECTS)
    objects = os.path.abspath("objects.yaml")

    def run(*arguments):
        done = vapc("diff", *arguments, "--format", "json", objects)
        assert done.exit_code != 2, done.stderr
        changes = json.loads(done.stdout)["changes"]
        assert done.exit_code == any((each["before"], each["after"]) == ("allow", "deny") for each in changes)
        signs = {"added": "+", "changed": "~", "removed": "-"}
        return [
            " ".join(
                [
                    each["name"],
                    each["before"],
                    each["after"],
                    *(s + v["rule"] for k, s in signs.items() for v in each[k]),
                ]
            )
            for each in changes
        ]

    return run


CHANGES = {
    "a rule for another": (
        spec(NO_HOST),
        ["foreign deny allow -registry", "host allow deny +no-host", "both deny deny +no-host -registry"],
    ),
    "from deny to warn": (
        spec(REGISTRY, enforcement="warn"),
        ["foreign deny allow ~registry", "both deny allow ~registry"],
    ),
    "only a message": (spec(REGISTRY | {"message": "Use ours."}), []),
}


@pytest.mark.parametrize(("after", "expected"), CHANGES.values(), ids=CHANGES)
def test_lists_the_objects_whose_outcome_differs(diff, write, after, expected):
    write("old.yaml", spec(REGISTRY))
    write("policies/new.yaml", after)
    assert diff("--from", "old.yaml") == diff("--from", "old.yaml", "--to", "policies/new.yaml") == expected


def test_text_and_markdown(vapc, write):
    write("old.yaml", spec(NO_HOST))
    write("policies/new.yaml", spec(REGISTRY | {"message": "No."}))
    write("objects.yaml", *OBJECTS[2:0:-1], OBJECTS[0])
    text, markdown = (
        vapc("diff", "--from", "old.yaml", "--format", each, "objects.yaml").stdout for each in ("text", "markdown")
    )
    assert "objects.yaml:4: Pod shop/foreign: newly denied\n  + deny  web/registry: No.\n" in text
    assert text.endswith("3 objects compared: 1 newly denied, 1 newly allowed, 1 unchanged\n")
    first_row = "| Pod shop/foreign | objects.yaml:4 | **newly denied** | now fails (deny) web/registry: No. |"
    assert markdown.splitlines()[6] == first_row


def test_markdown_fits_in_a_comment(vapc, write):
    write("old.yaml", spec(NO_HOST))
    write("policies/new.yaml", spec(REGISTRY))
    write("objects.yaml", *(workload(f"{'x' * 200}-{number}", app="bad/app") for number in range(300)))
    markdown = vapc("diff", "--from", "old.yaml", "--format", "markdown", "objects.yaml").stdout
    assert len(markdown) < 65_536
    assert f"\n{300 - markdown.count('**newly denied**')} more objects did not fit" in markdown


def test_a_broken_manifest_is_an_error_and_the_rest_is_compared(vapc, write):
    write("old.yaml", spec(NO_HOST))
    write("policies/new.yaml", spec(REGISTRY))
    write("objects.yaml", OBJECTS[0] | {"spec": 1}, OBJECTS[1])
    done = vapc("diff", "--from", "old.yaml", "objects.yaml")
    assert (done.exit_code, done.stderr.count("error["), "foreign: newly denied" in done.stdout) == (2, 1, True)


def git(*arguments):
    settings = ["-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *settings, *arguments], check=True, capture_output=True, text=True).stdout


@pytest.fixture
def commit(write):
    git("init", "-q")

    def commit_all():
        git("add", "-A")
        git("commit", "-qm", "message", "--allow-empty")

    return commit_all


NOW_ON_HOST = ["host allow deny +no-host", "both deny deny +no-host"]


def test_a_commit_is_read_without_touching_anything(diff, write, commit):
    write("policies/web.yaml", spec(REGISTRY))
    Path(".gitattributes").write_text("policies export-ignore\n")
    commit()
    write("policies/web.yaml", spec(REGISTRY, NO_HOST))

    def state():
        return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in Path().rglob("*")}

    before = state()
    assert diff("--from", "git:HEAD") == diff("--from", "git:HEAD:policies/web.yaml") == NOW_ON_HOST
    assert state() == before
    commit()
    assert diff("--from", "git:HEAD") == []
    assert diff("--from", "git:HEAD~", "--to", "git:HEAD") == NOW_ON_HOST


def test_a_commit_has_its_own_project_file(diff, write, commit, monkeypatch):
    write("team/then/web.yaml", spec(REGISTRY | {"like": "$images"}))
    environments = {"dev": {"values": {"images": "*"}}}
    write(
        "team/vapc.yaml", PROJECT | {"policies": ["then"], "values": {"images": "good/*"}, "environments": environments}
    )
    commit()
    Path("team/then").rename("team/now")
    write("team/vapc.yaml", PROJECT | {"policies": ["now"], "values": {"images": "*"}, "environments": environments})
    expected = ["foreign deny allow -registry", "both deny allow -registry"]
    assert diff("--from", "git:HEAD", "--project", "team/vapc.yaml") == expected
    monkeypatch.chdir("team/now")
    assert diff("--from", "git:HEAD") == expected
    assert diff("--from", "git:HEAD", "--env", "dev") == []


def test_a_cluster_that_git_ignores_serves_both_sides(diff, write, commit):
    write("policies/web.yaml", spec(REGISTRY, namespaces={"selector": {"matchLabels": {"a": "b"}}}))
    write("vapc.yaml", PROJECT | {"cluster": ["dump"]})
    commit()
    write("dump/a.yaml", {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop", "labels": {"a": "b"}}})
    assert diff("--from", "git:HEAD") == []


def test_links_are_followed_within_the_commit(diff, write, commit):
    write("common/web.yaml", spec(REGISTRY))
    Path("policies").mkdir()
    Path("policies/common").symlink_to("../common")
    commit()
    write("common/web.yaml", spec(REGISTRY, NO_HOST))
    assert diff("--from", "git:HEAD") == NOW_ON_HOST


def test_with_no_project_the_other_side_names_the_folder(diff, write, commit):
    commit()
    write("admission/web.yaml", spec(REGISTRY))
    assert diff("--from", "git:HEAD", "--to", "admission") == [
        "foreign allow deny +registry",
        "both allow deny +registry",
    ]
    commit()
    assert diff("--from", "git:HEAD", "--to", "admission") == []


def test_mistakes_name_the_commit(vapc, diff, write, commit):
    write("policies/web.yaml", spec(REGISTRY | {"field": "container.imag"}))
    commit()
    write("policies/web.yaml", spec(REGISTRY))

    def error(side):
        done = vapc("diff", f"--from={side}", "objects.yaml")
        assert done.exit_code == 2
        return done.stderr

    assert error("git:HEAD").startswith("git:HEAD:policies/web.yaml:2:")
    assert "git:HEAD:absent" in error("git:HEAD:absent")
    assert all("there is no such commit" in error(f"git:{ref}") for ref in ("absent", "", "--help"))
    shutil.rmtree(".git")
    assert "run it in a git repository" in error("git:HEAD")
