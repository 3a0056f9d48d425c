"""What the lowering of one spec may look at, and where it reports mistakes."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Generic, TypeVar

from vapc.cel.errors import CompileError
from vapc.cel.parser import MAX_CODE_POINTS
from vapc.diagnostics import Diagnostic
from vapc.kube.catalog import Catalog
from vapc.project import NO_PROJECT, Project
from vapc.releases import Release
from vapc.source import Document, FieldPath, Object
from vapc.source.traced import Copied
from vapc.spec.common import Header
from vapc.spec.exception import ExceptionSpec

MANAGED_BY = {"app.kubernetes.io/managed-by": "vapc"}

AnySpec = TypeVar("AnySpec", bound=Header, covariant=True)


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
        self.values = {name: each.value for name, each in project.values.items()}
        """What `values.name` is in CEL."""
        self.exceptions: Sequence[Context[ExceptionSpec]] = ()
        """Those that name this spec."""
        self.spec_kinds: Mapping[str, str] = {}
        """The kind of each spec that is compiled along with this one, by its name."""
        self.catalogs = catalog.targets
        """One for each release that the output must enforce on, oldest first."""
        self.catalog = self.catalogs[0]
        self.release = self.catalog.release
        """The oldest, which bounds the CEL that the output may use."""
        self.errors: list[Diagnostic] = []
        self.warnings: list[Diagnostic] = []
        self.rule_origins: dict[str, list[FieldPath]] = {}
        """By the name of each generated policy: the part of the spec that each of its validations comes from."""
        self.copied: dict[str, dict[FieldPath, Sequence[Copied]]] = {}
        """By the same: where its expressions hold the user's own CEL."""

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

    def note(self, code: str, message: str, path: FieldPath, hint: str | None = None) -> None:
        """Record something to know that is no mistake."""
        self.warnings.append(Diagnostic(code, message, self.document.position(path), hint, "note"))

    def refused(self, error: CompileError, origin: FieldPath) -> None:
        """Record that the API server would not accept an expression that the spec compiles to."""
        if re.search("exceeds limit|limit exceeded|depth exceeded", str(error)):
            message = (
                f"this spec needs an expression over the API server's {MAX_CODE_POINTS:,} characters, or too deep a one"
            )
            self.error(
                "too-large",
                message,
                ("spec",),
                "split its longest list of values, or shorten its deepest path",
                key=True,
            )
        else:
            message = f"the API server would refuse the CEL that this compiles to: {error.problems[0].message}"
            self.error("invalid-cel", message, origin or ("metadata", "name"))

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
