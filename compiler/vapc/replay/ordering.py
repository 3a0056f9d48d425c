"""From the order in which events were logged to the order in which things happened."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator

from vapc.replay.events import Entry, Key
from vapc.replay.logs import Logged
from vapc.replay.outcomes import Change, Step, Undecided

# The server itself serves a few hundred writes at a time. These bound memory where a log lacks a stage.
_MAX_IN_FLIGHT = 10_000
_LOOK_AHEAD = 64


def one_for_each_request(logged: Iterable[Logged]) -> Iterator[Logged]:
    """Of a request's stages, the last. A session, such as an exec, may never end, so it counts when it starts."""
    in_flight: dict[str, Undecided | Entry | None] = {}
    for entry in logged:
        if not (isinstance(entry, Entry) and entry.operation):
            yield entry
            continue
        audit_id, stage = entry.event.audit_id, entry.event.stage
        if stage in ("ResponseComplete", "Panic"):
            if in_flight.pop(audit_id, entry) is not None:
                yield entry
        elif entry.operation != "CONNECT":
            hint = "log the stage ResponseComplete"
            in_flight[audit_id] = Undecided("the log has no response to it", "", entry.resource, entry.position, hint)
        elif stage == "ResponseStarted":
            in_flight[audit_id] = None
            yield entry
        else:
            in_flight[audit_id] = entry
        if len(in_flight) > _MAX_IN_FLIGHT and (oldest := in_flight.pop(next(iter(in_flight)))):
            yield oldest
    yield from filter(None, in_flight.values())


def in_storage_order(logged: Iterable[Logged], decide: Callable[[Entry], list[Step]]) -> Iterator[Step]:
    """The outcomes in log order, though each object's writes are decided in the order of their resource versions.

    A controller can answer a write, and be logged, before that write is.
    """
    window: deque[Logged] = deque()
    waiting: dict[Key, list[Entry]] = {}
    early: dict[Entry, list[Step]] = {}

    def take() -> list[Step]:
        entry = window.popleft()
        if not isinstance(entry, Entry):
            return [entry]
        if entry in early:
            return early.pop(entry)
        same_object = waiting[entry.key]
        same_object.remove(entry)
        earlier = [each for each in same_object if 0 < each.version < entry.version and each.operation]
        changes: list[Step] = []
        for each in sorted(earlier, key=lambda each: each.version):
            same_object.remove(each)
            steps = decide(each)
            early[each] = [step for step in steps if not isinstance(step, Change)]
            changes += [step for step in steps if isinstance(step, Change)]
        if not same_object:
            del waiting[entry.key]
        return changes + decide(entry)

    for entry in logged:
        window.append(entry)
        if isinstance(entry, Entry):
            waiting.setdefault(entry.key, []).append(entry)
        if len(window) > _LOOK_AHEAD:
            yield from take()
    while window:
        yield from take()
