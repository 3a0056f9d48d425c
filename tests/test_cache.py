"""Compiled specs are kept between runs. Whatever is in the cache, a run gives the same output as without one."""

import pickle
import shutil
import subprocess
import sys
import zlib

import pytest

from tests.support.paths import ROOT
from vapc import cache, loading, lowering

SPEC = """\
apiVersion: vapc/v1
kind: Policy
metadata: {name: sizes}
spec:
  match: {kinds: [Deployment], selector: {matchLabels: {app: web}}}
  rules: [{name: replicas, field: spec.replicas, max: $most}]
"""
PROJECT = "apiVersion: vapc/v1\nkind: Project\nvalues: {most: 3}\n"
OBJECT = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web, labels: {app: web}}\nspec: {replicas: 4}\n"
CRD = """\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
"""
NAMESPACE = "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop}\n"
CHECK = ("check", "-p", "policies", "web.yaml")


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "policies").mkdir()
    for name, text in {"policies/sizes.yaml": SPEC, "vapc.yaml": PROJECT, "web.yaml": OBJECT}.items():
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("VAPC_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path


@pytest.fixture
def run(vapc, project, monkeypatch):
    """As a new process would. Gives the exit status and output, and whether the compiler ran."""
    compiles, compile_specs = [], lowering.compile_specs
    monkeypatch.setattr(lowering, "compile_specs", lambda *given: compiles.append(1) or compile_specs(*given))

    def run_afresh(*arguments):
        compiles.clear()
        monkeypatch.setattr(loading._COMPILED, "_in_memory", {})
        result = vapc(*arguments)
        return (result.exit_code, result.stdout, result.stderr), bool(compiles)

    return run_afresh


@pytest.mark.parametrize("output", ["text", "json", "sarif"])
def test_warnings_and_positions_survive(run, output):
    first, compiled = run(*CHECK, "--format", output)
    assert compiled
    assert first[0] == 1
    assert "policies/sizes.yaml:" in first[2]
    assert run(*CHECK, "--format", output) == (first, False)


def test_every_shipped_spec_is_recalled(run):
    arguments = ("test", ROOT / "policies", "--coverage", "--format", "json")
    first, _ = run(*arguments)
    assert run(*arguments) == (first, False)


def test_a_second_process_loads_neither_pydantic_nor_jinja(project):
    command = [sys.executable, "-X", "importtime", "-m", "vapc", *CHECK]
    first, second = (subprocess.run(command, capture_output=True, text=True) for _ in range(2))
    assert (first.returncode, first.stdout) == (second.returncode, second.stdout)
    assert [("pydantic" in each.stderr, "jinja2" in each.stderr) for each in (first, second)] == [
        (True, True),
        (False, False),
    ]


def test_a_second_process_checks_no_expression(project):
    broken = "import vapc.cel.checker as checker; checker.Checked = None; from vapc.__main__ import run; run()"
    first, second = (
        subprocess.run([sys.executable, *start, *CHECK], capture_output=True, text=True)
        for start in (("-m", "vapc"), ("-c", broken))
    )
    assert (first.returncode, first.stdout, first.stderr) == (second.returncode, second.stdout, second.stderr)


# A file to write, its text, and further options.
CHANGES = {
    "a spec": ("policies/sizes.yaml", SPEC.replace("max", "min"), ()),
    "a spec's line": ("policies/sizes.yaml", f"# A comment.\n{SPEC}", ()),
    "another spec": ("policies/more.yaml", SPEC.replace("sizes", "more"), ()),
    "a value": ("vapc.yaml", PROJECT.replace("3", "5"), ()),
    "the release": ("vapc.yaml", PROJECT, ("--kubernetes", "1.31")),
    "an upgrade": ("vapc.yaml", PROJECT, ("--kubernetes", "1.34,1.35")),
    "a feature gate": ("vapc.yaml", PROJECT, ("--feature-gates", "ImageVolume=true")),
    "a CRD": ("crd.yaml", CRD, ("--cluster", "crd.yaml")),
}


@pytest.mark.parametrize(("file", "text", "options"), CHANGES.values(), ids=CHANGES.keys())
def test_compiles_again_after_a_change_of(run, project, file, text, options):
    run(*CHECK)
    (project / file).write_text(text)
    assert run(*CHECK, *options)[1]


def test_namespaces_count_only_for_the_kind_that_reads_them(run, project):
    (project / "shop.yaml").write_text(NAMESPACE)
    run(*CHECK)
    assert not run(*CHECK, "--cluster", "shop.yaml")[1]
    shutil.copy(ROOT / "policies/cluster-template.yaml", project / "policies")
    run(*CHECK)
    assert run(*CHECK, "--cluster", "shop.yaml")[1]


def test_any_file_of_vapc_is_part_of_the_key(tmp_path, monkeypatch):
    template = tmp_path / "templates" / "rule.j2"
    template.parent.mkdir()
    template.write_text("a")
    monkeypatch.setattr(cache, "__file__", str(tmp_path / "cache.py"))
    before = cache._installation.__wrapped__()
    template.write_text("ab")
    assert cache._installation.__wrapped__() != before


def with_other_result(content, result):
    stored = zlib.decompress(content)
    return zlib.compress(stored[: stored.rindex(pickle.dumps(None)[:2] + b"\x95")] + pickle.dumps(result))


DAMAGE = {
    "empty": lambda content: b"",
    "cut short": lambda content: content[:-20],
    "one bit changed": lambda content: content[:-30] + bytes([content[-30] ^ 1]) + content[-29:],
    "another key": lambda content: zlib.compress(b"other" + zlib.decompress(content)),
    "another kind of result": lambda content: with_other_result(content, 7),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE.keys())
def test_a_damaged_file_is_replaced(run, project, damage):
    first, _ = run(*CHECK)
    for file in (project / "cache").iterdir():
        file.write_bytes(damage(file.read_bytes()))
    assert [run(*CHECK), run(*CHECK)] == [(first, True), (first, False)]


def test_a_file_that_others_could_have_written_is_not_read(run, project):
    run(*CHECK)
    for file in (project / "cache").iterdir():
        file.chmod(0o666)
    assert [run(*CHECK)[1], run(*CHECK)[1]] == [True, False]


def test_a_cache_that_cannot_be_written_only_costs_time(run, project):
    (project / "cache").write_text("not a folder")
    first = run(*CHECK)
    assert first[0][0] == 1
    assert run(*CHECK) == first


def test_only_the_files_used_last_are_kept(project, monkeypatch):
    monkeypatch.setattr(cache, "MOST_FILES", 3)
    (project / "cache").mkdir()
    (project / "cache" / "not-ours").touch()
    for number in range(6):
        cache.Cache("numbers", int).get(number, lambda: 1)
    assert len(list((project / "cache").iterdir())) == 4
    assert (project / "cache" / "not-ours").exists()
