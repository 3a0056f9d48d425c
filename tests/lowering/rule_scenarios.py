"""Policy and FieldMutability specs with requests, for both engines and a real server.

A case is a request and a part of its denial, or ALLOW. Each scenario has a namespace of its own.
"""

import copy
from typing import NamedTuple

from tests.language.kinds import WIDGET_CRD
from tests.lowering.case_objects import GADGET_CRD
from tests.lowering.mutability_cases import MUTABILITY_CASES
from tests.lowering.policy_cases import POLICY_CASES
from tests.support.specs import manifests_of, spec
from vapc.releases import DEFAULT
from vapc.source import Document

CRDS = [GADGET_CRD, WIDGET_CRD]
CLUSTER = [Document.of(crd) for crd in CRDS]


class Scenario(NamedTuple):
    title: str
    spec: dict
    cases: dict

    def policies(self, release=DEFAULT):
        return [Document.of(manifest) for manifest in manifests_of(self.spec, release=release, cluster=CRDS)]


def _scenario(index, kind, title, fields, cases):
    name = f"scenario-{index}"
    document = spec(kind, copy.deepcopy(fields) | {"namespaces": {"names": [name]}}, name)
    placed = {case: (request._replace(namespace=name), denial) for case, (request, denial) in cases.items()}
    return Scenario(title, document, placed)


_TABLES = [("Policy", POLICY_CASES), ("FieldMutability", MUTABILITY_CASES)]
_ROWS = [(kind, title, *row) for kind, table in _TABLES for title, row in table.items()]
SCENARIOS = [_scenario(index, *row) for index, row in enumerate(_ROWS)]


def is_as_expected(denial, verdict, message):
    if denial is None:
        return verdict == "allow"
    return verdict == "deny" and denial in message and "resulted in error" not in message
