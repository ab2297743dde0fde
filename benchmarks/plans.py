"""Do drafts say what was planned? Reads the test drafts of runs whose recipe has a plan.

    python benchmarks/plans.py RUN...

A planned topic counts if the run's extractor can read it, which leaves out the data's own labels.
"""

import argparse
import json
from pathlib import Path

import numpy as np

from mrg.cli.common import print_table
from mrg.core.findings.topics import split_topic
from mrg.core.generation.reranking import without_repeats
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.loading import open_run


def measure(folder: RunFolder) -> list[object]:
    """Return a run's row of the table."""
    drafts = list(map(json.loads, folder.predictions.read_bytes().splitlines()))
    if any("plan" not in draft for draft in drafts):
        raise SystemExit(f"{folder.path} makes no plan.")
    findings, reports = open_run(folder).load_findings(), [draft["report"] for draft in drafts]
    planned = np.array([[topic in draft["plan"] for topic in findings.topics] for draft in drafts])
    stated, names = findings.stated(reports), np.array([split_topic(topic)[1] is None for topic in findings.topics])
    shares = (f"{stated[wanted].mean():.3f}" for wanted in (planned & names, planned))
    contradicting = sum("contradiction" in draft.get("warnings", {}) for draft in drafts)
    unplanned = (stated & ~planned & names).any(1).sum()
    return [
        folder.path,
        len(drafts),
        *shares,
        unplanned,
        contradicting,
        sum(without_repeats(report, findings) != report for report in reports),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("runs", type=Path, nargs="+")
    columns = ["Run", "Drafts", "Planned findings stated", "With details", "Add a finding", "Contradict", "Repeat"]
    print_table(columns, (measure(RunFolder(run)) for run in parser.parse_args().runs))


if __name__ == "__main__":
    main()
