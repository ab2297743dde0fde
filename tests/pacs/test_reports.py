import pytest

from mrg.pacs.reports import is_machine_draft, narrative
from tests.pacs.files import code, dataset, item, report

FINDING, IMPRESSION = item("121071", "Befund", "Clear."), item("121073", "Beurteilung", "Normal.")
DEVICE = dataset(ConceptNameCodeSequence=code("121005"), ConceptCodeSequence=code("121007"))


@pytest.mark.parametrize(
    "items",
    [
        [item("121060", "Anamnese", "Cough."), FINDING, IMPRESSION, item("x", "Billing", "71046")],
        [item("1", "Impression", [item("2", "Text", "Normal.")]), item("1", "Findings", [item("2", "Text", "Clear.")])],
        [item("59776-5", "Befund", [item("2", "Tracking", "7", "HAS OBS CONTEXT"), FINDING, IMPRESSION])],
        [item("1", "Report text", "HISTORY: Cough.\r\nFINDINGS: Clear.\r\nIMPRESSION: Normal.\r\nSigned by Ann Lee")],
        [item("55114-3", "Voruntersuchung", [item("121071", "Finding", "Old.")]), FINDING, IMPRESSION],
    ],
)
def test_findings_and_impression_are_read_from_the_usual_trees(items):
    assert (narrative(report(*items), "auto"), narrative(report(*items), "impression")) == ("Clear. Normal.", "Normal.")


def test_a_text_without_any_heading_is_the_report_but_a_dose_report_is_none():
    text = item("1", "Text", "Clear.")
    assert (narrative(report(text), "findings"), narrative(report(text, title="113701"), "auto")) == ("Clear.", "")


@pytest.mark.parametrize(
    ("file", "machine"),
    [
        (report(FINDING), False),
        (report(FINDING, ManufacturerModelName="mrg-toolkit", VerificationFlag="VERIFIED"), True),
        (report(item("121106", "Comment", "MACHINE DRAFT: not verified."), FINDING), True),
        (report(DEVICE, FINDING), True),
        (report(FINDING, AuthorObserverSequence=[dataset(ObserverType="DEV")]), True),
        (report(DEVICE, FINDING, VerificationFlag="VERIFIED"), False),
    ],
)
def test_a_machines_draft_is_known(file, machine):
    assert is_machine_draft(file) == machine
