"""Requests whose answers a real server gave. tools/record_admission.py writes those to tests/admission/answers/."""

import json
from typing import NamedTuple

from tests.support.admission import (
    RBAC,
    binding,
    bound,
    comparable,
    config_map,
    crd,
    deployment,
    documents,
    manifest,
    namespace,
    pod,
    policy,
    request,
    rule,
    shows,
)
from tests.support.paths import ROOT
from vapc.admission import User
from vapc.live import ask_server

ANSWERS = ROOT / "tests" / "admission" / "answers"


class Scenario(NamedTuple):
    policies: list
    cluster: list
    requests: dict

    def ask(self, server):
        answers = ask_server(server, documents(self.policies), documents(self.cluster), list(self.requests.values()))
        return dict(zip(self.requests, map(comparable, answers), strict=True))


def recorded(name):
    return json.loads((ANSWERS / f"{name}.json").read_text(encoding="utf-8"))


def by_name(policies, **data):
    """For each policy, the creation of a ConfigMap of its name."""
    names = [each["metadata"]["name"] for each in policies if each["kind"] == "ValidatingAdmissionPolicy"]
    return {name: request(config_map(name, **data)) for name in names}


def scale(name, replicas):
    return manifest("autoscaling/v1", "Scale", name, spec={"replicas": replicas})


def connect(kind, subresource, **options):
    body = {"apiVersion": "v1", "kind": kind, **options}
    return request(body, operation="CONNECT", resource="v1/pods", subresource=subresource, name="seen")


def request_fields():
    policies = [
        *bound("seen", shows("request"), shows("object == null", "oldObject == null"), actions="Warn"),
        *bound("options", shows("object"), rules=[rule("pods/*", operations="CONNECT")], actions="Warn"),
        *bound(
            "home",
            shows("dyn(namespaceObject).map(key, key).size()", "namespaceObject.spec", "namespaceObject.status"),
            shows("namespaceObject.metadata.labels", "namespaceObject.metadata.?annotations.hasValue()"),
            shows("has(namespaceObject.metadata.UID)", "has(dyn(namespaceObject).metadata.uid)"),
            shows("type(namespaceObject.metadata.creationTimestamp)", "has(namespaceObject.metadata.resourceVersion)"),
            actions="Warn",
        ),
        *bound("generated", "request.name == object.metadata.name", "size(request.name) == 9", rules=[rule("secrets")]),
    ]
    token = manifest("authentication.k8s.io/v1", "TokenRequest", "seen", spec={"audiences": ["a"]})
    node = manifest("v1", "Binding", "seen", target={"kind": "Node", "name": "n"})
    users = {
        "with a uid and extras": User("ann", ["b", "a"], "42", {"scopes": ["x", "y"]}),
        "who is a service account": User(
            "system:serviceaccount:ci:deployer", ["system:serviceaccounts", "system:serviceaccounts:ci"]
        ),
        "who is a service account with no groups listed": User("system:serviceaccount:ci:deployer"),
        "who lists system:authenticated": User("ann", ["system:authenticated", "a"]),
    }
    return Scenario(
        policies,
        [namespace("shop", env="prod"), manifest("v1", "ServiceAccount", "seen")],
        {
            "create": request(config_map("seen")),
            "dry run": request(config_map("seen"), dry_run=True),
            "update": request(config_map("seen", a="1"), config_map("seen")),
            "delete": request(old=config_map("seen")),
            "cluster-scoped": request(manifest("node.k8s.io/v1", "RuntimeClass", "seen", handler="runc")),
            "a new Namespace": request(namespace("seen")),
            "finalize": request(namespace("seen"), namespace("seen"), subresource="finalize"),
            "scale": request(scale("seen", 0), scale("seen", 2), resource="apps/v1/deployments", subresource="scale"),
            "eviction": request(manifest("policy/v1", "Eviction", "seen"), resource="v1/pods", subresource="eviction"),
            "binding": request(node, resource="v1/pods", subresource="binding"),
            "token": request(token, resource="v1/serviceaccounts", subresource="token"),
            "exec": connect("PodExecOptions", "exec", command=["sh"], stdin=True, container="app"),
            "attach": connect("PodAttachOptions", "attach", stdout=True),
            "port-forward": connect("PodPortForwardOptions", "portforward"),
            **{f"a user {name}": request(config_map("seen"), user=user) for name, user in users.items()},
            "a listed namespace": request(config_map("home", "shop")),
            "an unlisted namespace": request(config_map("home", "elsewhere")),
            "generateName": request(manifest("v1", "Secret", None, metadata={"generateName": "gen-"})),
        },
    )


def matching():
    def warns(name, *rules, **options):
        return bound(name, "false", rules=list(rules), actions="Warn", **options)

    prod, unlabelled = (
        {"matchLabels": {"env": "prod"}},
        {"matchExpressions": [{"key": "a", "operator": "DoesNotExist"}]},
    )
    policies = [
        *warns("everything", rule()),
        *warns("cluster", rule(scope="Cluster")),
        *warns("namespaced", rule(scope="Namespaced")),
        *warns("no-subresource", rule("*")),
        *warns("trailing-slash", rule("pods/")),
        *warns("in-prod", rule(), match={"namespaceSelector": prod}),
        *warns("labelled", rule(), match={"objectSelector": prod}),
        *warns("unlabelled", rule(), match={"objectSelector": unlabelled}),
        *warns("not-named", rule(), match={"excludeResourceRules": [rule(resourceNames=["a"])]}),
        *warns(
            "binding-excludes", rule(), binding_fields={"matchResources": {"excludeResourceRules": [rule("*/status")]}}
        ),
    ]
    review = {"spec": {"user": "ann", "resourceAttributes": {"verb": "get"}}}
    in_prod, in_test = namespace("n", env="prod"), namespace("n", env="test")
    labelled = config_map("a", labels={"env": "prod"})
    return Scenario(
        policies,
        [namespace("shop", env="prod")],
        {
            "a pod": request(pod("a", "shop")),
            "its status": request(pod("b"), pod("b"), subresource="status"),
            "exec": connect("PodExecOptions", "exec", stdout=True),
            "scale": request(scale("d", 3), deployment("d"), resource="apps/v1/deployments", subresource="scale"),
            "a label is removed": request(config_map("a"), labelled),
            "a label is added": request(labelled, config_map("a")),
            "a labelled object is deleted": request(old=labelled),
            "cluster-scoped": request(manifest("node.k8s.io/v1", "RuntimeClass", "r", handler="runc")),
            "a Namespace is created": request(in_prod),
            "a Namespace leaves": request(in_test, in_prod),
            "a Namespace leaves through status": request(in_test, in_prod, subresource="status"),
            "a Namespace enters through finalize": request(in_prod, in_test, subresource="finalize"),
            "a Namespace is deleted": request(old=in_prod),
            "a policy": request(policy("p", "true")),
            "a webhook configuration": request(
                manifest("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "w")
            ),
            "an access review": request(manifest("authorization.k8s.io/v1", "SubjectAccessReview", None, **review)),
            "a token review": request(manifest("authentication.k8s.io/v1", "TokenReview", None, spec={"token": "t"})),
        },
    )


def versions():
    seen = shows("object.apiVersion", "request.kind", "request.resource", "request.requestResource.version")

    def warns(name, *rules, **options):
        return bound(name, seen, rules=list(rules), actions="Warn", **options)

    def widget(version, name="w"):
        return manifest(f"example.com/{version}", "Widget", name, spec={"size": 1})

    paths = {"specReplicasPath": ".spec.size", "statusReplicasPath": ".status.size"}
    widgets = crd("Widget", "widgets", versions=("v1beta1", "v2", "v1", "v3"), subresources={"scale": paths})
    widgets["spec"]["versions"][3]["served"] = False
    only_v2 = {"matchResources": {"resourceRules": [rule(versions="v2")]}}
    asked = {"asked": "request.resource.version != request.kind.version"}
    policies = [
        *warns("one", rule("widgets/*", versions="v1")),
        *warns("two", rule("widgets", versions="v1,v2")),
        *warns("three", rule("widgets", versions="v1,v1beta1")),
        *warns("later-rule", rule("widgets", versions="v1"), rule("widgets", versions="v2", resourceNames=["w"])),
        *warns("unserved", rule("widgets", versions="v3")),
        *warns("excluded", rule("widgets"), match={"excludeResourceRules": [rule(versions="v1", resourceNames=["x"])]}),
        *warns("by-binding", rule("widgets", versions="v1"), binding_fields=only_v2),
        *warns("in-conditions", rule("widgets", versions="v1"), conditions=asked),
        *warns("core-events", rule("events", groups="", versions="v1", resourceNames=["e"])),
        *warns("new-events", rule("events", groups="events.k8s.io", versions="v1", resourceNames=["e"])),
    ]
    event = manifest("v1", "Event", "e", involvedObject={"kind": "Pod", "name": "p", "namespace": "default"})
    return Scenario(
        policies,
        [widgets],
        {
            **{version: request(widget(version)) for version in ("v1beta1", "v1", "v2")},
            "another name": request(widget("v2", "x")),
            "scale": request(scale("w", 2), widget("v2"), resource="example.com/v2/widgets", subresource="scale"),
            "an event": request(event),
        },
    )


def fields_of_versions():
    """Each version of the CRD has fields that another lacks. The first is stored."""
    defaults = {"v1": {"a": None, "given1": 1}, "v2": {"b": None, "given2": 2}, "v3": {"a": None, "b": None}}
    gizmos = crd("Gizmo", "gizmos", versions=tuple(defaults))
    for version, fields in zip(gizmos["spec"]["versions"], defaults.values(), strict=True):
        spec = {name: {"type": "integer"} | ({"default": value} if value else {}) for name, value in fields.items()}
        spec["maybe"] = {"type": "integer", "nullable": version["name"] != "v2"}
        spec["mixed"] = {"type": "string" if version["name"] == "v3" else "integer"}
        schema = {"type": "object", "properties": {"spec": {"type": "object", "properties": spec}}}
        version["schema"] = {"openAPIV3Schema": schema}

    def gizmo(version, name="g"):
        spec = {field: 5 for field, value in defaults[version].items() if not value} | {"maybe": None}
        spec["mixed"] = "a" if version == "v3" else 1
        return manifest(f"example.com/{version}", "Gizmo", name, "default", spec=spec)

    def fields_in(*names):
        known = ["a", "b", "given1", "given2", "maybe", "mixed"]
        return shows(*(f"{it} == null ? [] : {known}.filter(f, f in {it}.spec)" for it in names))

    policies, requests = [], {"parameters": request(config_map("c"))}
    for seen in defaults:
        own, others = [rule("gizmos", versions=seen)], [rule("configmaps", resourceNames=["c"])]
        policies += bound(f"in-{seen}", fields_in("object", "oldObject"), rules=own, actions="Warn")
        kind = {"apiVersion": f"example.com/{seen}", "kind": "Gizmo"}
        for sent in defaults:
            reference = {"paramRef": {"name": sent, "namespace": "default", "parameterNotFoundAction": "Deny"}}
            options = {"rules": others, "actions": "Warn", "paramKind": kind, "binding_fields": reference}
            policies += bound(f"{sent}-as-{seen}", fields_in("params"), **options)
    for sent in defaults:
        requests[f"create {sent}"], requests[f"delete {sent}"] = request(gizmo(sent)), request(None, gizmo(sent))
        requests |= {f"update {old} with {sent}": request(gizmo(sent), gizmo(old)) for old in defaults}
    return Scenario(policies, [gizmos, *(gizmo(each, each) for each in defaults)], requests)


def enforcement():
    def says(message):
        return {"expression": "false", "message": message}

    def computes(expression):
        return {"expression": "false", "message": " fixed ", "messageExpression": expression}

    long = "object.data.long"
    policies = [
        *bound("line-break", "true &&\nfalse", says("a\ttab"), says("kept"), actions="Warn"),
        *bound("line-break-denies", " true &&\nfalse\n"),
        *bound("long-warning", says("é" * 3900), actions="Warn"),
        *bound("longer-warnings", says("a" * 3000), says("b" * 3000), says("c"), actions="Warn"),
        *bound("many-warnings", *(says(f"{index} {'x' * 190}") for index in range(30)), actions="Warn"),
        *bound("many-short-warnings", *(says(str(index)) for index in range(60)), actions="Warn"),
        *bound("quotes", says('a "b" \\ <c> & é \u2028 \x01'), actions="Deny,Audit"),
        *bound("error-audited", "true", "object.missing == 1", says("third"), actions="Warn,Audit"),
        *bound("condition-audited", "true", "false", actions="Audit", conditions={"c": "object.missing == 1"}),
        *bound("equal-errors", "true", conditions={"a": "object.missing == 1", "b": "object.missing == 1"}),
        *bound("trimmed", computes("'\\u00a0 a \\n'"), computes("'\\u001fb'"), computes("'c\\rd'"), actions="Warn"),
        *bound("carriage-return", computes("'c\\rd'")),
        *bound("longest-message", computes(f"{long}.substring(0, 2560)")),
        *bound("too-long-message", computes(f"{long}.substring(0, 2561)")),
        *bound("too-large", {"expression": "false", "reason": "RequestEntityTooLarge"}),
        *bound("cut-annotation", audit={"k": f"'a' + {long}", "null": "null", "blank": "' '", "spaces": "' a '"}),
        *bound("no-authorizer", audit={"k": "string(authorizer.path('/').check('get').allowed())"}),
        *bound("no-request-resource", audit={"k": "authorizer.requestResource.check('get').reason()"}),
        *bound("ignored-annotation", audit={"a": "string(object.missing)", "b": "'b'"}, failurePolicy="Ignore"),
        *bound("skipped-annotation", audit={"a": "'a'"}, conditions={"c": "false"}),
        *bound("denial-and-annotation", "false", audit={"a": "string(object.missing)", "b": "'b'"}),
        *bound("two-bindings", audit={"a": "'same'"}),
        binding("two-bindings", name="again"),
    ]
    return Scenario(policies, [], by_name(policies, long="é" * 6000))


def variables_and_budgets():
    costly = "object.data.text.contains(object.data.text)"  # About 900,000.
    ruinous = "object.data.huge.contains(object.data.huge)"  # About 16,000,000.
    uses_all = " && ".join(f"variables.v{index}" for index in range(6))
    six = {f"v{index}": costly for index in range(6)}
    policies = [
        *bound("has-variable", "has(variables.bad)", variables={"bad": "object.missing"}),
        *bound("optional-variable", shows("variables.?good.orValue(2)"), variables={"good": "1"}),
        *bound("indexed-variable", shows("dyn(variables)['good']"), variables={"good": "1"}),
        *bound("escaped-variable", "variables.a__b__ == 1", variables={"a__b__": "1"}),
        *bound("nested-error", "variables.b == 1", variables={"a": "object.missing", "b": "variables.a"}),
        *bound("optional-is-dyn", shows("variables.a.orValue('none')"), variables={"a": "object.?missing"}),
        *bound("quantity-is-dyn", shows("variables.a.asInteger()"), variables={"a": "quantity('1k')"}),
        *bound("costly-variable", "variables.a || true", variables={"a": f"{costly} && {costly}"}),
        *bound("variables-add-up", uses_all, variables=six),
        *bound("variable-paid-once", *["variables.a"] * 12, variables={"a": costly}),
        *bound("ruinous-variable", "variables.a || true", variables={"a": ruinous}),
        *bound("budget-hides-failure", "false", f"{ruinous} || true", failurePolicy="Ignore"),
        *bound("budget-warns-once", "false", f"{ruinous} || true", actions="Warn,Audit"),
        *bound("ruinous-message", {"expression": "true", "messageExpression": f"string({ruinous})"}),
        *bound("costly-message", {"expression": "false", "messageExpression": f"string({costly} && {costly})"}),
        *bound("paid-again", {"expression": uses_all, "messageExpression": f"string({uses_all})"}, variables=six),
        *bound("not-paid-again", {"expression": f"!({uses_all})", "messageExpression": "'kept'"}, variables=six),
        *bound("ruinous-annotation", "false", audit={"a": f"string({ruinous})"}, actions="Warn"),
        *bound("own-annotation-budget", uses_all, audit={"a": f"string({uses_all})"}, variables=six),
        *bound("two-conditions", "false", conditions={"a": costly, "b": costly}),
        *bound("three-conditions", "true", conditions={"no": "false", "a": costly, "b": costly, "c": costly}),
    ]
    reads_b = {"a": "1", "b": "variables.a"}
    on_pooled = {"rules": [rule(resourceNames=["pooled"])], "actions": "Warn"}
    policies += [
        *bound("pooled", shows("variables.b"), variables=reads_b, **on_pooled),
        *bound("pooled-alike", shows("variables.c"), variables=reads_b | {"c": "variables.b + 10"}, **on_pooled),
        *bound("pooled-unlike", shows("variables.b"), variables=reads_b | {"a": "2"}, **on_pooled),
        *bound("pooled-blind", shows("has(dyn(variables).c)"), variables=reads_b, **on_pooled),
        *bound("pooled-costly", uses_all, variables=six, **on_pooled),
        *bound("pooled-over", uses_all, *[costly] * 6, variables=six, **on_pooled),
    ]
    twice = policy("defined-twice", shows("variables.a", "variables.b"), variables={"a": "1", "b": "variables.a"})
    twice["spec"]["variables"].append({"name": "a", "expression": "2"})
    policies += [twice, binding("defined-twice")]
    alone = [each for each in policies if not each["metadata"]["name"].startswith("pooled-")]
    return Scenario(policies, [], by_name(alone, text="x" * 9500, huge="x" * 40_000))


def parameters():
    def reads(name, kind, /, *validations, actions="Warn", audit=None, **reference):
        api_version, _, kind = kind.rpartition("/")
        fields = {"paramRef": {"parameterNotFoundAction": "Deny"} | reference}
        seen = validations or [shows("params.apiVersion", "params.kind", "params.metadata.name")]
        param_kind = {"apiVersion": api_version, "kind": kind}
        return bound(name, *seen, paramKind=param_kind, binding_fields=fields, actions=actions, audit=audit)

    policies = [
        *reads("all", "v1/ConfigMap", selector={}, namespace="config"),
        *reads("own-namespace", "v1/ConfigMap", selector={"matchLabels": {"a": "b"}}),
        *reads("none-selected", "v1/ConfigMap", selector={"matchLabels": {"a": "c"}}),
        *reads("secret", "v1/Secret", shows("params.data", "params.type", "has(params.stringData)"), name="s"),
        *reads("namespace", "v1/Namespace", shows("params.metadata.labels", "params.status"), name="config"),
        *reads("stock-namespace", "v1/Namespace", name="kube-system"),
        *reads("needless-namespace", "v1/Namespace", name="config", namespace="config"),
        *reads("converted", "example.com/v2/Limit", name="l"),
        *reads("annotated", "v1/ConfigMap", "true", audit={"a": "'x' + params.kind"}, selector={}, namespace="config"),
    ]
    cluster = [
        crd("Limit", "limits", "Cluster", ("v1", "v2")),
        manifest("example.com/v1", "Limit", "l"),
        namespace("config", team="a"),
        config_map("one", "config"),
        config_map("two", "config", {"a": "b"}),
        config_map("three", labels={"a": "b"}),
        manifest("v1", "Secret", "s", stringData={"a": "b"}),
    ]
    return Scenario(policies, cluster, by_name(policies))


def authorizer():
    def role(name, *rules, kind="ClusterRole", home=None):
        return manifest(f"{RBAC}/v1", kind, name, home, rules=list(rules))

    def grant(name, role_name, subject, home=None, role_kind="ClusterRole"):
        reference = {"apiGroup": RBAC, "kind": role_kind, "name": role_name}
        kind = "RoleBinding" if home else "ClusterRoleBinding"
        return manifest(f"{RBAC}/v1", kind, name, home, roleRef=reference, subjects=[subject])

    def may(resources, verbs="get", **fields):
        return {"apiGroups": ["", "apps"], "resources": resources.split(","), "verbs": verbs.split(",")} | fields

    checks = {
        "secrets": "group('').resource('secrets').namespace('team').check('get')",
        "named": "group('').resource('configmaps').namespace('team').name('a').check('get')",
        "unnamed": "group('').resource('configmaps').namespace('team').check('get')",
        "scale": "group('apps').resource('deployments').subresource('scale').check('update')",
        "log": "group('').resource('pods').subresource('log').check('get')",
        "wildcard": "group('*').resource('*').check('*')",
        "healthz": "path('/healthz').check('get')",
        "prefix": "path('/logs/a/b').check('get')",
        "discovery": "path('/openid/v1/jwks').check('get')",
        "leases": "group('coordination.k8s.io').resource('leases').namespace('kube-system').check('create')",
        "account": "serviceAccount('team', 'ci').group('').resource('secrets').namespace('team').check('get')",
    }
    reasons = {
        "account": 'RBAC: allowed by RoleBinding "ci/team" of Role "reader" to ServiceAccount "ci/team"',
        "scale": 'RBAC: allowed by ClusterRoleBinding "odd" of ClusterRole "odd" to Group "odd"',
        "secrets": f'RBAC: [clusterrole.{RBAC} "gone" not found, role.{RBAC} "gone" not found]',
        "log": f'RBAC: clusterrole.{RBAC} "gone" not found',
        "wildcard": "",
    }
    # A message cannot read the authorizer, so each answer is told by a warning that comes or does not.
    validations = [{"expression": f"!authorizer.{check}.allowed()", "message": name} for name, check in checks.items()]
    validations += [
        {"expression": f"authorizer.{checks[name]}.reason() != '{reason}'", "message": f"the reason for {name}"}
        for name, reason in reasons.items()
    ]
    cluster = [
        role("reader", may("secrets"), may("configmaps", resourceNames=["a"]), kind="Role", home="team"),
        role("odd", may("*/scale", "*"), may("pods/*"), {"nonResourceURLs": ["/logs/*"], "verbs": ["get"]}),
        grant("ci", "reader", {"kind": "ServiceAccount", "name": "ci"}, "team", "Role"),
        grant("odd", "odd", {"kind": "Group", "name": "odd"}),
        grant("odd-in-team", "odd", {"kind": "User", "name": "local"}, "team"),
        grant("editor", "edit", {"kind": "User", "name": "editor"}, "team"),
        grant("viewer", "view", {"kind": "User", "name": "viewer"}),
        grant("root", "cluster-admin", {"kind": "User", "name": "root"}),
        grant("dangling", "gone", {"kind": "User", "name": "lost"}),
        grant("dangling", "gone", {"kind": "User", "name": "lost"}, "team", "Role"),
    ]
    names = ("user", "local", "editor", "viewer", "root", "lost", "system:kube-scheduler")
    users = [
        *map(User, names),
        User("system:serviceaccount:team:ci", ["system:serviceaccounts", "system:serviceaccounts:team"]),
        User("m", ["system:masters"]),
        User("o", ["odd"]),
    ]
    requests = {user.username: request(config_map("checks"), user=user) for user in users}
    return Scenario(bound("checks", *validations, actions="Warn"), cluster, requests)


SCENARIOS = {
    build.__name__: build()
    for build in (
        request_fields,
        matching,
        versions,
        fields_of_versions,
        enforcement,
        variables_and_budgets,
        parameters,
        authorizer,
    )
}
