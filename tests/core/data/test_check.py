import numpy as np
import pytest
from PIL import Image

from mrg.core.contracts.dataset import Problem
from mrg.core.data import image_inspection
from mrg.core.data.check import check_data, usable
from mrg.core.data.loading import load_data
from mrg.core.data.settings import DataSettings
from mrg.core.errors import MrgError
from mrg.core.registry.events import Events, listens
from mrg.importing.data_summary import summarise

GOOD = """study_id,patient_id,time,split,images,views,report,label:mass
a,1,1,train,0.png|1.png,PA|LL,The lungs are clear.,0
b,1,2,train,2.png,PA,A mass.,1
c,2,,test,3.png,,the lungs are CLEAR,
d,3,,test,4.png,PA,双肺清晰。,-1
"""
BAD = f"""{GOOD}e,4,,train,absent.png,,Clear.,
f,5,,train,5.png,,,
g,2,,train,6.png,,Clear.,
h,6,,val,copy-of-4.tif,,Clear.,
i,7,,,7.png,,Clear.,
j,8,,holdout,8.png,,Clear.,
k,9,,train,9.png,,{"a" * 20_001},
"""
CAUSES = ["does not exist", "report is empty", "patient '2'", "identical", "no split", "'holdout'", "limit"]


class Heard(list):
    @listens
    def message(self, text):
        self.append(text)

    __hash__ = object.__hash__


@pytest.fixture
def load(tmp_path):
    for number in range(10):
        Image.fromarray(np.random.default_rng(number).integers(0, 255, (8, 8), np.uint8)).save(
            tmp_path / f"{number}.png"
        )
    with Image.open(tmp_path / "4.png") as image:
        image.save(tmp_path / "copy-of-4.tif")

    def load(text):
        (tmp_path / "m.csv").write_text(text, encoding="utf-8")
        return load_data(tmp_path / "m.csv", DataSettings())

    return load


def test_the_description(load):
    assert summarise(check_data(load(GOOD), Events())) == {
        "studies": 4,
        "patients": 3,
        "images": 5,
        "synthetic": False,
        "cohort": "",
        "splits": {"train": 2, "val": 0, "test": 2},
        "unscored": 0,
        "excluded": {},
        "views": {"frontal": 3, "lateral": 1, "unknown": 1},
        "report_words": {"min": 2, "median": 4, "p95": 4, "max": 4},
        "labels": {"mass": {"positive": 1, "negative": 1, "uncertain": 1, "unmentioned": 1}},
        "history": {"0": 3, "1": 1},
        "test_reports_in_training": 0.5,
        "image_counts": {"read": 5, "colour": 0, "unread": 0},
        "problems": [],
    }


def test_every_error_is_listed_with_its_row(load):
    with pytest.raises(MrgError) as raised:
        usable(load(BAD), DataSettings(), Events())
    _, *lines, last = str(raised.value).splitlines()
    for row, (line, cause) in enumerate(zip(lines, CAUSES, strict=True), 6):
        assert f"m.csv row {row}: " in line and cause in line
    assert "--skip-bad" in last


def test_skipping_counts_bad_studies_and_keeps_the_test_set(load):
    data = usable(load(BAD), DataSettings(skip_bad=True), Events(heard := Heard()))
    assert [study.id for study in data.studies] == list("abcd")
    assert [study.id for study in sorted(data.excluded, key=lambda study: study.id)] == list("efghijk")
    assert "Excluded 7" in heard[1] and "patient in two splits (1)" in heard[1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("study_id,images,report\n1,absent.png,Clear.\n", "leaves none"),
        ("study_id,images,report,time\n1,0.png,Clear.,03/04/2021\n", "day-first"),
        ("study_id,file,report\n1,0.png,Clear.\n", "--column images=NAME"),
        ("study_id,images,text\n1,0.png,Clear.\n", "--column report=NAME"),
    ],
)
def test_what_skipping_cannot_mend(load, text, cause):
    with pytest.raises(MrgError, match=cause):
        usable(load(text), DataSettings(skip_bad=True), Events())


def test_a_job_is_checked_only_for_what_it_needs(load):
    def faulty(**needs):
        return "".join(error.study for error in check_data(load(BAD), Events(), **needs).errors)

    assert faulty(images=False) == "fgijk"
    assert faulty(reports=False) == "ejk"


def test_a_copy_within_a_split_is_a_warning(load):
    data = usable(load(f"{GOOD}e,4,,test,4.png,,Clear.,\n"), DataSettings(), Events(heard := Heard()))
    assert len(data.studies) == 5
    assert "row 6: The image 4.png is identical" in heard[-1]


def test_copies_that_our_own_split_parts_are_left_out(load):
    data = usable(load("study_id,images,report\n1,0.png,A.\n2,0.png,B.\n3,0.png,C.\n"), DataSettings(), Events())
    assert [study.split for study in data.studies] == ["test"]
    assert data.excluded_counts() == {"identical image in two splits": 2}


def test_dates_and_numbers_within_a_patient(load):
    (error,) = check_data(load(GOOD.replace("b,1,2", "b,1,2021-03-04")), Events()).errors
    assert error.study == "a" and "is a number" in error.message


def test_only_changed_images_are_decoded_again(load, tmp_path, monkeypatch):
    data = load(GOOD)
    check_data(data, Events())
    decoded, read = [], image_inspection.decode_image
    monkeypatch.setattr(
        image_inspection, "decode_image", lambda path, *_, **__: decoded.append(path.name) or read(path)
    )
    (tmp_path / "2.png").write_text("damaged")
    assert [error.study for error in check_data(data, Events()).errors] == ["b"]
    assert decoded == ["2.png"]


def test_an_unusable_cache_is_a_warning(load, tmp_path, monkeypatch):
    monkeypatch.setenv("MRG_CACHE", str(tmp_path / "0.png"))
    assert check_data(load(GOOD), Events(heard := Heard())).problems == []
    assert "not remembered" in heard[0]


def test_plugins_add_checks(load):
    class NoMasses:
        @listens
        def check_data(self, studies):
            return (Problem("No masses, please.", study.id) for study in studies if "mass" in study.report)

    with pytest.raises(MrgError, match="Study b: No masses"):
        usable(load(GOOD), DataSettings(), Events(NoMasses()))
    assert len(usable(load(GOOD), DataSettings(skip_bad=True), Events(NoMasses())).studies) == 3


@pytest.mark.parametrize(
    ("name", "splits"),
    [("studies", [505, 72, 143]), ("studies-zh", [505, 72, 143]), ("studies-published-split", [576, 72, 72])],
)
def test_real_manifests_need_no_skipping(real_data, name, splits):
    result = summarise(check_data(load_data(real_data / f"cov-ctr/{name}.csv", DataSettings()), Events()))
    assert list(result["splits"].values()) == splits
    # Adjacent slices of one scan cross its splits.
    assert 10 <= len(result["problems"]) <= 60
    assert all(each["level"] == "warning" and "near-duplicate" in each["message"] for each in result["problems"])


@pytest.mark.parametrize(("column", "warned"), [("patient_id", False), ("ward", True)])
def test_a_split_that_is_made_without_patient_ids_is_warned_of(tmp_path, column, warned):
    (tmp_path / "a.csv").write_text(f"study_id,{column},report\n" + "".join(f"s{n},p{n},Clear.\n" for n in range(9)))
    checked = check_data(load_data(tmp_path / "a.csv", DataSettings(), images=False), Events(), images=False)
    assert any("no patient_id" in problem.message for problem in checked.problems) == warned
    assert not checked.errors
