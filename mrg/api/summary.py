"""The screenful that ends a build or a scoring: the verdict, the main scores and the worst findings."""

import textwrap
from collections.abc import Mapping
from typing import Any

from mrg.comparison.finding_tables import KINDS, f1_with_interval
from mrg.comparison.tables import CONTROL_NAMES, NONE, Table, figure, interval
from mrg.core.text import counted
from mrg.scoring.boxes import SCORE_NAMES, SYSTEM_NAMES
from mrg.scoring.conclusions import conclusions
from mrg.scoring.finding_rows import MACRO_F1, finding_rows
from mrg.scoring.judging import scores_with
from mrg.scoring.verdicts import Kind

Json = Mapping[str, Any]

WIDTH = 100
_MOST_SCORES, _LONGEST_NAME = 6, 30
_SUPPORTING = (Kind.FINDS, Kind.ABOVE_CHANCE, Kind.AT_CHANCE)
"""The conclusions that the tables do not show."""


def _name(text: str) -> str:
    return text if len(text) <= _LONGEST_NAME else text[: _LONGEST_NAME - 1] + "…"


def _main_scores(metrics: Json) -> Table:
    """Tabulate each metric's main score. Where there are too many, those of findings are among the ones kept."""
    keys = [key for key in metrics["scales"] if key in (*metrics["headlines"], MACRO_F1)]
    first = sorted(keys, key=lambda key: key.partition("/")[0] not in ("errors", "findings"))[:_MOST_SCORES]
    directions = {key: metrics["scales"][key]["higher_is_better"] for key in keys if key in first}
    beaten = {name: scores_with("better", metrics["against_controls"], name, directions) for name in CONTROL_NAMES}

    def control(name: str, key: str) -> str:
        score = (metrics["controls"][name] or {}).get(key)
        return f"{score['value']:.3f}" + ", not beaten" * (key not in beaten[name]) if score else NONE

    rows = [
        [
            _name(key + " (lower is better)" * (not higher)),
            interval(metrics["scores"][key]) if key in metrics["scores"] else "unavailable",
            *(control(name, key) for name in CONTROL_NAMES),
        ]
        for key, higher in directions.items()
    ]
    studies = counted(metrics["studies"], "study", "studies")
    return Table("", [f"Main scores, {studies}", "This model (95%)", *CONTROL_NAMES.values()], rows)


def _worst_findings(metrics: Json, most: int) -> Table:
    findings = finding_rows(metrics)
    rows = [
        [
            _name(row.name),
            *(NONE if count is None else str(count) for count in (row.cases, *row.mistakes)),
            f1_with_interval(row),
            figure(row.f1_shuffled),
        ]
        for row in findings[:most]
    ]
    heading = f"Worst of {len(findings)} findings" if len(findings) > most else "Finding"
    kinds = [*KINDS[:3], *(kind.split()[-1].capitalize() for kind in KINDS[3:])]
    return Table("", [heading, "Cases", *kinds, "F1 (95%)", "Shuffled"], rows)


def _worst_topics(classifier: Json, most: int) -> Table:
    topics = sorted(classifier["auc"].items(), key=lambda item: item[1]["value"])
    heading = f"Worst of {len(topics)} topics" if len(topics) > most else "Topic"
    rows = [[_name(topic), interval(auc)] for topic, auc in topics[:most]]
    return Table("", [heading, "Classifier's AUC (95%)"], rows)


def _boxes(metrics: Json) -> list[Table]:
    if not (boxes := metrics.get("boxes")):
        return []
    rows = [
        [name, *(interval(score) if (score := boxes["scores"].get(f"{of}/{key}")) else NONE for of in SYSTEM_NAMES)]
        for key, name in SCORE_NAMES.items()
    ]
    heading = f"Boxes, {counted(boxes['cases'], 'case')}" + ", not shown" * (not boxes["shown"])
    return [Table("", [heading, *SYSTEM_NAMES.values()], rows)]


def summary_blocks(metrics: Json, findings: int) -> list[str | Table]:
    """List the lines and tables that sum up a `metrics.json`, with so many of its worst findings."""
    main, *others = conclusions(metrics)
    said = " ".join(map(str, [main, *(verdict for verdict in others if verdict.kind in _SUPPORTING)]))
    if "against_controls" not in metrics:  # A recipe without a decoder has a classifier's scores only.
        tables = [_worst_topics(metrics.get("classifier", {"auc": {}}), 3 * findings)]
    else:
        tables = [_main_scores(metrics), _worst_findings(metrics, findings)]
    return [textwrap.fill(said, WIDTH), *tables, *_boxes(metrics)]
