"""What each diagnostic's code stands for, for SARIF and the docs. A code never changes its meaning.

A code that only the linter gives is explained beside its check, with `explain`. Nothing imports this at start-up.
"""

from __future__ import annotations

from typing import NamedTuple


class Explanation(NamedTuple):
    topic: str
    """The table of the docs that lists it."""
    summary: str
    advice: str
    reason: str = ""
    """Why it matters, if the summary leaves that to be said."""


REGISTRY: dict[str, Explanation] = {}


def explain(code: str, summary: str, *, reason: str, advice: str) -> None:
    """Register a code of the linter's."""
    _add(code, Explanation("lint", summary, advice, reason))


def _add(code: str, explanation: Explanation) -> None:
    if REGISTRY.setdefault(code, explanation) != explanation:
        raise ValueError(f"the code {code} is explained twice")


def _topic(topic: str, codes: dict[str, tuple[str, str]]) -> None:
    for code, (summary, advice) in codes.items():
        _add(code, Explanation(topic, summary, advice))


_topic(
    "input",
    {
        "unreadable": ("A file, folder or commit cannot be read", "Check the path and its permissions."),
        "io-error": (
            "Reading or writing failed part of the way",
            "Mend the cause that the message names, and run the command again.",
        ),
        "syntax": ("The text is not valid YAML or JSON", "Mend it at the place shown."),
        "dropped-document": (
            "kubectl would drop part of the file without a word",
            "Put `---` on a line of its own between documents.",
        ),
        "duplicate-key": (
            "A mapping has a key twice",
            "Keep one, or add the `---` that is missing between two documents.",
        ),
        "invalid-key": ("A mapping's key cannot become a JSON string", "Put the key in quotes."),
        "invalid-merge": ("`<<` is given something other than mappings", "Give it a mapping, or a list of them."),
        "unknown-alias": (
            "An alias names no complete, earlier anchor",
            "Define the anchor earlier in the same document.",
        ),
        "yaml-tag": (
            "YAML takes a leading `!` for a tag, and drops it",
            "Quote the expression, or write it as a block after `|-`.",
        ),
        "cut-by-yaml": ("YAML cuts an expression short, as at ` #` or a comma", "Write it as a block after `|-`."),
        "changed-by-yaml": (
            "YAML changes a text, by an escape, a comment or folded lines",
            "Use single quotes, or a block after `|-`.",
        ),
        "too-large": (
            "A document, or what a spec compiles to, is past a limit on size",
            "Split it, or shorten its longest list.",
        ),
        "too-deep": ("Values or variables are nested past the limit", "Flatten them."),
        "not-an-object": (
            "A document is not a Kubernetes object",
            "Give each object an apiVersion and a kind, and separate them with `---`.",
        ),
        "invalid-list": (
            "A List's items are not objects, or hold another List",
            "Put all the objects directly under `items`.",
        ),
        "not-one-document": ("One document is needed, and there are none or several", "Give a file with just one."),
        "wrong-header": (
            "A document looks like a policy, but its apiVersion or kind is not one's",
            "Correct the header.",
        ),
        "helm-status": (
            "The lines that Helm prints when it pulls a chart were skipped",
            "Run `helm pull` first, since kubectl refuses them.",
        ),
        "unrendered-template": ("An object's name still holds a template", "Render the chart or template first."),
        "missing-name": ("An object has neither a name nor a generateName", "Give it one."),
        "invalid-crd": ("A CustomResourceDefinition cannot be used", "Mend the field that the message names."),
    },
)
_topic(
    "values",
    {
        "missing-field": ("A required field is absent", "Add it."),
        "wrong-type": ("A value has the wrong type", "Write the type that the message names. Quotes make a string."),
        "invalid-value": ("A field cannot have this value", "Write one that the message allows."),
        "invalid-name": (
            "A name or key is not one that the server accepts",
            "Use the characters and length that the message allows.",
        ),
        "invalid-selector": ("A label selector is not valid", "Write it as in `matchLabels: {env: prod}`."),
        "invalid-cel": (
            "CEL does not parse or type-check, or is too new for the release",
            "Mend it at the place shown.",
        ),
        "invalid-path": (
            "A path is not valid",
            'Write names with dots between them, `[*]` for every item, and `["..."]` for other keys.',
        ),
        "duplicate-item": ("A list has an item twice", "Remove one."),
        "duplicate-name": ("Two specs, rules or objects have one name", "Rename one."),
        "over-limit": (
            "A policy has too many match conditions or annotations, or too long a value",
            "Split the policy, or shorten the value.",
        ),
        "unserved-kind": (
            "The release does not serve this kind",
            "Correct the kind or its apiVersion, or give its CRD with `--cluster`.",
        ),
        "gated-field": (
            "The server drops this field, because a feature gate is off",
            "If the cluster has the gate on, pass `--feature-gates`.",
        ),
    },
)
_topic(
    "specs",
    {
        "unknown-kind": (
            "A spec, or its `match`, names a kind that does not exist",
            "Correct the name, or give the kind's CRD with `--cluster`.",
        ),
        "ambiguous-kind": ("More than one group has a kind of this name", "Write `group/Kind`."),
        "unguarded-kind": ("The server runs no admission policy on this kind", "Guard it with RBAC."),
        "not-served": ("The kind is served only where it is enabled", "Check that the cluster serves it."),
        "release-too-old": (
            "A spec asks for what the target release cannot enforce",
            "Pass `--kubernetes` if the cluster runs a later one.",
        ),
        "no-common-version": (
            "The target releases share no version of the device API",
            "Compile for each release by itself.",
        ),
        "needs-cluster": ("A spec needs objects of the cluster that were not given", "Give them with `--cluster`."),
        "unknown-namespace": (
            "A namespace is not among the cluster's objects, so a selector sees no labels on it",
            "Give the Namespace with `--cluster`.",
        ),
        "name-too-long": ("The names generated from a spec's would be too long", "Shorten the spec's name."),
        "reserved-key": ("vapc sets this label or annotation itself", "Use another key."),
        "wrong-operator": ("An operator does not fit the field's type", "Use one that the hint names."),
        "untyped-items": (
            "The schema does not say whether a field is a list or a map",
            "Give the field a type in its CRD.",
        ),
        "not-in-every-kind": (
            "A `cel` rule reads a field that some of its kinds lack",
            "Test for the field, or write `pod` for the pod or its template.",
        ),
        "never-applies": (
            "A rule has no request, or no kind, to apply to",
            "Change the spec's `match`, or remove the rule.",
        ),
        "no-effect": ("A field has no effect as the spec stands", "Add what it needs, or remove it."),
        "dropped-zero": (
            "The server drops a false, 0 or empty value, and the rule treats absence otherwise",
            "Say what absence means, with `optional` or `required`.",
        ),
        "unpaired-items": (
            "A condition goes through a list that the rule is not about, and does not say how many items must meet it",
            "Add `some: true` or `every: true`.",
        ),
        "never-refuses": (
            "A `cel` rule reads only the user, so the old object fails it too and no UPDATE is refused",
            "Add `onUpdate: always`, or leave UPDATE out of `match.operations`.",
        ),
        "old-fault-admits-more": (
            "A `cel` rule on all items has one fault, so an object with one faulty item may gain others",
            "Use `each: container` or a path with `[*]`, or add `onUpdate: always`.",
        ),
        "refuses-debugging": (
            "A `cel` rule asks of all containers what an ephemeral one cannot set",
            "Use `each: container`, which leaves those out.",
        ),
        "escapable-when": (
            "A `cel` rule on `oldObject` has a `when` that the same request can stop meeting",
            "Test `oldObject` inside the expression, or use `immutable`.",
        ),
        "missed-alternatives": (
            "A rule on a claim's requests does not look under `firstAvailable`",
            "Write the path from `deviceRequest`.",
        ),
        "free-at-creation": (
            "`by` guards a label or annotation, but anyone may set it in a new object",
            "Add `onCreate: true`, or `onCreate: false` if that is meant.",
        ),
        "mutable-key": (
            "A `mutable` field is what tells a list's items apart, so no item can change it",
            "Say under `items` who may add and remove items.",
        ),
        "partial-pattern": (
            "A pattern must fit the whole value, and this one fits only an end of it, or only one line",
            "Put `.*` at the open end, and `(?s)` in front for text of several lines.",
        ),
        "regex-as-glob": (
            "A glob has `?`, `\\` or other signs of a regular expression, which are plain text there",
            "Use `matches` or `notMatches`.",
        ),
        "literal-template": (
            "A value or message has `{{ }}`, which is plain text",
            "Compare with `{$field: PATH}`, and leave `message` out for one that says what was found.",
        ),
        "left-out-kinds": (
            '`kinds: ["*"]` leaves out the kinds without which a cluster stops',
            "Name such a kind to include it.",
        ),
        "unknown-rule": (
            "An Exception names a spec or rule that does not exist, or one that cannot be waived",
            "Write `spec/rule` or `spec/*`, for a Policy, PodSecurity or Mutation.",
        ),
        "set-later": (
            "A rule needs a field that a new object does not have yet",
            "Add `optional: true`, or match only UPDATE.",
        ),
        "generated-names": (
            "A rule on names can admit a workload and then refuse its pods",
            "Apply it only to the kinds that people create.",
        ),
        "binding": (
            "The scheduler sets this field through pods/binding, which the rule does not check",
            "To keep pods off nodes, use taints, or rules on `nodeSelector` and `affinity`.",
        ),
        "blind-scale": ("A rule on replicas needs fields that /scale does not show", "Choose with `match.blindScale`."),
        "rule-order": (
            "A later rule of a Mutation gives an earlier one more to do",
            "Put the later rule first, or keep the two apart with `when`.",
        ),
        "selector-label": (
            "A Mutation changes a label by which controllers find their pods",
            "Leave pods with `ownerReferences` alone with `unless`, or use `default`.",
        ),
        "incomplete-parent": (
            "A Mutation would make a parent that lacks other fields which the server demands",
            "Limit the rule with `when` to where the parent is there, or give the whole parent.",
        ),
        "unmatched-version": (
            "A Mutation's rule does not fit another version of its kind",
            "Hold objects to the result with a Policy, which covers every version.",
        ),
        "duplicate-field": ("Two entries say who may change one field", "Name them all in one `by`."),
        "frozen-finalizers": ("Nobody could remove a finalizer", "Add `metadata.finalizers` to `mutable`."),
        "unsafe-waiting": (
            "A pod that waits for a limited claim can have others evicted, or stall a rollout",
            "Set `safeWaiting`.",
        ),
        "unguarded-label": ("Whoever can label a namespace can let it in", "Add `labelEditors`."),
    },
)
_topic(
    "project",
    {
        "invalid-project": (
            "The project file is not one valid document",
            "Keep specs in a folder that `policies` names.",
        ),
        "unknown-value": ("A `$name` has no value", "Define it under `values`."),
        "unknown-environment": ("The project has no environment of this name", "Add it under `environments`."),
        "value-as-cel": (
            "A value would become CEL, and a value is only data",
            "Write the expression in the spec, and read `values.name` there.",
        ),
        "value-in-text": ("A `$name` inside a longer string is only text", "Make the whole string a value."),
        "other-environment": ("A spec is left out, since it is for other environments", "Pass `--env`."),
        "newer-release": ("The release is newer than vapc knows", "Upgrade vapc."),
        "oldest-release": (
            "With several target releases, the answers are those of the oldest",
            "Run again with each release to see the others.",
        ),
        "no-spec": ("There is no spec to compile", "Start a spec with `apiVersion: vapc/v1`, or run `vapc init`."),
        "not-a-spec": ("A plain policy among the specs is not copied to the output", "Apply its file as it is."),
        "not-a-folder": ("The output is not a folder", "Choose another `-o`."),
        "foreign-file": (
            "vapc did not write a file that it would replace",
            "Move the file away, or choose another `-o`.",
        ),
        "own-kustomization": ("The output folder has a kustomization of its own", "List the generated files in it."),
        "removed-output": (
            "Generated files were removed, since no spec gives them",
            "Check that no spec was lost: a tool that prunes will delete their policies.",
        ),
        "abandoned-output": ("No environment is compiled to this folder any more", "Delete the folder."),
    },
)
_topic(
    "requests",
    {
        "no-policy": (
            "`check`, `diff` or `replay` was given no policy",
            "Name specs, or plain policies with their bindings.",
        ),
        "no-policies": ("`lint` or a suite was given no policy", "Name specs, or plain policies with their bindings."),
        "no-objects": ("A file, folder or pattern holds no object", "Check the path."),
        "invalid-request": (
            "No client could send this request",
            "Give the objects, operation and subresource that belong together.",
        ),
        "mismatched-objects": (
            "The object and the old object are of different kinds",
            "Give both one apiVersion and kind.",
        ),
        "renamed-object": ("The old object has another name or namespace", "Give both objects the same."),
        "unknown-conversion": (
            "A policy needs the object in a version that vapc cannot convert it to",
            "Write the object in that version.",
        ),
        "unknown-class": (
            "An object names a class that is not among the cluster's objects",
            "Give the class with `--cluster`.",
        ),
        "ignored-object": (
            "Something that would change objects is not applied",
            "Write each object as it is after those changes.",
        ),
        "redefined-namespace": ("A namespace is given twice, with different labels", "Check each environment alone."),
        "mutation-order": (
            "The result depends on the order of mutating policies, which is not fixed",
            "Merge them into one policy, or keep them to different fields.",
        ),
        "evaluation-error": ("An expression failed to evaluate", "Guard what it reads. `vapc lint` shows where."),
        "unsupported-cel": ("The chosen engine cannot run an expression", "Use the native engine."),
        "engines-disagree": (
            "The two CEL engines give different results",
            "Ask a server with `vapc test --live`, and report the bug.",
        ),
        "invalid-baseline": (
            "A baseline cannot be read",
            "Mend the line, or write the file anew with `--write-baseline`.",
        ),
        "invalid-event": (
            "A line of an audit log is not an event that vapc can read",
            "Give the log as the server writes it, one JSON event to a line.",
        ),
        "cut-log": ("An audit log is cut short", "Copy it again once it is complete."),
        "no-events": ("The files hold no audit event", "Check the paths and the cluster's audit policy."),
        "not-mutated": (
            "`replay` takes stored objects as logged, with no mutation",
            "Use `vapc check` or `vapc diff` to apply mutations.",
        ),
        "too-many-results": (
            "A SARIF log has only as many results as GitHub takes",
            "Use `--format json` to get them all.",
        ),
    },
)
_topic(
    "suites",
    {
        "no-suites": ("No suite was found", "End each suite's name with `.test.yaml`."),
        "not-a-suite": ("A file is not a TestSuite", "Name a `*.test.yaml` file, or a folder that has some."),
        "misnamed-suite": ("A suite is not run, because of its name", "End the name with `.test.yaml`."),
        "no-cases": ("No case's name fits the filter", "Change the filter."),
        "duplicate-case": ("Two cases have one name", "Say in the names how they differ."),
        "missing-file": ("A file that a suite names does not exist", "Write the path relative to the suite."),
        "missing-object": ("A file has no object of this kind and name", "Write `file#Kind/name`, as the hint shows."),
        "not-one-object": (
            "One object is needed, and the file has several",
            "Pick one with `#Kind/name`, or use `objects`.",
        ),
        "nothing-to-set": ("A path under `set` finds nothing to change", "Correct the path."),
        "policy-in-cluster": ("A policy is listed under `cluster`, so it is not enforced", "List it under `policies`."),
        "pinned-release": (
            "A suite names its own release, which wins over the option",
            "Remove `kubernetes` from the suite to let the option decide.",
        ),
        "pinned-environment": (
            "A suite names its own environment, which wins over the option",
            "Remove `environment` from the suite to let the option decide.",
        ),
        "failed-case": ("A case did not get the decision that it expects", "Mend the policy, or the expectation."),
        "uncovered-rule": ("No case saw a rule both hold and fail", "Add a case for the outcome that is missing."),
        "unreached-policy": ("No case reached a policy", "Add a case that it matches."),
        "low-coverage": ("Coverage is under the threshold", "Add cases for the rules that are listed."),
        "missing-binaries": ("The release's kube-apiserver or etcd was not found", "Install them as the hint says."),
        "live-unsupported": ("This system cannot run a live server", "Run `--live` on Linux or macOS."),
        "live-server": (
            "The live server did not start, or stopped answering",
            "Read its log in the message, and run again.",
        ),
        "refused-by-server": (
            "The live server refuses a policy or an object of the cluster",
            "Mend what the server's message names.",
        ),
    },
)
_topic(
    "lint",
    {
        "unknown-field": (
            "A field that the schema, or that of some matched kinds, does not have",
            "Correct the name, or branch on the kind.",
        ),
        "always-set": ("A test for a field that the server always sets", "Test its value, or a field under it."),
        "never-holds": (
            "A comparison that no object can meet, as with a false or 0 that the server drops",
            "Count an absent field as that value, or change the bounds.",
        ),
        "unserved-resource": (
            "A group, resource, subresource or parameter kind that the release does not serve",
            "Write the name that `kubectl api-resources` lists.",
        ),
        "unserved-version": (
            "A version that the release does not serve",
            "Write one that it serves. The server converts the others.",
        ),
        "missing-crd": ("The answer depends on a CRD that was not given", "Give the CRD with `--cluster`."),
        "missing-policy": ("A binding names a policy that is not there", "Correct `policyName`, or add the policy."),
        "unbound-policy": ("A policy has no binding", "Add a binding that names it."),
        "unmatched-subresource": (
            "What a rule checks can be changed through a subresource that it does not match",
            "Match UPDATE of the subresource too.",
        ),
    },
)
