"""Fetching a study, and its patient's earlier studies of the same kind with their reports."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from mrg.core import limits
from mrg.core.contracts.study import Study
from mrg.core.data.study_files import passed_over_message
from mrg.core.data.views import views_of
from mrg.core.errors import MrgError
from mrg.core.recipes.recipe import Recipe
from mrg.core.registry.events import Events
from mrg.core.text import counted
from mrg.inference.one_study import StudyInput
from mrg.pacs.client import Archive, Match
from mrg.pacs.priors import PriorSearch
from mrg.pacs.studies import HeldStudy, UnusableError, find_study

__all__ = ["Fetched", "fetch", "find_study"]


def _day(study: Study) -> str | None:
    return study.time.isoformat()[:10] if isinstance(study.time, date) else None


@dataclass(frozen=True)
class Fetched:
    """A study and its priors, latest first, as files. `notes` say what was passed over."""

    study: Study
    priors: list[Study]
    notes: list[str]
    to_view: Study | None = None
    """The latest earlier study of the kind, if it is not among the priors: a radiologist compares with it anyway."""

    def as_input(self, indication: str = "") -> StudyInput:
        """Return what the predictor takes. An `indication` replaces the header's."""
        study, priors = self.study, [(prior.images, prior.report) for prior in self.priors]
        name = study.columns["accession"] or study.id
        return StudyInput(study.images, study.views, indication or study.indication, priors, name)

    def summary(self) -> str:
        """Say in one sentence how many images and which priors were fetched."""
        priors = ", ".join(f"{prior.columns['accession'] or prior.id} of {_day(prior)}" for prior in self.priors)
        return f"Fetched {counted(len(self.study.images), 'image')} and {counted(len(self.priors), 'prior')}" + (
            f": {priors}." if priors else "."
        )

    def as_json(self, more: Callable[[Path], dict[str, str]] = lambda _: {}) -> dict[str, Any]:
        """Describe what was fetched. `more` gives further fields for each image."""

        def facts(study: Study) -> dict[str, Any]:
            pairs = zip(study.images, views_of(study), strict=True)
            images = [{"name": path.name, "view": view, **more(path)} for path, view in pairs]
            return {
                "study_uid": study.id,
                "accession": study.columns["accession"],
                "date": _day(study),
                "images": images,
            }

        priors = [facts(prior) | {"report": prior.report} for prior in self.priors]
        context = {"indication": self.study.indication, "priors": priors, "notes": self.notes}
        return facts(self.study) | context | ({"to_view": facts(self.to_view)} if self.to_view else {})


def fetch(
    archive: Archive,
    study: Match,
    recipe: Recipe,
    folder: Path,
    events: Events,
    *,
    most_images: int = limits.IMAGES,
    most_priors: int | None = None,
    for_viewer: bool = False,
) -> Fetched:
    """Download a study, and as many priors as the recipe reads, into an empty folder. `for_viewer` adds `to_view`."""
    held = HeldStudy(archive, study)
    images, rejected = held.images()
    if rejected and not images:
        raise MrgError(f"Every image of this study is rejected, so nothing is drafted. {passed_over_message(rejected)}")
    if not images:
        raise MrgError("The PACS has this study, but none of its images. They may not have arrived yet.")
    try:
        current = held.download(images, folder, most_images, events)
    except UnusableError as reason:
        raise MrgError(f"The PACS's study cannot be drafted: {reason}.") from None
    search = PriorSearch(archive, study, current, folder, recipe.data.target, most_images, events)
    count = recipe.retriever.make().k if recipe.retriever else 0
    history = search.history() if count or for_viewer else []
    priors = search.priors(history, min(count, most_priors or count))
    to_view = search.to_view(history, priors) if for_viewer else None
    notes = [passed_over_message(passed_over)] if (passed_over := rejected + current.passed_over) else []
    if archive.unconfirmed.intersection(fetched.id for fetched in (current.study, *priors)):
        notes.append("The PACS does not confirm that it lists all of a study's files, so some may be missing.")
    return Fetched(current.study, priors, notes + search.notes, to_view)
