"""Boxes in a manifest's columns, and in a table beside it."""

import pytest

from mrg import MrgError
from mrg.core.data.layouts import read_layout
from mrg.core.data.loading import load_data
from mrg.core.data.settings import DataSettings
from mrg.importing.manifest_writer import write_manifest
from tests.support import write_rows

EDGES = (0.1, 0.2, 0.35, 0.4)
TABLE = "study_id,finding,left,top,right,bottom,image,frame\n"


def read(folder, cell="", table=None, images="a.png"):
    write_rows(folder / "studies.csv", [{"study_id": "7", "images": images, "report": "x", "Box: Mass": cell}])
    if table:
        (folder / "boxes.csv").write_text(table)
    return read_layout(folder / "studies.csv", DataSettings(options={"boxes": "boxes.csv"} if table else {}))


def boxes(data):
    assert not [problem for problem in data.problems if problem.error]
    return [(box.finding, box.image.name, box.frame, box.edges) for box in data.studies[0].boxes]


@pytest.mark.parametrize(
    "cell",
    ["0.1 0.2 0.35 0.4", ".1,.2,.35,.4", "[0.1, 0.2, 0.35, 0.4]", "0,1 0,2 0,35 0,4", "０.１　0.2 3.5e-1 0.4;"],
)
def test_a_cell_is_read_as_people_type_it(tmp_path, cell):
    assert boxes(read(tmp_path, cell)) == [("Mass", "a.png", None, EDGES)]


def test_a_cell_is_divided_among_the_images_and_survives_an_import(tmp_path):
    data = read(tmp_path, "| 0.1 0.2 0.35 0.4 @3; -0.001 0 1.004 1 @1", images="a.png|b.dcm")
    assert boxes(data) == [("Mass", "b.dcm", 2, EDGES), ("Mass", "b.dcm", 0, (0, 0, 1, 1))]
    write_manifest(tmp_path / "again.csv", data)
    assert read_layout(tmp_path / "again.csv", DataSettings()).studies[0].boxes == data.studies[0].boxes


@pytest.mark.parametrize(
    ("cell", "images", "cause"),
    [
        ("10 20 35 40", "a.png", "Divide pixels"),
        ("0.5 0.5 0.1 0.1", "a.png", "not a width and a height"),
        ("0.1 0.2 0.3", "a.png", "four numbers"),
        ("nan 0 1 1", "a.png", "fractions"),
        ("0 0 1 1 @0", "a.png", "counted from 1"),
        ("0 0 1 1", "a.png|b.png", "Give one for each"),
    ],
)
def test_a_doubtful_cell_is_an_error_of_its_row(tmp_path, cell, images, cause):
    (problem,) = read(tmp_path, cell, images=images).problems
    assert problem.error and cause in problem.message and problem.origin == "studies.csv row 2"


def test_a_table_names_the_image_and_passes_over_normal_rows_and_other_studies(tmp_path):
    rows = "7.0,Nodule,0.1,0.2,0.35,0.4,y/a.png,2.0\n7,No finding,,,,,,\n8,Mass,0,0,1,1,,\n"
    data = read(tmp_path, table=TABLE + rows, images="x/a.png|y/a.png")
    assert boxes(data) == [("Nodule", "a.png", 1, EDGES)] and data.studies[0].boxes[0].image.parent.name == "y"
    assert "such as '8': 1" in data.problems[0].message


@pytest.mark.parametrize(("image", "cause"), [("", "names no image"), ("a.png", "fits 2"), ("c.png", "fits none")])
def test_a_table_never_guesses_the_image(tmp_path, image, cause):
    (problem,) = read(tmp_path, table=f"{TABLE}7,Mass,0,0,1,1,{image},\n", images="x/a.png|y/a.png").problems
    assert problem.error and cause in problem.message and problem.origin == "boxes.csv row 2"


@pytest.mark.parametrize(
    ("table", "cause"),
    [("study_id,finding,x,y,w,h\n7,Mass,0,0,1,1\n", "no column left"), (f"{TABLE}8,Mass,0,0,1,1,,\n", "no box of any")],
)
def test_a_table_that_does_not_fit_is_refused(tmp_path, table, cause):
    with pytest.raises(MrgError, match=cause):
        read(tmp_path, table=table)


def test_a_box_in_a_series_must_name_its_file(tmp_path):
    (tmp_path / "series").mkdir()
    (tmp_path / "series/2.dcm").touch()
    for given in ({"cell": "0 0 1 1 @2"}, {"table": f"{TABLE}7,Mass,0,0,1,1,,2\n"}):
        (problem,) = read(tmp_path, images="series", **given).problems
        assert problem.error and "on the folder 'series'" in problem.message
    assert boxes(read(tmp_path, table=f"{TABLE}7,Mass,0,0,1,1,2.dcm,\n", images="series"))[0][1] == "2.dcm"


def test_the_table_beside_studies_csv_is_read_only_for_it_and_only_if_boxes_are_wanted(phantom, tmp_path):
    def count(path, **wanted):
        return sum(len(study.boxes) for study in load_data(path, DataSettings(), images=False, **wanted).studies)

    (tmp_path / "other.csv").write_bytes(phantom.read_bytes())
    (tmp_path / "boxes.csv").write_bytes(table := phantom.with_name("boxes.csv").read_bytes())
    assert count(phantom, boxes=True) == count(phantom.parent, boxes=True) == len(table.splitlines()) - 1 > 20
    assert count(phantom) == count(tmp_path / "other.csv", boxes=True) == 0
