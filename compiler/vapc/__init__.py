"""Compile and test Kubernetes admission policies.

The public Python interface is `vapc.__version__` and `vapc.cel`'s `evaluate`, `CompileError` and `EvalError`.
Every other module is internal.
"""

__version__ = "0.1.0"
