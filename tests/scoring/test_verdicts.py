from mrg.scoring.judging import weak_evidence
from mrg.scoring.verdicts import Kind


def test_facts_are_listed_and_counted_and_a_name_stays_text():
    assert str(Kind.BEHIND(score="{score}", systems=["a", "{0}"])) == "On {score}, it is clearly worse than a, {0}."
    assert str(Kind.BETTER(control=Kind.CONSTANT(), scores=["a", "b", "c"])).endswith("constant report on a, b and c.")
    assert "only 1 patient," in str(Kind.FEW_PATIENTS(patients=1))
    assert "only 2 patients," in str(Kind.FEW_PATIENTS(patients=2))


def test_a_warning_says_when_it_holds_for_one_seed_only():
    empty = Kind.EMPTY_DRAFTS(empty=1, studies=2)
    assert list(weak_evidence([["a", ""], ["", "b"]], ["a", "b"], 30)) == [empty]
    assert list(weak_evidence([["a", ""], ["a", "b"]], ["a", "b"], 30)) == [Kind.IN_ONE_SEED(verdict=empty)]
