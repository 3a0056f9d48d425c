"""Rules about containers that leave out some kinds of container."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from vapc.admission.policies import Validation
from vapc.cel.syntax import Macro, Node, terms, walk
from vapc.codes import explain
from vapc.diagnostics import Diagnostic
from vapc.kube.catalog import Resource
from vapc.kube.workloads import NOT_IN_EPHEMERAL, ONLY_IN_SIDECARS
from vapc.lint.analysis import Analysis, FieldsChecked, innermost
from vapc.lint.specs import SpecSource
from vapc.presence.knowledge import Path
from vapc.presence.observations import Lookup, Site
from vapc.source import FieldPath

_CONTAINER_HINTS = {
    "initContainers": "check .?initContainers.orValue([]) too",
    "ephemeralContainers": "check .?ephemeralContainers.orValue([]) on UPDATE of pods/ephemeralcontainers",
    "pods/ephemeralcontainers": "match UPDATE of pods/ephemeralcontainers, the only way to add one",
}


explain(
    "unchecked-containers",
    "Containers are checked, but not init or ephemeral containers",
    reason="An init container has the same powers as any other, and `kubectl debug` adds an ephemeral one at any time.",
    advice="Check all three lists, and match `pods/ephemeralcontainers`. In a spec, write `container`.",
)


def unchecked_containers(analysis: Analysis, reads: FieldsChecked) -> Iterator[Diagnostic]:
    forgotten: dict[Site, dict[str, None]] = {}
    demands = {node for each in analysis.policy.validations for node in _demands(analysis, each)}
    for trace in analysis.on_whole_objects():
        resource = trace.request.resource
        if (pod_path := analysis.catalog.pod_path(resource.group, resource.kind)) is not None:
            pod_spec = (*pod_path, "spec")
            lookups = (each for each in trace.deciding if isinstance(each, Lookup) and each.site.node not in demands)
            # The last place counts, and one that the author wrote comes after any that the compiler did.
            ordered = sorted(lookups, key=lambda each: analysis.as_written(each.site) is not None)
            sites = {
                each.found.path[1:]: each.site for each in ordered if each.found and each.found.path[:1] == ("object",)
            }
            for gap in _container_gaps(resource, pod_spec, set(sites), reads):
                forgotten.setdefault(sites[*pod_spec, "containers"], {})[gap] = None
    for site, gaps in forgotten.items():
        message = f"containers are checked, but not {' or '.join(gaps)}"
        if analysis.spec:
            rule = _rule_that_reads(analysis, analysis.spec, site)
            yield analysis.finding("unchecked-containers", *_in_spec(analysis.spec, rule, site, message))
        else:
            yield analysis.finding(
                "unchecked-containers", site, message, "; ".join(_CONTAINER_HINTS[gap] for gap in gaps)
            )


def _demands(analysis: Analysis, validation: Validation) -> Iterator[Node]:
    """The parts of a rule that asks for some container, such as a sidecar. Another container is no way round that."""
    if expression := analysis.expressions.get(validation.expression):
        for term in (inner for outer in terms(expression.root, "_||_") for inner in terms(outer, "_&&_")):
            if isinstance(term, Macro) and term.name in ("exists", "exists_one"):
                yield from walk(term.body)


def _container_gaps(resource: Resource, pod_spec: Path, paths: set[Path], reads: FieldsChecked) -> Iterator[str]:
    # A rule about something else still reads the name, for its message.
    fields = innermost(_below((*pod_spec, "containers"), paths))
    fields = fields - {("name",)} or fields
    lists = [("initContainers", "", ONLY_IN_SIDECARS)]
    lists += [("ephemeralContainers", "ephemeralcontainers", NOT_IN_EPHEMERAL)] if resource.kind == "Pod" else []
    for name, subresource, unsettable in lists:
        checked = _below((*pod_spec, name), reads.on(resource, subresource))
        if any(field[0] not in unsettable and field not in checked for field in fields):
            yield f"pods/{subresource}" if subresource and (*pod_spec, name) in paths else name


def _rule_that_reads(analysis: Analysis, spec: SpecSource, site: Site) -> FieldPath:
    """Rules share variables, so of those that reach the place it is the first that names the list."""
    outcomes = (pair for trace in analysis.traces for pair in zip(spec.rules, trace.validations, strict=False))
    reaching = (rule for rule, outcome in outcomes if any(each.site == site for each in outcome.observations))
    return next((rule for rule in reaching if spec.path_of("containers", rule) != rule), ("spec",))


def _in_spec(spec: SpecSource, rule: FieldPath, site: Site, message: str) -> tuple[Site | FieldPath, str, str]:
    if written := spec.origin(site):
        return written, message, "write containers.all(...), which covers every kind of container"
    hint = "name the same field of those too"
    if spec.document.value["kind"] == "Policy":
        hint = 'start the path with "container.", which covers every kind of container'
    return spec.path_of("containers", rule), message, hint


def _below(holder: Path, paths: Iterable[Path]) -> set[Path]:
    depth = len(holder)
    return {path[depth:] for path in paths if len(path) > depth and path[:depth] == holder}
