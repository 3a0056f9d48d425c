"""vapc, installed as a user installs it, works away from the checkout."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support.paths import ROOT, SHIPPED_RELEASES
from vapc.source import read_documents

pytestmark = pytest.mark.install


def run(*command, cwd=None, **environment):
    done = subprocess.run(command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def find_python(version):
    """A version manager puts a name on PATH even when it cannot run it, so each is tried."""
    for folder in os.get_exec_path():
        python = shutil.which(f"python{version}", path=folder)
        if python and subprocess.run([python, "-c", ""], capture_output=True, check=False).returncode == 0:
            return python
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"python{version} is not on PATH")


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    # With no flag, build makes the wheel from the source distribution, which checks that too.
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT)
    return {"wheel": next(folder.glob("*.whl")), "git": f"git+{ROOT.as_uri()}"}


@pytest.mark.parametrize("version", ["3.11", "3.12", "3.13"])
def test_installed_command_works(sources, version, tmp_path):
    run(find_python(version), "-m", "venv", tmp_path / "environment")
    programs = tmp_path / "environment" / "bin"
    vapc = programs / "vapc"
    for name, source in sources.items():
        run(programs / "pip", "uninstall", "--yes", "vapc")
        run(programs / "pip", "install", source)
        folder = tmp_path / name
        run(vapc, "init", folder, cwd=tmp_path)
        run(vapc, "compile", cwd=folder)
        run(vapc, "test", "--engine", "cel-python", cwd=folder)
        run(vapc, "check", "-p", "out", "policies/fixtures", cwd=folder)
        for hook in next(read_documents(ROOT / ".pre-commit-hooks.yaml")).value:
            run(vapc, *hook["entry"].split()[1:], cwd=folder)
        options = ["--check", "-o", ROOT / "out", "--kubernetes", SHIPPED_RELEASES]
        assert run(vapc, "compile", ROOT / "policies", *options, cwd=folder)
        assert "compile" in run(vapc, _VAPC_COMPLETE="bash_complete", COMP_WORDS="vapc co", COMP_CWORD="1")
        [package] = (tmp_path / "environment").glob("lib/*/site-packages/vapc")
        assert (package / "py.typed").exists()
