"""Which images and priors are fetched from an archive with a real one's habits."""

import pydicom
import pytest
from pydicom import uid

from mrg import MrgError
from mrg.core.files import PrivatePath
from mrg.pacs.client import Archive
from mrg.pacs.fetching import find_study
from tests.pacs.files import code, rejection
from tests.pacs.mock import fetched, filed, image, mock_archive, written

RICHARD = {"PatientName": "Roe^Richard", "PatientSex": "M"}


@pytest.fixture
def fetch(tmp_path_factory):
    def fetch(*files, for_viewer=False, **habits):
        with mock_archive(files, **habits) as settings:
            return fetched(settings, "A9", tmp_path_factory.mktemp("fetched"), for_viewer=for_viewer)

    return fetch


def prior(year, **changes):
    return image(year, **changes), written(year, f"Of {year}.", **changes)


def stated(study, keyword):
    return [pydicom.dcmread(path).get(keyword) for path in study.images]


def issuers(**by_year):
    return {"listed": {f"2.25.{key[1:]}": {"IssuerOfPatientID": name} for key, name in by_year.items()}}


@pytest.mark.parametrize(
    ("files", "habits", "priors"),
    [
        ([image(9), *prior(8, **RICHARD)], {}, []),
        ([image(9), *prior(8)], issuers(a9="North", a8="South"), []),
        ([image(9, IssuerOfPatientID="North"), *prior(8)], issuers(a8="South"), []),
        ([image(9), image(8), written(8, "His.", **RICHARD)], {}, []),
        ([image(9), image(8), image(8, **RICHARD), written(8, "Whose?")], {}, []),
        ([image(9), *prior(8), *prior(7)], issuers(a8="North", a7="South"), []),
        ([image(9), *prior(8, IssuerOfPatientID="North", PatientName="Roe^Jane")], {}, ["Of 8."]),
        ([image(9), image(9, IssuerOfPatientID="North"), *prior(8), *prior(7, **RICHARD)], {}, ["Of 8."]),
    ],
)
def test_a_prior_is_the_same_patients(fetch, files, habits, priors):
    result = fetch(*files, **habits, for_viewer=True)
    assert [each.report for each in result.priors] == priors and result.to_view is None
    assert priors or "another patient's under the same id" in result.notes[-1]


def test_a_study_that_was_moved_to_another_patient_gets_no_priors_of_the_first(fetch):
    result = fetch(image(9), *prior(8), listed={"2.25.9": {"PatientID": "456"}})
    assert not result.priors and "under another patient id" in result.notes[0]


KNEE, BLANK = {"BodyPartExamined": "KNEE"}, {"BodyPartExamined": ""}


@pytest.mark.parametrize(
    ("now", "then", "serves"),
    [
        (KNEE | {"ImageLaterality": "R"}, KNEE | {"ImageLaterality": "L"}, False),
        (KNEE | {"ImageLaterality": "R"}, KNEE | {"Laterality": "L"}, False),
        (KNEE | {"ImageLaterality": "R"}, KNEE | {"StudyDescription": "XR KNEE LT"}, False),
        (
            KNEE | {"ImageLaterality": "R"},
            KNEE | {"SeriesDescription": "左膝", "SpecificCharacterSet": "GB18030"},
            False,
        ),
        (KNEE | {"ImageLaterality": "R"}, {"BodyPartExamined": "LEFT KNEE"}, False),
        (KNEE | {"ImageLaterality": "R"}, KNEE | {"StudyDescription": "XR KNEE LT W/B"}, False),
        (KNEE | {"ImageLaterality": "R"}, KNEE | {"SeriesDescription": "LT KNEE R/O FX"}, False),
        (KNEE | {"ImageLaterality": "L"}, KNEE | {"StudyDescription": "XR KNEE R/O FX"}, True),
        (KNEE | {"ImageLaterality": "R"}, KNEE | {"SeriesDescription": "KNEE B/L"}, True),
        (KNEE | {"ImageLaterality": "R"}, KNEE, False),
        (KNEE | {"ImageLaterality": "L"}, KNEE, True),
        (KNEE | {"ImageLaterality": "R"}, KNEE | {"ImageLaterality": "B"}, True),
        (KNEE | {"Laterality": "R"}, BLANK | {"StudyDescription": "Right knee, 2 views"}, True),
        (KNEE, BLANK | {"AnatomicRegionSequence": code("72696002", "Knee")}, True),
        ({"ImageLaterality": "R"}, {"ImageLaterality": "L"}, True),
        ({}, {"BodyPartExamined": "CHESTABDOMEN"}, True),
        ({}, BLANK | {"SeriesDescription": "Abdomen AP", "StudyDescription": "Chest and abdomen"}, False),
    ],
)
def test_a_prior_is_of_the_same_part_and_side(fetch, now, then, serves):
    result = fetch(image(9, **now), image(8, **then), written(8, "Left knee: fracture."))
    assert len(result.priors) == serves and len(result.notes) != serves


@pytest.mark.parametrize(
    ("part", "text"), [("", "Left effusion."), ("THYROID", "Left lobe nodule."), ("KNEE", "Screws are left in place.")]
)
def test_a_reports_other_words_give_its_study_no_side(fetch, part, text):
    files = image(9, BodyPartExamined=part, Laterality="R"), image(8, BodyPartExamined=part), written(8, text)
    assert [each.report for each in fetch(*files).priors] == [text]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("one_series", [{}, {"SeriesInstanceUID": "2.25.8.1"}])
def test_of_a_study_of_several_parts_or_sides_only_the_fitting_images_are_the_prior(fetch, order, one_series):
    parts = [("ABDOMEN", ""), ("KNEE", "L"), ("CHEST", ""), ("KNEE", "R")][::order]
    earlier = [image(8, BodyPartExamined=part, ImageLaterality=side, **one_series) for part, side in parts]
    chest = fetch(image(9), *earlier, written(8, "All."))
    knee = fetch(image(9, **KNEE, ImageLaterality="R"), *earlier, written(8, "All."))
    assert (stated(chest.priors[0], "BodyPartExamined"), stated(knee.priors[0], "ImageLaterality")) == (
        ["CHEST"],
        ["R"],
    )
    assert chest.notes == ["Of the earlier study A8: Passed over 3 files (another kind of examination)."]


def test_a_scout_neither_gives_a_study_its_kind_nor_is_read(fetch):
    def scan(year, part, scout):
        ct = {"Modality": "CT", "SOPClassUID": uid.CTImageStorage}
        slices = [image(year, **ct, BodyPartExamined=part, SeriesInstanceUID=f"2.25.{year}.2") for _ in range(9)]
        localizer = image(year, **ct, BodyPartExamined=scout, ImageType=["ORIGINAL", "PRIMARY", "LOCALIZER"])
        return localizer, *slices, written(year, f"Of {year}.")

    result = fetch(*scan(9, "CHEST", "ABDOMEN"), *scan(8, "ABDOMEN", "CHEST"), *scan(7, "CHEST", "HEAD"))
    assert [(each.report, len(each.images)) for each in result.priors] == [("Of 7.", 9)]
    assert (len(result.study.images), result.notes[0]) == (9, "Passed over 1 file (a scout or localizer).")


def test_captured_slices_beside_a_scout_are_all_fetched(fetch):
    slices = [image(9, SOPClassUID=uid.SecondaryCaptureImageStorage) for _ in range(11)]
    result = fetch(image(9, ImageType=["ORIGINAL", "PRIMARY", "LOCALIZER"]), *slices)
    assert len(result.study.images) == 11 and result.notes[0] == "Passed over 1 file (a scout or localizer)."


def test_rejected_priors_and_reports_are_passed_over(fetch):
    film, withdrawn = image(8), written(7, "Wrong patient.", ContentDate="20070102", **RICHARD)
    notes = filed(rejection(film.SOPInstanceUID, title="113001"), 8), filed(rejection(withdrawn.SOPInstanceUID), 7)
    result = fetch(image(9), film, written(8, "Blurred."), *prior(7), withdrawn, *notes)
    assert [each.report for each in result.priors] == ["Of 7."]
    assert result.notes == [
        "Of the earlier study A7: Passed over 1 file (rejected for patient safety reasons).",
        "Passed over 1 other study: its images were rejected for quality reasons.",
    ]
    film = image(9)
    with pytest.raises(MrgError, match=r"Every image of this study is rejected.*incorrect worklist entry"):
        fetch(film, filed(rejection(film.SOPInstanceUID, title="113038"), 9))


@pytest.mark.parametrize(
    ("status", "cause"), [(404, "no longer has"), (410, "no longer has"), (403, "did not send"), (503, "too busy")]
)
def test_a_prior_that_is_not_sent_is_passed_over_but_the_study_is_not(fetch, status, cause):
    result = fetch(image(9), *prior(8), *prior(7), status={"2.25.8": status}, for_viewer=True)
    (note,) = result.notes
    assert [each.report for each in result.priors] == ["Of 7."] and cause in note and f"status {status}" in note
    with pytest.raises(MrgError, match=f"status {status}") as raised:
        fetch(image(9), status={"2.25.9": status})
    assert "address" not in str(raised.value)


def test_an_archive_that_stays_busy_is_not_asked_for_every_prior(fetch, pauses):
    years = range(1, 9)
    result = fetch(
        image(9), *(file for year in years for file in prior(year)), status={f"2.25.{y}": 503 for y in years}
    )
    assert result.notes[-1] == "Passed over 6 other studies: not asked for, as the PACS is busy." and len(pauses) == 10


@pytest.mark.parametrize(
    ("held", "habits", "outcome"),
    [
        (15, {"cap": 10}, 15),
        (15, {"cap": 10, "offsets": False}, "lists 10 files of the study"),
        (15, {"cap": 7, "offsets": False, "counts": True}, "lists 7 of the study's 15 files"),
        (15, {"cap": 7, "offsets": False, "metadata": True}, 15),
        (10, {"cap": 10, "offsets": False, "counts": True}, 10),
        (201, {"offsets": False, "counts": True}, 201),
    ],
)
def test_a_study_is_listed_whole_or_refused(held, habits, outcome):
    with mock_archive([image(9) for _ in range(held)], **habits) as settings, Archive(settings) as archive:
        study = find_study(archive, "A9", None)["StudyInstanceUID"]
        if isinstance(outcome, int):
            assert len(archive.instances(study)) == outcome and not archive.unconfirmed
        else:
            with pytest.raises(MrgError, match=outcome):
                archive.instances(study)


@pytest.mark.parametrize("habits", [{"offsets": False}, {"listed": {"2.25.9": {"NumberOfStudyRelatedInstances": 11}}}])
def test_a_study_of_a_round_size_is_fetched_if_its_metadata_lists_no_more(fetch, habits):
    result = fetch(*(image(9) for _ in range(10)), metadata=True, **habits)
    assert len(result.study.images) == 10 and "some may be missing" in result.notes[0]


def test_a_list_that_may_be_cut_is_not_taken_in_silence(fetch):
    assert "some may be missing" in fetch(*(image(9) for _ in range(4)), cap=3, offsets=False).notes[0]
    history = [file for year in range(12) for file in prior(year)]
    assert "only 10 of the patient's studies" in fetch(*history, cap=10, offsets=False, counts=True).notes[0]


def test_files_that_are_fetched_into_a_private_folder_are_named_without_it(tmp_path):
    with mock_archive([image(9), *prior(8)]) as settings:
        result = fetched(settings, "A9", PrivatePath(tmp_path))
    assert [f"{study.images[0]}" for study in (result.study, *result.priors)] == ["A9-1.dcm", "A8-1.dcm"]
