"""`vapc check`: decide manifests against policies."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import closing
from itertools import chain
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from vapc.cli import options
from vapc.report.progress import Progress

if TYPE_CHECKING:
    from vapc.settings import Settings

_NOT_WRITTEN = "The baseline was not written, since it would lack the objects that could not be read."


@click.command("check")
@click.argument("manifest_paths", metavar="MANIFEST...", type=options.INPUT_PATH, nargs=-1, required=True)
@options.policy
@options.exclude
@options.settings()
@options.namespace()
@options.user
@options.group
@options.extra
@options.strict
@click.option(
    "--baseline", "baseline_path", metavar="FILE", help="Accept the faults in this file, so that only new ones fail."
)
@click.option(
    "--write-baseline",
    "new_baseline_path",
    metavar="FILE",
    help="Write every fault to this file. With --baseline, only those of its faults that still occur.",
)
@options.summary
@options.engine
@options.output_format("json", "sarif", "junit", "github", "yaml")
@options.jobs
def command(
    manifest_paths: Sequence[str],
    policy_paths: Sequence[str],
    excluded: Sequence[str],
    settings: Settings,
    namespace: str,
    user: str,
    groups: Sequence[str],
    extra: dict[str, list[str]],
    strict: bool,
    baseline_path: str | None,
    new_baseline_path: str | None,
    total_by: str | None,
    engine_name: str,
    format_name: str,
    jobs: int | None,
) -> None:
    """Decide each manifest as a cluster would decide its CREATE.

    A MANIFEST is a file, a folder, or - for standard input. Without -p, the policies are the project's, or policies/.
    Namespaces, CRDs and parameters among the manifests
    count as part of the cluster. With --format yaml, the output is the objects as the cluster would admit them, after
    mutation.

    Exit status: 0 nothing is denied; 1 an object is denied; 2 some input could not be used.

    \b
    Example:
      vapc check -p policies/ deploy/
      vapc check -p policies/ --baseline baseline.yaml deploy/
      helm template . | vapc check -p policies/ -
      kubectl get deploy -A -o json | vapc check -p policies/ --format json -
    """
    from vapc.admission import Request, User
    from vapc.admission.decision import Inquiry
    from vapc.checking.baseline import Baseline
    from vapc.checking.checker import Judge, Manner, decide_all
    from vapc.checking.intake import Intake
    from vapc.checking.results import Summary
    from vapc.checking.setup import build_admission, exceptions_among
    from vapc.checking.workers import default_jobs
    from vapc.cli.watching import watch
    from vapc.loading import read_policy_files
    from vapc.report.check import LOCATED, OBJECTS, REPORTS, Findings, write_totals

    options.read_stdin_once(manifest_paths, policy_paths, settings.options.cluster_paths)
    if total_by and format_name not in ("text", "json"):
        raise click.UsageError("--summary goes with --format text or json")
    baseline = Baseline.open(baseline_path, new_baseline_path)
    if baseline and format_name == "yaml":
        raise click.UsageError("--format yaml leaves out what a cluster denies, so it takes no baseline")
    policies = read_policy_files(policy_paths or settings.policy_paths)
    request = Request(user=User(user, groups, extra=extra), namespace=namespace)
    names_no_user = click.get_current_context().get_parameter_source("user") is ParameterSource.DEFAULT
    manner = Manner(
        strict,
        names_no_user and not groups and not extra,
        format_name in LOCATED,
        OBJECTS.get(format_name, "none"),
        Inquiry(faults=baseline is not None, waivers=total_by == "exception"),
    )
    summary = Summary()
    with Intake() as intake, Progress(sys.stderr) as progress:
        intake.read(manifest_paths, excluded, lambda count: progress.show(f"read {count:,} documents"))
        progress.clear()
        admission, diagnostics = build_admission(policies, settings, intake, engine_name, namespace)
        judge = Judge(admission, request, manner)
        with closing(decide_all(intake, judge.findings, jobs or default_jobs())) as batches:
            marked = baseline.applied_to(batches, summary) if baseline else batches
            findings: Findings = watch(chain([diagnostics], marked), len(intake), summary, progress, manifest_paths)
            if total_by:
                exceptions = exceptions_among(policies, admission, settings)
                write_totals(findings, total_by, exceptions, summary, format_name, sys.stdout)
            else:
                REPORTS[format_name](findings, summary, sys.stdout)
    if baseline and new_baseline_path:
        click.echo(baseline.write(new_baseline_path) if not summary.errors else _NOT_WRITTEN, err=True)
    sys.exit(2 if summary.errors else 1 if summary.denied else 0)
