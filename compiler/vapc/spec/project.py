"""The project file. `vapc.project_file` reads a valid one without these models, which would be slow to load."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import Field

from vapc.spec.model import Model

PathText = Annotated[str, Field(min_length=1)]


class ProjectEnvironment(Model):
    """How one environment departs from the top-level settings."""

    kubernetes: str | None = None
    """Its release, in quotes."""
    feature_gates: dict[str, bool] | str | None = None
    """Its feature gates, which replace the top-level ones by name."""
    cluster: list[PathText] | None = None
    """Files and folders that are added to the top-level ones."""
    values: dict[str, Any] | None = None
    """Values, which replace the top-level ones by name."""
    out: PathText | None = None
    """Its output folder. The default is `<out>/<name>`."""


class ProjectFields(Model):
    """What the commands would otherwise be told with options, and values for the specs."""

    api_version: Literal["vapc/v1"] | None = None
    """The version of this format."""
    kind: Literal["Project"] | None = None
    """Marks the file as a project."""
    kubernetes: str | None = None
    """The cluster's release, in quotes, or several with commas, as for `--kubernetes`."""
    feature_gates: dict[str, bool] | str | None = None
    """Where the cluster departs from a stock one, such as `{ImageVolume: true}`."""
    policies: list[PathText] = Field(default=["policies"], min_length=1)
    """The files and folders that a command reads when it is given no spec or policy."""
    cluster: list[PathText] | None = None
    """Files and folders of what exists already, such as CRDs and Namespaces, as for `--cluster`."""
    out: PathText = "out"
    """The output folder."""
    values: dict[str, Any] | None = None
    """Data that a spec can name as `$name`, and CEL as `values.name`."""
    pod_templates: dict[str, str] | None = None
    """For a custom kind, as `group/Kind`, the path of its pod template."""
    environments: dict[str, ProjectEnvironment] | None = None
    """The environments by name, each of which is compiled to a folder of its own."""
