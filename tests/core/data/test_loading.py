import pytest
from pydicom import dcmread, examples

from mrg.core.data.loading import load_data
from mrg.core.data.settings import DataSettings
from mrg.core.errors import MrgError

SECTIONS = "study_id,images,views,findings,impression\n1,a,PA,F1.,I1.\n2,b,LL,F2.,\n3,c,PA,,I3.\n"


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


def test_the_split_does_not_depend_on_what_is_excluded(load):
    text = "study_id,findings,impression\n" + "".join(f"{n},{'F.' * (n % 2)},I.\n" for n in range(40))
    some, every = ({(s.id, s.split) for s in load(text, reports=needed).studies} for needed in (True, False))
    assert some < every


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
