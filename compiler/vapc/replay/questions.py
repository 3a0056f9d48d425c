"""Turns each logged request into a question for the policies, or says why there is none to ask."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from vapc.admission import Admission, Request
from vapc.admission.decision import Decision
from vapc.checking.results import Result
from vapc.diagnostics import InputError
from vapc.replay.events import Entry
from vapc.replay.history import History
from vapc.replay.logs import Logged
from vapc.replay.options import options_of
from vapc.replay.ordering import in_storage_order, one_for_each_request
from vapc.replay.outcomes import Question, Step, Undecided, Unreached, Warned
from vapc.replay.targets import Target, Targets
from vapc.replay.writes import Write, Writes
from vapc.source import Object

_FULL = "RequestResponse"
_DUMP_HINT = "give --cluster a dump of the {} from before the log starts"
_ALLOWED = Decision("allow", "", "", (), {}, (), (), "", "", "", (), None).to_json()


def steps_in(logged: Iterable[Logged], admission: Admission) -> Iterator[Step]:
    """This leaves the admission as it is, so it can run in another process."""
    yield from in_storage_order(one_for_each_request(logged), _Asker(admission).steps)


class _Asker:
    def __init__(self, admission: Admission) -> None:
        self._targets = Targets(admission)
        self._history = History(admission, self._targets.needs_old_objects)
        self._writes = Writes(admission.cluster, self._history)

    def steps(self, entry: Entry) -> list[Step]:
        if entry.operation and not entry.reached_policies:
            return [Unreached(entry.position)]
        target = self._targets.of(entry)
        is_kept = self._history.keeps(entry, target.resource)
        found: list[Step] = []
        try:
            if not entry.operation:
                if is_kept:
                    self._writes.learn(entry)
            elif is_kept or target.interests:
                options = options_of(entry)
                for write in self._writes.of(entry, target):
                    found.append(self._ask(entry, target, write, options))
                    if is_kept and not (entry.has_failed or options.get("dryRun")):
                        self._writes.remember(entry, target, write)
            else:
                found.append(_unmatched(entry, target, entry.key.name))
        except InputError as error:
            if entry.operation:
                self._history.forget(entry.key)
                unusable = Undecided.because_of(error, entry.resource, entry.position)
                found = found or [unusable if target.interests else _unmatched(entry, target, entry.key.name)]
        warnings, self._writes.warnings = self._writes.warnings, []
        changes, self._history.changes = self._history.changes, []
        return [*(Warned(each._replace(position=entry.position)) for each in warnings), *found, *changes]

    def _ask(self, entry: Entry, target: Target, write: Write, options: Object) -> Step:
        operation, key = entry.operation, write.key
        labels = self._history.namespace_labels.get(key.namespace)
        covering = [each.reads for each in target.interests if each.may_cover(key.namespace, labels)]
        if not covering:
            return _unmatched(entry, target, key.name)
        if gap := _gap(entry, write, frozenset().union(*covering), has_namespace=labels is not None):
            return gap
        # What is still missing is something that no policy reads.
        known = write.object or write.old_object or self._writes.read(entry, _bare(target, key.name))
        request = Request(
            operation,
            user=entry.user,
            subresource=entry.ref.subresource,
            resource=f"{entry.api_version}/{key.plural}",
            namespace=key.namespace,
            name=key.name,
            dry_run=bool(options.get("dryRun")),
            options=options,
            is_in_collection=entry.event.verb == "deletecollection",
        )
        return Question(
            request,
            None if operation == "DELETE" else write.object or known,
            write.old_object or known if operation in ("UPDATE", "DELETE") else None,
            write.is_body,
            target.resource.kind if target.resource else known["kind"],
            entry.resource,
            entry.position,
            entry.describe(),
        )


def _gap(entry: Entry, write: Write, reads: frozenset[str], has_namespace: bool) -> Undecided | None:
    """What the policies read and the log lacks."""
    operation, verb = entry.operation, entry.event.verb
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
    elif write.key.namespace and "namespaceObject" in reads and not has_namespace:
        gap = ("its Namespace is not known", _FULL, _DUMP_HINT.format("Namespaces"))
    else:
        return None
    return Undecided(gap[0], gap[1], entry.resource, entry.position, gap[2])


def _bare(target: Target, name: str) -> Object:
    return {"apiVersion": target.body[0], "kind": target.body[1], "metadata": {"name": name}}


def _unmatched(entry: Entry, target: Target, name: str) -> Result:
    kind = target.resource.kind if target.resource else entry.kind
    namespace, request = entry.key.namespace, entry.describe()
    return Result(
        entry.file, entry.line, entry.api_version, kind, namespace, name, _ALLOWED, (), False, request=request
    )
