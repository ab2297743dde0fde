import pytest
from mrg.sdk import conformance_cases


@pytest.mark.parametrize("case", conformance_cases("reranker", "pinned-reranker"), ids=str)
def test_conforms(case):
    case()
