from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrg.core.contracts.study import State, Study
from mrg.core.data.layouts import read_layout
from mrg.core.data.manifest import COLUMNS
from mrg.core.data.settings import DataSettings
from mrg.core.errors import MrgError

CLEAN = """study_id,patient_id,time,split,images,views,report,label:Edema
007,12,2021-03-04,val,x/a.png|x/b.png,PA|LL,Clear.,1
8,13,2021-11-25,train,x/c.png,AP Supine,Opacity.,-1
"""


def read_manifest(path, columns=None, **options):
    return read_layout(path, DataSettings(layout="manifest", columns=columns or {}, options=options))


@pytest.fixture
def read(tmp_path):
    def read(text, *arguments, **options):
        (tmp_path / "m.csv").write_text(text, encoding="utf-8")
        return read_manifest(tmp_path / "m.csv", *arguments, **options)

    return read


def studies_of(data):
    return [replace(study, origin="") for study in data.studies]


def test_a_clean_manifest(read, tmp_path):
    data = read(CLEAN)
    assert data.studies[0] == Study(
        id="007",
        patient="12",
        images=(tmp_path / "x/a.png", tmp_path / "x/b.png"),
        views=("frontal", "lateral"),
        report="Clear.",
        time=date(2021, 3, 4),
        split="val",
        labels={"Edema": State.POSITIVE},
        origin="m.csv row 2",
    )
    assert (data.label_names, data.problems, data.synthetic) == (("Edema",), [], False)


def test_a_row_for_each_image_and_other_spellings_give_the_same_studies(read):
    messy = read(r"""Study ID;Patient ID;Time;Split;Image;View;Report;Label:Edema;Ward
007;12.0;04.03.2021;Validation;x\a.png;pa;Clear.;1,0;A
8;13.0;25.11.2021;TRAIN;.\x\c.png;frontal;Opacity.;-1.0;B
007;;;validate;x\b.png;Lateral;;NaN;A
""")
    assert messy.problems == []
    assert studies_of(messy) == studies_of(read(CLEAN))


def test_own_column_names(read):
    names = {"study_id": "Accession No", "report": "Text", "label:edema": "Oedema"}
    data = read("Export\nAccession No,Text,report,Oedema\n1,Clear.,no,0\n", names)
    assert studies_of(data) == [Study("1", "1", report="Clear.", labels={"edema": State.NEGATIVE})]


def test_image_names_can_serve_as_ids(read, tmp_path):
    (study,) = read("image,report\na.png,Clear.\n", {"study_id": "image"}).studies
    assert (study.id, study.images) == ("a.png", (tmp_path / "a.png",))


@pytest.mark.parametrize(
    ("text", "columns", "cause"),
    [
        ("id,report\n1,a\n", {}, "--column study_id=NAME"),
        ("study_id,text\n1,a\n", {"reprot": "text"}, "Did you mean 'report'"),
        ("study_id,text\n1,a\n", {"report": "txet"}, "Did you mean 'text'"),
        ("study_id,report\n", {}, "no studies"),
    ],
)
def test_wrong_columns(read, text, columns, cause):
    with pytest.raises(MrgError, match=cause):
        read(text, columns)


def test_all_faulty_rows_are_reported_at_once(read):
    data = read("""study_id,split,images,views,report,label:a
1,train,a.png,,Clear.,2
2,holdout,b.png,,Clear.,
3,train,c.png|d.png,PA,Clear.,
,train,e.png,,Clear.,
1.23E+15,train,f.png,,Clear.,
4,train,g.png,,Clear.,
4,train,h.png,,Opacity.,
""")
    causes = {2: "label:a is '2'", 3: "'holdout'", 4: "but 1 view", 5: "is empty", 6: "rounded", 8: "another report"}
    assert [problem.origin for problem in data.problems] == [f"m.csv row {row}" for row in causes]
    for problem, cause in zip(data.problems, causes.values(), strict=True):
        assert problem.error and problem.study and cause in problem.message


def test_an_ambiguous_date_is_one_error_of_the_whole_file(read):
    text = "study_id,time\n1,03/04/2021\n2,05/06/2021\n"
    (problem,) = read(text).problems
    assert problem.error and problem.study is None and "dates=day-first" in problem.message
    assert read(text, dates="day-first").studies[0].time == date(2021, 4, 3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("study_id,images\n1,a.png\n1,a.png\n", "read once"),
        ("study_id,subject_id\n1,5\n", "--column patient_id=subject_id"),
        ("study_id,patient_id\n1,5\n2,\n", "without a patient_id"),
    ],
)
def test_warnings(read, text, cause):
    (problem,) = read(text).problems
    assert not problem.error and cause in problem.message


def test_studies_without_a_patient_join_nobody(read):
    data = read("study_id,patient_id\n1,2\n2,\n3,NA\n4,NA\n")
    assert len({study.patient for study in data.studies}) == 4


def test_ids_that_differ_after_the_point_stay_as_written(read):
    assert [study.id for study in read("study_id\n1.0\n1.1\n").studies] == ["1.0", "1.1"]


def read_or_refuse(folder, content):
    (folder / "any.csv").write_bytes(content)
    try:
        data = read_manifest(folder / "any.csv")
    except MrgError as error:
        assert "any.csv" in str(error)
    else:
        assert data.studies or data.problems
        assert len({study.id for study in data.studies}) == len(data.studies)
        assert all(len(study.views) in (0, len(study.images)) for study in data.studies)


CELLS = st.one_of(
    st.sampled_from(["", "1", "1.0", "-1", "val", "a|b", "|", "PA|", "NaN", "3/4/21", "0001-01-01T00:00+05:00", '"']),
    st.text("0123456789/.:-+ TZe,", max_size=20),
    st.text(max_size=6),
)


@given(
    st.lists(st.sampled_from([*COLUMNS[1:], "label:a", "", "other"]), unique=True, max_size=6),
    st.lists(st.lists(CELLS, max_size=6), max_size=5),
    st.sampled_from(",;\t"),
)
def test_any_table_gives_studies_or_a_clear_error(tmp_path_factory, columns, rows, mark):
    lines = [["study_id", *columns], *(row[: len(columns) + 1] for row in rows)]
    read_or_refuse(tmp_path_factory.getbasetemp(), "\n".join(map(mark.join, lines)).encode())


@given(
    st.sampled_from([b"", CLEAN.encode(), CLEAN.encode("utf-16"), b'{"study_id": 1, "images": ["a"]}', b"\x1f\x8b"]),
    st.integers(0, 200),
    st.binary(max_size=12),
)
def test_any_damage_gives_studies_or_a_clear_error(tmp_path_factory, content, place, damage):
    read_or_refuse(tmp_path_factory.getbasetemp(), content[:place] + damage + content[place:])


@pytest.mark.parametrize(
    ("name", "ours"),
    [("SubjectID", "patient_id"), ("Patient No.", "patient_id"), ("PatID", "patient_id"), ("StudyDate", "time")],
)
def test_a_lookalike_is_noticed_in_any_spelling_and_its_remedy_works(read, name, ours):
    text = f"study_id,{name},Patient Age\n1,5,60\n"
    (problem,) = read(text).problems
    assert read(text, {ours: problem.message.partition(f"--column {ours}=")[2][:-1]}).problems == []


def test_what_programs_write_for_a_gap_is_no_text(read):
    data = read("study_id,report,findings,impression,indication\n1,NA,NaN,NULL,None\n1,,Clear.,,NA\n")
    assert studies_of(data) == [Study("1", "1", findings="Clear.", indication="None")]
    assert data.problems == []


@pytest.mark.parametrize("gap", ["NA", "NULL", "nan"])
def test_rows_whose_id_marks_a_gap_are_not_joined(read, gap):
    data = read(f"study_id,images\n{gap},a.png\n{gap},b.png\n")
    assert [len(study.images) for study in data.studies] == [1]
    assert [(p.origin, "marks a gap" in p.message) for p in data.problems if p.error] == [("m.csv row 3", True)]
