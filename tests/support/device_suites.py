"""The suites that the device kinds must pass, offline and on a server."""

from tests.support.paths import ROOT, SHARED

SHIPPED = sorted((ROOT / "policies").glob("*.test.yaml"))
OWN = sorted((ROOT / "tests/lowering/suites").glob("*.test.yaml"))
RECORDED = sorted(
    path
    for kind in ("admin-access", "device-sharing", "cluster-template")
    for path in SHARED.glob(f"conformance/specs/{kind}*.test.yaml")
)


def short_name(path):
    return f"{path.parent.name}/{path.name.removesuffix('.test.yaml')}"
