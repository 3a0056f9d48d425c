"""The native engine: each expression becomes one Python function, the first time that it is evaluated."""
