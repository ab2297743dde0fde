"""Samples: studies with their images chosen and their priors retrieved, ready to be collated."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mrg.core.contracts.retriever import Exam
from mrg.core.contracts.study import Box, Study
from mrg.core.data.image_inspection import StudyImages
from mrg.core.data.positions import Position
from mrg.core.data.selection import Frame
from mrg.core.io.grey import Window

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
    frame: int | None = None
    """Its index in a multi-frame file."""
    window: Window | None = None
    """None for the file's own."""
    colour: bool = field(default=False, compare=False)
    revised: bool = False
    """Whether runs before format 3 read another picture from it, so that what they stored has another key."""
    turned: bool = False
    """Whether it is a DICOM slice that is read in another orientation than it is stored in."""
    position: Position = field(default=Position(), compare=False)
    """Where it lies in its study. Its features do not depend on that."""

    @property
    def key(self) -> str:
        """The name of these pixels in the feature store and the bank. A whole file's is its digest."""
        frame = "" if self.frame is None else f"#{self.frame}"
        window = f"@{float(self.window.centre)},{float(self.window.width)}" if self.window else ""
        return f"{self.digest}{'+' * self.revised}{'~' * self.turned}{frame}{window}" + (
            f"-{self.copy}" if self.copy else ""
        )

    @classmethod
    def from_key(cls, key: str) -> "ImageRef":
        """Make a reference from the key of an original image."""
        rest, _, window = key.partition("@")
        digest, _, frame = rest.partition("#")
        values = Window(*map(float, window.split(","))) if window else None
        number = int(frame) if frame else None
        return cls(digest.rstrip("+~"), frame=number, window=values, revised="+" in digest, turned="~" in digest)


Item = ImageRef | str
"""One input of an encoder: an image or a text."""


@dataclass(frozen=True, eq=False, slots=True)
class Sample:
    """A study with the images that were chosen of it and, once they are retrieved, its priors."""

    study: Study
    images: tuple[ImageRef | None, ...]
    """The sampled images, or one for each view that the recipe names; None where the study lacks that view."""
    priors: tuple["Sample", ...] = field(default=(), repr=False)
    scores: tuple[float | None, ...] = field(default=(), repr=False)
    """The retriever's score for each prior."""
    neighbours: tuple[tuple["Sample", float | None], ...] = field(default=(), repr=False)
    """The similar cases whose reports the search consults, with their scores."""
    votes: NDArray[np.float64] | None = field(default=None, repr=False, kw_only=True)
    """A voting retriever's weight for each of its voters."""
    unread_images: int = field(default=0, kw_only=True)
    """The count of the study's images and frames that are not among `images`."""
    exam: Exam = field(init=False, repr=False)
    """What a retriever is shown of the study."""
    warnings: Mapping[str, str] = field(default_factory=dict, kw_only=True)
    """Warnings about the input, by kind, which its draft carries."""
    identity: Any = field(default=None, repr=False, kw_only=True)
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
    def images_read(self) -> list[ImageRef]:
        return [image for image in self.images if image]

    @property
    def digests(self) -> set[str]:
        return {image.digest for image in self.images if image}

    @property
    def views(self) -> list[str]:
        """The view of each of `images`, or "" if it is unknown."""
        named = dict(zip(self.study.images, self.study.views, strict=False))
        return [named.get(image.path, "") if image and image.path else "" for image in self.images]

    def boxes_read(self) -> list[tuple[int, Box]]:
        """List the study's boxes that lie on one of `images`, each after that image's place."""
        if not self.study.boxes:
            return []
        places = {(image.path, image.frame): view for view, image in enumerate(self.images) if image}
        # A file of one frame may be named with it or without.
        places |= {(path, 0): view for (path, frame), view in places.items() if frame is None}
        return [(places[box.image, box.frame], box) for box in self.study.boxes if (box.image, box.frame) in places]

    def own_reports(self) -> list[str]:
        """List the reports of the patient's own priors."""
        return [prior.study.report for prior in self.priors if self.owns(prior)]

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


def make_samples(studies: Sequence[Study], examined: Mapping[str, StudyImages]) -> list[Sample]:
    """Join studies with the images that the check chose, by study id. A model that reads no image has none."""
    return [make_sample(study, examined.get(study.id)) for study in studies]


def make_sample(study: Study, images: StudyImages | None) -> Sample:
    """Join one study with the images that the check chose."""
    if images is None:
        return Sample(study, (), unread_images=len(study.images))

    def reference(frame: Frame, position: Position) -> ImageRef:
        found = images.inspected[frame]
        return ImageRef(
            found.digest,
            frame.path,
            frame=frame.number,
            window=frame.window,
            colour=found.colour,
            revised=found.revised,
            turned=found.turned,
            position=position,
        )

    positions = images.positions or [Position(series=view) for view in range(len(images.slots))]
    references = tuple(frame and reference(frame, at) for frame, at in zip(images.slots, positions, strict=True))
    display = next((found.warning for found in images.read if found.warning), None)
    doubt = next((found.doubt for found in images.read if found.doubt), None)
    texts = {"display": display, "not-diagnostic": doubt, "side": images.sides, "other-frames": images.localizers}
    warnings = {kind: text for kind, text in texts.items() if text}
    return Sample(study, references, unread_images=images.unread, warnings=warnings)
