"""Where tests find the repository, its recorded answers, and the sets from other projects that may lie beside it."""

import json
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
RECORDED = ROOT / "tests" / "recorded"
SHIPPED_RELEASES = re.findall(r"(?m)^KUBERNETES \?= (.*)$", (ROOT / "Makefile").read_text())[0]
SHARED = ROOT.parent / "shared"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the sets from other projects, in ../shared, are absent")


def recorded_cel(name):
    """The rows of a file in recorded/cel. The CEL specification's are another project's, so they may be absent."""
    path = (SHARED / "conformance" if name == "cel-spec" else RECORDED) / "cel" / f"{name}.jsonl"
    if name == "cel-spec" and not path.exists():
        pytest.skip("the CEL specification's cases, in ../shared, are absent")
    return [json.loads(line) for line in path.read_bytes().splitlines()]
