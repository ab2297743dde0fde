import pytest

from mrg.plugins.datasets.mimic_official import official_findings


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (" FINDINGS:  Clear\n lungs.\n \n No effusion.\n \n IMPRESSION:  Normal.\n", "Clear lungs. No effusion."),
        (" FINDNGS:  Clear.\n", "Clear."),
        (" PORTABLE AP VIEW:  Clear.\n", "Clear."),
        (" CHEST, TWO VIEWS:  ___.\n \n HISTORY:  Cough.\n", "___."),
        (" CHEST, TWO VIEWS:  Upright.\n \n FINDINGS:  Clear.\n", "Clear."),
        (" FINDINGS:  Clear.\n \n CHEST:\n \n IMPRESSION:  Normal.\n", "Clear."),
        (" FINDINGS:  Clear.\n \n ADDENDUM:  Corrected.\n FINDINGS:  Nodule.\n", "Nodule."),
        (" FINDINGS:  Upright.\n LUNGS:  Clear.\n", "Upright."),
        (" FINDINGS:\n LUNGS:  Clear.\n HEART:  Normal.\n", "LUNGS: Clear."),
        (" FINDINGS:  Clear.  IMPRESSION:  Normal.\n", "Clear. IMPRESSION: Normal."),
        (" FINDINGS:  Clear.\n IMPRESSION:Normal.\n", "Clear. IMPRESSION:Normal."),
        (" FINDINGS AND IMPRESSION:  Clear.\n", ""),
        (" COMPARISON TO CHEST CT:  None.\n \n Clear.\n", ""),
        (" Findings:  Clear.\n", ""),
        ("FINDINGS:  Clear.\n", ""),
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_rules_and_quirks(body, expected, ending):
    assert official_findings(f"   FINAL REPORT\n{body}".replace("\n", ending)) == expected


@pytest.mark.parametrize(("study", "expected"), [("50913680", ""), ("50525523", ""), ("50000001", "Clear.")])
def test_the_excepted_studies_have_none(study, expected):
    assert official_findings("\n FINDINGS:  Clear.\n", study) == expected
