import pytest

from mrg import MrgError
from mrg.core.data.headings import target_of
from mrg.pacs.reports import (
    NoReportError,
    is_machine_draft,
    is_report_file,
    narrative,
    report_among,
    report_of_file,
    report_of_files,
)
from tests.export.files import PATIENT, write_dicom
from tests.pacs.files import citing, code, dataset, item, rejection, report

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


ABSENT, PRESENT, LEFT = ("2667000", "Absent"), ("52101004", "Present"), ("7771000", "Left")
EFFUSION, PNEUMOTHORAX = ("60046008", "Pleural effusion"), ("36118008", "Pneumothorax")
MODIFIER, PROPERTY = {"relation": "HAS CONCEPT MOD"}, {"relation": "HAS PROPERTIES"}


def finding(content, *children):
    return item("121071", "Finding", content, *children)


def certainty(value, relation="HAS PROPERTIES"):
    return item("246103008", "Certainty", value, relation=relation)


def running(*items):
    return item("59776-5", "Findings", list(items), ContinuityOfContent="CONTINUOUS")


@pytest.mark.parametrize(
    ("items", "text"),
    [
        ([finding("Pneumothorax", certainty(ABSENT))], "No pneumothorax."),
        ([finding(PNEUMOTHORAX, certainty(("272519000", "Fehlt"), "HAS CONCEPT MOD"))], "No pneumothorax."),
        ([finding(PNEUMOTHORAX, certainty("ruled out", "HAS OBS CONTEXT"))], "No pneumothorax."),
        ([finding("There is a pneumothorax.", certainty(ABSENT))], "No pneumothorax."),
        ([finding("The heart is enlarged.", certainty(ABSENT))], "No evidence that the heart is enlarged."),
        ([finding("No pneumothorax.", certainty(ABSENT))], "No pneumothorax."),
        ([finding("气胸", certainty(ABSENT))], "未见气胸。"),
        ([finding(PNEUMOTHORAX, item("1", "Negated", ("2", "Yes"), **MODIFIER))], "No pneumothorax."),
        ([finding(PNEUMOTHORAX, item("1", "Negated", ("2", "No"), **MODIFIER))], "Pneumothorax."),
        ([finding(PNEUMOTHORAX, certainty(PRESENT))], "Pneumothorax."),
        ([finding(PNEUMOTHORAX, certainty(("415684004", "Suspected")))], "Possible pneumothorax."),
        ([finding(PNEUMOTHORAX, certainty(("410593006", "Probably NOT present")))], "Pneumothorax is unlikely."),
        ([finding(PNEUMOTHORAX, item("111012", "Certainty of Finding", 0, unit="%", **PROPERTY))], "No pneumothorax."),
        ([finding(PNEUMOTHORAX, certainty(("9", "Resolved")))], "Pneumothorax (certainty: resolved)."),
        ([item(*PNEUMOTHORAX, ABSENT), item(*EFFUSION, PRESENT)], "No pneumothorax. Pleural effusion."),
        ([item("1", "Pneumothorax", "None"), item("2", "Lungs", "Negative")], "No pneumothorax. Lungs: Negative"),
        ([finding(PNEUMOTHORAX, item("1", "Degree of certainty", ABSENT, **PROPERTY))], "No pneumothorax."),
        ([finding("Mass", item("1", "Presence of fat", ABSENT, **PROPERTY))], "Mass. No presence of fat."),
        ([finding("Nodule", item("1", "Calcification", ABSENT, **MODIFIER))], "Nodule. No calcification."),
        ([finding("Mass", item("121106", "Comment", "None", **PROPERTY))], "Mass. None"),
        ([finding("Mass", item("1", "Status", ("2", "Resolved"), **PROPERTY))], "Mass (status: resolved)."),
        ([item("121075", "Recommendation", ("1", "Chest tube"))], "Chest tube is recommended."),
        (
            [item("1", "Report line", x) for x in ("HISTORY: Mass?", "FINDINGS:", "NO SIGN OF", "MASS.")],
            "NO SIGN OF MASS.",
        ),
        ([item("1", "Lungs", "No sign of acute"), item("1", "Lungs", "Edema.")], "Lungs: No sign of acute Edema."),
        ([finding("No mass on the left"), finding("Effusion.")], "No mass on the left. Effusion."),
        ([finding("Mass", item("1", "Qualifier", ("2", "None"), **MODIFIER))], "Mass (qualifier: none)."),
        ([finding("Mass", item("1", "Clinical context", ABSENT, relation="HAS OBS CONTEXT"))], "Mass"),
        ([item("1", "Heart", "Enlarged")], "Heart: Enlarged"),
        ([finding("Nodule", item("1", "Calcification", ABSENT, **PROPERTY))], "Nodule. No calcification."),
        ([finding(EFFUSION, item("272741003", "Laterality", LEFT, **MODIFIER))], "Left pleural effusion."),
        (
            [
                finding(
                    "Nodule", item("1", "Diameter", 23, **PROPERTY), item("2", "Margin", ("3", "Smooth"), **PROPERTY)
                )
            ],
            "Nodule (diameter: 23 mm; margin: smooth).",
        ),
        ([finding("Nodule.", item("1", "Growth", 0, relation="INFERRED FROM"))], "Nodule. Growth: 0 mm."),
        (
            [finding(PNEUMOTHORAX), certainty(ABSENT, "CONTAINS"), finding(EFFUSION), certainty(PRESENT, "CONTAINS")],
            "No pneumothorax. Pleural effusion.",
        ),
        (
            [certainty(ABSENT, "CONTAINS"), finding(PNEUMOTHORAX), certainty(PRESENT, "CONTAINS"), finding(EFFUSION)],
            "No pneumothorax. Pleural effusion.",
        ),
        ([item(*PNEUMOTHORAX, [certainty(ABSENT, "CONTAINS")])], "No pneumothorax."),
        (
            [item(*PNEUMOTHORAX, [finding("None")]), item("1", "Heart", [finding("Large.")])],
            "No pneumothorax. Heart: Large.",
        ),
        ([item("1", "Pertinent negatives", [finding(PNEUMOTHORAX), finding("Mass")])], "No pneumothorax. No mass."),
        ([finding("Pneumothorax"), item("1", "Comparison", "None")], "Pneumothorax"),
        ([finding("No pneumothorax"), finding("Effusion.")], "No pneumothorax. Effusion."),
        ([finding("There is no"), finding("Pneumothorax.")], "There is no Pneumothorax."),
        ([finding("No effusion, mass"), finding("or pneumothorax.")], "No effusion, mass or pneumothorax."),
        ([running(finding("There is no"), finding(PNEUMOTHORAX), finding("."))], "There is no pneumothorax."),
        ([running(finding("No mass"), finding(EFFUSION))], "No mass. Pleural effusion."),
        (
            [
                running(
                    *(finding("A nodule of"), item("81827009", "Diameter", 23), finding("is seen.")),
                    *(finding(EFFUSION), finding("Pneumothorax", certainty(ABSENT))),
                )
            ],
            "A nodule of diameter 23 mm is seen. Pleural effusion. No pneumothorax.",
        ),
        ([item("1", "Report", [item("2", "History", "Pneumothorax?"), finding("Clear.")])], "Clear."),
        ([item("59776-5", "Findings", [item("121069", "Vorbefund", "Mass."), finding("Clear.")])], "Clear."),
        ([finding("Clear."), item("55109-3", "Complications", "Pneumothorax.")], "Clear. Complications: Pneumothorax."),
        ([finding("No mass."), item("121106", "Comment", "Mass.")], "No mass. Mass."),
        ([finding("No mass."), item("121106", "Comment", "No mass.")], "No mass."),
        ([item("121065", "Procedure", "FINDINGS: Mass.\nIMPRESSION: Cancer.")], "Mass. Cancer."),
    ],
)
def test_no_finding_is_lost_or_reversed(items, text):
    assert " ".join(narrative(report(*items), "auto").split()) == text


def test_a_modifier_may_be_given_by_reference():
    reference = dataset(RelationshipType="HAS PROPERTIES", ReferencedContentItemIdentifier=[1, 1, 1])
    file = report(finding("Mass", certainty(ABSENT)), finding("Pneumothorax", reference))
    assert narrative(file, "auto") == "No mass.\nNo pneumothorax."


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
    assert report_of_file(first, [image]) == report_of_files([first, addendum, note]) == "Clear."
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
            report_of_file(path, [image])
