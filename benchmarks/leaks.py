"""What a build of recommended.yaml keeps and gives out of planted identifiers, and of reports that one patient has.

    python benchmarks/leaks.py COV_CTR/studies.csv --out DIR [--epochs N]

The identifiers are the generator's held-out ones. The search for them shares no code with the product's guards.
"""

import argparse
import csv
import json
import re
from collections import Counter
from collections.abc import Iterable
from difflib import SequenceMatcher
from pathlib import Path

from identifiers import plant
from PIL import Image

import mrg
from mrg.cli import main as command

NEAR_COPIES, PAGES = 30, 3
Row = dict[str, str]


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def write_planted(rows: list[Row], path: Path) -> set[str]:
    """Write the manifest with identifiers in each report. Return those long enough not to occur by chance."""
    planted = plant([row["report"] for row in rows], "held-out")
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(row | {"report": each.text} for row, each in zip(rows, planted, strict=True))
    return {each.text[span.start : span.end] for each in planted for span in each.spans if span.end - span.start > 6}


def found(secrets: set[str], contents: Iterable[bytes]) -> list[str]:
    content = b"\0".join(contents)
    return sorted(each for each in secrets if each.encode() in content or json.dumps(each)[1:-1].encode() in content)


def repeats(draft: str, row: Row, train: list[Row]) -> bool:
    """Tell whether a draft has three quarters of a report in one run that no other patient has."""
    report = words(row["report"])
    match = SequenceMatcher(None, report, words(draft), autojunk=False).find_longest_match()
    run = " ".join(report[match.a : match.a + match.size])
    others = (" ".join(words(each["report"])) for each in train if each["patient_id"] != row["patient_id"])
    return match.size >= 0.75 * len(report) and not any(run in each for each in others)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--epochs", type=int, help="Train each stage for only so many.")
    given = parser.parse_args()
    out: Path = given.out
    (out / "given-out").mkdir(parents=True, exist_ok=True)
    with given.manifest.open(encoding="utf-8", newline="") as file:
        rows = [row | {"images": str(given.manifest.resolve().parent / row["images"])} for row in csv.DictReader(file)]
    secrets = write_planted(rows, out / "planted.csv")
    short = {"epochs": given.epochs, "min_epochs": given.epochs}
    overrides = {"stages": {"write": short, "interpret": short}} if given.epochs else {}
    run = mrg.build("recommended", out / "planted.csv", out / "run", overrides=overrides)

    train = [row for row in rows if row["split"] == "train"]
    counts = Counter(tuple(words(row["report"])) for row in train)
    unique = [row for row in train if counts[tuple(words(row["report"]))] == 1][:NEAR_COPIES]
    outputs, copies, near = [], 0, out / "near.png"
    for number, row in enumerate(unique):
        Image.open(row["images"]).convert("L").point(lambda value: min(value + 1, 255)).save(near)
        draft = run.generate(near)
        copies += repeats(draft.report, row, train)
        outputs.append(json.dumps(draft.as_json()).encode())
        if number < PAGES:
            stem = out / "given-out" / str(number)
            files = [f"--explain={stem}.html", f"--export={stem}.txt", f"--export={stem}.fhir.json"]
            command(["generate", str(run.path), str(near), *files], standalone_mode=False)
    outputs += [path.read_bytes() for path in (out / "given-out").iterdir()]

    in_manifest = found(secrets, [(out / "planted.csv").read_bytes()])
    print(f"Of {len(secrets):,} identifiers, the search finds {len(in_manifest):,} in the manifest.")
    print("In the run's files:", found(secrets, (path.read_bytes() for path in run.path.rglob("*") if path.is_file())))
    print("In drafts, pages and exports:", found(secrets, outputs))
    print(f"{copies} of {len(unique)} near copies of training images drew their patient's unique report.")


if __name__ == "__main__":
    main()
