"""Whether a draft is another patient's report, word for word."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from mrg.core.contracts.components import TextDecoder
from mrg.core.data.samples import Sample
from mrg.core.generation.mbr import private_reports
from mrg.core.modeling.model import Model
from mrg.core.text import collapse_spaces


def files_by_size(folder: Path) -> dict[int, list[Path]]:
    files: dict[int, list[Path]] = {}
    for path in filter(Path.is_file, folder.rglob("*")):
        files.setdefault(path.stat().st_size, []).append(path)
    return files


def is_copied(model: Model, sample: Sample, report: str, saved: Mapping[int, Sequence[Path]]) -> bool:
    """`saved` has the files of the run's components, by size."""
    text = collapse_spaces(report)
    if any(text == collapse_spaces(prior.study.report) for prior in sample.priors if sample.owns(prior)):
        return False
    if not isinstance(model.parts["decoder"], TextDecoder):
        # A token decoder that writes a common normal report has not copied it, though a similar case has the same.
        return bool(model.search.borrow) and text in private_reports(sample)
    if any(collapse_spaces(prior.study.report) in text for prior in sample.priors if not sample.owns(prior)):
        return True
    # Without a prior, a baseline repeats the training report that it saved.
    content = report.encode()
    return any(path.read_bytes() == content for path in saved.get(len(content), ()))
