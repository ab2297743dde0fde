"""One run with much to leave out, and its shared copy."""

import hashlib
import json
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

import mrg
from mrg.cli import main
from tests.support import IMAGE, TINY_DELTANET, read_rows, write_rows

CHANGES = {
    "ensemble": 2,
    "labelers": ["columns", {"use": "terms", "topics": {"<b>old|break</b>": ["healed"]}}],
    "retriever.reads": "finder",
    "encoders.finder": IMAGE | {"reads": []},
    "fusions.disease": {"use": "disease", "width": 8, "reads": {"image": "image.images"}},
    "decoder.reads": ["delta.current", "delta.text", "disease"],
    "stages.write": {"losses": {"disease.states": 1}, "epochs": 1, "min_epochs": 0, "lr": 0.02, "batch_size": 8},
    "search": {
        "max_tokens": 10,
        "samples": 3,
        "consensus": {"bleu-2": 1, "cider": 0.1},
        "neighbours": 3,
        "borrow": 0.2,
    },
    "metrics": ["bleu", "cider"],
}


@pytest.fixture(scope="session")
def command():
    return lambda *words: CliRunner().invoke(main, list(map(str, words)))


@pytest.fixture(scope="session")
def sharing(phantom, command, tmp_path_factory):
    """One training patient has a name in each report, and a label of their own. Five patients have another word."""
    root, rows = tmp_path_factory.mktemp("StMarys"), read_rows(phantom)
    patients = list(dict.fromkeys(row["patient_id"] for row in rows if row["split"] == "train"))
    for row in rows:
        own = row["patient_id"] == patients[0]
        row["report"] += " quillfeather 龘." * 6 * own + " Kerley 肺." * (row["patient_id"] in patients[:5])
        row["label:Erdheim"] = str(int(own))
        row["mrg_cohort"] = "Phantom, a <i>few</i>"
    data = write_rows(root / "studies.csv", rows)
    run = mrg.build("deltanet", data, root / "run", overrides=TINY_DELTANET | CHANGES, device="cpu", quiet=True).path
    (run / "notes.txt").write_text("quillfeather")

    def hashes():
        return {path: hashlib.sha256(path.read_bytes()).digest() for path in run.rglob("*") if path.is_file()}

    before, result = hashes(), command("share", run, "--out", root / "shared", "--json", "--device", "cpu")
    assert result.exit_code == 0, result.output
    assert hashes() == before
    return SimpleNamespace(run=run, out=root / "shared", data=data, rows=rows, result=json.loads(result.stdout))
