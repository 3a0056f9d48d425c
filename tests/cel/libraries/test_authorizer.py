import pytest

from vapc.cel.engine import Environment, Meter, load_engine
from vapc.cel.libraries.authorizer import AUTHORIZER_TYPES, Attributes, authorizer_variables
from vapc.releases import DEFAULT

ALICE = Attributes("alice", ("tenants",))
REQUEST = ALICE._replace(group="apps", resource="deployments", subresource="scale", namespace="shop", name="web")
ACCOUNT = Attributes("system:serviceaccount:ci:bot", ("system:serviceaccounts", "system:serviceaccounts:ci"))

QUESTIONS = {
    "path('/healthz')": ALICE._replace(path="/healthz"),
    "group('').resource('pods')": ALICE._replace(resource="pods"),
    "group('apps').resource('deployments').subresource('scale').namespace('shop').name('web')": REQUEST,
    "requestResource": REQUEST,
    "requestResource.name('')": REQUEST._replace(name=""),
    "requestResource.fieldSelector('a=b').labelSelector('c')": REQUEST._replace(
        field_selector="a=b", label_selector="c"
    ),
    "serviceAccount('ci', 'bot').path('/')": ACCOUNT._replace(path="/"),
}


@pytest.mark.parametrize("engine", ["native", "cel-python"])
@pytest.mark.parametrize(("chain", "expected"), QUESTIONS.items(), ids=QUESTIONS.keys())
def test_puts_the_question_and_passes_on_the_answer(engine, chain, expected):
    asked = set()

    def authorize(attributes):
        asked.add(attributes)
        return True, "by a role"

    source = f"[authorizer.{chain}.check('get')].map(d, d.allowed() ? d.reason() : '')"
    program = load_engine(engine).compile(source, Environment(DEFAULT, AUTHORIZER_TYPES))
    assert program.evaluate(authorizer_variables(REQUEST, authorize), Meter()) == ["by a role"]
    assert asked == {expected._replace(verb="get")}
