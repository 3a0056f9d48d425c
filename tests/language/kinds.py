"""The kinds that specs are drawn for: one CRD with every sort of field, and a few fields of built-in kinds."""

from typing import NamedTuple

from tests.language.shapes import Shape, list_of, map_of, open_api, string, struct

TEXT = string("a", "ab", "a.b", "", "b\n'a\\", "é*")
ADDRESS = string("10.0.0.1", "10.1.0.0/16", "192.0.2.7", "10.0.0.0/7", "2001:db8::1", "a")
INTEGER = Shape("integer", (0, 1, 2, -1))
BOOLEAN = Shape("boolean", (True, False))
QUANTITY = Shape("quantity", (1, 2, "1", "500m", "0.5", "1Ki", "1k", 1024))
UNTYPED = Shape("any", (1, 1.5, "a", "ab", True))
REPLICAS = Shape("integer", (1, 0, 2, 3), required=True)


def _built_in(shape):
    """Go leaves out an empty list or map."""
    return shape.but(
        fields={name: _built_in(each) for name, each in shape.fields.items()},
        item=shape.item and _built_in(shape.item),
        drops_zero=shape.drops_zero or shape.type in ("list", "map"),
        is_built_in=True,
    )


def _named(names, fields, **traits):
    return list_of(struct({"name": string(*names, required=True), **fields}), "name", **traits)


LABELS = _built_in(map_of(string("a", "ab", ""), "a", "b.c/d", "b.c/e"))
ANNOTATIONS = _built_in(map_of(string("a", "2", "1Ki", "b\n'a\\"), "a", "b.c/d", "b.c/e"))
METADATA = struct({"labels": LABELS, "annotations": ANNOTATIONS}, default={})
_OWN_METADATA = struct({"name": string("web", "db", required=True), **METADATA.fields}, required=True)
NAMESPACE = struct({"metadata": METADATA})

_MOUNTS = _named("abc", {"readOnly": BOOLEAN, "options": list_of(TEXT, nullable=True)})
_HOPS = list_of(struct({"to": TEXT, "weight": INTEGER}))
_WIDGET_SPEC = {
    "mode": TEXT.but(nullable=True),
    "replicas": REPLICAS,
    "in": TEXT,
    "x-y.z": INTEGER,
    "ratio": Shape("number", (0, 1, 1.5)),
    "memory": QUANTITY,
    "port": Shape("int-or-string", (1, 2, "1", "a")),
    "peers": list_of(ADDRESS),
    "tags": list_of(TEXT),
    "zones": list_of(TEXT, is_set=True),
    "notes": map_of(TEXT, "a", "b.c/d"),
    "tuning": struct({"true": BOOLEAN, "level": INTEGER.but(nullable=True)}, nullable=True),
    "disks": _named(
        "abc",
        {"size": QUANTITY, "spare": QUANTITY, "mode": string("a", "ab", default="a"), "mounts": _MOUNTS},
        nullable=True,
    ),
    "pools": map_of(struct({"size": INTEGER, "mounts": _MOUNTS}), "a", "b.c/d", "b*"),
    "routes": list_of(struct({"host": TEXT, "hops": _HOPS})),
    "extra": UNTYPED,
}
_WIDGET = {
    "spec": struct(_WIDGET_SPEC, required=True),
    "status": struct({"phase": TEXT, "seen": _named("ab", {"count": INTEGER})}),
}
WIDGET_CRD = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "widgets.example.com"},
    "spec": {
        "group": "example.com",
        "scope": "Namespaced",
        "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [
            {
                "name": "v1",
                "served": True,
                "storage": True,
                "schema": {"openAPIV3Schema": open_api(struct(_WIDGET))},
                "subresources": {
                    "status": {},
                    "scale": {"specReplicasPath": ".spec.replicas", "statusReplicasPath": ".status.replicas"},
                },
            }
        ],
    },
}

_FLAG = BOOLEAN.but(drops_zero=True)
_PROTOCOL = string("TCP", "UDP", default="TCP")
_AMOUNTS = map_of(QUANTITY, "memory", "cpu")
_IN_ANY_CONTAINER = {
    "image": string("ok/a:1", "ok/b:1", "bad/a:1", required=True),
    "args": list_of(TEXT),
    "env": _named("AB", {"value": TEXT.but(drops_zero=True)}),
    "stdin": _FLAG,
    "securityContext": struct(
        {
            "runAsNonRoot": BOOLEAN,
            "runAsUser": Shape("integer", (0, 1, 2)),
            "capabilities": struct({"drop": list_of(string("ALL", "KILL"))}),
        }
    ),
}
NOT_IN_EPHEMERAL = {
    "resources": struct({"limits": _AMOUNTS, "requests": _AMOUNTS}, default={}),
    "ports": list_of(
        struct({"containerPort": Shape("integer", (1, 2), required=True), "protocol": _PROTOCOL}),
        "containerPort",
        "protocol",
    ),
}
CONTAINER_LISTS = ("containers", "initContainers", "ephemeralContainers")
CONTAINERS = _built_in(_named(("app", "agent", "setup", "debug"), _IN_ANY_CONTAINER | NOT_IN_EPHEMERAL))
_POD_SPEC = {
    "containers": _named(("app", "agent", "b"), _IN_ANY_CONTAINER | NOT_IN_EPHEMERAL, required=True),
    "initContainers": _named(("setup",), _IN_ANY_CONTAINER | NOT_IN_EPHEMERAL),
    "serviceAccountName": string("default", "agent", required=True),
    "hostIPC": _FLAG,
    "nodeSelector": LABELS,
    "securityContext": struct({"runAsNonRoot": BOOLEAN, "supplementalGroups": list_of(REPLICAS)}, default={}),
    "volumes": _named("ab", {"hostPath": struct({"path": string("/", "/a", required=True)}, required=True)}),
    "hostAliases": list_of(
        struct({"ip": string("10.0.0.1", "192.0.2.7", required=True), "hostnames": list_of(string("a", "a.b"))}), "ip"
    ),
}
_TEMPLATE = struct(
    {"metadata": struct({"annotations": ANNOTATIONS}, default={}), "spec": struct(_POD_SPEC, required=True)},
    required=True,
)
_EPHEMERAL = {"ephemeralContainers": _named(("debug",), _IN_ANY_CONTAINER)}


def _always(**fields):
    return struct(fields, required=True)


def _words(*samples):
    return list_of(string(*samples), required=True)


_ROLE_RULE = struct({"apiGroups": _words(""), "resources": _words("a", "ab"), "verbs": _words("get", "list", "*")})
_SERVICE_PORT = struct({"port": Shape("integer", (1, 2), required=True), "protocol": _PROTOCOL})
_WANTED = {"deviceClassName": string("a", "a.b", required=True), "count": Shape("integer", (1, 2), required=True)}
DEVICE_REQUESTS = _built_in(list_of(struct(_WANTED), "name"))
_ONE_OR_ALTERNATIVES = {"exactly": struct(_WANTED), "firstAvailable": _named("xy", _WANTED)}
_CLAIM = _always(devices=_always(requests=_named("ab", _ONE_OR_ALTERNATIVES, required=True)))


class Kind(NamedTuple):
    api_version: str
    name: str
    shape: Shape
    constant: dict = {}  # noqa: RUF012
    """What a valid object also needs, and no spec reads."""
    pod: tuple | None = None
    claim: tuple | None = None
    subresources: dict = {}  # noqa: RUF012
    """The paths that each can write."""


def _kind(api_version, name, fields, **traits):
    body = struct(fields) if "example.com" in api_version else _built_in(struct(fields))
    return Kind(api_version, name, struct({"metadata": _OWN_METADATA, **body.fields}), **traits)


_APP = {"app": "web"}
_SCALE = {"scale": [("spec", "replicas")]}
WIDGET = _kind("example.com/v1", "Widget", _WIDGET, subresources=_SCALE | {"status": [("status",)]})
DEPLOYMENT = _kind(
    "apps/v1",
    "Deployment",
    {"spec": _always(replicas=REPLICAS, paused=_FLAG, template=_TEMPLATE)},
    constant={"spec": {"selector": {"matchLabels": _APP}, "template": {"metadata": {"labels": _APP}}}},
    pod=("spec", "template"),
    subresources=_SCALE,
)
POD = _kind(
    "v1",
    "Pod",
    {"spec": _always(**_POD_SPEC, **_EPHEMERAL)},
    constant={"spec": {"automountServiceAccountToken": False}},
    pod=(),
    subresources={
        "ephemeralcontainers": [("spec", "ephemeralContainers")],
        "resize": [("spec", "containers", "[*]", "resources")],
        "status": [("metadata", "labels"), ("metadata", "annotations")],
    },
)
CRON_JOB = _kind(
    "batch/v1",
    "CronJob",
    {"spec": _always(jobTemplate=_always(spec=_always(template=_TEMPLATE)))},
    constant={
        "spec": {"schedule": "@daily", "jobTemplate": {"spec": {"template": {"spec": {"restartPolicy": "Never"}}}}}
    },
    pod=("spec", "jobTemplate", "spec", "template"),
)
CONFIG_MAP = _kind("v1", "ConfigMap", {"data": map_of(TEXT, "a", "b.c")})
ROLE = _kind("rbac.authorization.k8s.io/v1", "Role", {"rules": list_of(_ROLE_RULE, required=True)})
SERVICE = _kind(
    "v1",
    "Service",
    {
        "spec": _always(
            ports=list_of(_SERVICE_PORT, "port", "protocol", required=True),
            # The first of these brings a default for another field.
            externalIPs=_words("10.0.0.1", "192.0.2.7", "2001:db8::1"),
        )
    },
)
CLAIM = _kind("resource.k8s.io/v1", "ResourceClaim", {"spec": _CLAIM}, claim=("spec",))
CLAIM_TEMPLATE = _kind(
    "resource.k8s.io/v1", "ResourceClaimTemplate", {"spec": _always(spec=_CLAIM)}, claim=("spec", "spec")
)
EXEC = Kind(
    "v1", "PodExecOptions", _built_in(struct({"command": list_of(TEXT, required=True), "tty": _FLAG, "stdin": _FLAG}))
)

# What `match.kinds` may say, with the kinds that requests are then drawn for.
KINDS = {
    **{kind.name: [kind] for kind in (CONFIG_MAP, WIDGET, DEPLOYMENT, POD, ROLE, SERVICE)},
    "AnyPod": [DEPLOYMENT, POD, CRON_JOB],
    "AnyClaim": [CLAIM, CLAIM_TEMPLATE],
    "Pod/exec": [EXEC],
    "*": [CONFIG_MAP, WIDGET, POD, DEPLOYMENT],
}


def root_shape(kind):
    """All that a path can start with."""
    fields = kind.shape.fields | {"namespaceObject": NAMESPACE}
    if kind.pod is not None:
        fields |= {"pod": kind.shape.at(kind.pod), "container": CONTAINERS}
    return struct(fields | ({"deviceRequest": DEVICE_REQUESTS} if kind.claim else {}))
