"""Giving the findings of boxes the extractor's names, by which they meet the findings of a draft."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from mrg.core.contracts.extractor import Extractor
from mrg.core.contracts.study import Study
from mrg.core.findings.reading import read_findings


def finding_names(labels: Iterable[str], extractor: Extractor) -> dict[str, str]:
    """Name each label as the extractor does: "Effusion" is "pleural effusion". Any other is kept, in lower case."""
    words = {label: " ".join(label.replace("_", " ").lower().split()) for label in labels}
    read = read_findings(extractor, list(words.values()))
    stated = ({finding.name for finding in findings if finding.stated} for findings in read)
    return {label: min(names) if len(names) == 1 else words[label] for label, names in zip(words, stated, strict=True)}


def with_boxes_named(studies: Sequence[Study], extractor: Extractor) -> list[Study]:
    """Rename the findings of the studies' boxes."""
    names = finding_names({box.finding for study in studies for box in study.boxes}, extractor)
    return [
        replace(study, boxes=tuple(replace(box, finding=names[box.finding]) for box in study.boxes))
        if study.boxes
        else study
        for study in studies
    ]
