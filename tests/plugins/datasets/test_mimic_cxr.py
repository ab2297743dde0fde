import gzip
import shutil
from datetime import datetime
from pathlib import Path

import pytest

from mrg.core.batching.samples import Sample
from mrg.core.data.check import check_data
from mrg.core.data.loading import load_data
from mrg.core.data.settings import DataSettings
from mrg.core.modeling.retrieval import is_history
from mrg.core.registry.events import Events
from mrg.importing.to_manifest import import_data
from mrg.plugins.datasets import r2gen_cohorts
from mrg.plugins.datasets.mimic_cxr import MimicCxr
from mrg.plugins.datasets.mimic_tables import FINDINGS
from mrg.scoring.targets import Target
from mrg.sdk import MrgError, State

REPORT = "   FINAL REPORT\n INDICATION:  ___ with cough.\n \n FINDINGS:  Clear\n lungs.\n \n IMPRESSION:  Normal.\n"
# Study ids do not follow time: patient 10000001's order is 54, 52, 55, 51, 53, then the lateral 56.
VISITS = [
    (10000001, 51, "PA", 21800506, "100000.0"),
    (10000001, 51, "LL", 21800506, "100000.0"),
    (10000001, 52, "AP", 21800506, "3.5"),
    (10000001, 53, "AP", 21810101, "0"),
    (10000001, 54, "AP", 21790101, "0"),
    (10000001, 55, "AP", 21800506, "80556.875"),
    (10000001, 56, "LATERAL", 21820101, "0"),
    (11000002, 61, "AP", 21500101, "0"),
    (11000002, 62, "AP", 21500102, "0"),
    (11000003, 71, "", 21500101, "0"),
]


@pytest.fixture
def root(write, tmp_path):
    tables = {
        "metadata": ["dicom_id,subject_id,study_id,ViewPosition,StudyDate,StudyTime"],
        "split": ["dicom_id,study_id,subject_id,split"],
        "chexpert": [",".join(["subject_id,study_id", *FINDINGS]), "10000001,51,,-1.0,1.0,0.0" + "," * 10],
    }
    for number, (patient, study, view, day, clock) in enumerate(VISITS):
        tables["metadata"].append(f"d{number},{patient},{study},{view},{day},{clock}")
        tables["split"].append(f"d{number},{study},{patient},{'validate' if patient == 10000001 else 'train'}")
        write(f"files/p{str(patient)[:2]}/p{patient}/s{study}.txt", REPORT)
    for kind, lines in tables.items():
        (tmp_path / f"mimic-cxr-2.0.0-{kind}.csv.gz").write_bytes(gzip.compress("\n".join(lines).encode()))
    return tmp_path


def test_a_study(root):
    assert MimicCxr.recognises(root)
    studies = {study.id: study for study in MimicCxr().read(root).studies}
    study = studies["51"]
    assert study.images == tuple(root / f"files/p10/p10000001/s51/d{n}.jpg" for n in (0, 1))
    assert (study.patient, study.views, study.split) == ("10000001", ("frontal", "lateral"), "val")
    assert (study.findings, study.impression, study.indication) == ("Clear lungs.", "Normal.", "___ with cough.")
    assert study.labels == dict(zip(FINDINGS[1:4], (State.UNCERTAIN, State.POSITIVE, State.NEGATIVE), strict=True))
    assert studies["55"].time == datetime(2180, 5, 6, 8, 5, 56, 875000)
    assert studies["52"].time == datetime(2180, 5, 6, 0, 0, 3, 500000)


@pytest.mark.parametrize(("target", "expected"), [("auto", "Clear lungs."), ("impression", "Normal.")])
def test_an_addendum_joins_the_target(root, write, target, expected):
    write("files/p10/p10000001/s51.txt", f"{REPORT} \n ADDENDUM:\n IMPRESSION:  Small <b>nodule</b>.\n")
    studies = {study.id: study for study in load_data(root, DataSettings(target=target), images=False).studies}
    assert (studies["51"].report, studies["52"].report) == (f"{expected} Small nodule.", expected)


@pytest.mark.parametrize(
    ("cohort", "expected"),
    [
        ("multi-visit", {"52": False, "55": False, "51": False, "53": True}),
        ("latest-two", {"51": False, "53": True, "61": False, "62": True}),
    ],
)
def test_cohorts_score_only_the_latest_study(root, cohort, expected):
    data = MimicCxr(cohort=cohort).read(root)
    assert {study.id: study.scored for study in data.studies} == expected
    assert sorted(item.id for item in data.studies + data.excluded) == sorted({str(visit[1]) for visit in VISITS})


def test_a_cohort_counts_only_studies_with_the_target(root, write):
    write("files/p10/p10000001/s53.txt", " IMPRESSION: Normal.")
    for needs, latest in ("findings", "51"), ("impression", "53"):
        data = MimicCxr(cohort="multi-visit", cohort_needs=needs).read(root)
        assert [study.id for study in data.studies if study.scored] == [latest]


def test_reports_elsewhere_or_zipped(root, reasons):
    (root / "files/p11/p11000003/s71.txt").unlink()
    expected = MimicCxr().read(root)
    assert reasons(expected) == {"no report file": 1}
    (root / "texts").mkdir()
    (root / "files").rename(root / "texts/files")
    assert MimicCxr(reports=Path("texts")).read(root) == expected
    shutil.make_archive(root / "mimic-cxr-reports", "zip", root / "texts")
    assert MimicCxr().read(root) == expected


def test_without_any_reports_the_studies_stay_for_drafting(root):
    shutil.rmtree(root / "files")
    data = MimicCxr().read(root)
    assert len(data.studies) == 9
    assert "separate MIMIC-CXR release" in data.problems[-1].message


def test_labels_can_be_done_without(root):
    (root / "mimic-cxr-2.0.0-chexpert.csv.gz").unlink()
    with pytest.raises(MrgError, match=r"lacks mimic-cxr-2\.0\.0-chexpert.*labels to none"):
        MimicCxr().read(root)
    assert MimicCxr(labels="none").read(root).label_names == ()


@pytest.mark.parametrize(
    ("kind", "old", "new", "message"),
    [
        ("metadata", "80556.875", "87556", "row 7: StudyDate '21800506' and StudyTime '87556'"),
        ("metadata", "d1,10000001", "d1,10000009", "row 3: Study 51 belongs to another patient"),
        ("split", "d1,51,10000001,validate", "d1,51,10000001,test", "row 3: Study 51 is in test"),
        ("chexpert", "-1.0", "2", "row 2: '2' is not a label"),
    ],
)
def test_bad_cells_name_their_row(root, fault, kind, old, new, message):
    file = root / f"mimic-cxr-2.0.0-{kind}.csv.gz"
    file.write_bytes(gzip.compress(gzip.decompress(file.read_bytes()).replace(old.encode(), new.encode())))
    study = "55" if "row 7" in message else "51"
    assert fault(MimicCxr().read(root)).startswith(f"{study} | {file.name} {message}")


@pytest.mark.parametrize(
    ("column", "ending"), [("ViewCodeSequence_CodeMeaning", "csv"), ("View Code Sequence Code Meaning", "CSV")]
)
def test_a_blank_view_position_is_taken_from_the_view_code(root, write, column, ending):
    (root / "mimic-cxr-2.0.0-metadata.csv.gz").unlink()
    views = [",postero-anterior", ",left lateral", ",Erect", "LL,antero-posterior"]
    rows = [f"d{number},10000001,51,21800506,０．５,{view}" for number, view in enumerate(views)]
    header = f"dicom_id,subject_id,study_id,StudyDate,StudyTime,ViewPosition,{column}"
    write(f"mimic-cxr-2.0.0-metadata.{ending}", "\n".join([header, *rows]))
    write("files/p10/p10000001/s51.txt", " COMPARISON:  None.\n \n Clear.\n")
    (study,) = MimicCxr(last_paragraph=True).read(root).studies
    assert (study.views, study.findings) == (("frontal", "lateral", "", "lateral"), "Clear.")


R2GEN = DataSettings(options={"cohort": "r2gen"})
UNPUBLISHED = "MIMIC-CXR, R2Gen's rules, 3/7/0 images"


def test_r2gen_s_cohort_is_by_image_with_the_official_findings(root, write):
    write("files/p10/p10000001/s51.txt", f"{REPORT} \n ADDENDUM:  Nodule.\n")
    write("files/p10/p10000001/s52.txt", "\n IMPRESSION:  Normal.\n")
    write("files/p10/p10000001/s53.txt", "\n CHEST, TWO VIEWS:\n HISTORY:  Cough.\n")
    data = load_data(root, R2GEN, images=False)
    studies = {study.id: study for study in data.studies}
    assert list(studies) == ["d0", "d1", *(f"d{n}" for n in range(3, 10))]
    assert [item.id for item in data.excluded] == ["d2"]
    assert [studies[key].views for key in ("d0", "d1", "d9")] == [("frontal",), ("lateral",), ()]
    study = studies["d1"]
    assert study.images == (root / "files/p10/p10000001/s51/d1.jpg",)
    assert (study.report, study.impression, study.indication) == ("Clear lungs.", "", "___ with cough.")
    assert (studies["d3"].report, studies["d3"].indication) == ("HISTORY: Cough.", "")
    assert data.cohort == "MIMIC-CXR, R2Gen's rules, 3/6/0 images"
    assert "give 3/6/0" in data.problems[0].message and "has 270,790/2,130/3,858" in data.problems[0].message


def test_an_image_is_never_the_prior_of_its_own_study(root):
    samples = [Sample(study, ()) for study in load_data(root, R2GEN, images=False).studies]
    assert [prior.study.id for prior in samples if is_history(prior, samples[1])] == ["d2", "d4", "d5"]
    assert not is_history(samples[1], samples[0])


def test_only_the_whole_published_cohort_has_its_name(root, monkeypatch):
    monkeypatch.setattr(r2gen_cohorts, "MIMIC_SIZES", (3, 7, 0))
    data = load_data(root, R2GEN, images=False)
    assert data.cohort == "MIMIC-CXR, R2Gen's cohort" and not [p for p in data.problems if "R2Gen" in p.message]
    frontal = load_data(root, R2GEN.model_copy(update={"views": ["frontal"]}))
    assert frontal.cohort == "MIMIC-CXR, R2Gen's cohort; 2 left out (no frontal view)"


def test_r2gen_s_cohort_refuses_what_it_cannot_be(root):
    for target in "impression", "both":
        with pytest.raises(MrgError, match="no study has impression"):
            load_data(root, R2GEN.model_copy(update={"target": target}))
    with pytest.raises(MrgError, match="Leave the option 'last_paragraph' out"):
        MimicCxr(cohort="r2gen", last_paragraph=True)
    shutil.rmtree(root / "files")
    with pytest.raises(MrgError, match="is chosen by the reports"):
        MimicCxr(cohort="r2gen").read(root)


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({}, "all studies, mrg's sections"),
        ({"cohort": "latest-two", "cohort_needs": "impression"}, "latest-two patients with impression, mrg's sections"),
        (
            {"cohort": "multi-visit", "last_paragraph": True},
            "multi-visit patients with findings, mrg's sections and last paragraphs",
        ),
    ],
)
def test_every_cohort_is_named(root, options, name):
    assert load_data(root, DataSettings(options=options), images=False).cohort == f"MIMIC-CXR, {name}"


def test_an_imported_manifest_keeps_the_cohort_until_it_is_edited(root, write):
    write("files/p10/p10000001/s51.txt", "\n FINDINGS:  Clear.  IMPRESSION:  Normal.\n")
    write("files/p10/p10000001/s52.txt", "\n PORTABLE CHEST:  ___.\n")
    import_data(root, out := root / "imported.csv", R2GEN, Events())
    data = load_data(out, DataSettings(), images=False)
    assert data.cohort == UNPUBLISHED
    assert [study.report for study in data.studies[1:3]] == ["Clear. IMPRESSION: Normal.", "___."]
    assert Target.of(data.studies, "auto").text(data.studies[0].report) == "Clear. IMPRESSION: Normal."
    assert Target.of(data.studies, "auto").text("A draft.\nIMPRESSION: Normal.") == "A draft."
    problems = check_data(data, Events(), images=False).problems
    assert [(problem.study, problem.kind, problem.error) for problem in problems] == [("d2", "empty report", False)]
    out.write_bytes(b"".join(out.read_bytes().splitlines(keepends=True)[:-1]))
    assert load_data(out, DataSettings(), images=False).cohort == f"{UNPUBLISHED}; edited from 10 to 9 studies"
