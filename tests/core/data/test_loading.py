from collections import Counter

import pytest
from pydicom import dcmread, examples

from mrg.core.contracts.dataset import Data, Dataset
from mrg.core.contracts.study import Study
from mrg.core.data.loading import load_data
from mrg.core.data.settings import DataSettings
from mrg.core.data.splits import split_by_patient
from mrg.core.errors import MrgError
from mrg.core.registry.discovery import Plugin, installed

SECTIONS = "study_id,images,views,findings,impression\n1,a,PA,F1.,I1.\n2,b,LL,F2.,\n3,c,PA,,I3.\n"


class Toy(Dataset):
    def __init__(self, *, count: int = 2):
        self.count = count

    @classmethod
    def recognises(cls, path):
        return (path / "toy").exists()

    def read(self, path):
        return Data([Study(str(n), str(n), (path / "toy",), report="Clear." * n) for n in range(self.count)])


@pytest.fixture
def offer(monkeypatch, tmp_path):
    """Make these the only layouts, and `tmp_path` a folder in the toy layout."""

    def offer(**targets):
        plugins = [Plugin("dataset", name, f"{__name__}:{to}", "", "tests", "1") for name, to in targets.items()]
        monkeypatch.setattr(installed(), "plugins", plugins)
        (tmp_path / "toy").touch()

    return offer


@pytest.fixture
def load(tmp_path):
    def load(text, reports=True, images=True, **settings):
        (tmp_path / "m.csv").write_text(text)
        return load_data(tmp_path / "m.csv", DataSettings(**settings), reports=reports, images=images)

    return load


@pytest.mark.parametrize(
    ("target", "reports", "excluded"),
    [
        ("auto", ["F1.", "F2."], {"no findings section": 1}),
        ("impression", ["I1.", "I3."], {"no impression section": 1}),
        ("both", ["F1. I1."], {"no findings section": 1, "no impression section": 1}),
    ],
)
def test_targets(load, target, reports, excluded):
    data = load(SECTIONS, target=target)
    assert [study.report for study in data.studies] == reports
    assert data.excluded_counts() == excluded


def test_drafting_keeps_studies_without_text(load):
    assert [study.report for study in load(SECTIONS, reports=False, target="both").studies] == ["F1. I1.", "F2.", "I3."]


def test_impressions_alone_are_the_target(load):
    assert load("study_id,impression\n1,Clear.\n").studies[0].report == "Clear."


def test_an_empty_report_in_a_manifest_is_left_for_the_check(load):
    assert len(load("study_id,report\n1,Clear.\n2,\n").studies) == 2


def test_views(load):
    assert load(SECTIONS, views=["frontal"]).excluded_counts()["no frontal view"] == 1
    assert "no frontal view" not in load(SECTIONS, images=False, views=["frontal"]).excluded_counts()


def test_asking_for_what_no_study_has(load):
    with pytest.raises(MrgError, match="no study has findings"):
        load("study_id,report\n1,Clear.\n", target="findings")
    with pytest.raises(MrgError, match="The data has: frontal, lateral"):
        load(SECTIONS, views=["frontl"])


def test_the_split_is_by_patient_seeded_and_free_of_order():
    studies = [Study(str(n), str(n // 3)) for n in range(300)]
    split = split_by_patient(studies, 0)
    assert Counter(study.split for study in split) == {"train": 210, "val": 30, "test": 60}
    assert len({(study.patient, study.split) for study in split}) == 100
    assert split_by_patient(studies[::-1], 0) == split[::-1]
    assert split_by_patient(studies, 1) != split
    assert {study.split for study in split_by_patient(studies[:9], 0)} == {"train", "val", "test"}


def test_the_split_does_not_depend_on_what_is_excluded(load):
    text = "study_id,findings,impression\n" + "".join(f"{n},{'F.' * (n % 2)},I.\n" for n in range(40))
    some, every = ({(s.id, s.split) for s in load(text, reports=needed).studies} for needed in (True, False))
    assert some < every


def test_a_plugin_is_recognised_past_a_broken_one(tmp_path, offer):
    offer(broken="Absent", toy="Toy")
    (tmp_path / "predictions.csv").write_text("study_id,report\n1,Clear.\n")
    data = load_data(tmp_path, DataSettings(options={"count": 4}))
    assert (data.layout, len(data.studies), data.excluded_counts()) == ("toy", 3, {"no report": 1})
    assert [(problem.error, "'broken'" in problem.message) for problem in data.problems] == [(False, True)]


def test_two_fitting_layouts_need_a_choice(tmp_path, offer):
    offer(toy="Toy", twin="Toy")
    with pytest.raises(MrgError, match="toy, twin"):
        load_data(tmp_path, DataSettings())
    assert load_data(tmp_path, DataSettings(layout="twin")).layout == "twin"


def test_finding_the_manifest_in_a_folder(tmp_path):
    with pytest.raises(MrgError, match="does not exist"):
        load_data(tmp_path / "absent", DataSettings())
    with pytest.raises(MrgError, match="no known layout"):
        load_data(tmp_path, DataSettings())
    (tmp_path / "notes.csv").write_text("who,what\na,b\n")
    (tmp_path / "a.csv").write_text(SECTIONS)
    assert load_data(tmp_path, DataSettings()).studies[0].origin == "a.csv row 2"
    (tmp_path / "b.csv").write_text(SECTIONS)
    with pytest.raises(MrgError, match=r"a\.csv, b\.csv"):
        load_data(tmp_path, DataSettings())
    (tmp_path / "studies.csv").write_text(SECTIONS)
    assert load_data(tmp_path, DataSettings()).studies[0].origin == "studies.csv row 2"


def test_a_dicom_file_states_the_view_that_the_table_leaves_blank(tmp_path):
    for view in ("LL", "PA", ""):
        file = dcmread(examples.get_path("ct"))
        file.ViewPosition = view
        file.save_as(tmp_path / f"{view}.dcm")
    rows = ["1,LL.dcm|PA.dcm,", "2,LL.dcm,", "3,LL.dcm|PA.dcm,AP|", "4,.dcm,", "5,lost.dcm|LL.dcm,"]
    (tmp_path / "a.csv").write_text("study_id,images,views,report\n" + "".join(f"{row},Clear.\n" for row in rows))
    data = load_data(tmp_path / "a.csv", DataSettings(views=["frontal"]))
    assert {study.id: study.views for study in data.studies} == {
        "1": ("lateral", "frontal"),
        "3": ("frontal", "frontal"),
        "4": (),
        "5": ("", "lateral"),
    }
    assert data.excluded_counts() == {"no frontal view": 1}
