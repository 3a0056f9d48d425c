import os
import signal

import pytest
from click.testing import CliRunner

from vapc.cli.main import main

pytest_plugins = ["pytester"]
# The tests leave the user's cache alone.
os.environ["VAPC_CACHE_DIR"] = ""


@pytest.fixture(autouse=True, scope="session")
def ctrl_c_is_heard():
    """A job in the background starts with SIGINT ignored, and would pass that on to the programs under test."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def vapc():
    """Runs the command in this process. A traceback fails the test."""

    def run(*arguments, stdin=None):
        return CliRunner().invoke(main, [str(argument) for argument in arguments], input=stdin, catch_exceptions=False)

    return run
