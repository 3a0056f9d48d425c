"""`vapc replay`: decide the writes in audit logs again."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING

import click

from vapc.cli import options
from vapc.diagnostics import Diagnostic
from vapc.report.diagnostics import print_diagnostics
from vapc.report.progress import Progress

if TYPE_CHECKING:
    from vapc.checking.results import Result
    from vapc.replay.outcomes import Outcome, ReplaySummary
    from vapc.settings import Settings


def _print_audit_policy(ctx: click.Context, param: click.Parameter, is_asked: bool) -> None:
    if is_asked:
        from importlib.resources import files

        click.echo(files("vapc.replay").joinpath("audit-policy.yaml").read_text("utf-8"), nl=False)
        ctx.exit()


@click.command("replay")
@click.argument("log_paths", metavar="LOG...", type=options.INPUT_PATH, nargs=-1, required=True)
@options.policy
@options.settings()
@options.summary
@options.engine
@options.output_format("json")
@click.option(
    "--audit-policy",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_print_audit_policy,
    help="Print the audit policy that logs what a replay needs, and exit.",
)
def command(
    log_paths: Sequence[str],
    policy_paths: Sequence[str],
    settings: Settings,
    total_by: str | None,
    engine_name: str,
    format_name: str,
) -> None:
    """Decide the writes in a cluster's audit logs again.

    A LOG is a file of JSON lines, gzipped or not, a folder of such files, or - for standard input. Without -p, total
    the failures that the cluster's own Audit bindings logged.

    Exit status: 0 nothing is denied; 1 a write is denied; 2 some input could not be used.

    \b
    Example:
      vapc replay -p policies/ --cluster before.json /var/log/kubernetes/audit/
      vapc replay audit.log
    """
    from vapc.admission.decision import Inquiry
    from vapc.checking.setup import build_admission, exceptions_among
    from vapc.kube.catalog import Catalog
    from vapc.loading import read_policy_files
    from vapc.replay.flagged import flagged
    from vapc.replay.logs import read_logs
    from vapc.replay.outcomes import ReplaySummary
    from vapc.replay.replayer import replay
    from vapc.report.replay import write_report

    options.read_stdin_once(log_paths, policy_paths, settings.options.cluster_paths)
    if total_by == "exception" and not policy_paths:
        raise click.UsageError("a log does not show what was waived, so --summary exception needs -p")
    summary = ReplaySummary(has_policies=bool(policy_paths))
    with Progress(sys.stderr) as progress:
        logs = read_logs(log_paths)
        outcomes: Iterable[Outcome]
        if policy_paths:
            policies = read_policy_files(policy_paths)
            admission, diagnostics = build_admission(policies, settings, None, engine_name)
            inquiry = Inquiry(waivers=total_by == "exception")
            outcomes = chain(diagnostics, replay(logs, admission, inquiry))
            exceptions = exceptions_among(policies, admission, settings)
        else:
            outcomes, exceptions = flagged(logs, Catalog(settings.release, settings.cluster)), set()
        results = _watch(chain(outcomes, _if_empty(summary, log_paths)), summary, progress)
        write_report(results, summary, total_by, exceptions, format_name, sys.stdout)
    sys.exit(2 if summary.errors else 1 if summary.denied else 0)


def _if_empty(summary: ReplaySummary, paths: Sequence[str]) -> Iterator[Diagnostic]:
    """To be read last."""
    if not summary.events and not summary.errors:
        yield Diagnostic("no-events", f"no audit event in {', '.join(paths)}")


def _watch(outcomes: Iterable[Outcome], summary: ReplaySummary, progress: Progress) -> Iterator[Result]:
    from vapc.checking.results import Result

    shares_terminal = sys.stdout.isatty()
    for outcome in outcomes:
        summary.add(outcome)
        if isinstance(outcome, Result):
            if shares_terminal:
                progress.clear()
            yield outcome
        elif isinstance(outcome, Diagnostic):
            progress.clear()
            print_diagnostics([outcome])
        else:
            progress.show(f"read {summary.events:,} events")
    progress.clear()
