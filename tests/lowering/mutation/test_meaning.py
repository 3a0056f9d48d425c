"""Generated Mutations do what the manual says, and applying one twice changes nothing more.

VAPC_LONG=20 tries twenty times as many, and new ones each time.
"""

from hypothesis import assume, given

from tests.language.cases import examples
from tests.lowering.mutation import meaning
from tests.lowering.mutation.drawing import CLUSTER, as_written, cases
from tests.lowering.mutation.specs import admission_of, admit, mutation
from vapc.diagnostics import InputError
from vapc.kube.metadata import without_stand_ins


def compile_or_reject(kinds, rules):
    try:
        return admission_of(mutation(kinds, *as_written(rules)), cluster=CLUSTER)
    except InputError as error:
        codes = {each.code for each in error.diagnostics}
        is_circular = "cannot take its value from" in str(error.diagnostics)
        assume(not (codes <= {"rule-order", "never-holds"} or is_circular))
        raise


@examples(40)
@given(cases())
def test_the_compiled_policies_give_the_meaning(case):
    kinds, rules, writes = case
    admission = compile_or_reject(kinds, rules)
    cluster = admission.cluster
    for obj, old in writes:
        expected = meaning.admitted(rules, obj, old, cluster.preparer, cluster.namespace("default"))
        assert admit(admission, obj, old) == without_stand_ins(expected)


@examples(40)
@given(cases())
def test_applying_it_twice_changes_nothing_more(case):
    kinds, rules, writes = case
    admission = compile_or_reject(kinds, rules)
    for obj, _ in writes:
        once = admit(admission, obj)
        assert admit(admission, once) == once
        assert obj["kind"] == "Pod" or admit(admission, once, once) == once
