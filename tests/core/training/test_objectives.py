"""Text columns, prompts, plugins' own losses, and recipes without a decoder."""

import json
from dataclasses import replace
from typing import ClassVar

import numpy as np
import pytest
import torch
from click.testing import CliRunner

import mrg
from mrg import MrgError
from mrg.cli import main
from mrg.core.registry.discovery import Plugin, installed
from mrg.plugins.decoders.lstm import LstmDecoder
from mrg.sdk import Fused, Fusion, Memory, PromptedDecoder, Shape
from tests.server.conftest import client_of
from tests.support import IMAGE, Workbench, experiment, predictions, read_jsonl, read_rows, write_rows


class Match(Fusion):
    """Pulls the images' mean towards the report's, and offers the report as a memory."""

    reads: ClassVar = {"image": "images", "text": "target.report"}
    gives, losses = ("answer",), ("distance",)

    def __init__(self, setup):
        super().__init__()
        self.linear = torch.nn.Linear(setup.inputs["image"].width, setup.inputs["text"].width)
        self.outputs = {"answer": setup.inputs["text"]}

    def forward(self, memories, labels=None):
        image, text = (memories[slot].pool(*memories[slot].axes).values for slot in ("image", "text"))
        return Fused({"answer": memories["text"]}, {"distance": (self.linear(image) - text).square().mean()})


class Counting(LstmDecoder):
    losses = ("length", "forgotten")

    def __init__(self, setup):
        super().__init__(setup, width=8, heads=2)
        self.length = torch.nn.Parameter(torch.zeros(()))

    def compute_losses(self, memories, targets):
        return {"length": (self.length - targets.mask.sum(1)).abs().mean()}


class Prompted(LstmDecoder, PromptedDecoder):
    seen: ClassVar = []

    def __init__(self, setup, *, wants: tuple[str, ...] = ("images",), trains: bool = True):
        super().__init__(replace(setup, inputs={"prompt.colour": Shape(3, ("token",))}), width=8, heads=2)
        self.requires_grad_(trains)

    @classmethod
    def prompt_inputs_for(cls, options):
        return tuple(options["wants"])

    def prepare_prompt(self, images, texts):
        self.seen.append(texts)
        colours = [np.asarray(image).mean((0, 1)) / 255 for image in images]
        return {"colour": torch.tensor(np.array([[0, 0, 0], *colours]), dtype=torch.float), "ids": torch.arange(2)}

    def start(self, memories, beams):
        assert isinstance(memories["prompt.ids"], Memory) and memories["prompt.ids"].values.shape[1:] == (2, 1)
        return super().start(memories, beams)


@pytest.fixture(autouse=True)
def plugins():
    kinds = {Match: "fusion", Counting: "decoder", Prompted: "decoder"}
    made = [Plugin(kind, c.__name__.lower(), f"{__name__}:{c.__name__}", "", "tests", "1") for c, kind in kinds.items()]
    with installed().including(made):
        yield


@pytest.fixture(scope="module")
def table(phantom, tmp_path_factory):
    """The phantom, with further columns."""
    rows = [
        row
        | {
            "Study Technique": "Portable." if row["label:nodule"] == "1" else "",
            "whole": f"CXR. {row['report']}",
            "blank": "",
        }
        for row in read_rows(phantom)
    ]
    return write_rows(tmp_path_factory.mktemp("table") / "studies.csv", rows)


BRIEF = {"stages.write.epochs": 1, "search.max_tokens": 6, "metrics": ["bleu"]}
MATCHING = {
    "encoders.report.reads": ["prior.report", "target.report"],
    "fusions.match": "match",
    "stages.write.losses": {"match.distance": 1},
}


def reading(column):
    encoder = {"use": "bilstm", "width": 8, "reads": [f"column.{column}"]}
    return {"encoders.extra": encoder, "decoder.reads": ["delta.current", "delta.text", "extra"]}


def test_a_text_column_is_read_in_training_and_at_every_entrance(build, table):
    run, image = build(BRIEF | reading("study_technique"), data=table), read_rows(table)[0]["images"].split("|")[0]
    assert json.loads((run.path / "run.json").read_text())["inputs"][-1] == "column.study_technique"
    assert [draft.as_json() for draft in run.generate_many(table, split="test")] == predictions(run)
    without, told = (run.explain(image, columns=each).as_json() for each in (None, {"study_technique": "Portable."}))
    assert without["explanation"]["words"] != told["explanation"]["words"]
    result = CliRunner().invoke(
        main, ["generate", str(run.path), image, "--text", "Study Technique=Portable.", "--json"]
    )
    assert json.loads(result.stdout) == told
    client = client_of(run)
    with open(image, "rb") as file:  # noqa: PTH123
        answer = client.post("/api/draft", files={"images": file}, data={"columns": "study_technique=Portable."}).json()
    assert answer["explanation"]["words"] == told["explanation"]["words"]
    for columns, message in (
        ({"age": "5"}, "reads no text column 'age'"),
        ({"study_technique": "a" * 20_001}, "limit"),
    ):
        with pytest.raises(MrgError, match=message):
            run.generate(image, columns=columns)


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ("technique", "lacks. Did you mean 'study_technique'"),
        ("Study Technique", "as 'column.study_technique'"),
        ("report", "holds the target"),
        ("label:nodule", "holds the target"),
        ("whole", "holds the study's own report"),
        ("blank", "blank in every training study"),
    ],
)
def test_a_column_that_cannot_serve_is_refused(table, column, message):
    with pytest.raises(MrgError, match=message):
        experiment(table, reading(column))


def test_a_loss_reads_the_target_through_a_text_encoder_and_drafting_never_runs_it(build, phantom, monkeypatch):
    bench = Workbench(experiment(phantom, MATCHING | {"retriever": "history"}))
    labelled, stage = bench.first(3), bench.recipe.stages["write"]
    other = [
        each._replace(sample=replace(each.sample, study=replace(each.sample.study, report="No."))) for each in labelled
    ]
    true, changed = (bench.losses(stage, each) for each in (labelled, other))
    assert true["match.distance"] != changed["match.distance"] and true["decoder.words"] == changed["decoder.words"]
    true["match.distance"].backward()
    assert bench.model.parts["report"].embedding.weight.grad.any()

    run = build(BRIEF | MATCHING)
    monkeypatch.setattr(Match, "forward", lambda *_: pytest.fail("It ran to draft."))
    assert [draft.as_json() for draft in run.generate_many(phantom, split="test")] == predictions(run)
    assert run.explain(read_rows(phantom)[0]["images"].split("|")[0]).draft.report
    with pytest.raises(ValueError, match="not an input of drafting"):
        bench.ensemble.forward(bench.test, ["match"])


@pytest.mark.parametrize("leak", [["target.report"], ["match.answer"], ["pooled"]])
def test_a_decoder_that_depends_on_the_target_is_refused(phantom, leak):
    changes = {"fusions.pooled": {"use": "pool", "reads": ["match.answer"]}, "decoder.reads": ["delta.text", *leak]}
    with pytest.raises(MrgError, match=r"decoder.reads: it depends on 'target.report'"):
        experiment(phantom, MATCHING | changes)


def test_a_decoder_trains_on_losses_of_its_own(build):
    run = build(BRIEF | {"decoder": "counting", "stages.write.losses": {"decoder.length": 1}})
    (epoch,) = (row for row in read_jsonl(run.path / "log.jsonl") if row["event"] == "epoch_end")
    assert (
        epoch["losses"]["decoder.length"] == pytest.approx(6, abs=0.2)
        and run._predictor.ensemble.model.parts["decoder"].length > 0
    )
    with pytest.raises(MrgError, match=r"'decoder.forgotten' is declared"):
        build(BRIEF | {"decoder": "counting", "stages.write.losses": {"decoder.forgotten": 1}})


@pytest.mark.parametrize("trains", [True, False])
def test_a_prompted_decoder_is_given_what_it_declares_and_no_more(build, table, trains):
    decoder = {"use": "prompted", "wants": ["images", "column.study_technique"], "trains": trains}
    stages = {"stages.write": {"losses": {"decoder.words": 1}, "epochs": 1, "augment": 1}} if trains else {}
    options = {"recipe": "baselines/constant", "tiny": {"search.max_tokens": 4, "retriever": None}, "data": table}
    Prompted.seen.clear()
    run = build({"decoder": decoder} | stages, **options)
    assert {(t.indication, t.prior_reports, t.columns["study_technique"]) for t in Prompted.seen} == {
        ("", (), ""),
        ("", (), "Portable."),
    }
    assert [draft.as_json() for draft in mrg.load(run.path).generate_many(table, split="test")] == predictions(run)
    assert run.explain(read_rows(table)[0]["images"].split("|")[0]).as_json()["explanation"]["words"]
    if trains:
        with pytest.raises(MrgError, match="none trains the decoder"):
            build({"decoder": decoder}, **options)
        with pytest.raises(MrgError, match=r"cannot read 'target.report'"):
            build({"decoder": decoder | {"wants": ["target.report"]}} | stages, **options)


CLASSIFIER = {
    "decoder": None,
    "labelers": ["columns"],
    "encoders.image": IMAGE | {"reads": ["images"]},
    "fusions.disease": {"use": "disease", "width": 8},
    "stages.classify": {"losses": {"disease.states": 1}, "epochs": 2, "monitor": "auc"},
}


def test_a_classifier_needs_no_reports_and_gives_aucs_and_checklists(build, phantom, tmp_path):
    rows = [{key: value for key, value in row.items() if key != "report"} for row in read_rows(phantom)]
    options = {"recipe": "baselines/constant", "tiny": CLASSIFIER, "data": write_rows(tmp_path / "labels.csv", rows)}
    run = build(**options)
    aucs = run.metrics["classifier"]
    assert aucs["mean_auc"]["value"] == pytest.approx(np.mean([each["value"] for each in aucs["auc"].values()]))
    assert 0 <= json.loads((run.path / "run.json").read_text())["stages"]["classify"]["validation"]["auc"] <= 1
    assert 'id="aucs"' in (run.path / "report.html").read_text(encoding="utf-8")
    image = rows[0]["images"].split("|")[0]
    printed = CliRunner().invoke(main, ["generate", str(run.path), image, "--explain", str(tmp_path / "page.html")])
    assert f"{run.generate(image).checklist['nodule']:.3f}" in printed.stdout and "nodule" in printed.stdout
    assert "has no decoder" in CliRunner().invoke(main, ["compare", str(run.path), "--out", str(tmp_path / "c")]).stderr

    with pytest.raises(MrgError, match="No study has a report"):
        build({"labelers": ["phrases"]}, **options)
    leaking = write_rows(tmp_path / "leak.csv", [row | {"patient_id": "one"} for row in rows])
    with pytest.raises(MrgError, match="Keep each patient in one split"):
        build(**options | {"data": leaking})
