"""How well the extractor `lexicon` agrees with Open-I's MeSH codes and with CheXbert, and how fast it is.

    python benchmarks/extractor_agreement.py DATA [--split val]

DATA holds `open-i/`, with `kaggle/indiana_reports.csv`, `r2gen/annotation.json` and `labels/chexbert.csv`, and
`cov-ctr/studies.csv`. Only the studies of one split are read, for Open-I R2Gen's. The lexicon was written from
`train`. Uncertain counts as present.

Most disagreements with MeSH are hedges, which the codes often leave out, and synonyms that MeSH files under another
heading. CheXbert's labels are model-labelled (wjhou/ORGan).
"""

import csv
import json
import time
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import click

from mrg.core.findings.comparison import by_name, sides_of
from mrg.core.findings.contradictions import contradictions
from mrg.plugins.extractors.lexicon import LexiconExtractor
from mrg.plugins.labelers.chexpert import ChexpertLabeler
from mrg.sdk import Extractor, Finding

NAMES = {
    "Cardiomegaly": "cardiomegaly",
    "Pleural Effusion": "pleural effusion",
    "Pulmonary Atelectasis": "atelectasis",
    "Opacity": "opacity",
    "Nodule": "nodule",
    "Calcified Granuloma": "granuloma",
    "Granuloma": "granuloma",
    "Cicatrix": "scar",
    "Scoliosis": "scoliosis",
    "Hernia, Hiatal": "hiatal hernia",
    "Emphysema": "emphysema",
    "Pulmonary Emphysema": "emphysema",
    "Fractures, Bone": "fracture",
    "Pneumothorax": "pneumothorax",
    "Pulmonary Edema": "edema",
}
"""The finding that each MeSH heading is."""


class Case(NamedTuple):
    """A report, and what a reference calls present: each name, with the sides that it gives."""

    report: str
    present: Mapping[str, set[str]]


class Counts(NamedTuple):
    """How often both, only the extractor and only the reference call a finding present."""

    both: int
    only_ours: int
    only_theirs: int

    @property
    def f1(self) -> float:
        """The F1 of the extractor against the reference."""
        return 2 * self.both / (2 * self.both + self.only_ours + self.only_theirs) if any(self) else float("nan")


def micro(counts: Iterable[Counts]) -> Counts:
    """Add up the counts of several findings."""
    return Counts(*map(sum, zip(*counts, strict=True)))


def _rows(path: Path, key: str, wanted: Collection[str]) -> dict[str, dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return {name: row for row in csv.DictReader(file) if (name := row.pop(key)) in wanted}


def _reports(open_i: Path, split: str) -> dict[str, str]:
    return {
        entry["id"]: entry["report"] for entry in json.loads((open_i / "r2gen/annotation.json").read_bytes())[split]
    }


def mesh_cases(open_i: Path, split: str) -> list[Case]:
    """Read findings and impression, with codes such as `Pleural Effusion/right/small`."""
    studies = {name.partition("_")[0].removeprefix("CXR") for name in _reports(open_i, split)}
    cases = []
    for row in _rows(open_i / "kaggle/indiana_reports.csv", "uid", studies).values():
        present: dict[str, set[str]] = {}
        for code in row["MeSH"].split(";"):
            heading, *details = map(str.strip, code.split("/"))
            if heading in NAMES:
                sides = {"left", "right"} if "bilateral" in details else {"left", "right"}.intersection(details)
                present.setdefault(NAMES[heading], set()).update(sides)
        cases.append(Case(f"{row['findings']}\n\n{row['impression']}", present))
    return cases


def chexbert_cases(open_i: Path, split: str) -> list[Case]:
    """Read the findings section, which CheXbert labelled. Each distinct wording counts once."""
    reports = _reports(open_i, split)
    cases = {
        reports[study]: {name: set[str]() for name, cell in row.items() if cell and float(cell)}
        for study, row in _rows(open_i / "labels/chexbert.csv", "Id", reports).items()
    }
    return [Case(*case) for case in cases.items()]


def stated(extractor: Extractor, cases: Sequence[Case]) -> list[dict[str, list[Finding]]]:
    """Return the findings that an extractor reads as present or uncertain in each case, by name."""
    return [by_name(findings) for findings in extractor.extract([case.report for case in cases])]


def agreement(cases: Sequence[Case], ours: Sequence[Collection[str]], names: Iterable[str]) -> dict[str, Counts]:
    """Count the agreement on each name."""
    counts = {}
    for name in names:
        pairs = Counter((name in read, name in case.present) for read, case in zip(ours, cases, strict=True))
        counts[name] = Counts(pairs[True, True], pairs[True, False], pairs[False, True])
    return counts


def sides_right(cases: Sequence[Case], ours: Sequence[Mapping[str, Sequence[Finding]]]) -> list[bool]:
    """Tell whether the sides are the same, for each finding that both state and whose codes give a side."""
    return [
        sides_of(read[name]) == sides
        for read, case in zip(ours, cases, strict=True)
        for name, sides in case.present.items()
        if sides and name in read
    ]


def flagged(extractor: Extractor, reports: Sequence[str]) -> int:
    """Count the reports that seem to contradict themselves. An impression stands after an empty line."""
    read = zip(reports, extractor.extract(reports), strict=True)
    return sum(bool(contradictions(findings, max(0, report.rfind("\n\n")))) for report, findings in read)


def _show_reading(name: str, reports: Sequence[str]) -> None:
    extractor = LexiconExtractor()
    unread = sum(end - start for report in reports for start, end in extractor.unread(report)) / sum(map(len, reports))
    click.echo(f"{name}: {unread:.1%} unread; {flagged(extractor, reports)} of {len(reports)} seem contradictory")


def _show(title: str, counts: Mapping[str, Counts]) -> None:
    click.echo(f"\n{title}\n{'':28}{'both':>6}{'only ours':>11}{'only theirs':>13}{'F1':>7}")
    for name, count in {**counts, "micro": micro(counts.values())}.items():
        click.echo(f"{name:28}{count.both:6}{count.only_ours:11}{count.only_theirs:13}{count.f1:7.3f}")


def _speed(reports: Collection[str]) -> str:
    began = time.process_time()
    extractor = LexiconExtractor()
    extractor.extract(["No effusion."])
    loaded = time.process_time()
    extractor.extract(list(reports))
    rate = len(reports) / (time.process_time() - loaded)
    return f"CPU time: {loaded - began:.2f} s to load, then {rate:,.0f} distinct reports a second"


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--split", type=click.Choice(["train", "val"]), default="train", show_default=True)
def main(data: Path, split: str) -> None:
    """Print the speed, and the agreement with each reference."""
    cases = mesh_cases(data / "open-i", split)
    click.echo(_speed({case.report for case in cases}))
    _show_reading("Open-I", [case.report for case in cases])
    with (data / "cov-ctr/studies.csv").open(encoding="utf-8", newline="") as file:
        _show_reading("COV-CTR", [row["report"] for row in csv.DictReader(file) if row["split"] == split])
    ours = stated(LexiconExtractor(), cases)
    _show(f"MeSH codes: {len(cases)} reports", agreement(cases, ours, dict.fromkeys(NAMES.values())))
    sides = sides_right(cases, ours)
    click.echo(f"Sides right: {sum(sides) / len(sides):.3f} of {len(sides)}")

    cases, labeler = chexbert_cases(data / "open-i", split), ChexpertLabeler()
    counts = agreement(cases, stated(labeler, cases), labeler.topics[1:])
    _show(f"CheXbert: {len(cases)} distinct reports", counts)
    normal = [labeler.topics[:1] if row[0] == 1 else () for row in labeler.label([case.report for case in cases])]
    counts |= agreement(cases, normal, labeler.topics[:1])
    click.echo(f"No Finding: {counts['No Finding'].f1:.3f}. All 14: {micro(counts.values()).f1:.3f}")


if __name__ == "__main__":
    main()
