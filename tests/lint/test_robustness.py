import pytest

from tests.lint.policies import policy
from tests.support.paths import recorded_cel
from vapc.lint import lint
from vapc.releases import DEFAULT
from vapc.source import Document


@pytest.mark.parametrize("name", ["kubernetes", "versions", "cel-spec"])
def test_any_expression_can_be_followed(name):
    """Whatever the language allows, the linter calls an expression invalid exactly when the server refuses it."""
    rows = recorded_cel(name)
    documents = [
        Document.of(manifest, file=str(index))
        for index, row in enumerate(rows)
        for manifest in policy("widgets", row["expr"], name=f"p{index}")
    ]
    invalid = {each.position.file for each in lint(documents, DEFAULT) if each.code in ("invalid-cel", "missing-field")}
    assert invalid == {str(index) for index, row in enumerate(rows) if row["want"] == "refused"}
