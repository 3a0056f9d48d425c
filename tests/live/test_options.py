import pytest

from tests.support.paths import ROOT
from tests.support.suites import failures, report_of

pytestmark = pytest.mark.live


def test_a_server_fills_in_the_same_options(vapc, require_binaries):
    require_binaries()
    assert failures(report_of(vapc, ROOT / "tests/testing/options.test.yaml", "--live")) == {}
