"""The input and output files of the ReXrank leaderboard."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from pydantic import AliasChoices, Field

from mrg.plugins.datasets.json_files import Entry, Id, Text, Texts, head, image_root, parse_entry, read_object
from mrg.plugins.datasets.records import BadRecords, coded_view, record_split, relative_path
from mrg.sdk import Data, Dataset, MrgError, Problem, Study

_OBJECT_OF_OBJECTS = re.compile(r'\s*\{\s*"[^"]*"\s*:\s*\{')
# A missing value was written into some contexts, with nothing after it: "Indication:nanComparison: None."
_NO_CONTEXT = re.compile(
    r"</?context>|(?:(?:Age|Gender|Indication|Comparison|History):|^|(?<=>))\s*(?:nan|NaN)(?![a-z])\.?"
)
_HEADED = re.compile(r"\s*(findings|impression)\s*:", re.IGNORECASE)


class _Entry(Entry):
    image_path: Texts
    key_image_path: Text = ""
    frontal_lateral: Texts = Field([])
    context: Text = ""
    section_findings: Text = ""
    section_impression: Text = ""
    split: Text = ""
    patient: Id = Field("", validation_alias=AliasChoices("subject_id", "patient_id"))


class Rexrank(Dataset):
    """ReXrank's input: one JSON object, keyed by study id.

    The key image comes first, and `context` is the indication. `section_findings` and `section_impression` are
    only the target. Drafts written to a .json file are the same object, with `model_prediction` in each study.

    images: the folder that image paths start from, absolute or relative to the JSON file. By default images/
      beside the file if there is one, else the file's own folder.
    headings: use the form that the leaderboard scores, "Findings: ... Impression: ...". It is then each study's
      report, with "None" for a missing section, and a draft that begins with neither heading gets "Findings:".
    """

    writes_drafts = True

    def __init__(self, *, images: Path | None = None, headings: bool = False) -> None:
        self._images, self._headings = images, headings

    @classmethod
    def recognises(cls, path: Path) -> bool:
        start = head(path)
        return bool(_OBJECT_OF_OBJECTS.match(start)) and '"image_path"' in start.lower()

    def read(self, path: Path) -> Data:
        entries, root = read_object(path, self.reading), image_root(path, self._images)
        data, bad_records, uneven = Data([]), BadRecords(), []
        for key, entry in entries.items():
            origin = f"{path.name} study '{key}'"
            with bad_records.noting(key, origin):
                parsed = parse_entry(_Entry, entry)
                study = _study(key, parsed, root, origin)
                data.studies.append(_with_headings(study) if self._headings else study)
                if len(parsed.frontal_lateral) not in (0, len(parsed.image_path)):
                    uneven.append(key)
        if uneven:
            message = (
                f"In {len(uneven):,} of the studies, such as '{uneven[0]}', frontal_lateral does not have one view for "
                "each image. Their views are taken as unknown."
            )
            data.problems.append(Problem(message, origin=path.name, error=False))
        return bad_records.applied_to(data)

    def write_drafts(self, source: Path, drafts: Mapping[str, str], out: Path) -> None:
        entries = read_object(source, self.reading)
        if missing := [key for key in entries if key not in drafts]:
            raise MrgError(
                f"ReXrank needs a draft for every study of {source}, but there is none for {len(missing)} of them, "
                f"such as '{missing[0]}'. Leave out --split, mend those studies, or give them an empty draft with "
                "--skip-bad."
            )
        if self._headings:
            drafts = {key: text if _HEADED.match(text) else f"Findings: {text}" for key, text in drafts.items()}
        answered = {
            key: {**(entry if isinstance(entry, dict) else {}), "model_prediction": drafts[key]}
            for key, entry in entries.items()
        }
        out.parent.mkdir(parents=True, exist_ok=True)
        out.touch(0o600)
        # ASCII with escapes reads the same whatever encoding the leaderboard's scripts open it with.
        out.write_text(json.dumps(answered, indent=4) + "\n", encoding="ascii")


def _with_headings(study: Study) -> Study:
    if not (study.findings or study.impression):
        return study
    return replace(study, report=f"Findings: {study.findings or None} Impression: {study.impression or None}")


def _image(root: Path, name: str) -> Path:
    """Find an image. MIMIC-CXR's paths begin with "/" and are relative all the same; one that exists is absolute."""
    below = root / name.lstrip("/")
    return Path(name) if name.startswith("/") and os.path.exists(name) and not os.path.exists(below) else below  # noqa: PTH110


def _study(key: str, entry: _Entry, root: Path, origin: str) -> Study:
    even = len(entry.frontal_lateral) == len(entry.image_path)
    labels = entry.frontal_lateral if even else [""] * len(entry.image_path)
    views = {relative_path(image): coded_view(label) for image, label in zip(entry.image_path, labels, strict=True)}
    # The key image leads, so that a model which reads one image of a view reads that one.
    images = [image for image in dict.fromkeys([relative_path(entry.key_image_path), *views]) if image]
    return Study(
        id=key,
        patient=entry.patient or key,
        images=tuple(_image(root, image) for image in images),
        views=tuple(views.get(image, "") for image in images) if any(views.values()) else (),
        findings=entry.section_findings,
        impression=entry.section_impression,
        indication=" ".join(_NO_CONTEXT.sub(" ", entry.context).split()),
        split=record_split(entry.split),
        origin=origin,
    )
