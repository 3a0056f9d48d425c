"""The Kubernetes releases that vapc can target, and the one value that says which cluster is meant."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any, NamedTuple

from vapc.diagnostics import did_you_mean
from vapc.releases.cel import Cel
from vapc.releases.gates import Gate, gate_names, stock_gate
from vapc.releases.profiles import PROFILES, DeviceApi, Profile

__all__ = [
    "DEFAULT",
    "NEWEST",
    "OLDEST",
    "SUPPORTED",
    "DeviceApi",
    "Release",
    "first_release",
    "first_with",
    "parse_feature_gates",
    "target_release",
]

Number = tuple[int, int]


class Release(NamedTuple):
    """A cluster's minor release, with its profile and feature gates. Releases are ordered by number alone."""

    major: int
    minor: int
    feature_gates: tuple[tuple[str, bool], ...] = ()
    """Where the cluster departs from a stock one."""
    upgrade: tuple[Number, ...] = ()
    """All the releases that one output is to serve, this one among them, if there are several."""

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}"

    def __lt__(self, other: tuple[Any, ...]) -> bool:
        return self[:2] < other[:2]

    def __le__(self, other: tuple[Any, ...]) -> bool:
        return self[:2] <= other[:2]

    def __gt__(self, other: tuple[Any, ...]) -> bool:
        return self[:2] > other[:2]

    def __ge__(self, other: tuple[Any, ...]) -> bool:
        return self[:2] >= other[:2]

    @classmethod
    def parse(cls, text: str) -> Release:
        """Read `1.34`, or a server's own version such as `v1.34.3-gke.1`."""
        found = re.fullmatch(r"v?([0-9]{1,3})\.([0-9]{1,3})(\.[0-9]+([-+].*)?)?", text)
        if not found:
            raise ValueError(f'"{text}" is not a Kubernetes release; write one such as {DEFAULT}')
        return cls(int(found[1]), int(found[2]))

    @property
    def is_known(self) -> bool:
        """False for a release newer than vapc knows, whose objects may have fields that no snapshot has."""
        return self <= NEWEST

    @property
    def known(self) -> Release:
        """The supported release whose profile and snapshot stand for this one."""
        return Release(self.major, self.minor) if self.is_known else NEWEST

    @property
    def profile(self) -> Profile:
        return PROFILES.get((self.major, self.minor)) or PROFILES[NEWEST.major, NEWEST.minor]

    @property
    def targets(self) -> tuple[Release, ...]:
        """The releases that specs are compiled for, oldest first: this one, or all those of an upgrade."""
        return tuple(Release(*number, self.feature_gates) for number in self.upgrade) or (self,)

    @property
    def in_turn(self) -> tuple[Release, ...]:
        """The cluster as it is on each release of an upgrade, with policies that are compiled for them all."""
        return tuple(each._replace(upgrade=self.upgrade) for each in self.targets)

    @property
    def target_names(self) -> str:
        """`1.33,1.34`, as --kubernetes takes it."""
        return ",".join(map(str, self.targets))

    def has(self, gate: str) -> bool:
        """Whether a feature gate is on. One that the release does not have yet is not."""
        return _is_on(self, gate) is True

    def has_off(self, gate: str) -> bool:
        """Whether the release has this gate, and it is off."""
        return _is_on(self, gate) is False

    def stock_gate(self, gate: str) -> Gate | None:
        """None if the gate came later. Raises KeyError for a name that no release has."""
        return stock_gate(gate, str(self.known))

    def with_gates(self, gates: Mapping[str, bool]) -> Release:
        """This release with these gates set too. Raises ValueError for a gate that no target could be given."""
        for name, is_on in gates.items():
            _check_gate(name, is_on, self.targets)
        return self._replace(feature_gates=tuple(sorted((dict(self.feature_gates) | dict(gates)).items())))


SUPPORTED = tuple(Release(*number) for number in PROFILES)
OLDEST, NEWEST = SUPPORTED[0], SUPPORTED[-1]
DEFAULT = Release(1, 34)
"""Stored output depends on it, so it does not move with the newest."""


@cache
def _is_on(release: Release, gate: str) -> bool | None:
    stock = release.stock_gate(gate)
    if stock is None or stock.is_locked:
        return stock.is_on if stock else None
    return dict(release.feature_gates).get(gate, stock.is_on or gate in release.profile.assumed_gates)


def first_release(has_it: Callable[[Release], object]) -> Release | None:
    """The oldest supported release of which `has_it` is true, for a message that says what something needs."""
    return next(filter(has_it, SUPPORTED), None)


def first_with(change: Cel) -> Release | None:
    return first_release(lambda release: change in release.profile.cel)


def target_release(text: str) -> tuple[Release, str | None]:
    """Read `1.34` or `1.33,1.34`. Gives the oldest of them, and a note for the user if one is newer than vapc knows."""
    releases = sorted({Release.parse(part.strip()) for part in text.split(",")})
    oldest, newest = releases[0], releases[-1]
    if oldest < OLDEST:
        raise ValueError(f"Kubernetes {oldest} is not supported: ValidatingAdmissionPolicy v1 came with {OLDEST}")
    if len(releases) > 1:
        oldest = oldest._replace(upgrade=tuple((each.major, each.minor) for each in releases))
    note = f"Kubernetes {newest} is newer than this vapc knows, so it is treated as {NEWEST}"
    note += ", except that objects keep their unknown fields"
    return oldest, None if newest.is_known else note


def parse_feature_gates(text: str) -> dict[str, bool]:
    """Read `A=true,B=false`, as kube-apiserver does. Raises ValueError; `Release.with_gates` checks the names."""
    gates = {}
    for setting in filter(None, map(str.strip, text.split(","))):
        name, _, state = (part.strip() for part in setting.removeprefix("kube:").partition("="))
        if state.lower() not in ("true", "false"):
            raise ValueError(f'"{setting}" does not set a feature gate; write {name}=true or {name}=false')
        gates[name] = state.lower() == "true"
    _check_names(gates)
    return gates


def _check_names(names: Iterable[str]) -> None:

    known = gate_names()
    for name in names:
        if name in ("AllAlpha", "AllBeta"):
            raise ValueError(f"{name} is not supported; name the feature gates themselves")
        if name not in known:
            raise ValueError("; ".join(filter(None, [f'there is no feature gate "{name}"', did_you_mean(name, known)])))


def _check_gate(name: str, is_on: bool, releases: tuple[Release, ...]) -> None:
    _check_names([name])
    gates = [gate for release in releases if (gate := release.stock_gate(name))]
    if not gates:
        first = first_release(lambda release: release.stock_gate(name))
        raise ValueError(f"the feature gate {name} needs Kubernetes {first}, and the target is {releases[-1]}")
    if all(gate.is_locked and gate.is_on != is_on for gate in gates):
        raise ValueError(f"the feature gate {name} is always {'off' if is_on else 'on'} in Kubernetes {releases[-1]}")
