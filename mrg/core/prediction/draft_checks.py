"""The warnings of a draft: about its input, which needs no language, and about its text, which the guards read.

A new warning about what a draft says is a `Guard` plugin. One about the input belongs in `check_input`.
"""

from pathlib import Path

from mrg.core.batching.samples import Sample
from mrg.core.batching.text_limit import CutTexts, cut_warning
from mrg.core.contracts.components import TextDecoder
from mrg.core.contracts.extractor import Extractor
from mrg.core.contracts.guard import COPIED, DraftContext
from mrg.core.data.check_messages import made_grey, unwindowed
from mrg.core.data.identifiers import Redactor, redacted
from mrg.core.data.views import projection, view_name, views_of
from mrg.core.errors import MrgError
from mrg.core.generation.guarding import guarded
from mrg.core.modeling.ensemble import Ensemble
from mrg.core.modeling.ood import OodDetector
from mrg.core.prediction.draft import Draft, blank_warning
from mrg.core.runs.stored_run import StoredRun
from mrg.core.text import collapse_spaces


def projections_read(sample: Sample, slots: object) -> set[str]:
    """Return those that the model saw. An unknown one counts as its slot's, else as frontal, then lateral."""
    named = dict(zip(sample.study.images, views_of(sample.study), strict=True))
    assumed = [projection(view_name(slot)) for slot in slots] if isinstance(slots, list) else ["frontal", "lateral"]
    return {
        projection(named[image.path]) or (assumed[slot] if slot < len(assumed) else "")
        for slot, image in enumerate(sample.images)
        if image and image.path
    }


def refuse_copy(draft: Draft) -> None:
    """Raise an error for a draft that cannot be shown while similar cases are hidden."""
    if COPIED in draft.warnings:
        raise MrgError(
            "This run's draft is a copy of another patient's report, and those are hidden. To see it, use "
            "--show-similar, or hide_similar=False in Python.",
            "This model's draft is a copy of another patient's report, so it is not shown.",
        )


class DraftChecker:
    """Gives drafts their warnings, by kind, and takes out of them what they may not say."""

    def __init__(self, run: StoredRun, ensemble: Ensemble, redactor: Redactor, extractor: Extractor) -> None:
        self._recipe, self._ensemble, self._redactor, self._extractor = run.recipe, ensemble, redactor, extractor
        self._wording, self._own_wording = run.wording, run.wording.own()
        self._guards = [*run.further_guards, *(part.make() for part in run.recipe.guards.values())]
        self._cut_texts = CutTexts(ensemble.model.parts, run.recipe.readers)
        self._least_images = run.record["data"].get("least_images", 0)
        """Nineteen training studies in twenty had so many."""
        self._detector = OodDetector.load(run.folder.ood_detector)
        self._saved: dict[int, list[Path]] = {}
        """The files of the run's components, by size."""
        for path in filter(Path.is_file, run.folder.components.rglob("*")):
            self._saved.setdefault(path.stat().st_size, []).append(path)

    def check_input(self, sample: Sample) -> tuple[dict[str, str], float | None]:
        """Warn of whatever was not read as it is, or is out of distribution. Also return that distance."""
        recipe, collator, warnings, distance = self._recipe, self._ensemble.collator, dict(sample.warnings), None
        priors = filter(sample.owns, sample.priors) if recipe.reads("prior.images") else ()
        images = [image for study in (sample, *priors) for image in study.images_read]
        if (count := sum(image.colour for image in images)) and (encoders := self._ensemble.model.grey_encoders):
            warnings["grey"] = made_grey(count, len(images), encoders)
        if recipe.data.window != "file" and (count := sum(image.window is None for image in images)):
            warnings["window"] = unwindowed(count, len(images))
        if cut := [name for name in self._cut_texts.of_draft(sample) if name not in collator.blanked]:
            warnings["long-text"] = cut_warning(", ".join(cut))
        if 0 < (count := len(sample.images_read)) < self._least_images:
            warnings["few-images"] = (
                f"The model learnt from studies of {self._least_images} images or more, and this one has {count}. "
                "It cannot tell what only the others would show."
            )
        if self._detector and sample.digests:
            distance = self._detector.distance(collator.providers[recipe.image_encoders[0]], sample)
            if distance > 1:
                warnings["unfamiliar"] = "The image is far from all training images. Do not rely on this draft."
        return warnings, distance

    def check_text(self, sample: Sample, report: str) -> tuple[str, dict[str, str]]:
        """Warn of a copy of another patient's report, blank identifiers, and then run the recipe's guards."""
        study, warnings = sample.study, {}
        if self._recipe.decoder_is(TextDecoder) and self._is_copied(sample, report):
            warnings[COPIED] = "This draft is another patient's report, word for word."
        elif self._repeats_a_similar_case(sample, report):
            warnings["borrowed"] = "This draft repeats the report of a similar case. Check that each finding applies."
        if found := self._redactor.find([report]):
            kinds = ", ".join(dict.fromkeys(identifier.kind for identifier in found[0]))
            warnings["identifier"] = f"The model wrote what may identify somebody ({kinds}). It was taken out."
            report = redacted(report, found[0])
        context = DraftContext(
            wording=self._wording,
            findings_of=lambda text: self._extractor.extract([text])[0],
            own_texts=[*sample.own_reports(), study.indication, *study.columns.values()],
            has_history=any(map(sample.owns, sample.priors)),
            projections=projections_read(sample, self._recipe.data.views),
            similar_reports=[neighbour.study.report for neighbour, _ in sample.neighbours],
        )
        report, of_guards = guarded(report, self._guards, context)
        return report, {**warnings, **of_guards, **blank_warning(report)}

    def _repeats_a_similar_case(self, sample: Sample, report: str) -> bool:
        """Tell whether a draft holds the whole report of a similar case, which no other patient has."""
        text = collapse_spaces(report)
        others = {collapse_spaces(prior.study.report) for prior in sample.priors if not sample.owns(prior)}
        others -= set(map(collapse_spaces, sample.own_reports()))
        return any(self._own_wording.patients_with(other) == 1 for other in others if other in text)

    def _is_copied(self, sample: Sample, report: str) -> bool:
        """Tell whether a text decoder's draft is another patient's report, however many patients have it."""
        text = collapse_spaces(report)
        if text in map(collapse_spaces, sample.own_reports()):
            return False
        if any(collapse_spaces(prior.study.report) in text for prior in sample.priors if not sample.owns(prior)):
            return True
        # Without a prior, a baseline repeats the training report that it saved.
        content = report.encode()
        return any(path.read_bytes() == content for path in self._saved.get(len(content), ()))
