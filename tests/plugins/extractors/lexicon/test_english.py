import cProfile
import pstats
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrg.core.findings.contradictions import contradictions
from mrg.testing.phantom import wording
from mrg.testing.phantom.truth import SIZES, patient_visits
from tests.plugins.extractors.lexicon.sentences import EXTRACTOR, differences, sentences_in, unread

SENTENCES = sentences_in("english_sentences.txt")


@pytest.mark.parametrize("sentence", SENTENCES)
def test_sentence(sentence):
    assert differences(EXTRACTOR.extract([sentence])[0], SENTENCES[sentence]) == ([], [])


@pytest.mark.parametrize(
    ("report", "clauses"),
    [
        ("Grade 3 chondromalacia. No fracture.", ["Grade 3 chondromalacia"]),
        ("Joint effusion with pannus.", ["pannus"]),
        ("MRI shows pannus.", ["MRI shows pannus"]),
        ("Pannus on this MRI.", ["Pannus on this MRI"]),
        ("Stable pannus.", ["Stable pannus"]),
        ("Loss of gray-white differentiation. Left frontal lobe mass.", ["Loss of gray-white differentiation"]),
        ("Two views of the chest were obtained. The trachea is midline. No pannus.", []),
        ("The labrum is intact. Follow-up is recommended.", []),
    ],
)
def test_what_may_state_an_unknown_finding_is_unread(report, clauses):
    assert unread(report) == clauses


@pytest.mark.parametrize(
    "report",
    [
        "Kein Pneumothorax.",
        "Pas de pneumothorax.",
        "No hay derrame pleural.",
        "Nincs pneumothorax.",
        "Pnömotoraks izlenmedi.",
        "Пневмоторакса нет.",
    ],
)
def test_another_language_is_unread_and_gets_a_warning(report):
    assert (EXTRACTOR.extract([report]), unread(report)) == ([[]], [report])
    assert "another language" in EXTRACTOR.warnings_for([report])[0]


@pytest.mark.parametrize("report", ["De novo nodule.", "Pneumothorax.", "Sjögren disease with cysts in the lungs."])
def test_terse_or_borrowed_words_are_english(report):
    assert EXTRACTOR.extract([report])[0] and not EXTRACTOR.warnings_for([report])


@pytest.mark.parametrize(
    ("report", "denied"),
    [
        ("The spleen is normal.", {"mass", "splenomegaly"}),
        ("The spleen is normal in size.", {"splenomegaly"}),
        ("The kidney has normal echogenicity.", set()),
        ("The heart is midline.", set()),
        ("The pulmonary outflow is normal.", set()),
    ],
)
def test_normal_denies_no_more_than_it_says(report, denied):
    assert {finding.name for finding in EXTRACTOR.extract([report])[0]} == denied


@pytest.mark.parametrize("seed", range(4))
def test_the_phantom_s_references_state_its_truth(seed):
    """Synthetic reports, each with an impression such as the phantom's hospital writes."""
    names = {"effusion": "pleural effusion", "hernia": "hiatal hernia"} | {
        name: name for name in ("nodule", "cardiomegaly", "fracture")
    }
    for visit in (visit for number in range(150) for visit in patient_visits(number, seed)):
        report = wording.report(visit, Random(f"{seed}/{visit.id}"))
        expected = {(names[topic], None, None, None) for topic in visit.facts & names.keys() - SIZES.keys()}
        for topic, lesion in visit.lesions.items():
            expected.add((names[topic], lesion.side, SIZES[topic][lesion.size], visit.changes.get(topic)))
        impression = " ".join(f"{side or ''} {name}.".strip().capitalize() for name, side, *_ in sorted(expected))
        findings, whole = EXTRACTOR.extract([report, f"{report} {impression}"])
        assert {(f.name, f.side, f.size, f.change) for f in findings if f.stated} == expected, report
        resolved = {(names[topic], lesion.side) for topic, lesion in visit.resolved.items()}
        assert {(f.name, f.side) for f in findings if f.change == "resolved"} == resolved, report
        assert (contradictions(whole, len(report)), unread(report)) == ([], []), report


def calls_to_read(report):
    with cProfile.Profile() as profile:
        EXTRACTOR.extract([report])
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize(
    "piece",
    [
        "no effusion and edema ",
        "effusion ",
        "effusion, ",
        "ground glass ",
        "heart and ",
        "nodule normal ",
        "nodule or ",
        "nodule with ",
        "nodule 5 mm, ",
        "small left and ",
        "stable mediastinum, ",
        "effusion: no ",
        "- effusion\n",
        "nodule. It is solid. ",
        "not ",
        "( ",
    ],
)
def test_work_is_in_proportion_to_a_run_on_report(piece):
    EXTRACTOR.extract(["Loaded."])
    short, long = (calls_to_read(f"The nodule {piece * count} effusion is not seen") for count in (100, 400))
    assert long < 5 * short


WORDS = sorted({word for sentence in SENTENCES for word in sentence.split()} | set(":()?-/|\n\t"))


@given(st.lists(st.sampled_from(WORDS), max_size=15).map(" ".join) | st.text())
def test_spans_lie_within_any_text(report):
    spans = [*(finding.span for finding in EXTRACTOR.extract([report])[0]), *EXTRACTOR.unread(report)]
    assert all(0 <= start < end <= len(report) for start, end in spans)
