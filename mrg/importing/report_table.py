"""Reading a reporting system's export: finding its columns, and gathering each report's parts and addenda."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from mrg.core.contracts.dataset import Data
from mrg.core.contracts.reading import Reading
from mrg.core.contracts.splitter import ADDENDUM, SECTIONS
from mrg.core.contracts.study import Study
from mrg.core.data.manifest import COLUMNS, parse_addendum, read_manifest
from mrg.core.data.markup import plain_text
from mrg.core.data.report_sections import describe_split, split_reports, with_addenda, with_plain_texts, with_sections
from mrg.core.data.report_text import joined, run_together
from mrg.core.errors import MrgError
from mrg.core.io.cells import is_missing, shown
from mrg.core.io.table_header import column_name, letters
from mrg.core.io.tables import Table, read_table
from mrg.core.registry.events import Events
from mrg.core.segmenter import STOPS
from mrg.core.text import collapse_spaces
from mrg.plugins.splitters.heading_search import find_headings, meaning_of
from mrg.plugins.splitters.section_words import describes_images, names_examination

ACCESSION = "accession"
_SPELLINGS = {
    ACCESSION: "accession, accession number, accession no, accession num, accession nbr, accession id, accession #, "
    "acc, acc no, acc num, acc number, acc #, 检查号, 检查编号, 检查流水号, 檢查號",
    "patient_id": "patient id, pat id, mrn, pid, 患者id, 病人id, 患者编号",
    "report": "report, report text, report body, full report, result text, narrative, text, 报告, 报告内容, 報告",
}
"""The usual names of columns in a reporting system's export. A section's column has the name of its heading."""
_MEANINGS = {letters(each): ours for ours, spellings in _SPELLINGS.items() for each in spellings.split(", ")}
_TEXTS = ("report", *SECTIONS)
_PART = re.compile(r"(?:^report_?)?(.*?)(?:_?(?:text|body))?[_.#]*\d*")
"""What surrounds a heading in a column's name, as in `addendum_text_2`."""
_STATUS = re.compile(r"(report|result|document|note)?(status|type)")
_SAMPLE = 200
"""How many rows are looked at to tell what a column holds."""
Row = dict[str, str]


def _reads_as_report(cell: str) -> bool:
    return not names_examination(cell) and (describes_images(cell) or cell.endswith(STOPS) or "\n" in cell)


def _candidates(table: Table, renamed: Mapping[str, str], events: Events) -> dict[str, list[str]]:
    """List the table's columns that may be each of ours. A name with several senses counts only if its cells fit."""
    rows = [row for _, row in islice(table, _SAMPLE)]
    fitting: dict[str, list[str]] = defaultdict(list)
    doubtful, loose = [], set()
    for name in (name for name in table.columns if name not in renamed.values()):
        part = _PART.fullmatch(name)
        meaning = meaning_of((part[1] if part else name).replace("_", " "))
        ours = _MEANINGS.get(letters(name)) or (meaning.section if meaning else None)
        if ours not in (ACCESSION, *COLUMNS) or (ours in renamed and ours != ADDENDUM):
            continue
        cells = [row[name] for row in rows if not is_missing(row[name])]
        if ours == "report" and cells and sum(map(names_examination, cells)) > len(cells) / 2:
            doubtful.append(name)
        elif ours in SECTIONS and meaning and not meaning.firm:
            if sum(map(_reads_as_report, cells)) > len(cells) / 2:
                fitting[ours].append(name)
                loose.add(name)
            elif cells:
                doubtful.append(name)
        else:
            fitting[ours].append(name)
    if "report" in fitting or "report" in renamed:  # Beside a whole report, "Diagnosis" is likely the referrer's.
        for ours in SECTIONS:
            doubtful += [name for name in fitting[ours] if name in loose]
            fitting[ours] = [name for name in fitting[ours] if name not in loose]
    for name in doubtful:
        events.warn(f"The column '{name}' is not read. If it holds findings, pass --column findings={name}.")
    return {ours: names for ours, names in fitting.items() if names}


def _columns(table: Table, renamed: Mapping[str, str], events: Events) -> dict[str, list[str]]:
    """Map a manifest's column names to the table's. A section or an addendum may lie in several."""
    columns = {ours: [theirs] for ours, theirs in renamed.items()}
    for ours, fitting in _candidates(table, renamed, events).items():
        if ours in (*SECTIONS, ADDENDUM):
            columns[ours] = columns.get(ours, []) + fitting
        elif ours not in fitting and len(fitting) > 1:
            raise MrgError(
                f"{table.path} has several columns that may be the {ours}. Choose one: --column {ours}=NAME."
            )
        else:
            columns[ours] = [ours if ours in fitting else fitting[0]]
    for needed in ((ACCESSION,), _TEXTS):
        if not any(name in columns for name in needed):
            raise MrgError(
                f"{table.path} has no column for the {needed[0]}. Its columns are "
                f"{', '.join(map(shown, table.columns[:20]))}. Name it with --column {needed[0]}=NAME."
            )
    return columns


def _gathered(texts: Iterable[str]) -> str:
    return run_together(dict.fromkeys(text for text in texts if not is_missing(text)))


def _opens_addendum(text: str) -> bool:
    return any(each.meaning.section == ADDENDUM and not each.start for each in find_headings(text.strip())[:1])


def _says_addendum(row: Row) -> bool:
    """Tell whether a row's status or type is that of an addendum."""
    statuses = (cell.lower() for name, cell in row.items() if _STATUS.fullmatch(letters(name)))
    return any(status.startswith(("addend", "amend")) for status in statuses)


def _join_addenda(rows: Sequence[Row], names: Sequence[str], addendum: str) -> None:
    """Give the rows of one accession number the same report and addendum, where they differ only by addenda."""
    texts = [plain_text(_gathered(row[name] for name in names)) for row in rows]
    marked = [_says_addendum(row) or _opens_addendum(text) for row, text in zip(rows, texts, strict=True)]
    first = min(range(len(rows)), key=lambda place: (not texts[place], marked[place], len(texts[place])))
    addenda = [row[addendum] for row in rows]
    for text, is_addendum in zip(texts, marked, strict=True):
        # A row may repeat the report, above or below what it adds.
        added = text.removeprefix(texts[first]) if text.startswith(texts[first]) else text.removesuffix(texts[first])
        if added and not (is_addendum or _opens_addendum(added)):
            return  # Two reports, which the reader refuses.
        addenda.append(added.strip())
    common = {name: rows[first][name] for name in names} | {addendum: "\n".join(dict.fromkeys(filter(None, addenda)))}
    for row in rows:
        row.update(common)


def _as_manifest(table: Table, columns: Mapping[str, Sequence[str]]) -> tuple[Table, dict[str, str]]:
    """Return the table with one column for each of ours, and their names. Rows of addenda join their reports'."""
    names = {ours: theirs[0] for ours, theirs in columns.items()}
    addendum = names.setdefault(ADDENDUM, ADDENDUM)
    rows = list(table)
    if all(name in table.columns for theirs in columns.values() for name in theirs):  # Else the reader says which.
        by_number: dict[str, list[Row]] = defaultdict(list)
        for _, row in rows:
            row[addendum] = _gathered(parse_addendum(row[name]) or "" for name in columns.get(ADDENDUM, ()))
            row |= {names[ours]: _gathered(map(row.__getitem__, columns[ours])) for ours in SECTIONS if ours in names}
            by_number[row[names[ACCESSION]]].append(row)
        for number, group in by_number.items():
            if number and len(group) > 1:
                _join_addenda(group, [names[ours] for ours in _TEXTS if ours in names], addendum)
    merged = {name for theirs in columns.values() for name in theirs[1:]}
    kept = tuple(dict.fromkeys(name for name in (*table.columns, addendum) if name not in merged))
    return Table(table.path, kept, rows.__iter__, table.header_row), {"study_id": names.pop(ACCESSION)} | names


def _as_one_report(study: Study) -> Study:
    """Put under their headings the sections that a row has beside its report, unless the report holds them."""
    if not study.report:
        return replace(study, report=joined({name: getattr(study, name) for name in SECTIONS}))
    report = study.report
    for name in SECTIONS:
        before, text, _ = collapse_spaces(report).partition(collapse_spaces(getattr(study, name)) or "\0")
        if getattr(study, name) and not (text and f".{before}".rstrip().endswith((*STOPS, ":", "："))):
            report += f"\n\n{name.upper()}:\n{getattr(study, name)}"
    return replace(study, report=report, findings="", impression="")


def read_report_table(
    path: Path, renamed: Mapping[str, str], split: bool, events: Events, encoding: str | None = None
) -> Data:
    """Read a table's reports as studies whose ids are accession numbers. A report is all its row's parts together.

    renamed: the table's name for any column that it would not be found by.
    split: whether to split whole reports at their headings.
    """
    renamed = {column_name(ours): column_name(theirs) for ours, theirs in renamed.items()}
    reading = Reading(encoding)
    table = read_table(path, [*_MEANINGS, *SECTIONS, *renamed.values()], reading=reading)
    data = with_plain_texts(read_manifest(*_as_manifest(table, _columns(table, renamed, events))))
    for warning in reading.warnings():
        events.warn(warning)
    data = replace(data, studies=list(map(_as_one_report, data.studies)))
    if split and any((sections := split_reports(data)).values()):
        data = with_sections(data, sections, columns=True)
        events.warn(describe_split(sections))
    return with_addenda(data, "auto", columns=True)
