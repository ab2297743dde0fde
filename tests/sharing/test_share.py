import json
import os
import shutil

import pytest
import torch
from safetensors.torch import load_file

import mrg
from mrg.core.evaluation.protocol import prepare
from mrg.core.modeling.tokenizer import FittedTokenizer
from mrg.core.registry.discovery import Plugin, installed
from mrg.core.registry.options import make
from mrg.core.runs.download import recipe_problems
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.saved_recipe import Absent, saved_recipe
from mrg.core.runs.shared import is_path
from mrg.core.runs.upgrade.record import FORMAT
from mrg.plugins.retrievers.priors import Similar
from mrg.sdk import FittedRetriever, Reranker
from mrg.sharing import share
from mrg.sharing.validation import repeats
from tests.support import IMAGE, as_format, forget_checksums, read_rows, write_rows


def content(folder):
    """All text. Of tensors that is the header, as their numbers spell any three bytes by chance."""
    files = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    return b"".join(
        raw[: 8 + int.from_bytes(raw[:8], "little")] if path.suffix == ".safetensors" else raw
        for path, raw in files.items()
    )


def record(folder):
    return json.loads((folder / "run.json").read_bytes())


def test_nothing_of_a_patient_or_of_this_machine_is_in_any_file(sharing):
    names = ["README.md", "recipe.yaml", "run.json", "vocabulary.json", "weights-2.safetensors", "weights.safetensors"]
    assert sorted(path.name for path in sharing.out.iterdir()) == names
    row = next(row for row in sharing.rows if row["split"] == "train")
    original, shared = content(sharing.run), content(sharing.out)
    for secret in ("quillfeather", "龘", "Erdheim", "StMarys", "part-finder", row["patient_id"], row["report"][:40]):
        assert secret.encode() in original and secret.encode() not in shared, secret
    assert b"Kerley" in shared and "肺".encode() in shared
    assert "withheld topic 1" in record(sharing.out)["topics"] and "nodule" in record(sharing.out)["topics"]


def test_each_remaining_token_keeps_its_own_weights(sharing):
    old, new = (FittedTokenizer.load(each / "vocabulary.json").pieces() for each in (sharing.run, sharing.out))
    assert len(old) - len(new) == sharing.result["tokens"]["removed"] > 0
    rows = [old.index(piece) for piece in new]
    for file in ("weights.safetensors", "weights-2.safetensors"):
        before, after = (load_file(each / file) for each in (sharing.run, sharing.out))
        for name, tensor in after.items():
            by_token = name.endswith(("embedding.weight", "embedding.table", "w_p.weight"))
            assert torch.equal(tensor, before[name][rows] if by_token else before[name]), name


def test_the_copy_drafts_from_history_alone_and_scores_what_was_reported(sharing):
    drafts = list(mrg.load(sharing.out, device="cpu").generate_many(sharing.data, split="val"))
    rows = {row["study_id"]: row for row in sharing.rows}
    pairs = [(rows[draft.study_id], rows[prior]) for draft in drafts for prior in draft.priors]
    assert pairs and all(study["patient_id"] == prior["patient_id"] for study, prior in pairs)
    bleu = make("metric", "bleu")
    texts = [prepare(each.report) for each in drafts], [prepare(rows[each.study_id]["report"]) for each in drafts]
    scores = sharing.result["validation"]["scores"]["bleu-1"]
    assert scores["shared"]["value"] == pytest.approx(bleu.reduce(bleu.statistics(*texts))["bleu-1"])
    assert scores["change"]["value"] == pytest.approx(scores["shared"]["value"] - scores["original"]["value"])
    assert sharing.result["memorisation"]["train"]["studies"] > 0


def test_the_card_marks_the_originals_scores_and_keeps_text_as_text(sharing):
    card = (sharing.out / "README.md").read_text(encoding="utf-8")
    tested = json.loads((sharing.run / "metrics.json").read_bytes())["scores"]["bleu-1"]["value"]
    assert f"| bleu-1 | {tested:.3f} (" in card.partition("## Test scores of the original run")[2]
    assert "&lt;b&gt;old\\|break" in card and "<b>" not in card
    assert all(words in card for words in ("SYNTHETIC", "can memorise", "One constant report", "Similar cases"))


def test_the_run_and_its_card_name_the_cohort(sharing):
    record, metrics = (json.loads((sharing.run / name).read_bytes()) for name in ("run.json", "metrics.json"))
    assert record["data"]["cohort"] == metrics["cohort"] == "Phantom, a <i>few</i>"
    for page in sharing.run / "report.html", sharing.out / "README.md":
        assert "Cohort: Phantom, a &lt;i&gt;few&lt;/i&gt;." in page.read_text(encoding="utf-8")


@pytest.mark.skipif(os.name != "posix", reason="Windows has no permission bits.")
def test_the_copy_has_ordinary_permissions_and_the_run_does_not(sharing, tmp_path):
    (tmp_path / "file").touch()
    assert {path.stat().st_mode for path in sharing.out.iterdir()} == {(tmp_path / "file").stat().st_mode}
    written = [path for path in sharing.run.rglob("[!.]*") if path.is_file() and path.name != "notes.txt"]
    assert not [path for path in (sharing.run, *written) if path.stat().st_mode & 0o077]


def test_a_damaged_copy_is_refused(sharing, tmp_path):
    weights = shutil.copytree(sharing.out, tmp_path / "run") / "weights.safetensors"
    weights.write_bytes(weights.read_bytes()[:-64] + bytes(64))
    with pytest.raises(mrg.MrgError, match=r"weights\.safetensors is damaged"):
        mrg.load(tmp_path / "run").generate(sharing.rows[0]["images"].split("|")[0])


def test_what_needs_the_missing_parts_says_so(sharing, command, tmp_path):
    unsplit = write_rows(tmp_path / "all.csv", [{k: v for k, v in row.items() if k != "split"} for row in sharing.rows])
    for words in (
        ("compare", sharing.out, "--data", sharing.data, "--out", tmp_path / "compared"),
        ("generate", sharing.out, "--data", unsplit, "--split", "test", "--out", tmp_path / "drafts.jsonl"),
        ("build", "--recipe", "deltanet.yaml", "--data", sharing.data, "--out", sharing.out, "--resume"),
        ("share", sharing.out, "--out", tmp_path / "again"),
    ):
        result = command(*words)
        assert result.exit_code == 1 and "shared run" in result.stderr, result.output


def test_bad_destinations_and_other_data_are_refused(sharing, command, phantom, tmp_path):
    for flags, message in (
        (("--out", sharing.out), "is not empty"),
        (("--out", sharing.run / "copy"), "within the run"),
        (("--out", tmp_path / "out", "--data", tmp_path / "gone.csv"), "gone.csv does not exist"),
        (("--out", tmp_path / "out", "--data", phantom), "differ from those"),
        (("--out", tmp_path / "out", "--min-patients", 500), "--min-patients is 500"),
    ):
        assert message in command("share", sharing.run, *flags).stderr
    assert not list(tmp_path.iterdir())


def test_a_failure_leaves_nothing(sharing, command, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(share, "copy_weights", fail)
    assert "No space left" in command("share", sharing.run, "--out", tmp_path / "out").stderr
    assert not list(tmp_path.iterdir())


def test_a_baseline_and_a_components_unknown_file_are_refused(sharing, command, build, tmp_path):
    baseline = build(recipe="baselines/constant", tiny={"metrics": ["bleu"]})
    assert "training reports that it has kept" in command("share", baseline.path, "--out", tmp_path / "out").stderr
    run = shutil.copytree(sharing.run, tmp_path / "copy")
    (run / "components" / "delta").mkdir(parents=True)
    (run / "components" / "delta" / "vocab.txt").write_text("quillfeather")
    assert "fusions.delta: 'delta' saved vocab.txt" in command("share", run, "--out", tmp_path / "out").stderr


def test_a_classifier_of_format_1_is_shared_from_moved_data_into_an_empty_folder(build, command, phantom, tmp_path):
    classifier = {
        "decoder": None,
        "labelers": ["columns"],
        "encoders.image": IMAGE | {"reads": ["images"]},
        "fusions.disease": {"use": "disease", "width": 8},
        "stages.classify": {"losses": {"disease.states": 1}, "epochs": 1},
    }
    data = write_rows(tmp_path / "labels.csv", [row | {"report": ""} for row in read_rows(phantom)])
    run, out = build(recipe="baselines/constant", tiny=classifier, data=data).path, tmp_path / "out"
    as_format(run, 1)
    out.mkdir()
    result = command("share", run, "--out", out, "--data", data.rename(tmp_path / "moved.csv"), "--min-patients", 2)
    assert "mean AUC" in result.stdout and "+0.000 (+0.000 to +0.000)" in result.stdout, result.output
    image = read_rows(phantom)[0]["images"].split("|")[0]
    before, after = (mrg.load(each, device="cpu").generate(image).checklist for each in (run, out))
    assert list(before.values()) == list(after.values()) and record(out)["format"] == FORMAT


def test_a_packed_base_loses_its_path_and_one_left_in_a_local_folder_is_refused(build, command, tiny_hub, tmp_path):
    names = {"encoders.image.name": tiny_hub["vit"], "decoder.name": tiny_hub["gpt2"]}
    small = {"stages.write.epochs": 1, "search": {"max_tokens": 3, "beams": 1}, "metrics": ["bleu"]}
    run = build(recipe="mixed/hub", tiny=names | small).path
    result = command("share", run, "--out", tmp_path / "out")
    assert result.exit_code == 0, result.output
    base = tiny_hub["gpt2"].removesuffix("gpt2").encode()
    assert base in content(run) and base not in content(tmp_path / "out")
    assert not list(recipe_problems(RunFolder(tmp_path / "out")))
    forget_checksums(run)
    origin = run / "components" / "decoder" / "origin.json"
    origin.write_text(json.dumps(json.loads(origin.read_bytes()) | {"packed": False}))
    assert "which others do not have" in command("share", run, "--out", tmp_path / "other").stderr


class Remembering(FittedRetriever, Similar):
    def fit(self, bank):
        return {"reports": list(bank.reports)}

    def load_state(self, state):
        assert state["reports"]


class Longest(Reranker):
    def fit(self, train):
        return {"reports": [next(iter(train))[1].report]}

    def load_state(self, state):
        assert state["reports"]

    def score(self, study):
        return [len(text) for text in study.hypotheses]


def test_the_copy_opens_without_a_fitted_retriever_and_reranker_or_their_plugins(build, command, phantom, tmp_path):
    kinds = {Remembering: "retriever", Longest: "reranker"}
    made = [Plugin(kind, c.__name__.lower(), f"{__name__}:{c.__name__}", "", "tests", "1") for c, kind in kinds.items()]
    decoder = {"use": "transformer", "width": 8, "layers": 1, "reads": ["delta.current", "delta.text"]}
    changes = {"retriever.use": "remembering", "reranker": "longest", "decoder": decoder, "metrics": ["bleu"]}
    with installed().including(made):
        run = build(changes | {"stages.write.epochs": 1, "search.max_tokens": 4}).path
        assert "own rerankers" in command("share", run, "--out", tmp_path / "out").stdout
    assert b"reports" in content(run / "fitted") and not (tmp_path / "out" / "fitted").exists()
    image = read_rows(phantom)[0]["images"].split("|")[0]
    assert "report" in mrg.load(tmp_path / "out", device="cpu").explain(image).as_json()


def test_a_shared_run_never_makes_a_metric_that_could_fetch_a_model(sharing, tmp_path):
    run = shutil.copytree(sharing.out, tmp_path / "run")
    text = (run / "recipe.yaml").read_text().replace("{use: cider}", "{use: bertscore}")
    (run / "recipe.yaml").write_text(text)
    recipe = saved_recipe(RunFolder(run))
    made = {part.use: part.cls is not Absent for part in (*recipe.labelers, *recipe.metrics)}
    assert made == {"columns": False, "terms": False, "bleu": True, "bertscore": False}


def test_a_draft_repeats_a_report_if_it_has_most_of_it_in_one_piece():
    report = "A 3 cm mass lies in the left upper lobe."
    assert repeats("The heart is normal. A 3 cm mass lies in the left lung.", report)
    assert not repeats("A 3 cm nodule lies in the left upper lobe.", report)


def test_paths_are_told_from_names():
    assert all(map(is_path, ["/data/x", "~/x", "../x", "C:\\x", "nets/chexnet.pth", "a/b/c", "https://a.test/b"]))
    assert not any(map(is_path, ["resnet18", "timm/resnet50.a1_in1k", "Write findings and/or an impression/plan."]))


def test_a_stored_run_is_shared_though_its_reports_are_now_read_otherwise(sharing, command, tmp_path):
    run = shutil.copytree(sharing.run, tmp_path / "run")
    record = json.loads((run / "run.json").read_text())
    record["data"]["fingerprint"] = "as another release read it"
    (run / "run.json").write_text(json.dumps(record))
    assert "differ from those" in command("share", run, "--out", tmp_path / "out").stderr
    as_format(run, 2)
    result = command("share", run, "--out", tmp_path / "out")
    assert result.exit_code == 0 and "reads them otherwise" in result.stderr
