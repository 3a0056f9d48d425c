"""Takes a request through the mutating policies in one order, and again if they changed it, as the server does."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from vapc.admission.activation import Activation
from vapc.admission.attributes import Attributes
from vapc.admission.decision import Rule
from vapc.admission.enforcement import Findings
from vapc.admission.hooks import Hook, cannot_run
from vapc.admission.mutating.errors import RequestError
from vapc.admission.mutating.footprints import Path
from vapc.admission.mutating.mutator import Mutator, Subject
from vapc.admission.mutating.patched import keep_namespace, refuse_invalid, refuse_new_priority, separate_labels
from vapc.cel.errors import UnsupportedError
from vapc.kube import metadata
from vapc.kube.catalog import Resource
from vapc.kube.problems import Problem
from vapc.source import Object

Key = tuple[Mutator, str]
"""A policy under one binding, and the name of its parameter."""

_GUESSED_MERGE = Problem(
    (),
    "missing-crd",
    "an ApplyConfiguration names a list, which is replaced here; only the CRD says what the server does with it",
    "give the CustomResourceDefinition as part of the cluster",
    "warning",
)


class Run:
    """`attributes` has been through the stock plugins. `ranks` gives the order, by default that of the hooks."""

    def __init__(
        self, hooks: Sequence[Hook[Mutator]], attributes: Attributes, findings: Findings, ranks: Mapping[Key, int] = {}
    ) -> None:
        self.attributes, self.findings = attributes, findings
        self._hooks, self._ranks = hooks, ranks
        self.writes: dict[Key, set[Path]] = {}
        """For each policy that matched, in the order run: what it wrote. That is noted only if there are several."""
        self._to_repeat: set[Key] = set()
        self._subjects: dict[Resource, Subject] = {}
        self._changed_by: tuple[Rule, str] | None = None

    def mutate(self) -> None:
        """Afterwards `attributes` has the mutated object, or `findings` a denial."""
        attributes, findings = self.attributes, self.findings
        sent = attributes.object
        try:
            is_patched = self._pass(findings, is_repeat=False)
            if not findings.violations and (self._changed_by or (is_patched and self._to_repeat)):
                self._run_plugins_again(sent)
                repeated = Findings(explain=False)
                try:
                    self._pass(repeated, is_repeat=True)
                finally:
                    findings.violations += repeated.violations
            if not findings.violations and sent and attributes.object is not sent:
                self._finish(sent)
        except RequestError as error:
            if self._changed_by and not any(each.server_text for each in findings.violations):
                findings.refuse(*self._changed_by, error.reason, str(error))
            # The server forgets the policies' own errors.
            findings.violations[:] = [each for each in findings.violations if each.server_text]
        for subject in self._subjects.values():
            if subject.has_merged_a_list and attributes.target.guess:
                attributes.draft.problems.append(_GUESSED_MERGE)
            attributes.draft.problems += [each for each in subject.warnings if each not in attributes.draft.problems]
            subject.activation.release()

    def _pass(self, findings: Findings, is_repeat: bool) -> bool:
        """Whether any mutation ran. Selectors see the object as it is now, and match conditions as it is by then."""
        attributes = self.attributes
        invocations = [
            ((mutator, params["metadata"].get("name", "") if params else ""), resource, params)
            for hook in self._hooks
            for mutator, resource, params in hook.invocations(attributes, findings)
        ]
        if self._ranks:
            invocations.sort(key=lambda each: self._ranks.get(each[0], len(self._ranks)))
        for resource, subject in self._subjects.items():
            subject.activation["object"], subject.is_patched = attributes.objects_as(resource)[0], False
        last = None
        for key, resource, params in invocations:
            mutator, subject = key[0], self._subject(resource)
            subject.activation["params"] = params
            writes = self.writes.setdefault(key, set())
            try:
                if not mutator.applies(subject.activation, findings) or (is_repeat and key not in self._to_repeat):
                    continue
                last = subject
                if rule := mutator.mutate(subject, findings, writes.update if len(invocations) > 1 else None):
                    self._changed_by = rule, mutator.binding.name
            except (UnsupportedError, RecursionError) as error:
                raise cannot_run(mutator.policy, error) from None
            if mutator.policy.is_reinvoked:
                self._to_repeat.add(key)
        # Each version of the object is patched apart, and the server keeps only the one that it patched last.
        if not (last and last.is_patched):
            return False
        separate_labels(last.activation["object"])
        attributes.replace_object(last.activation["object"])
        return True

    def _subject(self, resource: Resource) -> Subject:
        return self._subjects.get(resource) or self._subjects.setdefault(resource, self._new_subject(resource))

    def _new_subject(self, resource: Resource) -> Subject:
        target, catalog = self.attributes.target, self.attributes.cluster.catalog
        sent, seen = target.body_kind(target.resource), target.body_kind(resource)
        schema = catalog.body_schema(*seen) if seen[1] != resource.kind else None
        error = ""
        if seen != sent and (schema or resource.schema).type_name:
            source, goal = (f"{api_version.rpartition('/')[2]}.{kind}" for api_version, kind in (seen, sent))
            error = f"converting ({source}) to ({goal}): unknown conversion"
        activation = Activation(self.attributes, resource, "mutations")
        return Subject(activation, schema or resource.schema, bool(schema and not catalog.find(*seen)), error)

    def _run_plugins_again(self, sent: Object | None) -> None:
        attributes = self.attributes
        if sent and attributes.object is not sent:
            keep_namespace(attributes, sent)
            if attributes.target.qualified_name == "pods" and attributes.old_object is None:
                refuse_new_priority(attributes, sent)
            attributes.run_plugins()

    def _finish(self, sent: Object) -> None:
        attributes = self.attributes
        obj, old = attributes.object, attributes.old_object
        assert obj is not None
        keep_namespace(attributes, sent)
        refuse_invalid(attributes, sent, self._subject(attributes.target.resource).schema)
        if old and attributes.draft.to_be_stored():
            metadata.inherit(obj["metadata"], old["metadata"])
