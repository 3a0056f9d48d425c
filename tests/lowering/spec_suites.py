"""The suites that generated policies must pass, offline and on a server."""

from tests.support.paths import ROOT

SHIPPED = sorted((ROOT / "policies").glob("*.test.yaml"))
OWN = sorted((ROOT / "tests/lowering/suites").glob("*.test.yaml"))
RECORDED = sorted((ROOT / "tests/recorded/specs").glob("*.test.yaml"))


def short_name(path):
    return f"{path.parent.name}/{path.name.removesuffix('.test.yaml')}"
