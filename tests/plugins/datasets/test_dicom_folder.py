import shutil
from datetime import date, datetime

import pydicom
import pytest
from pydicom.uid import ComputedRadiographyImageStorage, ExplicitVRLittleEndian, generate_uid

from mrg.core.data.rejections import KEY_OBJECT_CLASS, withdrawn_files
from mrg.plugins.datasets.dicom_folder import DicomFolder


def item(**tags):
    dataset = pydicom.Dataset()
    for keyword, value in tags.items():
        setattr(dataset, keyword, value)
    return dataset


@pytest.fixture
def save(tmp_path):
    def save(name, study, image=True, **tags):
        file = item(SOPClassUID=ComputedRadiographyImageStorage, SOPInstanceUID=generate_uid(entropy_srcs=[name]))
        file.update(item(StudyInstanceUID=study, **tags))
        if image:
            file.update(item(Rows=2, Columns=2, PhotometricInterpretation="MONOCHROME2"))
        file.file_meta = pydicom.dataset.FileMetaDataset(item(TransferSyntaxUID=ExplicitVRLittleEndian))
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        file.save_as(tmp_path / name, enforce_file_format=True)
        return tmp_path / name

    return save


def test_files_become_studies_by_their_tags(save, tmp_path):
    same = {"PatientID": "007", "StudyDate": "20210304", "StudyTime": "080556.5", "ReasonForStudy": "Cough."}
    lateral = save("a/IM1", "1.1", SeriesNumber=2, ViewCodeSequence=[item(CodeMeaning="lateral")], **same)
    frontal = save("b/IM2.png", "1.1", SeriesNumber=1, ViewPosition="PA", **same)
    request = item(ReasonForTheRequestedProcedure="Follow-up.")
    save("c", "1.2", PatientID="007", StudyDate="20210401", RequestAttributesSequence=[request])
    save("d", "1.3")
    assert DicomFolder.recognises(tmp_path)
    studies = {study.id: study for study in DicomFolder().read(tmp_path).studies}
    assert studies["1.1"].images == (frontal, lateral)
    assert {key: (s.patient, s.time, s.views, s.indication) for key, s in studies.items()} == {
        "1.1": ("007", datetime(2021, 3, 4, 8, 5, 56, 500000), ("frontal", "lateral"), "Cough."),
        "1.2": ("007", date(2021, 4, 1), (), "Follow-up."),
        "1.3": ("1.3", None, (), ""),
    }


def test_everything_else_is_counted(save, write, tmp_path, reasons):
    shutil.copy(save("image", "1.1"), tmp_path / "image copy")
    save("raw", "1.1", PresentationIntentType="FOR PROCESSING")
    save("dose report", "1.1", image=False, SOPClassUID=pydicom.uid.XRayRadiationDoseSRStorage)
    save("scout", "1.1", ImageType=["ORIGINAL", "PRIMARY", "LOCALIZER"])
    save("orphan", "")
    write("readme.dcm", "Not what its name says.")
    data = DicomFolder().read(tmp_path)
    assert [study.images for study in data.studies] == [(tmp_path / "image",)]
    assert sorted(excluded.id for excluded in data.excluded) == [
        "dose report",
        "image copy",
        "orphan",
        "raw",
        "readme.dcm",
        "scout",
    ]
    assert len(reasons(data)) == 6


def test_a_study_of_two_patients_is_an_error(save, tmp_path):
    save("a", "1.1", PatientID="1")
    save("b", "1.1", PatientID="2")
    data = DicomFolder().read(tmp_path)
    assert not data.studies
    assert [(problem.study, problem.error) for problem in data.problems] == [("1.1", True)]


def test_an_impossible_date_is_a_warning(save, tmp_path):
    save("a", "1.1", StudyDate="20210231")
    data = DicomFolder().read(tmp_path)
    assert data.studies[0].time is None
    assert [problem.error for problem in data.problems] == [False]


def test_a_damaged_header_is_an_error_for_that_file(save, tmp_path):
    save("good", "1.1")
    bad = save("bad", "1.2")
    bad.write_bytes(bad.read_bytes().replace(b"\x20\x00\x0d\x00UI", b"\x20\x00\x0d\x00ZZ"))
    data = DicomFolder().read(tmp_path)
    assert [study.id for study in data.studies] == ["1.1"]
    assert [(problem.origin, problem.error) for problem in data.problems] == [("bad", True)]


def test_folders_of_other_layouts_are_not_claimed(save, write, tmp_path):
    write("notes.dcm", "text")
    assert not DicomFolder.recognises(tmp_path)
    save("images/a.dcm", "1.1")
    write("annotation.json", '{"train": []}')
    assert not DicomFolder.recognises(tmp_path)


def test_a_manifest_among_the_files_takes_precedence(save, write, tmp_path):
    save("a.dcm", "1.1")
    write("export log.csv", "file,size\na.dcm,1\n")
    assert DicomFolder.recognises(tmp_path)
    write("reports.csv", "Study ID;Images;Report\n1;a.dcm;Clear.\n")
    assert not DicomFolder.recognises(tmp_path)


def test_real_files(real_data):
    data = DicomFolder().read(real_data / "dicom")
    assert len(data.studies) == 4 and not data.excluded and not data.problems
    [chest] = [study for study in data.studies if study.images[0].name == "RG1_J2KI.dcm"]
    assert chest.views == ("frontal",) and isinstance(chest.time, datetime)


@pytest.mark.parametrize("name", ["a copy", "z copy"])
def test_of_two_copies_the_whole_one_is_kept(save, tmp_path, name):
    whole = save("image", "1.1", BitsAllocated=8, PixelData=b"abcd")
    (tmp_path / name).write_bytes(whole.read_bytes()[:-2])
    data = DicomFolder().read(tmp_path)
    assert [study.images for study in data.studies] == [(whole,)]
    assert [(each.id, each.reason) for each in data.excluded] == [(name, "a second copy of a DICOM image")]


def test_one_patient_is_not_split_by_an_issuer_nor_two_joined_by_an_id(save, tmp_path):
    save("a", "1.1", PatientID="1", PatientName="Doe^Jane")
    save("b", "1.2", PatientID="1", PatientName="Doe^Jane")
    save("c", "1.2", PatientID="1", IssuerOfPatientID="North")
    save("d", "1.3", PatientID="1", PatientName="Roe^Richard", IssuerOfPatientID="South")
    save("e", "1.4", PatientID="ANON")
    save("f", "1.5", PatientID="ANON")
    data = DicomFolder().read(tmp_path)
    assert [study.patient for study in data.studies] == ["North/1", "North/1", "South/1", "1.4", "1.5"]
    assert not data.problems


def test_an_id_that_is_divided_between_patients_is_warned_of(save, tmp_path):
    save("a", "1.1", PatientID="1", PatientName="First visit")
    save("b", "1.2", PatientID="1", PatientName="Second visit")
    data = DicomFolder().read(tmp_path)
    assert [study.patient for study in data.studies] == ["#1/1", "#2/1"]
    assert [(problem.study, problem.error) for problem in data.problems] == [("1.1", False), ("1.2", False)]


@pytest.mark.parametrize(
    ("title", "reason"),
    [("113037", "rejected for patient safety reasons"), ("113001", "rejected for quality reasons"), ("113000", None)],
)
@pytest.mark.parametrize("as_evidence", [False, True])
def test_a_rejected_image_is_left_out_before_it_can_spoil_its_study(save, tmp_path, title, reason, as_evidence):
    bad, retake = save("bad", "1.1", PatientID="2" if reason else "1"), save("retake", "1.1", PatientID="1")
    cited = [item(ReferencedSOPSequence=[item(ReferencedSOPInstanceUID=pydicom.dcmread(bad).SOPInstanceUID)])]
    evidence = {"CurrentRequestedProcedureEvidenceSequence": [item(ReferencedSeriesSequence=cited)]}
    note = save(
        "notes/note",
        "1.1",
        image=False,
        SOPClassUID=KEY_OBJECT_CLASS,
        ConceptNameCodeSequence=[item(CodeValue=title, CodingSchemeDesignator="DCM")],
        **evidence if as_evidence else {"ContentSequence": cited},
    )
    data = DicomFolder().read(tmp_path)
    assert [study.images for study in data.studies] == [(retake,) if reason else (bad, retake)]
    assert {each.id: each.reason for each in data.excluded}.get("bad") == reason
    assert withdrawn_files([bad, retake, note]) == ({bad: reason, note: "a rejection note"} if reason else {})


@pytest.mark.parametrize(("implicit", "meta"), [(True, False), (False, False), (False, True)])
def test_a_file_without_a_preamble_is_found_and_other_bytes_are_not_taken_for_one(save, tmp_path, implicit, meta):
    path = save("IM1", "1.1")
    if meta:
        path.write_bytes(path.read_bytes()[132:])
    else:
        pydicom.dcmwrite(path, pydicom.Dataset(pydicom.dcmread(path)), implicit_vr=implicit, little_endian=True)
    assert b"DICM" not in path.read_bytes()
    (tmp_path / "index.db").write_bytes(b"\x08\0" + bytes(range(256)))
    (tmp_path / "viewer.bin").write_bytes(b"\x02\0\0\0" + b"\xff" * 300)
    data = DicomFolder().read(tmp_path)
    assert DicomFolder.recognises(tmp_path) and [study.images for study in data.studies] == [(path,)]
    assert [each.reason for each in data.excluded] == ["not a DICOM file"] * 2 and not data.problems
