"""The checks that give a draft its warnings: unsupported statements, doubtful images, copies and identifiers."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from mrg.core.batching.samples import Sample
from mrg.core.batching.text_limit import CutTexts, cut_warning
from mrg.core.contracts.components import ImageEncoder, TextDecoder
from mrg.core.data.identifiers import Redactor, redacted
from mrg.core.data.messages import made_grey, unwindowed
from mrg.core.data.views import projection, view_name, views_of
from mrg.core.defaults import DEFAULTS
from mrg.core.errors import MrgError
from mrg.core.generation.copy_guard import CopyGuard
from mrg.core.generation.draft import Draft, blank_warning
from mrg.core.generation.generator import Generator
from mrg.core.modeling.model import Model
from mrg.core.recipes.recipe import Recipe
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
    assumed = [projection(view_name(slot)) for slot in slots] if isinstance(slots, list) else ["frontal", "lateral"]
    return {
        projection(named[image.path]) or (assumed[slot] if slot < len(assumed) else "")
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


def mines_topics(recipe: Recipe) -> bool:
    """Tell whether some of a recipe's topics are phrases of the training reports."""
    return any(part.plugin and part.plugin.full_name == DEFAULTS["findings"]["labeler"] for part in recipe.labelers)


def refuse_copy(draft: Draft) -> None:
    """Raise an error for a draft that cannot be shown while similar cases are hidden."""
    if "copied" in draft.warnings:
        raise MrgError(
            "This run's draft is a copy of another patient's report, and those are hidden. To see it, use "
            "--show-similar, or hide_similar=False in Python.",
            "This model's draft is a copy of another patient's report, so it is not shown.",
        )


class DraftChecker:
    """Gives drafts their warnings, and takes out of them what they may not say."""

    def __init__(self, generator: Generator, folder: RunFolder, redactor: Redactor, guard: CopyGuard) -> None:
        self._redactor, self._guard = redactor, guard
        self._generator, self._recipe = generator, generator.model.recipe
        self._cut_texts = CutTexts(generator.model.parts, self._recipe.readers)
        self._detector = OodDetector.load(folder.familiarity)
        self._saved: dict[int, list[Path]] = {}
        """The files of the run's components, by size."""
        for path in filter(Path.is_file, folder.components.rglob("*")):
            self._saved.setdefault(path.stat().st_size, []).append(path)

    def check(self, sample: Sample, draft: Draft) -> tuple[Draft, float | None]:
        """Return the draft with its warnings and without what it may not say, and its out-of-distribution score."""
        report, about_text = self._safe_text(sample, draft.report)
        warnings, distance = dict(unsupported_statements(report, sample, self._recipe.data.views)), None
        warnings.update(_image_warnings(self._generator.model, sample))
        if cut := [name for name in self._cut_texts.of_draft(sample) if name not in self._generator.collator.blanked]:
            warnings["long-text"] = cut_warning(", ".join(cut))
        if self._detector and sample.digests:
            distance = self._detector.distance(
                self._generator.collator.providers[self._recipe.image_encoders[0]], sample
            )
            if distance > 1:
                warnings["unfamiliar"] = "The image is far from all training images. Do not rely on this draft."
        return replace(
            draft,
            report=report,
            warnings={**sample.warnings, **warnings, **about_text},
            unread_images=sample.unread_images,
        ), distance

    def _safe_text(self, sample: Sample, report: str) -> tuple[str, dict[str, str]]:
        """Blank identifiers and what is particular to another patient, and warn of what was done or could not be."""
        generator, study, warnings = self._generator, sample.study, {}
        if self._recipe.decoder_is(TextDecoder) and self._is_copied(sample, report):
            warnings["copied"] = "This draft is another patient's report, word for word."
        elif generator.search.borrow and not generator.wording and self._borrows_rare_wording(sample, report):
            warnings["borrowed"] = "This draft takes wording that few patients share from a similar case."
        elif self._repeats_a_similar_case(sample, report):
            warnings["borrowed"] = "This draft repeats the report of a similar case. Check that each finding applies."
        if found := self._redactor.find([report]):
            kinds = ", ".join(dict.fromkeys(each.kind for each in found[0]))
            warnings["identifier"] = f"The model wrote what may identify somebody ({kinds}). It was taken out."
            report = redacted(report, found[0])
        guarded = self._guard.guard(report, [*sample.own_reports(), study.indication, *study.columns.values()])
        if guarded.unread:
            warnings["borrowed"] = "This draft has words that only one other patient's report has. Check them."
        if guarded.text != report and generator.search.copy_guard:
            warnings["blanked"] = "The model repeated details of another patient. They were taken out."
            report = guarded.text
        elif guarded.text != report:
            warnings.setdefault("copied", "This draft repeats details of another patient.")
        return report, warnings | blank_warning(report)

    def _repeats_a_similar_case(self, sample: Sample, report: str) -> bool:
        """Tell whether a draft holds the whole report of a similar case, which no other patient has."""
        text = collapse_spaces(report)
        others = {collapse_spaces(prior.study.report) for prior in sample.priors if not sample.owns(prior)}
        others -= set(map(collapse_spaces, sample.own_reports()))
        return any(
            index.patients_with(each) == 1 for each in others if each in text for index in self._guard.indexes[:1]
        )

    def _borrows_rare_wording(self, sample: Sample, report: str) -> bool:
        """Tell whether a run of format 1, which borrows any wording, took a clause that few patients share."""
        rare = [clause for index in self._guard.indexes for clause in index.rare_clauses(report)]
        return any(clause in other.study.report for clause in rare for other, _ in sample.neighbours)

    def _is_copied(self, sample: Sample, report: str) -> bool:
        """Tell whether a text decoder's draft is another patient's report, however many patients have it."""
        text = collapse_spaces(report)
        if any(text == collapse_spaces(prior.study.report) for prior in sample.priors if sample.owns(prior)):
            return False
        if any(collapse_spaces(prior.study.report) in text for prior in sample.priors if not sample.owns(prior)):
            return True
        # Without a prior, a baseline repeats the training report that it saved.
        content = report.encode()
        return any(path.read_bytes() == content for path in self._saved.get(len(content), ()))
