import json

import pytest

from mrg.core.findings.topics import FindingTopics
from mrg.core.recipes.loading import load_recipe
from mrg.sdk import MrgError, State, Study

ENGLISH = ["There is a nodule in the left lung.", "The right lung holds a nodule.", "The heart is enlarged.", "Normal."]
GERMAN = ["Der Schatten ist im linken Oberlappen zu sehen.", "Das Herz ist nicht vergrößert und die Lunge ist frei."]


def fitted(reports, **options):
    topics = FindingTopics(**options)
    topics.fit([Study(str(number), str(number), report=report) for number, report in enumerate(reports)])
    return topics


def test_topics_are_findings_and_their_details_and_no_wording():
    topics = fitted(ENGLISH * 5)
    assert topics.topics == ("cardiomegaly", "nodule", "nodule: left", "nodule: right")
    assert (topics.wording, topics.rare, topics.coverage.unread) == ((), (), 0)
    assert fitted(ENGLISH * 5, count=2).topics == ("cardiomegaly", "nodule")


def test_a_paraphrase_has_the_same_labels_and_a_narrow_denial_only_its_own():
    rows = fitted(ENGLISH * 5).label(["Cardiomegaly. Possible left pulmonary nodule.", "No nodule on the right."])
    assert rows.tolist() == [
        [State.POSITIVE, State.UNCERTAIN, State.UNCERTAIN, State.UNMENTIONED],
        [State.UNMENTIONED, State.UNMENTIONED, State.UNMENTIONED, State.NEGATIVE],
    ]


def test_wording_stands_in_for_what_cannot_be_read_but_never_one_patients():
    topics = fitted([*GERMAN * 5, *["Herr Quarrington ist hier und hat Husten."] * 2])
    assert topics.coverage.misses_much and topics.wording
    assert all(topic.startswith("wording: ") for topic in topics.topics)
    assert topics.stated(GERMAN).any(1).all()
    assert "quarrington" not in json.dumps(topics.as_record()).lower() + str(topics.coverage)
    assert "schatten" in str(topics.coverage)


def test_the_record_restores_the_topics():
    topics, restored = fitted([*ENGLISH * 5, *["Large pneumothorax."] * 2]), FindingTopics()
    record = json.loads(json.dumps(topics.as_record()))
    restored.restore(record["topics"], record["wording"], record["rare"])
    assert (restored.topics, restored.rare) == (topics.topics, ("pneumothorax",))
    assert record["cases"] == {"nodule": 10, "cardiomegaly": 5, "pneumothorax": 2}


def test_a_labeler_serves_as_the_extractor_of_a_recipes_labelers():
    recipe = load_recipe(
        "three-module", {"extractor": {"use": "terms", "topics": {"Schatten": ["schatten"]}, "negations": ["nicht"]}}
    )
    labeler = recipe.labelers[0].make()
    labeler.fit([Study(str(number), str(number), report=report) for number, report in enumerate(GERMAN * 5)])
    assert labeler.topics == ("Schatten",)
    assert recipe.as_tree()["labelers"][0]["extractor"] is None


def test_a_labeler_that_needs_training_data_cannot():
    with pytest.raises(MrgError, match="takes its topics from data"):
        FindingTopics(extractor="phrases")


def test_each_lesion_has_its_own_details_and_changes_can_be_left_out():
    texts = ["A calcified left nodule. A spiculated right nodule.", "A calcified right nodule is new.", "Clear lungs."]
    texts += ["A spiculated left nodule. A calcified right nodule.", "A calcified left nodule."]
    studies = [Study(str(n), str(n), report=text) for n, text in enumerate(texts * 3)]
    with_changes, without = FindingTopics(), FindingTopics(changes=False)
    for topics in (with_changes, without):
        topics.fit(studies)
    stated = dict(zip(without.topics, without.stated(texts[:1])[0], strict=True))
    assert stated["nodule: left, calcified"] and not stated["nodule: right, calcified"]
    assert "nodule: new" in with_changes.topics and not any("new" in topic for topic in without.topics)
