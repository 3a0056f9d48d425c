"""`vapc check`: decide manifests against policies."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from vapc.cli import options
from vapc.diagnostics import Diagnostic
from vapc.releases import Release
from vapc.report.diagnostics import print_diagnostics
from vapc.report.progress import Progress

if TYPE_CHECKING:
    from vapc.checking.results import Finding, Result, Summary


def _read_extra(ctx: click.Context, param: click.Parameter, pairs: Sequence[str]) -> dict[str, list[str]]:
    extra: dict[str, list[str]] = {}
    for key, equals, value in (pair.partition("=") for pair in pairs):
        if not (key and equals):
            raise click.BadParameter("write KEY=VALUE, as in scopes=read")
        extra.setdefault(key, []).append(value)
    return extra


@click.command("check")
@click.argument("manifest_paths", metavar="MANIFEST...", type=options.INPUT_PATH, nargs=-1, required=True)
@click.option(
    "-p",
    "--policy",
    "policy_paths",
    metavar="POLICY",
    type=options.INPUT_PATH,
    multiple=True,
    required=True,
    help="A file or folder of specs, or of plain policies with their bindings. Repeatable.",
)
@click.option(
    "--exclude",
    "excluded",
    metavar="PATTERN",
    multiple=True,
    help="In folders of manifests, leave out files and folders whose name or path fits this glob. Repeatable.",
)
@options.cluster
@options.kubernetes()
@options.namespace
@options.user
@options.group
@click.option(
    "--extra",
    "extra",
    metavar="KEY=VALUE",
    multiple=True,
    callback=_read_extra,
    help="What else the authenticator says of that user. Repeatable.",
)
@options.strict
@options.engine
@options.output_format("json", "sarif", "junit", "github", "yaml")
@click.option(
    "-j",
    "--jobs",
    metavar="N",
    type=click.IntRange(min=1),
    help="Processes for a large input. The output is the same for any number.  [default: the cores, up to 8]",
)
def command(
    manifest_paths: Sequence[str],
    policy_paths: Sequence[str],
    excluded: Sequence[str],
    cluster_paths: Sequence[str],
    release: Release,
    namespace: str,
    user: str,
    groups: Sequence[str],
    extra: dict[str, list[str]],
    strict: bool,
    engine_name: str,
    format_name: str,
    jobs: int | None,
) -> None:
    """Decide each manifest as a cluster would decide its CREATE.

    A MANIFEST is a file, a folder, or - for standard input. Namespaces, CRDs and parameters among the manifests
    count as part of the cluster. With --format yaml, the output is the objects as the cluster would admit them, after
    mutation.

    Exit status: 0 nothing is denied; 1 an object is denied; 2 some input could not be used.

    \b
    Example:
      vapc check -p policies/ deploy/
      helm template . | vapc check -p policies/ -
      kubectl get deploy -A -o json | vapc check -p policies/ --format json -
    """
    from vapc.admission import Request, User
    from vapc.checking.checker import Judge, Manner, decide_all
    from vapc.checking.intake import Intake
    from vapc.checking.results import Summary
    from vapc.checking.setup import build_admission
    from vapc.checking.workers import default_jobs
    from vapc.loading import read_policy_files
    from vapc.report.check import LOCATED, OBJECTS, REPORTS
    from vapc.source import read_objects

    if sum("-" in paths for paths in (manifest_paths, policy_paths, cluster_paths)) > 1:
        raise click.UsageError("standard input (-) can be read only once")
    policies, cluster = read_policy_files(policy_paths), read_objects(cluster_paths)
    request = Request(user=User(user, groups, extra=extra), namespace=namespace)
    names_no_user = click.get_current_context().get_parameter_source("user") is ParameterSource.DEFAULT
    manner = Manner(
        strict, names_no_user and not groups and not extra, format_name in LOCATED, OBJECTS.get(format_name, "none")
    )
    summary = Summary()
    with Intake() as intake, Progress(sys.stderr) as progress:
        intake.read(manifest_paths, excluded, lambda count: progress.show(f"read {count:,} documents"))
        progress.clear()
        admission, diagnostics = build_admission(policies, cluster, intake, release, engine_name, namespace)
        with closing(decide_all(intake, Judge(admission, request, manner).findings, jobs or default_jobs())) as batches:
            findings = _watch(
                chain([diagnostics], batches, _if_empty(summary, manifest_paths)), len(intake), summary, progress
            )
            REPORTS[format_name](findings, summary, sys.stdout)
    sys.exit(2 if summary.errors else 1 if summary.denied else 0)


def _if_empty(summary: Summary, paths: Sequence[str]) -> Iterator[list[Diagnostic]]:
    """To be read last. The error is part of the report, which would otherwise be that of a clean run."""
    if not summary.objects and not summary.errors:
        hint = "a folder is searched for .yaml, .yml and .json files; - is standard input"
        yield [Diagnostic("no-objects", f"no Kubernetes object in {', '.join(paths)}", hint=hint)]


def _watch(
    batches: Iterable[Sequence[Finding]], total: int, summary: Summary, progress: Progress
) -> Iterator[Result | Diagnostic]:
    """Pass findings on to the report, while counting them and showing diagnostics and progress on standard error."""
    from vapc.source.objects import Skipped

    said: set[str] = set()
    for done, findings in enumerate(batches):
        progress.clear()
        for finding in findings:
            if isinstance(finding, Diagnostic):
                # Many objects can bring up one note about their kind, or one error in a policy or the cluster.
                identity = finding.message if finding.severity == "note" else str(finding)
                if identity in said:
                    continue
                if finding.severity != "warning":
                    said.add(identity)
                print_diagnostics([finding])
            summary.count(finding)
            if not isinstance(finding, Skipped):
                yield finding
        sys.stdout.flush()
        if 0 < done < total:
            progress.show(f"checked {summary.objects:,} objects ({done / total:.0%})")
