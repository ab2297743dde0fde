"""What the commands say of the files that they read."""

import json
import warnings
from pathlib import Path

import pytest
from click.testing import CliRunner
from pydicom import dcmread, examples

from mrg.cli import main
from mrg.core.contracts.reading import Reading
from mrg.core.data.layouts import read_layout
from mrg.core.data.settings import DataSettings
from mrg.core.errors import MrgError
from mrg.core.io.tables import read_table
from mrg.core.io.text import read_text

RUSSIAN = "Лёгочные поля прозрачны."


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def imported(content, *flags, name="in.csv"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    result = CliRunner().invoke(main, ["data", "import", name, "--out", "out.csv", "--overwrite", *flags])
    return ([row for _, row in read_table(Path("out.csv"))] if result.exit_code == 0 else None), result.stderr


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        *[("big5", "Big5"), ("cp1250", "Windows-1250")],
        *[("euc_jp", "EUC-JP"), ("euc_kr", "CP949"), ("shift_jis", "CP932")],
    ],
)
def test_a_detected_encoding_is_named_once(encoding, name):
    content = (Path(__file__).parents[1] / f"core/io/encodings/{encoding}.csv").read_bytes()
    rows, said = imported(content)
    assert [row["report"] for row in rows] == content.decode(encoding).split('"')[1::2]
    assert said.count(f"in.csv is read as {name}.") == 1 and "--encoding" in said


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("flags", [[], ["--encoding", "UTF8"]])
def test_utf_8_goes_unsaid(encoding, flags):
    assert imported("study_id,report\n1,Sévère".encode(encoding), *flags) == (
        [{"study_id": "1", "report": "Sévère"}],
        "",
    )


@pytest.mark.parametrize(("text", "encoding"), [(RUSSIAN, "cp1251"), ("实", "gbk"), ("正常", "iso2022_jp")])
def test_a_given_encoding_overrides_the_detection(text, encoding):
    rows, said = imported(f"study_id,report\n1,{text}".encode(encoding), "--encoding", encoding)
    assert rows[0]["report"] == text and said == ""


def test_a_guess_shows_some_of_the_characters_that_it_gives():
    _, said = imported("study_id,report\n1,Épanchement sévère à gauche.".encode("cp1252"))
    assert "Windows-1252. That gives 'É', 'é', 'è', 'à'. If these are wrong, name the encoding" in said


def test_utf_8_with_a_stray_byte_does_not_pass_unremarked():
    french = "study_id,report\n1,Épanchement sévère à gauche et cœur normal.\n2,38".encode() + b"\xb0C"
    _, said = imported(french)
    assert "'Ã'" in said and "row 2" in said and "garbled characters" in said
    _, said = imported("study_id,report\n1,双肺纹理清晰。\n2,38".encode() + b"\xb0C")
    assert "garbled characters" in said and "--encoding utf-8 finds the faulty line" in said


@pytest.mark.parametrize(
    ("content", "encoding", "cause"),
    [
        ("study_id,report\n1,é\n2,38".encode() + b"\xb0", "utf-8", "read as utf-8, but line 3"),
        ("study_id,report\n1,é".encode("utf-8-sig"), "cp1252", "marked as UTF-8, but is read as cp1252"),
        ("study_id\n1".encode("utf-16-le"), "utf-8", "has NUL bytes"),
        (b"study_id\n1", "klingon", "'klingon' is no encoding"),
        (b"study_id\n1", "base64", "'base64' is no encoding"),
    ],
)
def test_an_encoding_that_does_not_fit_is_refused(content, encoding, cause):
    rows, said = imported(content, "--encoding", encoding)
    assert rows is None and cause in said


@pytest.mark.parametrize("flags", [[], ["--encoding", "cp1251"]])
def test_a_built_in_layout_follows_the_encoding(flags):
    content = f"image_id,COVID,reports_En\na.png,1,{RUSSIAN}".encode("cp1251")
    rows, said = imported(content, *flags, name="reports_ZH_EN.csv")
    assert rows[0]["findings"] == RUSSIAN and said.count("is read as Windows-1251") == (not flags)


def test_a_named_encoding_is_the_one_that_a_layout_reads_in():
    rows, _ = imported(
        "image_id,COVID,reports_En\na.png,1,实".encode("gbk"), "--encoding", "gbk", name="reports_ZH_EN.csv"
    )
    assert rows[0]["findings"] == "实"


def test_a_layout_that_does_not_follow_the_encoding_says_so():
    Path("export").mkdir()
    Path("export/a.dcm").write_bytes(Path(examples.get_path("mr")).read_bytes())
    (problem,) = read_layout(Path("export"), DataSettings(encoding="gbk")).problems
    assert problem.message == "The layout 'dicom' does not follow --encoding." and not problem.error


def test_beside_the_data_a_given_encoding_spares_unicode():
    Path("old.txt").write_bytes(RUSSIAN.encode("cp1251"))
    Path("new.txt").write_bytes(RUSSIAN.encode())
    reading = Reading("cp1251", spare_unicode=True)
    assert read_text(Path("old.txt"), reading) == read_text(Path("new.txt"), reading) == RUSSIAN


def test_a_priors_report_takes_the_encoding_too(deltanet_run, phantom):
    report = "Sağ akciğerde nodül."  # Too short for chardet to tell from Windows-1252.
    Path("prior.txt").write_bytes(report.encode("cp1254"))
    now, before, *_ = map(str, sorted(phantom.parent.rglob("*-frontal.png")))
    line = ["generate", str(deltanet_run.path), now, "--prior", before, "prior.txt", "--encoding", "cp1254", "--json"]
    result = CliRunner().invoke(main, line)
    assert report in result.stdout


@pytest.mark.parametrize("row", ["Total,,", "Total,2", "Grand Total:,2,2", ",TOTAL: 2 studies,", "合计,2,", "(2 rows)"])
def test_a_total_row_is_left_out_with_a_warning(row):
    rows, said = imported(f"study_id,report,label:a\n1,Clear.,1\nTotal 2,Total collapse.,1\n{row}\n")
    assert [each["study_id"] for each in rows] == ["1", "Total 2"] and "row 4 is left out" in said


NESTED = [
    {"meta": {"ID": 7, "patient": {"id": "p"}}, "report": {"text": "Clear."}, "files": [{"at": "a.png", "v": "PA"}]},
    {"meta": {"ID": 8}, "report": {"text": "Mass."}, "files": [{"at": "b.png"}, {"at": "c.png", "v": "LL"}]},
]


@pytest.mark.parametrize(
    ("name", "content"), [("in.jsonl", "\n".join(map(json.dumps, NESTED))), ("in.json", json.dumps(NESTED, indent=2))]
)
def test_nested_json_fields_are_columns(name, content):
    Path(name).write_text(content)
    columns = {"study_id": "meta.ID", "patient_id": "meta.patient.id", "images": "files.at", "views": "files.v"}
    with pytest.raises(MrgError, match=r"--column report=report\.text"):
        read_layout(Path(name), DataSettings(columns=columns))
    first, second = read_layout(Path(name), DataSettings(columns=columns | {"report": "report.text"})).studies
    assert (first.id, first.patient, first.report, first.views) == ("7", "p", "Clear.", ("frontal",))
    assert ([image.name for image in second.images], second.views) == (["b.png", "c.png"], ("", "lateral"))


def test_pydicoms_warnings_stay_off_the_terminal():
    file = dcmread(examples.get_path("mr"))
    file.PixelData += bytes(64)
    file.save_as("padded.dcm")
    with pytest.warns(UserWarning, match="excess padding"):
        dcmread("padded.dcm").pixel_array  # noqa: B018
    with warnings.catch_warnings(record=True, action="always") as escaped:
        result = CliRunner().invoke(main, "data preview padded.dcm --out seen.png")
    assert (result.exit_code, result.stderr, escaped) == (0, "", [])


def test_json_that_no_layout_recognises_is_named_as_broken():
    rows, said = imported('// A note\n{"s1": {"image_path": ["a.png"]}}', name="in.json")
    assert rows is None and "in.json is not valid JSON" in said and "line 1" in said
