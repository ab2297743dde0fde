import pytest

from mrg.sdk import conformance_cases


@pytest.mark.parametrize("case", conformance_cases("fusion", "coatt-tags"), ids=str)
def test_the_tags_conform(case):
    case()


@pytest.mark.parametrize("case", conformance_cases("decoder", "coatt"), ids=str)
def test_the_decoder_conforms(case):
    case()
