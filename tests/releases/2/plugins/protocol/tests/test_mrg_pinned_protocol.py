import pytest
from mrg.sdk import conformance_cases

from mrg_pinned_protocol.plugin import PinnedProtocol


@pytest.mark.parametrize("case", conformance_cases("protocol", "pinned-protocol"), ids=str)
def test_conforms(case):
    case()


def test_numbers_are_alike():
    assert PinnedProtocol().report("A 1.5cm nodule.") == "a 0 cm nodule"
