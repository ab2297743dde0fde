import re
import unicodedata

import pytest

from benchmarks.identifiers import plant
from mrg.core.data.identifiers import Redactor, redacted_studies
from mrg.plugins.deidentifiers.rules import Rules
from mrg.sdk import Study
from tests.plugins.deidentifiers.texts import cases, cleaned
from tests.support import TEXTS


def title_case(text):
    return re.sub(r"(?<![\w'])\w", lambda letter: letter[0].upper(), text.lower())


def decomposed(text):
    return unicodedata.normalize("NFD", text)


@pytest.mark.parametrize("written", [str, str.lower, str.upper, title_case, decomposed])
@pytest.mark.parametrize("name", ["medicine.txt", "identifiers.txt"])
def test_medicine_stays_and_exactly_the_identifiers_go_however_they_are_written(name, written):
    marked = list(map(written, cases(name)))
    results = {line: cleaned(re.sub(r"[\[\]]", "", line))[0] for line in marked}
    assert len(results) > 300
    assert results == {line: re.sub(r"\[[^\]]*\]", "___", line) for line in marked}


def test_a_second_pass_changes_nothing():
    """A draft repeats redacted reports, and is searched again."""
    blanked = [re.sub(r"\[[^\]]*\]", "___", line) for line in cases("identifiers.txt")]
    assert Redactor([Rules()]).texts(blanked) == blanked


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Transferred from Bellevue to White Plains Hospital.", "Transferred from ___ to ___."),
        ("Seen in May. Patient's name: Rose Stone", "Seen in ___. Patient's name: ___"),
        ("Discussed with Tunde\nOkonkwo today.", "Discussed with ___ today."),
        ("F/93, fell. Remitida desde Clínica Teknon.", "F/___, fell. Remitida desde ___."),
        ("Mail a.b [at] example.org.", "Mail ___."),
        ("Dr.\N{NO-BREAK SPACE}Okon\N{SOFT HYPHEN}kwo, ½ the lung.", "Dr.\N{NO-BREAK SPACE}___, ½ the lung."),
    ],
)
def test_capitals_and_spacing_settle_a_cue(text, expected):
    assert cleaned(text) == [expected]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Clear.\nElectronically signed by Carla de la Cruz, M.D. on 2024-02-22 16:40", "Clear."),
        ("Clear.\r\nSigned by Mr. Okafor\r\nAddendum: small effusion.", "Clear.\r\n\nAddendum: small effusion."),
        ("Clear. Dictated by: Okafor, Ada\nSmall effusion.", "Clear. \nSmall effusion."),
        ("肝囊肿。报告医师：李敏 审核医师：欧阳静", "肝囊肿。"),
        ("肝囊肿。报告医师：李敏 补充：肾结石", "肝囊肿。报告医师：___ 补充：肾结石"),
    ],
)
def test_a_line_that_is_only_a_signature_is_removed(text, expected):
    assert cleaned(text) == [expected]


@pytest.mark.parametrize("signature", ["Signed by Dr. Okafor", "Dictated by: Ada Okafor, MD", "read by dr okafor"])
@pytest.mark.parametrize("joint", [" ", ". ", ", ", ": ", " - ", "\n"])
def test_no_finding_is_lost_after_a_signature(signature, joint):
    findings = cases("medicine.txt")[:30] + cases("medicine.txt")[100:150]
    results = [cleaned(f"Clear.\n{signature}{joint}{finding}")[0] for finding in findings]
    assert [finding for finding, result in zip(findings, results, strict=True) if not result.endswith(finding)] == []
    assert not any("okafor" in result.lower() for result in results)


def test_a_name_is_found_wherever_it_stands_once_a_title_or_the_data_gives_it():
    bare = "Lindqvist is away. 张伟明来院复查。See Q7731."
    assert cleaned(bare) == [bare]
    assert (
        cleaned(bare, "Seen by Dr. Lindqvist.", known=["张^伟明", "Q7731"])[0] == "___ is away. ___来院复查。See ___."
    )


@pytest.mark.parametrize(
    ("value", "text", "expected"),
    [
        ("Okonkwo^Tunde", "okonkwo fell. T. OKONKWO's catheter is in.", "___ fell. ___'s catheter is in."),
        ("Müller^Jürgen", decomposed("Müller, Jürgen: Erguss. MULLER fell."), "___: Erguss. ___ fell."),
        ("Mass^John", "John Mass has a mass. MASS, JOHN. Mass is stable.", "___ has a mass. ___. Mass is stable."),
        ("Long^Mary", "Long denies pain. Long segment stenosis.", "___ denies pain. Long segment stenosis."),
        ("Bell^Anna", "Bell fell. Bell palsy, bell-shaped chest.", "___ fell. Bell palsy, bell-shaped chest."),
        ("Baker^Tom", "Baker is in pain. Baker's cyst.", "___ is in pain. Baker's cyst."),
        ("Mass^Frank", "No frank mass. Frank Mass was told.", "No frank mass. ___ was told."),
        ("7654321", "Film 7654321. Platelets 7654321.", "Film ___. Platelets 7654321."),
        ("高峰", "高峰，男。强化高峰延迟。", "___，男。强化高峰延迟。"),
    ],
)
def test_a_value_of_the_record_is_blanked_only_where_it_is_no_medicine(value, text, expected):
    assert cleaned(text, known=[value]) == [expected]


def test_no_value_of_the_record_blanks_medicine():
    names = "Mass Long Bell Small White Stone Baker Douglas Murphy Smith Jones Hill Crohn Boerhaave Marfan Bazo Herz"
    known = [*(f"{name}^Frank" for name in names.split()), "12", "1985", "15230", "T12", "large_effusion", "CA-125"]
    medicine = cases("medicine.txt")
    assert cleaned(*medicine, known=known) == medicine


@pytest.mark.parametrize("name", ["zorander follow up", "zorander_2", "<img src=zorander onerror=1>"])
def test_the_words_of_a_files_name_are_no_names(name):
    assert Redactor([Rules()]).find_in([Study(name, name, indication="Zorander follow up, img src.")]) == {}


def test_another_patients_record_counts_only_where_it_is_quoted_whole():
    def study(number, report, *identifiers):
        return Study(f"s{number}", f"p{number}", report=report, identifiers=identifiers)

    studies = [
        study(1, "Zorander fell. Seen by Dr. Quillon.", "Zorander^Tunde", "4455667"),
        study(2, "Zorander is suspected. Quillon is not."),
        study(3, "Misfiled under Tunde Zorander and 4455667."),
    ]
    results = redacted_studies(studies, Redactor([Rules()]).find_in(studies))
    assert [each.report for each in results] == [
        "___ fell. Seen by Dr. ___.",
        studies[1].report,
        "Misfiled under ___ and ___.",
    ]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_nearly_all_planted_identifiers_are_found(language):
    planted = plant((TEXTS if language == "en" else ["双肺未见异常。"] * 3) * 100, "development", language)
    spans = Redactor([Rules()]).find([each.text for each in planted])
    found = [
        any(own.start <= span.start + 1 and span.end - 1 <= own.end for own in spans.get(number, ()))
        for number, each in enumerate(planted)
        for span in each.spans
    ]
    assert len(found) > 500 and sum(found) > 0.99 * len(found)
