"""Short ways to write mutating policies."""

from tests.support.admission import binding, policy

BETA = "admissionregistration.k8s.io/v1beta1"


def apply(expression):
    return {"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": expression}}


def patch(*operations):
    return {"patchType": "JSONPatch", "jsonPatch": {"expression": f"[{', '.join(operations)}]"}}


def mutating(name, *mutations, binding_fields=None, **options):
    """A policy and its binding, with the options of `policy`."""
    manifests = [
        policy(name, **{"mutations": list(mutations), "reinvocationPolicy": "Never"} | options),
        binding(name, **binding_fields or {}),
    ]
    del manifests[1]["spec"]["validationActions"]
    return [each | {"apiVersion": BETA, "kind": each["kind"].replace("Validating", "Mutating")} for each in manifests]


def for_release(release, manifests):
    """The same policies, in the version that `release` serves."""
    api_version = f"admissionregistration.k8s.io/{release.profile.mutating_policy_version}"
    return [each | {"apiVersion": api_version} if each["apiVersion"] == BETA else each for each in manifests]
