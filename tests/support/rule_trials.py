"""Random specs tried on random requests, each with the specs that the oracle says must refuse it."""

import random
from typing import NamedTuple

from tests.support import random_rules as draw
from tests.support.rule_oracle import mutability_allows, rule_allows
from tests.support.specs import manifests_of, spec
from vapc.admission import Request, User
from vapc.releases import LATEST
from vapc.source import Document

CLUSTER = [Document.of(draw.WIDGET_CRD)]


class Trial(NamedTuple):
    """The specs only warn, so that one request shows what each of them decides."""

    specs: dict
    policies: list
    requests: list
    refusers: list


def _trial(rng, kind, drawn, allows, requests, release):
    specs = {f"s{index}x": fields for index, fields in enumerate(drawn)}
    documents = [spec(kind, draw.as_written(fields) | {"enforcement": "warn"}, name) for name, fields in specs.items()]
    manifests = manifests_of(*documents, release=release, cluster=[draw.WIDGET_CRD])
    trial = Trial(specs, [Document.of(manifest) for manifest in manifests], [], [])
    for index in range(requests):
        old, user = draw.random_widget(rng, f"w{index}"), rng.choice(["ann", "bob"])
        new = draw.edited_widget(rng, old, draw.paths_in(rng.choice(drawn)))
        old = None if kind == "Policy" and index % 4 == 0 else old
        operation = "UPDATE" if old else "CREATE"
        trial.requests.append(Request(operation, Document.of(new), old and Document.of(old), User(user)))
        trial.refusers.append({name for name, fields in specs.items() if not allows(fields, new, old, user)})
    return trial


def policy_trial(seed, specs, requests, release=LATEST):
    rng = random.Random(seed)
    drawn = [{"match": {"kinds": ["Widget"]}, "rules": [draw.random_rule(rng)]} for _ in range(specs)]

    def allows(fields, new, old, _user):
        return rule_allows(fields["rules"][0], new, old)

    return _trial(rng, "Policy", drawn, allows, requests, release)


def mutability_trial(seed, specs, requests, release=LATEST):
    rng = random.Random(seed)
    drawn = [{"kind": "Widget", **draw.random_mutability(rng)} for _ in range(specs)]
    return _trial(rng, "FieldMutability", drawn, mutability_allows, requests, release)


def departures(trial, warnings_by_request):
    """Where the warnings differ from the oracle, or tell of an evaluation error."""
    for request, expected, warnings in zip(trial.requests, trial.refusers, warnings_by_request, strict=True):
        for name, fields in trial.specs.items():
            own = [warning for warning in warnings if f"Policy '{name}" in warning]
            if bool(own) != (name in expected) or any("resulted in error" in warning for warning in own):
                old = request.old_object and request.old_object.value["spec"]
                yield {
                    "spec": fields,
                    "new": request.object.value["spec"],
                    "old": old,
                    "user": request.user.username,
                    "got": own,
                }
