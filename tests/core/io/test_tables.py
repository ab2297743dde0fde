import csv
import gzip
from datetime import date, datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrg.core import limits
from mrg.core.errors import MrgError
from mrg.core.io.cells import tidy
from mrg.core.io.tables import read_table, write_table
from mrg.scoring.predictions import read_predictions

EXPECT = ["study_id", "report"]
ROWS = [{"study_id": "007", "report": "Clear; no mass, none."}, {"study_id": "8", "report": "One.\nTwo."}]
BODY = '007,"Clear; no mass, none."\n8,"One.\nTwo."\n'
CLEAN = f"study_id,report\n{BODY}"
SEMICOLONS = 'study_id;report\n007;"Clear; no mass, none."\n8;"One.\nTwo."\n'
FORMS = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "sep line": f"sep=;\n{SEMICOLONS}",
    "tabs": 'study_id\treport\n007\tClear; no mass, none.\n8\t"One.\nTwo."\n',
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "header spelling": f" Study-ID , REPORT\n{BODY}",
    "title": f"Chest films, 2021\nReport\n\n{CLEAN}",
    "empty rows": f"study_id,report\n\n,\n{BODY},\n\n",
    "repeated header": f"{CLEAN}study_id,report\n",
    "text formula": CLEAN.replace("007", '="007"'),
    "no-break spaces": CLEAN.replace(" ", "\xa0"),
    "json lines": '{"Study ID": "007", "report": "Clear; no mass, none."}\n\n'
    '{"report": "One.\\r\\nTwo.", "study_id": 8}',
}


def rows_of(path, expect=EXPECT):
    return [row for _, row in read_table(path, expect)]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("pack", [str.encode, lambda text: gzip.compress(text.encode("utf-16"))], ids=["plain", "gz"])
def test_every_form_gives_the_same_rows(tmp_path, form, pack):
    (tmp_path / "t.csv").write_bytes(pack(FORMS[form]))
    assert rows_of(tmp_path / "t.csv") == ROWS


def test_rows_are_numbered_as_a_spreadsheet_shows_them(tmp_path):
    (tmp_path / "t.csv").write_text('sep=,\nTitle\nstudy_id,report\n1,"a\nb"\n\n2,c\n')
    assert [number for number, _ in read_table(tmp_path / "t.csv", EXPECT)] == [3, 5]


def test_a_header_is_found_without_expected_names(tmp_path):
    (tmp_path / "t.csv").write_text("Export\n;Image Name;Label: Pleural Effusion;Note;Note\n0;a, b;1;x;y\n")
    assert rows_of(tmp_path / "t.csv", []) == [
        {"image_name": "a, b", "label:Pleural Effusion": "1", "note": "x", "note_5": "y"}
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("study_id,report\n1,Clear, no mass\n2,a\n3,b,c\n", r"(?s)row 2 has 3 cells.*row 4 has 3"),
        ("study_id,report,indication\n1,Normal, large effusion.,\n2,a,b\n", r"(?s)quotation marks.*row 2 has 4"),
        ("study_id,report,indication\n1,Clear.,cough\n2,Large left eff", r"(?s)cut short.*row 3 has 2"),
        ('study_id,report\n1,a\n2,"Clear\n3,b\n', "row 3: a quotation mark"),
        (f"study_id,report\n1,{'a' * 200_000}\n", "row 2: a cell passes the limit"),
        ("study_id,report,Report\n1,a,b\n", "two columns called 'report'"),
        ('{"study_id": 1, "report": "a", "report": "b"}', "two columns called 'report'"),
        ('{"study_id": 1}\n{"study_id": ', "line 2"),
        ('[{"study_id": 1}, 2]', "item 2: not an object"),
        ('[{"study_id": 1}', "neither a JSON list"),
        ("PK\x03\x04 cut short", "not a readable xlsx"),
    ],
    ids=lambda value: value[:30],
)
def test_broken_tables_name_the_cause(tmp_path, text, cause):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(MrgError, match=cause):
        rows_of(tmp_path / "t.csv")


def test_a_workbook_is_read_as_it_is_shown(tmp_path):
    rows = [["Export"], ["Study ID", "Time"], [7, date(2021, 3, 4)], [], [8.0, datetime(2021, 3, 4, 9, 30)]]
    book = workbook(tmp_path / "t.xlsx", notes=[["Read", "me"]], studies=rows)
    book["studies"]["A3"].number_format = "000"
    book.save(tmp_path / "t.xlsx")
    assert list(read_table(tmp_path / "t.xlsx", EXPECT)) == [
        (3, {"study_id": "007", "time": "2021-03-04"}),
        (5, {"study_id": "8", "time": "2021-03-04T09:30:00"}),
    ]


def test_two_sheets_of_studies_are_not_chosen_between(tmp_path):
    workbook(tmp_path / "t.xlsx", train=[EXPECT], test=[EXPECT])
    with pytest.raises(MrgError, match="'train' and 'test'"):
        read_table(tmp_path / "t.xlsx", EXPECT)


def test_a_workbook_has_a_size_limit(tmp_path, monkeypatch):
    workbook(tmp_path / "t.xlsx", studies=[EXPECT])
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 1000)
    with pytest.raises(MrgError, match="limit for a workbook"):
        read_table(tmp_path / "t.xlsx")


def test_written_text_is_no_formula(tmp_path):
    write_table(tmp_path / "t.csv", ["cell"], [["=1+1"], ["- No mass"], ["@home"], {"cell": "+ve"}, [-1]])
    cells = [cell for (cell,) in csv.reader((tmp_path / "t.csv").read_text().splitlines())]
    assert cells == ["cell", "'=1+1", "'- No mass", "'@home", "'+ve", "-1"]


@given(
    st.lists(st.text("'=+-@\",;\t\n 1a肺", max_size=8), min_size=1, max_size=4),
    st.sampled_from(["csv", "tsv", "jsonl"]),
)
def test_any_text_survives_writing_and_reading(tmp_path_factory, texts, ending):
    path = tmp_path_factory.getbasetemp() / f"written.{ending}"
    write_table(path, EXPECT, enumerate(texts))
    assert [row["report"] for row in rows_of(path)] == [tidy(text) for text in texts]


def test_a_prediction_without_a_report_key_is_no_empty_draft(tmp_path):
    (tmp_path / "p.jsonl").write_text('{"study_id": "a", "report": ""}\n{"study_id": "b", "text": "Clear."}\n')
    with pytest.raises(MrgError, match="line 2 has no 'report'"):
        read_predictions(tmp_path / "p.jsonl")


def test_predictions_keep_empty_drafts_and_lose_a_float_ending(tmp_path):
    (tmp_path / "p.csv").write_text("Study ID;Report;seconds\n007;Clear.;1\n8.0;;2\n")
    assert read_predictions(tmp_path / "p.csv") == {"007": "Clear.", "8": ""}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("study_id,report\n1,a\n1,a\n,b\n", r"(?s)row 3.*also in row 2.*row 4: study_id is empty"),
        ("id,report\n1,a\n", "needs the column study_id"),
        ("study_id,report\n", "no predictions"),
    ],
)
def test_bad_predictions_name_the_cause(tmp_path, text, cause):
    (tmp_path / "p.csv").write_text(text)
    with pytest.raises(MrgError, match=cause):
        read_predictions(tmp_path / "p.csv")


@pytest.mark.parametrize("rows", ["1,a,,\n2,b,,\n", "1,a\n2,b\n", "1,a,\n,\n \n,,,,\n2,b,\n"])
def test_a_habit_of_the_whole_file_and_empty_rows_are_not_damage(tmp_path, rows):
    (tmp_path / "t.csv").write_text(f"study_id,report,indication\n{rows}")
    assert [list(row.values()) for row in rows_of(tmp_path / "t.csv")] == [["1", "a", ""], ["2", "b", ""]]


def test_a_draft_that_is_only_a_gap_is_empty(tmp_path):
    (tmp_path / "p.csv").write_text("study_id,report\n1,NA\n2,None\n")
    assert read_predictions(tmp_path / "p.csv") == {"1": "", "2": "None"}


def test_a_lone_column_keeps_its_unquoted_commas_unless_they_may_follow_ids(tmp_path):
    (path := tmp_path / "t.csv").write_text('report\nClear, no mass.\n"Clear; stable."\nEdema.\n')
    assert [row["report"] for _, row in read_table(path, EXPECT)] == ["Clear, no mass.", "Clear; stable.", "Edema."]
    path.write_text("report\n7,Clear.\n\n8,Edema.\n")
    with pytest.raises(MrgError, match="has 1 column, but"):
        list(read_table(path, EXPECT))
