"""`vapc compile`: specs to manifests."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from vapc.cli import options
from vapc.diagnostics import Diagnostic, InputError, Position
from vapc.report.diagnostics import print_diagnostics
from vapc.report.terminal import printable

if TYPE_CHECKING:
    from vapc.lowering.output import Change, Output
    from vapc.settings import Settings


@click.command("compile")
@click.argument("paths", metavar="[SPEC]...", nargs=-1, type=options.INPUT_PATH)
@click.option(
    "-o",
    "--output",
    metavar="DIR|-",
    type=click.Path(allow_dash=True),
    help="The folder for the manifests, or - for standard output.  [default: the project's, or out]",
)
@click.option("--check", is_flag=True, help="Write nothing, and exit with 1 if the folder is not up to date.")
@options.settings(serves_upgrades=True)
def command(paths: tuple[str, ...], output: str | None, check: bool, settings: Settings) -> None:
    """Compile specs to admission policies and their bindings.

    Each SPEC is a file, a folder or - for standard input. The default is the project's, or policies/.
    Generated files of specs that are not among them are removed. No other file is touched.
    With several releases, the one output enforces on each, as an upgrade needs.
    In a project with environments, each is written to a folder of its own, unless --env picks one.

    \b
    Example:
      vapc compile && kubectl apply -f out/
      vapc compile policies/admin-access.yaml --kubernetes 1.32 -o -
      vapc compile --kubernetes 1.33,1.34
    """
    from vapc.cli.compile_inputs import compile_paths
    from vapc.lowering.output import Output, spec_text

    if output == "":  # An unset shell variable must not mean the current folder.
        raise click.UsageError("-o needs a folder, or - for standard output")
    if check and output == "-":
        raise click.UsageError("--check compares a folder, so it cannot be used with -o -")
    names = [] if settings.options.environment else list(settings.project.environments)
    if output == "-" and len(names) > 1:
        raise click.UsageError(f"-o - writes one environment; pick {' or '.join(names)} with --env")
    environments = [settings.in_environment(name) for name in names] or [settings]
    folders = [Path(output, name) for name in names or [""]] if output else _own_folders(environments)
    print_diagnostics(list({note for each in environments for note in each.diagnostics} - set(settings.diagnostics)))
    compiled, warnings = compile_paths(paths or settings.policy_paths, environments)
    print_diagnostics(warnings)
    outputs = list(map(Output, folders, compiled, (each.release for each in environments)))
    if output == "-":
        # As bytes, so that the manifests are UTF-8 whatever the locale is.
        sys.stdout.buffer.write(
            "---\n".join(spec_text(spec, outputs[0].release) for spec in compiled[0] if spec.has_file).encode()
        )
        return
    # What was compiled before the project had environments, or for one that it has no longer, must not be applied.
    top = Path(output or settings.out)
    if names and top.is_dir() and top.resolve() not in map(Path.resolve, folders):
        outputs.append(Output(top, None, outputs[0].release))
        print_diagnostics(list(_abandoned_folders(top, folders)))
    if check:
        _check(outputs)
    else:
        _write(outputs)


def _own_folders(environments: Sequence[Settings]) -> list[Path]:
    owners: dict[Path, Settings] = {}
    for each in environments:
        if (other := owners.setdefault(Path(each.out).resolve(), each)) is not each:
            message = f"{other.options.environment} and {each.options.environment} would both be written to {each.out}"
            raise InputError(Diagnostic("invalid-value", message, each.position_of_out, "give each its own `out`"))
    return [Path(each.out) for each in environments]


def _abandoned_folders(top: Path, in_use: Sequence[Path]) -> Iterator[Diagnostic]:
    from vapc.lowering.output import is_generated

    for folder in sorted({file.parent for file in top.glob("*/*") if is_generated(file)}):
        if folder.resolve() not in map(Path.resolve, in_use):
            message, hint = "no environment is compiled to this folder, so it is not kept up to date", "remove it"
            yield Diagnostic("abandoned-output", message, Position(str(folder)), hint, "warning")


def _check(outputs: Sequence[Output]) -> None:
    from vapc.lowering.output import find_changes

    found = [find_changes(output) for output in outputs]
    for (folder, specs, _), changes in zip(outputs, found, strict=True):
        for change in changes:
            _say(f"{change.path} is {change.state}")
        if changes:
            _say(f"{folder} does not match the specs; run this command without --check to update it")
        elif specs is not None:
            _say(f"{folder} is up to date")
    if any(found):
        sys.exit(1)


def _write(outputs: Sequence[Output]) -> None:
    from vapc.lowering.output import update_folders

    changes = update_folders(outputs)
    for output in outputs:
        _report(output, changes[output.folder])


def _report(output: Output, changes: Sequence[Change]) -> None:
    from vapc.lowering.output import own_kustomization

    folder, specs, release = output
    for change in changes:
        _say(f"{'removed' if change.text is None else 'wrote'} {change.path}")
    if removed := [change.path.name for change in changes if change.text is None and change.path.suffix]:
        cause = "since each environment has a folder of its own" if specs is None else "for want of a spec"
        message = f"removed from {folder}, {cause}: {', '.join(removed)}"
        hint = "a tool that prunes now deletes those policies; kubectl apply alone leaves them in force"
        print_diagnostics([Diagnostic("removed-output", message, None, hint, "note")])
    if specs is None:
        return
    if changes and (own := own_kustomization(folder)):
        message = "the folder has its own kustomization, so vapc wrote none; list the generated files in this one"
        print_diagnostics([Diagnostic("own-kustomization", message, Position(str(own)), severity="note")])
    objects = sum(len(spec.manifests) for spec in specs)
    counts = f"{objects} objects from {len(specs)} spec{'s' * (len(specs) != 1)}"
    _say(f"{folder} has {counts}, for Kubernetes {release.target_names}")


def _say(text: str) -> None:
    click.echo(printable(text))
