"""How well the `chexpert` labeler agrees with CheXbert and with NegBio's gold standard on Open-I, and its speed.

    python benchmarks/labeler_agreement.py DATA

DATA holds `open-i/`, with `NLMCXR_reports.tgz`, `r2gen/annotation.json`, `labels/chexbert.csv` and
`labels/negbio-gold.csv`. The rules were written from the studies of R2Gen's training split: the development part.
Uncertain counts as positive throughout.
"""

import csv
import json
import re
import tarfile
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple
from xml.etree import ElementTree

import click

from mrg.plugins.labelers.chexpert import ChexpertLabeler
from mrg.sdk import State

Part = Literal["development", "held-out"]

SHARED_WITH_GOLD = {
    "Atelectasis": ["Atelectasis"],
    "Cardiomegaly": ["Cardiomegaly"],
    "Consolidation": ["Consolidation"],
    "Edema": ["Edema"],
    "Pleural Effusion": ["Effusion"],
    "Pneumonia": ["Pneumonia"],
    "Pneumothorax": ["Pneumothorax"],
}
# Wider than their nearest gold columns: a nodular opacity is a lesion, and a plaque is Pleural Other.
NEAR_TO_GOLD = {"Lung Lesion": ["Mass", "Nodule"], "Pleural Other": ["Pleural_Thickening"]}


class Case(NamedTuple):
    """A report, and the findings that the other labeler calls present."""

    report: str
    present: frozenset[str]


class Counts(NamedTuple):
    """How often both labelers, only ours and only theirs call a finding present."""

    both: int
    only_ours: int
    only_theirs: int

    @property
    def f1(self) -> float:
        return 2 * self.both / (2 * self.both + self.only_ours + self.only_theirs) if any(self) else float("nan")


def micro(counts: Iterable[Counts]) -> Counts:
    """Add up the counts of several findings."""
    return Counts(*map(sum, zip(*counts, strict=True)))


def _rows(path: Path, key: str) -> dict[str, dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return {row.pop(key): row for row in csv.DictReader(file)}


def _annotation(open_i: Path, split: str) -> list[dict[str, str]]:
    return json.loads((open_i / "r2gen/annotation.json").read_bytes())[split]


def chexbert_cases(open_i: Path, part: Part) -> list[Case]:
    """CheXbert read the findings section, as R2Gen's file has it."""
    labels = _rows(open_i / "labels/chexbert.csv", "Id")
    return [
        Case(entry["report"], frozenset(name for name, cell in labels[entry["id"]].items() if cell and float(cell)))
        for entry in _annotation(open_i, "train" if part == "development" else "val")
    ]


def gold_cases(open_i: Path, part: Part) -> list[Case]:
    """Read the gold standard, which covers findings and impression."""
    labels = _rows(open_i / "labels/negbio-gold.csv", "filename")
    train = {entry["id"].partition("_")[0] for entry in _annotation(open_i, "train")}
    cases = []
    with tarfile.open(open_i / "NLMCXR_reports.tgz") as archive:
        for member in archive:
            study = f"CXR{Path(member.name).stem}"
            if study not in labels or (study in train) != (part == "development"):
                continue
            if (file := archive.extractfile(member)) is None:
                raise click.ClickException(f"{member.name} in NLMCXR_reports.tgz is not a file.")
            tree = ElementTree.parse(file)
            sections = (tree.findtext(f".//AbstractText[@Label='{name}']", "") for name in ("FINDINGS", "IMPRESSION"))
            columns = SHARED_WITH_GOLD | NEAR_TO_GOLD
            present = (name for name in columns if any(labels[study][column] == "1" for column in columns[name]))
            cases.append(Case("\n\n".join(sections), frozenset(present)))
    return cases


def agreement(cases: Sequence[Case]) -> dict[str, Counts]:
    """Count the agreement on each of the 13 findings other than No Finding."""
    labeler = ChexpertLabeler()
    states = labeler.label([case.report for case in cases])
    counts = {}
    for name, column in zip(labeler.topics, states.T, strict=True):
        ours = {number for number, state in enumerate(column) if state in (State.POSITIVE, State.UNCERTAIN)}
        theirs = {number for number, case in enumerate(cases) if name in case.present}
        counts[name] = Counts(len(ours & theirs), len(ours - theirs), len(theirs - ours))
    del counts["No Finding"]
    return counts


def _show(title: str, counts: Mapping[str, Counts]) -> None:
    click.echo(f"\n{title}\n{'':28}{'both':>6}{'only ours':>11}{'only theirs':>13}{'F1':>7}")
    for name, count in counts.items():
        click.echo(f"{name:28}{count.both:6}{count.only_ours:11}{count.only_theirs:13}{count.f1:7.3f}")


def _speed(reports: Sequence[str]) -> str:
    labeler = ChexpertLabeler()
    began = time.process_time()
    labeler.label(reports)
    return f"{len(reports) / (time.process_time() - began):,.0f} reports a second of CPU time"


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    """Print the agreement with each reference."""
    open_i = data / "open-i"
    # First, while the labeler remembers no sentence.
    reports = [case.report for case in gold_cases(open_i, "development")]
    click.echo(f"Findings and impression: {_speed(reports)}")
    distinct = [re.sub(r"\.(?!\d)", f" {number} .", report) for number, report in enumerate(reports)]
    click.echo(f"With no sentence repeated between reports: {_speed(distinct)}")

    parts: tuple[Part, ...] = ("development", "held-out")
    for part in parts:
        cases = chexbert_cases(open_i, part)
        counts = agreement(cases)
        _show(f"CheXbert, {part}: {len(cases)} reports", {**counts, "micro": micro(counts.values())})
    for part in parts:
        cases = gold_cases(open_i, part)
        counts = agreement(cases)
        shared, near = ({name: counts[name] for name in names} for names in (SHARED_WITH_GOLD, NEAR_TO_GOLD))
        totals = {"micro, shared": micro(shared.values()), "micro, with near": micro((shared | near).values())}
        _show(f"NegBio's gold standard, {part}: {len(cases)} reports", shared | near | totals)


if __name__ == "__main__":
    main()
