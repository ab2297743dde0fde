import ast
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import mrg
import mrg_coatt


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
    "labelers": ["columns"],
    "fusions": {"visual": {"width": 8, "dropout": 0}, "tags": {"width": 8, "m": 1}},
    "decoder": {"width": 32, "dropout": 0},
    "stages.write": {"epochs": 80, "min_epochs": 80, "lr": 0.01, "schedule": "constant", "label_smoothing": 0},
    "metrics": ["bleu"],
}


@pytest.mark.parametrize("reports", [("Clear lungs.", "A nodule. Follow up."), ("双肺清晰。", "见结节。建议复查。")])
def test_the_recipe_learns_to_write_each_sentence_and_to_stop(tmp_path, reports):
    run = mrg.build("coatt.yaml", write_studies(tmp_path, reports), tmp_path / "run", overrides=TINY, quiet=True)
    assert [run.generate(tmp_path / f"{n}.png").report for n in (10, 11)] == list(reports)
    assert run.explain(tmp_path / "10.png").as_json()["explanation"]["words"]


def test_it_imports_only_the_public_module_of_mrg():
    imported = set()
    for path in Path(mrg_coatt.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                imported.add(node.module)
            elif isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
    assert {name for name in imported if name.partition(".")[0] == "mrg"} == {"mrg.sdk"}
