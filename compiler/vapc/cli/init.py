"""`vapc init`: a new policy repository."""

from __future__ import annotations

import shlex
from pathlib import Path

import click

from vapc.report.terminal import printable


@click.command("init")
@click.argument("folder", metavar="[DIR]", default=".", type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Start a policy repository, with one spec and its tests.

    DIR is the current folder unless it is given. A file that is there already is left as it is.

    \b
    Example:
      vapc init my-policies && cd my-policies
      vapc compile && vapc test && vapc lint
    """
    from vapc.project import FILE_NAME
    from vapc.starter import starter_files, write_if_absent

    for name, text in starter_files().items():
        path = folder / name
        click.echo(printable(f"wrote {path}" if write_if_absent(path, text) else f"kept {path}, which was there"))
    enter = "" if folder == Path() else f"cd {shlex.quote(str(folder))} && "
    click.echo(printable(f"Set your cluster's release in {folder / FILE_NAME}."))
    click.echo(printable(f"Next: {enter}vapc compile && vapc test"))
