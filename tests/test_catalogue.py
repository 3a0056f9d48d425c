"""`vapc docs`."""

import json
import re

import pytest
from markdown_it import MarkdownIt

from tests.checking.objects import NO_HOST, REGISTRY, exception, spec
from tests.support.paths import ROOT
from vapc.source import read_objects


@pytest.fixture
def docs(vapc, tmp_path):
    def run(*specs, options=(), labels=None):
        (tmp_path / "specs.yaml").write_text("\n---\n".join(map(json.dumps, specs)))
        if labels is not None:
            namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop", "labels": labels}}
            (tmp_path / "cluster.yaml").write_text(json.dumps(namespace))
            options = [*options, "--cluster", tmp_path / "cluster.yaml"]
        done = vapc("docs", *options, tmp_path / "specs.yaml")
        assert done.exit_code == 0, done.stderr
        return done.stdout

    return run


def rules_in(page):
    return re.findall("(?m)^### (.*)", page)


def test_a_spec_in_words(docs):
    page = docs(
        spec(
            REGISTRY | {"help": "See https://wiki.example.com/a_b."},
            NO_HOST | {"enforcement": "warn", "when": [{"field": "metadata.labels.env", "equals": "prod"}]},
            description="Workloads are tame.",
            namespaces={"exclude": ["kube-*"]},
            exempt={"groups": ["ops"]},
        ),
        exception("agent", "web/no-host", serviceAccountNames=["agent"], owner="ops", reviewBy="2099-01-01"),
    )
    assert page.partition("\n## ")[2].split("\n\n") == [
        "web",
        "Workloads are tame.",
        "- **For:** Pods and all workloads, on creation and update\n"
        "- **Namespaces:** all, except `kube-*`\n"
        "- **Exempt:** group ops\n"
        "- **If broken:** refused",
        "### web/registry",
        'Each `container.image` must be like `"good/*"`.',
        "- **Help:** See <https://wiki.example.com/a_b>.",
        "### web/no-host",
        '`pod.spec.hostNetwork` must not be true when `metadata.labels.env` is `"prod"`.',
        "- **If broken:** admitted with a warning\n"
        "- **Exception:** agent, for namespaces shop; service accounts agent. It must. "
        "Owner: ops. Review by 2099-01-01.\n",
    ]


PROD = {"selector": {"matchLabels": {"env": "prod"}}}
# name: (the spec's namespaces, the labels of shop in the cluster, whether the rule is listed)
PLACES = {
    "named": ({"names": ["shop"]}, None, True),
    "not named": ({"names": ["bank"]}, None, False),
    "named by a glob": ({"names": ["s*"]}, None, True),
    "not by a glob": ({"names": ["b*"]}, None, False),
    "excluded by a glob": ({"exclude": ["s*"]}, None, False),
    "selected": (PROD, {"env": "prod"}, True),
    "not selected": (PROD, {}, False),
}


@pytest.mark.parametrize(("namespaces", "labels", "is_listed"), PLACES.values(), ids=PLACES)
def test_with_a_namespace_only_what_applies_there(docs, namespaces, labels, is_listed):
    page = docs(spec(REGISTRY, namespaces=namespaces), options=["--namespace", "shop"], labels=labels)
    assert rules_in(page) == ["web/registry"] * is_listed
    assert "Namespaces" not in page


def test_unknown_labels_hide_no_rule(docs):
    assert "only if shop has the labels `env=prod`" in docs(spec(REGISTRY, namespaces=PROD), options=["-n", "shop"])


def test_a_tenant_sees_no_other_tenant_and_no_cluster_scoped_kind(docs):
    nodes = spec({"field": "metadata.labels.zone", "required": True}, name="nodes", kinds=["Node"])
    waivers = [exception("ours", "web/*", namespaces=["s*", "bank"]), exception("theirs", "web/*", namespaces=["bank"])]
    page = docs(spec(REGISTRY), nodes, *waivers, options=["-n", "shop"])
    assert (rules_in(page), "ours" in page, "theirs" in page, "bank" in page) == (["web/registry"], True, False, False)


def test_pod_security_and_mutation(docs):
    restricted = spec() | {"kind": "PodSecurity", "spec": {"level": "restricted", "skip": ["seccomp"]}}
    page = docs(restricted, exception("agent", "web/volumes"))
    assert ("web/volumes" in rules_in(page), "web/seccomp" in rules_in(page)) == (True, False)
    assert 'If it is set, each `container.securityContext.procMount` must be `"Default"`.' in page
    assert "- **Exception:** agent" in page.partition("### web/volumes")[2].partition("###")[0]
    page = docs(spec({"name": "team", "field": "metadata.labels.team", "set": "a"}) | {"kind": "Mutation"})
    assert page.endswith('### web/team\n\n`metadata.labels.team` is set to `"a"`.\n')
    assert "refused" not in page


def test_a_long_list_is_given_in_full(docs):
    assert "registry-99.example.com/*" in docs(
        spec(REGISTRY | {"like": [f"registry-{n}.example.com/*" for n in range(100)]})
    )


def test_text_stays_text(docs):
    text = "<b>a</b> [b](c) `d` *e*\n# f"
    rules = [
        REGISTRY | {"like": text, "help": text, "message": text},
        {"cel": f"object.metadata.name != {json.dumps(text)}"},
    ]
    page = docs(spec(*rules, description=text.replace("\n", " ")), exception("e", "web/registry", reason=text))
    assert set(re.findall(r"<(\w+)", MarkdownIt().render(page))) == {
        "h1",
        "h2",
        "h3",
        "p",
        "ul",
        "li",
        "strong",
        "code",
    }
    assert len(re.findall("(?m)^#", page)) == 4


def test_every_shipped_rule_is_listed(vapc):
    generated = (each.value["metadata"].get("annotations", {}) for each in read_objects([ROOT / "out"]))
    names = {
        f"{each['vapc/spec']}/{rule}" for each in generated for rule in each.get("vapc/rules", "").split(",") if rule
    }
    assert set(rules_in(vapc("docs", ROOT / "policies").stdout)) == names
