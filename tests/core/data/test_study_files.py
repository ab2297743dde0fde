"""Which of a study's files are read, in which view, and why the others are passed over."""

import random
from collections import Counter

import pydicom
import pytest
from PIL import Image
from pydicom import uid

import mrg
from mrg.core.batching.samples import ImageRef, make_sample
from mrg.core.contracts.study import Study
from mrg.core.data.check import check_data
from mrg.core.data.description import describe_file
from mrg.core.data.image_inspection import examine_images
from mrg.core.data.loading import load_data
from mrg.core.data.settings import DataSettings
from mrg.core.data.study_files import image_files, with_images_found
from mrg.core.data.views import arrange
from mrg.core.errors import MrgError
from mrg.core.io.images import read_image
from mrg.core.registry.events import Events
from tests.dicom_files import AXIAL, item, write_dicom
from tests.support import write_rows

CAPTURE = {"SOPClassUID": uid.SecondaryCaptureImageStorage}
TEXT, SCOUT = "a dose report or a page of text", "a scout or localizer"


def code(value, meaning="", **more):
    return item(CodeValue=value, CodingSchemeDesignator="SCT", CodeMeaning=meaning, **more)


def write_document(path, sop_class=uid.BasicTextSRStorage, **tags):
    (file,) = item(SOPClassUID=sop_class, SOPInstanceUID=uid.generate_uid(), PatientID="p", **tags)
    file.save_as(path, implicit_vr=True, enforce_file_format=True)
    return path


def found(*paths, views=()):
    study, reasons = with_images_found(Study("s", "p", paths, views), folders=True)
    return [path.name for path in study.images], reasons


@pytest.mark.parametrize(
    ("tags", "reason"),
    [
        ({"ImageType": ["ORIGINAL", "PRIMARY", "LOCALIZER"]}, SCOUT),
        ({"SeriesDescription": "Topogram  0.6  T20f"}, SCOUT),
        ({"Modality": "MR", "SeriesDescription": "3-Plane Loc"}, SCOUT),
        ({"Modality": "MR", "SeriesDescription": "AAHead_Scout_MPR_sag"}, SCOUT),
        ({"Modality": "MR", "SeriesDescription": "SURVEY"}, SCOUT),
        (
            {"SharedFunctionalGroupsSequence": item(CTImageFrameTypeSequence=item(FrameType=["A", "B", "LOCALIZER"]))},
            SCOUT,
        ),
        ({"ImageType": ["DERIVED", "SECONDARY", "DOSE_INFO"]}, TEXT),
        (CAPTURE | {"ImageType": ["DERIVED", "SECONDARY", "OTHER", "CT_SOM5 PROT"]}, TEXT),
        (CAPTURE | {"ImageType": ["DERIVED", "SECONDARY", "PATIENT_INFO"]}, TEXT),
        ({"SeriesDescription": "Dose Report"}, TEXT),
        (CAPTURE | {"Modality": "DOC"}, TEXT),
        (CAPTURE | {"ConversionType": "SD"}, "a scanned or captured page"),
        (CAPTURE, "a secondary capture"),
        ({"ImageType": ["DERIVED", "SECONDARY"]}, "a secondary capture"),
        ({"Modality": "SEG", "SOPClassUID": uid.SegmentationStorage}, "a segmentation or a dose map"),
        ({"ImageType": ["DERIVED", "SECONDARY", "REFORMATTED"], "ImageOrientationPatient": AXIAL}, None),
        ({"PresentationIntentType": "FOR PROCESSING"}, "the unprocessed twin of a DICOM image"),
        ({"SeriesDescription": "Lung low dose screen"}, None),
        ({"SeriesDescription": "Skeletal survey, low dose"}, None),
        ({"SeriesDescription": "Planned on scout", "ImageType": ["ORIGINAL", "PRIMARY", "AXIAL"]}, None),
        ({"Modality": "DX", "SeriesDescription": "Scout KUB"}, None),
        ({"Modality": "CR", "ImageType": ["DERIVED", "SECONDARY"], "BurnedInAnnotation": "YES"}, None),
        (CAPTURE | {"ViewPosition": "LL"}, None),
    ],
)
def test_beside_an_acquired_image(tmp_path, tags, reason):
    files = write_dicom(tmp_path / "a"), write_dicom(tmp_path / "b", **tags)
    assert found(tmp_path) == found(*files) == ((["a"], {reason: 1}) if reason else (["a", "b"], {}))


def test_captures_and_scouts_are_read_where_there_is_nothing_better_and_text_never_is(tmp_path):
    scan = write_dicom(tmp_path / "scan", Modality="US", ImageType=["DERIVED", "SECONDARY", "SCREEN SAVE"], **CAPTURE)
    scout = write_dicom(tmp_path / "scout", ImageType=["ORIGINAL", "PRIMARY", "LOCALIZER"])
    page = write_dicom(tmp_path / "page", SeriesDescription="Patient Protocol", **CAPTURE)
    assert found(scan, page) == (["scan"], {TEXT: 1}) and found(scout, page) == (["scout"], {TEXT: 1})
    with pytest.raises(MrgError, match=rf"no image to read in .*page\. Passed over 1 file \({TEXT}\)"):
        found(page)


def test_a_capture_yields_neither_to_a_plain_picture_nor_where_its_view_is_named(tmp_path):
    capture, film = write_dicom(tmp_path / "capture", **CAPTURE), write_dicom(tmp_path / "film")
    Image.new("L", (4, 4)).save(tmp_path / "logo.png")
    assert found(capture, tmp_path / "logo.png") == (["capture", "logo.png"], {})
    assert found(capture, film, views=("LL", "PA")) == (["capture", "film"], {})


def test_documents_are_passed_over_and_a_damaged_image_is_not(tmp_path):
    kinds = (uid.BasicTextSRStorage, uid.GrayscaleSoftcopyPresentationStateStorage, uid.EncapsulatedPDFStorage)
    documents = [write_document(tmp_path / f"document{n}", kind) for n, kind in enumerate(kinds)]
    cut = write_document(tmp_path / "cut", uid.CTImageStorage)
    assert found(*documents, cut) == (["cut"], {"a DICOM file without an image": 3})
    assert image_files([*documents, cut]) == [cut]


@pytest.mark.parametrize("order", "<>")
def test_a_folder_has_its_file_without_a_preamble_read_and_its_litter_counted(tmp_path, order):
    whole, expected = pydicom.dcmread(write_dicom(tmp_path / "bare")), read_image(tmp_path / "bare").tobytes()
    (file,) = item(**{element.keyword: element.value for element in whole})
    file.add_new("PixelData", "OW", whole.pixel_array.astype(f"{order}u2").tobytes())
    file.save_as(tmp_path / "bare", implicit_vr=order == "<", little_endian=order == "<")
    assert read_image(tmp_path / "bare").tobytes() == expected
    (tmp_path / "notes.txt").write_text("A note.")
    (tmp_path / "viewer.dat").write_bytes(b"\x02\0" + bytes(200))
    assert found(tmp_path) == (["bare"], {"a DICOM file without an image": 2})


def test_a_rejection_note_in_one_folder_withdraws_an_image_in_another(tmp_path):
    good, wrong = write_dicom(tmp_path / "ct/good"), write_dicom(tmp_path / "ct/wrong", SOPInstanceUID="1.5")
    title = item(CodeValue="113037", CodingSchemeDesignator="DCM")
    content = item(ReferencedSOPSequence=item(ReferencedSOPInstanceUID="1.5"))
    note = write_document(
        tmp_path / "note", uid.KeyObjectSelectionDocumentStorage, ConceptNameCodeSequence=title, ContentSequence=content
    )
    assert found(good.parent, note) == (["good"], Counter(["a rejection note", "rejected for patient safety reasons"]))
    with pytest.raises(MrgError, match="rejected for patient safety reasons"):
        found(wrong, note)


def test_a_picture_that_is_read_otherwise_than_by_earlier_formats_has_another_key(tmp_path):
    groups = item(FrameVOILUTSequence=item(WindowCenter=900, WindowWidth=800))
    kinds = ({}, {"PixelSpacing": [2, 1]}, {"SharedFunctionalGroupsSequence": groups})
    study = Study("s", "p", tuple(write_dicom(tmp_path / str(n), **tags) for n, tags in enumerate(kinds)))
    for _ in ("decoded", "remembered"):
        images = make_sample(study, *examine_images([study], DataSettings(), Events())).images
        assert [image.key == image.digest for image in images] == [True, False, False]
        assert tuple(ImageRef.from_key(image.key) for image in images) == images


def test_a_data_set_counts_what_it_passes_over_and_a_page_fills_no_slot(tmp_path):
    write_dicom(tmp_path / "pa", Modality="DX", ViewPosition="PA")
    write_dicom(tmp_path / "page", Modality="DX", **CAPTURE)
    write_document(tmp_path / "report")
    rows = [{"study_id": "good", "images": "page|pa|report"}, {"study_id": "empty", "images": "report"}]
    settings = DataSettings(views=["frontal", "lateral"])
    data = load_data(write_rows(tmp_path / "m.csv", rows), settings, reports=False)
    checked = check_data(data, Events(), reports=False, settings=settings)
    assert [slot and slot.path.name for slot in checked.images["good"].slots] == ["pa", None]
    assert {error.study for error in checked.errors} == {"empty"}
    assert "Passed over 1 file without an image, 1 file (a secondary capture)." in [p.message for p in checked.problems]


def test_a_draft_counts_what_it_passes_over(tmp_path, request):
    run = mrg.load(request.config.rootpath / "tests/formats/2/run", device="cpu", quiet=True)
    image, report = write_dicom(tmp_path / "pa", Modality="DX"), write_document(tmp_path / "report")
    draft = run.generate([report, image], views=["", "PA"])
    assert (draft.study_id, draft.report) == ("pa", run.generate(image).report)
    assert draft.warnings["other-files"] == "Passed over 1 file without an image."
    with pytest.raises(MrgError, match=r"no image to read.*1 file without an image"):
        run.generate(report)
    scout = write_dicom(tmp_path / "scout", ImageType=["ORIGINAL", "PRIMARY", "LOCALIZER"])
    assert SCOUT in run.generate(scout).warnings["not-diagnostic"]


def test_a_prior_of_the_other_side_is_named_as_such(tmp_path, request, capsys):
    run = mrg.load(request.config.rootpath / "tests/formats/2/run", device="cpu")
    left, right = (
        write_dicom(tmp_path / side, ViewPosition="AP", ImageLaterality=side, StudyInstanceUID=f"1.{n}", **KNEE)
        for n, side in enumerate("LR")
    )
    assert not run.generate(left, priors=[(right, "The joint is normal.")]).priors
    assert "prior-1 (of the other side)" in " ".join(capsys.readouterr().err.split())


BREAST = {"Modality": "MG", "ViewPosition": "MLO"}
KNEE = {"Modality": "DX", "BodyPartExamined": "KNEE"}


@pytest.mark.parametrize(
    ("tags", "view"),
    [
        (BREAST | {"ImageLaterality": "L"}, "left mlo"),
        (BREAST | {"Laterality": "R"}, "right mlo"),
        (BREAST | {"ImageLaterality": "LEFT", "Laterality": "R"}, "left mlo"),
        (BREAST | {"ImageLaterality": "U", "Laterality": "R"}, "right mlo"),
        (BREAST | {"ImageLaterality": "B", "Laterality": "R"}, "mlo"),
        (
            BREAST | {"SharedFunctionalGroupsSequence": item(FrameAnatomySequence=item(FrameLaterality="R"))},
            "right mlo",
        ),
        (
            BREAST | {"PerFrameFunctionalGroupsSequence": item(FrameAnatomySequence=item(FrameLaterality="L"))},
            "left mlo",
        ),
        (
            BREAST | {"AnatomicRegionSequence": code("76752008", AnatomicRegionModifierSequence=code("7771000"))},
            "left mlo",
        ),
        (BREAST | {"AnatomicRegionSequence": code("0", "Right breast")}, "right mlo"),
        (BREAST | {"ViewPosition": "RMLO"}, "right mlo"),
        (BREAST | {"ViewPosition": "LL", "SeriesDescription": "L CC Tomosynthesis"}, "left cc"),
        ({"Modality": "MG", "ImageLaterality": "R", "ViewCodeSequence": code("R-10242", "kranio-kaudal")}, "right cc"),
        (
            {"Modality": "MG", "ImageLaterality": "R", "ViewCodeSequence": code("0", "medio-lateral oblique")},
            "right mlo",
        ),
        (
            BREAST
            | {"Laterality": "L", "ViewCodeSequence": code("399368009", ViewModifierCodeSequence=code("399055006"))},
            "left mlo spot",
        ),
        ({"Modality": "MG", "ImageLaterality": "L"}, "left-side"),
        ({"Modality": "OT", "ViewPosition": "CC", "Laterality": "L"}, "left cc"),
        (KNEE | {"ViewPosition": "AP", "ImageLaterality": "R"}, "right-side frontal"),
        (KNEE | {"ViewCodeSequence": code("399260004"), "Laterality": "L"}, "left-side lateral"),
        (KNEE | {"ViewPosition": "AP", "SeriesDescription": "Face de l'articulation"}, "frontal"),
        ({"BodyPartExamined": "CHEST", "ViewPosition": "PA", "ImageLaterality": "L"}, "frontal"),
        ({"ViewPosition": "LL", "ImageLaterality": "L"}, "lateral"),
        ({"ViewCodeSequence": code("R-10214", "dorsoventral")}, "frontal"),
    ],
)
def test_views_in_headers(tags, view):
    assert describe_file(item(**tags)[0]).view == view


@pytest.mark.parametrize("named", [False, True])
def test_mammograms_are_arranged_alike_in_any_order(tmp_path, named):
    names = ["LCC", "LMLO", "RCC", "RMLO"]
    files = [write_dicom(tmp_path / n, Modality="MG", ImageLaterality=n[0], ViewPosition=n[1:]) for n in names]
    for seed in range(4):
        paths = tuple(random.Random(seed).sample(files, 4))
        study, _ = with_images_found(Study("s", "p", paths, tuple(path.name[1:] for path in paths) if named else ()))
        for views, expected in (("all", names), (names[::-1], names[::-1]), (["CC", "MLO"], names[:2])):
            assert [path.name for path in arrange(study, views)] == expected
