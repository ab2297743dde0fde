import pytest

from mrg.sdk import Finding, compare_findings, is_supported


def nodule(**details):
    return Finding(name="nodule", **details)


@pytest.mark.parametrize(
    ("draft", "reference", "errors"),
    [
        ([nodule()], [nodule(side="left", size="8 mm", change="new")], ()),
        ([nodule(state="uncertain")], [nodule()], ()),
        ([nodule(state="absent")], [nodule()], ("missed",)),
        ([nodule()], [], ("invented",)),
        ([nodule(side="right")], [nodule(side="left")], ("wrong-side",)),
        ([nodule(side="bilateral")], [nodule(side="left")], ("wrong-side",)),
        ([nodule(side="bilateral")], [nodule(side="left"), nodule(side="right")], ()),
        ([nodule(size="1.5 cm")], [nodule(size="16 x 9 mm")], ()),
        ([nodule(size="3 mm")], [nodule(size="5 mm")], ()),
        ([nodule(size="2.2 cm")], [nodule(size="3.0 cm")], ("wrong-size",)),
        ([nodule(size="small")], [nodule(size="large")], ("wrong-size",)),
        ([nodule(size="small")], [nodule(size="3 cm")], ()),
        ([nodule(change="worse")], [nodule(change="larger")], ()),
        ([nodule(change="new", side="left")], [nodule(change="smaller", side="right")], ("wrong-side", "wrong-change")),
    ],
)
def test_the_errors_of_a_finding(draft, reference, errors):
    assert [outcome.errors for outcome in compare_findings(draft, reference)] == [errors]


def test_what_neither_states_has_no_outcome():
    assert compare_findings([nodule(state="absent")], []) == []


@pytest.mark.parametrize(
    ("finding", "supported"),
    [
        (nodule(), True),
        (nodule(side="left", size="1 cm"), True),
        (nodule(side="left", size="3 cm"), False),
        (nodule(side="right", size="3 cm", change="new"), True),
        (nodule(side="right", change="smaller"), False),
        (nodule(side="bilateral"), True),
        (Finding(name="mass"), False),
        (Finding(name="mass", state="absent"), True),
        (nodule(state="absent"), False),
        (nodule(state="absent", attributes=("calcified",)), True),
    ],
)
def test_one_finding_is_set_against_each_lesion_of_the_reference(finding, supported):
    reference = [nodule(side="left", size="1 cm"), nodule(side="right", size="3 cm", change="new")]
    assert is_supported(finding, reference) is supported
