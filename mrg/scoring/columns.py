"""Telling what a table's columns hold, by their names and by their cells: study ids, row numbers or reports."""

import re
from collections.abc import Iterable, Mapping, Sequence

from mrg.core.contracts.splitter import SECTIONS
from mrg.core.data.cohort_column import COHORT
from mrg.core.errors import MrgError
from mrg.core.io.cells import lists_findings, normalise_cell
from mrg.core.io.table_header import LABEL, letters
from mrg.core.io.tables import Table
from mrg.core.segmenter import FULL_STOPS, UNSPACED
from mrg.plugins.splitters.headings import section_of

Columns = Mapping[str, Sequence[str]]
"""Each column's cells, in the order of the rows."""

FRAME_INDEX = "(index)"
"""The column that a data frame's unnamed index of whole numbers becomes. It holds ids only if it has exactly theirs."""

_ID_NAME = re.compile(
    r"(.*[_.-])?u?ids?|(study|image|case|exam|dicom|sample)[_.-]?(u?id|no|number|key)?|.*instance_?uid|accession.*|key"
    r"|file_?name|检查号"
)
_POSITION_NAME = re.compile(r"index|idx|unnamed.*|level\d+|row(no|num|number)?|#|no|nr|\(index\)|序号")
_TEXT_WORD = r"(report|text|caption|findings?|impressions?|section)?s?"
_DRAFT_NAME = re.compile(
    rf"{_TEXT_WORD}(model|ai|llm|system)?(pred|predicted|prediction|gen|generated|generation|hyp|hypo|hypothesis"
    rf"|hypotheses|candidate|draft|output|response|res){_TEXT_WORD}"
)
_REFERENCE_NAME = re.compile(
    rf"{_TEXT_WORD}(gt|groundtruth|truth|true|ref|reference|gold|goldstandard|target|actual|expected){_TEXT_WORD}"
)
_CONTEXT_NAME = re.compile(
    r"(images?|views?|warnings|sentences|sections|checklist|disagreements|omitted|unread)([._].*)?"
    r"|findings\.(name|state|side|place|attributes|size|change|text)|context|prompt|question|instruction"
    rf"|{COHORT}"
)
_CODE = re.compile(
    r"(?![-+]?[\d.,]*(e[-+]?\d+)?%?$|[\d.]+/[\d.]+$|[\d/:.t+z-]{8,32}$)(?=.*\d)[\w./\\:#-]+|\d+(\.\d+){3,}|\d{5,}"
)
"""What is neither a word, nor a measurement, nor a time: `s12`, a path, a UID or a long whole number."""
_ROUNDED = re.compile(r"\d([.,]\d+)?e\+(0?[5-9]|[1-9]\d)")
_SMALL_NUMBER = re.compile(r"\d{0,4}")
_FRACTION = re.compile(r"-?\d*[.,]\d+|-?[\d.,]+ ?%")
_UNSPACED = re.compile(f"[{UNSPACED}]{{5}}")
_LONGEST_ID = 300
_NO_CHANCE = 30
"""The number of rows from which counts and categories are sure to repeat."""


def read_columns(table: Table) -> tuple[list[int], dict[str, list[str]]]:
    """Return the numbers of a table's rows, and its columns."""
    numbers, columns = [], {name: list[str]() for name in table.columns}
    for number, row in table:
        numbers.append(number)
        for name, cells in columns.items():
            cells.append(row[name])
    return numbers, columns


def looks_like_id(name: str) -> bool:
    """Whether a column's name is one for study ids."""
    return bool(_ID_NAME.fullmatch(name)) and not name.startswith(("patient", "subject"))


def names_positions(name: str) -> bool:
    """Whether a column's name is one for row numbers, as pandas, R and spreadsheets add them."""
    return bool(_POSITION_NAME.fullmatch(letters(name)))


def names_drafts(name: str) -> bool:
    """Whether a column's name is one for drafts, such as `prediction`."""
    return bool(_DRAFT_NAME.fullmatch(letters(name)))


def names_references(name: str) -> bool:
    """Whether a column's name is one for references, such as `gt`."""
    return bool(_REFERENCE_NAME.fullmatch(letters(name)))


def _is_sentence(cell: str) -> bool:
    if len(cell) < 30 and cell[-1].isdigit():  # "Case no 3".
        return False
    words = [word for word in cell[:_LONGEST_ID].split() if any(map(str.isalpha, word))]
    return len(words) > 2 or bool(words and cell.endswith(FULL_STOPS)) or bool(_UNSPACED.search(cell))


def is_prose(cells: Sequence[str]) -> bool:
    """Whether a column holds sentences: a third of its first thousand filled cells do."""
    filled = [cell for cell in cells if cell][:1000]
    return 3 * sum(map(_is_sentence, filled)) >= len(filled) > 0


def report_columns(columns: Columns) -> list[str]:
    """List the columns that may hold reports: those of sentences, unless their names say that they are context."""
    return [
        name
        for name, cells in columns.items()
        if not (_CONTEXT_NAME.fullmatch(name) or name.startswith(LABEL))
        and (section_of(name.replace("_", " ")) or SECTIONS[0]) in SECTIONS
        and is_prose(cells)
        and not lists_findings(cells)
    ]


def _key(cell: str) -> str:
    """Reduce an id to what a spreadsheet leaves of it, so that a column is recognised even if its ids are damaged."""
    text = normalise_cell(cell[:_LONGEST_ID]).casefold()
    return text.lstrip("0") or text[:1]


def counts_rows(cells: Sequence[str], *, in_order: bool = True) -> bool:
    """Whether the cells are the numbers of their rows, from 0 or from 1."""
    if not all(_key(cell).isdecimal() for cell in cells):
        return False
    numbers = [int(_key(cell)) for cell in cells]
    return (numbers if in_order else sorted(numbers)) in [list(range(first, first + len(cells))) for first in (0, 1)]


def is_row_number(name: str, cells: Sequence[str]) -> bool:
    """Whether a column only numbers the rows, and so says nothing of their studies."""
    return names_positions(name) and counts_rows(cells)


def is_fraction(cell: str) -> bool:
    """Whether a cell is a percentage or a number with decimals, as a measurement is and an id is not."""
    return bool(_FRACTION.fullmatch(normalise_cell(cell[:_LONGEST_ID])))


def _tells_apart(cells: Sequence[str]) -> bool:
    """Whether every row has a value of its own, which is neither a sentence nor a fraction."""
    if len(set(cells) - {""}) < len(cells) or is_prose(cells):
        return False
    return not any(map(is_fraction, cells))


def seems_ids(name: str, cells: Sequence[str]) -> bool:
    """Whether a column names its rows, judged without knowing the data's ids."""
    if name == FRAME_INDEX or name.startswith(("patient", "subject")):
        return False
    distinct = {cell[:_LONGEST_ID].lower() for cell in cells} - {""}
    if distinct and all(map(_ROUNDED.fullmatch, distinct)):
        return True
    if looks_like_id(name):
        return 2 * len(distinct) > len(cells)
    if len(cells) < 2 or not _tells_apart(cells) or counts_rows(cells, in_order=False):
        return False
    if len(cells) >= _NO_CHANCE and all(map(str.isalnum, distinct)) and not names_positions(name):
        return True
    return 2 * sum(bool(_CODE.fullmatch(normalise_cell(cell))) for cell in distinct) > len(cells)


def may_be_ids(name: str, cells: Sequence[str]) -> bool:
    """Whether a column could hold ids, should another table turn out to have the same."""
    return _tells_apart(cells) or seems_ids(name, cells)


def _fit(name: str, cells: Sequence[str], id_sets: Sequence[set[str]], known: set[str]) -> int:
    """Rate a column as ids: 2 if it has exactly one of the sets, 1 if most of its cells are known, else 0."""
    keys = list(map(_key, cells))
    if len(distinct := set(keys)) == len(keys) and distinct in id_sets:
        return 2
    # Small numbers meet numeric ids by chance.
    if name == FRAME_INDEX or counts_rows(cells, in_order=False):
        return 0
    if not looks_like_id(name) and all(map(_SMALL_NUMBER.fullmatch, distinct)) and len(distinct) < 0.9 * len(keys):
        return 0
    return int(2 * sum(key in known for key in keys) > len(keys))


def find_ids(columns: Columns, id_lists: Iterable[Iterable[str]], source: object) -> str | None:
    """Name the column that holds study ids, whatever it is called. Two that fit alike and disagree are an error.

    id_lists: the sets of studies that the table may be for, such as each split.
    """
    id_sets = [set(map(_key, ids)) - {""} for ids in id_lists]
    known = set[str]().union(*id_sets)
    ranks = {
        name: (fit, looks_like_id(name), not names_positions(name))
        for name, cells in columns.items()
        if not is_prose(cells) and (fit := _fit(name, cells, id_sets, known))
    }
    if not ranks:
        return None
    first, *rivals = (name for name, rank in ranks.items() if rank == max(ranks.values()))
    if unlike := [name for name in rivals if list(map(_key, columns[name])) != list(map(_key, columns[first]))]:
        raise MrgError(f"In {source}, both '{first}' and '{unlike[0]}' may hold the study ids. Call one study_id.")
    return first
