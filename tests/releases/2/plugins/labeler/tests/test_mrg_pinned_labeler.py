import pytest
from mrg.sdk import State, conformance_cases

from mrg_pinned_labeler.plugin import PinnedLabeler


@pytest.mark.parametrize("case", conformance_cases("labeler", "pinned-labeler"), ids=str)
def test_conforms(case):
    case()


@pytest.mark.parametrize(
    ("report", "state"),
    [
        ("No effusion. There is a 1.5 cm nodule.", State.POSITIVE),
        ("No 1.5 cm nodule is seen.", State.NEGATIVE),
        ("No nodule on the left. Possible nodule on the right.", State.UNCERTAIN),
        ("The heart is normal.", State.UNMENTIONED),
    ],
)
def test_each_state_is_read(report, state):
    labeler = PinnedLabeler(keywords=("nodule",))
    assert labeler.label([report]).tolist() == [[state]]
