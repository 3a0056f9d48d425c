"""Short ways to compile a Mutation and see what it does."""

import yaml

from tests.support.admission import documents, request
from vapc.admission import Admission, Cluster
from vapc.diagnostics import InputError
from vapc.lowering import compile_specs
from vapc.releases import DEFAULT

RELEASE = DEFAULT.with_gates({"MutatingAdmissionPolicy": True})


def mutation(kinds, *rules, name="m", match=None, **fields):
    """A rule is a mapping, or one as YAML."""
    read = [yaml.safe_load(each) if isinstance(each, str) else each for each in rules]
    spec = {"match": {"kinds": kinds.split()} | (match or {}), "rules": read} | fields
    return {"apiVersion": "vapc/v1", "kind": "Mutation", "metadata": {"name": name}, "spec": spec}


def compiled(*specs, cluster=(), release=RELEASE):
    return compile_specs(documents(specs), release, documents(cluster))


def findings(*specs, **options):
    try:
        return [warning for each in compiled(*specs, **options) for warning in each.warnings]
    except InputError as error:
        return list(error.diagnostics)


def admission_of(*specs, cluster=(), release=RELEASE):
    manifests = [each for spec in compiled(*specs, cluster=cluster, release=release) for each in spec.documents()]
    return Admission(manifests, Cluster(release, documents(cluster)))


def admit(admission, obj, old=None, **fields):
    decision = admission.decide(request(obj, old, **fields))
    assert (decision.message, decision.alternatives) == ("", ())
    return decision.object
