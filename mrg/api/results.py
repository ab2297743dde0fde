"""What `mrg.score`, `mrg.compare` and `mrg.bench` return, and the tables that they and the commands show."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from html import escape
from typing import Any, Literal

from mrg.comparison import tables
from mrg.comparison.outputs import score_rows
from mrg.comparison.tables import SYNTHETIC, Table, notes
from mrg.core.errors import MrgError, suggest
from mrg.core.text import counted

Block = str | Table
"""A paragraph or a table. Whatever it holds is shown as text."""

Rows = list[dict[str, Any]]
_CONTROLS = {"constant": "One constant report", "shuffled": "Its drafts, shuffled"}


def heading_of(result: Mapping[str, Any]) -> str:
    """Name the split that a result is of."""
    return "All splits" if result["split"] == "all" else f"{result['split']} split".capitalize()


def score_summary(result: Mapping[str, Any], heading: str) -> str:
    """Say in one line what was scored, and under which protocol."""
    cut = f", {result['truncated']} cut short" if "truncated" in result else ""
    target = f", target {result['target']}" if "target" in result else ""
    return (
        f"{heading}: {counted(result['studies'], 'study', 'studies')}, "
        f"{counted(result['distinct'], 'distinct draft')}{cut}. "
        f"Protocol {result['protocol']}{target}, with 95% intervals."
    )


def score_cell(score: Mapping[str, float] | None) -> str:
    """Format a score with its interval."""
    return f"{score['value']:.4f} ({score['low']:.4f}-{score['high']:.4f})" if score else "unavailable"


def score_table(result: Mapping[str, Any]) -> Table:
    """Tabulate one system's scores beside those of its controls."""
    columns = [result["scores"], *(result["controls"][name] or {} for name in _CONTROLS)]
    rows = [
        [key, *(score_cell(scores.get(key)) for scores in columns)] for key in result.get("scales", result["scores"])
    ]
    return Table("", ["Score", "This model", *_CONTROLS.values()], rows)


def without_near_duplicates(result: Mapping[str, Any]) -> Table:
    """Tabulate the scores of the studies that have no near-duplicate of a training image, if some others have."""
    if not (rest := result.get("without_near_duplicates")):
        return Table("", [], [])
    return replace(score_table(rest), title=f"Without near-duplicates ({rest['studies']} of {result['studies']})")


def comparison_blocks(results: Mapping[str, Any]) -> list[Block]:
    """List the notes, tables and verdicts that show a comparison."""
    against_first = tables.differences(results, leader_only=True)
    shown = [tables.ranking(results), against_first, tables.imported(results), tables.abnormal(results)]
    shown.append(tables.without_near_duplicates(results))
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


class _Result(dict[str, Any]):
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


class ScoreResult(_Result):
    """One system's scores: a dict in the form of `metrics.json`, which prints as a table."""

    def _blocks(self) -> list[Block]:
        said = [SYNTHETIC] * self["synthetic"] + [f"Warning: {text}" for text in self["warnings"]]
        shown = score_table(self), without_near_duplicates(self)
        return [score_summary(self, heading_of(self)), *shown, *([""] if said else []), *said]

    def table(self) -> Rows:
        """Return a row for each score: its `value`, `low` and `high`, and each control's value. None is unavailable."""
        return [
            {"score": key}
            | self["scores"].get(key, dict.fromkeys(["value", "low", "high"]))
            | {name: (self["controls"][name] or {}).get(key, {}).get("value") for name in _CONTROLS}
            for key in self["scales"]
        ]

    def to_pandas(self) -> Any:
        """Return `table()` as a data frame."""
        return _frame(self.table())


class ComparisonResult(_Result):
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
