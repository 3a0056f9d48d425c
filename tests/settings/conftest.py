import os

import pytest


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("VAPC_CACHE_DIR", os.fspath(tmp_path / ".git" / "cache"))
