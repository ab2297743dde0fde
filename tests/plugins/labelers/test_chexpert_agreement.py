"""Only the development part is used here, so that changes to the rules are not fitted to the held-out part."""

from benchmarks.labeler_agreement import SHARED_WITH_GOLD, Case, agreement, chexbert_cases, gold_cases, micro


def test_agreement_counts_uncertain_as_positive():
    edema = frozenset(["Edema"])
    counts = agreement([Case("Possible edema.", edema), Case("No edema.", edema), Case("A fracture.", frozenset())])
    assert counts["Edema"] == (1, 0, 1)
    assert micro(counts.values()).f1 == 0.5


def test_agrees_with_chexbert(real_data):
    cases = chexbert_cases(real_data / "open-i", "development")
    assert len(cases) == 2069
    assert micro(agreement(cases).values()).f1 >= 0.85


def test_agrees_with_the_gold_standard(real_data):
    cases = gold_cases(real_data / "open-i", "development")
    counts = agreement(cases)
    assert len(cases) == 2069
    assert micro(counts[name] for name in SHARED_WITH_GOLD).f1 >= 0.85
