"""Compares `vapc.kube.prepare` with a real server, through a webhook that is shown what a policy is shown."""

import base64
import contextlib
import json
import re
import socketserver
import ssl
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler
from urllib.parse import urlencode

from vapc.admission import User
from vapc.kube.catalog import Catalog
from vapc.kube.conversion import convert
from vapc.kube.metadata import GENERATED_SUFFIX, NOW
from vapc.kube.prepare import Preparer
from vapc.live.configuration import CERTIFICATE
from vapc.live.errors import RefusalError, wait_for
from vapc.live.objects import Objects, metadata_of, with_metadata
from vapc.source import Document

USER = User("prober", ("system:masters", "system:authenticated"))
_EVERYTHING = {"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["*"], "resources": ["*/*"]}
_CHOSEN_BY_SERVER = {"resourceVersion", "clusterIP", "clusterIPs", "nodePort", "healthCheckNodePort"}
# Fields that vapc does not reproduce, and one that only a dry run sets.
_NOT_COMPARED = {"managedFields", "dryRun"}
# An update of these is refused unless it sends back what the server added to the spec, as a client's edit does.
_EDITED = ("Pod", "PersistentVolumeClaim", "Job")


class RefusedError(Exception):
    """The server refused a request before validating admission."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def handle(self):
        with contextlib.suppress(OSError):
            super().handle()

    def do_POST(self):
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = review.pop("request")
        self.server.seen.append(request)
        answer = json.dumps(review | {"response": {"uid": request["uid"], "allowed": False}}).encode()
        self.send_response_only(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)


@contextlib.contextmanager
def probing(server, cluster):
    """A Probe of `server`, on which it stores `cluster`. The server is of no use to other tests afterwards."""
    certificate = server.folder / CERTIFICATE
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, certificate.with_suffix(".key"))
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Handler) as webhook:
        webhook.daemon_threads, webhook.block_on_close, webhook.seen = True, False, []
        webhook.socket = context.wrap_socket(webhook.socket, server_side=True)
        threading.Thread(target=webhook.serve_forever, args=[0.05], daemon=True).start()
        client = {
            "url": f"https://127.0.0.1:{webhook.server_address[1]}",
            "caBundle": base64.b64encode(certificate.read_bytes()).decode(),
        }
        try:
            yield Probe(server, cluster, webhook.seen, client)
        finally:
            webhook.shutdown()


class Probe:
    def __init__(self, server, cluster, seen, client):
        self.server, self._seen, self._last_stored = server, seen, None
        self.objects = Objects(server)
        for obj in cluster:
            self.objects.store(obj)
        documents = [Document.of(obj) for obj in cluster]
        self.catalog = Catalog(server.release, documents)
        self.preparer = Preparer(self.catalog, documents)
        self._install(client)

    def _install(self, client):
        """One hook for the request's own version, and one for each version that it can be converted to."""
        versions = {(each.group, each.version) for each in self.catalog.resources() if self.catalog.equivalents(each)}
        rules = [_EVERYTHING | {"apiGroups": [group], "apiVersions": [version]} for group, version in sorted(versions)]
        hook = {"admissionReviewVersions": ["v1"], "sideEffects": "None", "clientConfig": client}
        is_ours = f"request.userInfo.username == '{USER.username}'"
        conditions = [is_ours, *[f"{is_ours} && request.resource != request.requestResource"] * len(rules)]
        hooks = [
            hook
            | {"name": f"{index}.example.com", "rules": [rule], "matchConditions": [{"name": "a", "expression": test}]}
            for index, (rule, test) in enumerate(zip([_EVERYTHING, *rules], conditions, strict=True))
        ]
        path = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations"
        reply = self.server.call("POST", path, {"metadata": {"name": "probe"}, "webhooks": hooks})
        assert reply.ok, reply.message
        marker = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "marker"}}
        wait_for(lambda: self.ask({"object": marker}) and self._seen, "the webhook to be called")

    def ask(self, case):
        """`object` and `oldObject` in each version that the server showed. Any old object must have been stored."""
        obj, subresource = case.get("object"), case.get("subresource", "")
        target = case.get("target") or case.get("oldObject") or obj
        endpoint = self.objects.discovery.require(target["apiVersion"], target["kind"])
        namespace, name = metadata_of(target).get("namespace", "default"), metadata_of(target).get("name", "")
        is_named = subresource or "oldObject" in case
        path = endpoint.path(namespace, name if is_named else "", subresource)
        method = "POST" if "oldObject" not in case else "PUT" if obj else "DELETE"
        query = {"dryRun": "All"}
        if obj and obj["kind"].endswith("Options"):
            obj, query = None, {key: value for key, value in obj.items() if key not in ("apiVersion", "kind")}
        elif method == "PUT":
            current = self.server.call("GET", endpoint.path(namespace, name)).body
            obj = with_metadata(obj, resourceVersion=metadata_of(current).get("resourceVersion"))
            if obj["kind"] in _EDITED:
                old = case["oldObject"]["spec"]
                obj["spec"] = current["spec"] | {key: item for key, item in obj["spec"].items() if item != old.get(key)}
        self._seen.clear()
        reply = self.server.call(method, f"{path}?{urlencode(query, doseq=True)}", obj, USER._asdict())
        if self._seen:
            return [{side: request[side] for side in ("object", "oldObject")} for request in self._seen]
        if not reply.ok:
            raise RefusedError(reply.message)
        # No webhook sees the kinds that configure admission. The answer to a dry run is the nearest thing.
        return [{"oldObject" if method == "DELETE" else "object": reply.body}]

    def _store(self, obj):
        """Requests are dry runs, so an object stays as it was stored."""
        if obj != self._last_stored:
            self.objects.store(obj)
            self._last_stored = obj
        if obj["kind"] == "FlowSchema":  # The server goes on to write its status.
            path = self.objects.discovery.require(obj["apiVersion"], obj["kind"]).path("", metadata_of(obj)["name"])
            wait_for(lambda: self.server.call("GET", path).body["status"], "the status of a FlowSchema")

    def answer(self, case):
        """What `ask` gives once the old object is stored, masked."""
        if existing := case.get("target") or case.get("oldObject"):
            self._store(existing)
        answer = [
            {side: masked(obj) for side, obj in shown.items() if obj is None or obj["kind"] != "Status"}
            for shown in self.ask(case)
        ]
        return sorted(answer, key=lambda shown: json.dumps(shown, sort_keys=True))  # Webhooks are called at once.

    def differences(self, case):
        try:
            return differences(self.preparer, case, self.answer(case))
        except (RefusedError, RefusalError) as refusal:
            return [f"the server refuses it: {refusal}"]


def prepared(preparer, case):
    existing = case.get("target") or case.get("oldObject")
    obj, old = (case.get(side) and Document.of(case[side]) for side in ("object", "oldObject"))
    resource = existing and preparer.catalog.find(existing["apiVersion"], existing["kind"])
    result = preparer.prepare(obj, old, resource=resource, subresource=case.get("subresource", ""), user=USER)
    return {"object": result.object, "oldObject": result.old_object}


def differences(preparer, case, answer):
    """One line for each field of a request's objects that vapc does not get right."""
    ours, lines = prepared(preparer, case), []
    for shown in answer:
        for side, theirs in shown.items():
            converted = ours[side] and theirs and convert(ours[side], theirs["apiVersion"], preparer.catalog)
            label = f"{side}@{theirs['apiVersion']}" if theirs else side
            lines += compare(masked(converted) if theirs else ours[side], theirs, label)
    return lines


def masked(obj):
    """`obj` with what the server chooses at random, or from the clock, replaced by fixed values."""
    if obj is None:
        return None
    if obj["kind"] == "FlowSchema":  # A controller inside the server writes this status.
        obj = obj | {"status": None}
    text, metadata = json.dumps(obj), metadata_of(obj)
    if "uid" in metadata:
        text = text.replace(json.dumps(metadata["uid"]), '"UID"')
    if "generateName" in metadata and "name" in metadata:
        text = text.replace(metadata["name"], metadata["name"][: -len(GENERATED_SUFFIX)] + GENERATED_SUFFIX)
    text = re.sub(r"kube-api-access-\w{5}", f"kube-api-access-{GENERATED_SUFFIX}", text)
    text = re.sub(rf'"(2000|{datetime.now(UTC).year})-[-0-9]+T[0-9:]+Z"', f'"{NOW}"', text)
    return json.loads(text, object_hook=_masked_struct)


def _masked_struct(struct):
    compared = {name: value for name, value in struct.items() if name not in _NOT_COMPARED}
    if isinstance(compared.get("sources"), list):  # A server built from OpenShift's copy adds one to a token volume.
        compared["sources"] = [each for each in compared["sources"] if "openshift" not in json.dumps(each)]
    return compared | dict.fromkeys(compared.keys() & _CHOSEN_BY_SERVER, "chosen")


def compare(ours, theirs, path):
    if isinstance(ours, dict) and isinstance(theirs, dict):
        for key in sorted(ours.keys() | theirs.keys()):
            yield from compare(ours.get(key, "<absent>"), theirs.get(key, "<absent>"), f"{path}.{key}")
    elif isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        for index, pair in enumerate(zip(ours, theirs, strict=True)):
            yield from compare(*pair, f"{path}[{index}]")
    elif ours != theirs or isinstance(ours, bool) != isinstance(theirs, bool):
        yield f"{path}: vapc has {json.dumps(ours)}, the server {json.dumps(theirs)}"
