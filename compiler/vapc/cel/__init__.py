"""CEL as the Kubernetes API server runs it."""

from vapc.cel.errors import CompileError, EvalError

__all__ = ["CompileError", "EvalError"]
