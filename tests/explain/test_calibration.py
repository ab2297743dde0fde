import pytest

from mrg.explain.calibration import calibration
from tests.explain.drafts import case


def test_stated_and_denied_findings_are_binned_apart():
    references = ["A left nodule.", "A left nodule.", "A right nodule.", "Clear."]
    cases = [case("A left nodule. No pneumothorax.", each, {"nodule": 0.8, "pneumothorax": 1}) for each in references]
    cases.append(case("A nodule.", "Clear.", {"nodule": 0.1}))
    stated, denied = (calibration(cases, stated=stated) for stated in (True, False))
    assert stated.bins == [(1, 0.1, 0), (4, 0.8, 0.5)] and stated.error == pytest.approx((0.1 + 4 * 0.3) / 5)
    assert denied.bins == [(4, 1, 1)] and denied.error == 0


def test_a_run_without_probabilities_has_none():
    assert calibration([case("A nodule.", "A nodule.")], stated=True) is None
