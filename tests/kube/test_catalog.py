"""Resources, their schemas and their subresources."""

import json
from pathlib import Path

import pytest

from tests.kube.objects import preparer
from tests.kube.sample_requests import kind_samples, patched, read_samples
from vapc.diagnostics import InputError
from vapc.kube import computed_defaults, constant_defaults, gated_fields, guaranteed_fields
from vapc.kube.catalog import Catalog
from vapc.kube.snapshots import FOLDER
from vapc.kube.subresources import only_subresources_write, writers
from vapc.kube.workloads import WORKLOADS
from vapc.releases import DEFAULT, SUPPORTED, Release
from vapc.source import Document

CRD = read_samples("cluster")[-1]


def field(name):
    """The schema at `apps/v1 Deployment spec.replicas`. The path passes through lists."""
    api_version, kind, path = name.split()
    schema = preparer().catalog.find(api_version, kind).schema
    for step in path.split("."):
        schema = (schema.items or schema).properties[step]
    return schema


@pytest.mark.parametrize(
    ("name", "drops_zero", "always_present", "nullable"),
    [
        ("v1 Pod spec.hostNetwork", True, False, False),
        ("v1 Pod spec.hostUsers", False, False, False),
        ("v1 Pod spec.containers", False, True, False),
        ("v1 Pod spec.containers.resources", False, True, False),
        ("v1 Pod spec.containers.imagePullPolicy", True, True, False),
        ("v1 Pod spec.priority", False, True, False),
        ("v1 Pod metadata.namespace", True, True, False),
        ("v1 Node metadata.namespace", True, False, False),
        ("v1 PersistentVolumeClaim status.phase", True, False, False),
        ("apps/v1 Deployment spec.template.spec.priority", False, False, False),
        ("apps/v1 Deployment spec.template.metadata.name", True, False, False),
        ("storage.k8s.io/v1 CSINode spec.drivers", False, True, True),
        ("example.com/v1 Widget metadata.name", True, True, False),
        ("example.com/v1 Widget spec.size", False, False, False),
        ("example.com/v1 Widget spec.note", False, False, False),
        ("example.com/v1 Widget spec.maybe", False, False, True),
    ],
)
def test_says_how_a_field_reaches_a_policy(name, drops_zero, always_present, nullable):
    schema = field(name)
    assert (schema.drops_zero, schema.always_present, schema.nullable) == (drops_zero, always_present, nullable)


def test_a_default_counts_once_every_version_has_it():
    only_v1 = patched(CRD, {"spec": {"versions": CRD["spec"]["versions"][:1]}})
    spec = Catalog(DEFAULT, [Document.of(only_v1)]).find("example.com/v1", "Widget").schema.properties["spec"]
    assert spec.properties["size"].always_present
    assert spec.properties["parts"].items.properties["weight"].always_present


def test_describes_values():
    assert field("v1 Pod spec.containers.securityContext").name == "SecurityContext"
    assert field("v1 Pod spec.containers.ports").list_keys == ("containerPort", "protocol")
    assert field("v1 Pod spec.restartPolicy").enum == ("Always", "Never", "OnFailure")
    assert field("v1 Pod spec.overhead").values.is_quantity
    assert field("v1 Service spec.ports.targetPort").is_int_or_string
    assert field("example.com/v1 Widget spec.open").keeps_unknown_fields


def broken_promises(value, schema):
    if isinstance(value, list) and schema.items:
        for item in value:
            yield from broken_promises(item, schema.items)
    elif isinstance(value, dict):
        for name, child in schema.properties.items():
            if name not in value:
                yield from [child.name] * child.always_present
            elif value[name] is None:
                yield from [child.name] * (not child.nullable)
            else:
                yield from broken_promises(value[name], child)


@pytest.mark.parametrize("release", SUPPORTED, ids=str)
def test_prepared_objects_have_what_their_schemas_promise(release):
    steps = preparer(release)
    for sample in kind_samples(steps.catalog):
        obj = steps.stored(Document.of(sample["object"]))
        assert list(broken_promises(obj, steps.catalog.find(obj["apiVersion"], obj["kind"]).schema)) == []


def test_the_tables_name_only_real_types_and_fields():
    known = set()
    for path in Path(FOLDER).glob("*/*.*.json"):
        for name, definition in json.loads(path.read_text()).items():
            for prefix in (f"{path.stem}.{name}", f"{path.stem.partition('.')[0]}.{name}"):
                known |= {prefix, *(f"{prefix}.{each}" for each in definition["properties"])}
    named = {
        *computed_defaults.RULES,
        *(f"{owner}.{name}" for owner, values in constant_defaults._DEFAULTS.items() for name in values),
        *(name.rpartition(":")[2] for name in gated_fields._gates_by_field()),
        *(
            f"{owner}.{path.split('.')[0]}"
            for owner, paths in guaranteed_fields._GUARANTEED.items()
            for path in paths.split()
        ),
    }
    assert named - known == set()


@pytest.mark.parametrize("release", SUPPORTED, ids=str)
def test_each_workload_has_a_pod_where_it_says(release):
    for workload in WORKLOADS:
        (resource,) = Catalog(release).versions(workload.group, workload.kind)
        schema = resource.schema
        for step in (*workload.pod_path, "spec"):
            schema = schema.properties[step]
        assert (resource.api_version, resource.plural, schema.name) == (
            workload.api_version,
            workload.plural,
            "PodSpec",
        )


@pytest.mark.parametrize(
    ("minor", "versions"),
    [(30, {"v1alpha2": False}), (34, {"v1": True, "v1beta2": False, "v1beta1": False})],
)
def test_knows_which_versions_need_enabling(minor, versions):
    found = Catalog(Release(1, minor)).versions("resource.k8s.io", "ResourceClaim")
    assert [(each.version, each.served_by_default) for each in found] == list(versions.items())


def test_a_definition_prefers_versions_by_name_and_matches_them_as_written():
    served = {"v1beta1": True, "v3": False, "v1": True, "v2": True}
    versions = [CRD["spec"]["versions"][1] | {"name": name, "served": each} for name, each in served.items()]
    catalog = Catalog(DEFAULT, [Document.of(patched(CRD, {"spec": {"versions": versions}}))])
    assert [each.version for each in catalog.versions("example.com", "Widget")] == ["v2", "v1", "v1beta1"]
    equivalents = catalog.equivalents(catalog.find("example.com/v1", "Widget"))
    assert [each.version for each in equivalents] == ["v1beta1", "v3", "v2"]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"names": None}, "spec.names is required"),
        ({"scope": "Global"}, "spec.scope must be Namespaced or Cluster"),
        ({"versions": [{"name": "v1"}]}, "spec.versions[0].schema is required"),
        (
            {"versions": [{"name": "v1", "schema": {"openAPIV3Schema": {"properties": {"a": "string"}}}}]},
            "spec.versions[0].schema.openAPIV3Schema.properties.a must be a mapping",
        ),
    ],
)
def test_refuses_a_malformed_definition(spec, message):
    with pytest.raises(InputError) as refusal:
        Catalog(DEFAULT, [Document.of(patched(CRD, {"spec": spec}))])
    assert refusal.value.diagnostics[0].message == f"CustomResourceDefinition: {message}"


@pytest.mark.parametrize(
    ("name", "subresources", "exclusively"),
    [
        ("v1 Namespace metadata.labels.env", ["finalize", "status"], False),
        ("v1 Namespace spec.finalizers", ["finalize"], True),
        ("v1 Pod spec", ["binding", "ephemeralcontainers", "resize"], False),
        ("v1 Pod spec.containers.image", [], False),
        ("v1 Pod spec.containers.resources.limits", ["resize"], False),
        ("v1 Pod spec.ephemeralContainers.image", ["ephemeralcontainers"], True),
        ("apps/v1 Deployment metadata.labels", [], False),
        ("apps/v1 Deployment spec.replicas", ["scale"], False),
        ("example.com/v1 Widget spec.size", ["scale"], False),
        ("example.com/v1 Widget status.size", ["status"], True),
        ("example.com/v2 Widget status.size", [], False),
    ],
)
def test_knows_which_subresources_write_a_field(name, subresources, exclusively):
    api_version, kind, path = name.split()
    resource, steps = preparer().catalog.find(api_version, kind), path.split(".")
    assert (writers(resource, steps), only_subresources_write(resource, steps)) == (subresources, exclusively)
