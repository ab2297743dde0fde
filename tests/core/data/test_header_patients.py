"""A manifest without patient_id, whose DICOM files name their patients."""

import numpy as np
import pytest
from PIL import Image

from mrg.core.data.check import check_data
from mrg.core.data.loading import load_data
from mrg.core.data.settings import DataSettings
from mrg.core.registry.events import Events
from tests.export.files import write_dicom
from tests.support import write_rows


def checked(folder, patients, splits=None):
    rows = []
    for number, patient in enumerate(patients):
        Image.fromarray(np.random.default_rng(number).integers(256, size=(8, 8), dtype="u1")).save(folder / "a.png")
        write_dicom(folder / f"{number}.dcm", folder / "a.png", PatientID=patient)
        rows.append({"study_id": number, "images": f"{number}.dcm", "report": "Clear."})
        rows[-1] |= {"split": splits[number]} if splits else {}
    write_rows(folder / "studies.csv", rows)
    return check_data(load_data(folder / "studies.csv", DataSettings()), Events())


def test_our_own_split_keeps_no_person_in_two_splits(tmp_path):
    result = checked(tmp_path, [f"P{number // 2}" for number in range(30)])
    pairs = {(int(study.id) // 2, study.split) for study in result.data.studies}
    assert not result.errors and result.data.excluded and len(pairs) == 15


@pytest.mark.parametrize(("patients", "errors"), [("ABCA", ["0"]), ("AABC", []), ("XXXX", []), (["", *"AB", ""], [])])
def test_a_given_split_that_parts_a_person_is_an_error_unless_the_id_is_a_placeholder(tmp_path, patients, errors):
    result = checked(tmp_path, patients, ["train", "train", "val", "test"])
    assert [problem.study for problem in result.errors] == errors
