"""Decides one logged request at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from vapc.admission import Admission, Request
from vapc.admission.decision import Decision, Inquiry
from vapc.checking.results import Result
from vapc.diagnostics import Diagnostic, InputError
from vapc.kube.selectors import labels_of
from vapc.replay.events import Entry
from vapc.replay.history import History
from vapc.replay.logs import Logged
from vapc.replay.options import options_of
from vapc.replay.ordering import in_storage_order, one_for_each_request
from vapc.replay.outcomes import Outcome, Undecided, Unreached
from vapc.replay.targets import Target, Targets
from vapc.replay.writes import Write, Writes
from vapc.source import Object

_FULL = "RequestResponse"
_DUMP_HINT = "give --cluster a dump of the {} from before the log starts"
_ALLOWED = Decision("allow", "", "", (), {}, (), (), "", "", "", (), None).to_json()
_MAX_WARNINGS = 100


def replay(logged: Iterable[Logged], admission: Admission, inquiry: Inquiry) -> Iterator[Outcome]:
    if mutating := [
        each.name for each in admission.policies if each.is_mutating and each.name in admission.policy_names
    ]:
        message = f"objects that the server stored are taken as logged, with no change by {', '.join(mutating)}"
        yield Diagnostic("not-mutated", message, hint="vapc check and vapc diff apply mutations", severity="warning")
    yield from in_storage_order(one_for_each_request(logged), _Replayer(admission, inquiry).outcomes)


class _Replayer:
    def __init__(self, admission: Admission, inquiry: Inquiry) -> None:
        self._admission, self._cluster, self._inquiry = admission, admission.cluster, inquiry
        self._targets = Targets(admission)
        self._history = History(admission, self._targets.needs_old_objects)
        self._writes = Writes(self._cluster, self._history)
        self._said: set[str] = set()

    def outcomes(self, entry: Entry) -> list[Outcome]:
        if entry.operation and not entry.reached_policies:
            return [Unreached(entry.position)]
        target = self._targets.of(entry)
        is_kept = self._history.keeps(entry, target.resource)
        found: list[Outcome] = []
        try:
            if not entry.operation:
                if is_kept:
                    self._writes.learn(entry)
            elif is_kept or target.interests:
                options = options_of(entry)
                for write in self._writes.of(entry, target):
                    found.append(self._decide(entry, target, write, options))
                    if is_kept and not (entry.has_failed or options.get("dryRun")):
                        self._writes.remember(entry, target, write)
            else:
                found.append(_unmatched(entry, target, entry.key.name))
        except InputError as error:
            if entry.operation:
                self._history.forget(entry.key)
                unmatched = _unmatched(entry, target, entry.key.name)
                found = found or [_unusable(entry, error) if target.interests else unmatched]
        return [*self._new_warnings(entry), *found] if self._writes.warnings else found

    def _decide(self, entry: Entry, target: Target, write: Write, options: Object) -> Outcome:
        reads = self._reads(target, write.key.namespace)
        if reads is None:
            return _unmatched(entry, target, write.key.name)
        if gap := self._gap(entry, write, reads):
            return gap
        operation, key = entry.operation, write.key
        # What is still missing is something that no policy reads.
        known = write.object or write.old_object or self._writes.read(entry, _bare(target, key.name))
        request = Request(
            operation,
            None if operation == "DELETE" else entry.document(write.object or known),
            entry.document(write.old_object or known) if operation in ("UPDATE", "DELETE") else None,
            entry.user,
            entry.ref.subresource,
            f"{entry.api_version}/{key.plural}",
            key.namespace,
            key.name,
            bool(options.get("dryRun")),
            options,
            is_in_collection=entry.event.verb == "deletecollection",
        )
        decide = self._admission.decide if write.is_body else self._admission.decide_prepared
        try:
            decision = decide(request, inquiry=self._inquiry)
        except InputError as error:
            return _unusable(entry, error)
        self._writes.warnings += decision.diagnostics
        result = Result.of(entry.document(known), decision)
        return result._replace(
            api_version=entry.api_version,
            kind=target.resource.kind if target.resource else result.kind,
            name=key.name or result.name,
            request=entry.describe(),
        )

    def _reads(self, target: Target, namespace: str) -> set[str] | None:
        """What the policies that may apply there can read, or None if there are none."""
        is_known = self._cluster.has_namespace(namespace)
        labels = labels_of(self._cluster.namespace(namespace)) if is_known else None
        covering = [each.reads for each in target.interests if each.may_cover(namespace, labels)]
        return set().union(*covering) if covering else None

    def _gap(self, entry: Entry, write: Write, reads: set[str]) -> Undecided | None:
        """What the policies need and the log lacks."""
        operation, verb, namespace = entry.operation, entry.event.verb, write.key.namespace
        if verb == "deletecollection" and not write.key.name:
            gap = ("the log does not list the deleted objects", "" if entry.has_failed else _FULL, "")
        elif operation != "DELETE" and write.object is None and ("object" in reads or not write.key.name):
            if verb == "patch" and entry.has_failed:
                gap = ("the server refused the patch, so no log shows its result", "", "")
            elif entry.response:
                gap = ("the client asked for only part of the result", "", "")
            else:
                gap = (f"the log lacks the {'result of the patch' if verb == 'patch' else 'object'}", _FULL, "")
        elif operation in ("UPDATE", "DELETE") and write.old_object is None and "oldObject" in reads:
            gap = ("the old object is not known", _FULL, _DUMP_HINT.format("objects"))
        elif namespace and "namespaceObject" in reads and not self._cluster.has_namespace(namespace):
            gap = ("its Namespace is not known", _FULL, _DUMP_HINT.format("Namespaces"))
        else:
            return None
        return Undecided(gap[0], gap[1], entry.resource, entry.position, gap[2])

    def _new_warnings(self, entry: Entry) -> list[Diagnostic]:
        """Each once, since a log repeats itself."""
        new = []
        for warning in self._writes.warnings:
            if warning.message not in self._said and len(self._said) < _MAX_WARNINGS:
                self._said.add(warning.message)
                new.append(warning._replace(position=entry.position))
        self._writes.warnings.clear()
        return new


def _bare(target: Target, name: str) -> Object:
    return {"apiVersion": target.body[0], "kind": target.body[1], "metadata": {"name": name}}


def _unmatched(entry: Entry, target: Target, name: str) -> Result:
    kind = target.resource.kind if target.resource else entry.kind
    namespace, request = entry.key.namespace, entry.describe()
    return Result(
        entry.file, entry.line, entry.api_version, kind, namespace, name, _ALLOWED, (), False, request=request
    )


def _unusable(entry: Entry, error: InputError) -> Undecided:
    first = error.diagnostics[0]
    return Undecided(first.message, "", entry.resource, entry.position, first.hint or "")
