import textwrap
from dataclasses import astuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrg.plugins.datasets.mimic_sections import Sections, parse_sections


@pytest.mark.parametrize(
    ("report", "expected"),
    [
        (" INDICATION: c\n REASON FOR EXAMINATION: b\n CLINICAL HISTORY: a", Sections(history="a b c")),
        (" HISTORY: Cough.\n \n INDICATION: Cough.", Sections(history="Cough.")),
        (" FINDINGS AND IMPRESSION: Clear.\n NOTIFICATION: Told.", Sections(impression="Clear.")),
        (" Findings: Clear.\r\n CONCLUSION: Normal.\r\n RECOMMENDATION(S): CT.", Sections("Clear.", "Normal.")),
        (" FINDINGS:\n \n LUNGS: Clear.\n \n Heart: ___ size.", Sections("LUNGS: Clear. Heart: ___ size.")),
        (" FINDINGS: These\n findings: none.", Sections("These findings: none.")),
        (
            " WET READ: x\n IMPRESSION: Early.\n ____________\n   FINAL REPORT\n IMPRESSION: Late.",
            Sections("", "Late."),
        ),
        (" IMPRESSION: Clear.\n ______________\n Signed ___", Sections(impression="Clear.")),
        (" PORTABLE CHEST FINDINGS: Clear.", Sections("Clear.")),
        ("The lungs are clear.", Sections()),
        (" CHEST, TWO VIEWS:  Effusion.\n \n IMPRESSION:  Small.", Sections("Effusion.", "Small.")),
        (" HISTORY: Pain.\n \n PA AND LATERAL VIEWS OF THE CHEST:  Opacity.", Sections("Opacity.", "", "Pain.")),
        (" PORTABLE CHEST:  ___\n \n FINDINGS:  Clear.", Sections("Clear.")),
        (" FINDINGS:  Clear.\n \n CHEST, PA LATERAL:\n \n HISTORY: Pain.", Sections("Clear.", "", "Pain.")),
        (" FINDINGS:  Clear.\n \n REFERENCE EXAM:  ___.\n \n COMMENT:  Called.", Sections("Clear.")),
        (" FINDINGS:  Clear.\n \n COMPARISON EXAM:  ___.\n \n IMPRESION:  Normal.", Sections("Clear.", "Normal.")),
        (" FINIDNGS:  Clear.\n \n SIGNED OUT BY:  ___", Sections("Clear.")),
        (" FINDINGS:\n \n FINDINGS/ IMPRESSION:  Edema.\n Note: mild.", Sections("", "Edema. Note: mild.")),
        (" IMPRESSION:\n AP CHEST: Edema.", Sections("", "AP CHEST: Edema.")),
        (" PFI: Edema.\n \n IDICATION: Pain.", Sections(history="Pain.")),
        (" FINDINGS: Clear.\n \n ABDOMEN:  Free air.", Sections("Clear. ABDOMEN: Free air.")),
        (" FINDINGS: Mass.\n IMPRESSION: New.\n FINDINGS: Clear.", Sections("Mass. Clear.", "New.")),
        (" FINDINGS:\n COMPARISON: None.\n \n Mass.", Sections("Mass.")),
        (" FINDINGS: Clear.\n ADDENDUM: Mass.\n IMPRESSION: Normal.", Sections("Clear.", "Normal.", "", "Mass.")),
    ],
)
def test_examples(report, expected):
    assert parse_sections(report) == expected


@pytest.mark.parametrize(
    ("report", "study", "expected"),
    [
        (" HISTORY: Line.\n \n COMPARISON: ___.\n \n In SVC.\n \n Clear.", "", Sections("In SVC. Clear.", "", "Line.")),
        (" INDICATION: \n \n Clear.\n \n IMPRESSION:", "", Sections("Clear.")),
        (" FINAL REPORT\n CHEST\n \n Clear.", "", Sections("Clear.")),
        (" COMPARISON: None.", "", Sections()),
        (" HISTORY: Pain.\n \n Clear.\n \n IMPRESSION: Normal.", "", Sections("", "Normal.", "Pain.")),
        (" HISTORY: Pain.\n \n INDICATION: Clear.", "57936451", Sections("Clear.", "", "Pain.")),
        (" HISTORY: Pain.".ljust(59) + "Clear.", "50196495", Sections("Clear.")),
        (" COMPARISON: None.\n \n Not read.", "58235663", Sections()),
    ],
)
def test_the_last_paragraph_and_the_exceptions_stand_in_only_when_asked(report, study, expected):
    assert parse_sections(report, study, last_paragraph=True) == expected
    assert not parse_sections(report, study).findings


@pytest.mark.parametrize(
    "layout",
    [
        "{}\n ADDENDUM: Mass.",
        "{}\n Addendum: Mass.",
        "{}\n ADDENDUM:\n IMPRESSION: Mass.",
        "{}\n ADDENDUM IMPRESSION: Mass.",
        "{}\n ______________\n   FINAL ADDENDUM\n COMPARISON: CT.\n \n FINDINGS: Mass.",
        "{}\n ADDENDUM\n COMPARISON: CT.\n \n Mass.",
        "   FINAL ADDENDUM\n ADDENDUM: Mass.\n ______________\n WET READ: x\n IMPRESSION: y\n   FINAL REPORT\n{}",
        " ADDENDUM:\n IMPRESSION: Mass.\n{}",
    ],
)
def test_an_addendum_is_kept_and_replaces_nothing(layout):
    report = layout.format(" HISTORY: Pain.\n FINDINGS: Clear.\n IMPRESSION: Normal.")
    assert parse_sections(report) == Sections("Clear.", "Normal.", "Pain.", "Mass.")


@pytest.mark.parametrize("between", ["\n \n ", "\n PA AND LATERAL CHEST: ", " FINDINGS: ", "\n Impression: "])
def test_the_report_never_passes_for_history(between):
    assert parse_sections(f" INDICATION: Cough.{between}Large effusion.").history == "Cough."


WORDS = st.sampled_from(["No", "effusion.", "___", "PA", "3:15", "1.", "findings", "history", "x-ray,", "(left)"])
BODY = st.lists(WORDS, min_size=1, max_size=40).map(" ".join)
HEADERS = ["FINDINGS", "IMPRESSION", "HISTORY", "INDICATION", "COMPARISON", "TECHNIQUE", "RECOMMENDATION(S)"]


@given(st.dictionaries(st.sampled_from(HEADERS), BODY), st.sampled_from(["\n", "\r\n"]), st.sampled_from([" ", "\n"]))
def test_sections_survive_any_order_and_wrapping(bodies, newline, gap):
    lines = ["      FINAL REPORT"]
    for header, body in bodies.items():
        for paragraph in f"{header}:{gap}{body}".split("\n"):
            lines += [f" {line}" for line in textwrap.wrap(paragraph, 78, break_on_hyphens=False)]
        lines.append(" ")
    history = " ".join(dict.fromkeys(bodies[header] for header in ("HISTORY", "INDICATION") if header in bodies))
    expected = Sections(bodies.get("FINDINGS", ""), bodies.get("IMPRESSION", ""), history)
    assert parse_sections(newline.join(lines)) == expected


@given(st.lists(st.text(max_size=8) | st.sampled_from([*HEADERS, ":", "\n", "\n ", "FINAL REPORT", "_" * 12])))
def test_any_text_gives_unwrapped_pieces_of_itself(pieces):
    report = "".join(pieces)
    for section in astuple(parse_sections(report)):
        assert section == " ".join(section.split())
        assert all(word in report for word in section.split())
