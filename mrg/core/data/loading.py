"""The steps from a path to the studies that a recipe asks for, in order. `check.check_data` takes them from there."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mrg.core.contracts.dataset import Problem
from mrg.core.contracts.study import Study
from mrg.core.data.dicom_header import may_be_dicom
from mrg.core.data.layouts import MANIFEST, Loaded, read_layout, with_boxes_beside
from mrg.core.data.report_sections import split_reports, with_addenda, with_plain_texts, with_sections
from mrg.core.data.report_text import run_together
from mrg.core.data.selection import with_folders_listed
from mrg.core.data.settings import DataSettings
from mrg.core.data.splits import hold_out, split_by_patient
from mrg.core.data.study_files import needs_headers, passed_over_message, with_images_found
from mrg.core.data.views import arrange, views_of
from mrg.core.errors import MrgError
from mrg.core.io.tables import Table
from mrg.core.messages import setting
from mrg.core.text import counted

_SECTIONS = {"findings": ("findings",), "impression": ("impression",), "both": ("findings", "impression")}


def load_data(
    path: Path | Table,
    settings: DataSettings,
    *,
    reports: bool = True,
    images: bool = True,
    texts: Sequence[str] = (),
    any_view: bool = False,
    test: bool = True,
    boxes: bool = False,
) -> Loaded:
    """Read, split and select studies, without decoding images. The keywords say what the job needs.

    With `any_view`, a study that has none of the wanted views is kept, and its images take their places.
    Without `test`, the test studies are dropped as soon as they are known, and their images need not exist.
    """
    data = read_studies(path, settings, texts)
    if boxes and isinstance(path, Path):
        data = with_boxes_beside(data, path, settings)
    # Before anything is excluded, so that a patient's split is the same for every target, view and job.
    data = _with_splits(data, settings)
    if not test:
        unseen = {study.id: "" for study in data.studies if study.split == "test"}
        data = replace(data.without(unseen), excluded=data.excluded, cohort=data.cohort)
    data = with_target(data, settings.target, required=reports)
    if images and any(study.images for study in data.studies):  # Without any, the check reports a missing column.
        data = _with_images_found(data, settings)
        data = _with_views(data, settings, any_view)
    return data


def read_studies(
    path: Path | Table, settings: DataSettings, texts: Sequence[str] = (), *, columns: bool = False
) -> Loaded:
    """Read the studies, and give them plain texts, sections and addenda. No target is chosen, and no split is made.

    With `columns`, a report's comparison, technique and addendum are kept as columns, for writing a manifest.
    """
    data = read_layout(path, settings, texts)
    data = with_plain_texts(data)
    if (splitter := settings.split_reports) and data.layout == MANIFEST:
        sections = split_reports(data, splitter)
        data = replace(with_sections(data, sections, splitter, columns=columns), sections=sections)
    return with_addenda(data, settings.target, splitter, columns=columns)


def _with_splits(data: Loaded, settings: DataSettings) -> Loaded:
    """Split by patient if the data has no split, and hold out the settings' fold."""
    seed = settings.split_seed
    if not any(study.split for study in data.studies):
        data = replace(data, studies=split_by_patient(data.studies, seed), split_seed=seed)
    if fold := settings.fold:
        data = replace(hold_out(data, fold.number, fold.of, seed), split_seed=seed)
    return data


def with_target(data: Loaded, target: str, *, required: bool) -> Loaded:
    """Fill each study's `report`. If it is `required`, exclude the studies that lack a wanted section."""
    has = {name for name in ("report", "findings", "impression") if any(getattr(s, name) for s in data.studies)}
    sections = _SECTIONS.get(target) or _SECTIONS["impression" if has == {"impression"} else "findings"]
    if required and has and target != "auto" and (absent := [name for name in sections if name not in has]):
        raise MrgError(
            f"The target is '{target}', but no study has {' or '.join(absent)}. The data has "
            f"{' and '.join(sorted(has))}: choose " + setting("target", "auto") + "."
        )
    # An empty report in a manifest is a slip, and no text at all is a missing column: the check reports both.
    for_the_check = not has or (target == "auto" and data.layout == MANIFEST and "report" in has)
    reasons = {}
    studies = []
    for study in data.studies:
        if target != "auto" or not study.report:
            texts = {name: getattr(study, name) for name in sections}
            if required and not for_the_check and (lacking := [name for name, text in texts.items() if not text]):
                reasons[study.id] = "no report" if target == "auto" and "report" in has else f"no {lacking[0]} section"
            study = replace(study, report=run_together(texts.values()) or study.report)
        studies.append(study)
    return replace(data, studies=studies).without(reasons)


def _with_images_found(data: Loaded, settings: DataSettings) -> Loaded:
    """List the studies' folders, fill in their views, and pass over the files that do not show the patient."""
    studies, problems, passed_over = [], list(data.problems), Counter[str]()
    for study in data.studies:
        try:
            if any(map(may_be_dicom, study.images)) if settings.max_images else needs_headers(study):
                study, reasons = with_folders_listed(study) if settings.max_images else with_images_found(study)
                passed_over += reasons
        except MrgError as error:
            problems.append(Problem(error.message, study.id, study.origin))
        studies.append(study)
    if passed_over:
        problems.append(Problem(passed_over_message(passed_over), error=False))
    return replace(data, studies=studies, problems=problems)


def _with_views(data: Loaded, settings: DataSettings, any_view: bool) -> Loaded:
    """Exclude the studies that have none of the wanted views."""

    def lack(study: Study) -> str | None:
        if not study.images:
            return None if data.layout == MANIFEST else "no image"
        if settings.views == "all" or any(arrange(study, settings.views)):
            return None
        return f"no {' or '.join(settings.views)} view"

    if any_view and (others := {study.id for study in data.studies if study.images and lack(study)}):
        message = (
            f"Drafted from another view: {counted(len(others), 'study', 'studies')} without a "
            f"{' or '.join(settings.views)} image, such as '{min(others)}', as this form needs a draft for every study."
        )
        studies = [
            replace(study, views=("",) * len(study.images)) if study.id in others else study for study in data.studies
        ]
        data = replace(data, studies=studies, problems=[*data.problems, Problem(message, error=False)])
    selected = data.without({study.id: reason for study in data.studies if (reason := lack(study))})
    if not selected.studies:
        present = sorted({view for study in data.studies for view in views_of(study)})
        raise MrgError(f"No study has the views {', '.join(settings.views)}. The data has: {', '.join(present)}.")
    return selected
