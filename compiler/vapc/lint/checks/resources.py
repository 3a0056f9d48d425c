"""Rules that name what the release does not serve. The server accepts them, and they match nothing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from vapc.admission.policies import Binding, Policy
from vapc.admission.request import OPERATIONS
from vapc.admission.resource_rules import ResourceRule
from vapc.admission.targets import is_exempt
from vapc.diagnostics import Diagnostic, Severity, did_you_mean, nearest
from vapc.kube.catalog import Catalog, Resource, split_api_version
from vapc.lint.requests import connections, known_requests, may_be_custom, needs_enabling, resources_in_groups
from vapc.presence.suggestions import listed, slip_for
from vapc.releases import SUPPORTED
from vapc.source import Document

_LOOK_IT_UP = "kubectl api-resources lists each resource under NAME, and its group under APIVERSION"


def unserved_resources(model: Policy | Binding, catalog: Catalog) -> Iterator[Diagnostic]:
    for rule in (*model.match.rules, *model.match.exclusions):
        # A rule that lacks one of these is refused outright.
        if rule.groups and rule.versions and rule.resources and rule.operations:
            yield from _RuleCheck(rule, model.document, catalog, is_exclusion=rule in model.match.exclusions).findings()


def unserved_param_kind(policy: Policy, catalog: Catalog) -> Iterator[Diagnostic]:
    api_version, kind = ((policy.param_kind or {}).get(field) for field in ("apiVersion", "kind"))
    if not (api_version and kind) or catalog.find(api_version, kind):
        return
    group, _ = split_api_version(api_version)
    if catalog.versions(group, kind) or not may_be_custom(group, catalog):
        message = f"Kubernetes {catalog.release} does not serve {kind} in {api_version}, so every request is denied"
        served = [f"{each.api_version} {each.kind}" for each in catalog.versions(group, kind) or catalog.resources()]
        hint = did_you_mean(f"{api_version} {kind}", served)
        yield Diagnostic("unserved-resource", message, policy.document.position(("spec", "paramKind")), hint)


class _RuleCheck:
    """A rule lists groups, versions and resources separately, so each need only work in some combination."""

    def __init__(self, rule: ResourceRule, document: Document, catalog: Catalog, *, is_exclusion: bool) -> None:
        self._is_exclusion = is_exclusion
        self._rule, self._document, self._catalog = rule, document, catalog
        self._in_groups = resources_in_groups(rule, catalog)

    def findings(self) -> Iterator[Diagnostic]:
        groups = list(self._groups())
        yield from groups
        if groups and not self._in_groups:
            return
        for index, entry in enumerate(self._rule.resources):
            yield from self._entry(index, entry)
        yield from self._versions()

    def _finding(
        self, code: str, field: str, index: int, message: str, hint: str | None, severity: Severity
    ) -> Diagnostic:
        return Diagnostic(code, message, self._document.position((*self._rule.path, field, index)), hint, severity)

    def _unserved(self, what: str) -> str:
        return f"Kubernetes {self._catalog.release} does not serve {what}"

    def _groups(self) -> Iterator[Diagnostic]:
        served = {each.group for each in self._catalog.resources()}
        plurals = [entry.partition("/")[0] for entry in self._rule.resources]
        homes = [each.group for each in self._catalog.resources() if each.plural in plurals]
        for index, group in enumerate(self._rule.groups):
            if group == "*" or group in served:
                continue
            severity: Severity = "warning"
            if not may_be_custom(group, self._catalog):
                severity = "warning" if self._in_groups else "error"
                hint = _group_hint(homes[0] if homes and not self._in_groups else nearest(group, served))
            elif not self._in_groups and (near := _stock_group_meant(group, homes)) is not None:
                hint = f"{_group_hint(near)} If it is a custom group, give its CRDs with --cluster"
            else:
                continue
            message = self._unserved(f'the group "{group}"')
            yield self._finding("unserved-resource", "apiGroups", index, message, hint, severity)

    def _entry(self, index: int, entry: str) -> Iterator[Diagnostic]:
        plural, _, subresource = entry.partition("/")
        named = [each for each in self._in_groups if plural in ("*", each.plural)]
        may_be_unknown = any(may_be_custom(group, self._catalog) for group in self._rule.groups)
        if not named or (plural == "*" and may_be_unknown):
            # Beside CRDs that are not at hand, only a near miss of a known name is suspect.
            if plural != "*" and (not may_be_unknown or slip_for(plural, _plurals(self._in_groups))):
                message = self._unserved(f'"{plural}" in {_quoted(self._rule.groups)}')
                severity: Severity = "warning" if "*" in self._rule.groups else "error"
                hint = self._later_release(entry) or self._nearest_resource(plural) or _LOOK_IT_UP
                yield self._finding("unserved-resource", "resources", index, message, hint, severity)
            return
        subresources = {name for each in named for name in each.subresources}
        if subresource not in ("", "*", *subresources):
            hint = self._later_release(entry) or did_you_mean(subresource, subresources) or ""
            hint = hint or f"it has {', '.join(sorted(subresources)) or 'none'}"
            message = self._unserved(f'the subresource "{entry}"')
            yield self._finding("unserved-resource", "resources", index, message, hint, "error")
        elif "*" not in self._rule.groups and set(self._rule.operations) <= {*OPERATIONS, "*"}:
            yield from self._never_matched(index, entry, named)

    def _later_release(self, entry: str) -> str | None:
        rule = self._rule._replace(resources=[entry], versions=["*"], operations=["*"], scope="*")
        later = (release for release in SUPPORTED if release > self._catalog.release)
        return next(
            (f"it comes with Kubernetes {each}" for each in later if any(known_requests(rule, Catalog(each)))), None
        )

    def _nearest_resource(self, plural: str) -> str | None:
        resources = self._catalog.resources()
        for each in (*self._in_groups, *resources):
            if each.plural == plural:
                return f'"{plural}" is in the group "{each.group}"'
            if plural.lower() in (each.kind.lower(), each.plural):
                return f'did you mean "{each.plural}"?'
        near = nearest(plural, _plurals(self._in_groups), cutoff=0.7) or nearest(
            plural, _plurals(resources), cutoff=0.8
        )
        return near and f'did you mean "{near}"?'

    def _never_matched(self, index: int, entry: str, named: Sequence[Resource]) -> Iterator[Diagnostic]:
        rule = self._rule._replace(resources=[entry], versions=["*"])
        if all(map(is_exempt, named)) and not self._is_exclusion:
            reason, hint = "the server consults no policy about it", "guard it with RBAC"
        elif any(known_requests(rule, self._catalog)):
            return
        elif any(known_requests(rule._replace(scope="*"), self._catalog)):
            reason, hint = f"it is not in the scope {rule.scope}", "remove scope"
        else:
            possible = known_requests(rule._replace(scope="*", operations=["*"]), self._catalog)
            operations = ", ".join(dict.fromkeys(request.operation for request in possible))
            reason = f"it takes no {' or '.join(rule.operations)}"
            hint = f"it takes {operations}" if operations else "admission never sees a request that only reads"
            if "CONNECT" in rule.operations and (connected := connections(rule, self._catalog)):
                hint = f"CONNECT goes to a subresource: name {listed(connected)}"
        message = f'"{entry}" is never matched: {reason}'
        yield self._finding("never-matched", "resources", index, message, hint, "error")

    def _versions(self) -> Iterator[Diagnostic]:
        rule = self._rule
        plurals = {entry.partition("/")[0] for entry in rule.resources}
        if "*" in rule.versions or ("*" in rule.groups and "*" in plurals):
            return
        by_plural: dict[str, list[Resource]] = {}
        for each in self._in_groups:
            if each.plural in plurals or ("*" in plurals and not may_be_custom(each.group, self._catalog)):
                by_plural.setdefault(each.plural if each.plural in plurals else "*", []).append(each)
        for plural, resources in by_plural.items():
            usable = [each for each in resources if not needs_enabling(each, self._catalog)]
            if any(each.version in rule.versions for each in usable):
                continue
            is_optional = any(each.version in rule.versions for each in resources)
            message = self._unserved(f'"{plural}" in {_quoted(rule.versions)}') + " unless it is enabled" * is_optional
            hint = f'did you mean "{usable[0].version}"?'
            severity: Severity = "warning" if is_optional or "*" in rule.groups else "error"
            yield self._finding("unserved-version", "apiVersions", 0, message, hint, severity)
        yield from self._idle_versions([each for resources in by_plural.values() for each in resources])

    def _idle_versions(self, resources: Sequence[Resource]) -> Iterator[Diagnostic]:
        """A version that adds nothing, beside one that works."""
        served = {each.version for each in resources}
        if served.isdisjoint(self._rule.versions) or any(
            may_be_custom(group, self._catalog) for group in self._rule.groups
        ):
            return
        # Output for an upgrade names each release's version.
        plurals = {each.plural for each in resources}
        later = (each for catalog in self._catalog.targets for each in resources_in_groups(self._rule, catalog))
        wanted = served | {each.version for each in later if each.plural in plurals}
        for index, version in enumerate(self._rule.versions):
            if version not in wanted:
                message = self._unserved(f'these resources in "{version}"')
                hint = f"it serves {_quoted(sorted(served))}"
                yield self._finding("unserved-version", "apiVersions", index, message, hint, "warning")


def _stock_group_meant(group: str, homes: Sequence[str]) -> str | None:
    """Which of the groups that have the rule's resources a group that sounds official is a mistake for."""
    if not group.endswith(".k8s.io"):
        return None
    stem = group.removesuffix(".k8s.io")
    return next((home for home in homes if stem == (home or "core")), nearest(group, homes))


def _group_hint(group: str | None) -> str:
    if group is None:
        return _LOOK_IT_UP
    return f'did you mean "{group}"?' if group else 'did you mean "", the core group?'


def _plurals(resources: Sequence[Resource]) -> list[str]:
    return [each.plural for each in resources]


def _quoted(names: Sequence[str]) -> str:
    return " or ".join(f'"{name}"' for name in names)
