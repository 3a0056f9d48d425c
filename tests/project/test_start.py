"""What a new user meets first: `vapc init`, the editor's schema, and the help."""

import json
import re
from pathlib import Path

import jsonschema
import pytest

from tests.support.paths import ROOT
from vapc import __version__
from vapc.cli.main import COMMANDS, main
from vapc.json_schema import json_schema
from vapc.source import parse_documents, read_objects


@pytest.fixture
def repository(vapc, tmp_path, monkeypatch):
    assert vapc("init", tmp_path / "new").exit_code == 0
    monkeypatch.chdir(tmp_path / "new")
    return Path()


def test_a_new_repository_passes_at_once(vapc, repository):
    commands = ["compile", "compile --check", "test --coverage --fail-under 100", "lint --strict policies"]
    results = [vapc(*command.split()) for command in commands]
    assert [(result.exit_code, result.stderr) for result in results] == [(0, "")] * len(commands)


@pytest.mark.parametrize("command", ["compile", "test", "lint", "docs", "check -", "diff --from old -"])
def test_an_empty_folder_points_to_init(vapc, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    result = vapc(*command.split())
    assert result.exit_code == 2
    assert "`vapc init`" in result.stderr


def test_init_never_overwrites(vapc, repository):
    (repository / "README.md").write_text("mine")
    (repository / "Makefile").unlink()
    (repository / "Makefile").symlink_to("elsewhere")
    (repository / "vapc.schema.json").unlink()
    result = vapc("init")
    assert (repository / "README.md").read_text() == "mine"
    assert not (repository / "elsewhere").exists()
    assert re.findall("wrote (.*)", result.stdout) == ["vapc.schema.json"]


def test_each_new_file_names_a_schema_that_it_fits(vapc, repository):
    ours = [each for each in read_objects(["policies"]) if each.value["apiVersion"] == "vapc/v1"]
    assert len(ours) == 2
    for document in ours:
        path = Path(document.file)
        named = path.parent / re.match(r"# yaml-language-server: \$schema=(.*)", path.read_text())[1]
        assert named.read_text() == vapc("schema").stdout
        jsonschema.validate(document.value, json.loads(named.read_text()))


def test_every_shipped_spec_and_suite_fits_the_schema(repository):
    validator = jsonschema.Draft7Validator(json_schema())
    documents = read_objects([ROOT / "policies", ROOT / "docs" / "examples", "vapc.yaml"])
    documents += parse_documents(re.findall(r"(?s)```yaml\n(.*?)```", (ROOT / "docs/exceptions.md").read_text())[0], "")
    ours = [document for document in documents if document.value["apiVersion"] == "vapc/v1"]
    assert {document.value["kind"] for document in ours} == set(validator.schema["properties"]["kind"]["enum"])
    assert [(each.file, error.message) for each in ours for error in validator.iter_errors(each.value)] == []


def test_the_schema_finds_a_misspelt_field():
    spec = {"labelEditors": {"groups": ["admins"]}, "deviceClases": ["gpu.example.com"]}
    document = {"apiVersion": "vapc/v1", "kind": "AdminAccess", "metadata": {"name": "a"}, "spec": spec}
    with pytest.raises(jsonschema.ValidationError, match="deviceClases"):
        jsonschema.validate(document, json_schema())


def test_the_schema_finds_a_field_with_no_value():
    spec = {"labelEditors": {"groups": ["admins"]}, "deviceClasses": None}
    document = {"apiVersion": "vapc/v1", "kind": "AdminAccess", "metadata": {"name": "a"}, "spec": spec}
    with pytest.raises(jsonschema.ValidationError, match="None is not of type"):
        jsonschema.validate(document, json_schema())


def test_the_schema_takes_a_value_anywhere_under_spec():
    def with_one_replaced(part, text):
        steps = part if isinstance(part, dict) else range(len(part)) if isinstance(part, list) else ()
        for step in steps:
            for inner in (text, *with_one_replaced(part[step], text)):
                yield part | {step: inner} if isinstance(part, dict) else [*part[:step], inner, *part[step + 1 :]]

    validator = jsonschema.Draft7Validator(json_schema())
    rules = [{"field": "a", "minItems": 1, "optional": True, "like": ["a"], "when": [{"field": "b", "oneOf": [1]}]}]
    fields = {"enforcement": ["warn"], "match": {"kinds": ["Pod"], "operations": ["CREATE"]}, "rules": rules}
    head = {"apiVersion": "vapc/v1", "kind": "Policy", "metadata": {"name": "a"}}
    assert all(validator.is_valid(head | {"spec": each}) for each in with_one_replaced(fields, "$name"))
    assert not validator.is_valid(head | {"spec": fields | {"enforcement": "name"}})
    assert not validator.is_valid(head | {"spec": fields | {"rules": "name"}})


def test_every_field_is_described():
    definitions = json_schema(takes_values=False)["definitions"]
    fields = {
        f"{model}.{name}": field for model, each in definitions.items() for name, field in each["properties"].items()
    }
    # A field that only repeats its model's description keeps just the reference.
    assert [name for name, field in fields.items() if not field.keys() & {"description", "$ref"}] == []
    assert all(definition["description"] for definition in definitions.values())


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(vapc, command):
    assert re.search(rf"Examples?:\n.*vapc {command}", vapc(command, "--help").stdout)


def test_the_list_of_commands_cuts_no_summary_short(vapc):
    assert "..." not in vapc("--help").stdout.partition("Commands:")[2]


def test_an_option_means_the_same_everywhere():
    meanings = {}
    for name in COMMANDS:
        for option in main.get_command(None, name).params:
            for flag in option.opts if option.param_type_name == "option" else ():
                meanings.setdefault(flag, set()).add((option.name, option.help))
    assert {flag: found for flag, found in meanings.items() if len(found) > 1} == {}


def test_version(vapc):
    assert vapc("--version").stdout == f"vapc {__version__}\n"
