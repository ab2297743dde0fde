"""What `mrg.score`, `mrg.compare` and `mrg.bench` return, and the tables that they and the commands show."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any, Literal

from mrg.api.summary import summary_blocks
from mrg.comparison import tables
from mrg.comparison.finding_tables import errors_by_finding, errors_by_kind
from mrg.comparison.outputs import score_rows
from mrg.comparison.tables import CONTROL_NAMES, SYNTHETIC, Table, notes
from mrg.core.errors import MrgError, suggest
from mrg.core.text import counted
from mrg.scoring.finding_rows import WAY

Block = str | Table
"""A paragraph or a table. Whatever it holds is shown as text."""

Rows = list[dict[str, Any]]
_SCORED_FINDINGS, _COMPARED_FINDINGS = 10, 3
"""How many of the worst findings are shown for one system, and for each of several."""


def _cell(score: Mapping[str, float] | None) -> str:
    return f"{score['value']:.4f} ({score['low']:.4f}-{score['high']:.4f})" if score else "unavailable"


def _count(value: float | None) -> str:
    return "" if value is None else f"{value:.4f}" if isinstance(value, float) else str(value)


def _beside_controls(title: str, result: Mapping[str, Any], keys: Iterable[str]) -> Table:
    columns = [result["scores"], *(result["controls"][name] or {} for name in CONTROL_NAMES)]
    rows = [[key, *(_cell(scores.get(key)) for scores in columns)] for key in keys]
    return Table(title, ["Score", "This model", *CONTROL_NAMES.values()], rows)


def _subgroups(metrics: Mapping[str, Any], column: str, groups: Sequence[Mapping[str, Any]]) -> Table:
    rows = []
    for key in metrics["headlines"]:
        for group in groups:
            sources = [group["scores"], *(group.get("controls", {}).get(name) for name in CONTROL_NAMES)]
            cells = (_cell((scores or {}).get(key)) for scores in sources)
            rows.append([key, group["value"], str(group["studies"]), str(group["patients"]), *cells])
    note = "Drafts are shuffled within each subgroup. With fewer than 30 patients, an interval is too narrow."
    return Table(
        f"By {column}", ["Score", column, "Studies", "Patients", "This model", *CONTROL_NAMES.values()], rows, note
    )


def score_blocks(metrics: Mapping[str, Any]) -> list[Block]:
    """List the tables and warnings that show one system's scores. They end with a summary."""
    split = "All splits" if metrics["split"] == "all" else f"{metrics['split']} split".capitalize()
    studies = counted(metrics["studies"], "study", "studies")
    split += f" of the cohort {metrics['cohort']}" if metrics.get("cohort") else ""
    blocks: list[Block] = [
        f"{split}: {studies}, {counted(metrics['distinct'], 'distinct draft')}. "
        f"Protocol {metrics['protocol']}, target {metrics['target']}, with 95% intervals.",
        _beside_controls("", metrics, metrics["scales"]),
    ]
    if rest := metrics.get("without_near_duplicates"):
        title = f"Without near-duplicates ({rest['studies']} of {metrics['studies']})"
        blocks.append(_beside_controls(title, rest, rest["scores"]))
    for way, findings in metrics.get("findings", {}).items():
        counts = [[finding, *map(_count, numbers.values())] for finding, numbers in findings.items()]
        blocks += [] if way == WAY else [Table("", [way, *next(iter(findings.values()), ())], counts)]
    blocks += (_subgroups(metrics, column, groups) for column, groups in metrics.get("subgroups", {}).items())
    blocks += ["", *(f"Warning: {text}" for text in metrics["warnings"])] if metrics["warnings"] else []
    return [*blocks, "", *summary_blocks(metrics, _SCORED_FINDINGS)]


def comparison_blocks(results: Mapping[str, Any]) -> list[Block]:
    """List the notes, tables and verdicts that show a comparison."""
    against_first = tables.differences(results, leader_only=True)
    shown = [
        tables.selection(results),
        tables.ranking(results),
        against_first,
        tables.imported(results),
        *tables.subset_tables(results),
    ]
    shown += [errors_by_kind(results), errors_by_finding(results, _COMPARED_FINDINGS)]
    verdicts = [": ".join(filter(None, [verdict["system"], verdict["text"]])) for verdict in results["verdicts"]]
    return [*notes(results), *shown, tables.swaps(results), tables.cost(results), "", *verdicts]


def _as_text(block: Block) -> str:
    if isinstance(block, str):
        return block
    rows = [block.columns, *block.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join(["", *filter(None, [block.title, *lines, block.note])])


def _as_html(block: Block) -> str:
    def row(cells: Sequence[str], tag: str) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

    if isinstance(block, str):
        return f"<p>{escape(block)}</p>" if block else ""
    title = f"<h4>{escape(block.title)}</h4>" if block.title else ""
    body = "".join(row(cells, "td") for cells in block.rows)
    return f"{title}<table><thead>{row(block.columns, 'th')}</thead><tbody>{body}</tbody></table>{_as_html(block.note)}"


def _frame(rows: Rows) -> Any:
    try:
        import pandas
    except ImportError as error:
        raise MrgError("to_pandas() needs pandas. Install it, or use table(), which gives the same rows.") from error
    return pandas.DataFrame(rows)


class Result(dict[str, Any]):
    """A dict that shows its `_blocks` in a terminal or a notebook."""

    def _blocks(self) -> list[Block]:
        raise NotImplementedError

    def _shown(self) -> list[Block]:
        return [block for block in self._blocks() if isinstance(block, str) or block.rows]

    def __repr__(self) -> str:
        return "\n".join(map(_as_text, self._shown()))

    def _repr_html_(self) -> str:
        # The classes keep a notebook from reading dollar signs as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(map(_as_html, self._shown()))}</div>'


class ScoreResult(Result):
    """One system's scores: a dict in the form of `metrics.json`, which prints as a table."""

    def _blocks(self) -> list[Block]:
        return [*score_blocks(self), *[SYNTHETIC] * self["synthetic"]]

    def table(self) -> Rows:
        """Return a row for each score: its `value`, `low` and `high`, and each control's value. None is unavailable."""
        return [
            {"score": key}
            | self["scores"].get(key, dict.fromkeys(["value", "low", "high"]))
            | {name: (self["controls"][name] or {}).get(key, {}).get("value") for name in CONTROL_NAMES}
            for key in self["scales"]
        ]

    def to_pandas(self) -> Any:
        """Return `table()` as a data frame."""
        return _frame(self.table())


class ComparisonResult(Result):
    """A comparison: a dict in the form of `results.json`, which prints as tables and verdicts."""

    def _blocks(self) -> list[Block]:
        return comparison_blocks(self)

    def table(self, of: Literal["scores", "differences"] = "scores") -> Rows:
        """Return the rows of `results.csv`, or with "differences" those of `differences.csv`."""
        if of not in (kinds := ("scores", "differences")):
            raise MrgError(f"There is no table of '{of}'. {suggest(of, kinds)}")
        return list(score_rows(self)) if of == "scores" else [dict(row) for row in self["differences"]]

    def to_pandas(self, of: Literal["scores", "differences"] = "scores") -> Any:
        """Return `table(of)` as a data frame."""
        return _frame(self.table(of))
