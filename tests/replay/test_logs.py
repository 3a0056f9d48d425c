"""Audit logs as they lie on a disk."""

import gzip
import json
from pathlib import Path

import pytest
import yaml

from tests.replay.events import config, event, outcomes, policy, thing
from vapc.replay import logs

FROZEN = policy("object.data == oldObject.data", operations=["UPDATE"])


def lines(*events):
    return "".join(json.dumps(each) + "\n" for each in events).encode()


def at(second, verb, value):
    return event(verb, config(value), stageTimestamp=f"2026-01-01T00:00:0{second}.000000Z")


LOG = lines(at(1, "create", "a"), at(2, "patch", "b"), at(3, "patch", "b"))
EXPECTED = ["unmatched", "deny", "allow"]


@pytest.fixture
def read(replay, vapc):
    replay(FROZEN, at(1, "create", "a"))

    def run(files, *paths, stdin=None):
        for name, content in files.items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_bytes(content)
        done = vapc("replay", "-p", "policies.yaml", "--format", "json", *(paths or files), stdin=stdin)
        return outcomes(json.loads(done.stdout)), done.exit_code, done.stderr

    return run


FORMS = {
    "gzipped, under any name": gzip.compress(LOG),
    "gzipped in two parts": gzip.compress(LOG[:100]) + gzip.compress(LOG[100:]),
    "with no last line break": LOG.rstrip(),
    "with CRLF and blank lines": LOG.replace(b"\n", b"\r\n\r\n"),
    "with a byte order mark": LOG.decode().encode("utf-8-sig"),
    "in UTF-16": LOG.decode().encode("utf-16"),
    "with sorted keys": b"\n".join(json.dumps(json.loads(each), sort_keys=True).encode() for each in LOG.splitlines()),
}


@pytest.mark.parametrize("content", FORMS.values(), ids=FORMS)
def test_every_form_gives_the_same(read, content):
    assert read({"a.log": content}) == read({}, "-", stdin=content) == (EXPECTED, 1, "")


def test_files_are_merged_by_time_and_read_once(read):
    first, second, third = LOG.splitlines(keepends=True)
    rotated = {"d/audit.log": third, "d/audit.log.1": second, "d/audit.log.2.gz": gzip.compress(first)}
    assert read(rotated) == read({}, "d", "d/audit.log") == (EXPECTED, 1, "")
    assert read({"server-1": second, "server-2": first + third}) == (EXPECTED, 1, "")


def test_a_write_that_is_cut_short_is_undecided(read):
    found, status, said = read({"a.log": LOG[:-30]})
    assert (found, status) == (["unmatched", "deny", "its line in the log is cut short"], 1)
    assert said == "a.log:3: warning[cut-log]: the last line is cut short\n"


def test_a_line_may_be_cut_anywhere(read):
    read_line = lines(event("get", config("é"), "Metadata", n=-1.5, ok=True, text="é"))
    for length in [1, 2, *range(len(read_line) - 50, len(read_line) - 1)]:
        assert read({"a.log": LOG + read_line[:length]})[:2] == (EXPECTED, 1), read_line[:length]


def test_a_gzip_file_that_is_cut_short_gives_what_it_has(read):
    found, status, said = read({"a.gz": gzip.compress(LOG)[:-8]})
    assert (found, status) == (EXPECTED, 1)
    assert "warning[cut-log]" in said


BAD = {
    "no JSON": (b"oops\n", "a.log:2: error[invalid-event]"),
    "no event": (b'{"kind": "EventList", "items": []}\n', "verb: Field required"),
    "a wrong type": (lines(event("create", config("a"), user=[])), "user: Input should be an object"),
    "a cut line in the middle": (LOG[:200] + b"\n", "a.log:2: error[invalid-event]"),
}


@pytest.mark.parametrize(("line", "message"), BAD.values(), ids=BAD)
def test_a_bad_line_is_an_error_and_the_rest_is_read(read, line, message):
    found, status, said = read({"a.log": LOG.replace(b"\n", b"\n" + line, 1)})
    assert (found, status) == (EXPECTED, 2)
    assert message in said


def test_unusable_files_are_refused_briefly(read, monkeypatch):
    assert read({"a.log": b"text\n" * 1000})[2].count("error[") == 6
    assert "error[no-events]" in read({"a.log": b""})[2]
    assert read({}, "missing.log")[1:] == (
        2,
        "missing.log: error[unreadable]: cannot be read: No such file or directory\n",
    )
    assert "damaged" in read({"a.gz": gzip.compress(LOG)[:10] + b"\xff" * 50})[2]
    monkeypatch.setattr(logs, "MAX_LINE_CHARACTERS", 2000)
    assert "a.log:4: error[too-large]" in read({"a.log": LOG + b"x" * 3000})[2]


def test_the_stages_of_a_request_count_once(replay):
    write = event("create", config("a"))
    session = event("get", thing("Pod", "p"), "Metadata", 101, subresource="exec")
    endless, lost = session | {"auditID": "endless"}, write | {"auditID": "lost"}
    staged = [(write, "RequestReceived"), (lost, "RequestReceived"), (session, "RequestReceived")]
    staged += [(session, "ResponseStarted"), (endless, "ResponseStarted")]
    staged += [(write, "ResponseComplete"), (session, "ResponseComplete")]
    report = replay(policy("false", ["configmaps", "pods/exec"]), *(each | {"stage": stage} for each, stage in staged))
    assert [each["auditID"] for each in report["results"]] == [session["auditID"], "endless", write["auditID"]]
    assert outcomes(report)[3:] == ["the log has no response to it"]


def test_a_write_is_not_taken_for_a_read_that_it_mentions(replay):
    review = thing("Widget", "w", api_version="example.com/v1", spec={"verb": "get"})
    assert outcomes(replay(policy("false", ["widgets"]), dict(sorted(event("create", review).items())))) == ["deny"]


@pytest.mark.parametrize("resource", ["secrets", "serviceaccounts/token"])
def test_the_audit_policy_logs_no_credential(vapc, resource):
    rules = yaml.safe_load(vapc("replay", "--audit-policy").stdout)["rules"]
    for verb in ("get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"):
        levels = [
            rule["level"]
            for rule in rules
            if verb in rule.get("verbs", [verb])
            and any(
                each["group"] == "" and resource in each.get("resources", [resource])
                for each in rule.get("resources", [{"group": ""}])
            )
        ]
        assert levels[:1] in ([], ["Metadata"])
