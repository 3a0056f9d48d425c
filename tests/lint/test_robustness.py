import json

from tests.support.linting import policy
from tests.support.paths import SHARED, needs_shared
from vapc.lint import lint
from vapc.releases import LATEST
from vapc.source import Document


@needs_shared
def test_any_expression_can_be_followed():
    """Whatever the language allows, the linter calls an expression invalid exactly when the server refuses it."""
    rows = [
        json.loads(line)
        for path in (SHARED / "conformance/cel").glob("*.jsonl")
        for line in path.read_bytes().splitlines()
    ]
    documents = [
        Document.of(manifest, file=str(index))
        for index, row in enumerate(rows)
        for manifest in policy("widgets", row["expr"], name=f"p{index}")
    ]
    invalid = {each.position.file for each in lint(documents, LATEST) if each.code in ("invalid-cel", "missing-field")}
    assert invalid == {str(index) for index, row in enumerate(rows) if row["want"] == "refused"}
