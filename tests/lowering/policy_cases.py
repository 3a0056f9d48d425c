"""What a Policy decides. See `rule_scenarios`."""

from tests.lowering.case_objects import (
    container,
    create,
    delete,
    deployment,
    env,
    gadget,
    pod,
    resource,
    scale,
    update,
    workload,
)
from vapc.kube.workloads import WORKLOADS

ALLOW = None
TRUSTED = {"field": "container.image", "like": "ok/*"}
BAD = container(image="bad/app:1")
PROD = {"env": "prod"}
REPLICA_LIMIT = {"field": "spec.replicas", "min": 1, "max": 5}
LONG_NAME = "a-name-of-more-than-twenty"


def policy(kinds, *rules, **match):
    return {"match": {"kinds": kinds.split(), **match}, "rules": list(rules)}


def config_map(labels=None, **data):
    return resource("v1", "ConfigMap", labels=labels, data=data)


def role(*verbs_by_resource):
    rules = [{"apiGroups": [""], "resources": [name], "verbs": verbs.split()} for name, verbs in verbs_by_resource]
    return resource("rbac.authorization.k8s.io/v1", "Role", **({"rules": rules} if rules else {}))


def service(*ports, **spec):
    ports = [{"name": f"p{index}", **port} for index, port in enumerate(ports)]
    return resource("v1", "Service", spec={"clusterIP": "None", "ports": ports, **spec})


def autoscaler(version, most):
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}
    return resource(
        f"autoscaling/{version}", "HorizontalPodAutoscaler", spec={"scaleTargetRef": target, "maxReplicas": most}
    )


def claim(version, **request):
    return resource(
        f"resource.k8s.io/{version}", "ResourceClaim", spec={"devices": {"requests": [{"name": "gpu", **request}]}}
    )


def tolerant(*keys, labels=PROD, containers=()):
    return deployment(
        *containers, labels=labels, tolerations=[{"operator": "Exists"} | ({"key": key} if key else {}) for key in keys]
    )


def untyped(*items):
    return resource("example.com/v1", "Widget", spec={"replicas": 1, "extra": list(items)})


def crowd(value, changed=None, count=100):
    """Fifty containers with a hundred variables each."""
    variables = {f"VARIABLE_{number}": f"{value}-{number}" for number in range(count)} | (changed or {})
    return deployment(*(container(f"c{number}", env=env(**variables)) for number in range(50)))


POLICY_CASES = {
    "AnyPod reaches every kind with a pod template": (
        policy("AnyPod", TRUSTED),
        {
            **{
                each.kind: (
                    create(workload(each.kind, BAD)),
                    'container[app].image is "bad/app:1"; each container.image',
                )
                for each in WORKLOADS[1:]
            },
            **{f"a good {each.kind}": (create(workload(each.kind)), ALLOW) for each in WORKLOADS[1:]},
            "an old fault, after reordering": (
                update(deployment(BAD, container("b")), deployment(container("b", "ok/b:2"), BAD)),
                ALLOW,
            ),
            "the same value in another container": (
                update(deployment(BAD), deployment(BAD, BAD | {"name": "copy"})),
                "container[copy]",
            ),
        },
    ),
    "what a template lacks is left to the pod": (
        policy(
            "AnyPod",
            {"field": "pod.metadata.name", "like": "web*"},
            {"field": "pod.metadata.namespace", "like": "scenario-*"},
            {"field": "pod.metadata.labels.app", "required": True},
        ),
        {
            "a Deployment": (create(deployment(name="other")), ALLOW),
            "a good pod": (create(pod(labels={"app": "a"})), ALLOW),
            "a pod's name": (create(pod(name="other", labels={"app": "a"})), 'metadata.name is "other"'),
            "a pod's labels": (create(pod()), "metadata.labels.app is not set; it must be set"),
        },
    ),
    "a rule binds the controllers too": (
        policy("AnyPod", {"field": "metadata.name", "matches": ".{1,20}"}),
        {
            "a user": (create(workload("ReplicaSet", name=LONG_NAME)), "must match"),
            "the Deployment controller": (
                create(
                    workload("ReplicaSet", name=LONG_NAME), "system:serviceaccount:kube-system:deployment-controller"
                ),
                "must match",
            ),
        },
    ),
    "a container inherits runAsNonRoot": (
        policy(
            "AnyPod",
            {
                "anyOf": [
                    {"field": "container.securityContext.runAsNonRoot", "equals": True},
                    {"field": "pod.spec.securityContext.runAsNonRoot", "equals": True},
                ]
            },
        ),
        {
            "from the pod": (create(deployment(securityContext={"runAsNonRoot": True})), ALLOW),
            "its own": (create(deployment(container(securityContext={"runAsNonRoot": True}))), ALLOW),
            "one of two": (
                create(deployment(container(securityContext={"runAsNonRoot": True}), container("b"))),
                "container[b].securityContext.runAsNonRoot is not set, pod.spec.securityContext.runAsNonRoot is not",
            ),
            "the pod takes it away": (
                update(deployment(securityContext={"runAsNonRoot": True}), deployment()),
                "is not set",
            ),
            "it never had it": (update(deployment(), deployment(container(image="ok/app:2"))), ALLOW),
        },
    ),
    "a condition is about the same container or item": (
        policy(
            "Deployment",
            {
                "field": "container.env[*].value",
                "forbidden": True,
                "when": [{"field": "container.env[*].name", "like": "*PASSWORD"}],
            },
            {"field": "container.command", "required": True, "when": [{"field": "container.name", "equals": "job"}]},
            {"field": "metadata.labels.gpu", "required": True, "when": [{"field": "container.name", "equals": "cuda"}]},
        ),
        {
            "a password is not shown": (
                create(deployment(container(env=env(MODE="a", DB_PASSWORD="hunter2")))),
                "container[app].env[DB_PASSWORD].value is set; container.env[*].value must not be set",
            ),
            "other variables": (create(deployment(container(env=env(MODE="a")))), ALLOW),
            "another container's command": (
                create(deployment(container(command=["a"]), container("job"))),
                "container[job]",
            ),
            "its own command": (create(deployment(container(), container("job", command=["a"]))), ALLOW),
            "any one container brings in a rule on the object": (
                create(deployment(container(), container("cuda"))),
                "gpu",
            ),
        },
    ),
    "fifty containers with long lists stay within the cost limit": (
        policy("AnyPod", {"field": "container.env[*].value", "matches": "good-[0-9]+"}),
        {
            "all good": (create(crowd("good")), ALLOW),
            "all bad": (create(crowd("bad")), "container[c0].env[VARIABLE_0]"),
            "all old faults, and each list grows": (update(crowd("bad"), crowd("bad", {"NEW": "good-1"})), ALLOW),
            "one new fault in each": (update(crowd("bad"), crowd("bad", {"VARIABLE_99": "worse"})), "VARIABLE_99"),
        },
    ),
    "an empty list does not excuse the rest of an allOf": (
        policy(
            "ConfigMap",
            {
                "anyOf": [
                    {"allOf": [{"field": "data[*]", "like": "ok*"}, {"field": "metadata.labels.env", "equals": "dev"}]},
                    {"field": "metadata.labels.free", "required": True},
                ]
            },
        ),
        {
            "no items": (create(config_map(PROD)), 'must be "dev"'),
            "the rest holds too": (create(config_map({"env": "dev"})), ALLOW),
            "a good item joins an old fault": (update(config_map(PROD), config_map(PROD, a="ok")), ALLOW),
        },
    ),
    "a condition is paired with the list of any alternative": (
        policy(
            "Deployment",
            {
                "anyOf": [TRUSTED, {"field": "pod.spec.tolerations[*].key", "equals": "ok"}],
                "when": [{"field": "pod.spec.tolerations[*].key", "noneOf": ["free"]}],
            },
        ),
        {
            "one item meets it": (create(tolerant("free", "a", containers=[BAD])), "must be like"),
            "none does": (create(tolerant("free", "ok", containers=[BAD])), ALLOW),
            "an old fault": (update(tolerant("a", containers=[BAD]), tolerant("a", "free", containers=[BAD])), ALLOW),
            "in a new container": (
                update(tolerant("a", containers=[BAD]), tolerant("a", containers=[BAD, BAD | {"name": "b"}])),
                "container[b]",
            ),
        },
    ),
    "some, for what holds of an absent field": (
        policy("Deployment", {"field": "pod.spec.tolerations[*].key", "forbidden": True, "some": True}),
        {
            "the one item that met it goes": (update(tolerant("a", None), tolerant("a")), "must not be set"),
            "none ever did": (update(tolerant("a"), tolerant("a", labels={"a": "b"})), ALLOW),
        },
    ),
    "a request that a new claim brings, in 1.34": (
        policy("AnyClaim", {"field": "deviceRequest.deviceClassName", "equals": "gpu"}),
        {"another class": (create(claim("v1", exactly={"deviceClassName": "nic"})), 'is "nic"')},
    ),
    "the size of what has no type": (
        policy("Widget", {"field": "spec.extra", "maxItems": 1}),
        {
            "an item is edited": (update(untyped(1, 2), untyped(1, 3)), ALLOW),
            "one is added": (update(untyped(1, 2), untyped(1, 2, 3)), "at most 1"),
        },
    ),
    "a selector": (
        policy(
            "ReplicaSet",
            TRUSTED,
            selector={"matchLabels": PROD, "matchExpressions": [{"key": "old", "operator": "DoesNotExist"}]},
        ),
        {
            "not selected": (create(workload("ReplicaSet", BAD)), ALLOW),
            "selected": (create(workload("ReplicaSet", BAD, labels=PROD)), "must be like"),
            "it becomes selected": (
                update(workload("ReplicaSet", BAD), workload("ReplicaSet", BAD, labels=PROD)),
                "must be like",
            ),
            "through its status": (
                update(workload("ReplicaSet", BAD), workload("ReplicaSet", BAD, labels=PROD), subresource="status"),
                "must be like",
            ),
            "it was selected": (
                update(workload("ReplicaSet", BAD, labels=PROD), workload("ReplicaSet", BAD, labels=PROD, replicas=0)),
                ALLOW,
            ),
            "it stops being selected": (
                update(workload("ReplicaSet", labels=PROD), workload("ReplicaSet", BAD)),
                ALLOW,
            ),
        },
    ),
    "/scale writes replicas": (
        policy("Deployment StatefulSet ReplicaSet ReplicationController", REPLICA_LIMIT),
        {
            **{
                kind: (scale(workload(kind), 6), "spec.replicas is 6; it must be at least 1 and at most 5")
                for kind in ("Deployment", "StatefulSet", "ReplicaSet", "ReplicationController")
            },
            "within bounds": (scale(deployment(), 5), ALLOW),
            "zero, which a Scale leaves out": (scale(deployment(), 0), "spec.replicas is 0"),
            "unchanged": (scale(deployment(name="big", replicas=9), 9), ALLOW),
            "from one fault to another": (scale(deployment(name="big", replicas=9), 8), "spec.replicas is 8"),
        },
    ),
    "/scale cannot see a condition": (
        policy(
            "Deployment",
            REPLICA_LIMIT | {"when": [{"field": "metadata.labels.env", "equals": "prod"}]},
            {"anyOf": [{"field": "spec.replicas", "noneOf": [3]}, {"field": "spec.paused", "equals": True}]},
        ),
        {
            "so it holds the rule to every object": (scale(deployment(), 6), "edit the object itself"),
            "and drops an alternative": (scale(deployment(), 3), "edit the object itself"),
            "within bounds": (scale(deployment(), 2), ALLOW),
            "the object itself": (update(deployment(), deployment(replicas=6)), ALLOW),
        },
    ),
    "/scale may be let past": (
        policy("Deployment", REPLICA_LIMIT, selector={"matchLabels": PROD}, blindScale="skip"),
        {
            "scale": (scale(deployment(labels=PROD), 6), ALLOW),
            "create": (create(deployment(labels=PROD, replicas=6)), "is 6"),
        },
    ),
    "CEL on replicas": (
        policy(
            "Deployment",
            {"cel": "has(object.spec) && object.spec.replicas != 4", "message": "Not four."},
            {
                "cel": "(object.spec.replicas <= 5 || has(object.spec.paused)) && size(containers) < 3",
                "message": "Too many.",
            },
            {"cel": "object.spec.replicas <= oldObject.spec.replicas + 3", "message": "Too fast."},
        ),
        {
            "scale": (scale(deployment(), 4), "Not four."),
            "scale to zero": (scale(deployment(), 0), ALLOW),
            "what a Scale shows of a rule": (scale(deployment(name="three", replicas=3), 6), "Too many."),
            "a comparison with the old object": (scale(deployment(), 5), "Too fast."),
            "which a CREATE skips": (create(deployment(name="new", replicas=5)), ALLOW),
        },
    ),
    "CEL on replicas that allows for a null": (
        policy(
            "Deployment",
            {"cel": "oldObject == null || object.spec.replicas >= oldObject.spec.replicas", "message": "Up only."},
            {"cel": "object == null || object.spec.replicas < 9", "message": "Too many."},
        ),
        {
            "down": (scale(deployment(), 0), "Up only."),
            "up": (scale(deployment(), 2), ALLOW),
            "too far": (scale(deployment(), 9), "Too many."),
        },
    ),
    "DELETE, for CEL that allows for a null object": (
        policy("ConfigMap", {"cel": "object == null || !has(object.data)"}, operations=["CREATE", "DELETE"]),
        {"CREATE": (create(config_map(a="1")), "must hold"), "DELETE": (delete(config_map(a="1")), ALLOW)},
    ),
    "CEL and older objects": (
        policy(
            "ConfigMap",
            {"cel": "object.data.owner != 'object' // An owner.\n  && [1].all(object, object == 1)"},
            {"cel": "oldObject == null ? !has(object.data.late) : true", "message": "Not at first."},
        ),
        {
            "a new fault": (create(config_map(owner="object")), "this must hold: object.data.owner != 'object'"),
            "an update brings it in": (update(config_map(owner="a"), config_map(owner="object")), "this must hold"),
            "the old object fails too": (update(config_map(owner="object"), config_map(owner="object", b="1")), ALLOW),
            "it cannot be evaluated on either": (update(config_map(a="1"), config_map(a="2")), ALLOW),
            "a rule that knows of CREATE": (create(config_map(owner="a", late="1")), "Not at first."),
        },
    ),
    "CEL that counts on a field which the old object lacks": (
        policy(
            "Deployment",
            {"cel": "containers.all(c, c.name == 'free' || !c.securityContext.privileged)", "message": "Privileged."},
            {
                "cel": "object.metadata.labels['env'] == 'prod' ? size(pod.spec.tolerations.map(t, t.key)) < 2 : true",
                "message": "Too tolerant.",
            },
        ),
        {
            "it failed too": (
                update(deployment(), deployment(container(securityContext={"privileged": True}))),
                ALLOW,
            ),
            "neither can be evaluated": (update(deployment(), deployment(BAD)), ALLOW),
            "it held without reading the field": (
                update(deployment(container("free")), deployment(container(securityContext={"privileged": True}))),
                "Privileged.",
            ),
            "an item lacks it": (update(tolerant(None), tolerant("a", "b")), ALLOW),
            "no item does": (update(tolerant("a"), tolerant("a", "b")), "Too tolerant."),
            "the other branch held": (update(tolerant(labels={"env": "dev"}), tolerant("a", "b")), "Too tolerant."),
        },
    ),
    "CEL that counts on a field only as a fallback": (
        policy("ConfigMap", {"cel": "object.data.?a.orValue(object.data.b) == '1'", "message": "No."}),
        {"the old object held without it": (update(config_map(a="1"), config_map(a="2")), "No.")},
    ),
    "CEL of which a part compares the objects": (
        policy(
            "ConfigMap",
            {"cel": "object.data.a != '1' && object.data.a >= oldObject.data.a", "message": "No."},
            {"cel": "object.?immutable.orValue(true) && oldObject.data.a != '0'"},
        ),
        {
            "the other part holds on CREATE": (create(config_map(a="1")), "No."),
            "which skips the comparison": (create(config_map(a="2")), ALLOW),
            "an UPDATE does not": (update(config_map(a="3"), config_map(a="2")), "No."),
        },
    ),
    "what is no change": (
        policy(
            "Deployment",
            {"field": "pod.spec.containers", "maxItems": 1},
            {"field": "container.resources.limits.memory", "immutable": True, "optional": True},
        ),
        {
            "editing an item of a list that is too long": (
                update(deployment(container(), container("b")), deployment(BAD, container("b"))),
                ALLOW,
            ),
            "not adding one": (
                update(deployment(*map(container, "ab")), deployment(*map(container, "abc"))),
                "has 3 item(s)",
            ),
            "the same amount in other units": (
                update(*(deployment(container(resources={"limits": {"memory": size}})) for size in ("1Gi", 2**30))),
                ALLOW,
            ),
        },
    ),
    "a status that a new object cannot have is absent": (
        policy(
            "Gadget", {"anyOf": [{"field": "status.phase", "equals": "A"}, {"field": "spec.colour", "equals": "red"}]}
        ),
        {"neither": (create(gadget()), "status.phase is not set"), "the other": (create(gadget(colour="red")), ALLOW)},
    ),
    "a rule that is a bare field": (
        policy("ConfigMap", {"cel": "object.?immutable.orValue(true)", "message": "No."}, operations=["CREATE"]),
        {"false": (create(config_map() | {"immutable": False}), "No."), "true": (create(config_map()), ALLOW)},
    ),
    "CEL for kinds of several shapes": (
        policy(
            "AnyPod",
            {"cel": "request.kind.kind != 'StatefulSet' || object.spec.replicas < 3", "message": "Few."},
            {"cel": "pod.metadata.name != 'web'", "message": "Not that name."},
        ),
        {
            "scale": (scale(workload("StatefulSet"), 3), "Few."),
            "another kind's scale": (scale(deployment(), 3), ALLOW),
            "a pod's name": (create(pod()), "Not that name."),
            "which a template lacks": (create(workload("DaemonSet")), ALLOW),
        },
    ),
    "CEL on a pod": (
        policy("AnyPod", {"cel": "containers.all(c, !has(c.stdin)) && !has(pod.spec.hostname)", "message": "No."}),
        {
            "a CronJob": (create(workload("CronJob", hostname="a")), "No."),
            "a good pod": (create(pod(name="good")), ALLOW),
            "an ephemeral container": (
                update(
                    pod(), pod(ephemeralContainers=[container("debug", stdin=True)]), subresource="ephemeralcontainers"
                ),
                "No.",
            ),
        },
    ),
    "UPDATE alone": (
        policy("Deployment", TRUSTED, {"field": "spec.replicas", "immutable": True}, operations=["UPDATE"]),
        {
            "CREATE": (create(deployment(BAD, name="new")), ALLOW),
            "a new fault": (update(deployment(), deployment(BAD)), "must be like"),
            "an old fault": (update(deployment(BAD), deployment(BAD, labels=PROD)), ALLOW),
            "scale": (scale(deployment(), 0), "spec.replicas is immutable"),
        },
    ),
    "DELETE": (
        policy(
            "ConfigMap",
            {"field": "metadata.labels.keep", "forbidden": True},
            {"cel": "!has(object.data.keep)", "message": "Kept by its data."},
            operations=["DELETE"],
        ),
        {
            "by a label": (
                delete(config_map({"keep": "yes"}, a="1")),
                'metadata.labels.keep is "yes"; it must not be set',
            ),
            "by CEL": (delete(config_map(keep="yes")), "Kept by its data."),
            "another": (delete(config_map(a="1")), ALLOW),
            "CREATE": (create(config_map({"keep": "yes"})), ALLOW),
        },
    ),
    "immutable": (
        policy(
            "Deployment",
            {"field": "metadata.labels.team", "immutable": True, "notLike": "tmp*"},
            {"field": "metadata.labels.note", "immutable": True, "optional": True},
            {"field": "container.image", "immutable": True, "when": [{"field": "container.name", "like": "app*"}]},
        ),
        {
            "CREATE": (create(deployment(name="new", labels={"team": "a"})), ALLOW),
            "its other operator": (create(deployment(name="new", labels={"team": "tmp"})), 'must not be like "tmp*"'),
            "a change": (update(deployment(labels={"team": "a"}), deployment(labels={"team": "b"})), 'from "a" to "b"'),
            "vanishing": (update(deployment(labels={"team": "a"}), deployment()), 'from "a" to unset'),
            "appearing": (update(deployment(), deployment(labels={"team": "a"})), "metadata.labels.team is immutable"),
            "an optional one appears": (update(deployment(), deployment(labels={"note": "a"})), ALLOW),
            "an optional one changes": (
                update(deployment(labels={"note": "a"}), deployment(labels={"note": "b"})),
                "note",
            ),
            "in a container": (update(deployment(), deployment(BAD)), "container[app].image would change"),
            "with a new container": (
                update(deployment(), deployment(container(), container("app2"))),
                "container[app2] would be added",
            ),
            "a container that the rule is not about": (
                update(deployment(), deployment(container(), container("b"))),
                ALLOW,
            ),
        },
    ),
    "lists without keys, and lists that arrive as null": (
        policy("Role", {"field": "rules[*].verbs[*]", "noneOf": ["*", "escalate"]}, {"field": "rules", "maxItems": 3}),
        {
            "no rules": (create(role()), ALLOW),
            "a fault": (create(role(("pods", "get"), ("secrets", "get *"))), 'rules[1].verbs[*] is "*"'),
            "too many": (create(role(*[(name, "get") for name in "abcd"])), "rules has 4 item(s)"),
            "an old fault moves": (update(role(("pods", "*")), role(("secrets", "get"), ("pods", "*"))), ALLOW),
            "one of two faults is mended": (update(role(("pods", "* escalate")), role(("pods", "escalate"))), ALLOW),
            "the same fault in a new item": (
                update(role(("pods", "*")), role(("secrets", "*"), ("pods", "*"))),
                "rules[0]",
            ),
        },
    ),
    "two list keys, and an int-or-string": (
        policy("Service", {"field": "spec.ports[*].targetPort", "max": 1000}),
        {
            "a number": (create(service({"port": 53, "targetPort": 1000})), ALLOW),
            "a name is in no range": (
                create(service({"port": 53, "targetPort": "dns"})),
                "spec.ports[53/TCP].targetPort is dns",
            ),
            "another protocol is another item": (
                update(service({"port": 2000}), service({"port": 2000}, {"port": 2000, "protocol": "UDP"})),
                "spec.ports[2000/UDP]",
            ),
        },
    ),
    "messages": (
        policy("core/v1/ConfigMap Secret", {"field": "data[*]", "notLike": "*Y*"}),
        {
            "a line break": (create(config_map(a="x\nY")), 'data["a"] is "x\\nY"; data[*] must not be like "*Y*"'),
            "a long value": (create(config_map(a="é" * 9000 + "Y")), 'éé; data[*] must not be like "*Y*"'),
            "a Secret": (create(resource("v1", "Secret", data={"a": "YWJj"})), 'data["a"] is set; data[*] must not'),
        },
    ),
    "every version of a built-in kind": (
        policy("HorizontalPodAutoscaler", {"field": "spec.maxReplicas", "max": 5}),
        {
            **{version: (create(autoscaler(version, 6)), "spec.maxReplicas is 6") for version in ("v1", "v2")},
            "within bounds": (create(autoscaler("v1", 5)), ALLOW),
        },
    ),
    "a version that the server converts, in 1.34": (
        policy("ResourceClaim", {"field": "spec.devices.requests[*].exactly.count", "max": 2, "optional": True}),
        {
            "v1": (
                create(claim("v1", exactly={"deviceClassName": "gpu", "count": 3})),
                "requests[gpu].exactly.count is 3",
            ),
            "v1beta1": (create(claim("v1beta1", deviceClassName="gpu", count=3)), "requests[gpu].exactly.count is 3"),
            "within bounds": (create(claim("v1beta1", deviceClassName="gpu")), ALLOW),
        },
    ),
    "versions of a CRD that differ": (
        policy(
            "Gadget",
            {"field": "spec.colour", "noneOf": ["red"]},
            {"field": "spec.size.width", "max": 3, "optional": True},
            {"field": "spec.copies", "max": 3, "optional": True},
            {"field": "spec.count", "max": 4, "optional": True},
            {"field": "status.phase", "oneOf": ["Ready"], "optional": True},
        ),
        {
            **{version: (create(gadget(version, colour="red")), "must not be") for version in ("v1", "v2")},
            "a number where v2 has an object": (create(gadget("v1", size=9)), ALLOW),
            "the object": (create(gadget("v2", size={"width": 9})), "spec.size.width is 9"),
            "scale in v1": (scale(gadget("v1", copies=1), 4), "spec.copies is 4"),
            "scale in v2": (scale(gadget("v2", count=1), 4), ALLOW),
            "too far in v2": (scale(gadget("v2", count=1), 5), "spec.count is 5"),
            "status": (
                update(gadget(), gadget(status={"phase": "Odd"}), subresource="status"),
                'status.phase is "Odd"',
            ),
        },
    ),
    "a cluster-scoped kind ignores `namespaces`": (
        policy("Namespace", {"field": "metadata.labels.tier", "noneOf": ["root"]}),
        {
            **{
                name or "the object": (
                    update(
                        resource("v1", "Namespace"),
                        resource("v1", "Namespace", labels={"tier": "root"}),
                        subresource=name,
                    ),
                    "must not be",
                )
                for name in ("", "status", "finalize")
            },
        },
    ),
}
