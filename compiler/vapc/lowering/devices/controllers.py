"""The built-in controllers, as a request names them."""

from __future__ import annotations


def controller_users(*controllers: str) -> list[str]:
    """The names under which controllers act, with and without --use-service-account-credentials."""
    return [*(f"system:serviceaccount:kube-system:{name}" for name in controllers), "system:kube-controller-manager"]
