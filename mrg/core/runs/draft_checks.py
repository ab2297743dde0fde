"""The checks that give a draft its warnings: unsupported statements, unfamiliar or altered images and copied text."""

import re
from collections.abc import Iterator
from pathlib import Path

from mrg.core.contracts.components import ImageEncoder, TextDecoder
from mrg.core.data.messages import made_grey, other_files, unwindowed
from mrg.core.data.samples import Sample
from mrg.core.data.views import view_name, views_of
from mrg.core.errors import MrgError
from mrg.core.generation.draft import Draft
from mrg.core.generation.generator import Generator
from mrg.core.generation.mbr import private_reports
from mrg.core.modeling.model import Model
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.ood import OodDetector
from mrg.core.text import collapse_spaces

_COMPARES = re.compile(
    r"\b(?:unchanged|stable|interval|compared (?:to|with)|in comparison|again (?:seen|noted|demonstrated)"
    r"|(?:prior|previous|earlier|last) (?:stud|exam|film|radiograph|imag|scan|x-ray|ct\b)\w*|than (?:before|previously)"
    r"|(?:is|are) (?:new|larger|smaller)|resolved|improved|worsened|persistent|no longer|redemonstrat\w+)\b"
    r"|较前|同前|对比(?!剂|增强)|相仿|前片",
    re.IGNORECASE,
)
_FILM = r"(?:chest )?(?:view|radiograph|film|projection|image)s?\b"
_VIEWS = {
    "lateral": re.compile(rf"\b(?:lateral {_FILM}|(?:frontal|pa|ap) and lateral\b)|侧位", re.IGNORECASE),
    "frontal": re.compile(rf"\b(?:frontal|pa|ap) (?:{_FILM}|and lateral\b)|正侧?位", re.IGNORECASE),
}


def _views_read(sample: Sample, slots: object) -> set[str]:
    """Return the views that the model saw. An unknown one counts as its slot's, else as frontal, then lateral."""
    named = dict(zip(sample.study.images, views_of(sample.study), strict=True))
    assumed = list(map(view_name, slots)) if isinstance(slots, list) else ["frontal", "lateral"]
    return {
        named[image.path] or (assumed[slot] if slot < len(assumed) else "")
        for slot, image in enumerate(sample.images)
        if image and image.path
    }


def unsupported_statements(report: str, sample: Sample, slots: object) -> Iterator[tuple[str, str]]:
    """Yield the kind and the warning of each statement that nothing the model was given can support.

    The cues are English and Chinese. `slots` is the recipe's `data.views`.
    """
    if not any(map(sample.owns, sample.priors)) and (cue := _COMPARES.search(report)):
        yield "no-prior", f'The draft compares ("{cue[0]}"), but the model saw no earlier study of this patient.'
    for view, pattern in _VIEWS.items():
        if view not in _views_read(sample, slots) and (cue := pattern.search(report)):
            yield "no-view", f'The draft mentions a {view} view ("{cue[0]}"), but the model saw none.'


def grey_encoders(model: Model) -> list[str]:
    """Name the image encoders that do not read colour."""
    return [name for name, part in model.parts.items() if isinstance(part, ImageEncoder) and not part.wants_colour]


def _image_warnings(model: Model, sample: Sample) -> Iterator[tuple[str, str]]:
    """Yield the kind and the warning of each way in which the patient's files were not read as they are."""
    own = [sample, *(prior for prior in sample.priors if sample.owns(prior) and model.recipe.reads("prior.images"))]
    images = [image for each in own for image in each.images_read]
    if (count := sum(image.colour for image in images)) and (encoders := grey_encoders(model)):
        yield "grey", made_grey(count, len(images), encoders)
    if model.recipe.data.window != "file" and (count := sum(image.window is None for image in images)):
        yield "window", unwindowed(count, len(images))
    if count := sum(each.other_files for each in own):
        yield "other-files", other_files(count)


def refuse_copy(draft: Draft) -> None:
    """Raise an error for a draft that cannot be shown while similar cases are hidden."""
    if "copied" in draft.warnings:
        raise MrgError("This run's draft is a copy of another patient's report, which --hide-similar withholds.")


class DraftChecker:
    def __init__(self, generator: Generator, folder: RunFolder) -> None:
        self._generator, self._recipe = generator, generator.model.recipe
        self._detector = OodDetector.load(folder.familiarity)
        self._saved: dict[int, list[Path]] = {}
        """The files of the run's components, by size."""
        for path in filter(Path.is_file, folder.components.rglob("*")):
            self._saved.setdefault(path.stat().st_size, []).append(path)

    def check(self, sample: Sample, report: str) -> tuple[dict[str, str], float | None]:
        """Return the draft's warnings by kind, and the out-of-distribution score of the sample's images."""
        warnings, distance = dict(unsupported_statements(report, sample, self._recipe.data.views)), None
        warnings.update(_image_warnings(self._generator.model, sample))
        if self._detector and sample.digests:
            distance = self._detector.distance(
                self._generator.collator.providers[self._recipe.image_encoders[0]], sample
            )
            if distance > 1:
                warnings["unfamiliar"] = "The image is far from all training images. Do not rely on this draft."
        if self._is_copied(sample, report):
            warnings["copied"] = "This draft is another patient's report, word for word."
        elif self._generator.search.borrow and sample.neighbours:
            warnings["borrowed"] = "This draft takes wording from similar cases. It may state their details."
        return warnings, distance

    def _is_copied(self, sample: Sample, report: str) -> bool:
        """Tell whether the draft is another patient's report, word for word."""
        text = collapse_spaces(report)
        if any(text == collapse_spaces(prior.study.report) for prior in sample.priors if sample.owns(prior)):
            return False
        if not self._recipe.decoder_is(TextDecoder):
            # A token decoder that writes a common normal report has not copied it, though a similar case has the same.
            return bool(self._generator.search.borrow) and text in private_reports(sample)
        if any(collapse_spaces(prior.study.report) in text for prior in sample.priors if not sample.owns(prior)):
            return True
        # Without a prior, a baseline repeats the training report that it saved.
        content = report.encode()
        return any(path.read_bytes() == content for path in self._saved.get(len(content), ()))
