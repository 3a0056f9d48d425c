"""Short ways to prepare objects that are written as YAML."""

from functools import cache

from tests.kube.sample_requests import read_samples
from vapc.kube.catalog import Catalog
from vapc.kube.prepare import Preparer
from vapc.releases import DEFAULT, Release
from vapc.source import Document, parse_documents

ABSENT = "<absent>"


def document(text):
    return next(parse_documents(text, "object.yaml"))


@cache
def preparer(release=DEFAULT, *, with_cluster=False):
    """The cluster is that of tests/kube/samples/cluster.yaml. Its CRD is known either way."""
    cluster = [Document.of(obj) for obj in read_samples("cluster")]
    return Preparer(Catalog(Release.parse(str(release)), cluster), cluster if with_cluster else ())


def at(value, path):
    """The value at a dotted path, in which a number is an index."""
    for step in path.split("."):
        value = value[int(step)] if isinstance(value, list) else value.get(step, ABSENT)
    return value


def kind(api_version, name, body="", metadata="name: a"):
    return f"{{apiVersion: {api_version}, kind: {name}, metadata: {{{metadata}}}, {body}}}"


def pod(spec="", container="", metadata="name: a", rest=""):
    containers = f"containers: [{{name: app, image: 'nginx:1', {container}}}]"
    return kind("v1", "Pod", f"spec: {{{containers}, {spec}}}, {rest}", metadata)


def deployment(spec="", container="", metadata="name: a", rest=""):
    template = f"template: {{spec: {{containers: [{{name: app, image: 'nginx:1', {container}}}]}}}}"
    body = f"spec: {{selector: {{matchLabels: {{app: a}}}}, {template}, {spec}}}, {rest}"
    return kind("apps/v1", "Deployment", body, metadata)


def widget(body="", metadata="name: a"):
    return kind("example.com/v1", "Widget", body, metadata)
