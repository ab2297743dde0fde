"""Are the confident drafts the right ones? Counts wrong findings in a run's test drafts, by their confidence.

    python benchmarks/confidence.py RUN --data D --findings FINDINGS.yaml

FINDINGS.yaml is a `clinical` metric, whose labeler the run never saw. A study is abnormal if its report states any of
that labeler's findings. The second table sets the confidence against what it predicts: that a draft has all of the
run's own mined findings right.
"""

import argparse
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mrg.cli.common import print_table
from mrg.core.data.loading import load_data
from mrg.core.data.settings import DataSettings
from mrg.core.defaults import DEFAULTS
from mrg.core.evaluation.topics import is_present
from mrg.core.io.yaml import parse
from mrg.core.registry.options import make_plugin


def stated(labeler: Mapping[str, Any], texts: Sequence[str]) -> NDArray[np.bool_]:
    return is_present(make_plugin("labeler", labeler).label(texts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("run", type=Path)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--findings", type=Path, required=True)
    arguments = parser.parse_args()

    rows = [json.loads(line) for line in (arguments.run / "predictions.jsonl").read_bytes().splitlines()]
    if any(row.get("confidence") is None for row in rows):
        raise SystemExit("This run's drafts have no confidence.")
    rows.sort(key=lambda row: -row["confidence"])
    reports = {study.id: study.report for study in load_data(arguments.data, DataSettings(), images=False).studies}
    drafts, references = [row["report"] for row in rows], [reports[row["study_id"]] for row in rows]

    labeler = parse(arguments.findings.read_text(encoding="utf-8"), str(arguments.findings))["labeler"]
    truth = stated(labeler, references)
    wrong = (stated(labeler, drafts) != truth).sum(1)
    table = []
    for name, own in {"All": wrong, "Abnormal": wrong[truth.any(1)]}.items():
        whole, half = own.mean(), own[: len(own) // 2].mean()
        table.append([name, len(own), f"{whole:.2f}", f"{half:.2f}", f"{half / whole:.2f}"])
    print_table(["Studies", "Count", "Wrong findings per draft", "In the most confident half", "Ratio"], table)

    topics = json.loads((arguments.run / "run.json").read_bytes())["findings"]["topics"]
    mined = {"use": DEFAULTS["findings"]["labeler"], "topics": topics}
    right = (stated(mined, drafts) == stated(mined, references)).all(1)
    quarters = np.array_split(np.column_stack([[row["confidence"] for row in rows], right]), 4)
    print_table(
        ["Quarter", "Mean confidence", "All mined findings right"],
        ([number, *(f"{mean:.2f}" for mean in each.mean(0))] for number, each in enumerate(quarters, 1)),
    )


if __name__ == "__main__":
    main()
