"""A release that is added by halves fails here."""

import json
import re
from pathlib import Path

import pytest

from tests.support.paths import ROOT
from vapc.kube.catalog import Catalog
from vapc.kube.gated_fields import GATED_FIELDS
from vapc.kube.snapshots import FOLDER
from vapc.live.configuration import feature_flags
from vapc.releases import DEFAULT, NEWEST, SUPPORTED, Release, target_release
from vapc.releases.gates import gate_names

# New fields of stable types that have no gate of their own, or none that is known.
UNGATED = {
    "core.NodeAllocatableResourceClaimStatus.mapping",
    "core.NodeAllocatableResourceClaimStatus.overhead",
    "core.NodeSystemInfo.runningInUserNamespace",
    "core.PodCertificateProjection.userAnnotations",
    "storage.CSINode.status",
}


def fields_of(release):
    packages = Path(FOLDER, str(release)).glob("*.v?.json")
    fields = {}
    for path in packages:
        for name, definition in json.loads(path.read_text()).items():
            fields.setdefault(f"{path.name.partition('.')[0]}.{name}", set()).update(definition["properties"])
    return fields


def test_each_snapshot_has_a_profile():
    assert sorted(path.name for path in Path(FOLDER).iterdir()) == list(map(str, SUPPORTED))


@pytest.mark.parametrize("release", SUPPORTED, ids=str)
def test_a_profile_fits_its_gates_and_its_snapshot(release):
    profile, catalog = release.profile, Catalog(release)
    assert [gate for gate in profile.assumed_gates if release.stock_gate(gate) != (False, False)] == []
    assert {resource.api_version for resource in catalog.resources()} >= set(profile.extra_versions)
    if profile.devices:
        claims = catalog.find(profile.devices.api_version, "ResourceClaim")
        assert claims.served_by_default or claims.api_version in profile.extra_versions
    mutating = catalog.versions("admissionregistration.k8s.io", "MutatingAdmissionPolicy")
    assert profile.mutating_policy_version == (mutating[0].version if mutating else None)
    assert release.has("MutatingAdmissionPolicy") == bool(mutating and mutating[0].served_by_default)


@pytest.mark.parametrize("release", SUPPORTED[SUPPORTED.index(DEFAULT) + 1 :], ids=str)
def test_each_new_field_has_its_gate_or_is_known_to_have_none(release):
    before, now = fields_of(SUPPORTED[SUPPORTED.index(release) - 1]), fields_of(release)
    new = {f"{holder}.{field}" for holder in before.keys() & now.keys() for field in now[holder] - before[holder]}
    assert new - {field for fields in GATED_FIELDS.values() for field in fields.split()} - UNGATED == set()


def test_the_code_asks_only_for_gates_that_exist():
    source = "".join(path.read_text() for path in (ROOT / "compiler/vapc").rglob("*.py"))
    asked = set(re.findall(r'release\.(?:has|has_off|stock_gate)\("(\w+)"\)', source))
    assert len(asked) > 10
    assert (asked | GATED_FIELDS.keys()) - set(gate_names()) == set()


GATES = {
    "before it exists": ("1.33", {}, "HostnameOverride", False),
    "off by default": ("1.34", {}, "HostnameOverride", False),
    "turned on": ("1.34", {"HostnameOverride": True}, "HostnameOverride", True),
    "on by default": ("1.35", {}, "HostnameOverride", True),
    "turned off": ("1.35", {"HostnameOverride": False}, "HostnameOverride", False),
    "assumed": ("1.32", {}, "DRAAdminAccess", True),
    "assumed, but turned off": ("1.32", {"DRAAdminAccess": False}, "DRAAdminAccess", False),
    "removed once stable": ("1.36", {}, "StrictCostEnforcementForVAP", True),
    "in a release newer than any known": ("1.99", {}, "HostnameOverride", True),
}


@pytest.mark.parametrize(("text", "settings", "gate", "is_on"), GATES.values(), ids=GATES.keys())
def test_gates(text, settings, gate, is_on):
    assert target_release(text)[0].with_gates(settings).has(gate) is is_on


def test_a_gate_of_an_upgrade_holds_where_it_can_be_set():
    upgrade = target_release("1.33,1.34,1.36")[0].with_gates({"DRAAdminAccess": False, "EnvFiles": True})
    states = [(each.has("DRAAdminAccess"), each.has("EnvFiles")) for each in upgrade.targets]
    assert states == [(False, False), (False, True), (True, True)]
    assert [
        [flag for flag in feature_flags(each) if "DRAAdmin" in flag or "Env" in flag] for each in upgrade.targets
    ] == [
        ["--feature-gates=DRAAdminAccess=false"],
        ["--feature-gates=DRAAdminAccess=false", "--feature-gates=EnvFiles=true"],
        ["--feature-gates=EnvFiles=true"],
    ]


def test_a_newer_release_has_the_newest_profile_and_a_note():
    release, note = target_release("v1.99.2-gke.1")
    assert (release, release.profile, f"treated as {NEWEST}" in note) == (Release(1, 99), NEWEST.profile, True)
