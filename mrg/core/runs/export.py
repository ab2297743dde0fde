"""Writing the drafts of a whole data set to a file."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from uuid import uuid4

from mrg.core.contracts.dataset import Dataset
from mrg.core.data.layouts import MANIFEST, read_layout
from mrg.core.errors import MrgError
from mrg.core.files import write_jsonl
from mrg.core.registry.options import make
from mrg.core.runs.run import Run


def _own_form(run: Run, data: Path, settings: Mapping[str, Any]) -> Dataset:
    reading = run._settings_for(data, settings)
    layout = read_layout(data, reading).layout
    dataset = None if layout == MANIFEST else make("dataset", layout, reading.options)
    if dataset is None or type(dataset).write_drafts is Dataset.write_drafts:
        raise MrgError(f"The layout '{layout}' has no .json form for drafts. Name the output FILE.jsonl.")
    return dataset


def _write_own_form(dataset: Dataset, data: Path, rows: list[dict[str, Any]], out: Path) -> None:
    try:
        dataset.write_drafts(data, {row["study_id"]: row["report"] for row in rows}, out)
    except MrgError as error:
        rescue = out.with_name(f"{out.stem}-{uuid4().hex[:6]}.jsonl")
        write_jsonl(rescue, rows)
        raise MrgError(f"{error} The {len(rows)} drafts that were made are in {rescue}.") from error


def write_drafts(run: Run, data: Path, out: Path, split: str | None, settings: Mapping[str, Any]) -> dict[str, Any]:
    """JSON Lines, or for a `.json` name the layout's own form. Returns a summary."""
    if out.suffix not in (".jsonl", ".json") or out.is_dir():
        raise MrgError(f"Drafts are written as JSON Lines: name the output FILE.jsonl, not {out}.")
    if out.exists() and data.exists() and out.samefile(data):
        raise MrgError(f"{out} is the data itself. Choose another --out.")
    if out.exists() and out.resolve().is_relative_to(run.path.resolve()):
        raise MrgError(f"{out} is a file of the run. Choose another --out.")
    dataset = _own_form(run, data, settings) if out.suffix == ".json" else None
    drafts = run.generate_many(data, split=split, settings=settings)
    counts: Counter[str] = Counter()

    def counted() -> Iterator[dict[str, Any]]:
        for draft in drafts:
            counts.update(drafts=1, truncated=int(draft.truncated), synthetic=int(draft.synthetic))
            yield draft.as_json()

    if dataset:
        _write_own_form(dataset, data, list(counted()), out)
    else:
        write_jsonl(out, counted())
    return {
        "out": str(out),
        **{key: counts[key] for key in ("drafts", "truncated")},
        "synthetic": counts["synthetic"] > 0,
    }
