"""kind: ClusterTemplate."""

from __future__ import annotations

from typing import Any, Literal

from vapc.spec.common import CommonFields, Namespaces, Spec, Subjects


class ClusterTemplateFields(CommonFields):
    """The template, where it is copied to, and who may publish and use it."""

    namespaces: Namespaces | None = None
    """The namespaces that get a copy. Without `names`, they are chosen from the Namespaces given with `--cluster`."""
    publishers: Subjects
    """Who may create, change or delete a template with the copies' name, in any namespace."""
    require_use: bool = False
    """Whether a pod's service account must be allowed to `get` the copy in its namespace."""
    template: dict[str, Any]
    """The `spec` of a ResourceClaimTemplate as in `resource.k8s.io/v1`. It is converted for older releases."""


class ClusterTemplate(Spec):
    """A ResourceClaimTemplate that is defined once, copied to namespaces, and guarded there."""

    kind: Literal["ClusterTemplate"]
    """The kind of spec."""
    spec: ClusterTemplateFields
    """What to publish and enforce."""
