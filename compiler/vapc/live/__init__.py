"""A throwaway Kubernetes control plane on loopback, and its answers to requests."""

from vapc.live.answers import Answer
from vapc.live.asking import ask_server
from vapc.live.binaries import MissingBinariesError, find_binaries
from vapc.live.client import Reply
from vapc.live.errors import ServerError, SetUpError
from vapc.live.pool import ServerPool
from vapc.live.server import Server, control_plane

__all__ = [
    "Answer",
    "MissingBinariesError",
    "Reply",
    "Server",
    "ServerError",
    "ServerPool",
    "SetUpError",
    "ask_server",
    "control_plane",
    "find_binaries",
]
