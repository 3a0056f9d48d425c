import json

import pytest


@pytest.fixture
def replay(vapc, tmp_path, monkeypatch):
    """Writes the events to audit.log in an empty working directory, and gives the JSON report on it."""
    monkeypatch.chdir(tmp_path)

    def write(name, objects, separator):
        (tmp_path / name).write_text("".join(json.dumps(each) + separator for each in objects))
        return name

    def run(policies, *events, cluster=()):
        given = ["--cluster", write("cluster.yaml", cluster, "\n---\n")] if cluster else []
        given += ["-p", write("policies.yaml", policies, "\n---\n")] if policies else []
        done = vapc("replay", *given, "--format", "json", write("audit.log", events, "\n"))
        assert done.exit_code != 2, done.stderr
        return json.loads(done.stdout) | {"stderr": done.stderr, "status": done.exit_code}

    return run
