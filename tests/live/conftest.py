"""Real API servers. Missing binaries skip a test, unless VAPC_REQUIRE_LIVE=1 makes that a failure.

It never does for a release that `make servers` cannot fetch.
"""

import contextlib
import functools
import os

import pytest

from vapc.live import MissingBinariesError, control_plane, find_binaries
from vapc.releases import DEFAULT, Release


def as_release(release):
    return Release.parse(release) if isinstance(release, str) else release


@pytest.fixture(scope="session")
def require_binaries():
    """For a test whose servers are started by the code under test."""

    def require(release=DEFAULT):
        try:
            find_binaries(as_release(release))
        except MissingBinariesError as error:
            is_required = os.environ.get("VAPC_REQUIRE_LIVE") == "1" and as_release(release).profile.is_on_conda_forge
            give_up = pytest.fail if is_required else pytest.skip
            give_up(f"{error.diagnostics[0].message}; {error.diagnostics[0].hint}")

    return require


@contextlib.contextmanager
def server_starter(require_binaries):
    with contextlib.ExitStack() as running:

        def start(release=DEFAULT, **options):
            require_binaries(release)
            return running.enter_context(control_plane(as_release(release), **options))

        yield start


@pytest.fixture(scope="session")
def server_for(require_binaries):
    """Gives the one shared server of a release. A test must remove the policies that it installs there."""
    with server_starter(require_binaries) as start:
        started = functools.cache(start)
        yield lambda release: started(as_release(release))


@pytest.fixture(scope="session")
def server(server_for):
    """The shared server of the default release."""
    return server_for(DEFAULT)


@pytest.fixture
def fresh_server(require_binaries):
    """Starts servers that end with the test. Takes the arguments of `control_plane`."""
    with server_starter(require_binaries) as start:
        yield start
