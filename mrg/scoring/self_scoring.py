"""Refusing drafts that are the references themselves, read a second time."""

from collections.abc import Sequence
from pathlib import Path

from mrg.core.contracts.splitter import ADDENDUM
from mrg.core.contracts.study import Study
from mrg.core.data.report_text import run_together
from mrg.core.errors import MrgError
from mrg.core.messages import setting
from mrg.scoring.columns import names_drafts, names_references, report_columns
from mrg.scoring.matching import Match
from mrg.scoring.numbers import is_number
from mrg.scoring.targets import Target


def _remedy(other: str) -> str:
    as_drafts = "holds the drafts, pass " + setting("prediction-column", {"report": other}) + "."
    if names_drafts(other):
        return f"If '{other}' " + as_drafts
    return f"If '{other}' holds the references, pass " + setting("column", {"report": other}) + ". If it " + as_drafts


def check_sides(match: Match, studies: Sequence[Study], target: Target, *, same_file: bool) -> list[str]:
    """Refuse a column that would be scored against itself, and return warnings of columns of text that are not read.

    The texts decide, so that a link, a copy or another format changes nothing. A perfect system is told from a
    mistake by its table, which has no other column of reports, or has the references in a second one.

    same_file: whether to refuse even such a table, because it is the very file of the references.
    """
    given, drafts = match.given, match.reports(target.section)
    row_of = {key: row for row, key in enumerate(given.reports)}
    references = [study.report for study in studies]
    named = [name for name in given.unread if names_drafts(name) or names_references(name)]
    worded = [name for name in named if not all(is_number(cell) or not cell for cell in given.unread[name])]
    prose = report_columns(given.unread)
    others = list(dict.fromkeys([*worded, *prose]))
    rows = [row_of[match.keys[study.id]] for study in studies]
    twins = [name for name in others if target.same((given.unread[name][row] for row in rows), references)]
    name = Path(given.name).name
    texts, addenda = [drafts[study.id] for study in studies], given.unread.get(ADDENDUM, [""] * len(row_of))
    # As references, a table's reports are read with its column of addenda.
    with_addenda = (run_together([text, addenda[row]]) for text, row in zip(texts, rows, strict=True))
    if not (target.same(texts, references) or target.same(with_addenda, references)):
        unread = [other for other in prose if other not in twins and not names_references(other)]
        return [
            f"The drafts of {name} are read from its column '{given.column}', not from '{other}'. "
            "If that is wrong, pass " + setting("prediction-column", {"report": other}) + "."
            for other in unread[: 0 if given.named or given.has_references else 1]
        ]
    refusal = (
        f"The column '{given.column}' of {given.name} would be scored against itself, as it is also the references."
    )
    if others and not twins:
        raise MrgError(f"{refusal} Its other text is in {', '.join(map(repr, others))}. " + _remedy(others[0]))
    if same_file and not twins:
        raise MrgError(f"{refusal} Give the drafts of a system, and the references as " + setting("data") + ".")
    return [f"The drafts in {name} are the references, word for word."]
