"""`vapc compile`: specs to manifests."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from vapc.cli import options
from vapc.diagnostics import Diagnostic, Position
from vapc.releases import Release
from vapc.report.diagnostics import print_diagnostics
from vapc.report.terminal import printable

if TYPE_CHECKING:
    from vapc.lowering import CompiledSpec


@click.command("compile")
@click.argument("paths", metavar="[SPEC]...", nargs=-1, type=options.INPUT_PATH)
@click.option(
    "-o",
    "--output",
    metavar="DIR|-",
    type=click.Path(allow_dash=True),
    default="out",
    show_default=True,
    help="The folder for the manifests, or - for standard output.",
)
@click.option("--check", is_flag=True, help="Write nothing, and exit with 1 if the folder is not up to date.")
@options.kubernetes(serves_upgrades=True)
@options.cluster
def command(paths: tuple[str, ...], output: str, check: bool, release: Release, cluster_paths: tuple[str, ...]) -> None:
    """Compile specs to ValidatingAdmissionPolicies and their bindings.

    Each SPEC is a file, a folder or - for standard input. The default is policies/.
    Generated files of specs that are not among them are removed. No other file is touched.
    With several releases, the one output enforces on each, as an upgrade needs.

    \b
    Example:
      vapc compile && kubectl apply -f out/
      vapc compile policies/admin-access.yaml --kubernetes 1.32 -o -
      vapc compile --kubernetes 1.33,1.34
    """
    from vapc.cli.compile_inputs import compile_paths
    from vapc.lowering.output import spec_text

    if not output:  # An unset shell variable must not mean the current folder.
        raise click.UsageError("-o needs a folder, or - for standard output")
    if check and output == "-":
        raise click.UsageError("--check compares a folder, so it cannot be used with -o -")
    specs, warnings = compile_paths(paths or ("policies",), release, cluster_paths)
    print_diagnostics(warnings)
    if output == "-":
        # As bytes, so that the manifests are UTF-8 whatever the locale is.
        sys.stdout.buffer.write("---\n".join(spec_text(spec, release) for spec in specs).encode())
    elif check:
        _check(Path(output), specs, release)
    else:
        _write(Path(output), specs, release)


def _check(folder: Path, specs: list[CompiledSpec], release: Release) -> None:
    from vapc.lowering.output import find_changes

    changes = find_changes(folder, specs, release)
    for change in changes:
        _say(f"{change.path} is {change.state}")
    if changes:
        _say(f"{folder} does not match the specs; run this command without --check to update it")
        sys.exit(1)
    _say(f"{folder} is up to date")


def _write(folder: Path, specs: list[CompiledSpec], release: Release) -> None:
    from vapc.lowering.output import own_kustomization, update_folder

    changes = update_folder(folder, specs, release)
    for change in changes:
        _say(f"{'removed' if change.text is None else 'wrote'} {change.path}")
    if removed := [change.path.name for change in changes if change.text is None and change.path.suffix]:
        message = f"removed from {folder}, for want of a spec: {', '.join(removed)}"
        hint = "a tool that prunes now deletes those policies; kubectl apply alone leaves them in force"
        print_diagnostics([Diagnostic("removed-output", message, None, hint, "note")])
    if changes and (own := own_kustomization(folder)):
        message = "the folder has its own kustomization, so vapc wrote none; list the generated files in this one"
        print_diagnostics([Diagnostic("own-kustomization", message, Position(str(own)), severity="note")])
    objects = sum(len(spec.manifests) for spec in specs)
    counts = f"{objects} objects from {len(specs)} spec{'s' * (len(specs) != 1)}"
    _say(f"{folder} has {counts}, for Kubernetes {release.target_names}")


def _say(text: str) -> None:
    click.echo(printable(text))
