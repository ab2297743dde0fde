"""A few of the phantom's studies, in the layout that a new data set plugin reads."""

from io import BytesIO
from random import Random

import numpy as np

from mrg.testing.phantom import drawing, wording
from mrg.testing.phantom.truth import patient_visits

_PATIENTS = 10
"""Enough for a 7:1:2 split."""
_SIDE = 64


def sample_files() -> dict[str, bytes]:
    files = {"SYNTHETIC": b"These studies were drawn by mrg's phantom. None is a patient's.\n"}
    words, noise = Random(0), np.random.default_rng(0)
    for patient in range(_PATIENTS):
        for visit in patient_visits(patient, seed=0)[:2]:
            folder, film = f"patients/{visit.patient}/{visit.day.isoformat()}", BytesIO()
            drawing.frontal(visit, noise)[0].resize((_SIDE, _SIDE)).save(film, "PNG")
            files[f"{folder}/frontal.png"] = film.getvalue()
            files[f"{folder}/report.txt"] = f"{wording.report(visit, words)}\n".encode()
    return files
