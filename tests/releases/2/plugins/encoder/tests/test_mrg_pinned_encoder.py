import pytest
from mrg.sdk import conformance_cases


@pytest.mark.parametrize("case", conformance_cases("encoder", "pinned-encoder"), ids=str)
def test_conforms(case):
    case()
