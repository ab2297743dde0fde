import pytest

from mrg import MrgError
from mrg.core.data.report_text import target_of
from mrg.pacs.reports import (
    NoReportError,
    is_machine_draft,
    is_report_file,
    report_among,
    report_of_files,
)
from tests.export.files import PATIENT, write_dicom
from tests.pacs.files import citing, code, dataset, item, narrative, rejection, report

FINDING, IMPRESSION = item("121071", "Befund", "Clear."), item("121073", "Beurteilung", "Normal.")
DEVICE = dataset(ConceptNameCodeSequence=code("121005"), ConceptCodeSequence=code("121007"))


@pytest.mark.parametrize(
    "items",
    [
        [item("121060", "Anamnese", "Cough."), FINDING, IMPRESSION, item("x", "Billing", "71046")],
        [item("1", "Impression", [item("2", "Text", "Normal.")]), item("1", "Findings", [item("2", "Text", "Clear.")])],
        [item("59776-5", "Befund", [item("2", "Tracking", "7", relation="HAS OBS CONTEXT"), FINDING, IMPRESSION])],
        [item("1", "Report text", "HISTORY: Cough.\r\nFINDINGS: Clear.\r\nIMPRESSION: Normal.\r\nSigned by Ann Lee")],
        [item("55114-3", "Voruntersuchung", [item("121071", "Finding", "Old.")]), FINDING, IMPRESSION],
    ],
)
def test_findings_and_impression_are_read_from_the_usual_trees(items):
    assert (narrative(report(*items), "auto"), narrative(report(*items), "impression")) == ("Clear. Normal.", "Normal.")


def test_a_text_without_any_heading_is_the_report_but_a_dose_report_is_none():
    text = item("1", "Text", "Clear.")
    assert (narrative(report(text), "findings"), narrative(report(text, title="113701"), "auto")) == ("Clear.", "")


@pytest.mark.parametrize(
    ("file", "machine"),
    [
        (report(FINDING), False),
        (report(FINDING, ManufacturerModelName="mrg-toolkit", VerificationFlag="VERIFIED"), True),
        (report(item("121106", "Comment", "MACHINE DRAFT: not verified."), FINDING), True),
        (report(DEVICE, FINDING), True),
        (report(FINDING, AuthorObserverSequence=[dataset(ObserverType="DEV")]), True),
        (report(DEVICE, FINDING, VerificationFlag="VERIFIED"), False),
    ],
)
def test_a_machines_draft_is_known(file, machine):
    assert is_machine_draft(file) == machine


def version(number, text, *, name=("121071", "Finding"), signed=True, **attributes):
    usual = {"SOPInstanceUID": f"2.25.{number}", "ContentDate": "20240305", "ContentTime": f"{number:02}00"}
    flag = "VERIFIED" if signed else "UNVERIFIED"
    return report(item(*name, text), VerificationFlag=flag, **usual | attributes)


ADDENDUM = {"name": ("121078", "Addendum")}
LOG = {"name": ("121106", "Comment"), "signed": False}


@pytest.mark.parametrize(
    ("files", "text", "passed_over"),
    [
        (
            [version(1, "Clear."), version(3, "Two.", **ADDENDUM), version(2, "One.", **ADDENDUM)],
            "Clear. One. Two.",
            [],
        ),
        ([version(1, "Clear."), version(2, "Mass.", title=("55107-7", "Nachtrag"))], "Clear. Mass.", []),
        ([version(1, "Clear."), version(2, "Mass.", SeriesDescription="Addendum 1")], "Clear. Mass.", []),
        ([version(1, "Clear."), version(2, "Correction: A mass.")], "Clear. A mass.", []),
        ([version(1, "Clear.", signed=False), version(2, "Mass.", **ADDENDUM)], "Clear. Mass.", []),
        (
            [
                version(1, "Clear."),
                version(
                    2,
                    "Mass.",
                    PredecessorDocumentsSequence=citing("2.25.1", PurposeOfReferenceCodeSequence=code("121361")),
                ),
            ],
            "Clear. Mass.",
            [],
        ),
        (
            [version(1, "Clear."), version(2, "FINDINGS: Clear.\nADDENDUM: Mass.", SeriesDescription="Addended")],
            "Clear. Mass.",
            [],
        ),
        ([version(1, "Clear."), version(2, "Mass.", signed=False, **ADDENDUM)], "Clear.", ["an unverified addendum"]),
        ([version(1, "Mass.", title=("9", "Low dose CT report"))], "Mass.", []),
        ([version(1, "Twins.", title="125000")], "Twins.", []),
        ([version(1, "Twins."), version(2, "Two.", title="125000")], "Twins.", ["another version"]),
        ([version(1, "Twins.", signed=False), version(2, "Two.", title="125000", signed=False)], "Twins.", ["not a"]),
        ([version(1, "Twins.", signed=False), version(2, "A", title="125000", name=LOG["name"])], "Twins.", ["not a"]),
        ([version(1, "Clear."), version(2, "Mass.")], "Mass.", ["another version"]),
        (
            [version(1, "Mass.", **ADDENDUM), version(2, "Clear.", PredecessorDocumentsSequence=citing("2.25.1"))],
            "Clear.",
            ["another version"],
        ),
        ([version(1, "Clear."), version(2, "Mass.", signed=False)], "Clear.", ["another version"]),
        (
            [version(1, "Mass.", PredecessorDocumentsSequence=citing("2.25.2")), version(2, "Clear.")],
            "Mass.",
            ["another"],
        ),
        (
            [version(1, "Mass.", signed=False), version(2, "Moved.", title=("121120", "Verlauf"), **LOG)],
            "Mass.",
            ["not a"],
        ),
        ([version(1, "Mass.", signed=False), version(2, "Moved.", title=("9", "Notiz"), **LOG)], "Mass.", ["not a"]),
        ([version(1, "Mass.", signed=False), version(2, "Moved.", title=("9", "Tech notes"))], "Mass.", ["not a"]),
        ([version(1, "Mass.", signed=False), version(2, "Moved.", SeriesDescription="Log", **LOG)], "Mass.", ["not a"]),
    ],
)
def test_the_report_is_the_one_that_stands_with_its_addenda(files, text, passed_over):
    for order in (files, files[::-1]):
        chosen = report_among(order)
        assert [" ".join(target_of(chosen.sections, target).split()) for target in ("auto", "findings")] == [text] * 2
        assert [
            reason[: len(start)] for reason, start in zip(chosen.passed_over, passed_over, strict=True)
        ] == passed_over


@pytest.mark.parametrize(
    ("file", "reason"),
    [
        (version(1, "Mass.", **ADDENDUM), "an addendum without its report"),
        (version(1, "Moved.", title="121120"), "no report as an SR"),
        (version(1, "气胸".encode("gbk").decode("latin-1")), "character set"),
        (version(1, "Mass. " * 4000), "more than 20,000"),
    ],
)
def test_what_is_no_report_is_named(file, reason):
    with pytest.raises(NoReportError, match=reason):
        report_among([file])


@pytest.fixture
def save(tmp_path):
    def save(name, file, **changes):
        file.update({"SOPInstanceUID": file.get("SOPInstanceUID", "2.25.99")} | PATIENT | changes)
        file.ensure_file_meta()
        file.file_meta.TransferSyntaxUID = "1.2.840.10008.1.2.1"
        file.save_as(tmp_path / name, enforce_file_format=True)
        return tmp_path / name

    return save


def test_files_are_read_as_a_priors_report(save, tmp_path):
    image, first = write_dicom(tmp_path / "image"), save("a", version(1, "Clear."))
    addendum, note = save("b", version(2, "Mass.", **ADDENDUM)), save("note", rejection("2.25.2"))
    assert [is_report_file(path) for path in (first, image, note, tmp_path / "none")] == [True, False, False, False]
    assert report_of_files([first], [image]) == report_of_files([first, addendum, note]) == "Clear."
    assert report_of_files([addendum, first]) == "FINDINGS:\nClear.\n\nADDENDUM:\nMass."
    (tmp_path / "cut").write_bytes(first.read_bytes()[:-3])
    for path, reason in [
        (image, "image is not a DICOM structured report"),
        (tmp_path / "cut", "cut short"),
        (addendum, "b holds an addendum without its report"),
        (save("c", version(1, "Clear.", ManufacturerModelName="mrg-toolkit")), r"only a machine's draft\."),
        (save("d", version(1, "Clear."), PatientID="P-2"), "d and image are of different patients"),
        (save("e", version(1, "Clear."), StudyInstanceUID="2.25.7", AccessionNumber="B"), "different studies"),
    ]:
        with pytest.raises(MrgError, match=reason):
            report_of_files([path], [image])
