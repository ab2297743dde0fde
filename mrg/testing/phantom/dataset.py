"""The phantom on disk: a manifest, its images, and the truth."""

import csv
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from filelock import FileLock
from PIL.PngImagePlugin import PngInfo

from mrg.core.data.boxes import BOXES_BESIDE, TABLE_COLUMNS
from mrg.core.errors import MrgError
from mrg.core.files import cache_folder, replacing, write_jsonl, writing_in
from mrg.core.registry.events import Events
from mrg.testing.phantom import ct_truth, drawing, wording
from mrg.testing.phantom.truth import SIZES, TOPICS, Visit, patient_visits

VERSION = 2
PATIENTS = 600
_SPLITS = ("train",) * 7 + ("val", "test", "test")


def _write_visit(visit: Visit, split: str, folder: Path, seed: int) -> tuple[dict[str, Any], dict[str, Any]]:
    """Draw the films. Returns the visit's row of the manifest, and its truth."""
    words = Random(f"{seed}/{visit.id}")
    noise = np.random.default_rng(words.getrandbits(64))
    front, boxes = drawing.frontal(visit, noise)
    films = {"frontal": front, "lateral": drawing.lateral(visit, noise)}
    note = PngInfo()
    note.add_text("Comment", "Synthetic: drawn by mrg's phantom. Not a patient.")
    for view, film in films.items():
        film.save(folder / "images" / f"{visit.id}-{view}.png", pnginfo=note, compress_level=1)
    row = {
        "study_id": visit.id,
        "patient_id": visit.patient,
        "time": visit.day.isoformat(),
        "split": split,
        "images": "|".join(f"images/{visit.id}-{view}.png" for view in films),
        "views": "|".join(films),
        "indication": wording.indication(visit, words),
        "report": wording.report(visit, words),
        **{f"label:{topic}": int(topic in visit.facts) for topic in TOPICS},
        "synthetic": 1,
    }
    truth = {
        "study_id": visit.id,
        "split": split,
        "facts": sorted(visit.facts),
        "sides": {kind: lesion.side for kind, lesion in (visit.lesions | visit.resolved).items()},
        "sizes": {kind: SIZES[kind][lesion.size] for kind, lesion in visit.lesions.items()},
        "changes": visit.changes,
        "boxes": boxes,
        "synthetic": True,
    }
    return row, truth


def _write_scan(number: int, split: str, folder: Path, seed: int) -> tuple[dict[str, Any], dict[str, Any]]:
    """Draw a patient's CT. Returns its row of the manifest, and its truth."""
    from mrg.testing.phantom.ct_drawing import draw_scan, save_scan  # nibabel and SciPy are slow to import.

    name, generator = f"ct{number:04}", Random(f"{seed}/ct/{number}")
    scan, noise = ct_truth.invent_scan(generator), np.random.default_rng(generator.getrandbits(64))
    orientation = save_scan(scan, draw_scan(scan, noise), folder / "images" / f"{name}.nii.gz", noise)
    row = {
        "study_id": name,
        "patient_id": name,
        "split": split,
        "images": f"images/{name}.nii.gz",
        "indication": generator.choice(ct_truth.INDICATIONS),
        "report": ct_truth.report(scan, generator),
        "synthetic": 1,
    }
    findings = [
        {
            "name": lesion.name,
            "side": lesion.side,
            "zone": lesion.zone,
            "millimetres": lesion.size,
            "slices": scan.slices_of(lesion),
            "on_middle_slice": scan.on_middle_slice(lesion),
        }
        for lesion in scan.lesions
    ]
    technique = {"slices": scan.slices, "thickness": scan.thickness, "orientation": orientation}
    return row, {"study_id": name, "split": split, "findings": findings, **technique, "synthetic": True}


def _write(folder: Path, events: Events, patients: int, seed: int, dicom: bool = False, ct: bool = False) -> int:
    (folder / "images").mkdir(parents=True, exist_ok=True)
    written = []
    for number in events.track("Drawing the synthetic phantom", range(patients)):
        split = _SPLITS[number % len(_SPLITS)]
        if ct:
            written.append(_write_scan(number, split, folder, seed))
        else:
            written += [_write_visit(visit, split, folder, seed) for visit in patient_visits(number, seed)]
    write_jsonl(folder / "truth.jsonl", (truth for _, truth in written), private=False)
    if not ct:
        boxes = (
            [truth["study_id"], finding, *edges, f"{truth['study_id']}-frontal.png"]
            for _, truth in written
            for finding, edges in truth["boxes"].items()
        )
        with (folder / BOXES_BESIDE).open("w", encoding="utf-8", newline="") as table:
            csv.writer(table).writerows([TABLE_COLUMNS[:-1], *boxes])
    if dicom:
        from mrg.testing.phantom.hospital import write_hospital_exports  # pydicom is slow to import.

        write_hospital_exports(folder, written, seed)
    # The manifest comes last, so that its presence means that the rest is there.
    with (
        replacing(folder / "studies.csv", private=False) as scratch,
        scratch.open("w", encoding="utf-8", newline="") as file,
    ):
        writer = csv.DictWriter(file, list(written[0][0]))
        writer.writeheader()
        writer.writerows(row for row, _ in written)
    return len(written)


def write_phantom(
    folder: Path, events: Events, patients: int = PATIENTS, seed: int = 0, dicom: bool = False, *, ct: bool = False
) -> int:
    """Write a phantom into a new or empty folder. Returns the number of studies.

    With `dicom`, it is also written as a hospital would export it. With `ct`, it has NIfTI volumes for films.
    """
    if ct and dicom:
        raise MrgError("The CT phantom is written as NIfTI only. A hospital's DICOM exports are drawn for films.")
    if folder.exists() and any(folder.iterdir()):
        raise MrgError(f"{folder} is not empty. Give the phantom a new folder.")
    return _write(folder, events, patients, seed, dicom, ct)


def default_phantom(events: Events) -> Path:
    """Return the manifest of the standard phantom, which is drawn into the cache the first time."""
    folder = cache_folder() / f"phantom-{VERSION}"
    events.say(f"No data was given, so this uses the synthetic phantom in {folder}")
    with writing_in(folder):
        if not (folder / "studies.csv").exists():
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder / ".lock"):
                if not (folder / "studies.csv").exists():  # Another process may have drawn it meanwhile.
                    _write(folder, events, PATIENTS, seed=0)
    return folder / "studies.csv"
