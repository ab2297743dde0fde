from dataclasses import asdict, replace

import pytest

from mrg.core.prediction.finding_warnings import finding_warnings
from mrg.explain.sentences import omitted_findings, rated_sentences
from mrg.sdk import RatedFinding, Sentence
from tests.explain.drafts import drafted


def marks(draft):
    return [
        [kind for each in (sentence, *sentence["findings"]) for kind in each["marks"]]
        for sentence in rated_sentences(draft)
    ]


@pytest.mark.parametrize(("at_chance", "expected"), [((), []), (["cardiomegaly"], ["at-chance"])])
def test_paraphrases_are_marked_alike(at_chance, expected):
    for text in ("The heart size is normal.", "The heart is not enlarged."):
        wording = [Sentence(text=text, confidence=0.9, unknowable=["wording: heart size"] * ("size" in text))]
        draft = drafted(text, {"cardiomegaly": 0.9}, at_chance, sentences=wording)
        assert marks(draft) == [expected]
        assert [each["label"] for each in rated_sentences(draft)[0]["findings"]] == ["no cardiomegaly"]


def test_an_unlikely_finding_and_a_doubtful_sentence_without_one_are_marked():
    texts = {"No pneumothorax.": 0.98, " There is a left nodule.": 0.04, " The patient was restless.": 0.04}
    sentences = [Sentence(text=text, confidence=level, unknowable=[]) for text, level in texts.items()]
    draft = drafted("".join(texts), {"pneumothorax": 0.98, "nodule": 0.04}, sentences=sentences)
    assert marks(draft) == [[], ["unlikely"], ["low-confidence"]]
    assert finding_warnings(draft.findings, sentences, []) == {
        "unlikely": 'More likely wrong than right: left nodule; the sentence "The patient was restless".'
    }


@pytest.mark.parametrize(
    ("findings", "impression"),
    [("The heart is not enlarged.", "Cardiomegaly."), ("There is a right nodule.", "Left nodule.")],
)
def test_both_halves_of_a_contradiction_are_marked(findings, impression):
    sections = {"findings": f"{findings} No pneumothorax.", "impression": impression}
    draft = drafted(" ".join(sections.values()), sections=sections)
    assert marks(draft) == [["contradiction"], [], ["contradiction"]]
    assert [each["section"] for each in rated_sentences(draft)] == ["findings", "findings", "impression"]


def test_a_finding_without_a_span_is_still_listed():
    draft = drafted("There is a nodule. It is round.", {"nodule": 0.3})
    draft = replace(draft, findings=[RatedFinding(**asdict(each) | {"span": None}) for each in draft.findings])
    assert [sentence["text"] for sentence in rated_sentences(draft)] == ["There is a nodule.", " It is round.", ""]
    assert marks(draft) == [[], [], ["unlikely"]]


def test_a_change_is_marked_if_there_is_no_prior():
    text = "The heart is enlarged. The left nodule is smaller than before."
    assert marks(drafted(text)) == [[], []]
    assert marks(drafted(text, warnings={"no-prior": "It compares."})) == [[], ["no-prior"]]


def test_a_finding_that_may_be_missed_is_not_called_wrong():
    draft = drafted("Clear.", omitted=[RatedFinding(name="cyst", probability=0.4, at_chance=True)])
    assert [list(each["marks"]) for each in omitted_findings(draft)] == [["at-chance"]]


def test_a_denial_of_both_sides_does_not_read_as_allowing_one():
    (sentence,) = rated_sentences(drafted("双侧腋下未见肿大淋巴结。"))
    assert [each["label"] for each in sentence["findings"]] == ["no lymphadenopathy (either side)"]


def test_a_finding_in_two_organs_is_labelled_with_each():
    sentences = rated_sentences(drafted("No nodule in the thyroid. A nodule in the left lung. A rib fracture."))
    labels = [each["label"] for sentence in sentences for each in sentence["findings"]]
    assert labels == ["thyroid: no nodule", "lung: left nodule", "fracture"]
