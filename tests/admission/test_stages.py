"""Entering admission late, with objects that a server has already prepared."""

from tests.support.admission import admission, bound, pod, request, shows

SEEN = shows("object.metadata.uid", "object.status.phase", "has(object.spec.tolerations)")
STORED = pod("a") | {"status": {"phase": "Running"}}
STORED["metadata"]["uid"] = "from-the-server"


def test_a_prepared_object_keeps_what_the_server_wrote_and_meets_no_plugin():
    decision = admission(bound("a", SEEN)).decide_prepared(request(STORED))
    assert decision.violations[0].message == "from-the-server Running false"


def test_the_same_object_from_a_client_goes_through_every_stage():
    uid, *rest = admission(bound("a", SEEN)).decide(request(STORED)).violations[0].message.split()
    assert (uid != "from-the-server", rest) == (True, ["Pending", "true"])


def test_a_prepared_update_keeps_both_objects():
    policy = bound("a", shows("object.status.phase", "oldObject.status.phase", "has(oldObject.spec.tolerations)"))
    decision = admission(policy).decide_prepared(request(STORED | {"status": {"phase": "Failed"}}, STORED))
    assert decision.violations[0].message == "Failed Running false"
