import shutil
import tarfile

import pytest

from mrg.plugins.datasets.open_i import OpenI
from mrg.plugins.datasets.open_i_kaggle import OpenIKaggle
from mrg.plugins.datasets.r2gen import R2Gen
from mrg.sdk import MrgError

REPORT = """<?xml version="1.0" encoding="utf-8"?><eCitation><uId id="CXR9001"/><Abstract>
<AbstractText Label="INDICATION">Cough</AbstractText><AbstractText Label="FINDINGS">Clear &amp; dry.</AbstractText>
<AbstractText Label="IMPRESSION"/></Abstract>
<parentImage id="CXR9001_IM-0007-2001"/><parentImage id="CXR9001_IM-0007-1001"/></eCitation>"""
IMAGES = ["CXR9001_IM-0007-2001.png", "CXR9001_IM-0007-1001.png"]


@pytest.fixture
def nlm(write, tmp_path):
    write("ecgen-radiology/9001.xml", REPORT)
    write("ecgen-radiology/9002.xml", '<eCitation><uId id="CXR9002"/></eCitation>')
    for image in IMAGES:
        write(f"NLMCXR_png/{image}", "picture")
    return tmp_path


@pytest.mark.parametrize("form", ["folders", "packed", "loose images"])
def test_nlm_in_each_form(nlm, reasons, form):
    if form == "packed":
        with tarfile.open(nlm / "NLMCXR_reports.tgz", "w:gz") as archive:
            archive.add(nlm / "ecgen-radiology", "ecgen-radiology")
        with tarfile.open(nlm / "NLMCXR_png.tgz", "w:gz") as archive:
            archive.add(nlm / "NLMCXR_png", ".")
        shutil.rmtree(nlm / "ecgen-radiology")
    if form == "loose images":
        shutil.copytree(nlm / "NLMCXR_png", nlm, dirs_exist_ok=True)
    if form != "folders":
        shutil.rmtree(nlm / "NLMCXR_png")
    assert OpenI.recognises(nlm)
    data = OpenI().read(nlm)
    [study] = data.studies
    assert (study.id, study.findings, study.indication) == ("CXR9001_IM-0007", "Clear & dry.", "Cough")
    assert [image.name for image in study.images if image.is_file()] == IMAGES
    assert reasons(data) == {"the report lists no images": 1}


def test_a_broken_report_is_an_error_that_names_its_file(nlm, write):
    write("ecgen-radiology/9003.xml", REPORT[:100])
    data = OpenI().read(nlm)
    assert [(problem.origin, problem.error) for problem in data.problems] == [("9003.xml", True)]
    assert len(data.studies) == 1


def test_kaggle(write, tmp_path, reasons):
    write("indiana_reports.csv", "uid,indication,findings,impression\n9001.0,#NAME?,Clear.,Normal.\n9002,,,\n")
    with pytest.raises(MrgError, match=r"indiana_projections\.csv is missing"):
        OpenIKaggle().read(tmp_path)
    rows = "9001,9001_IM-0007-2001.dcm.png,Lateral\n9001,9001_IM-0007-1001.dcm.png,Frontal\n9003,x.png,Frontal\n"
    write("indiana_projections.csv", "uid,filename,projection\n" + rows)
    data = OpenIKaggle().read(tmp_path)
    [study] = data.studies
    assert (study.id, study.views, study.indication) == ("CXR9001_IM-0007", ("lateral", "frontal"), "")
    assert study.images[1] == tmp_path / "images/images_normalized/9001_IM-0007-1001.dcm.png"
    assert [problem.error for problem in data.problems] == [False]
    assert reasons(data) == {"the report lists no images": 1, "images without a report": 1}


@pytest.fixture(scope="module")
def real(real_data):
    root = real_data / "open-i"
    layouts = (
        OpenI(keep_without_images=True).read(root),
        OpenIKaggle().read(root / "kaggle"),
        R2Gen().read(root / "r2gen"),
    )
    return [{study.id: study for study in data.studies} for data in layouts]


def test_real_counts(real):
    nlm, kaggle, r2gen = (list(studies.values()) for studies in real)
    assert (len(nlm), sum(bool(s.images) for s in nlm), sum(len(s.images) for s in nlm)) == (3955, 3851, 7470)
    filled = [sum(bool(getattr(s, section)) for s in nlm) for section in ("indication", "findings", "impression")]
    assert filled == [3865, 3425, 3921]
    assert (len(kaggle), sum(len(s.images) for s in kaggle)) == (3851, 7466)
    assert [sum(s.split == split for s in r2gen) for split in ("train", "val", "test")] == [2069, 296, 590]


def test_real_layouts_agree_on_ids_and_text(real):
    nlm, kaggle, r2gen = real
    assert set(r2gen) < set(kaggle) == {key for key, study in nlm.items() if study.images}
    assert all(study.findings == nlm[key].findings for key, study in r2gen.items())
    assert all((s.findings, s.impression) == (nlm[key].findings, nlm[key].impression) for key, s in kaggle.items())
    # Kaggle's copy lost three indications to a spreadsheet.
    assert [s.indication for key, s in kaggle.items() if s.indication != nlm[key].indication] == [""] * 3


@pytest.mark.parametrize("table", ["indiana_projections.csv", "indiana_reports.csv"])
def test_a_kaggle_row_without_a_uid_is_an_error_of_that_row(write, tmp_path, fault, table):
    tables = {
        "indiana_projections.csv": "uid,filename,projection\n9001,9001_IM-0007-1001.dcm.png,Frontal\n",
        "indiana_reports.csv": "uid,indication,findings,impression\n9001,,Clear.,\n",
    }
    for name, text in tables.items():
        write(name, text + text.splitlines()[1].replace("9001,", "Total,") * (name == table))
    assert f"{table} row 3: uid is 'Total'" in fault(OpenIKaggle().read(tmp_path))
