"""`vapc eval`: one CEL expression, as the API server would evaluate it."""

from __future__ import annotations

import json
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from vapc.cli import options
from vapc.diagnostics import Diagnostic, InputError, Position
from vapc.report.diagnostics import print_diagnostics
from vapc.report.terminal import inert_json

if TYPE_CHECKING:
    from vapc.cel.engine import Activation
    from vapc.cel.environment import Environment
    from vapc.cel.errors import Problem
    from vapc.settings import Settings


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # A leading `-1 + x` is an expression, not a row of short options.
        if args and args[0].startswith("-") and not args[0].startswith("--") and args[0] not in ("-h", "-n"):
            args = [*args[1:], "--", args[0]]
        return super().parse_args(ctx, args)


@click.command("eval", cls=_Command)
@click.argument("expression", metavar="EXPR")
@click.option("--object", "object_path", metavar="FILE", type=options.INPUT_PATH, help="The value of `object`.")
@click.option("--old-object", "old_path", metavar="FILE", type=options.INPUT_PATH, help="The value of `oldObject`.")
@click.option("--params", "params_path", metavar="FILE", type=options.INPUT_PATH, help="The value of `params`.")
@click.option("--as-written", is_flag=True, help="Take the files as plain data: no defaults, and no request.")
@click.option("--subresource", metavar="NAME", default="", help="The subresource of the request, such as status.")
@options.settings()
@options.namespace()
@options.user
@options.group
@options.engine
@click.option("--cost", "shows_cost", is_flag=True, help='Print {"value": ..., "cost": ...} in place of the value.')
def command(
    expression: str,
    object_path: str | None,
    old_path: str | None,
    params_path: str | None,
    as_written: bool,
    subresource: str,
    settings: Settings,
    namespace: str,
    user: str,
    groups: Sequence[str],
    engine_name: str,
    shows_cost: bool,
) -> None:
    """Evaluate one CEL expression as the API server would.

    The value is printed as JSON.

    A Kubernetes object is seen as a policy sees it: with its defaults, and with `request`, `namespaceObject` and
    `authorizer` for a CREATE (--object), an UPDATE (both) or a DELETE (--old-object). Any other YAML or JSON is taken
    as written. EXPR may be `-` for standard input. In a project, `values` has its values.

    Exit status: 0 for any value, false too; 1 if the evaluation fails; 2 if the server would refuse the expression.

    \b
    Example:
      vapc eval 'object.spec.containers.map(c, c.imagePullPolicy)' --object pod.yaml
    """
    from vapc.admission import Request, User
    from vapc.cel.environment import Environment
    from vapc.cel.types import DYN
    from vapc.cli.eval_inputs import read_activation, read_value
    from vapc.kube.environments import environment

    if [expression, object_path, old_path, params_path, *settings.options.cluster_paths].count("-") > 1:
        raise click.UsageError("standard input can be read only once")
    source = sys.stdin.buffer.read().decode(errors="replace") if expression == "-" else expression
    obj, old, params = (read_value(path) if path else None for path in (object_path, old_path, params_path))
    operation = "UPDATE" if obj and old else "DELETE" if old else "CREATE"
    request = Request(operation, obj, old, User(user, groups), subresource, namespace=namespace)
    activation = read_activation(request, params, settings.cluster_paths, settings.release, as_written)
    declared = environment(settings.release, params=params is not None)
    if (project := settings.project).file:
        declared = Environment(declared.release, {**declared.variables, "values": DYN})
        activation["values"] = {name: each.value for name, each in project.values.items()}
    _print_result(source, declared, activation, engine_name, shows_cost)


def _print_result(source: str, declared: Environment, activation: Activation, engine: str, shows_cost: bool) -> None:
    from vapc.cel.engine import Meter, load_engine
    from vapc.cel.errors import CompileError, EvalError, UnsupportedError
    from vapc.cel.plain import to_json
    from vapc.cel.syntax import room_to_recurse

    meter = Meter()
    with room_to_recurse():
        try:
            program = load_engine(engine).compile(source, declared)
            value = to_json(program.evaluate(activation, meter))
        except CompileError as error:
            raise InputError(*(_refusal(source, problem) for problem in error.problems)) from None
        except UnsupportedError as error:
            raise InputError(Diagnostic(error.code, str(error))) from None
        except EvalError as error:
            seen = [each for each in program.explain(activation) if each.value != f"error: {error}"]
            notes = [f"{each.expression} is {each.value}" for each in seen] + [f"it cost {meter.spent}"] * shows_cost
            print_diagnostics([Diagnostic("evaluation-error", str(error), hint="; ".join(notes) or None)])
            raise click.exceptions.Exit(1) from None
        shown = {"value": value, "cost": meter.spent} if shows_cost else value
        click.echo(inert_json(json.dumps(shown, indent=2, ensure_ascii=False)))


def _refusal(source: str, problem: Problem) -> Diagnostic:
    line, column = problem.line_and_column(source)
    position = Position("<expression>", line, column, problem.length, source.split("\n")[line - 1])
    return Diagnostic("invalid-cel", problem.message, position, problem.hint)
