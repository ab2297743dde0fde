"""A study as a model meets it: with its images chosen, and its priors."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from mrg.core.contracts.retriever import Exam
from mrg.core.contracts.study import Study
from mrg.core.data.views import arrange
from mrg.core.io.images import image_digest
from mrg.core.recipes.recipe import Recipe

GIVEN = "\0"
"""Begins the patient id of a study that is given as files. No patient of a bank has such an id."""


@dataclass(frozen=True)
class ImageRef:
    digest: str
    path: Path | None = field(default=None, compare=False)
    """None for an image that only the bank holds."""
    copy: int = 0
    """Above 0, the number of an augmented copy."""

    @property
    def key(self) -> str:
        return f"{self.digest}-{self.copy}" if self.copy else self.digest


Item = ImageRef | str
"""What an encoder encodes."""


@dataclass(eq=False)
class Sample:
    study: Study
    images: tuple[ImageRef | None, ...]
    """One for each view that the recipe reads; None where the study lacks it."""
    priors: tuple["Sample", ...] = field(default=(), repr=False)
    scores: dict["Sample", float | None] = field(default_factory=dict, repr=False)
    """The retriever's score for each prior."""
    neighbours: dict["Sample", float | None] = field(default_factory=dict, repr=False)
    """The similar cases whose reports the search consults, with their scores."""
    exam: Exam = field(init=False)

    def __post_init__(self) -> None:
        self.exam = Exam(self.study.id, self.study.patient, self.study.time, self.study.indication)

    def augmented(self, copy: int) -> "Sample":
        return replace(self, images=tuple(image and replace(image, copy=copy) for image in self.images))

    def owns(self, prior: "Sample") -> bool:
        return prior.study.patient == self.study.patient

    @property
    def digests(self) -> set[str]:
        return {image.digest for image in self.images if image}

    def items(self, name: str) -> dict[tuple[int, ...], Item]:
        """What the input `name` holds, by position on its axes. These four inputs are all that a model can see."""
        found: dict[tuple[int, ...], Item | None]
        if name == "images":
            found = {(view,): image for view, image in enumerate(self.images)}
        elif name == "indication":
            found = {(): self.study.indication.strip()}
        elif name == "prior.images":
            found = {(i, v): image for i, prior in enumerate(self.priors) for v, image in enumerate(prior.images)}
        else:
            found = {(i,): prior.study.report.strip() for i, prior in enumerate(self.priors)}
        return {position: item for position, item in found.items() if item}


def make_samples(studies: Sequence[Study], recipe: Recipe) -> list[Sample]:
    def images(study: Study) -> tuple[ImageRef | None, ...]:
        paths = arrange(study, recipe.data.views) if recipe.reads_images else ()
        return tuple(ImageRef(image_digest(path), path) if path else None for path in paths)

    return [Sample(study, images(study)) for study in studies]
