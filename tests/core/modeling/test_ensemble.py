"""One run of two members, with averaging, a reward, tuned thresholds and a tuned consensus."""

import json
import shutil

import pytest
import torch
from safetensors.torch import load_file

import mrg
from mrg import MrgError
from mrg.core.building.splits import Splits
from mrg.core.generation.generator import Generator, generate_with_each
from mrg.core.generation.utility import Utility
from mrg.core.modeling.retrieval import RetrievalIndex
from mrg.core.registry.events import Events
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.loading import open_run
from mrg.core.training.checkpoint import Checkpoint
from tests.support import ENSEMBLE, TINY_DELTANET, WITHOUT_PLAN, experiment, predictions, read_rows, write_rows

FILES = ("weights.safetensors", "weights-2.safetensors")


@pytest.fixture(scope="module")
def run(phantom, tmp_path_factory):
    out = tmp_path_factory.mktemp("runs") / "ensemble"
    return mrg.build(WITHOUT_PLAN, phantom, out, overrides=TINY_DELTANET | ENSEMBLE, device="cpu", quiet=True)


@pytest.fixture
def copy(run, tmp_path):
    return shutil.copytree(run.path, tmp_path / "elsewhere")


def record(run):
    return json.loads((run.path / "run.json").read_text())


def split(phantom, name):
    return [row for row in read_rows(phantom) if row["split"] == name]


def test_members_have_their_own_weights_and_share_the_frozen_encoder(run):
    first, second = (load_file(run.path / name) for name in FILES)
    assert second.keys() == {name for name in first if not name.startswith("part-image.")} != first.keys()
    assert not any(torch.equal(first[name], second[name]) for name in second if name.startswith("part-decoder."))
    one, two = run._predictor.ensemble.members
    assert one.parts["image"] is two.parts["image"]
    torch.testing.assert_close(dict(two.state_dict()), second, rtol=0, atol=0)
    assert [member["reward"]["done"] for member in record(run)["other_members"]] == [True]
    assert not list(run.path.glob("checkpoint*"))


def test_a_moved_run_drafts_the_same(run, copy, phantom, tmp_path):
    drafts = mrg.load(copy, device="cpu").generate_many(write_rows(tmp_path / "test.csv", split(phantom, "test")))
    assert [each.as_json() for each in drafts] == predictions(run)
    assert len({row["report"] for row in predictions(run)}) > 1


def test_a_study_alone_gets_the_same_draft_and_an_explanation_of_it(run, phantom):
    expected = {row["study_id"]: row["report"] for row in predictions(run)}
    for row in [row for row in split(phantom, "test") if row["study_id"].endswith("-1")][:2]:
        assert run.generate(row["images"].split("|")[0]).report == expected[row["study_id"]]
    explained = run.explain(row["images"].split("|")[0]).as_json()
    assert explained["report"] == expected[row["study_id"]]
    assert explained["explanation"]["words"] and explained["explanation"]["shown"]


def test_the_search_is_chosen_on_the_validation_split_and_loaded(run, phantom):
    trials, generator = record(run)["tuning"], run._predictor.generator
    assert trials[0]["search"] == {"temperature": 0.5} and generator.search.temperature == 0.5
    assert len(trials) == 3 and trials[0]["score"] > trials[1]["score"] >= trials[2]["score"]
    drafts = [each.report for each in run.generate_many(phantom, split="val")]
    references = [row["report"] for row in split(phantom, "val")]
    reports = open_run(RunFolder(run.path)).training_reports()
    score = Utility(run._predictor.recipe.metrics, reports).score(
        ENSEMBLE["rerankers.mbr"]["consensus"], drafts, references
    )
    assert score == pytest.approx(trials[0]["score"])
    assert sorted(reports) == sorted(row["report"] for row in split(phantom, "train"))


@torch.no_grad()
def test_each_members_thresholds_are_tuned_on_validation_and_the_checklist_is_their_mean(run, phantom):
    ensemble, model, rows = run._predictor.ensemble, run._predictor.ensemble.model, split(phantom, "val")
    samples = Splits(model.recipe, phantom, Events()).val
    present = torch.tensor([[row[f"label:{topic}"] == "1" for topic in model.topics] for row in rows])
    checklists = [output.checklist for output in ensemble.forward(samples, ["disease"])]
    for member, checklist in zip(ensemble.members, checklists, strict=True):
        saved = member.parts["disease"].thresholds.clone()
        member.parts["disease"].calibrate(checklist, present)
        assert (saved != 0.5).any() and torch.equal(saved, member.parts["disease"].thresholds)
    drafted = [list(each.checklist.values()) for each in run.generate_many(phantom, split="val")]
    torch.testing.assert_close(torch.tensor(drafted), sum(checklists) / 2, atol=1e-4, rtol=0)


def test_searches_that_draw_alike_share_their_samples_and_draft_as_they_would_alone(run, phantom, monkeypatch):
    predictor, made = run._predictor, experiment(phantom, ENSEMBLE)
    generator, draws, draw = predictor.generator, [], Generator._hypotheses
    samples = RetrievalIndex(made.data.splits.samples, predictor.bank).with_priors(
        predictor.retriever, made.data.val, 5
    )
    generators = [generator.with_settings({"neighbour_share": s, "borrow": b}) for s in (0, 1) for b in (0, 0.5)]
    alone = [tuple(each.report for batch in own.generate(samples) for each in batch) for own in generators]
    monkeypatch.setattr(
        Generator, "_hypotheses", lambda own, *given: draws.append(own.rerankers[0].borrow) or draw(own, *given)
    )
    (together,) = generate_with_each(generators, samples)
    assert [tuple(each.report for each in batch) for batch in together] == alone
    assert draws == [0, 0.5] and len(set(alone)) > 2


def test_neither_interruptions_nor_the_test_reports_change_the_result(run, build, phantom, tmp_path, monkeypatch):
    """It stops in the middle of the first member's averaging, and of the second's."""
    save, saves = Checkpoint.save, []

    def save_then_stop(self, path):
        save(self, path)
        saves.append(path.stem)
        if len(saves) in (1, 4):
            raise KeyboardInterrupt

    monkeypatch.setattr(Checkpoint, "save", save_then_stop)
    rows = read_rows(phantom)
    last = {row["patient_id"]: row for row in rows if row["split"] == "test"}  # Earlier reports serve as history.
    for row in last.values():
        row["report"] = "Zebra quux."
    options = {"data": write_rows(tmp_path / "spoilt.csv", rows), "out": tmp_path / "run", "resume": True}
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            build(ENSEMBLE, **options)
    resumed = build(ENSEMBLE, **options)
    assert saves == ["checkpoint"] * 3 + ["checkpoint-2"] * 3
    for name in FILES:
        torch.testing.assert_close(load_file(resumed.path / name), load_file(run.path / name), rtol=0, atol=0)
    assert record(resumed)["tuning"] == record(run)["tuning"] and predictions(resumed) == predictions(run)


def test_overwriting_leaves_no_file_of_a_member(copy, build):
    (copy / "checkpoint-2.safetensors").write_bytes(b"")
    build({"metrics": ["bleu"]}, recipe="baselines/constant", tiny={}, out=copy, overwrite=True)
    assert not [*copy.glob("*-2.*"), *copy.glob("training-reports*")]


@pytest.mark.parametrize("name", [FILES[1], "training-reports.json"])
def test_a_missing_file_is_named(copy, phantom, name):
    (copy / name).unlink()
    with pytest.raises(MrgError, match=f"{name} is missing"):
        mrg.load(copy).generate_many(phantom)


def test_members_start_from_the_members_of_another_run(run, phantom):
    members = experiment(phantom, ENSEMBLE | {"ensemble": 3, "init_from": str(run.path)}).members
    for member, name in zip(members, [*FILES, FILES[0]], strict=True):
        assert torch.equal(member.parts["decoder"].w_p.weight, load_file(run.path / name)["part-decoder.w_p.weight"])
