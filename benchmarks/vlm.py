"""Benches vlm/zero-shot, vlm/lora and deltanet on a part of COV-CTR that is small enough for a CPU.

    python benchmarks/vlm.py COV_CTR/studies.csv --out DIR

Repeat the command to continue after an interruption.
"""

import argparse
import csv
import random
from pathlib import Path

from mrg.cli import main

SIZES = {"train": 80, "val": 8, "test": 24}
ONE_EPOCH = "extends: vlm/lora.yaml\nstages:\n  write: {epochs: 1, batch_size: 2}\n"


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
    (lora := arguments.out / "vlm-lora.yaml").write_text(ONE_EPOCH, encoding="utf-8")
    recipes = [str(lora), "vlm/zero-shot", "deltanet"]
    main(["bench", *recipes, "--data", str(part), "--out", str(arguments.out / "bench"), "--seeds", "1", "--jobs", "1"])
