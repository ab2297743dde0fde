"""Finding the studies to be scored whose patients or images a run has learnt from."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mrg.core.contracts.study import Study
from mrg.core.data.image_inspection import StudyImages, examine_images
from mrg.core.data.loading import load_data
from mrg.core.data.near_duplicates import find_near_duplicates, probes_of, repeats_a_study
from mrg.core.errors import MrgError
from mrg.core.registry.events import Events
from mrg.core.runs.stored_run import StoredRun

_WORDS = {"patients": "have the patient id of a study", "images": "have the very image of a study"}


@dataclass
class Overlap:
    """The ids of the studies that overlap with a run's own, by kind, and what could not be checked."""

    ids: dict[str, set[str]] = field(default_factory=lambda: {kind: set() for kind in (*_WORDS, "near_duplicates")})
    unchecked: list[str] = field(default_factory=list)

    @property
    def seen(self) -> set[str]:
        """The studies whose patient or image is the same."""
        return self.ids["patients"] | self.ids["images"]

    def warnings(self, total: int) -> list[str]:
        """Put it into words. The scorer speaks of near-duplicates itself."""
        found = [
            f"Of {total} studies, {len(ids)} {words} that the run was trained or validated on. That flatters it."
            for kind, words in _WORDS.items()
            if (ids := self.ids[kind])
        ]
        return found + self.unchecked


def _learnt_images(run: StoredRun, ids: Collection[str], events: Events) -> Mapping[str, StudyImages]:
    """Inspect these studies of the run's data again. Empty if that is gone, or can no longer be read."""
    try:
        data = load_data(Path(run.record["data"]["path"]), run.recipe.data, reports=False)
    except MrgError:
        return {}
    studies = [study for study in data.studies if study.id in ids]
    return {
        study.id: images
        for study, images in zip(studies, examine_images(studies, run.recipe.data, events), strict=True)
    }


def find_overlap(
    run: StoredRun, studies: Sequence[Study], images: Mapping[str, StudyImages], splits: Collection[str], events: Events
) -> Overlap:
    """Compare `studies`, whose `images` are by id, with those of these `splits` of the run."""
    overlap = Overlap()
    if not run.folder.splits.exists():
        overlap.unchecked.append(
            "The run has no list of its studies, so nothing shows that it never learnt from these."
        )
        return overlap
    rows = [row for row in run.folder.read_splits() if row["split"] in splits]
    patients = {row["patient_id"] for row in rows}
    overlap.ids["patients"] = {study.id for study in studies if study.patient in patients}
    if not run.recipe.reads_images:
        return overlap
    learnt = _learnt_images(run, {row["study_id"] for row in rows}, events)
    hashes = {each for row in rows for each in row.get("images", ())}
    hashes.update(each for own in learnt.values() for each in own.hashes)
    overlap.ids["images"] = {study.id for study in studies if hashes.intersection(images[study.id].hashes)}
    trained = (learnt[row["study_id"]] for row in rows if row["split"] == "train" and row["study_id"] in learnt)
    if not (known := [(n, image.signature) for n, own in enumerate(trained) for image in own.read if image.pixels]):
        what = "near-duplicates of its images" if hashes else "its images"
        overlap.unchecked.append(f"The run's own data cannot be read any more, so {what} were not looked for.")
    elif not run.record["data"]["synthetic"]:  # Invented patients may look alike by design.
        new = (study.id for study in studies if study.id not in overlap.ids["images"])
        signatures = {id: [image.signature for image in images[id].read if image.pixels] for id in new}
        sought = [(id, signature) for id, own in signatures.items() for signature in probes_of(own)]
        matched: dict[str, list[int]] = {}
        for ours, theirs in find_near_duplicates([each for _, each in sought], [each for _, each in known], events):
            matched.setdefault(sought[ours][0], []).append(known[theirs][0])
        overlap.ids["near_duplicates"] = {id for id in matched if repeats_a_study(len(signatures[id]), matched[id])}
    return overlap
