import ast
import json
from pathlib import Path

import numpy as np
from PIL import Image

import mrg
import mrg_contrastive


def write_studies(folder, reports):
    """Twelve made-up studies: noise, brighter for the second report."""
    rows, random = ["study_id,patient_id,split,images,report,label:bright,label:dark"], np.random.default_rng(0)
    for n, split in enumerate(["train"] * 8 + ["val", "val", "test", "test"]):
        Image.fromarray(random.integers(128, size=(64, 64), dtype=np.uint8) + 127 * (n % 2)).save(folder / f"{n}.png")
        rows.append(f"s{n},p{n},{split},{n}.png,{reports[n % 2]},{n % 2},{1 - n % 2}")
    (folder / "studies.csv").write_text("\n".join(rows), encoding="utf-8")
    return folder / "studies.csv"


TINY = {
    "encoders.image": {"weights": "none", "size": 32, "drop_blocks": 3, "grid": 2},
    "encoders.report.dropout": 0.3,
    "decoder.width": 16,
    "stages.write": {"epochs": 30, "min_epochs": 30, "lr": 0.01},
    "metrics": ["bleu"],
}


def test_the_recipe_learns_to_match_though_reports_repeat_and_their_encoder_has_dropout(tmp_path):
    data = write_studies(tmp_path, ("Clear lungs.", "There is a nodule."))
    run = mrg.build("contrastive.yaml", data, tmp_path / "run", overrides=TINY, quiet=True)
    log = map(json.loads, (run.path / "log.jsonl").read_text(encoding="utf-8").splitlines())
    losses = [row["losses"]["match.infonce"] for row in log if row["event"] == "epoch_end"]
    assert losses[-1] < 0.1 < losses[0]  # With each report's three copies as negatives it would stay near log 4.


def test_it_imports_only_the_public_module_of_mrg():
    imported = set()
    for path in Path(mrg_contrastive.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                imported.add(node.module)
            elif isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
    assert {name for name in imported if name.partition(".")[0] == "mrg"} == {"mrg.sdk"}
