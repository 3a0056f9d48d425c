"""Sends staged requests one at a time, each leaving nothing for the next to see."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Container, Sequence
from http.client import RemoteDisconnected
from urllib.parse import quote, urlencode

from vapc.admission.mutating.errors import NO_REPLY
from vapc.live.answers import Answer, read_answer
from vapc.live.client import Reply
from vapc.live.edits import as_edit
from vapc.live.errors import ServerError, wait_for
from vapc.live.objects import metadata_of, with_metadata
from vapc.live.server import Server
from vapc.live.staging import Staged, is_sent_without_target
from vapc.source import Document, Object

CACHE_LAG = 0.1
"""Seconds to allow for the server's caches, which follow storage by a few milliseconds."""

_NOT_READY = ("not yet synced to use for admission", "a delay between when CustomResourceDefinitions are created")
_STRING = re.compile(r"""'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*\"""")
_WHOLE_REQUEST = re.compile(r"(?<![\w.?])request\b(?!\s*\.)")
_METHODS = {"CREATE": "POST", "UPDATE": "PUT", "DELETE": "DELETE", "CONNECT": "POST"}


class Sender:
    def __init__(self, server: Server, enforced: Sequence[Document], cached_kinds: Container[str]) -> None:
        self._server = server
        self._policy_names = {metadata_of(document.value).get("name", "") for document in enforced}
        self._cached_kinds = cached_kinds
        self._sees_options = any(map(_may_read_options, enforced))
        self._caches_lag = True

    def ask_all(self, requests: Sequence[Staged | Answer]) -> list[Answer]:
        """An Answer among the requests stands for one that could not be staged."""
        answers = {index: each for index, each in enumerate(requests) if isinstance(each, Answer)}
        staged = [(index, each) for index, each in enumerate(requests) if isinstance(each, Staged)]
        # A kind is out of service for a while after its CRD has changed, so requests about CRDs go last.
        for index, each in sorted(staged, key=lambda pair: pair[1].endpoint.kind == "CustomResourceDefinition"):
            answers[index] = self._ask(each)
        return [answers[index] for index in range(len(requests))]

    def _ask(self, staged: Staged) -> Answer:
        request, storage = staged.request, self._server.storage
        # A dry run leaves less to undo, so it stands in for a request wherever no policy can tell them apart.
        dry_run = request.dry_run or not self._sees_options
        is_cached = staged.endpoint.kind in self._cached_kinds
        with storage.temporarily(staged.entries):
            if self._caches_lag or (is_cached and staged.entries):
                time.sleep(CACHE_LAG)
            before = None if dry_run else storage.snapshot()
            reply = wait_for(lambda: self._send(staged, dry_run), "the server to load parameters and schemas")
            if before is not None:
                storage.roll_back(before)
        self._caches_lag = is_cached and (bool(staged.entries) or not dry_run)
        ending = "not found" if is_sent_without_target(request) else "already exists"
        answer = read_answer(self._server, reply, self._policy_names, [f'"{staged.name}" {ending}'])
        return answer._replace(object=None) if request.operation == "DELETE" else answer

    def _send(self, staged: Staged, dry_run: bool) -> Reply | None:
        request = staged.request
        is_named = request.operation != "CREATE" or request.subresource
        path = staged.endpoint.path(staged.namespace, staged.name if is_named else "", request.subresource)
        body = request.object.value if request.object else None
        query: Object = {"dryRun": "All"} if dry_run else {}
        if not self._sees_options:
            # Warnings about unknown fields would use up the room that the policies' warnings have.
            query["fieldValidation"] = "Ignore"
        elif request.operation != "DELETE":
            query |= request.options
        if request.operation == "CONNECT":
            body, query = None, _as_query(body or {})
            if proxied := query.pop("path", ""):
                path += "/" + quote(proxied.removeprefix("/"))
        elif request.operation == "DELETE" and request.options:
            # With a body, the server does not look at the query.
            body, query = {**request.options, **({"dryRun": ["All"]} if dry_run else {})}, {}
        elif body and request.old_object:
            stored = self._server.call("GET", staged.endpoint.path(staged.namespace, staged.name))
            if not stored.ok:
                return stored
            body = as_edit(body, request.old_object.value, stored.body)
        elif body:
            body = with_metadata(body, name=staged.name or None, resourceVersion=None)
        user = request.user.authenticated()._asdict()
        try:
            reply = self._server.call(_METHODS[request.operation], f"{path}?{urlencode(query, doseq=True)}", body, user)
        except ServerError as error:
            if not isinstance(error.__cause__, RemoteDisconnected):
                raise
            return Reply(500, {"reason": "InternalError", "message": NO_REPLY}, [], "")
        return None if any(sign in text for sign in _NOT_READY for text in (reply.message, *reply.warnings)) else reply


def _may_read_options(policy: Document) -> bool:
    """Whether some expression names the request's options, or passes on the whole of `request`."""
    lists = [each for each in (policy.value.get("spec") or {}).values() if isinstance(each, list)]
    entries = [entry for each in lists for entry in each if isinstance(entry, dict)]
    entries += [body for entry in entries for body in entry.values() if isinstance(body, dict)]
    expressions = [text for entry in entries for field, text in entry.items() if text and field.endswith("xpression")]
    return any(
        "dryRun" in text or "options" in text or _WHOLE_REQUEST.search(_STRING.sub("''", text)) for text in expressions
    )


def _as_query(options: Object) -> Object:
    """The options of a connection, which travel in the URL."""
    fields = {name: value for name, value in options.items() if name not in ("apiVersion", "kind", "metadata")}
    return {name: json.dumps(value) if isinstance(value, bool) else value for name, value in fields.items()}
