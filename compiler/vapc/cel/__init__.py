"""CEL as the Kubernetes API server runs it."""

from typing import TYPE_CHECKING

from vapc.cel.errors import CompileError, EvalError

if TYPE_CHECKING:
    from vapc.cel.api import evaluate
else:

    def __getattr__(name: str) -> object:
        """The commands use the engines directly, and need not load `evaluate`."""
        if name != "evaluate":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from vapc.cel.api import evaluate

        globals()[name] = evaluate
        return evaluate


__all__ = ["CompileError", "EvalError", "evaluate"]
