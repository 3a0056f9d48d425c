"""A drawn spec with requests for it, and what the interpreter says of each."""

import json
import os
from functools import lru_cache, partial
from typing import NamedTuple
from unittest import mock

import pytest
import yaml
from hypothesis import HealthCheck, Phase, reject, settings
from hypothesis import strategies as st

from tests.language import mutability, policy
from tests.language.draw_objects import Dice
from tests.language.draw_specs import Author
from tests.language.draw_writes import write
from tests.language.expressions import read_by_cel
from tests.language.kinds import EXEC, KINDS, WIDGET_CRD
from tests.language.readings import verdicts
from tests.language.shapes import as_written, paths_in
from tests.support.specs import spec
from vapc.admission import Request, User
from vapc.diagnostics import InputError
from vapc.lowering import compile_specs
from vapc.lowering.emit import passes
from vapc.releases import DEFAULT
from vapc.source import Document

# The parts of the language that can be left out, to narrow a search: VAPC_FEATURES="unless some" keeps only those.
_ALL_FEATURES = """
    $field namespaceObject keys key-globs some contains notMatches within allOf cel-conditions unless each onUpdate
    callers enforcement help * AnyClaim Pod/exec namespaces namespace-globs Exception required onCreate
"""
FEATURES = frozenset(os.environ.get("VAPC_FEATURES", _ALL_FEATURES).split())
CLUSTER = [Document.of(WIDGET_CRD)]
_RELEASED_KINDS = ("ConfigMap", "Widget", "Widget", "Widget", "Deployment", "Deployment", "Pod", "Role", "Service")


def examples(quick):
    """The same few cases in each run. VAPC_LONG=20 tries twenty times as many, and new ones each time."""
    times = float(os.environ.get("VAPC_LONG", 0))
    return settings(
        max_examples=int(quick * (times or 1)),
        derandomize=not times,
        database=None,
        deadline=None,
        phases=(Phase.generate, Phase.shrink),
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )


def _merged(value, constant):
    inner = {name: _merged(value[name], each) for name, each in constant.items() if name in value}
    return value | constant | inner


class Case(NamedTuple):
    kind: str
    fields: dict
    writes: list
    exceptions: tuple = ()
    name: str = "drawn"

    def __repr__(self):
        return f"<a {self.kind} and {len(self.writes)} request(s)>"

    def specs(self):
        waivers = [spec("Exception", each, f"waiver-{index}") for index, each in enumerate(self.exceptions)]
        return [spec(self.kind, as_written(self.fields), self.name), *waivers]

    def expected(self, write):
        """For each rule, whether it may fail the request, hold, or do either. A FieldMutability counts as one rule."""
        if self.kind == "FieldMutability":
            return {"": verdicts(partial(mutability.refuses, self.fields, write))}
        return {
            rule["name"]: verdicts(partial(policy.refuses, self.fields, rule, write, exceptions=self._waivers(rule)))
            for rule in self.fields["rules"]
        }

    def verdicts(self, write):
        """Those that the request may get."""
        lenient = [rule["name"] for rule in self.fields.get("rules", ()) if "enforcement" in rule]
        denying = [allowed for name, allowed in self.expected(write).items() if name not in lenient]
        return {"deny"} if {True} in denying else {"allow", "deny"} if {True, False} in denying else {"allow"}

    def _waivers(self, rule):
        return [each for each in self.exceptions if each["rules"][0].split("/")[1] in ("*", rule["name"])]

    def as_suite(self, write):
        """The text of a file for `vapc test`."""
        request = request_for(write)
        case = {
            "name": "drawn",
            "user": {"username": write.user},
            "namespace": write.namespace,
            "operation": request.operation,
            "subresource": request.subresource,
            "resource": request.resource,
            "oldObject": request.old_object and request.old_object.value,
            "object": request.object and request.object.value,
            "expect": min(self.verdicts(write)),
        }
        cluster = [namespace_of(write), *([WIDGET_CRD] if "Widget" in f"{write.kind.name}{self.fields}" else [])]
        lines = [
            "apiVersion: vapc/v1\nkind: TestSuite\n",
            _yaml({"policies": self.specs(), "cases": [{key: each for key, each in case.items() if each}]}, None),
            "cluster: " + _yaml(cluster, True),
        ]
        return "".join(lines)


@lru_cache(maxsize=20)
def _compile(text, chosen):
    """Shrinking tries many requests on one spec."""
    with mock.patch.object(passes, "PASSES", chosen):
        return compile_specs([Document.of(each) for each in json.loads(text)], DEFAULT, CLUSTER)


def compiled(case, chosen=passes.PASSES):
    try:
        specs = _compile(json.dumps(case.specs()), chosen)
    except InputError as error:
        if {each.code for each in error.diagnostics if each.severity == "error"} <= {
            "never-holds",
            "no-effect",
            "untyped-items",
        }:
            reject()
        pytest.fail(f"{error}\n\n{case.as_suite(case.writes[0])}", pytrace=False)
    return [Document.of(manifest) for each in specs for manifest in each.manifests]


class _WithoutAliases(yaml.SafeDumper):
    def ignore_aliases(self, data):
        return True


def _yaml(value, flow):
    width = 100_000 if flow else 120
    return yaml.dump(value, None, _WithoutAliases, sort_keys=False, default_flow_style=flow, width=width)


def namespace_of(write):
    metadata = {"name": write.namespace} | write.namespace_object.get("metadata", {})
    return {"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}


def request_for(write):
    kind = write.kind
    new, old = (
        None if side is None else {"apiVersion": kind.api_version, "kind": kind.name} | _merged(side, kind.constant)
        for side in (write.new, write.old)
    )
    request = Request(write.operation, None, old and Document.of(old), User(write.user), write.subresource)
    if write.subresource == "scale":
        metadata, replicas = {"name": new["metadata"]["name"]}, {"replicas": new["spec"]["replicas"]}
        new = {"apiVersion": "autoscaling/v1", "kind": "Scale", "metadata": metadata, "spec": replicas}
        request = request._replace(resource=f"{kind.api_version}/{kind.name.lower()}s")
    if kind is EXEC:
        request = request._replace(operation="CONNECT", subresource="exec", resource="v1/pods", name="web")
    return request._replace(object=new and Document.of(new), namespace=write.namespace)


def _writes(draw, author, fields, exceptions, most):
    match = fields.get("match", {})
    read = paths_in(fields) + read_by_cel(fields)
    read += [("metadata", "labels", "a")] if "selector" in f"{match}{exceptions}" else []
    read += [("namespaceObject", "metadata", "labels", "a")] if "selector" in fields.get("namespaces", ()) else []
    operations = ("UPDATE", "CREATE", "UPDATE", "UPDATE", "UPDATE", *match.get("operations", ()))

    @st.composite
    def writes(draw):
        dice = Dice(draw)
        return write(dice, dice.pick(KINDS[author.kinds]), fields, read, operations)

    return draw(st.lists(writes(), min_size=1, max_size=most))


@st.composite
def policies(draw, features=FEATURES, requests=20):
    dice = Dice(draw)
    kinds = (*_RELEASED_KINDS, "AnyPod", "AnyPod", *(name for name in KINDS if name in features))
    author = Author(dice, features, dice.pick(kinds))
    fields = author.policy()
    count = dice.pick((1, 2)) if author.kind is not EXEC and author.uses("Exception", 25) else 0
    exceptions = tuple(author.exception("drawn", fields["rules"]) for _ in range(count))
    return Case("Policy", fields, _writes(draw, author, fields, exceptions, requests), exceptions)


@st.composite
def mutabilities(draw, features=FEATURES, requests=20):
    dice = Dice(draw)
    author = Author(dice, features, dice.pick(_RELEASED_KINDS))
    fields = author.mutability()
    return Case("FieldMutability", fields, _writes(draw, author, fields, (), requests))
