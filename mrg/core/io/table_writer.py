"""Writing a table that both a spreadsheet and `read_table` take as written."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from mrg.core.errors import MrgError
from mrg.core.files import replacing, write_jsonl
from mrg.core.io.delimited import protect


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object] | Mapping[str, object]]) -> None:
    """Write CSV, TSV or JSON Lines, by the ending of `path`. A row is its cells in order, or by column name."""
    texts = (_cells(row, columns) for row in rows)
    ending = path.suffix.lower()
    if ending not in (".csv", ".tsv", ".jsonl"):
        raise MrgError(f"Cannot write {path}: give it the ending .csv, .tsv or .jsonl.")
    if ending == ".jsonl":
        write_jsonl(path, (dict(zip(columns, cells, strict=True)) for cells in texts))
        return
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t" if ending == ".tsv" else ",")
        writer.writerow(map(protect, columns))
        writer.writerows(map(protect, cells) for cells in texts)


def _cells(row: Sequence[object] | Mapping[str, object], columns: Sequence[str]) -> list[str]:
    values = map(row.get, columns) if isinstance(row, Mapping) else row
    return ["" if value is None else str(value) for value in values]
