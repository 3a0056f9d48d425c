"""Puts the same validation to an engine and to a real API server."""

from __future__ import annotations

import contextlib
import re
import secrets
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from vapc.cel import CompileError, EvalError
from vapc.cel.engine import EXPRESSION_COST_LIMIT, Environment, Meter, load_engine
from vapc.cel.errors import CostLimitError, DisagreementError, UnsupportedError
from vapc.cel.libraries.authorizer import AUTHORIZER_TYPES, Attributes, authorizer_variables
from vapc.cel.types import BOOL, DYN
from vapc.live import Server, ServerError
from vapc.live.errors import wait_for
from vapc.releases import DEFAULT, SUPPORTED, Release

from .expressions import Case

_POLICIES = "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies"
_BINDINGS = "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings"
_GROUP = "fuzz.example.com"
_RULE = {"apiGroups": [_GROUP], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["samples"]}
_SCHEMA = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
_DEFINITION = {
    "metadata": {"name": f"samples.{_GROUP}"},
    "spec": {
        "group": _GROUP,
        "scope": "Cluster",
        "names": {"kind": "Sample", "plural": "samples"},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": _SCHEMA}],
    },
}
_ENVIRONMENTS = {release: Environment(release, {"object": DYN, **AUTHORIZER_TYPES}) for release in SUPPORTED}
_AUTHORIZER = authorizer_variables(
    Attributes("admin", ("system:masters",)), lambda asked: ("system:masters" in asked.groups, "")
)


class Outcome(NamedTuple):
    """`kind` is true, false, error, refused, unsupported by the engine, or a disagreement between the engines."""

    kind: str
    text: str = ""


def ask_engine(engine: str, case: Case, release: Release = DEFAULT) -> tuple[Outcome, int]:
    """The outcome, and the cost of the case as `Bench` runs it."""
    meter = Meter()
    try:
        load_engine(engine).compile(case.expression, _ENVIRONMENTS[release], [BOOL])
        program = load_engine(engine).compile(_validation(case, 0), _ENVIRONMENTS[release])
        result = program.evaluate({"object": _sample(case, 0, 0), **_AUTHORIZER}, meter)
        return Outcome("true" if result is True else "false"), meter.spent
    except CompileError as error:
        return Outcome("refused", str(error).partition("\n")[0]), 0
    except EvalError as error:
        return Outcome("error", str(error)), meter.spent
    except UnsupportedError as error:
        return Outcome("disagreement" if isinstance(error, DisagreementError) else "unsupported", str(error)), 0


class Bench:
    """Holds many cases in one policy. A request picks one, and first burns as much cost as it says."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self.release = server.release
        self._numbers: dict[str, int] = {}
        server.call("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", _DEFINITION)

    def refusals(self, cases: Sequence[Case]) -> dict[str, Outcome]:
        """The expressions that the server will not have in a policy."""
        expressions = [case.expression for case in cases]
        try:
            reply = self._server.call("POST", f"{_POLICIES}?dryRun=All", _policy("trial", expressions))
        except ServerError:  # Its compiler panics on a few expressions, and the request then gets no reply.
            if len(cases) == 1:
                return {expressions[0]: Outcome("refused", "no reply")}
            return self.refusals(cases[::2]) | self.refusals(cases[1::2])
        found = {}
        for cause in [] if reply.ok else reply.body["details"]["causes"]:
            text = re.sub(r'^(Invalid value: "(\\.|[^"\\])*"|Internal error): ', "", cause["message"])
            found[expressions[int(re.sub(r"\D", "", cause["field"]))]] = Outcome("refused", text.partition("\n")[0])
        return found

    @contextlib.contextmanager
    def holding(self, cases: Sequence[Case]) -> Iterator[None]:
        name = f"fuzz-{secrets.token_hex(4)}"
        marker = Case("", f"'{name}' == ''", {}, False)
        first = secrets.randbelow(10**9)
        self._numbers = {case.expression: first + place for place, case in enumerate([*cases, marker])}
        validations = [_validation(case, self._numbers[case.expression]) for case in [*cases, marker]]
        binding = {"metadata": {"name": name}, "spec": {"policyName": name, "validationActions": ["Deny"]}}
        try:
            for path, body in ((_POLICIES, _policy(name, validations)), (_BINDINGS, binding)):
                if not (reply := self._server.call("POST", path, body)).ok:
                    raise ServerError(reply.message)
            wait_for(lambda: self.ask(marker).kind == "false", "the policy to load")
            yield
        finally:
            self._server.call("DELETE", f"{_BINDINGS}/{name}")
            self._server.call("DELETE", f"{_POLICIES}/{name}")

    def ask(self, case: Case, burn: int = 0) -> Outcome:
        number = self._numbers[case.expression]
        reply = self._server.call("POST", f"/apis/{_GROUP}/v1/samples?dryRun=All", _sample(case, number, burn))
        if reply.ok:
            return Outcome("true")
        text = reply.message.partition("denied request: ")[2]
        if text.startswith("failed expression: "):
            return Outcome("false")
        return Outcome("error", text.removeprefix(f"expression '{_validation(case, number)}' resulted in error: "))

    def cost(self, case: Case, guess: int) -> int:
        """The exact cost: what is left under the limit by the most that can be burnt first."""

        def fits(cost: int) -> bool:
            return self.ask(case, EXPRESSION_COST_LIMIT - cost).text != str(CostLimitError())

        if fits(guess) and not fits(guess - 1):
            return guess
        low, high = 0, EXPRESSION_COST_LIMIT
        while low < high:
            middle = (low + high) // 2
            low, high = (low, middle) if fits(middle) else (middle + 1, high)
        return low


def _policy(name: str, expressions: Sequence[str]) -> dict[str, Any]:
    validations = [{"expression": expression} for expression in expressions]
    return {
        "metadata": {"name": name},
        "spec": {"matchConstraints": {"resourceRules": [_RULE]}, "validations": validations},
    }


def _validation(case: Case, number: int) -> str:
    burning = "object.wide.contains(object.thousands) && object.units.startsWith('')"
    return f"object.number == {number} && {burning} ? ({case.expression}) : true"


def _sample(case: Case, number: int, burn: int) -> dict[str, Any]:
    thousands, units = ("x" * max(10 * count - 5, 0) for count in divmod(burn, 1000))
    burning = {"wide": "x" * 9995 if thousands else "", "thousands": thousands, "units": units}
    head = {"apiVersion": f"{_GROUP}/v1", "kind": "Sample", "metadata": {"name": "sample"}}
    return {**head, "number": number, **burning, "spec": case.spec}
