"""Does the heat map for a finding's words peak on the finding? On the synthetic phantom, whose truth has the boxes.

    python benchmarks/heat_maps.py RUN [--split val|test] [--json]

RUN is a run that was built on the default phantom. Every true finding that the draft states is counted.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

import mrg
from mrg.cli.common import print_json, print_table
from mrg.core.data.loading import load_data
from mrg.core.data.settings import DataSettings
from mrg.core.registry.events import Events
from mrg.progress import Display
from mrg.testing.phantom import default_phantom
from mrg.testing.phantom.wording import read_statements


def cells_on(box: Sequence[float], side: int) -> set[int]:
    """The cells of a side × side map that the box touches."""
    left, top, right, bottom = (min(side - 1, int(edge * side)) for edge in box)
    return {row * side + column for row in range(top, bottom + 1) for column in range(left, right + 1)}


def peak(facts: dict[str, Any], finding: str, scope: str) -> tuple[int, int]:
    """The hottest cell of the frontal image for the finding's `name` or its whole `sentence`, and the map's side."""
    words = facts["words"]
    name = next(n for n, word in enumerate(words) if word["text"].strip().lower() == finding)
    sentence = [n for n, word in enumerate(words) if word["sentence"] == words[name]["sentence"]]
    for entry in facts["shown"]:
        if (entry["about"], entry["per"], entry["prior"], entry["view"]) == ("image", "word", None, 0):
            heat = np.array(entry["values"])[[name] if scope == "name" else sentence].mean(0)
            return int(heat.argmax()), entry["side"]
    raise SystemExit("This run's decoder does not attend to the image, so it has no heat maps.")


def summary(trials: Sequence[tuple[int, set[int], int, str]]) -> dict[str, float]:
    """Chance is a cell drawn at random. Shuffled is the peak for such a finding in another study."""
    hits = fmean(cell in on for cell, on, _, _ in trials)
    chance = fmean(len(on) / side**2 for _, on, side, _ in trials)
    shuffled = fmean(
        one[0] in other[1] for one in trials for other in trials if one is not other and one[3] == other[3]
    )
    return {"findings": len(trials), "hits": hits, "chance": chance, "ratio": hits / chance, "shuffled": shuffled}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("run", type=Path)
    parser.add_argument("--split", choices=("val", "test"), default="test")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()

    manifest, run = default_phantom(Events(Display())), mrg.load(arguments.run, quiet=True)
    studies = {study.id: study for study in load_data(manifest, DataSettings()).studies}
    trials = defaultdict(list)
    for truth in map(json.loads, manifest.with_name("truth.jsonl").read_bytes().splitlines()):
        if truth["split"] != arguments.split or not truth["boxes"]:
            continue
        study = studies[truth["study_id"]]
        earlier = [s for s in studies.values() if s.patient == study.patient and str(s.time) < str(study.time)]
        priors = [(each.images, each.report) for each in sorted(earlier, key=lambda s: str(s.time), reverse=True)]
        explained = run.explain(study.images, indication=study.indication, priors=priors[:3]).as_json()
        for finding in truth["boxes"].keys() & read_statements(explained["report"]).facts:
            for scope in ("sentence", "name"):
                cell, side = peak(explained["explanation"], finding, scope)
                for kind in (finding, "both"):
                    trials[f"{scope}: {kind}"].append((cell, cells_on(truth["boxes"][finding], side), side, finding))
    results = {name: summary(each) for name, each in sorted(trials.items())}
    if arguments.json:
        print_json({"synthetic": True, "split": arguments.split, "results": results})
        return
    print(f"SYNTHETIC: the phantom's {arguments.split} split.")
    keys = ("findings", "hits", "chance", "ratio", "shuffled")
    print_table(["", *keys], ([name, *(round(row[k], 3) for k in keys)] for name, row in results.items()))


if __name__ == "__main__":
    main()
