import pytest
from mrg.sdk import conformance_cases

from mrg_pinned_deidentifier.plugin import PinnedDeidentifier


@pytest.mark.parametrize("case", conformance_cases("deidentifier", "pinned-deidentifier"), ids=str)
def test_conforms(case):
    case()


def test_a_record_number_is_found_and_a_size_is_not():
    ((found,),) = PinnedDeidentifier().find(["Case 00481516: 12 mm."], (), ())
    assert (found.start, found.end) == (5, 13)
