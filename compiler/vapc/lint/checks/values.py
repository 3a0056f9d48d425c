"""Operands that cannot be what the expression takes them for. The server accepts them, as it sees `object` as dyn."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from vapc.admission.request import OPERATIONS
from vapc.cel import registry
from vapc.cel.errors import EvalError
from vapc.cel.syntax import ListLiteral, Literal, Node
from vapc.cel.types import DYN, Type, TypeParameter
from vapc.codes import explain
from vapc.diagnostics import Diagnostic, did_you_mean
from vapc.kube.catalog import Catalog
from vapc.lint.analysis import Analysis, Problem
from vapc.presence.folding import apply
from vapc.presence.knowledge import Known
from vapc.presence.observations import Application
from vapc.presence.suggestions import listed, slip_for
from vapc.releases import Release

_NUMBERS = {"int", "uint", "double"}
_EXAMPLES = {
    "quantity": "'500Mi'",
    "duration": "'36h'",
    "timestamp": "'2025-01-31T00:00:00Z'",
    "ip": "'10.0.0.1'",
    "cidr": "'10.0.0.0/8'",
    "url": "'https://example.com/'",
    "semver": "'1.2.3'",
}


explain(
    "type-mismatch",
    "A field is used as, compared with or given a type that it does not have",
    reason="The server takes the object for untyped, so the mistake shows only when a request is sent.",
    advice="Convert the value, as with `quantity()` or `string()`.",
)
explain(
    "impossible-value",
    "A misspelt kind, operation or enum value, or a quantity or patch path that does not parse",
    reason="The comparison is never true, or the call always fails.",
    advice="Write the value that the hint names.",
)


def impossible_operands(analysis: Analysis) -> Iterator[Diagnostic]:
    catalog = analysis.catalog
    for application in dict.fromkeys(analysis.seen(Application)):
        problems = [
            *_wrong_types(application, catalog.release),
            *_unparsed(application),
            *_never_equal(application, catalog),
        ]
        yield from analysis.findings(problems)


def _wrong_types(application: Application, release: Release) -> Iterator[Problem]:
    values = [value for _, value in application.operands]
    types = [value.type_name for value in values]
    field = next((value for value in values if value.places and value.type_name), None)
    overloads = registry.functions(release).get(application.function, ())
    signatures = [each.parameters for each in overloads if len(each.parameters) == len(values)]
    if field and signatures and not any(all(map(_fits, types, parameters)) for parameters in signatures):
        operator = application.function.strip("_@")
        message = f"{operator} cannot be applied to {' and '.join(name or 'dyn' for name in types)}, so it always fails"
        yield Problem("type-mismatch", application.site, message, _what_it_is(field), "error")


def _fits(type_name: str, parameter: Type) -> bool:
    return type_name in ("", parameter.name) or parameter is DYN or isinstance(parameter, TypeParameter)


def _what_it_is(field: Known) -> str:
    schema, path = field.places[0].schema, field.places[0].path
    if schema and schema.is_quantity:
        return f"{path[-1]} is a string: compare quantities, as in quantity(a).isLessThan(quantity('2'))"
    advice = ": use in, exists() or all()" if field.type_name == "list" else ""
    return f"{path[-1] if path else 'it'} is of type {field.type_name}{advice}"


def _unparsed(application: Application) -> Iterator[Problem]:
    match application.operands:
        case [(node, Known(constant=str(text)))] if isinstance(node, Literal) and application.function in _EXAMPLES:
            try:
                apply(application.function, [text])
            except EvalError:
                message = f'"{text}" is not a valid {application.function}, so the expression fails'
                hint = f"write one such as {_EXAMPLES[application.function]}"
                yield Problem("impossible-value", application.site.at(node), message, hint, "error")


def _never_equal(application: Application, catalog: Catalog) -> Iterator[Problem]:
    """A warning, since the rest of the expression may work: `x == true || x == 'true'` does."""
    for value, node, other in _compared(application):
        site = application.site.at(node)
        types = {value.type_name, other.type_name}
        if value.places and len(types) == 2 and not (types & {"", "null_type"} or types <= _NUMBERS):
            message = f"a value of type {value.type_name} never equals one of type {other.type_name}"
            yield Problem("type-mismatch", site, message, _what_it_is(value))
        elif isinstance(text := other.constant, str) and not other.places and (hint := _meant(text, value, catalog)):
            yield Problem("impossible-value", site, f'{value.places[0].path[-1]} is never "{text}"', hint)


def _compared(application: Application) -> Iterator[tuple[Known, Node, Known]]:
    """A value, and something that it is compared with."""
    match application.function, application.operands:
        case "_==_", [(left_node, left), (right_node, right)]:
            yield (left, right_node, right) if left.places else (right, left_node, left)
        case "@in", [(_, value), (node, Known(constant=list(items)))]:
            nodes = node.children() if isinstance(node, ListLiteral) else [node] * len(items)
            yield from ((value, each, Known(item)) for each, item in zip(nodes, items, strict=True))


def _meant(text: str, value: Known, catalog: Catalog) -> str | None:
    """A hint, if `value` is one of a few strings and `text` is not among them."""
    match value.places and value.places[0].path:
        case ("object" | "oldObject", "kind") | ("request", "kind" | "requestKind", "kind"):
            return _near_miss(text, [each.kind for each in catalog.resources()])
        case ("request", "resource" | "requestResource", "resource"):
            return _near_miss(text, [each.plural for each in catalog.resources()])
        case ("request", "operation"):
            choices: Sequence[str] = OPERATIONS
        case _:
            enums = [schema.enum if schema else () for schema, _ in value.places]
            choices = [str(each) for enum in enums for each in enum] if all(enums) else ()
    # A default that stands for "absent" is no mistake.
    if not choices or text in ("", *choices) or (value.fallback and value.fallback.constant == text):
        return None
    return did_you_mean(text, choices) or f"it is one of {listed(choices, limit=8)}"


def _near_miss(text: str, names: Sequence[str]) -> str | None:
    """Any other name could be that of a custom resource."""
    meant = text not in names and slip_for(text, names)
    return f'did you mean "{meant}"?' if meant else None
