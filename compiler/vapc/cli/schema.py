"""`vapc schema`: the JSON Schema for editors."""

from __future__ import annotations

import click


@click.command("schema")
def command() -> None:
    """Print the JSON Schema of specs, suites and the project file.

    With it, an editor completes and checks fields.

    \b
    Example:
      vapc schema > vapc.schema.json
    and then, as the first line of each file in policies/:
      # yaml-language-server: $schema=../vapc.schema.json
    """
    from vapc.json_schema import json_schema_text

    click.echo(json_schema_text(), nl=False)
