"""Tables of text as Markdown and LaTeX. Whatever a cell holds stays text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Grid:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""


_LATEX = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    # A bracket or star after a row's `\\` would be read as its option.
    | {mark: f"{{{mark}}}" for mark in "[]*"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}"}
)


def _markdown(text: str) -> str:
    # Entities for HTML's own marks: not every renderer honours a backslash before them.
    text = " ".join(text.split()).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"[\\`*_\[\]|~$#@]|:(?=//)|(?<=www)\.", r"\\\g<0>", text)


def _latex(text: str) -> str:
    return " ".join(text.split()).translate(_LATEX)


def as_markdown(notes: Sequence[str], grids: Sequence[Grid]) -> str:
    blocks = [_markdown(note) for note in notes]
    for grid in grids:
        rows = [map(_markdown, grid.columns), ["---"] * len(grid.columns), *(map(_markdown, row) for row in grid.rows)]
        table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
        blocks += [f"## {_markdown(grid.title)}", table, _markdown(grid.note)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def as_latex(notes: Sequence[str], grids: Sequence[Grid]) -> str:
    """A float for each table. Each caption repeats the notes, because tables get copied one at a time."""
    lines = [r"% Needs \usepackage{booktabs}."]
    for grid in grids:
        header, *rows = (" & ".join(map(_latex, row)) + r" \\" for row in (grid.columns, *grid.rows))
        caption = _latex(" ".join([f"{grid.title}.", *notes, grid.note]))
        lines += ["", r"\begin{table*}", r"\centering\small", rf"\caption{{{caption}}}"]
        lines += [rf"\begin{{tabular}}{{{'l' * len(grid.columns)}}}", r"\toprule", header, r"\midrule", *rows]
        lines += [r"\bottomrule", r"\end{tabular}", r"\end{table*}"]
    return "\n".join(lines) + "\n"
