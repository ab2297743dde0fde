"""The input and output files of the ReXrank leaderboard."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from pydantic import AliasChoices, Field

from mrg.plugins.datasets.json_files import Entry, Id, Text, Texts, head, image_root, parse_entry, read_object
from mrg.plugins.datasets.records import BadRecord, BadRecords, record_split, relative_path
from mrg.sdk import Data, Dataset, MrgError, Study, view_name

_OBJECT_OF_OBJECTS = re.compile(r'\s*\{\s*"[^"]*"\s*:\s*\{')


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
    """

    def __init__(self, *, images: Path | None = None) -> None:
        self._images = images

    @classmethod
    def recognises(cls, path: Path) -> bool:
        start = head(path)
        return bool(_OBJECT_OF_OBJECTS.match(start)) and '"image_path"' in start.lower()

    def read(self, path: Path) -> Data:
        entries, root = read_object(path), image_root(path, self._images)
        data, bad_records = Data([]), BadRecords()
        for key, entry in entries.items():
            origin = f"{path.name} study '{key}'"
            try:
                data.studies.append(_study(key, entry, root, origin))
            except BadRecord as error:
                bad_records.add(key, origin, error)
        return bad_records.applied_to(data)

    def write_drafts(self, source: Path, drafts: Mapping[str, str], out: Path) -> None:
        entries = read_object(source)
        if missing := [key for key in entries if key not in drafts]:
            raise MrgError(
                f"ReXrank needs a draft for every study of {source}, but there is none for {len(missing)} of them, "
                f"such as '{missing[0]}'. Draft every split and view, or write the drafts to a .jsonl file."
            )
        answered = {key: {**entry, "model_prediction": drafts[key]} for key, entry in entries.items()}
        out.parent.mkdir(parents=True, exist_ok=True)
        out.touch(0o600)
        # ASCII with escapes reads the same whatever encoding the leaderboard's scripts open it with.
        out.write_text(json.dumps(answered, indent=4) + "\n", encoding="ascii")


def _study(key: str, given: object, root: Path, origin: str) -> Study:
    entry = parse_entry(_Entry, given)
    labels = entry.frontal_lateral or [""] * len(entry.image_path)
    if len(labels) != len(entry.image_path):
        raise BadRecord(f"It has {len(entry.image_path)} images, but {len(labels)} views in frontal_lateral.")
    views = {relative_path(image): view_name(label) for image, label in zip(entry.image_path, labels, strict=True)}
    # The key image leads, so that a model which reads one image of a view reads that one.
    images = [image for image in dict.fromkeys([relative_path(entry.key_image_path), *views]) if image]
    return Study(
        id=key,
        patient=entry.patient or key,
        images=tuple(root / image for image in images),
        views=tuple(views.get(image, "") for image in images) if any(views.values()) else (),
        findings=entry.section_findings,
        impression=entry.section_impression,
        indication=entry.context,
        split=record_split(entry.split),
        origin=origin,
    )
