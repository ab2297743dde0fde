import json
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

import mrg
from mrg import MrgError
from mrg.core.modeling.tokenizer import FittedTokenizer
from mrg.core.recipes.loading import load_recipe
from mrg.core.registry.events import Events, listens
from tests.support import assembled, predictions, read_rows, vocabulary, write_rows

OLD = Path(__file__).parents[2] / "formats" / "1" / "run"
NEW_WORDS = " Zebra quux 肺."
BRIEF = {"stages.write.epochs": 1, "search.max_tokens": 6, "metrics": ["bleu"]}


@pytest.fixture(scope="module")
def hospital(phantom, tmp_path_factory):
    """Other patients, whose reports have new words."""
    rows = [
        row | {key: f"h-{row[key]}" for key in ("study_id", "patient_id")} | {"report": row["report"] + NEW_WORDS}
        for row in read_rows(phantom)
    ]
    return write_rows(tmp_path_factory.mktemp("hospital") / "studies.csv", rows)


def started(data, changes=None, init_from=OLD, recipe=OLD / "recipe.yaml"):
    """The model, and the warnings."""
    warnings = []

    class Listener:
        @listens
        def message(self, text, warning):
            warnings.extend([text] if warning and str(init_from) in text else [])

    recipe = load_recipe(recipe, {"init_from": str(init_from)} | (changes or {}))
    return assembled(recipe, data, Events(Listener())).model, warnings


def assert_taken(model, run, *names):
    old, new = load_file(run / "weights.safetensors"), model.state_dict()
    keys = [key for key in old if key.startswith(tuple(f"part-{name}." for name in names))]
    assert keys and all(torch.equal(new[key][tuple(map(slice, old[key].shape))], old[key]) for key in keys)


@pytest.mark.parametrize("kind", ["words", "unigram"])
def test_an_extended_vocabulary_keeps_its_ids_and_spells_the_new_words(kind):
    old = vocabulary(kind=kind)
    grown = old.extended(vocabulary([NEW_WORDS], kind=kind))
    assert grown.size > old.size == old.extended(old).size
    assert all(grown.decode([token]) == old.decode([token]) for token in range(old.size))
    assert grown.decode(grown.encode("The heart" + NEW_WORDS)) == "The heart" + NEW_WORDS


def test_every_weight_of_a_released_format_is_taken_and_the_vocabulary_grows(hospital):
    model, warnings = started(hospital)
    assert_taken(model, OLD, *model.parts)
    old, new = FittedTokenizer.load(OLD / "vocabulary.json"), model.vocabulary
    assert new.size > old.size and new.encode("The heart is not enlarged.") == old.encode("The heart is not enlarged.")
    assert new.decode(new.encode(NEW_WORDS)) == NEW_WORDS.strip() and not warnings


def test_a_text_encoder_grows_beside_a_decoder_with_its_own_vocabulary(hospital, tiny_hub):
    decoder = {"use": "hub-lm", "name": tiny_hub["gpt2"]}
    model, _ = started(hospital, {"decoder": decoder, "interpreter": None, "stages.interpret": None})
    assert_taken(model, OLD, "report", "history")


def test_other_sizes_are_refused_together(hospital):
    with pytest.raises(MrgError, match=r"(?s)these sizes differ.*report: .* here, and .* there.*decoder: "):
        started(hospital, {"encoders.report.width": 8, "decoder.width": 16})


def test_a_further_layer_and_other_topics_are_warned_of(hospital):
    labelers = [{"use": "columns", "names": ["nodule", "effusion"]}]
    model, (partly, topics) = started(hospital, {"encoders.history.layers": 2, "labelers": labelers})
    assert "only some of the weights of history." in partly and "topics differ" in topics
    assert_taken(model, OLD, "history", "decoder")


@pytest.mark.parametrize("key", ["study_id", "patient_id"])
def test_testing_on_what_the_other_run_trained_on_is_warned_of(hospital, tmp_path, key):
    trained = next(r for r in map(json.loads, (OLD / "splits.jsonl").read_text().splitlines()) if r["split"] == "train")
    rows = read_rows(hospital)
    row = next(row for row in rows if row["split"] == "test")
    row[key] = trained[key]
    _, (warning,) = started(write_rows(tmp_path / "overlap.csv", rows))
    assert warning.startswith(f"1 validation or test studies, such as '{row['study_id']}'")


def test_a_component_that_was_taken_may_stay_frozen(hospital):
    model, _ = started(hospital, {"stages.write.frozen": ["delta"]})
    assert_taken(model, OLD, "delta")


def test_a_run_that_cannot_be_started_from_is_named(hospital, tmp_path, build):
    with pytest.raises(MrgError, match="is not a run"):
        started(hospital, init_from=tmp_path / "absent")
    with pytest.raises(MrgError, match="no component of"):
        started(hospital, recipe="baselines/constant")
    run = shutil.copytree(OLD, tmp_path / "old")
    with pytest.raises(MrgError, match="cannot begin from itself"):
        build({"init_from": str(run)}, out=run, overwrite=True)
    (run / "weights.safetensors").write_bytes(b"junk")
    with pytest.raises(MrgError, match="incomplete or damaged"):
        started(hospital, init_from=run)
    (run / "run.json").write_text(json.dumps(json.loads((OLD / "run.json").read_text()) | {"finished": False}))
    with pytest.raises(MrgError, match="is not finished"):
        started(hospital, init_from=run)


def test_the_new_run_trains_from_those_weights_and_needs_the_old_run_no_more(deltanet_run, hospital, build, tmp_path):
    source = shutil.copytree(deltanet_run.path, tmp_path / "source")
    run = build(BRIEF | {"init_from": str(source), "stages.write.lr": 1e-4}, data=hospital, seed=1)
    shutil.rmtree(source)
    old, new = (load_file(each.path / "weights.safetensors") for each in (deltanet_run, run))
    key = "part-decoder.w_p.weight"
    assert len(new[key]) > len(old[key]) and 0 < (new[key][: len(old[key])] - old[key]).abs().max() < 0.01
    assert [each.as_json() for each in mrg.load(run.path).generate_many(hospital, split="test")] == predictions(run)
