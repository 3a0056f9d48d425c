"""The command group, and the one place where failures become exit statuses."""

from __future__ import annotations

import contextlib
import importlib
import io
import os
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

import click

from vapc import __version__
from vapc.cli.options import FORMAT
from vapc.diagnostics import Diagnostic, InputError, Position
from vapc.report.diagnostics import print_diagnostics

COMMANDS = ("compile", "test", "check", "diff", "replay", "docs", "lint", "eval", "init", "schema")
EXIT_UNUSABLE_INPUT = 2
# What a shell reports for a program that the signal ended. Neither may look like a verdict.
EXIT_INTERRUPTED = 130
EXIT_CLOSED_PIPE = 141


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"vapc.cli.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except InputError as error:
            _give_up(ctx, error.diagnostics)
        except BrokenPipeError:
            # Python flushes standard output once more on exit, and would complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(EXIT_CLOSED_PIPE)
        except OSError as error:
            position = Position(str(error.filename)) if error.filename else None
            _give_up(ctx, [Diagnostic("io-error", error.strerror or str(error), position)])
        except KeyboardInterrupt:
            ctx.exit(EXIT_INTERRUPTED)


def _give_up(ctx: click.Context, diagnostics: Sequence[Diagnostic]) -> NoReturn:
    print_diagnostics(diagnostics)
    if (format_name := ctx.meta.get(FORMAT)) not in (None, "text"):
        from vapc.report.failure import write_failure

        with contextlib.suppress(OSError):
            write_failure(format_name, diagnostics, sys.stdout)
            sys.stdout.flush()
    ctx.exit(EXIT_UNUSABLE_INPUT)


@click.group("vapc", cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, message="%(prog)s %(version)s", prog_name="vapc")
def main() -> None:
    """Compile short specs to Kubernetes admission policies, and test any policy without a cluster.

    Exit status: 0 all is well; 1 a denial, a failed case, a lint error or drift; 2 input that cannot be used.

    \b
    Example:
      vapc init my-policies && cd my-policies
      vapc compile && vapc test
    """
