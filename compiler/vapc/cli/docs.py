"""`vapc docs`: the rules in words."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from vapc.cli import options
from vapc.diagnostics import Diagnostic
from vapc.report.diagnostics import print_diagnostics

if TYPE_CHECKING:
    from vapc.settings import Settings


@click.command("docs")
@click.argument("spec_paths", metavar="[SPEC]...", type=options.INPUT_PATH, nargs=-1)
@options.namespace(default=None)
@options.settings()
def command(spec_paths: Sequence[str], namespace: str | None, settings: Settings) -> None:
    """Print a Markdown catalogue of the rules, for tenants.

    Each rule is named and put in words, with its help and its exceptions. A SPEC is a file or a folder; the default is
    the project's, or policies/.

    \b
    Example:
      vapc docs > RULES.md
      vapc docs --namespace shop --cluster namespaces.yaml
    """
    from vapc.admission import Cluster
    from vapc.catalogue import Place, catalogue
    from vapc.cli.compile_inputs import compile_paths
    from vapc.kube.selectors import labels_of
    from vapc.report.catalogue import catalogue_lines

    [specs], diagnostics = compile_paths(spec_paths or settings.policy_paths, [settings])
    print_diagnostics(map(_reworded, diagnostics))
    cluster, place = Cluster(settings.release, settings.cluster), None
    if namespace:
        place = Place(namespace, labels_of(cluster.namespace(namespace)) if cluster.has_namespace(namespace) else None)
    for line in catalogue_lines(catalogue(specs, cluster.catalog, place), namespace):
        click.echo(line)


def _reworded(diagnostic: Diagnostic) -> Diagnostic:
    if diagnostic.code != "not-a-spec":
        return diagnostic
    return diagnostic._replace(message="a plain policy is left out of the catalogue", hint=None)
