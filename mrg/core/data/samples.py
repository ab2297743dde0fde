"""Samples: studies with their images chosen and their priors retrieved, ready to be collated."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from mrg.core.contracts.retriever import Exam
from mrg.core.contracts.study import Study
from mrg.core.data.identity import Identity
from mrg.core.data.views import arrange

INPUT_AXES = {"images": ("view",), "prior.images": ("prior", "view"), "indication": (), "prior.report": ("prior",)}
"""The inputs that any data set can give a model, each with its axes."""
COLUMN = "column."
"""The start of the name of an input that is a text column."""
TARGET = "target.report"
"""The report to be written. Only a training batch holds it."""

GIVEN = "\0"
"""The start of the patient id of a study that is given as files. No patient of a bank has such an id."""


def input_axes(name: str) -> tuple[str, ...] | None:
    """Return the axes of the input `name`, or None if there is no such input."""
    return () if name == TARGET or (name.startswith(COLUMN) and name != COLUMN) else INPUT_AXES.get(name)


@dataclass(frozen=True, slots=True)
class ImageRef:
    """Refers to an image by the digest of its file."""

    digest: str
    path: Path | None = field(default=None, compare=False)
    """None for an image that only the bank holds."""
    copy: int = 0
    """Above 0, the number of an augmented copy."""

    @property
    def key(self) -> str:
        return f"{self.digest}-{self.copy}" if self.copy else self.digest


Item = ImageRef | str
"""One input of an encoder: an image or a text."""


@dataclass(frozen=True, eq=False, slots=True)
class Sample:
    study: Study
    images: tuple[ImageRef | None, ...]
    """One for each view that the recipe reads; None where the study lacks it."""
    priors: tuple["Sample", ...] = field(default=(), repr=False)
    scores: tuple[float | None, ...] = field(default=(), repr=False)
    """The retriever's score for each prior."""
    neighbours: tuple[tuple["Sample", float | None], ...] = field(default=(), repr=False)
    """The similar cases whose reports the search consults, with their scores."""
    exam: Exam = field(init=False, repr=False)
    """What a retriever is shown of the study."""
    warnings: Mapping[str, str] = field(default_factory=dict, kw_only=True)
    """Warnings about the input, by kind, which its draft carries."""
    identity: Identity | None = field(default=None, repr=False, kw_only=True)
    """Whose study it is. Only one that is given as files has it, so that no name reaches a run's own files."""

    def __post_init__(self) -> None:
        study = self.study
        object.__setattr__(self, "exam", Exam(study.id, study.patient, study.time, study.indication))

    def augmented(self, copy: int) -> "Sample":
        """Return the sample with that augmented copy of its own images. Copy 0 is the original."""
        if not copy:
            return self
        return replace(self, images=tuple(image and replace(image, copy=copy) for image in self.images))

    def owns(self, prior: "Sample") -> bool:
        """Tell whether `prior` is the same patient's."""
        return prior.study.patient == self.study.patient

    @property
    def digests(self) -> set[str]:
        return {image.digest for image in self.images if image}

    def own_items(self) -> list[Item]:
        """List every image and text of the study itself."""
        texts = (self.study.indication, self.study.report, *self.study.columns.values())
        return [item for item in (*self.images, *map(str.strip, texts)) if item]

    def items(self, name: str) -> dict[tuple[int, ...], Item]:
        """Return what the input `name` holds, by position on its axes. A model sees nothing else of a sample."""
        found: dict[tuple[int, ...], Item | None]
        if name == "images":
            found = {(view,): image for view, image in enumerate(self.images)}
        elif name == "indication":
            found = {(): self.study.indication.strip()}
        elif name == "prior.images":
            found = {(i, v): image for i, prior in enumerate(self.priors) for v, image in enumerate(prior.images)}
        elif name == "prior.report":
            found = {(i,): prior.study.report.strip() for i, prior in enumerate(self.priors)}
        elif name.startswith(COLUMN):
            found = {(): self.study.columns.get(name.removeprefix(COLUMN), "").strip()}
        else:
            raise ValueError(f"'{name}' is not an input of drafting.")
        return {position: item for position, item in found.items() if item}


def make_samples(
    studies: Sequence[Study], views: Literal["all"] | Sequence[str] | None, digest: Callable[[Path], str]
) -> list[Sample]:
    """Choose each study's images by `views`, which is None for a model that reads none."""

    def images(study: Study) -> tuple[ImageRef | None, ...]:
        return tuple(ImageRef(digest(path), path) if path else None for path in arrange(study, views)) if views else ()

    return [Sample(study, images(study)) for study in studies]
