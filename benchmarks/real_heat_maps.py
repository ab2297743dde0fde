"""Does a finding's heat map peak in the radiologist's box? `recommended.yaml` on ChestX-ray14.

    python benchmarks/real_heat_maps.py DATA RUN [--split val|test]

DATA holds the manifest studies.csv, with labels, and boxes.csv: study_id, finding, and left, top, right and bottom as
fractions of the image. The set has no reports, so each study's report names its labels. RUN is built unless it is
finished. The maps depend on the recipe's image encoder, labelers and retriever alone, so only those are built.
"""

import argparse
import csv
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import numpy as np

import mrg
from mrg.cli.common import print_table
from mrg.core.io.yaml import dump
from mrg.core.recipes.loading import load_recipe

Box = tuple[float, ...]
Point = tuple[float, float]
_FINE = 100


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def build(studies: Sequence[dict[str, str]], data: Path, out: Path) -> mrg.Run:
    """Build the run on the training studies. It tunes nothing, so one validation study will do."""
    manifest = out.with_name(f"{out.name}-studies.csv")
    manifest.parent.mkdir(parents=True, exist_ok=True)
    with manifest.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, [*studies[0], "report"])
        writer.writeheader()
        for study in [*(s for s in studies if s["split"] == "train"), next(s for s in studies if s["split"] == "val")]:
            stated = [f"{key[6:]}." for key, value in study.items() if key.startswith("label:") and value == "1"]
            image = (data / study["images"]).resolve()
            writer.writerow(study | {"images": image, "report": " ".join(stated) or "The chest is normal."})
    whole, recipe = load_recipe("recommended.yaml").as_tree(), out.with_name(f"{out.name}.yaml")
    parts = {"encoders": {"image": whole["encoders"]["image"] | {"reads": []}}, "decoder": {"use": "copy"}}
    recipe.write_text(dump({key: whole[key] for key in ("data", "labelers", "retriever")} | parts), encoding="utf-8")
    return mrg.build(recipe, manifest, out, resume=out.exists())


def is_inside(point: Point, boxes: Sequence[Box]) -> bool:
    return any(left <= point[0] <= right and top <= point[1] <= bottom for left, top, right, bottom in boxes)


def usual_place(boxes: Sequence[Box]) -> Point:
    """Return the point that lies in the most boxes."""
    steps = (np.arange(_FINE) + 0.5) / _FINE
    return max(((x, y) for y in steps for x in steps), key=lambda point: sum(is_inside(point, [box]) for box in boxes))


def peak(values: Sequence[float], side: int) -> Point:
    """Return the centre of a map's hottest cell."""
    row, column = divmod(int(np.argmax(values)), side)
    return (column + 0.5) / side, (row + 0.5) / side


def summary(trials: Sequence[tuple[str, Point, list[Box]]], usual: dict[str, Point]) -> list[str]:
    """Give the count, and the share of hits: of the map, the usual place, other films' maps and a random point."""
    others = (
        fmean(is_inside(other, boxes) for name, other, theirs in trials if name == finding and theirs is not boxes)
        for finding, _, boxes in trials
    )
    shares = [
        fmean(is_inside(point, boxes) for _, point, boxes in trials),
        fmean(is_inside(usual[finding], boxes) for finding, _, boxes in trials),
        fmean(others),
        fmean(sum((right - left) * (bottom - top) for left, top, right, bottom in boxes) for *_, boxes in trials),
    ]
    return [str(len(trials)), *(f"{share:.0%}" for share in shares)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("run", type=Path)
    parser.add_argument("--split", choices=("val", "test"), default="test")
    given = parser.parse_args()

    studies = {row["study_id"]: row for row in read_rows(given.data / "studies.csv")}
    run = build(list(studies.values()), given.data, given.run)
    known: dict[str, list[Box]] = defaultdict(list)
    sought: dict[str, dict[str, list[Box]]] = defaultdict(lambda: defaultdict(list))
    for row in read_rows(given.data / "boxes.csv"):
        box = tuple(float(row[edge]) for edge in ("left", "top", "right", "bottom"))
        if (split := studies[row["study_id"]]["split"]) == "train":
            known[row["finding"]].append(box)
        elif split == given.split:
            sought[row["study_id"]][row["finding"]].append(box)

    trials = []
    for study, findings in sought.items():
        facts = run.explain(given.data / studies[study]["images"]).as_json()["explanation"]
        maps = next(entry for entry in facts["shown"] if entry["name"] == "retriever.evidence")
        rows = {topic["name"]: values for topic, values in zip(facts["topics"], maps["values"], strict=True)}
        trials += [(finding, peak(rows[finding], maps["side"]), boxes) for finding, boxes in findings.items()]
    usual = {finding: usual_place(boxes) for finding, boxes in known.items()}
    groups = {finding: [each for each in trials if each[0] == finding] for finding in sorted({t[0] for t in trials})}
    print_table(
        ["Finding", "Films", "The map's peak", "Its usual place", "Another film's peak", "A random point"],
        ([name, *summary(own, usual)] for name, own in (groups | {"All": trials}).items()),
    )


if __name__ == "__main__":
    main()
