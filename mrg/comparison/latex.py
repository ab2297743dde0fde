"""Tables as LaTeX floats: the one for a paper, and any other. Whatever a cell holds stays text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from mrg.comparison.ranking import Results, pairs
from mrg.comparison.tables import SYNTHETIC, Table, described
from mrg.core.errors import MrgError, suggest
from mrg.core.messages import setting
from mrg.scoring.significance import LEVEL, outcome

PREAMBLE = r"% Needs \usepackage{booktabs}."
SPREADS = ("interval", "seeds", "none")
_ESCAPES = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    # A bracket or star after a row's `\\` would be read as its option.
    | {mark: f"{{{mark}}}" for mark in "[]*"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}"}
)
_BEHIND = r"$^{\dagger}$"
_MISSING = "--"


def _escaped(text: str) -> str:
    return " ".join(text.split()).translate(_ESCAPES).replace("--", "-{}-")


def _float(caption: str, alignment: str, *blocks: Sequence[Sequence[str]]) -> str:
    """Lay out blocks of rows, which are LaTeX already, between rules."""
    body = "\n\\midrule\n".join("\n".join(" & ".join(row) + r" \\" for row in block) for block in blocks if block)
    lines = [
        r"\begin{table*}",
        r"\centering\small",
        rf"\caption{{{caption}}}\smallskip",
        rf"\begin{{tabular}}{{{alignment}}}",
    ]
    return "\n".join([*lines, r"\toprule", body, r"\bottomrule", r"\end{tabular}", r"\end{table*}"])


def as_float(table: Table, notes: Sequence[str]) -> str:
    """Format a table of text. Its caption repeats the notes, as tables get copied one at a time."""
    header, *rows = ([_escaped(cell) for cell in row] for row in (table.columns, *table.rows))
    return _float(_escaped(" ".join([f"{table.title}.", *notes, table.note])), "l" * len(header), [header], rows)


def document(floats: Sequence[str]) -> str:
    """Join floats into a file that a document can `\\input`."""
    return "\n\n".join([PREAMBLE, *floats]) + "\n"


def _number(value: float) -> str:
    return f"{value:z.3f}".replace("-", "$-$")


@dataclass(frozen=True)
class PaperTable:
    """The table of scores for a paper.

    columns: each score, in order, as `SCORE` or `SCORE=HEADING`. By default the main ones.
    spread: what stands beside each value: its 95% `interval`, the standard deviation over `seeds`, or `none`.
    """

    columns: Sequence[str] = ()
    spread: str = "interval"

    @property
    def _headings(self) -> dict[str, str]:
        parts = (column.partition("=") for column in self.columns)
        return {key.strip(): heading.strip() or key.strip() for key, _, heading in parts}

    def check(self, keys: Sequence[str]) -> None:
        """Refuse a column that is not among these scores."""
        if self.spread not in SPREADS:
            raise MrgError(setting("spread") + f" cannot be '{self.spread}'. {suggest(self.spread, SPREADS)}")
        if unknown := [key for key in self._headings if key not in keys]:
            raise MrgError(setting("table") + f": no metric gives '{unknown[0]}'. {suggest(unknown[0], keys)}")

    def _cell(self, score: Mapping[str, float] | None, sd: float | None, best: float | None, mark: str = "") -> str:
        if not score:
            return _MISSING
        value = _number(score["value"])
        value = rf"\textbf{{{value}}}" if best is not None and value == _number(best) else value
        if self.spread == "interval":
            return rf"{value}{mark} {{\scriptsize ({_number(score['low'])}, {_number(score['high'])})}}"
        return (
            value
            + mark
            + (rf" {{\scriptsize $\pm$ {_number(sd)}}}" if self.spread == "seeds" and sd is not None else "")
        )

    def _column(self, results: Results, key: str) -> list[str]:
        """Return a score's cell for each system, and then for the constant report."""
        systems, higher = results["systems"], results["scales"][key]["higher_is_better"]
        values = {system["name"]: system["scores"][key]["value"] for system in systems if key in system["scores"]}
        leader = sorted(values, key=values.__getitem__, reverse=higher)[0] if values else None
        behind = {
            name
            for pair in pairs(results, key)
            if leader in (names := {pair["first"], pair["second"]}) and outcome(pair, higher) != "unclear"
            for name in names - {leader}
        }
        constant = (systems[0]["controls"]["constant"] or {}).get(key)
        rivals = [*values.values(), *([constant["value"]] if constant else [])]
        best = (max if higher else min)(rivals, default=None)

        def cell(system: Mapping[str, Any]) -> str:
            sd = system["spread"].get(key, {}).get("sd")
            return self._cell(system["scores"].get(key), sd, best, _BEHIND * (system["name"] in behind))

        return [*map(cell, systems), self._cell(constant, None, best)]

    def _caption(self, results: Results) -> str:
        counts = sorted({len(system["paths"]) for system in results["systems"]})
        seeds = f"Means over {'up to ' * (len(counts) > 1)}{counts[-1]} seeds." if counts[-1] > 1 else ""
        spread = {
            "interval": r"Brackets hold 95\% intervals from resampling patients.",
            "seeds": r"$\pm$ gives the standard deviation over seeds, where there are several.",
            "none": "",
        }[self.spread]
        marks = (
            f"The best of each column is in bold. {_BEHIND}~Clearly behind the column's best system "
            f"(paired test, Holm $p < {LEVEL}$)."
        )
        single = [system["name"] for system in results["systems"] if system["one_run"]]
        of_runs = f"The test compares single runs, not recipes, for {', '.join(single)}." if single else ""
        said = [*[SYNTHETIC] * results["synthetic"], described(results), seeds]
        said += [f"Warning: {text}" for text in results["warnings"]]
        return " ".join(filter(None, [*map(_escaped, said), spread, marks, _escaped(of_runs)]))

    def render(self, results: Results) -> str:
        """Format the results as one float."""
        headings = self._headings or {key: key for key in results["headlines"]}
        arrows = {key: "up" if results["scales"][key]["higher_is_better"] else "down" for key in headings}
        header = ["System", *(rf"{_escaped(text)}~$\{arrows[key]}arrow$" for key, text in headings.items())]
        names = [*(_escaped(system["name"]) for system in results["systems"]), "One constant report"]
        *rows, constant = zip(names, *(self._column(results, key) for key in headings), strict=True)
        has_constant = results["systems"][0]["controls"]["constant"]
        return _float(self._caption(results), "l" * len(header), [header], rows, [constant] if has_constant else [])
