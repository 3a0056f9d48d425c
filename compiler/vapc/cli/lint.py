"""`vapc lint`: mistakes in specs and policies."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

from vapc.cli import options
from vapc.report.diagnostics import print_diagnostics

if TYPE_CHECKING:
    from vapc.settings import Settings


@click.command("lint")
@click.argument("paths", metavar="[POLICY]...", nargs=-1, type=options.INPUT_PATH)
@options.strict
@options.settings()
@options.output_format("json", "sarif", "github")
def command(paths: tuple[str, ...], strict: bool, settings: Settings, format_name: str) -> None:
    """Find mistakes in specs and policies without running them.

    Each POLICY is a file, a folder or - for standard input, with specs or with plain policies and their
    bindings. The default is the project's, or policies/. An error is what the server would refuse, or what can never
    work. To accept a finding, write `# vapc: ignore[code]` on its line or the line above.

    \b
    Example:
      vapc lint policies/
      vapc lint --cluster crds/ --format sarif hand-written/ > lint.sarif
    """
    from vapc.lint import lint
    from vapc.loading import is_spec, read_policy_files
    from vapc.report.findings import write_json, write_text
    from vapc.report.github import write_github
    from vapc.report.sarif import write_sarif

    documents = read_policy_files(paths or settings.policy_paths)
    print_diagnostics(list(settings.project.left_out(filter(is_spec, documents))))
    findings = lint(documents, settings.release, settings.cluster, settings.project)
    if format_name == "sarif":
        write_sarif(findings, sys.stdout)
    else:
        {"text": write_text, "json": write_json, "github": write_github}[format_name](findings, sys.stdout)
    if any(strict or finding.severity == "error" for finding in findings):
        sys.exit(1)
