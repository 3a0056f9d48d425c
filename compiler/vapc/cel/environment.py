"""What an expression is checked against, and what it is evaluated with."""

from __future__ import annotations

from collections.abc import Mapping

from vapc.cel.types import Type
from vapc.cel.values import Value
from vapc.releases import Release

Activation = Mapping[str, Value]

EXPRESSION_COST_LIMIT = 1_000_000


class Environment:
    """What an expression may use. A variable's name may have dots, as `authorizer.requestResource` does.

    Programs are cached for each Environment object, so keep it and do not change it.
    """

    __slots__ = ("name", "patch_types", "release", "variables")

    def __init__(
        self, release: Release, variables: Mapping[str, Type], patch_types: bool = False, name: str = ""
    ) -> None:
        self.name = name
        """What tells it from all others in any run, if its programs may be kept for later runs."""
        self.release = release
        self.variables = variables
        self.patch_types = patch_types
        """Whether it may use `Object{}`, `JSONPatch{}` and `jsonpatch.escapeKey`, as a mutation may."""


class Meter:
    """The cost spent so far. Each evaluation adds its own, whether it succeeds or fails."""

    __slots__ = ("spent",)

    def __init__(self) -> None:
        self.spent = 0
