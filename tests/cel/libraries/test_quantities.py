import pytest

from tests.cel.libraries.quantity_cases import STORED
from vapc.cel.quantities import canonical_quantity, parse_quantity


@pytest.mark.parametrize(("written", "stored", "rounded"), STORED)
def test_prints_as_the_server_stores(written, stored, rounded):
    assert canonical_quantity(written) == stored
    assert canonical_quantity(written, round_to_milli=True) == rounded


@pytest.mark.parametrize("text", ["", " 1", "1 Gi", "1GB", "1K", "1e", "1.2.3", "0x10", "\u0661", "1\n", "9" * 5000])
def test_refuses(text):
    with pytest.raises(ValueError, match="quantit"):
        canonical_quantity(text)


def test_compares_without_expanding_an_exponent():
    ascending = [parse_quantity(text) for text in ("-1e999999999", "-1", "0", "1e-999999999", "8Ei", "1e999999999")]
    orders = [[left.compare(right) for right in ascending] for left in ascending]
    assert orders == [[(row > column) - (row < column) for column in range(6)] for row in range(6)]
