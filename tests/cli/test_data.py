import json
from dataclasses import replace

import click
import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from mrg.cli import main
from mrg.cli.data_options import data_options
from mrg.core.data.loading import load_data
from mrg.core.data.settings import DataSettings

MANIFEST = "study_id,split,images,report,label:mass\n1,train,1.png,A mass.,1\n2,test,2.png,Clear.,0\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number in (1, 2):
        Image.fromarray(np.eye(4 + number, dtype=np.uint16) * 4000).save(f"{number}.png")
    (tmp_path / "good.csv").write_text(MANIFEST)
    (tmp_path / "bad.csv").write_text(f"{MANIFEST}3,val,absent.png,Clear.,\n")
    return tmp_path


def mrg(line):
    return CliRunner().invoke(main, ["data", *line.split()])


def test_check_describes_good_data():
    result = mrg("check good.csv")
    assert result.exit_code == 0
    assert "1 train, 0 val, 1 test" in result.stdout and "No errors" in result.stdout


def test_check_fails_on_errors_and_still_prints_json():
    result = mrg("check bad.csv --json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["studies"], report["splits"]) == (1, 3, {"train": 1, "val": 1, "test": 1})
    assert [(problem["level"], problem["origin"]) for problem in report["problems"]] == [("error", "bad.csv row 4")]
    assert "--skip-bad" in result.stderr


@pytest.mark.parametrize(("option", "studies"), [("--skip-bad", 2), ("--no-images", 3)])
def test_check_can_pass_over_bad_images(option, studies):
    result = mrg(f"check bad.csv --json {option}")
    assert (result.exit_code, json.loads(result.stdout)["studies"]) == (0, studies)


def test_import_warns_of_absent_images_and_opens_none(folder):
    (folder / "1.png").write_text("damaged")
    result = mrg("import bad.csv --out new/m.csv --json")
    assert json.loads(result.stdout)["absent_images"] == 1
    assert "absent.png" in result.stderr
    before, after = (load_data(folder / name, DataSettings()).studies for name in ("bad.csv", "new/m.csv"))
    assert [replace(study, origin="") for study in after] == [replace(study, origin="") for study in before]


def test_import_does_not_hide_what_it_could_not_read(folder):
    (folder / "odd.csv").write_text(MANIFEST.replace("mass.,1", "mass.,5"))
    assert "row 2: label:mass is '5'" in mrg("import odd.csv --out m.csv").stderr
    assert not (folder / "m.csv").exists()
    assert "Wrote 1 study to m.csv. Excluded 1" in mrg("import odd.csv --out m.csv --skip-bad").stdout


def test_no_input_is_overwritten_unasked(folder):
    assert "--overwrite" in mrg("import bad.csv --out good.csv").stderr
    assert "would replace" in mrg("preview 1.png --out 1.png").stderr
    assert (folder / "good.csv").read_text() == MANIFEST


def test_preview():
    assert json.loads(mrg("preview 1.png --out seen.png --json").stdout) == {"out": "seen.png", "width": 5, "height": 5}
    with Image.open("seen.png") as seen:
        assert (np.asarray(seen) == np.eye(5) * 255).all()


def test_data_options_pass_only_what_was_given():
    @click.command()
    @data_options
    def command(data_settings):
        click.echo(json.dumps(data_settings))

    def settings(line):
        return json.loads(CliRunner().invoke(command, line).stdout)

    assert settings("") == {}
    assert settings("--layout x --layout-option n=3 --layout-option a=b --column report=Text --skip-bad") == {
        "layout": "x",
        "options": {"n": 3, "a": "b"},
        "columns": {"report": "Text"},
        "skip_bad": True,
    }
    assert "OURS=THEIRS" in CliRunner().invoke(command, "--column report").stderr


def test_a_preview_replaces_no_file_unasked(folder):
    original = (folder / "2.png").read_bytes()
    (folder / "notes.png").write_text("No picture.")
    for name in ("2.png", "notes.png"):
        assert "--overwrite" in mrg(f"preview 1.png --out {name}").stderr
    assert (folder / "2.png").read_bytes() == original
    assert [mrg(f"preview {name} --out seen.png").exit_code for name in ("1.png", "2.png")] == [0, 1]
    assert mrg("preview 1.png --out 2.png --overwrite").exit_code == 0
    assert (folder / "2.png").read_bytes() != original


def test_a_bad_record_of_a_layout_is_skipped_and_counted_once(folder):
    entries = [{"id": "a", "image_path": "1.png", "report": "Clear."}, {"id": "b", "report": "A mass."}]
    (folder / "annotation.json").write_text(json.dumps({"train": entries}))
    assert "--skip-bad to leave out 1 study" in mrg("check annotation.json").stderr
    result = mrg("check annotation.json --skip-bad --json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["studies"], report["excluded"]) == (0, 1, {"faulty record": 1})
