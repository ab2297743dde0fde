"""A finding's sentence, anywhere in a report, reaches the target and never the indication. All texts are invented."""

import html
import random
import textwrap

import pytest
from click.testing import CliRunner

from mrg.cli import main
from mrg.core.data.identifiers import default_redactor, redacted_studies
from mrg.core.data.loading import load_data
from mrg.core.data.report_text import split_report, target_text
from mrg.core.data.settings import DataSettings
from mrg.core.text import collapse_spaces
from tests.plugins.splitters.report_layouts import FINDINGS, IN_ADDENDUM, IN_FINDINGS, IN_IMPRESSION
from tests.support import write_rows


@pytest.mark.parametrize(
    ("layouts", "targets"),
    [
        (IN_FINDINGS, ["auto", "findings"]),
        (IN_IMPRESSION, ["both", "impression"]),
        (IN_ADDENDUM, ["auto", "findings", "impression"]),
    ],
    ids=["findings", "impression", "addendum"],
)
def test_awkward_layouts(layouts, targets):
    for layout in layouts:
        for finding in FINDINGS:
            report = layout.replace("@", finding)
            assert finding[:-1] not in split_report(report).get("indication", ""), report
            for target in targets:
                text = target_text(report, target)
                assert finding in text and target_text(text, target) == text, (report, target)


SENTENCES = [
    "There is a LARGE SADDLE EMBOLUS.",
    "Small right pleural effusion.",
    "No pneumothorax.",
    "A 2.2 cm nodule at 10 o'clock.",
    "New fractures of ribs 9/10/11.",
    "Free gas suggests Boerhaave syndrome.",
    "The nodule measures <5 mm.",
]
COLONS = [": ", ":\n", " : "]
ABOVE = [
    (["EXAM", "Procedure", "Examen"], ["CT chest", "XR CHEST 2 VIEWS", ""]),
    (
        ["HISTORY", "Clinical indication", "Reason for exam", "Motivo", "Anamnese", "病史"],
        ["Cough", "Mr. Abbott, 67-year-old man with fever. Evaluate for pneumonia.", "Fall.\nSmoker.", ""],
    ),
    (["TECHNIQUE", "Técnica"], ["PA and lateral.", "Axial images were obtained after 80 mL of intravenous contrast."]),
    (["COMPARISON", "Prior", "Comparaison"], ["None.", "CT of 01/02/2020", "Not available"]),
]
BODY = [
    (["FINDINGS", "Findings", "Résultats", "HALLAZGOS", "Befund", "LUNGS", "Report", None], ["The heart is normal."]),
    (["HEART", "OTHER FINDINGS", "Previous", "Comparison", "Recommendation", None], ["None.", "Unchanged."]),
    (["IMPRESSION", "Conclusion", "Beurteilung", "诊断意见", None], ["As above.", "1. Normal heart.\n2. As above."]),
]
BELOW = [
    (["RECOMMENDATION", "NOTIFICATION"], ["Discussed with Dr. Lindqvist at 10:30.", ""]),
    ([None], ["Electronically signed by Carla Espinoza, MD", "Dictated by Ann Lee on 01/02/2024."]),
    (["ADDENDUM", "Addendum #1", "ADDENDUM:\nIMPRESSION"], ["Called.", ""]),
]


def as_html(text):
    return "".join(f"<p>{html.escape(part).replace(chr(10), '<br>')}</p>\n" for part in text.split("\n\n"))


def as_rtf(text):
    letters = "".join(letter if letter.isascii() else f"\\u{ord(letter)}?" for letter in text)
    return "{\\rtf1\\ansi{\\fonttbl{\\f0 Arial;}}\\f0 " + letters.replace("\n", "\\par\n") + "}"


def generated(chance):
    """Return a report and the finding in it, which stands above, below or between any of its sections."""
    blocks = [each for each in ABOVE if chance.random() < 0.6]
    chance.shuffle(blocks)
    blocks += [each for each in (*BODY, *BELOW) if chance.random() < 0.7]
    if blocks and chance.random() < 0.2:
        blocks.insert(0, blocks.pop())
    texts = []
    for headings, bodies in blocks:
        heading, body = chance.choice(headings), chance.choice(bodies)
        texts.append(f"{heading}{chance.choice(COLONS)}{body or 'None.'}" if heading else body)
    finding, place = chance.choice(SENTENCES), chance.randrange(len(texts) + 1)
    texts.insert(place, finding)
    gap, width = chance.choice(["\n", "\n\n", "\r\n", " ", "  ", ", ", ","]), chance.choice([45, 72, 1000])
    texts = [text if "\n" in text else textwrap.fill(text, width) for text in texts]
    gaps = [chance.choice([gap, " ", "\n", "\n\n"]) if n == place else gap for n in range(len(texts))]
    report = "".join(map(str.__add__, gaps, texts)).lstrip(" ,\r\n")
    return chance.choice([str, str, as_html, as_rtf])(report), finding


def test_a_finding_survives_import_redaction_and_the_target(tmp_path):
    chance = random.Random(0)
    cases = [generated(chance) for _ in range(1000)]
    rows = [{"study_id": f"s{number}", "report": report} for number, (report, _) in enumerate(cases)]
    source, imported = write_rows(tmp_path / "export.csv", rows), tmp_path / "studies.csv"
    assert CliRunner().invoke(main, ["data", "import", str(source), "--out", str(imported)]).exit_code == 0
    studies = load_data(imported, DataSettings(), images=False).studies
    for study, (report, _) in zip(studies, cases, strict=True):  # The whole report scores as a perfect draft.
        assert target_text(study.report, "auto").split() == target_text(report, "auto").split(), report
    redacted = redacted_studies(studies, default_redactor().find_in(studies))
    for study, (report, finding) in zip(redacted, cases, strict=True):
        assert finding in collapse_spaces(study.report), report
        assert finding[:-1] not in collapse_spaces(study.indication), report
    # Leaving every report whole would pass all of the above.
    assert sum("Cough" in each.indication for each in studies) > 0.8 * sum("Cough" in report for report, _ in cases)
    assert sum("Espinoza" in each.report for each in studies) < 0.1 * sum("Espinoza" in report for report, _ in cases)
