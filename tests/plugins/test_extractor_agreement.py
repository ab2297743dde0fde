"""Only the training split is used here, so that changes to the lexicon are not fitted to held-out reports."""

from statistics import mean

from benchmarks.extractor_agreement import (
    NAMES,
    Case,
    agreement,
    chexbert_cases,
    mesh_cases,
    micro,
    sides_right,
    stated,
)
from mrg.core.registry.options import make


def test_agreement_counts_uncertain_as_present():
    cases = [Case("Possible edema.", {"edema": set()}), Case("No edema.", {"edema": set()}), Case("A fracture.", {})]
    counts = agreement(cases, stated(make("extractor", "lexicon"), cases), ["edema", "fracture"])
    assert counts["edema"] == (1, 0, 1)
    assert micro(counts.values()).f1 == 0.5


def test_agrees_with_the_mesh_codes(real_data):
    cases = mesh_cases(real_data / "open-i", "train")
    assert len(cases) == 2069
    ours = stated(make("extractor", "lexicon"), cases)
    assert mean(sides_right(cases, ours)) >= 0.93
    assert micro(agreement(cases, ours, NAMES.values()).values()).f1 >= 0.93


def test_agrees_with_chexbert(real_data):
    cases, labeler = chexbert_cases(real_data / "open-i", "train"), make("labeler", "chexpert")
    assert micro(agreement(cases, stated(labeler, cases), labeler.topics[1:]).values()).f1 >= 0.85
