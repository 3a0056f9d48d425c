"""`vapc lint`: mistakes in specs and policies."""

from __future__ import annotations

import sys

import click

from vapc.cli import options
from vapc.releases import Release


@click.command("lint")
@click.argument("paths", metavar="[POLICY]...", nargs=-1, type=options.INPUT_PATH)
@options.strict
@options.kubernetes()
@options.cluster
@options.output_format("json", "sarif", "github")
def command(
    paths: tuple[str, ...], strict: bool, release: Release, cluster_paths: tuple[str, ...], format_name: str
) -> None:
    """Find mistakes in specs and policies without running them.

    Each POLICY is a file, a folder or - for standard input, with specs or with ValidatingAdmissionPolicies and their
    bindings. The default is policies/. An error is what the server would refuse, or what can never work. To accept a
    finding, write `# vapc: ignore[code]` on its line or the line above.

    \b
    Example:
      vapc lint policies/
      vapc lint --cluster crds/ --format sarif hand-written/ > lint.sarif
    """
    from vapc.lint import lint
    from vapc.lint.codes import DESCRIPTIONS
    from vapc.loading import read_policy_files
    from vapc.report.findings import write_json, write_text
    from vapc.report.github import write_github
    from vapc.report.sarif import write_sarif
    from vapc.source import read_objects

    findings = lint(read_policy_files(paths or ["policies"]), release, read_objects(cluster_paths))
    if format_name == "sarif":
        write_sarif(findings, sys.stdout, DESCRIPTIONS)
    else:
        {"text": write_text, "json": write_json, "github": write_github}[format_name](findings, sys.stdout)
    if any(strict or finding.severity == "error" for finding in findings):
        sys.exit(1)
