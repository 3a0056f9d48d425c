"""What the lowering of one spec may look at, and where it reports mistakes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Generic, TypeVar

from vapc.diagnostics import Diagnostic
from vapc.kube.catalog import Catalog
from vapc.project import NO_PROJECT, Project
from vapc.releases import Release
from vapc.source import Document, FieldPath, Object
from vapc.spec import Spec

MANAGED_BY = {"app.kubernetes.io/managed-by": "vapc"}

AnySpec = TypeVar("AnySpec", bound=Spec, covariant=True)


class Context(Generic[AnySpec]):
    """One spec, with its document and the cluster that it is compiled for."""

    def __init__(
        self,
        model: AnySpec,
        document: Document,
        cluster: Sequence[Document],
        catalog: Catalog,
        project: Project = NO_PROJECT,
    ) -> None:
        self.model = model
        self.name = model.metadata.name
        self.document = document
        self.cluster = cluster
        self.project = project
        self.values = {name: each.value for name, each in project.values.items()} if project.file else None
        """What `values.name` is in CEL. None without a project file."""
        self.catalogs = catalog.targets
        """One for each release that the output must enforce on, oldest first."""
        self.catalog = self.catalogs[0]
        self.release = self.catalog.release
        """The oldest, which bounds the CEL that the output may use."""
        self.errors: list[Diagnostic] = []
        self.warnings: list[Diagnostic] = []
        self.rule_origins: dict[str, list[FieldPath]] = {}
        """By the name of each generated policy: the part of the spec that each of its validations comes from."""

    def error(
        self,
        code: str,
        message: str,
        path: FieldPath,
        hint: str | None = None,
        *,
        key: bool = False,
        offset: int | None = None,
        length: int | None = None,
    ) -> None:
        """Record a mistake at `path` in the spec. Lowering may go on to find more; its result is then dropped."""
        position = self.document.position(path, key=key, offset=offset, length=length)
        self.errors.append(Diagnostic(code, message, position, hint))

    def warn(self, code: str, message: str, path: FieldPath, hint: str | None = None) -> None:
        """Record something that the spec's author should know, and that does not stop it from compiling."""
        self.warnings.append(Diagnostic(code, message, self.document.position(path), hint, "warning"))

    def require_release(self, first: Release, what: str, path: FieldPath) -> bool:
        """Whether the target release can enforce `what`. If not, that is recorded as a mistake."""
        if self.release < first:
            message = f"{what} needs Kubernetes {first} or later, and the target is {self.release}"
            self.error("release-too-old", message, path, f"pass --kubernetes {first} if the cluster runs it")
        return self.release >= first

    def metadata(self, name: str, annotations: dict[str, str] | None = None, namespace: str | None = None) -> Object:
        """The metadata of a generated object: the spec's labels and annotations, and vapc's own."""
        ours = {"vapc/spec": self.name, **(annotations or {})}
        return {
            "name": name,
            **({"namespace": namespace} if namespace else {}),
            "labels": self.model.metadata.labels | MANAGED_BY,
            "annotations": self.model.metadata.annotations | ours,
        }
