"""What the device kinds share: the target releases' device API, and the requests that their policies match."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from vapc.kube.workloads import WORKLOADS, Workload
from vapc.lowering.context import Context
from vapc.lowering.emit.builder import PolicyBuilder, resource_rule
from vapc.releases import DeviceApi, Release, first_release
from vapc.source import FieldPath, Object
from vapc.spec import Spec
from vapc.spec.common import Subjects

_LABEL_WRITERS = ("namespaces", "namespaces/status", "namespaces/finalize")


class DeviceApis(NamedTuple):
    """The device API of each release that the output is for. A policy names all their versions, and reads each."""

    by_release: dict[Release, DeviceApi]

    @property
    def versions(self) -> list[str]:
        return list(dict.fromkeys(api.version for api in self.by_release.values()))

    def in_any(self, fact: str) -> bool:
        """Whether a fact of DeviceApi, such as `has_exactly`, holds on some target."""
        return any(getattr(api, fact) for api in self.by_release.values())

    def in_all(self, fact: str) -> bool:
        return all(getattr(api, fact) for api in self.by_release.values())

    def rule(self, resources: Iterable[str], operations: Iterable[str]) -> Object:
        return resource_rule("resource.k8s.io", self.versions, resources, operations)

    @property
    def new_claims(self) -> Object:
        """The spec of a claim or template is immutable, so an UPDATE cannot bring a fault into it."""
        return self.rule(["resourceclaims", "resourceclaimtemplates"], ["CREATE"])

    @property
    def claim_status(self) -> Object:
        """The only way to write an allocation or a reservation."""
        return self.rule(["resourceclaims/status"], ["UPDATE"])


def device_apis(context: Context[Spec]) -> DeviceApis | None:
    """None if a target has no device API, which is recorded as a mistake."""
    if not require(context, lambda release: release.profile.devices, context.model.kind, ("kind",)):
        return None
    releases = [catalog.release for catalog in context.catalogs]
    return DeviceApis({release: api for release in releases if (api := release.profile.devices)})


def require(context: Context[Spec], has_it: Callable[[Release], object], what: str, path: FieldPath) -> bool:
    """Whether every target can enforce `what`. If not, the mistake names the first release that can."""
    first = first_release(has_it)
    assert first
    return context.require_release(first, what, path)


def common_api(context: Context[Spec], apis: DeviceApis, why: str, path: FieldPath, hint: str) -> DeviceApi:
    """For what can name only one version. If the targets serve different ones, that is recorded as a mistake."""
    if len(apis.versions) > 1:
        served = ", ".join(f"{release} serves {api.version}" for release, api in apis.by_release.items())
        message = f"one output cannot serve these releases: {why} one version of resource.k8s.io, but {served}"
        context.error("no-common-version", message, path, hint)
    return apis.by_release[context.release]


def pod_spec_rules(workloads: Sequence[Workload] = WORKLOADS) -> list[Object]:
    """New pods, and every write of a pod template. A pod's claims, devices, account and priority never change."""
    templates: dict[str, list[str]] = {}
    for workload in workloads:
        if workload.pod_path:
            templates.setdefault(workload.group, []).append(workload.plural)
    return [
        resource_rule("", "v1", ["pods"], ["CREATE"]),
        *(resource_rule(group, "v1", plurals, ["CREATE", "UPDATE"]) for group, plurals in templates.items()),
    ]


def label_policy(
    context: Context[Spec], labels: Iterable[str], editors: Subjects, *, what: str, effect: str
) -> PolicyBuilder:
    """Only `editors` may change these labels of any Namespace. `what` and `effect` describe one in a denial."""
    rule = resource_rule("", "v1", _LABEL_WRITERS, ["CREATE", "UPDATE"])
    policy = PolicyBuilder(context, "labels", [rule], in_every_namespace=True)
    return policy.render("namespace-labels.cel.j2", labels=sorted(labels), editors=editors, what=what, effect=effect)
