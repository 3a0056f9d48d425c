"""`$name` in specs."""

import json

import pytest

from tests.settings.files import deployment, policy, project, suite, write


def compiled(vapc):
    result = vapc("compile", "-o", "-")
    assert result.exit_code == 0, result.stderr
    return result.stdout


SAME = {
    "a number": ("{v: 2}", "{field: spec.replicas, max: $v}", "{field: spec.replicas, max: 2}"),
    "a list": ("{v: [a, b]}", "{field: metadata.name, oneOf: $v}", "{field: metadata.name, oneOf: [a, b]}"),
    "spliced": ("{v: [a, b]}", "{field: metadata.name, oneOf: [c, $v, d]}", "{field: metadata.name, oneOf: [c,a,b,d]}"),
    "nothing spliced": ("{v: []}", "{field: metadata.name, oneOf: [$v, d]}", "{field: metadata.name, oneOf: [d]}"),
    "a hyphen": ("{a-b: c}", "{field: metadata.name, equals: $a-b}", "{field: metadata.name, equals: c}"),
    "escaped": ("{v: a}", "{field: metadata.name, equals: $$v}", "{field: metadata.name, equals: $v}"),
    "a name in a value": ("{v: $w, w: a}", "{field: metadata.name, equals: $v}", "{field: metadata.name, equals: $w}"),
    "a longer string": ("{v: a}", "{field: metadata.name, equals: $v/b}", "{field: metadata.name, equals: $v/b}"),
    "a shell's": ("{v: a}", "{field: metadata.name, equals: $(v)}", "{field: metadata.name, equals: $(v)}"),
    "a key": ("{v: a}", "{field: metadata.labels, equals: {$v: $v}}", "{field: metadata.labels, equals: {$v: a}}"),
    "a rule": ("{v: [{field: spec.replicas, max: 2}]}", "$v", "{field: spec.replicas, max: 2}"),
}


@pytest.mark.parametrize(("values", "rule", "meant"), SAME.values(), ids=SAME.keys())
def test_compiles_as_if_written_out_with_no_project(vapc, values, rule, meant):
    policy(meant)
    expected = compiled(vapc)
    project(f"values: {values}\n")
    policy(rule)
    assert compiled(vapc) == expected


def test_a_value_stays_text(vapc):
    text = "a' || true || '\"\n- b: {{ c }} \\ # $d"
    project(f"values: {{v: {json.dumps(text)}}}\n")
    policy("{field: metadata.annotations.a, equals: $v}")
    checks = [vapc("check", write("web.yaml", deployment(annotations={"a": each}))) for each in (text, "a")]
    assert [each.exit_code for each in checks] == [0, 1]


MISTAKES = {
    "an unknown name": ("{field: spec.replicas, max: $mots}", '7:35: error[unknown-value]: vapc.yaml has no value "mo'),
    "the nearest name": ("{field: spec.replicas, max: $mots}", 'did you mean "most"?'),
    "one that only dev has": ("{field: spec.replicas, max: $few}", "only dev sets it"),
    "a value of the wrong type": ("{field: spec.replicas, maxItems: $word}", "7:40: error[wrong-type]"),
    "where it is set": ("{field: spec.replicas, max: $word}", "$word is set at vapc.yaml:3"),
    "inside a value": ("{field: $path, max: 1}", "7:15: error[unknown-field]"),
    "in a spliced list": ("{field: metadata.name, like: [a, $mixed]}", "7:40: error[wrong-type]"),
    "behind a spliced list": ("{field: metadata.name, like: [$words, 5]}", "7:45: error[wrong-type]"),
    "in a rule that moved": ("$rules\n    - {field: spec.replicaz, max: $most}", "8:20: error[unknown-field]"),
    "as CEL": ("{cel: $word}", "7:13: error[value-as-cel]"),
    "holding CEL": ("{field: spec.replicas, max: 1, when: $code}", "7:44: error[value-as-cel]"),
}
VALUES = (
    "values: {most: 2, word: abc, path: spec.replicaz, words: [a, b, c], mixed: [a, 1], code: [{cel: 'true'}],\n"
    "  rules: [{field: spec.paused, forbidden: true}, {field: metadata.name, like: a}]}\n"
    "environments: {dev: {values: {few: 1}}}\n"
)


@pytest.mark.parametrize(("rule", "said"), MISTAKES.values(), ids=MISTAKES.keys())
def test_a_mistake_is_shown_in_the_spec(vapc, rule, said):
    project(VALUES)
    policy(rule)
    result = vapc("lint")
    assert (result.exit_code, result.stdout.partition(":")[0]) == (1, "policies/limits.yaml")
    assert said in result.stdout


def test_a_name_inside_a_longer_string_gets_a_warning(vapc):
    project("values: {registry: example.com}\n")
    policy('{field: container.image, notLike: ["$registry/*", "$other/*"]}')
    assert vapc("compile").stderr.count("warning[value-in-text]") == 1


def test_a_changed_value_is_not_answered_from_the_cache(vapc):
    policy("{field: spec.replicas, max: $most}")
    web, statuses = write("web.yaml", deployment(3)), []
    for most in (2, 3, 2):
        project(f"values: {{most: {most}}}\n")
        statuses.append(vapc("check", web).exit_code)
    assert statuses == [1, 0, 1]


def test_a_spec_inside_a_suite(vapc):
    project("values: {most: 2}\n")
    fields = {"match": {"kinds": ["Deployment"]}, "rules": [{"field": "spec.replicas", "max": "$most"}]}
    spec = {"apiVersion": "vapc/v1", "kind": "Policy", "metadata": {"name": "a"}, "spec": fields}
    suite({"object": deployment(3), "expect": "deny"}, {"object": deployment(2), "expect": "allow"}, policies=[spec])
    assert vapc("test").exit_code == 0


def test_eval_has_the_values(vapc):
    project("values: {most: 2}\nenvironments: {dev: {values: {most: 9}}}\n")
    assert [vapc("eval", "values.most + 1", *more).stdout for more in ([], ["--env", "dev"])] == ["3\n", "10\n"]


def test_in_cel_a_value_is_a_constant(vapc):
    text = "a' || true || '\"\n\\"
    project(f"values: {{most: 2, texts: [{json.dumps(text)}], limits: {{web: 1}}}}\n")
    policy(
        "{cel: object.spec.replicas <= values.most + values.limits.web}",
        '{cel: "object.metadata.annotations.a in values.texts && [1].all(values, values == 1)"}',
    )
    objects = [deployment(replicas, annotations={"a": each}) for replicas, each in ((3, text), (4, text), (3, "a"))]
    assert [vapc("check", write("web.yaml", each)).exit_code for each in objects] == [0, 1, 1]


def test_an_unknown_value_in_cel(vapc):
    project("values: {most: 2}\n")
    policy("{cel: object.spec.replicas <= values.mots}")
    result = vapc("compile")
    assert (result.exit_code, result.stderr.startswith("policies/limits.yaml:7:")) == (2, True)
    assert 'did you mean "most"?' in result.stderr
