"""How the extractor `lexicon` reads Chinese: against the ultrasound yardsticks, and against COV-CTR's translations.

    python benchmarks/yardstick.py DATA [--split val]

DATA holds `ultrasound/breast/`, `ultrasound/liver/` and `cov-ctr/`. A yardstick is the plain rule of a set's
`findings.yaml`: a clause has the terms, and no denial. Each report on which the two differ is counted under the first
reason whose wording it has. The lexicon was written from `train`. Uncertain counts as present.
"""

import csv
import re
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import click
import yaml

from mrg.core.findings.comparison import by_name, sides_of
from mrg.core.findings.contradictions import contradictions
from mrg.plugins.extractors.lexicon import LexiconExtractor
from mrg.sdk import Finding


class Topic(NamedTuple):
    """A yardstick's topic in the extractor's words, and why the two may differ."""

    words: set[str]
    """A finding states it if one of these is its name or an attribute."""
    fewer: Mapping[str, str]
    """For each reason why only the yardstick counts a report, a pattern that finds it."""
    more: Mapping[str, str]
    """The same, where only the extractor does."""
    side: str | None = None


_REMOVED = {"a nodule that was removed": "结节(局部)?切除"}
_WITHIN = {"fluid inside a solid lesion": "多个小?无回声区"}
_UNSIDED = {
    "both sides at once": "双侧?[^，。；]*(结节|低回声)|双侧腋.扫查",
    "a side in another clause, or a synonym": "[左右]",
}
TOPICS = {
    "breast": {
        "nodule": Topic({"nodule"}, _REMOVED | {"another word for a mass or a cyst": "结节融合|上述结节"}, {}),
        "hypoechoic": Topic(
            {"hypoechoic"}, {"debris": "絮状低回声"}, {"a synonym": "低[-至]?无回声|回声减低|回声偏低"}
        ),
        "anechoic": Topic({"anechoic", "cystic"}, _WITHIN, {}),
        "several": Topic(
            {"multiple"}, _WITHIN | {"one fused mass": "结节融合"}, {"a synonym": "多处|数[个条]|散在|三个"}
        ),
        "postoperative": Topic(
            {"postoperative change"}, {}, {"a denial after a colon": "术后：", "a synonym": "已切除"}
        ),
        "blood flow": Topic(
            {"vascular"},
            {},
            {"another verb than 可探及": "(可见|记录到|(?<![未可])探及)[^，。]*血流|血流.*(增多|丰富)"},
        ),
        "left": Topic({"nodule", "hypoechoic"}, _REMOVED, _UNSIDED, "left"),
        "right": Topic({"nodule", "hypoechoic"}, _REMOVED, _UNSIDED, "right"),
    },
    "liver": {
        "cyst": Topic({"cyst"}, {}, {"an anechoic or cyst-like lesion": "无回声|囊样"}),
        "hyperechoic": Topic({"hyperechoic"}, {}, {"a synonym": "稍强回声"}),
        "stone": Topic(
            {"gallstone", "bile duct stone"},
            {"a shadow that is denied": "(无|不伴)声影|声影不明显", "a calcification": "强回声[^。]*伴淡?声影"},
            {},
        ),
        "rough gallbladder wall": Topic(
            {"rough gallbladder wall"}, {"a cyst's wall": "囊壁欠"}, {"a synonym": "不光滑"}
        ),
        "resected": Topic({"resected"}, {}, {}),
        "hypoechoic": Topic({"hypoechoic"}, {}, {}),
    },
}


class Row(NamedTuple):
    """The reports that state a topic, by the yardstick and by the extractor, and their differences by reason."""

    yardstick: int
    extractor: int
    differences: Counter[str]


def reports_of(table: Path, split: str) -> list[str]:
    """Return the reports of one split of a manifest."""
    with table.open(encoding="utf-8", newline="") as file:
        return [row["report"] for row in csv.DictReader(file) if row["split"] == split]


def by_rule(report: str, terms: Sequence[Any]) -> bool:
    """Tell whether a clause with no denial has one of the terms or, if they are in groups, one of each group."""
    groups = [terms] if isinstance(terms[0], str) else terms
    clauses = (clause for clause in re.split("[，。；,;]", report) if not re.search("未见|未探及|未及", clause))
    return any(all(any(term in clause for term in group) for group in groups) for clause in clauses)


def compare(reports: Sequence[str], read: Sequence[Sequence[Finding]], terms: Sequence[Any], topic: Topic) -> Row:
    """Count a topic both ways."""
    ruled, found, differences = 0, 0, Counter[str]()
    for report, findings in zip(reports, read, strict=True):
        having = [f for f in findings if f.stated and topic.words & {f.name, *f.attributes}]
        theirs, ours = by_rule(report, terms), topic.side in sides_of(having) if topic.side else bool(having)
        ruled, found = ruled + theirs, found + ours
        if theirs != ours:
            reasons = topic.more if ours else topic.fewer
            reason = next((reason for reason, pattern in reasons.items() if re.search(pattern, report)), "unexplained")
            differences[f"{'+' if ours else '-'} {reason}"] += 1
    return Row(ruled, found, differences)


def against_yardstick(folder: Path, split: str) -> dict[str, Row]:
    """Count each topic of an ultrasound set."""
    rules = yaml.safe_load((folder / "findings.yaml").read_bytes())["labeler"]["topics"]
    reports = reports_of(folder / "studies.csv", split)
    read = LexiconExtractor().extract(reports)
    return {name: compare(reports, read, rules[name], topic) for name, topic in TOPICS[folder.name].items()}


def against_translation(folder: Path, split: str) -> tuple[dict[str, Counter[str]], list[bool]]:
    """Count which of COV-CTR's languages state each finding, and tell if the sides agree wherever both give any."""
    extractor, counts, sides = LexiconExtractor(), dict[str, Counter[str]](), []
    read = (extractor.extract(reports_of(folder / name, split)) for name in ("studies-zh.csv", "studies.csv"))
    for chinese, english in zip(*(map(by_name, findings) for findings in read), strict=True):
        for name in chinese | english:
            where = "Chinese" if name not in english else "English" if name not in chinese else "both"
            counts.setdefault(name, Counter())[where] += 1
            if (first := sides_of(chinese.get(name, ()))) and (second := sides_of(english.get(name, ()))):
                sides.append(first == second)
    return counts, sides


def _summary(reports: Sequence[str]) -> str:
    extractor, distinct = LexiconExtractor(), list(set(reports))
    extractor.extract(["肝脏正常。"])
    began = time.process_time()
    extractor.extract(distinct)
    rate = len(distinct) / (time.process_time() - began)
    clashing = sum(bool(contradictions(findings)) for findings in extractor.extract(reports))
    unread = sum(bool(extractor.unread(report)) for report in reports)
    return (
        f"{len(reports):,} reports: {unread} have an unread clause and {clashing} contradict themselves. "
        f"{rate:,.0f} distinct reports a second of CPU time"
    )


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--split", type=click.Choice(["train", "val"]), default="train", show_default=True)
def main(data: Path, split: str) -> None:
    """Print the counts for each set."""
    for organ in TOPICS:
        folder = data / "ultrasound" / organ
        click.echo(f"\n{organ}, {_summary(reports_of(folder / 'studies.csv', split))}")
        click.echo(f"{'':24}{'yardstick':>10}{'extractor':>10}  differences")
        for name, row in against_yardstick(folder, split).items():
            reasons = "; ".join(f"{key[0]}{count}{key[1:]}" for key, count in row.differences.most_common())
            click.echo(f"{name:24}{row.yardstick:10}{row.extractor:10}  {reasons}")

    click.echo(f"\nCOV-CTR, {_summary(reports_of(data / 'cov-ctr/studies-zh.csv', split))}")
    counts, sides = against_translation(data / "cov-ctr", split)
    total = sum(counts.values(), Counter[str]())
    click.echo(f"{'':28}{'both':>6}{'only Chinese':>14}{'only English':>14}")
    for name, count in sorted({**counts, "all": total}.items(), key=lambda item: -item[1].total())[:13]:
        click.echo(f"{name:28}{count['both']:6}{count['Chinese']:14}{count['English']:14}")
    f1 = 2 * total["both"] / (total["both"] + total.total())
    click.echo(f"Micro-F1 {f1:.3f}. The same sides in {sum(sides) / len(sides):.3f} of {len(sides)}")


if __name__ == "__main__":
    main()
