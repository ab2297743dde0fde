"""Fitted retrievers, rerankers and text protocols from another distribution, through whole builds."""

import json
import sys
from dataclasses import replace
from unittest.mock import Mock

import pytest
import torch

import mrg
from mrg import MrgError
from mrg.core.building import build as building
from mrg.core.building.splits import Splits
from mrg.core.evaluation.protocol import make_protocol, versioned
from mrg.core.generation.generator import Generator, _Decoded
from mrg.core.io.yaml import dump
from mrg.core.recipes.loading import load_recipe
from mrg.core.registry.events import Events
from mrg.core.runs.plugin_state import read_state, save_state
from tests.support import Workbench, experiment, predictions

CODE = """
from itertools import islice

import torch
from mrg.sdk import FittedRetriever, Hit, Reranker, Retriever, TextProtocol

SEEN = {"bank": [], "train": [], "scored": []}

class Longest(FittedRetriever):
    k = 1

    def fit(self, bank):
        SEEN["bank"].append(bank)
        return {"lengths": torch.tensor([len(report) for report in bank.reports]) + torch.rand(len(bank.reports))}

    def load_state(self, state):
        self.lengths = state["lengths"]

    def retrieve(self, exams, candidates):
        best = (self.lengths * candidates.eligible(exams)).topk(self.k).indices.tolist()
        return [[Hit(candidates.bank[row]) for row in rows] for rows in best]

class OwnFit(Retriever):
    k = 1

    def fit(self):
        raise AssertionError("The core called it.")

    def retrieve(self, exams, candidates):
        return [[] for _ in exams]

class Unlikeliest(Reranker):
    def fit(self, train):
        SEEN["train"].append(list(islice(train, 5)))
        return {"sign": -1}

    def load_state(self, state):
        self.sign = state["sign"]

    def score(self, study):
        SEEN["scored"].append(study)
        return [self.sign * score for score in study.scores]

class Upper(TextProtocol):
    version = 2

    def report(self, text):
        return " ".join(text.upper().split())

class OldUpper(TextProtocol):
    def report(self, text):
        return "OLD"
"""
PLUGINS = {
    "retriever": {"longest": "Longest", "own-fit": "OwnFit"},
    "reranker": {"unlikeliest": "Unlikeliest"},
    "protocol": {"upper": "Upper", "upper-v1": "OldUpper"},
}
FITTED = {
    "retriever": "longest",
    "reranker": "unlikeliest",
    "labelers": ["columns"],
    "fusions.disease": {"use": "disease", "width": 8},
    "decoder.reads": ["delta.current", "delta.text", "disease"],
    "stages.write": {"losses": {"disease.states": 1}, "epochs": 1, "min_epochs": 0},
    "search": {"max_tokens": 8, "samples": 4, "consensus": {"bleu-1": 1}, "neighbours": 2},
    "metrics": ["bleu"],
}


@pytest.fixture
def acme(install):
    entries = {
        kind: {name: {"target": f"acme:{target}", "summary": "."} for name, target in targets.items()}
        for kind, targets in PLUGINS.items()
    }
    return install("acme", dump({"api": 1, "plugins": entries}), CODE)


def test_both_are_fitted_once_on_the_training_split_and_open_with_the_run(acme, build, phantom, tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(building._Build, "test", Mock(side_effect=KeyboardInterrupt))
        build(FITTED, out=tmp_path / "run")
    (tmp_path / "run" / "prepared.safetensors").unlink()
    run, seen = build(FITTED, out=tmp_path / "run", resume=True, hide_similar=False), sys.modules["acme"].SEEN
    splits = Splits(load_recipe(run.path / "recipe.yaml"), phantom, Events())
    (bank,), (examples,), reports = seen["bank"], seen["train"], [each.study.report for each in splits.train]
    assert bank.reports == reports and len(bank.exams) == len(bank.embeddings) == len(bank.topics) == len(reports)
    for study, reference in examples:
        truth = [each.study for each in splits.train if each.study.indication == study.texts.indication]
        assert reference.report in [each.report for each in truth] and reference.topics.keys() == study.checklist.keys()
        assert len(study.utilities) == len(study.hypotheses) and len(study.memories["image.images"].values) == 1

    drafted = predictions(run)
    assert [row["report"] for row in drafted] == [study.hypotheses[-1] for study in seen["scored"][: len(drafted)]]
    assert any(len(study.hypotheses) > 1 for study in seen["scored"])
    assert {row["priors"][0] for row in drafted} == {bank.exams[reports.index(max(reports, key=len))].id}
    # Opened anew, and without the targets.
    blind = [replace(each, study=replace(each.study, report="", labels={})) for each in splits.test]
    again = mrg.load(run.path, device="cpu")._predictor.predict(blind, blind, Events())
    assert [(each.draft.report, each.shown(False).priors) for each in again] == [
        (r["report"], r["priors"]) for r in drafted
    ]
    assert len(seen["bank"]) == len(seen["train"]) == 1

    (run.path / "fitted" / "reranker.safetensors").write_bytes(b"damaged")
    with pytest.raises(MrgError, match=r"reranker\.safetensors is damaged"):
        mrg.load(run.path, device="cpu")._predictor  # noqa: B018


def test_a_reranker_gets_every_beam_and_its_choice_stands_though_a_neighbour_has_that_report(
    acme, phantom, monkeypatch
):
    bench = Workbench(experiment(phantom, {"retriever": "history", "reranker": "unlikeliest", "search.max_tokens": 4}))
    (reranker := bench.recipe.rerankers["reranker"].make()).load_state({"sign": -1})
    generator, other = Generator(bench.ensemble, bench.recipe.search, [reranker]), bench.train.samples[0]
    sample = replace(bench.test[0], neighbours=((other, 1.0),))
    ((generated,),) = generator.generate([sample])
    assert len(generated.n_best.hypotheses) > 1
    found = [_Decoded("First.", False, -1), _Decoded("Second.", False, -2), _Decoded(other.study.report, True, -3)]
    monkeypatch.setattr(Generator, "_hypotheses", lambda *_: [found])
    ((generated,),) = generator.generate([sample])
    assert (generated.report, generated.truncated) == (other.study.report, True)


@pytest.mark.parametrize(
    ("recipe", "changes", "says"),
    [
        ("deltanet", {"search.beams": 1}, "hypotheses to choose among"),
        ("deltanet", {"search": {"samples": 4, "tune": {"samples": [1, 4]}}}, "hypotheses to choose among"),
        ("baselines/nearest", {}, "a decoder that searches"),
    ],
)
def test_a_reranker_without_a_choice_is_refused(acme, recipe, changes, says):
    with pytest.raises(MrgError, match=f"reranker: it needs {says}"):
        load_recipe(recipe, changes | {"reranker": "unlikeliest"})


def test_a_state_holds_tensors_and_json_only(tmp_path):
    path, weights = tmp_path / "state", torch.ones(2, 3, requires_grad=True)
    save_state({"a": weights, "view": weights.T, "words": ("肝", {"n": None})}, path)
    state = read_state(path, torch.device("cpu"))
    assert torch.equal(state["a"].T, state["view"]) and state["words"] == ["肝", {"n": None}]
    save_state({}, path)
    assert read_state(path, torch.device("cpu")) == {}
    for faulty in (None, {1: 2}, {"model": torch.nn.Linear(1, 1)}, {"nested": [weights]}):
        with pytest.raises(MrgError, match="`fit`"):
            save_state(faulty, path)


def test_a_plain_retrievers_own_fit_is_left_alone(acme, build):
    run = build({"retriever": "own-fit", "metrics": ["bleu"]}, recipe="baselines/last-report", tiny={})
    assert predictions(run) and not (run.path / "fitted" / "retriever.safetensors").exists()


def test_a_protocol_is_named_with_its_version(acme):
    assert [versioned(name) for name in ("upper", "acme:upper-v2", "upper-v1")] == ["upper-v2", "upper-v2", "upper-v1"]
    assert [make_protocol(name, []).reference("a  b") for name in ("upper-v2", "upper-v1")] == ["A B", "OLD"]
    with pytest.raises(MrgError, match=r"No protocol is called 'upper-v3'. acme 1.2 has 'upper-v2'"):
        versioned("upper-v3")


def test_a_run_records_its_protocols_plugin_and_drafts_without_it(acme, build, phantom):
    run = build({"protocol": "upper", "metrics": ["bleu"]}, recipe="baselines/constant", tiny={})
    assert run.metrics["protocol"] == "upper-v2"
    assert run.metrics["protocol_plugin"] == {"name": "acme:upper", "version": "1.2"}
    assert json.loads((run.path / "run.json").read_bytes())["plugins"]["acme:upper"] == "1.2"
    acme()
    opened = mrg.load(run.path, device="cpu")
    assert opened.generate([next(phantom.parent.rglob("*.png"))]).report == predictions(run)[0]["report"]
