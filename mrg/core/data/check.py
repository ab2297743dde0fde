"""The steps of checking loaded data before any work is done on it, and accepting or refusing it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from mrg.core.contracts.dataset import Data, Problem
from mrg.core.data import check_messages, validators
from mrg.core.data.image_inspection import StudyImages, examine_images
from mrg.core.data.layouts import MANIFEST, Loaded
from mrg.core.data.manifest import UNREAD_COLUMN
from mrg.core.data.settings import DataSettings
from mrg.core.errors import MrgError
from mrg.core.registry.events import Events

if TYPE_CHECKING:  # It imports torch, which checking data does not need.
    from mrg.core.distributed import DistributedContext

_NO_PATIENTS = (
    "There is no patient_id, so each study counts as a patient. If one person has several, they can fall in both "
    "training and test, and the scores will be too good."
)


@dataclass(frozen=True)
class Checked:
    """Data with all its problems, errors first, and what was found in its images."""

    data: Data
    problems: list[Problem]
    images: Mapping[str, StudyImages] = field(default_factory=dict)
    """By study id. Empty for a job that reads no image."""

    @property
    def errors(self) -> list[Problem]:
        """The problems that stop a job."""
        return [problem for problem in self.problems if problem.error]

    @property
    def near_duplicates(self) -> set[str]:
        """The ids of the validation and test studies with an image that nearly repeats a training image."""
        return {p.study for p in self.problems if p.study and p.kind == validators.NEAR_DUPLICATE}

    def image_counts(self) -> dict[str, int]:
        """Count the images that are read, those of them in colour, and those unread. A frame counts as an image."""
        examined = [self.images.get(s.id) or StudyImages(unread=len(s.images)) for s in self.data.studies]
        colours = [image.colour for images in examined for image in images.read]
        return {"read": len(colours), "colour": sum(colours), "unread": sum(images.unread for images in examined)}

    def skipping(self) -> "Checked":
        """Leave out the studies that have errors, which become warnings. A fault of the whole data stays an error."""
        reasons: dict[str, str] = {}
        for error in self.errors:
            if error.study is not None:
                reasons.setdefault(error.study, f"skipped, {error.kind or 'faulty record'}")
        data = self.data.without(reasons)
        if reasons and not data.studies:
            return Checked(data, [Problem("Every study is bad, so skipping leaves none."), *self.problems])
        problems = [replace(p, error=False) if p.study in reasons else p for p in self.problems]
        return Checked(data, sorted(problems, key=lambda problem: not problem.error), self.images)


def check_data(
    data: Data,
    events: Events,
    *,
    reports: bool = True,
    images: bool = True,
    splits: bool | None = None,
    settings: DataSettings | None = None,
    distributed: "DistributedContext | None" = None,
) -> Checked:
    """Find every problem, errors first. The flags say what the job needs; `splits` by default as `reports`.

    `settings` say which images are read; by default all.
    """
    splits = reports if splits is None else splits
    settings, studies = settings or DataSettings(), data.studies
    if not studies:
        none = Problem(f"There are no studies. {check_messages.what_was_excluded(data)}".strip())
        return Checked(data, [none, *data.problems])
    examined = examine_images(studies, settings, events, distributed) if images else []
    problems = [*data.problems, *validators.check_studies(data, reports=reports, images=images, splits=splits)]
    if images:
        problems += validators.check_images(studies, examined, training=splits)
        problems += validators.check_duplicate_images(studies, examined, splits_matter=splits)
        if unwindowed := sum(study_images.unwindowed for study_images in examined):
            total = sum(len(study_images.read) for study_images in examined)
            problems.append(Problem(check_messages.unwindowed(unwindowed, total), error=False))
    problems += _from_hooks(data, events)
    unnamed = (
        splits and isinstance(data, Loaded) and data.layout == MANIFEST and all(s.patient == s.id for s in studies)
    )
    problems += validators.check_header_patients(studies) if unnamed and images else ()
    if isinstance(data, Loaded) and data.split_seed is not None:
        if unnamed:
            problems.append(Problem(_NO_PATIENTS, error=False))
        data, problems = _mend_own_split(data, problems)
    images_by_id = {study.id: study_images for study, study_images in zip(studies, examined, strict=False)}
    if images and splits and not data.synthetic:  # Invented patients may look alike by design.
        problems += validators.check_near_duplicates(data.studies, images_by_id, events)
    rank: dict[str | None, int] = {study.id: position for position, study in enumerate(studies)}
    problems.sort(key=lambda problem: (not problem.error, rank.get(problem.study, -1)))
    return Checked(data, problems, images_by_id)


def usable(data: Data, settings: DataSettings, events: Events, *, images: bool = True) -> Data:
    """Check the data, and `accept` it."""
    return accept(check_data(data, events, images=images, settings=settings), settings, events)


def accept(checked: Checked, settings: DataSettings, events: Events, reports: bool = True) -> Data:
    """Return the studies to work on, and say what they are. Errors are raised together, unless they are skipped."""
    if settings.skip_bad:
        checked = checked.skipping()
    if checked.errors:
        for problem in checked.problems:
            if problem.kind == UNREAD_COLUMN:  # It is the likely cause.
                events.warn(problem.message)
        raise check_messages.refusal(checked.errors)
    events.say(check_messages.what_was_read(checked.data, with_splits=reports))
    if checked.data.excluded:
        events.say(check_messages.what_was_excluded(checked.data))
    check_messages.warn_briefly(checked.problems, events)
    return checked.data


def _from_hooks(data: Data, events: Events) -> Iterator[Problem]:
    try:
        for problems in events.send.check_data(studies=data.studies):
            yield from problems
    except Exception as error:
        raise MrgError(f"A plugin's check_data hook failed: {error}.") from error


def _mend_own_split(data: Data, problems: list[Problem]) -> tuple[Data, list[Problem]]:
    """Leave out one of two studies of an image or a person that our own split has parted. The user did not do that."""
    kinds = (validators.LEAKED_IMAGE, validators.LEAKED_PATIENT)
    leaks = {p.study: p.kind for p in problems if p.study and p.kind in kinds}
    mended = [
        replace(p, error=False, message=p.message + " It is left out.") if p.kind in kinds else p for p in problems
    ]
    faulty = {problem.study for problem in mended if problem.error}  # Counted once, when they are skipped.
    return data.without({study: reason for study, reason in leaks.items() if study not in faulty}), mended
