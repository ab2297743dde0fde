"""Benches the vlm/ recipes, llm/prompted and deltanet on a part of COV-CTR that is small enough for a CPU.

    python benchmarks/vlm.py COV_CTR/studies.csv --out DIR

Repeat the command to continue after an interruption.
"""

import argparse
import csv
import random
from pathlib import Path

from mrg.cli import main

SIZES = {"train": 48, "val": 4, "test": 16}
SHORTENED = {"vlm/lora": 1, "llm/prompted": 2}
"""The recipes that train for fewer epochs than as shipped."""


def write_part(manifest: Path, path: Path) -> None:
    """Draw `SIZES` studies from the manifest's own splits."""
    with manifest.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        for split, size in SIZES.items():
            for row in random.Random(0).sample([row for row in rows if row["split"] == split], size):
                writer.writerow(row | {"images": manifest.resolve().parent / row["images"]})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    write_part(arguments.manifest, part := arguments.out / "part.csv")
    recipes = ["vlm/zero-shot", "deltanet"]
    for name, epochs in SHORTENED.items():
        path = arguments.out / f"{name.replace('/', '-')}.yaml"
        stage = f"{{epochs: {epochs}, min_epochs: {epochs}, batch_size: 2}}"
        path.write_text(f"extends: {name}.yaml\nstages:\n  write: {stage}\n", encoding="utf-8")
        recipes.append(str(path))
    main(["bench", *recipes, "--data", str(part), "--out", str(arguments.out / "bench"), "--seeds", "1", "--jobs", "1"])
