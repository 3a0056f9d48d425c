import pytest

from vapc import presence
from vapc.cel.parser import parse
from vapc.kube.catalog import Catalog
from vapc.releases import DEFAULT

CATALOG = Catalog(DEFAULT)
POD, DEPLOYMENT, JOB = (CATALOG.find(*each) for each in (("v1", "Pod"), ("apps/v1", "Deployment"), ("batch/v1", "Job")))
CONTAINER = POD.schema.properties["spec"].properties["containers"].items


def parsed(source):
    return presence.ParsedExpression((), source, parse(source))


def scenario(resource=POD, operation="UPDATE"):
    plain = presence.scenario_of(resource, operation, CATALOG, is_wary=True)
    return plain.with_root("pod", POD.schema).with_root("containers", CONTAINER, is_list=True)


READS = {
    "a chain is one read": ("object.spec.nodeName == 'a'", {"value object.spec.nodeName"}),
    "a test reads only presence": ("has(pod.spec.nodeName)", {"presence pod.spec.nodeName"}),
    "so does a test for a key": ("'a' in object.metadata.labels", {"presence object.metadata.labels.a"}),
    "a default does not end the chain": (
        "object.metadata.?labels.orValue({}).a == oldObject.spec.nodeName",
        {"value object.metadata.labels.a", "value oldObject.spec.nodeName"},
    ),
    "a loop's variable stands for each item": (
        "containers.all(c, c.env.exists(e, e.name == 'a'))",
        {"items containers", "items containers.*.env", "value containers.*.env.*.name"},
    ),
    "a filter hands on whole items": (
        "object.spec.volumes.filter(v, v.name == 'a') == []",
        {"value object.spec.volumes", "value object.spec.volumes.*.name"},
    ),
    "a computed key is any key": (
        "object.metadata.labels[object.metadata.name] == 'a'",
        {"items object.metadata.labels", "value object.metadata.labels.*", "value object.metadata.name"},
    ),
    "a test for null reads nothing": ("oldObject == null", set()),
    "a loop's variable hides an object": ("[{'a': 1}].all(object, object.a == 1)", set()),
}


@pytest.mark.parametrize(("source", "expected"), READS.values(), ids=READS.keys())
def test_reads(source, expected):
    reads = presence.usage(parsed(source), [scenario()]).reads
    assert {
        f"{each.use} {'.'.join([each.variable, *(step or '*' for step in each.path)])}" for each in reads
    } == expected


HAZARDS = {
    "each optional step": ("object.metadata.labels.a == 'b'", ["object.metadata.labels", "object.metadata.labels.a"]),
    "a guard covers its own path": ("has(object.metadata.labels) && size(object.metadata.labels) > 0", []),
    "and no other of that name": (
        "has(oldObject.metadata.labels) && size(object.metadata.labels) > 0",
        ["object.metadata.labels"],
    ),
    "an item's field": ("containers.all(c, c.workingDir == '/')", ["c.workingDir"]),
    "a computed key": (
        "object.metadata.?labels.orValue({})[request.name] == 'a'",
        ["object.metadata.?labels.orValue({})[request.name]"],
    ),
    "a key that is tested": (
        "has(pod.metadata.labels) && request.name in pod.metadata.labels && pod.metadata.labels[request.name] == 'a'",
        [],
    ),
    "a map's own keys": ("!has(pod.metadata.labels) || pod.metadata.labels.all(k, pod.metadata.labels[k] != '')", []),
}


@pytest.mark.parametrize(("source", "expected"), HAZARDS.values(), ids=HAZARDS.keys())
def test_hazards(source, expected):
    assert [each.site.text for each in presence.usage(parsed(source), [scenario()]).hazards] == expected


UNKNOWN = {
    "in no kind": ("has(object.spec.replicsa)", [("replicsa", 'did you mean "replicas"?', False)]),
    "in one of the kinds": ("has(object.spec.replicas)", []),
    "in the wrong branch": (
        "object.kind != 'Job' || has(object.spec.replicas)",
        [
            (
                "replicas",
                "it is a field of replicationcontrollers, deployments, replicasets and statefulsets: "
                "match those, or remove it",
                True,
            )
        ],
    ),
    "after a list function": ("containers.reverse().all(c, has(c.imgae))", [("imgae", 'did you mean "image"?', False)]),
    "in an item": ("containers.all(c, has(c.imgae))", [("imgae", 'did you mean "image"?', False)]),
}


@pytest.mark.parametrize(("source", "expected"), UNKNOWN.values(), ids=UNKNOWN.keys())
def test_unknown_fields(source, expected):
    found = presence.unknown_fields(parsed(source), [scenario(DEPLOYMENT), scenario(JOB)], CATALOG)
    assert [(each.site.node.field, each.hint, each.is_in_another_kind) for each in found] == expected


NULL_OLD_OBJECT = {
    "a plain read": ("object.spec == oldObject.spec", True, False),
    "an optional read": ("object.?spec == oldObject.?spec", False, False),
    "a test for a field": ("has(oldObject.spec) && object.spec == oldObject.spec", False, False),
    "a test for null": ("oldObject == null || object.spec == oldObject.spec", False, True),
    "a test of the operation": ("request.operation == 'CREATE' || object.spec == oldObject.spec", False, True),
}


@pytest.mark.parametrize(("source", "fails", "allows"), NULL_OLD_OBJECT.values(), ids=NULL_OLD_OBJECT.keys())
def test_a_null_old_object(source, fails, allows):
    expression = parsed(source)
    hazards = presence.usage(expression, [scenario(operation="CREATE")]).hazards
    assert any(each.cause == "null-object" for each in hazards) is fails
    assert presence.allows_for_null(expression.root, "oldObject") is allows
