"""The manual's examples run, its generated tables are current, and its links lead somewhere.

A `yaml` block that is a spec or a suite must be valid. One whose first line is `# path.yaml` is saved there for the
page's later blocks. A `console` block is run, and must print what it shows; `...` stands for any lines.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.paths import ROOT
from tools.reference import filled
from vapc.project_file import find_project_file
from vapc.settings import Options, Settings
from vapc.source import parse_documents
from vapc.spec import read_spec, validate
from vapc.spec.project import ProjectFields
from vapc.testing.model import Suite

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def blocks(page):
    return re.findall(r"(?ms)^```(yaml|console)\n(.*?)^```$", page.read_text())


def check_yaml(text, folder):
    if named := re.match(r"# (\S+\.yaml)\n", text):
        (folder / named[1]).parent.mkdir(parents=True, exist_ok=True)
        (folder / named[1]).write_text(text)
    for document in parse_documents(text, "example"):
        if isinstance(document.value, dict) and document.value.get("apiVersion") == "vapc/v1":
            if model := {"TestSuite": Suite, "Project": ProjectFields}.get(document.value["kind"]):
                validate(document, model)
            else:
                file = named and find_project_file(str((folder / named[1]).parent))
                read_spec(Settings.read(Options(), file).project.resolve(document).document if file else document)


def check_console(text, folder):
    """Gives the folder that the block ends in."""
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for command, shown in re.findall(r"(?m)^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", text):
        if entered := re.fullmatch(r"cd (\S+)", command):
            folder /= entered[1]
            continue
        done = subprocess.run(
            command,
            shell=True,
            cwd=folder,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        lines = shown.rstrip().splitlines()
        pattern = "".join(r"(?:.*\n)*" if line.strip() == "..." else re.escape(line) + r" *\n" for line in lines)
        assert re.fullmatch(pattern + r"\s*", done.stdout), f"$ {command}\n{done.stdout}"
    return folder


@each_page
def test_examples_run(page, tmp_path):
    for name in ("policies", "out", "docs/examples"):
        shutil.copytree(ROOT / name, tmp_path / name)
    folder = tmp_path
    for language, text in blocks(page):
        if language == "yaml":
            check_yaml(text, folder)
        else:
            folder = check_console(text, folder)


@each_page
def test_generated_parts_are_current(page):
    assert page.read_text() == filled(page.read_text()), "run `make reference`"


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?ms)^```.*?^```|`[^`\n]*`", "", page.read_text())
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/([\w-]+\.md)", (ROOT / "README.md").read_text()))
    assert listed == {page.name for page in (ROOT / "docs").glob("*.md")}
