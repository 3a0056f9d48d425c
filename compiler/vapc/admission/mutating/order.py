"""The server runs stored policies in no fixed order. This finds the results that other orders would give."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, permutations

from vapc.admission.attributes import Attributes
from vapc.admission.decision import Decision
from vapc.admission.enforcement import Findings
from vapc.admission.hooks import Hook
from vapc.admission.mutating import footprints
from vapc.admission.mutating.dispatcher import Key, Run
from vapc.admission.mutating.mutator import Mutator
from vapc.admission.policies import Policy
from vapc.admission.targets import body_of
from vapc.diagnostics import Diagnostic
from vapc.kube.catalog import Resource
from vapc.kube.problems import describe_path

_Writes = tuple[Policy, frozenset[footprints.Path]]


def distinct_runs(hooks: Sequence[Hook[Mutator]], attributes: Attributes, findings: Findings) -> list[Run]:
    """The run in the order of the hooks, and one for each other result that was found."""
    first = Run(hooks, attributes, findings)
    first.mutate()
    runs = [first]
    if len(first.writes) > 1 and _rivals(first):
        for order in _other_orders(list(first.writes)):
            again = Attributes(attributes.request, attributes.target, attributes.cluster)
            again.run_plugins()
            run = Run(
                hooks,
                again,
                Findings(bool(findings.trace), findings.inquiry),
                {key: rank for rank, key in enumerate(order)},
            )
            run.mutate()
            if all(_result(run) != _result(other) for other in runs):
                runs.append(run)
    return runs


def with_alternatives(runs: Sequence[Run], decisions: Sequence[Decision]) -> Decision:
    """One decision that names the others and warns of them. A denial comes first, since the cluster may give it."""
    distinct: list[Decision] = []
    for decision in sorted(decisions, key=lambda each: each.verdict != "deny"):
        if all((decision.verdict, decision.object) != (other.verdict, other.object) for other in distinct):
            distinct.append(decision)
    chosen, *others = distinct
    if not others:
        return chosen
    if chosen.verdict == "deny":
        difference = "the request is denied in one order and allowed in another"
    else:
        path = next(footprints.changes(chosen.object, others[0].object))
        difference = f"{describe_path(tuple(0 if step is None else step for step in path))} depends on it"
    names = [f'"{name}"' for name in dict.fromkeys(policy.name for run in runs for policy in _rivals(run))]
    what = f"{', '.join(names[:-1])} and {names[-1]}" if names[1:] else f"the bindings and parameters of {names[0]}"
    message = f"the server runs {what} in no fixed order, and {difference.replace('[0]', '[*]')}"
    hint = "put the mutations in one policy, which runs them as listed, or keep them from touching the same fields"
    warning = Diagnostic("mutation-order", message, body_of(runs[0].attributes.request).position(), hint, "warning")
    return chosen._replace(diagnostics=[*chosen.diagnostics, warning], alternatives=others)


def _result(run: Run) -> object:
    return None if run.findings.violations else run.attributes.object


def _rivals(run: Run) -> Sequence[Policy]:
    writes = tuple((mutator.policy, frozenset(paths)) for (mutator, _), paths in run.writes.items())
    return _disturbing(writes, run.attributes.target.resource, run.attributes.old_object is not None)


@lru_cache(maxsize=1024)
def _disturbing(writes: tuple[_Writes, ...], resource: Resource, has_old_object: bool) -> Sequence[Policy]:
    """The policies that wrote what another reads or writes, and those others."""
    prints = [
        footprints.Footprint(
            _reads(policy, has_old_object), {footprints.with_defaults(each, resource) for each in paths}
        )
        for policy, paths in writes
    ]
    pairs = [(a, b) for a, b in permutations(range(len(prints)), 2) if prints[a].disturbs(prints[b])]
    return [writes[index][0] for index in sorted({index for pair in pairs for index in pair})]


_reads = lru_cache(maxsize=1024)(footprints.reads_of)


def _other_orders(keys: Sequence[Key]) -> Iterator[list[Key]]:
    """Each rotation, forwards and backwards: any three policies then meet in all six orders.

    A policy's bindings and parameters stay together, as on the server, and rotate among themselves.
    """
    groups = [list(group) for _, group in groupby(keys, lambda key: key[0].policy)]
    tried = [list(keys)]
    for shift in range(max(len(groups), *map(len, groups))):
        turned = groups[shift % len(groups) :] + groups[: shift % len(groups)]
        order = [key for group in turned for key in group[shift % len(group) :] + group[: shift % len(group)]]
        for each in (order, order[::-1]):
            if each not in tried:
                tried.append(each)
                yield each
