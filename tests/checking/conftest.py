import json

import pytest


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes objects to a file of an empty working directory, each on one line."""
    monkeypatch.chdir(tmp_path)

    def write_objects(name, *objects):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("".join(f"---\n{json.dumps(each)}\n" for each in objects))

    return write_objects
