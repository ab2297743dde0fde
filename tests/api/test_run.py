import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from PIL import Image
from pydicom import dcmread

import mrg
from mrg import MrgError
from mrg.cli import main
from mrg.core.io.images import read_image
from mrg.core.modeling.model import Model
from mrg.core.modeling.retrieval import Bank
from mrg.core.runs.folder import FORMAT
from tests.support import TINY_THREE_MODULE, predictions, read_rows, write_rows


def follow_up(phantom):
    """A test patient's second study, and their first."""
    rows = {row["study_id"]: row for row in read_rows(phantom)}
    now = next(row for name, row in rows.items() if row["split"] == "test" and name.endswith("-2"))
    return now, rows[now["study_id"][:-1] + "1"]


def test_a_moved_run_drafts_the_same_without_its_training_data(build, phantom, tmp_path, monkeypatch):
    shutil.copytree(phantom.parent, tmp_path / "data")
    run = build(data=tmp_path / "data" / "studies.csv")
    expected = predictions(run)
    shutil.rmtree(tmp_path / "data")
    monkeypatch.setenv("MRG_CACHE", str(tmp_path / "empty"))
    moved = mrg.load(shutil.move(run.path, tmp_path / "elsewhere"), device="cpu")
    only_test = write_rows(tmp_path / "test.csv", [row for row in read_rows(phantom) if row["split"] == "test"])
    assert [draft.as_json() for draft in moved.generate_many(only_test)] == expected
    assert not (tmp_path / "empty" / "features").exists()


def test_one_study_alone_gets_the_draft_that_it_got_in_a_batch(deltanet_run, phantom):
    now, before = follow_up(phantom)
    draft = deltanet_run.generate(now["images"].split("|"), priors=[(before["images"].split("|"), before["report"])])
    expected = next(row for row in predictions(deltanet_run) if row["study_id"] == now["study_id"])
    assert (draft.report, draft.priors) == (expected["report"], ["prior-1", *expected["priors"][1:]])


def test_a_training_image_does_not_retrieve_its_own_report(deltanet_run, phantom):
    row = next(row for row in read_rows(phantom) if row["split"] == "train")
    assert row["study_id"] not in deltanet_run.generate(row["images"].split("|")[0]).priors


def test_many_studies_need_no_reports(deltanet_run, phantom, tmp_path):
    rows = [{key: row[key] for key in ("study_id", "images")} for row in read_rows(phantom)[:5]]
    drafts = deltanet_run.generate_many(write_rows(tmp_path / "new.csv", rows))
    assert [draft.study_id for draft in drafts] == [row["study_id"] for row in rows]


def test_data_without_splits_gets_those_that_the_run_was_trained_on(deltanet_run, phantom, tmp_path):
    rows = [{key: value for key, value in row.items() if key != "split"} for row in read_rows(phantom)]
    drafts = deltanet_run.generate_many(write_rows(tmp_path / "same.csv", rows), split="test")
    assert [draft.as_json() for draft in drafts] == predictions(deltanet_run)
    new = write_rows(tmp_path / "new.csv", [row | {"study_id": f"new-{row['study_id']}"} for row in rows])
    with pytest.raises(MrgError, match="Leave out --split"):
        deltanet_run.generate_many(new, split="test")


def test_inputs_that_the_recipe_cannot_use_are_named(deltanet_run, phantom, capsys):
    frontal, lateral = follow_up(phantom)[0]["images"].split("|")
    mrg.load(deltanet_run.path).generate([lateral, frontal], views=["LL", "PA"], indication="Cough.")
    assert f"no place for the image {Path(lateral).name}, the indication" in capsys.readouterr().err
    with pytest.raises(MrgError, match="has none of them"):
        deltanet_run.generate(lateral, views=["lateral"])


def test_a_dicom_file_and_its_export_give_the_same_draft(build, real_data, tmp_path):
    run = build(recipe="three-module", tiny=TINY_THREE_MODULE)
    path = real_data / "dicom" / "RG1_J2KI.dcm"
    dicom = dcmread(path)
    # Exported by the standard's own formula: the linear window, inverted for MONOCHROME1.
    grey = ((dicom.pixel_array - (dicom.WindowCenter - 0.5)) / (dicom.WindowWidth - 1) + 0.5).clip(0, 1)
    Image.fromarray((255 * (1 - grey)).round().astype("uint8")).save(tmp_path / "right.png")
    read_image(tmp_path / "right.png").point(lambda value: 255 - value).save(tmp_path / "inverted.png")
    original, right, inverted = (run.generate(p) for p in (path, tmp_path / "right.png", tmp_path / "inverted.png"))
    assert (right.report, right.checklist) == (original.report, pytest.approx(original.checklist, abs=1e-3))
    assert inverted.checklist != pytest.approx(original.checklist, abs=1e-3)


@pytest.mark.parametrize(
    "file", ["run.json", "recipe.yaml", "weights.safetensors", "vocabulary.json", "bank/studies.jsonl", "bank/image/*"]
)
@pytest.mark.parametrize("cut", [True, False], ids=["cut", "missing"])
def test_a_damaged_run_is_refused(deltanet_run, phantom, tmp_path, file, cut):
    (path,) = shutil.copytree(deltanet_run.path, tmp_path / "run").glob(file)
    path.write_bytes(path.read_bytes()[:300]) if cut else path.unlink()
    with pytest.raises(MrgError, match=str(tmp_path / "run")):
        mrg.load(tmp_path / "run").generate(follow_up(phantom)[0]["images"].split("|")[0])


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "run.json").write_text(json.dumps({"format": FORMAT + 1}))
    with pytest.raises(MrgError, match="Upgrade mrg"):
        mrg.load(tmp_path)


def test_the_bank_is_indexed_once_and_remembers_no_history(deltanet_run, phantom, monkeypatch):
    made, make = [], Bank.__init__
    monkeypatch.setattr(Bank, "__init__", lambda *given: made.append(given) or make(*given))
    run, (image, earlier, *_) = mrg.load(deltanet_run.path), sorted(phantom.parent.rglob("*-frontal.png"))
    alone = run.generate(image)
    assert "prior-1" in run.generate(image, priors=[(earlier, "Clear.")]).priors
    assert run.generate(image) == alone and len(made) == 1


def test_a_draft_that_nobody_asked_to_explain_runs_the_model_once(deltanet_run, phantom, monkeypatch, tmp_path):
    passes, forward = [], Model.forward
    monkeypatch.setattr(Model, "forward", lambda *given: passes.append(None) or forward(*given))
    command = ["generate", str(deltanet_run.path), follow_up(phantom)[0]["images"].split("|")[0]]
    shown, hidden = (CliRunner().invoke(main, [*command, *flags]) for flags in (["--show-similar"], []))
    assert len(passes) == 2 and shown.stdout == hidden.stdout
    assert "Priors: synthetic" in shown.stderr and "Priors" not in hidden.stderr
