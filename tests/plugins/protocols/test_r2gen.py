import csv

import pytest

from mrg.core.data.loading import load_data
from mrg.core.data.settings import DataSettings
from mrg.core.evaluation.protocol import make_protocol
from mrg.scoring.predictions import read_predictions
from mrg.sdk import MrgError


def test_r2gen_deletes_punctuation_and_list_numbers_and_sets_full_stops_apart():
    report = make_protocol("r2gen", ["any"]).report
    assert report("1. Left-sided 1.5 cm, A/B. 2. Clear.. . (Stable)") == "left-sided 15 cm ab . clear . . stable ."
    assert report("no <unk> . clear .") == "no <unk> . clear ."


def test_r2gen_hides_rare_words_and_cuts_in_references_only():
    protocol = make_protocol("r2gen", ["Lungs clear.", "Lungs clear.", "Lungs."])
    assert (protocol.reference("Lungs clear."), protocol.report("Lungs clear.")) == ("lungs <unk> .", "lungs clear .")
    assert [len(prepare("lungs " * 80).split()) for prepare in (protocol.reference, protocol.report)] == [59, 81]
    with pytest.raises(MrgError, match="'train' split"):
        make_protocol("r2gen", [])


def test_r2gen_prepares_all_published_pairs(real_data):
    studies = load_data(real_data / "open-i" / "r2gen", DataSettings(), images=False).studies
    drafts = read_predictions(real_data / "scored" / "cvt2distilgpt2-predictions.csv")
    protocol = make_protocol("r2gen", [study.report for study in studies if study.split == "train"])
    ours = {s.id: (protocol.reference(s.report), protocol.report(drafts[s.id])) for s in studies if s.split == "test"}
    with (real_data / "scored" / "cvt2distilgpt2-pairs.csv").open(encoding="utf-8") as file:
        assert ours == {row["id"]: (row["reference"], row["prediction"]) for row in csv.DictReader(file)}
    assert len(ours) == 590
