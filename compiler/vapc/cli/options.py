"""Options that several commands share, so that each means one thing everywhere."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import click

from vapc.diagnostics import Diagnostic
from vapc.releases import DEFAULT, NEWEST, OLDEST, SUPPORTED, Release, parse_feature_gates, target_release
from vapc.report.diagnostics import print_diagnostics

Command = TypeVar("Command", bound=Callable[..., Any])

FORMAT = "vapc.format"
"""The key of `ctx.meta` that tells in which format to report a failure."""

# Paths stay strings, so that the reader reports a missing one as it does any other bad input.
INPUT_PATH = click.Path(allow_dash=True, readable=False)


def _read_release(ctx: click.Context, param: click.Parameter, text: str | None) -> Release | None:
    if text is None:
        return None
    try:
        release, note = target_release(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None
    if note:
        print_diagnostics([Diagnostic("newer-release", note, severity="note")])
    return release


def _read_feature_gates(ctx: click.Context, param: click.Parameter, texts: tuple[str, ...]) -> dict[str, bool]:
    try:
        return parse_feature_gates(",".join(texts))
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


_SETTINGS = (
    click.option(
        "--project",
        "project_file",
        metavar="FILE",
        type=click.Path(readable=False),
        help="The project file.  [default: the nearest vapc.yaml]",
    ),
    click.option("--env", "environment", metavar="NAME", help="An environment of the project."),
    click.option(
        "--kubernetes",
        "release",
        metavar="RELEASE",
        callback=_read_release,
        shell_complete=lambda ctx, param, typed: [str(each) for each in SUPPORTED if str(each).startswith(typed)],
        help=f"The cluster's release, {OLDEST} to {NEWEST}, or several with commas.  [default: {DEFAULT}]",
    ),
    click.option(
        "--feature-gates",
        metavar="NAME=BOOL,...",
        multiple=True,
        callback=_read_feature_gates,
        help="Where the cluster's gates depart from a stock one's. Repeatable.",
    ),
    click.option(
        "--cluster",
        "cluster_paths",
        metavar="PATH",
        type=INPUT_PATH,
        multiple=True,
        help="Objects that already exist: Namespaces, CRDs, parameters, RBAC. Repeatable.",
    ),
)


def settings(*, serves_upgrades: bool = False) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Gives the command `settings`: these options over the project file."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def with_settings(project_file: str | None, **arguments: Any) -> None:
            from vapc.settings import Options, Settings

            if project_file == "":  # An unset shell variable must not mean no project.
                raise click.UsageError("--project needs a file")
            chosen = Settings.read(Options(*map(arguments.pop, Options._fields)), project_file)
            print_diagnostics(chosen.diagnostics)
            if not serves_upgrades and (release := chosen.release).upgrade:
                note = (
                    f"specs are compiled for Kubernetes {release.target_names}, and the answers are those of {release}"
                )
                print_diagnostics([Diagnostic("oldest-release", note, severity="note")])
            command(settings=chosen, **arguments)

        return functools.reduce(lambda function, option: option(function), reversed(_SETTINGS), with_settings)

    return decorate


def _read_namespace(ctx: click.Context, param: click.Parameter, name: str | None) -> str | None:
    from vapc.cel.names import dns1123_label_problems

    if name is not None and (problems := dns1123_label_problems(name)):
        raise click.BadParameter(problems[0])
    return name


def namespace(default: str | None = "default") -> Callable[[Command], Command]:
    return click.option(
        "-n",
        "--namespace",
        metavar="NAME",
        default=default,
        show_default=True,
        callback=_read_namespace,
        help="The namespace of objects that name none; in docs, the only one to describe.",
    )


user = click.option("--user", metavar="NAME", default="user", show_default=True, help="Who makes the requests.")
group = click.option("--group", "groups", metavar="NAME", multiple=True, help="A group of that user. Repeatable.")


def _read_extra(ctx: click.Context, param: click.Parameter, pairs: Sequence[str]) -> dict[str, list[str]]:
    extra: dict[str, list[str]] = {}
    for key, equals, value in (pair.partition("=") for pair in pairs):
        if not (key and equals):
            raise click.BadParameter("write KEY=VALUE, as in scopes=read")
        extra.setdefault(key, []).append(value)
    return extra


extra = click.option(
    "--extra",
    "extra",
    metavar="KEY=VALUE",
    multiple=True,
    callback=_read_extra,
    help="What else the authenticator says of that user. Repeatable.",
)
strict = click.option(
    "--strict", is_flag=True, help="Fail on a warning too; in check, on what kubectl would refuse or drop."
)

policy = click.option(
    "-p",
    "--policy",
    "policy_paths",
    metavar="POLICY",
    type=INPUT_PATH,
    multiple=True,
    help="A file or folder of specs, or of plain policies with their bindings. Repeatable.",
)
exclude = click.option(
    "--exclude",
    "excluded",
    metavar="PATTERN",
    multiple=True,
    help="In folders of manifests, leave out files and folders whose name or path fits this glob. Repeatable.",
)
jobs = click.option(
    "-j",
    "--jobs",
    metavar="N",
    type=click.IntRange(min=1),
    help="Processes for a large input. The output is the same for any number.  [default: the cores, up to 8]",
)
summary = click.option(
    "--summary",
    "total_by",
    type=click.Choice(["rule", "namespace", "exception"]),
    help="Totals in place of the list, as text or JSON.",
)

engine = click.option(
    "--engine",
    "engine_name",
    type=click.Choice(["native", "cel-python"]),
    default="native",
    show_default=True,
    help="The CEL engine.",
)


def read_stdin_once(*path_lists: Sequence[str]) -> None:
    if sum("-" in paths for paths in path_lists) > 1:
        raise click.UsageError("standard input (-) can be read only once")


def output_format(*formats: str) -> Callable[[Command], Command]:
    return click.option(
        "--format",
        "format_name",
        type=click.Choice(["text", *formats]),
        default="text",
        is_eager=True,
        callback=lambda ctx, param, name: ctx.meta.setdefault(FORMAT, name),
        show_default=True,
        help="The format of the results.",
    )
