import pytest
from click.testing import CliRunner

from vapc.cli.main import main

pytest_plugins = ["pytester"]


@pytest.fixture
def vapc():
    """Runs the command in this process. A traceback fails the test."""

    def run(*arguments, stdin=None):
        return CliRunner().invoke(main, [str(argument) for argument in arguments], input=stdin, catch_exceptions=False)

    return run
