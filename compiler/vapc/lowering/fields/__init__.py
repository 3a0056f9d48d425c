"""One field: the `shapes` that its schemas allow, the `paths` that name it, and the CEL `places` that reach it."""
