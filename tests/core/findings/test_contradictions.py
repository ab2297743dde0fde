import pytest

from mrg.core.findings.contradictions import contradictions
from mrg.core.findings.reading import fitted_extractor
from mrg.core.generation.reranking import contradictions_in


def count(findings, impression=""):
    (read,) = fitted_extractor().extract([f"{findings} {impression}"])
    return len(contradictions(read, len(findings) if impression else None))


@pytest.mark.parametrize(
    "sections",
    [
        ("The heart is not enlarged.", "Cardiomegaly."),
        ("The heart size is normal. There is cardiomegaly.",),
        ("The heart is enlarged. The heart is not enlarged.",),
        ("There is a 1.5 cm nodule in the right lung.", "Left nodule."),
        ("The lungs are clear.", "Left nodule."),
        ("There is no lung nodule.", "Left nodule."),
        ("The left effusion has resolved.", "Left effusion."),
        ("A small left pleural effusion is present.", "Large left effusion."),
        ("The right nodule is larger.", "Smaller right nodule."),
        ("No pneumothorax. Small left apical pneumothorax.",),
    ],
)
def test_a_contradiction_is_found(sections):
    assert count(*sections) == 1


@pytest.mark.parametrize(
    "sections",
    [
        ("There is a nodule in the right lung. There is a nodule in the left lung.", "Left nodule."),
        ("There is a nodule in the right lung. There is a nodule in the left lung.", "Bilateral nodules."),
        ("There is a nodule in the right lung. There is a nodule in the left lung.",),
        ("No right pleural effusion. Small left pleural effusion.", "Left effusion."),
        ("No large effusion. Small left effusion.",),
        ("No definite effusion.", "Possible effusion."),
        ("A nodule in the left lung. No other nodule.",),
        ("The left nodule has resolved. There is a new left nodule.",),
        ("Unchanged left nodule. No new nodule.",),
        ("Old rib fracture. No acute fracture.",),
        ("The lungs are clear.", "Cardiomegaly."),
    ],
)
def test_two_lesions_or_a_narrow_denial_are_none(sections):
    assert count(*sections) == 0


@pytest.mark.parametrize(
    ("report", "conflicts"),
    [
        ("左侧乳腺切除术后。双侧乳腺腺体结构稍紊乱。", True),
        ("双侧乳腺Ca根治术后，于右侧乳腺可见一低回声结节。", True),
        ("左侧乳腺切除术后。右侧乳腺腺体结构稍紊乱。", False),
        ("左侧乳腺肿物切除术后，双侧乳腺腺体结构稍紊乱。", False),
        ("左乳切除术后，左乳术区胸壁可见一低回声结节。", False),
    ],
)
def test_a_breast_that_was_removed_whole_cannot_be_described(report, conflicts):
    assert bool(contradictions_in(report, fitted_extractor(), None)) is conflicts
