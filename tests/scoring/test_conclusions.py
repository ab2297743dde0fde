from mrg.scoring.conclusions import conclusions
from mrg.scoring.finding_rows import finding_rows
from mrg.scoring.metric_specs import make_metrics
from mrg.scoring.scorer import Scorer
from mrg.sdk import Study

REPORTS = [f"Film {n}. " + ("Rib fracture." if n % 4 == 0 else "Edema." if n % 2 else "Clear.") for n in range(40)]
STUDIES = [Study(str(n), str(n), report=text) for n, text in enumerate(REPORTS)]


def verdict(metrics):
    return list(map(str, conclusions(metrics)))


def scored(drafts, **options):
    return Scorer(make_metrics(["rouge-l", "errors"]), "default", STUDIES, train=STUDIES).evaluate(drafts, **options)


def test_a_missed_finding_is_named_although_the_scores_look_fine():
    metrics = scored([text if n < 8 else text.replace("Rib fracture", "Clear") for n, text in enumerate(REPORTS)])
    said = verdict(metrics)
    assert said[0] == "The drafts depend on the study, and beat the controls on every main score."
    assert said[-2:] == [
        "It finds 22 of the references' 30 findings (73%), and states 0 that they lack.",
        'It misses most cases of "fracture" (finds 2 of 10).',
    ]
    assert [row.name for row in finding_rows(metrics)] == ["fracture", "edema"]


def test_a_model_that_loses_to_a_control_is_told_so():
    said = verdict(scored(["Nothing to see."] * 40))
    assert said[0] == "This test does not show that the drafts depend on the study."
    assert said[1].startswith("It is clearly worse than one constant report on rouge-l")


def test_scores_on_training_studies_are_not_called_a_test():
    said = verdict(scored(REPORTS) | {"split": "train"})
    assert said[0].startswith("These are training studies.") and "test" not in " ".join(said).lower()


def test_a_lead_that_comes_from_near_duplicates_is_pointed_out():
    metrics = scored(REPORTS[:20] + [REPORTS[1]] * 20, near_duplicates=set(map(str, range(20))))
    rest = metrics["without_near_duplicates"]
    assert rest["studies"] == 20 and rest["scores"]["rouge-l"]["high"] < metrics["scores"]["rouge-l"]["value"]
    assert any(
        "training image: 20. Without them, it loses a clear lead on rouge-l" in text for text in verdict(metrics)
    )
    assert "no longer clearly beats one constant report on rouge-l" in metrics["warnings"][-1]


def test_a_finding_on_the_wrong_side_is_not_passed_as_found():
    studies = [Study(str(n), str(n), report=f"{side} effusion.") for n, side in enumerate(["Left", "Right"] * 3)]
    metrics = Scorer(make_metrics(["errors"]), "default", studies, train=studies).evaluate(["Left effusion."] * 6)
    assert "Of those that it finds, it gives 3 the wrong side." in verdict(metrics)
