"""Ways to make the change that a policy forbids without the policy seeing it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from vapc.admission.resource_rules import ResourceRule
from vapc.codes import explain
from vapc.diagnostics import Diagnostic
from vapc.kube.catalog import Resource
from vapc.kube.schema import Schema
from vapc.kube.subresources import scale_path, writers
from vapc.lint.analysis import Analysis, FieldsChecked, Trace, innermost
from vapc.presence.knowledge import Path
from vapc.presence.observations import Lookup
from vapc.presence.scenarios import NAME_LABEL
from vapc.source import FieldPath


def unmatched_subresources(analysis: Analysis, reads: FieldsChecked) -> Iterator[Diagnostic]:
    if analysis.is_generated:
        return  # The compiler adds each subresource that can tell, unless the spec says not to.
    matched = {str(trace.request) for trace in analysis.traces}
    for trace in analysis.on_whole_objects():
        request = trace.request
        missing: dict[str, list[str]] = {}
        for subresource, what in _ways_round(trace, reads):
            missing.setdefault(what, []).append(f"{request}/{subresource}")
        for what, names in missing.items():
            message = f"{what} can be changed through {' and '.join(names)}, which this policy does not check"
            hint = f"add {' and '.join(names)} to resources, with the operation UPDATE"
            if matched.issuperset(names):
                hint = "it is matched, but the rule is skipped there"
                hint += ': object.kind is "Scale"' if what == "replicas" else ""
            yield analysis.finding("unmatched-subresource", request.entry("resources"), message, hint)


def _ways_round(trace: Trace, reads: FieldsChecked) -> Iterator[tuple[str, str]]:
    resource, paths = trace.request.resource, innermost(trace.reads()) - {NAME_LABEL}
    is_scaled = "scale" in resource.subresources and scale_path(resource, "specReplicasPath") in paths
    if is_scaled and ("spec", "replicas") not in reads.on(resource, "scale"):
        yield "scale", "replicas"
    guarded: dict[str, list[Path]] = {}
    if (resource.group, resource.kind) == ("", "Namespace"):
        guarded = {f"a namespace's {field}": [("metadata", field)] for field in ("labels", "annotations")}
    elif (resource.group, resource.kind) == ("", "Pod"):
        paths = {path for path in paths if path[4:] in ((), ("cpu",), ("memory",))}
        guarded = {"resources": [("spec", "containers", "resources", field) for field in ("limits", "requests")]}
    for what, prefixes in guarded.items():
        read = {path for path in paths if any(path[: len(prefix)] == prefix for prefix in prefixes)}
        for subresource in writers(resource, prefixes[0]) if read else ():
            if not read <= reads.on(resource, subresource):
                yield subresource, what


explain(
    "wildcard-version",
    '`apiVersions: ["*"]` on a kind whose versions differ in shape',
    reason="The server converts a request to the version that a rule names, and a wildcard names them all.",
    advice="Name one version.",
)
explain(
    "exact-version",
    "`matchPolicy: Exact` leaves other versions of the kind unchecked",
    reason="The same object can be sent in another version.",
    advice="Write `matchPolicy: Equivalent`.",
)


def unconverted_versions(analysis: Analysis) -> Iterator[Diagnostic]:
    reported: set[tuple[FieldPath, str]] = set()
    for trace in analysis.traces:
        resource, _, _, rule, is_known = trace.request
        versions = analysis.catalog.versions(resource.group, resource.kind)
        if not is_known or (rule.path, resource.plural) in reported:
            continue
        if "*" in rule.versions and _depends_on_shape(trace, rule, versions):
            names = ", ".join(each.version for each in versions)
            message = f'"*" turns conversion off, and the versions of {resource.plural} differ in shape: {names}'
            hint = f"write apiVersions: [{versions[0].version}]; the server converts the others to it"
            yield analysis.finding("wildcard-version", (*rule.path, "apiVersions", 0), message, hint)
        elif analysis.policy.match.is_exact and (missed := _unmatched(versions, analysis.policy.match.rules)):
            message = f"with matchPolicy: Exact, {resource.plural} sent as {' or '.join(missed)} are not checked"
            path = ("spec", "matchConstraints", "matchPolicy")
            yield analysis.finding("exact-version", path, message, "write matchPolicy: Equivalent")
        else:
            continue
        reported.add((rule.path, resource.plural))


explain(
    "named-deletion",
    "`resourceNames` with DELETE misses the deletion of a whole collection",
    reason="Such a request has no name.",
    advice="Test `oldObject.metadata.name` in a match condition.",
)


def named_deletions(analysis: Analysis) -> Iterator[Diagnostic]:
    for resource, _, operation, rule, _ in (trace.request for trace in analysis.traces):
        if rule.names and operation == "DELETE" and resource.kind != "Namespace":
            message = "resourceNames does not match a request that deletes a whole collection"
            hint = "test oldObject.metadata.name in a match condition instead"
            yield analysis.finding("named-deletion", (*rule.path, "resourceNames"), message, hint)


def _depends_on_shape(trace: Trace, rule: ResourceRule, versions: Sequence[Resource]) -> bool:
    """Metadata is the same in every version, and a policy that tests the version has been written for each."""
    lookups = [each for each in trace.deciding if isinstance(each, Lookup)]
    read = {
        (*each.holder.path[1:], each.field) for each in lookups if each.holder.path[:1] in [("object",), ("oldObject",)]
    }
    tests_version = any(each.field in ("apiVersion", "version") and len(each.holder.path) < 3 for each in lookups)
    reads_body = any(path[0] not in ("metadata", "kind", "apiVersion") for path in read)
    is_named = any(entry.partition("/")[0] == versions[0].plural for entry in rule.resources)
    if tests_version or not (reads_body or (is_named and not lookups)):
        return False
    return any(_differ(versions[0].schema, other.schema) for other in versions[1:])


def _differ(first: Schema | None, second: Schema | None) -> bool:
    if first is None or second is None:
        return first is not second
    if first.type_name and first.type_name == second.type_name:
        return False
    if first.type != second.type or first.properties.keys() != second.properties.keys():
        return True
    children = [(first.items, second.items), (first.values, second.values)]
    children += [(child, second.properties[name]) for name, child in first.properties.items()]
    return any(_differ(*pair) for pair in children)


def _unmatched(versions: Sequence[Resource], rules: Sequence[ResourceRule]) -> list[str]:
    return [each.version for each in versions if not any(rule._replace(resources=["*"]).covers(each) for rule in rules)]
