"""Can a run's probabilities be trusted? Sets them against its test studies' reports.

    python benchmarks/confidence.py RUN --data D --findings FINDINGS.yaml

The first table gives the expected calibration error of the findings' probabilities, in ten bins of equal width. The
second counts wrong findings by the drafts' confidence, with the labeler of FINDINGS.yaml: a `clinical` metric that the
run never saw. A study is abnormal if its report states any of that labeler's findings. Its last row ranks the findings
that the abnormal studies' drafts state, each by its own probability, and counts those that the report does not support.
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mrg.cli.common import print_table
from mrg.core.data.loading import load_data
from mrg.core.evaluation.topics import is_present
from mrg.core.findings.comparison import is_supported
from mrg.core.findings.reading import fitted_extractor
from mrg.core.io.yaml import parse
from mrg.core.registry.options import make_plugin
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.saved_recipe import saved_recipe
from mrg.sdk import RatedFinding


def calibration(pairs: Sequence[tuple[float, bool]]) -> list[object]:
    """Return the count, the mean probability, the share that is right, and the expected calibration error."""
    said, right = np.array(pairs).T
    error = np.abs(np.bincount(np.minimum(said * 10, 9).astype(int), said - right)).sum() / len(pairs)
    return [len(pairs), *(f"{value:.3f}" for value in (said.mean(), right.mean(), error))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("run", type=Path)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--findings", type=Path, required=True)
    arguments = parser.parse_args()

    folder = RunFolder(arguments.run)
    rows, recipe = list(map(json.loads, folder.predictions.read_bytes().splitlines())), saved_recipe(folder)
    if any(row.get("confidence") is None or "findings" not in row for row in rows):
        raise SystemExit("This run's findings have no probabilities.")
    rows.sort(key=lambda row: -row["confidence"])
    reports = {study.id: study.report for study in load_data(arguments.data, recipe.data, images=False).studies}
    drafts, references = [row["report"] for row in rows], [reports[row["study_id"]] for row in rows]

    groups: dict[str, list[tuple[float, bool]]] = {"All in drafts": [], "Stated": [], "Denied": [], "Left out": []}
    metric = parse(arguments.findings.read_text(encoding="utf-8"), str(arguments.findings))
    labeler = make_plugin("labeler", metric["labeler"])
    truth, of_abnormal = is_present(labeler.label(references)), []
    reported = fitted_extractor(recipe.extractor.as_tree()).extract(references)
    for row, true, abnormal in zip(rows, reported, map(np.any, truth), strict=True):
        for fields in (*row["findings"], *row.get("omitted", ())):
            finding = RatedFinding(**fields)
            in_draft = ["All in drafts", "Stated" if finding.stated else "Denied"]
            for group in in_draft if fields in row["findings"] else ["Left out"]:
                groups[group].append((fields["probability"], is_supported(finding, true)))
                if abnormal and group == "Stated":
                    of_abnormal.append(groups[group][-1])
    print_table(
        ["Findings", "Count", "Mean probability", "Right", "Calibration error"],
        ([group, *calibration(pairs)] for group, pairs in groups.items() if pairs),
    )

    wrong, table = (is_present(labeler.label(drafts)) != truth).sum(1), []
    unsupported = np.array([not right for _, right in sorted(of_abnormal, key=lambda pair: -pair[0])])
    for name, counts in {
        "Drafts": wrong,
        "Of abnormal studies": wrong[truth.any(1)],
        "Their findings": unsupported,
    }.items():
        whole, half = counts.mean(), counts[: len(counts) // 2].mean()
        table.append([name, len(counts), f"{whole:.2f}", f"{half:.2f}", f"{half / whole:.2f}"])
    print_table(["Ranked", "Count", "Wrong findings in each", "In the most confident half", "Ratio"], table)


if __name__ == "__main__":
    main()
