"""CT-RATE's layout, with invented volumes and reports."""

import shutil
from datetime import date

import numpy as np
import pytest

from mrg.core.contracts.study import State
from mrg.core.data.loading import load_data
from mrg.core.data.settings import DataSettings
from mrg.core.errors import MrgError
from tests.nifti_files import voxels, write_nifti
from tests.support import write_rows

VOLUMES = {
    "train": "1_a_1 1_a_2 1_b_1 2_a_1 2_a_2 3_a_1 4_a_1 4_a_2 5_a_2 5_a_10 6_a_1 20_a_1",
    "valid": "1_a_1 1_a_2",
}
COLUMNS = (
    "Medical material,Arterial wall calcification,Cardiomegaly,Pericardial effusion,Coronary artery wall calcification,"
    "Hiatal hernia,Lymphadenopathy,Emphysema,Atelectasis,Lung nodule,Lung opacity,Pulmonary fibrotic sequela,"
    "Pleural effusion,Mosaic attenuation pattern,Peribronchial thickening,Consolidation,Bronchiectasis,"
    "Interlobular septal thickening,A note of the user's"
)
LABELS = dict.fromkeys(COLUMNS.split(","), 0)
ABSENT = ("train_4_a_1", "train_6_a_1")


def volume_path(root, name):
    part, patient, scan, _ = name.split("_")
    return root / f"{part}_fixed/{part}_{patient}/{part}_{patient}_{scan}/{name}.nii.gz"


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "dataset"
    for part, prefix in (("train", "train"), ("valid", "validation")):
        names = [f"{part}_{name}" for name in VOLUMES[part].split()]
        tables = {
            f"radiology_text_reports/{prefix}_reports.csv": lambda name: {
                "ClinicalInformation_EN": "Cough." if "_b_" in name else "Not given.",
                "Technique_EN": "Without contrast.",
                "Findings_EN": "A nodule, in the left lung.",
                "Impressions_EN": " Not given." if "_b_" in name else "A nodule.",
            },
            f"metadata/{prefix}_metadata.csv": lambda name: {
                "XYSpacing": "[0.5, 1]",
                "ZSpacing": "" if name == "train_2_a_1" else "1.25",
                "StudyDate": "20190102" if "_b_" in name else "20200304",
            },
            f"multi_abnormality_labels/{part}_predicted_labels.csv": lambda _: LABELS | {"Lung nodule": 1},
        }
        for file, cells in tables.items():
            (root / file).parent.mkdir(parents=True, exist_ok=True)
            write_rows(root / file, [{"VolumeName": f"{name}.nii.gz", **cells(name)} for name in names])
        for name in set(names).difference(ABSENT):
            write_nifti(volume_path(root, name), voxels(list(name.encode())))
    (root / "metadata/no_chest_train.txt").write_text("train/train_3/train_3_a/train_3_a_1.nii.gz\n\n")
    (root / "metadata/no_chest_valid.txt").write_text("")
    return root


def load(path, **needs):
    return load_data(path, DataSettings(max_images=2), **needs)


def test_a_scan_is_one_study_of_its_first_usable_reconstruction(root):
    data = load(root.parent)
    assert data.layout == "ct-rate" and data.studies == load(root).studies
    assert [(study.images[0].name.removesuffix(".nii.gz"), study.patient, study.split) for study in data.studies] == [
        ("train_1_a_1", "train_1", "train"),
        ("train_1_b_1", "train_1", "train"),
        ("train_20_a_1", "train_20", "val"),
        ("train_2_a_2", "train_2", "train"),
        ("train_4_a_2", "train_4", "train"),
        ("train_5_a_2", "train_5", "train"),
        ("valid_1_a_1", "valid_1", "test"),
    ]
    assert data.excluded_counts() == {"not a scan of the chest": 1, "no image": 1}
    assert [problem.message for problem in data.problems] == ["Not downloaded: the volumes of 1 of the 8 scans."]
    first, earlier = data.studies[:2]
    assert (first.id, first.indication, first.impression, first.time) == (
        "train_1_a",
        "",
        "A nodule.",
        date(2020, 3, 4),
    )
    assert (earlier.indication, earlier.impression, earlier.time) == ("Cough.", "", date(2019, 1, 2))
    assert first.labels == dict.fromkeys(data.label_names, State.NEGATIVE) | {"lung_nodule": State.POSITIVE}
    assert len(first.labels) == 18


def test_uncorrected_volumes_are_never_read(root):
    write_nifti(volume_path(root, "valid_1_a_1"), affine=np.eye(4))
    with pytest.raises(MrgError, match=r"valid_1_a_1.nii.gz has voxels of 1 mm.*Download the corrected"):
        load(root)
    for part, fatal in (("valid", False), ("train", True)):
        (root / f"{part}_fixed").rename(root / part)
        data = load(root)
        assert "Download the corrected" in data.problems[0].message and data.problems[0].error == fatal
        assert not any(study.images for study in data.studies if study.id.startswith(part))


def test_volumes_need_the_list_of_head_scans_and_reports_alone_do_not(root):
    (root / "metadata/no_chest_valid.txt").unlink()
    with pytest.raises(MrgError, match=r"no_chest_valid.txt is missing"):
        load(root)
    for folder in ("metadata", "multi_abnormality_labels", "train_fixed", "valid_fixed"):
        shutil.rmtree(root / folder)
    (root / "radiology_text_reports/train_reports.csv").unlink()
    assert [study.id for study in load(root, images=False).studies] == ["valid_1_a"]


def test_bad_rows_are_listed_together(root):
    with (root / "radiology_text_reports/validation_reports.csv").open("a") as file:
        file.write("scan 7,,,Clear.,\ntrain_1_a_1.nii.gz,,,Clear.,\nvalid_1_a_1.nii.gz,,,Clear.,\n")
        file.write("valid_2_a_1.nii.gz,,,Clear.,\n")
    (table := root / "metadata/train_metadata.csv").write_text(table.read_text().replace("20190102", "1/2/19"))
    errors = [problem.message for problem in load(root).problems if problem.error]
    causes = ("StudyDate is '1/2/19'", "does not name a volume", "is of the part 'train'", "same volume differently")
    causes += ("The table of metadata has no row",)
    assert all(cause in error for cause, error in zip(causes, errors, strict=True))
