"""Small objects and requests for the tests of Policy and FieldMutability."""

from vapc.admission import Request, User
from vapc.source import Document

STRING, INTEGER = {"type": "string"}, {"type": "integer"}


def struct(fields):
    return {"type": "object", "properties": fields}


def resource(api_version, kind, name="web", labels=None, metadata=None, **fields):
    metadata = {"name": name, **({"labels": labels} if labels else {}), **(metadata or {})}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}


def container(name="app", image="ok/app:1", **fields):
    return {"name": name, "image": image, **fields}


def env(**values):
    return [{"name": name, "value": value} for name, value in values.items()]


def pod(*containers, name="web", labels=None, **spec):
    # Spelled out, so that the server adds nothing that an UPDATE would take away.
    fixed = {"serviceAccountName": "default", "automountServiceAccountToken": False}
    return resource("v1", "Pod", name, labels, spec={"containers": list(containers) or [container()], **fixed, **spec})


def workload(kind, *containers, name="web", labels=None, replicas=1, **pod_spec):
    app = {"app": "web"}
    template = {"metadata": {"labels": app}, "spec": {"containers": list(containers) or [container()], **pod_spec}}
    if kind == "PodTemplate":
        return resource("v1", kind, name, labels, template=template)
    if kind == "ReplicationController":
        return resource("v1", kind, name, labels, spec={"replicas": replicas, "selector": app, "template": template})
    if kind in ("Job", "CronJob"):
        template["spec"]["restartPolicy"] = "Never"
        job = {"template": template}
        spec = job if kind == "Job" else {"schedule": "@daily", "jobTemplate": {"spec": job}}
        return resource("batch/v1", kind, name, labels, spec=spec)
    spec = {"selector": {"matchLabels": app}, "template": template}
    return resource("apps/v1", kind, name, labels, spec=spec if kind == "DaemonSet" else spec | {"replicas": replicas})


def deployment(*containers, **options):
    return workload("Deployment", *containers, **options)


def create(obj, user="user"):
    return Request("CREATE", Document.of(obj), user=User(user))


def update(old, new, user="user", subresource=""):
    return Request("UPDATE", Document.of(new), Document.of(old), User(user), subresource)


def delete(old, user="user"):
    return Request("DELETE", None, Document.of(old), User(user))


def scale(old, replicas, user="user"):
    body = resource("autoscaling/v1", "Scale", old["metadata"]["name"], spec={"replicas": replicas})
    return update(old, body, user, "scale")._replace(resource=f"{old['apiVersion']}/{old['kind'].lower()}s")


def _version(name, replicas, **fields):
    schema = struct(
        {"spec": struct({replicas: INTEGER, **fields}), "status": struct({"phase": STRING, "ready": INTEGER})}
    )
    paths = {"specReplicasPath": f".spec.{replicas}", "statusReplicasPath": ".status.ready"}
    entry = {"name": name, "served": True, "storage": name == "v1", "schema": {"openAPIV3Schema": schema}}
    return entry | {"subresources": {"status": {}, "scale": paths}}


# Its versions differ in the type of one field, and in where they keep their replicas.
GADGET_CRD = resource(
    "apiextensions.k8s.io/v1",
    "CustomResourceDefinition",
    "gadgets.example.com",
    spec={
        "group": "example.com",
        "scope": "Namespaced",
        "names": {"kind": "Gadget", "plural": "gadgets"},
        "versions": [
            _version("v1", "copies", size=INTEGER, colour=STRING),
            _version("v2", "count", size=struct({"width": INTEGER}), colour=STRING),
        ],
    },
)


def gadget(version="v1", status=None, **spec):
    return resource(f"example.com/{version}", "Gadget", spec=spec, **({"status": status} if status else {}))
