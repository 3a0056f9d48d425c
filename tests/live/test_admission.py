"""What tests/admission takes for the server's behaviour is the server's behaviour."""

import pytest

from tests.admission.refusal_cases import EDGES
from tests.admission.scenarios import SCENARIOS, recorded
from tools.snapshot_roles import facts, served_objects
from vapc.kube.rbac_stock import stock_objects
from vapc.releases import SUPPORTED

pytestmark = pytest.mark.live


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_recorded_answers_are_current(server, name):
    assert SCENARIOS[name].ask(server) == recorded(name)


@pytest.mark.parametrize(("manifest", "code"), EDGES.values(), ids=EDGES.keys())
def test_the_server_refuses_the_same_policies(server, manifest, code):
    plural = "validatingadmissionpolicies" if manifest["kind"].endswith("Policy") else f"{manifest['kind'].lower()}s"
    reply = server.call("POST", f"/apis/{manifest['apiVersion']}/{plural}?dryRun=All", manifest)
    assert reply.code == (422 if code else 201), reply.message


@pytest.mark.parametrize("release", SUPPORTED, ids=str)
def test_the_stock_roles_are_the_servers(server_for, release):
    stock = [each for each in served_objects(server_for(release)) if is_stock(each)]
    assert set(facts(stock_objects(release))) == set(facts(stock))


def is_stock(obj):
    return "kubernetes.io/bootstrapping" in obj["metadata"].get("labels", {})
