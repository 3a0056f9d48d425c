"""What a FieldMutability decides. See `rule_scenarios`."""

from tests.lowering.case_objects import container, create, deployment, env, gadget, pod, resource, scale, update
from tests.lowering.policy_cases import ALLOW, config_map, crowd, role, tolerant

ANN = {"users": ["ann"]}
CONTAINERS = "spec.template.spec.containers"
AB, BA = env(A="1", B="2"), env(B="2", A="1")
WITH_AB = deployment(container(env=AB))
VARIABLES = {
    "kind": "Deployment",
    "frozen": [CONTAINERS],
    "items": [{"field": f"{CONTAINERS}[*].env", "by": ANN}],
    "mutable": [{"field": f"{CONTAINERS}[*].env[*].value", "by": {"users": ["bob"]}}],
}


def ingress(*hosts):
    backend = {"service": {"name": "web", "port": {"number": 80}}}
    rules = [
        {"host": host, "http": {"paths": [{"path": path, "pathType": "Exact", "backend": backend}]}}
        for host, path in hosts
    ]
    return resource("networking.k8s.io/v1", "Ingress", spec={"rules": rules})


def node(**spec):
    return resource(
        "v1", "Node", spec={"taints": [{"key": "node.kubernetes.io/not-ready", "effect": "NoSchedule"}], **spec}
    )


def pending(**status):
    return pod() | {"status": {"phase": "Pending", "qosClass": "BestEffort", **status}}


def finalized(*names):
    return resource("v1", "ConfigMap", metadata={"finalizers": [f"example.com/{name}" for name in names]})


def running(**lists):
    return deployment(container(**{name: words.split() for name, words in lists.items()}))


def with_memory(amount):
    return container(resources={"limits": {"memory": amount}, "requests": {"memory": "1Mi"}})


MUTABILITY_CASES = {
    "a whole spec is frozen": (
        {"kind": "Deployment", "frozen": ["spec"]},
        {
            "a label": (update(deployment(), deployment(labels={"a": "b"})), ALLOW),
            "reordering at two levels": (
                update(deployment(container(env=AB), container("b")), deployment(container("b"), container(env=BA))),
                ALLOW,
            ),
            "reordering a list without keys": (
                update(deployment(container(args=["a", "b"])), deployment(container(args=["b", "a"]))),
                f"{CONTAINERS}[app].args would change; spec is frozen",
            ),
            "a second variable of one name": (
                update(deployment(container(env=AB)), deployment(container(env=AB + env(A="3")))),
                "[app].env would change",
            ),
            "an init container": (
                update(deployment(), deployment(initContainers=[container("setup")])),
                "[setup] would be added",
            ),
            "a field appears": (
                update(deployment(), deployment(hostname="a")),
                "spec.template.spec.hostname would change",
            ),
            "a field vanishes": (
                update(deployment(hostname="a"), deployment()),
                "spec.template.spec.hostname would change",
            ),
            "scale": (scale(deployment(), 0), "spec.replicas would change from 1 to 0; spec is frozen"),
            "scale to the same": (scale(deployment(), 1), ALLOW),
        },
    ),
    "the server's copy of a mutable field": (
        {"kind": "Deployment", "frozen": ["spec"], "mutable": [{"field": "pod.spec.serviceAccountName", "by": ANN}]},
        {
            "follows it": (update(deployment(), deployment(serviceAccountName="a"), "ann"), ALLOW),
            "is no way round": (update(deployment(), deployment(serviceAccount="a")), "only user ann may change"),
        },
    ),
    "the first of a mutable list of ranges": (
        {"kind": "Node", "frozen": ["spec"], "mutable": [{"field": "spec.podCIDRs", "by": ANN}]},
        {
            "follows it": (update(node(), node(podCIDRs=["10.0.0.0/24"]), "ann"), ALLOW),
            "is no way round": (update(node(), node(podCIDR="10.0.0.0/24")), "only user ann may change"),
        },
    ),
    "the first of a mutable list of addresses": (
        {"kind": "Pod", "frozen": ["status"], "mutable": [{"field": "status.podIPs", "by": ANN}]},
        {
            "follows it": (update(pending(), pending(podIPs=[{"ip": "10.0.0.1"}]), "ann", "status"), ALLOW),
            "is no way round": (update(pending(), pending(podIP="10.0.0.1"), "bob", "status"), "only user ann"),
        },
    ),
    "the narrowest entry decides": (
        {
            "kind": "apps/v1/Deployment",
            "frozen": ["spec", f"{CONTAINERS}[*].command"],
            "mutable": [
                {"field": "spec.replicas", "by": ANN, "min": 1},
                {"field": "spec.template", "by": ANN},
                {"field": "container.image", "by": {"users": ["bob"]}},
            ],
        },
        {
            "ann scales": (scale(deployment(), 2, "ann"), ALLOW),
            "not to zero": (scale(deployment(), 0, "ann"), "must be at least 1"),
            "bob may not": (scale(deployment(), 2, "bob"), "only user ann may change spec.replicas"),
            "ann edits the template": (update(deployment(), deployment(hostname="a"), "ann"), ALLOW),
            "but no image": (update(deployment(), deployment(container(image="ok/app:2")), "ann"), "only user bob"),
            "bob does": (update(deployment(), deployment(container(image="ok/app:2")), "bob"), ALLOW),
            "nobody a command": (
                update(deployment(), deployment(container(command=["a"])), "ann"),
                "command is frozen",
            ),
            "nor with a new container": (
                update(deployment(), deployment(container(), container("b", command=["a"])), "ann"),
                "[b] would be added",
            ),
            "one without": (update(deployment(), deployment(container(), container("b")), "ann"), ALLOW),
        },
    ),
    "lists within lists": (
        VARIABLES,
        {
            "ann adds": (update(WITH_AB, deployment(container(env=env(A="1", B="2", C="3"))), "ann"), ALLOW),
            "bob may not remove": (update(WITH_AB, deployment(), "bob"), "[app].env[A] would be removed"),
            "bob changes": (update(WITH_AB, deployment(container(env=env(A="1", B="3"))), "bob"), ALLOW),
            "ann may not": (update(WITH_AB, deployment(container(env=env(A="1", B="3"))), "ann"), 'from "2" to "3"'),
            "nor hide it behind a second of the name": (
                update(deployment(container(env=env(A="1") + env(A="2"))), deployment(container(env=env(A="1") * 2))),
                "env[A] would be removed",
            ),
        },
    ),
    "fifty containers with long lists stay within the cost limit of changes": (
        VARIABLES,
        {
            "one in each of 5,000": (update(crowd("a"), crowd("a", {"VARIABLE_9": "1"}), "bob"), ALLOW),
            "a thousand": (update(crowd("a", count=20), crowd("b", count=20), "bob"), ALLOW),
        },
    ),
    "maps": (
        {
            "kind": "ConfigMap",
            "frozen": ["metadata", "data"],
            "items": [{"field": "data", "by": ANN}],
            "mutable": [{"field": 'data["app.mode"]'}, {"field": "metadata.labels[*]", "by": ANN}],
        },
        {
            "what the server writes itself": (update(config_map(a="1"), config_map(a="1")), ALLOW),
            "ann adds a key": (update(config_map(a="1"), config_map(a="1", b="2"), "ann"), ALLOW),
            "nobody else": (update(config_map(a="1"), config_map(a="1", b="2")), 'data["b"] would be added'),
            "nobody changes one": (update(config_map(a="1"), config_map(a="2"), "ann"), "data is frozen"),
            "anyone sets the mutable one": (update(config_map(a="1"), config_map(a="1", **{"app.mode": "x"})), ALLOW),
            "ann adds a label": (update(config_map(a="1"), config_map({"b": "c"}, a="1"), "ann"), ALLOW),
            "nobody else does": (
                update(config_map(a="1"), config_map({"b": "c"}, a="1")),
                'metadata.labels["b"] would change',
            ),
        },
    ),
    "a Secret's data is not shown": (
        {"kind": "Secret", "frozen": ["data.token"]},
        {
            "a change": (
                update(*(resource("v1", "Secret", stringData={"token": value}) for value in "ab")),
                "data.token would change; data.token is frozen",
            )
        },
    ),
    "a list without keys": (
        {"kind": "Ingress", "frozen": ["spec.rules"], "mutable": [{"field": "spec.rules[*].host", "by": ANN}]},
        {
            "ann changes a host": (update(ingress(("a", "/")), ingress(("b", "/")), "ann"), ALLOW),
            "nobody else": (update(ingress(("a", "/")), ingress(("b", "/"))), "spec.rules[0].host would change"),
            "nothing beside it": (
                update(ingress(("a", "/")), ingress(("a", "/x")), "ann"),
                "spec.rules[0].http would change",
            ),
            "no second copy": (
                update(ingress(("a", "/")), ingress(("a", "/"), ("a", "/")), "ann"),
                "the length of spec.rules",
            ),
            "reordering": (update(ingress(("a", "/"), ("b", "/")), ingress(("b", "/"), ("a", "/"))), ALLOW),
            "no edited copy in another's place": (
                update(ingress(("a", "/"), ("b", "/x")), ingress(("c", "/"), ("c", "/")), "ann"),
                "spec.rules[1] would be removed",
            ),
            "equal items are edited together": (
                update(ingress(("a", "/"), ("a", "/")), ingress(("b", "/"), ("c", "/")), "ann"),
                ALLOW,
            ),
        },
    ),
    "a frozen field of items without keys": (
        {"kind": "Ingress", "frozen": ["spec.rules[*].http"]},
        {
            "another field": (update(ingress(("a", "/"), ("b", "/x")), ingress(("c", "/"), ("c", "/x"))), ALLOW),
            "no edited copy in another's place": (
                update(ingress(("a", "/"), ("b", "/x")), ingress(("c", "/"), ("c", "/"))),
                "spec.rules[1] would be removed",
            ),
        },
    ),
    "the items of a set": (
        {
            "kind": "ConfigMap",
            "items": [{"field": "metadata.finalizers", "by": {"users": ["bob"]}}],
            "frozen": ["metadata.finalizers"],
            "mutable": [{"field": "metadata.finalizers[*]", "by": ANN}],
        },
        {
            "ann edits": (update(finalized("a", "b"), finalized("a", "c"), "ann"), ALLOW),
            "anyone reorders": (update(finalized("a", "b"), finalized("b", "a")), ALLOW),
            "nobody else edits": (update(finalized("a", "b"), finalized("a", "c")), "only user ann"),
            "not with a copy either": (update(finalized("a", "b"), finalized("a", "a")), "only user ann"),
        },
    ),
    "mutable items do not open a frozen list": (
        {
            "kind": "Deployment",
            "frozen": ["spec"],
            "items": [{"field": "container.command", "by": {"users": ["bob"]}}],
            "mutable": [
                {"field": "container.args[*]", "by": ANN},
                {"field": "container.command[*]", "by": ANN},
                {"field": "pod.spec.tolerations[*]"},
            ],
        },
        {
            "ann edits": (update(running(args="a b"), running(args="b c"), "ann"), ALLOW),
            "nobody else reorders": (update(running(args="a b"), running(args="b a")), "only user ann"),
            "nobody adds": (update(running(args="a"), running(args="a b"), "ann"), "args would change; spec is frozen"),
            "bob adds under items": (update(running(command="a"), running(command="a b"), "bob"), ALLOW),
            "but edits nothing": (update(running(command="a"), running(command="b"), "bob"), "only user ann"),
            "anyone edits an object": (update(tolerant("a"), tolerant("b")), ALLOW),
            "and adds none": (update(tolerant("a"), tolerant("a", "b")), "tolerations[1] would be added"),
        },
    ),
    "null and empty are one list": (
        {"kind": "Role", "frozen": ["rules"]},
        {
            "no rules": (update(role(), role() | {"rules": []}), ALLOW),
            "a rule": (update(role(), role(("pods", "get"))), "frozen"),
        },
    ),
    "a pod's subresources": (
        {
            "kind": "Pod",
            "frozen": ["spec.ephemeralContainers", "metadata.labels"],
            "mutable": [{"field": "container.resources.limits.memory", "max": "2Gi"}],
        },
        {
            "ephemeralcontainers": (
                update(pod(), pod(ephemeralContainers=[container("debug")]), subresource="ephemeralcontainers"),
                "[debug] would be added",
            ),
            "status": (update(pod(), pod(labels={"a": "b"}), subresource="status"), "metadata.labels is frozen"),
            "resize": (update(pod(with_memory("1Gi")), pod(with_memory("3Gi")), subresource="resize"), "at most 2Gi"),
            "bounds on CREATE": (create(pod(with_memory("2049Mi"), name="new")), "is 2049Mi"),
        },
    ),
    "a custom resource": (
        {"kind": "example.com/Gadget", "frozen": ["spec", "status.phase"], "mutable": [{"field": "spec.colour"}]},
        {
            "a mutable field": (update(gadget("v2", colour="red"), gadget("v2", colour="blue")), ALLOW),
            "scale": (scale(gadget(copies=1), 2), "spec.copies would change from 1 to 2"),
            "status": (update(gadget(), gadget(status={"phase": "A"}), subresource="status"), "status.phase is frozen"),
        },
    ),
}
