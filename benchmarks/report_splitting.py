"""Measure what splitting at headings loses or adds, on Open-I's real sections put together in several layouts.

    python benchmarks/report_splitting.py OPEN_I_FOLDER [--development]

The folder holds kaggle/indiana_reports.csv and r2gen/annotation.json. The word lists were developed on R2Gen's training
and validation reports, so by default only the others are measured.
"""

import argparse
import csv
import json
import re
import textwrap
from collections import Counter
from pathlib import Path

from mrg.core.data.report_text import split_report, target_text

LAYOUTS = {
    "All headings, wrapped": ("\n", 72, "FINDINGS: ", ("EXAM", "INDICATION", "COMPARISON")),
    "All headings, in one line": (" ", 10**6, "FINDINGS: ", ("EXAM", "INDICATION", "COMPARISON")),
    "Unheaded findings, in a paragraph": ("\n\n", 72, "", ("EXAM", "INDICATION", "COMPARISON")),
    "Unheaded findings, directly below the history": ("\n", 72, "", ("EXAM", "INDICATION")),
    "Unheaded findings after the history, in one line": (" ", 10**6, "", ("EXAM", "INDICATION")),
}
"""The gap between sections, the width of lines, the findings' heading, and the sections above them."""
COLUMNS = {"EXAM": "image", "INDICATION": "indication", "COMPARISON": "comparison"}


def words(text: str) -> Counter[str]:
    """Count a text's words, in lower case."""
    return Counter(re.findall(r"\w+", text.lower()))


def main() -> None:
    """Split the reports in each layout, and print what is lost and what is left in."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--development", action="store_true", help="Measure the training and validation reports.")
    given = parser.parse_args()
    splits = json.loads((given.folder / "r2gen" / "annotation.json").read_text("utf-8"))
    seen = {entry["id"].removeprefix("CXR").partition("_")[0] for entry in (*splits["train"], *splits["val"])}
    with (given.folder / "kaggle" / "indiana_reports.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if (row["uid"] in seen) == given.development]
    rows = [row for row in rows if all(row[name].strip() for name in ("findings", "impression", "indication"))]
    print(f"{len(rows):,} reports\n")
    print("| Layout | Lose a word | Findings in the indication | Gain a word |\n|---|---|---|---|")
    for name, (gap, width, heading, above) in LAYOUTS.items():
        lost = leaked = gained = 0
        for row in rows:
            parts = [f"{each}: {row[COLUMNS[each]].strip() or 'None.'}" for each in above]
            parts += [heading + row["findings"], f"IMPRESSION: {row['impression']}"]
            report = gap.join(textwrap.fill(part, width, break_on_hyphens=False) for part in parts)
            wanted, target = words(f"{row['findings']} {row['impression']}"), words(target_text(report, "auto"))
            extra = words(split_report(report).get("indication", "")) - words(row["indication"])
            lost += bool(wanted - target)
            leaked += bool(extra & (wanted - target))
            gained += bool(target - wanted)
        print(f"| {name} | {lost} | {leaked} | {gained} |")


if __name__ == "__main__":
    main()
