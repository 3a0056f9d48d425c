"""kind: ClusterTemplate."""

from __future__ import annotations

from typing import Any, Literal

from vapc.spec.common import CommonFields, Namespaces, Spec, Subjects
from vapc.spec.model import Model
from vapc.spec.names import Text


class Use(Model):
    """The right that a pod's service account needs on the copy."""

    verb: Text
    """An RBAC verb, which may be one of your own such as `use`."""


class ClusterTemplateFields(CommonFields):
    """The template, where it is copied to, and who may publish and use it."""

    namespaces: Namespaces | None = None
    """The namespaces that get a copy. Without `names`, they are chosen from the Namespaces given with `--cluster`."""
    publishers: Subjects
    """Who may create, change or delete a template with the copies' name, in any namespace."""
    require_use: bool | Use = False
    """Whether a pod's service account needs a right on its namespace's copy: `get`, or the one in `{verb: use}`."""
    on_change: Literal["replace"] | None = None
    """`replace` has Argo CD and Flux delete and create a copy, which is the only way to change one."""
    template: dict[str, Any]
    """The `spec` of a ResourceClaimTemplate as in `resource.k8s.io/v1`. It is converted for older releases."""

    @property
    def use_verb(self) -> str | None:
        if isinstance(self.require_use, Use):
            return self.require_use.verb
        return "get" if self.require_use else None


class ClusterTemplate(Spec):
    """A ResourceClaimTemplate that is defined once, copied to namespaces, and guarded there."""

    kind: Literal["ClusterTemplate"]
    """The kind of spec."""
    spec: ClusterTemplateFields
    """What to publish and enforce."""
