"""`vapc test`."""

from __future__ import annotations

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from vapc.cli import options
from vapc.diagnostics import Diagnostic
from vapc.report.diagnostics import print_diagnostics

if TYPE_CHECKING:
    from vapc.settings import Settings


@click.command("test")
@click.argument("paths", metavar="[SUITE]...", nargs=-1, type=options.INPUT_PATH)
@click.option(
    "-k", "keywords", metavar="TEXT", multiple=True, help="Only the cases whose name contains TEXT. Repeatable."
)
@click.option("--live", is_flag=True, help="Also ask a throwaway API server, and fail on any difference.")
@click.option("--coverage", "shows_coverage", is_flag=True, help="Show whether each rule was seen to hold and to fail.")
@click.option(
    "--fail-under",
    metavar="PERCENT",
    type=click.FloatRange(0, 100),
    help="Fail if coverage is lower. Implies --coverage.",
)
@click.option("-v", "--verbose", is_flag=True, help="List the cases that pass too.")
@options.settings(serves_upgrades=True)
@options.engine
@options.output_format("json", "junit", "github")
def command(
    paths: tuple[str, ...],
    keywords: tuple[str, ...],
    live: bool,
    shows_coverage: bool,
    fail_under: float | None,
    verbose: bool,
    settings: Settings,
    engine_name: str,
    format_name: str,
) -> None:
    """Run test suites, with no cluster.

    A SUITE is a file, or a folder that is searched for *.test.yaml; the default is the current folder. A suite that
    names its own release or environment keeps it, whatever the options say. With several releases, each case runs on
    each.

    \b
    Example:
      vapc test policies --coverage --fail-under 100
      vapc test policies -k "admin access" --live
    """
    from vapc.report.suites import REPORTS
    from vapc.testing.session import Options, Session

    cluster = settings.cluster
    session = Session(paths or [os.curdir], Options(settings, engine_name, keywords, live))
    print_diagnostics([*(warning for document in cluster for warning in document.warnings), *session.notes])
    report, suites = REPORTS[format_name](sys.stdout, verbose), []
    with _unwinding_on_sigterm(), contextlib.closing(session.run()) as run:
        for suite in run:
            print_diagnostics(suite.diagnostics)
            report.suite_ran(suite)
            suites.append(suite)
    coverage = session.coverage() if shows_coverage or fail_under is not None else None
    report.finish(suites, coverage)

    if any(suite.errors for suite in suites):
        sys.exit(2)
    if coverage and fail_under is not None and not coverage.percent >= fail_under:
        print_diagnostics([Diagnostic("low-coverage", f"coverage is {coverage.percent:g}%, under {fail_under:g}%")])
        sys.exit(1)
    if any(result.problems for suite in suites for result in suite.results):
        sys.exit(1)


@contextlib.contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    """So that live servers are gone by the time this process is, and not a moment later."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
