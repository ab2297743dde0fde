"""Screening the studies of a data set for files that do not belong together, before they are drafted."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from mrg.core.batching.samples import Sample
from mrg.core.contracts.dataset import Problem
from mrg.core.data.dicom_header import may_be_dicom
from mrg.core.data.image_inspection import StudyImages
from mrg.core.errors import MrgError
from mrg.core.modeling.retrieval import is_history
from mrg.core.registry.events import Events
from mrg.patients.identity import Identity, read_identity
from mrg.patients.mismatch import Mismatch, MismatchError, against_prior, refuse_or_mark, same_picture, within_study


class _Files:
    """The headers and pictures of one study."""

    def __init__(self, pictures: Mapping[Path, Sequence[str]]) -> None:
        self.names = {picture: path.name for path, hashes in pictures.items() for picture in hashes}
        self.headers: list[tuple[str, Identity]] = []
        for path in filter(may_be_dicom, pictures):
            with suppress(MrgError):  # A model that reads no image needs no file.
                self.headers.append((path.name, read_identity(path)))

    def mismatches(self, priors: Sequence["_Files"]) -> Iterator[Mismatch]:
        yield from within_study(self.headers)
        for prior in priors:
            yield from against_prior(self.headers, prior.headers)
            yield from within_study(prior.headers, "Two images of a prior")
            yield from (same_picture(name, prior.names[key]) for key, name in self.names.items() if key in prior.names)


def screen(
    samples: Sequence[Sample], images: Mapping[str, StudyImages], events: Events, *, reads_priors: bool, allow: bool
) -> tuple[list[Sample], list[Problem]]:
    """Compare each study's files with each other, and with those of the patient's earlier studies.

    Return the samples that pass and a problem for each other one, which then serves as nobody's prior.
    With `allow`, all pass, and those with a mismatch are marked. `images` are the data check's, by study id.
    """
    patients: dict[str, list[Sample]] = defaultdict(list)
    for sample in samples:
        patients[sample.study.patient].append(sample)
    passed: dict[Sample, Sample] = {}
    problems = []
    with events.task("Matching patients", len(samples)) as advance:
        for visits in patients.values():
            earlier = {
                now: [then for then in visits if is_history(then, now)] if reads_priors else [] for now in visits
            }
            # A lone image has nothing to be compared with, and is not opened.
            alone = not any(earlier.values())
            pictures = {s: images.get(s.study.id, StudyImages()).digests(s.study) for s in visits}
            files = {s: _Files({} if alone and len(s.study.images) < 2 else pictures[s]) for s in visits}
            for sample in sorted(visits, key=lambda each: len(earlier[each])):  # Each comes after its priors.
                priors = [files[prior] for prior in earlier[sample] if prior in passed]
                try:
                    marks = refuse_or_mark(files[sample].mismatches(priors), allow)
                    passed[sample] = replace(sample, warnings={**marks, **sample.warnings}) if marks else sample
                except MismatchError as error:
                    problems.append(Problem(str(error), sample.study.id, sample.study.origin))
            advance(len(visits))
    return [passed[sample] for sample in samples if sample in passed], problems
