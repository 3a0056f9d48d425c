"""The reader against what kubectl was recorded doing."""

import json

import pytest

from tests.support.paths import RECORDED
from vapc.diagnostics import InputError
from vapc.source import parse_documents, read_objects

# kubectl applies the first object of these and drops the second without a word.
DROPPED_IN_SILENCE = {"CR alone", "end marker alone"}
# These are well-formed, and kubectl fails later for want of an object, a known kind or the right type.
REFUSED_BY_LATER_LAYERS = {
    "empty file",
    "only comments",
    "unknown kind",
    "number as a label",
    "boolean as an annotation",
}


def rows(name):
    return [json.loads(line) for line in (RECORDED / "yaml" / name).read_bytes().splitlines()]


@pytest.mark.parametrize("row", rows("scalars.jsonl"), ids=lambda row: row["yaml"])
def test_reads_a_node_as_kubectl_does(row):
    text = "value:\n" + "".join(f"  {line}\n" for line in row["yaml"].split("\n"))
    if row.get("error"):
        with pytest.raises(InputError):
            list(parse_documents(text, "input.yaml"))
    else:
        [document] = parse_documents(text, "input.yaml")
        assert json.dumps(document.value["value"], sort_keys=True) == json.dumps(row["value"], sort_keys=True)


@pytest.mark.parametrize(
    "row",
    [row for row in rows("files.jsonl") if row["name"] not in REFUSED_BY_LATER_LAYERS],
    ids=lambda row: row["name"],
)
def test_reads_a_file_as_kubectl_does(row, tmp_path):
    path = tmp_path / "input.yaml"
    path.write_bytes(row["text"].encode(row["encoding"]))
    if row["error"] or row["name"] in DROPPED_IN_SILENCE:
        with pytest.raises(InputError):
            read_objects([path])
    else:
        assert [document.value for document in read_objects([path])] == row["objects"]
