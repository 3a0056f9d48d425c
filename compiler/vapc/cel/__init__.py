"""CEL as the Kubernetes API server runs it."""

from vapc.cel.api import evaluate
from vapc.cel.errors import CompileError, EvalError

__all__ = ["CompileError", "EvalError", "evaluate"]
