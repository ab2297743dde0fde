"""Each export format, read back as a receiving system would."""

import json
import re
import shutil
import subprocess
from datetime import UTC, datetime
from io import BytesIO
from xml.etree import ElementTree

import highdicom
import pydicom
import pytest
from fhir.resources.R4B.diagnosticreport import DiagnosticReport
from highdicom.sr.utils import find_content_items
from pydicom.sr.codedict import codes

from mrg import MrgError
from mrg.core.contracts.reranker import RatedFinding
from mrg.core.prediction.finding_warnings import finding_warnings
from mrg.export.document import ExportPayload
from mrg.export.formats import FORMATS, export
from mrg.export.sources import read_source
from tests.export.files import PATIENT, write_dicom

REPORT = "左肺结节，1.5 cm。\nУзел <b>& \\ 𠮷"
SECTIONS = {"findings": "Clear.", "impression": "Normal."}
ALL = " ".join(FORMATS)


@pytest.fixture
def payload(tmp_path):
    def payload(*images, priors=(), **changes):
        def sources(kind, headers):
            return [read_source(write_dicom(tmp_path / f"{kind}{n}.dcm", **each)) for n, each in enumerate(headers)]

        fields = {"study_id": "s", "draft": REPORT, "indication": "Fièvre"}
        fields |= dict.fromkeys(("truncated", "synthetic", "copied"), False) | changes
        return ExportPayload(images=sources("image", images or [{}]), priors=sources("prior", priors), **fields)

    return payload


def read_sr(payload, report=None):
    return highdicom.sr.srread(BytesIO(export(payload, "sr", report)))


def texts(sr, name):
    return [item.TextValue for item in find_content_items(sr, name=name, value_type="TEXT", recursive=True)]


def test_an_sr_is_an_unverified_new_series_of_the_study_and_cites_each_image_once(payload):
    first, second = {"SOPInstanceUID": "2.25.11"}, {"SOPInstanceUID": "2.25.12", "SeriesInstanceUID": "2.25.1.2"}
    sr = read_sr(payload(first, second, first))
    assert (sr.Modality, sr.VerificationFlag, sr.PreliminaryFlag) == ("SR", "UNVERIFIED", "PRELIMINARY")
    assert {key for key, value in PATIENT.items() if sr.get(key) != value} == {"SeriesInstanceUID"}
    assert sr.ReferringPhysicianName == sr.StudyID == ""
    image = pydicom.uid.ComputedRadiographyImageStorage
    assert sr.get_evidence() == [("2.25.1", "2.25.1.1", "2.25.11", image), ("2.25.1", "2.25.1.2", "2.25.12", image)]
    cited = find_content_items(sr, value_type="IMAGE", recursive=True)
    assert [item.ReferencedSOPSequence[0].ReferencedSOPInstanceUID for item in cited] == ["2.25.11", "2.25.12"]
    assert texts(sr, codes.DCM.Finding) == [REPORT.replace("\n", "\r\n")]
    assert texts(read_sr(payload(), "Size:\t1 cm"), codes.DCM.Finding) == ["Size:   1 cm"]
    assert texts(sr, codes.LN.History) == ["Fièvre"]
    assert read_sr(payload(first)).SOPInstanceUID != sr.SOPInstanceUID


@pytest.mark.parametrize(
    ("charset", "name"),
    [
        ("ISO_IR 100", "Fantôme^Un"),
        ("ISO_IR 144", "Фантом^Один"),
        ("GB18030", "Ti^Mo=体^模"),
        (["", "ISO 2022 IR 87"], "Mo^Kei=模^型=も^けい"),
    ],
)
def test_a_name_survives_in_any_character_set(payload, charset, name):
    given = payload({"SpecificCharacterSet": charset, "PatientName": name})
    assert name.encode() in export(given, "sr") and read_sr(given).PatientName == name
    assert json.loads(export(given, "fhir"))["subject"]["display"] == name.replace("^", " ").replace("=", " / ")


def test_the_reports_time_is_in_the_studys_zone(payload):
    sr = read_sr(payload({"TimezoneOffsetFromUTC": "+1345"}))
    written = datetime.strptime(sr.ContentDate + sr.ContentTime + sr.TimezoneOffsetFromUTC, "%Y%m%d%H%M%S%z")
    assert abs((datetime.now(UTC) - written).total_seconds()) < 60


@pytest.mark.filterwarnings("ignore:::pydicom")
def test_values_that_break_a_rule_are_copied_so_that_the_sr_is_filed_with_its_images(payload):
    odd = {"AccessionNumber": "longer than sixteen", "StudyDate": "2024.03.05", "StudyInstanceUID": "2.25.01"}
    odd |= {"PatientSex": "U", "PatientBirthDate": "00000000", "StudyTime": "10:15:00"}
    sr = pydicom.dcmread(BytesIO(export(payload(odd), "sr")))
    assert {key: sr.get(key) for key in odd} == odd


@pytest.mark.filterwarnings("ignore:::pydicom")
@pytest.mark.parametrize(
    ("images", "priors", "forms", "message"),
    [
        ([{}, {"PatientID": "P-2"}], [], ALL, "image0.dcm and image1.dcm are of different patients"),
        ([{}, {"PatientName": "Phantom^Two"}], [], ALL, "their PatientName differs"),
        ([{}], [{"PatientID": "P-2"}], ALL, "image0.dcm and prior0.dcm are of different patients"),
        ([{}, {"StudyInstanceUID": "2.25.2"}], [], ALL, "of different studies"),
        ([{"StudyInstanceUID": None}], [], "sr", "image0.dcm has no StudyInstanceUID"),
        ([{"PatientName": "体^模".encode("gbk")}], [], "sr fhir", "PatientName is not in the character set"),
        ([{"SpecificCharacterSet": "ISO_IR 192", "PatientName": b"\xe9"}], [], "sr fhir", "not in the character set"),
        ([{"TimezoneOffsetFromUTC": "CET"}], [], "sr", r"must be like \+0100"),
    ],
)
def test_a_doubtful_identity_stops_the_forms_that_state_it(payload, images, priors, forms, message):
    given = payload(*images, priors=priors)
    for form in FORMATS:
        if form in forms.split():
            with pytest.raises(MrgError, match=message):
                export(given, form)
        else:
            assert b"MACHINE DRAFT" in export(given, form)


def test_a_prior_may_be_of_another_study_and_bear_an_earlier_name(payload):
    given = payload(
        {}, {"PatientName": "Phantom^One^^^"}, priors=[{"StudyInstanceUID": "2.25.2", "PatientName": "A^B"}]
    )
    assert read_sr(given).StudyInstanceUID == "2.25.1"


def test_fhir_is_a_preliminary_report_on_the_patients_study(payload):
    report = DiagnosticReport.model_validate_json(export(payload({"IssuerOfPatientID": "H"}, {}), "fhir"))
    assert report.status == "preliminary" and [label.code for label in report.meta.security] == ["AIAST"]
    assert (report.subject.identifier.value, report.subject.identifier.assigner.display) == ("P-1", "H")
    assert [study.identifier.value for study in report.imagingStudy] == ["urn:oid:2.25.1"]
    assert report.conclusion.startswith("MACHINE DRAFT") and report.conclusion.endswith(REPORT)
    assert report.presentedForm[0].data == export(payload({"IssuerOfPatientID": "H"}), "text")
    narrative = ElementTree.fromstring(report.text.div)
    assert [line.text for line in narrative][-2:] == REPORT.splitlines()


def test_without_dicom_fhir_names_no_patient_and_there_is_no_sr(payload, tmp_path):
    (tmp_path / "film.png").write_bytes(b"\x89PNG")
    given = payload(synthetic=True).model_copy(update={"images": [read_source(tmp_path / "film.png")]})
    content = export(given, "fhir")
    assert not {"subject", "imagingStudy"} & json.loads(content).keys()
    assert [label.code for label in DiagnosticReport.model_validate_json(content).meta.security] == ["AIAST", "HTEST"]
    with pytest.raises(MrgError, match=r"film\.png is not DICOM"):
        export(given, "sr")


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize(
    ("changes", "report", "marks"),
    [
        ({}, None, set()),
        ({}, f" {REPORT}\n".replace("\n", "\r\n"), set()),
        ({}, "Clear.", {"EDITED"}),
        ({"synthetic": True}, None, {"SYNTHETIC"}),
        ({"truncated": True}, None, {"CUT SHORT"}),
        ({"warnings": {"unfamiliar": "Far.", "borrowed": "Lent."}}, None, {"UNFAMILIAR IMAGE", "BORROWED WORDING"}),
    ],
)
def test_each_form_bears_the_marks_that_apply(payload, form, changes, report, marks):
    content = export(payload(**changes), form, report)
    known = ("MACHINE DRAFT", "EDITED", "SYNTHETIC", "CUT SHORT", "UNFAMILIAR IMAGE", "BORROWED WORDING")
    found = {mark for mark in known if f"{mark}:".encode() in content}
    assert found == {"MACHINE DRAFT", *marks} and (b"SUPERSEDED" in content) == ("EDITED" in marks and form != "json")
    assert "左肺".encode() in content


@pytest.mark.parametrize("form", FORMATS)
def test_each_form_carries_the_warnings_about_findings(payload, form):
    right = RatedFinding(name="nodule", side="right", probability=0.2, at_chance=True)
    warnings = finding_warnings([right], [], [(right, RatedFinding(name="nodule", state="absent"))])
    content = export(payload(warnings=warnings), form)
    titles = {"contradiction": "CONTRADICTION", "unlikely": "UNLIKELY FINDING", "unknowable": "FINDING AT CHANCE"}
    for kind, title in titles.items():
        assert f"{title}: {warnings[kind]}".encode() in content
    rewritten = export(payload(warnings=warnings, copied=True), form, "A text of my own.")
    assert b"right nodule" not in rewritten and b"AT CHANCE" not in rewritten


@pytest.mark.parametrize("form", FORMATS)
def test_each_form_names_the_study_and_carries_warnings_of_any_kind(payload, form):
    warnings = {f"new\\kind-{n}": f"Text\0of\nnumber {n}." for n in range(9)} | {"mismatch": "Two patients."}
    content = export(payload(warnings=warnings), form)
    for text in (
        "P-1",
        "A-7",
        "MISMATCHED INPUT: Two patients.",
        *(f"KIND {n}: Text of number {n}." for n in range(9)),
    ):
        assert text.encode() in content
    if form == "sr":
        sr = pydicom.dcmread(BytesIO(content))
        assert sr.SeriesDescription == "MACHINE DRAFT, MISMATCHED INPUT, NEW KIND 0, NEW KIND 1, +7"
    else:
        assert b"Phantom One" in content and b"2024-03-05" in content
    if form == "fhir":
        report = DiagnosticReport.model_validate_json(content)
        assert (report.basedOn[0].identifier.value, str(report.effectiveDateTime)[:10]) == ("A-7", "2024-03-05")


@pytest.mark.parametrize("form", FORMATS)
def test_an_allowed_mismatch_is_filed_under_one_patient_and_holds_nothing_of_the_other(payload, form):
    other = {"PatientID": "P-2", "PatientName": "Other^Two", "StudyInstanceUID": "1.77.7", "SOPInstanceUID": "1.77.8"}
    content = export(payload({}, other, priors=[other], warnings={"mismatch": "Two patients."}), form)
    assert b"P-1" in content and [value for value in other.values() if value.encode() in content] == []


def test_file_names_are_safe_and_tell_studies_apart(payload, tmp_path):
    stems = [payload(changes).file_stem for changes in ({}, {"StudyInstanceUID": "2.25.2"}, {"PatientID": '../"x"'})]
    for content in (b"\x89PNG one", b"\x89PNG two"):
        (tmp_path / "film.png").write_bytes(content)
        stems.append(
            payload(study_id="胸片").model_copy(update={"images": [read_source(tmp_path / "film.png")]}).file_stem
        )
    assert stems[0].startswith("draft_P-1_2024-03-05_A-7_") and len(set(stems)) == 5
    assert all(re.fullmatch(r"[A-Za-z0-9_-]+", stem) for stem in stems)


def test_json_has_the_marks_as_flags(payload):
    fields = json.loads(export(payload(truncated=True), "json", "Clear."))
    flags = {key: value for key, value in fields.items() if isinstance(value, bool)}
    assert flags == {"machine_draft": True, "edited": True, "synthetic": False, "truncated": True}
    assert (fields["report"], fields["indication"]) == ("Clear.", "Fièvre")


@pytest.mark.parametrize(
    ("report", "message"), [(" \n", "is empty"), ("a\0b", r"U\+0000"), ("\ud800", r"U\+D800"), ("a" * 20_001, "limit")]
)
def test_what_is_not_a_report_is_refused(payload, report, message):
    with pytest.raises(MrgError, match=message):
        export(payload(), "fhir", report)


@pytest.mark.parametrize("form", FORMATS)
def test_each_form_carries_the_confidence_and_says_that_it_is_not_that_of_an_edit(payload, form):
    assert b"CONFIDENCE" not in export(payload(), form)
    plain, edited = (export(payload(confidence=0.834), form, report) for report in (None, "Clear."))
    assert b"CONFIDENCE 0.83: " in plain and b"before the edit" in edited and b"before the edit" not in plain
    if form == "json":
        assert json.loads(plain)["confidence"] == 0.834


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("draft", ["", REPORT])
def test_of_a_withheld_draft_only_a_users_own_text_is_exported(payload, form, draft):
    given = payload(draft=draft, withheld=True, confidence=0.1)
    for report in (None, " ", draft, {"findings": draft}):
        with pytest.raises(MrgError, match="withheld"):
            export(given, form, report)
    content = export(given, form, "Clear.")
    assert b"WRITTEN BY A USER" in content and b"Clear." in content
    assert [text for text in ("左肺", "EDITED:", "SUPERSEDED", "CONFIDENCE 0") if text.encode() in content] == []


def test_a_copied_report_must_be_rewritten_not_added_to(payload):
    for report in (
        None,
        REPORT.replace("\n", "  "),
        f"{REPORT} Seen.",
        {"findings": REPORT[:3], "impression": REPORT[3:]},
    ):
        with pytest.raises(MrgError, match="another patient's report"):
            export(payload(copied=True), "text", report)
    assert export(payload(copied=True), "text", "Clear.").endswith(b"Clear.\n")
    assert [form for form in FORMATS if "左肺".encode() in export(payload(copied=True), form, "Clear.")] == []


def test_sections_reach_every_form_and_an_edit_keeps_the_draft_beside_it(payload):
    given, edited = payload(draft="Clear. Normal.", sections=SECTIONS), SECTIONS | {"impression": "Nodule."}
    fields = json.loads(export(given, "json"))
    assert (fields["report"], fields["sections"], "original_draft" in fields) == ("Clear. Normal.", SECTIONS, False)
    fields = json.loads(export(given, "json", edited))
    assert (fields["report"], fields["sections"], fields["edited"]) == ("Clear. Nodule.", edited, True)
    assert fields["original_draft"] == "FINDINGS:\nClear.\n\nIMPRESSION:\nNormal."
    assert b"FINDINGS:\nClear.\n\nIMPRESSION:\nNodule.\n\nSUPERSEDED" in export(given, "text", edited)

    sr = read_sr(given, edited)
    containers = find_content_items(sr, value_type="CONTAINER")[1:3]
    assert [(each.name.value, each.ContentSequence[0].TextValue) for each in containers] == [
        ("59776-5", "Clear."),
        ("19005-8", "Nodule."),
    ]
    assert texts(sr, codes.DCM.Comment)[-1].endswith("Normal.")
    report = DiagnosticReport.model_validate_json(export(given, "fhir", edited))
    assert {each.id: each.valueString for each in report.contained} == edited
    assert [each.reference for each in report.result] == ["#findings", "#impression"]
    assert report.conclusion.endswith("\n\nNodule.") and b"Normal." in report.presentedForm[0].data


@pytest.mark.parametrize(
    ("report", "sections", "edited"),
    [
        ("Clear.  Normal.", True, False),
        ("Nodule.", False, True),
        ({"findings": "Clear. Normal."}, True, True),
    ],
)
def test_the_drafts_sections_never_stand_for_another_text(payload, report, sections, edited):
    fields = json.loads(export(payload(draft="Clear. Normal.", sections=SECTIONS), "json", report))
    assert ("sections" in fields, fields["edited"]) == (sections, edited)


def test_a_name_in_iso_2022_ir_58_loses_its_escape_sequences(payload):
    name = b"Zhang^XiaoDong=\x1b$)A\xd5\xc5^\x1b$)A\xd0\xa1\xb6\xab="  # PS3.5 K.2
    given = payload({"SpecificCharacterSet": ["", "ISO 2022 IR 58"], "PatientName": name})
    assert read_sr(given).PatientName == "Zhang^XiaoDong=张^小东"
    assert json.loads(export(given, "fhir"))["subject"]["display"] == "Zhang XiaoDong / 张 小东"


@pytest.mark.skipif(not shutil.which("dciodvfy"), reason="needs dciodvfy, from dicom3tools")
@pytest.mark.parametrize("report", [None, "Size:\t1 cm\n左肺", {"findings": "", "impression": "Nodule."}])
def test_dciodvfy_finds_no_error_in_an_sr_with_every_notice(payload, tmp_path, report):
    def errors(sr):
        sr.save_as(tmp_path / "sr.dcm")
        lines = subprocess.run(["dciodvfy", tmp_path / "sr.dcm"], capture_output=True).stderr.splitlines()
        assert b"EnhancedSR" in lines
        return [line for line in lines if line.startswith(b"Error")]

    image = {"SpecificCharacterSet": "GB18030", "PatientName": "Ti^Mo=体^模", "TimezoneOffsetFromUTC": "+0800"}
    flags = dict.fromkeys(("synthetic", "truncated"), True) | {"confidence": 0.5}
    warnings = dict.fromkeys(("mismatch", "unfamiliar", "borrowed"), "x")
    sr = read_sr(payload(image, {}, draft="Clear. Normal.", sections=SECTIONS, warnings=warnings, **flags), report)
    assert errors(sr) == [] and len(sr.SeriesDescription) <= 64
    del sr.VerificationFlag
    assert errors(sr)


def test_real_files(payload, real_data):
    paths = sorted((real_data / "dicom").glob("*.dcm"))
    assert paths
    for path in paths:
        sr, image = read_sr(payload().model_copy(update={"images": [read_source(path)]})), pydicom.dcmread(path)
        assert [key for key in PATIENT if sr.get(key) != image.get(key)] == ["SeriesInstanceUID"]
        assert sr.get_evidence()[0][2] == image.SOPInstanceUID
