"""`vapc diff`: what a change of policies does to manifests."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

import click

from vapc.cli import options
from vapc.diagnostics import Diagnostic
from vapc.report.progress import Progress

if TYPE_CHECKING:
    from vapc.settings import Settings


def _read_side(ctx: click.Context, param: click.Parameter, paths: Sequence[str]) -> Sequence[str]:
    if len(paths) > 1 and any(path.startswith("git:") for path in paths):
        raise click.BadParameter("git:REF stands for a whole project, so it goes alone")
    return paths


@click.command("diff")
@click.argument("manifest_paths", metavar="MANIFEST...", type=options.INPUT_PATH, nargs=-1, required=True)
@click.option(
    "--from",
    "before_paths",
    metavar="POLICY",
    type=options.INPUT_PATH,
    multiple=True,
    required=True,
    callback=_read_side,
    help="The policies before the change: a file or folder (repeatable), git:REF for the project at a commit, "
    "or git:REF:PATH.",
)
@click.option(
    "--to",
    "after_paths",
    metavar="POLICY",
    type=options.INPUT_PATH,
    multiple=True,
    callback=_read_side,
    help="The policies after it, in the same forms.  [default: the project's, or policies]",
)
@options.exclude
@options.settings()
@options.namespace()
@options.user
@options.group
@options.extra
@options.engine
@options.output_format("json", "markdown")
@options.jobs
def command(
    manifest_paths: Sequence[str],
    before_paths: Sequence[str],
    after_paths: Sequence[str],
    excluded: Sequence[str],
    settings: Settings,
    namespace: str,
    user: str,
    groups: Sequence[str],
    extra: dict[str, list[str]],
    engine_name: str,
    format_name: str,
    jobs: int | None,
) -> None:
    """Show what a change of policies does to your manifests.

    Manifests are read and decided as by vapc check, once for each side. Those whose verdict or failed rules differ
    are listed.

    Exit status: 0 nothing is newly denied; 1 an object is newly denied; 2 some input could not be used.

    \b
    Example:
      vapc diff --from git:origin/main --format markdown deploy/
      vapc diff --from old/ --to new/ deploy/
    """
    from vapc.admission import Request, User
    from vapc.checking.changes import ChangeSummary, Comparison, compare
    from vapc.checking.checker import Judge, Manner, decide_all
    from vapc.checking.intake import Intake
    from vapc.checking.sides import build_side
    from vapc.checking.workers import default_jobs
    from vapc.cli.watching import watch
    from vapc.report.diff import REPORTS

    options.read_stdin_once(manifest_paths, before_paths, after_paths, settings.options.cluster_paths)
    after_paths = after_paths or settings.policy_paths
    request = Request(user=User(user, groups, extra=extra), namespace=namespace)
    summary = ChangeSummary()
    with Intake() as intake, Progress(sys.stderr) as progress:
        intake.read(manifest_paths, excluded, lambda count: progress.show(f"read {count:,} documents"))
        progress.clear()
        before, of_before = build_side(before_paths, after_paths, settings, intake, engine_name, namespace)
        after, diagnostics = build_side(after_paths, before_paths, settings, intake, engine_name, namespace)
        # The warnings of the earlier policies can no longer be mended.
        diagnostics += [each for each in of_before if each.severity != "warning"]
        judge = partial(compare, Judge(before, request, Manner()), Judge(after, request, Manner()))
        with closing(decide_all(intake, judge, jobs or default_jobs())) as batches:
            findings: Iterator[Comparison | Diagnostic]
            findings = watch(chain([diagnostics], batches), len(intake), summary, progress, manifest_paths)
            changes = (each for each in findings if isinstance(each, Comparison) and each.differs)
            REPORTS[format_name](changes, summary, sys.stdout)
    sys.exit(2 if summary.errors else 1 if summary.newly_denied else 0)
