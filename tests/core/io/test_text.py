import gzip
import subprocess
import sys
from pathlib import Path

import pytest

from mrg.core import limits
from mrg.core.contracts.reading import Reading, ReadingWarning
from mrg.core.errors import MrgError
from mrg.core.io.tables import read_table
from mrg.core.io.text import read_text

WESTERN = ["38°C", "Sévère", "5 µm", "3×4 cm", "Sjögren’s", "Größe", "“clear”", "informação clínica"]
CHINESE = ["双肺纹理清晰。", "正常", "CT未见异常"]
OTHERS = {
    "cp1251": "Лёгочные поля прозрачны.",
    "cp1253": "Φυσιολογική ακτινογραφία θώρακος.",
    "cp1255": "צילום חזה תקין ללא ממצאים",
    "cp1256": "صورة الصدر طبيعية لا يوجد انصباب",
    "cp1257": "Plaučiuose židininių pakitimų nematyti.",
}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(text, "cp1252") for text in WESTERN]
    + [(text, "gbk") for text in CHINESE]
    + [(text, encoding) for encoding, text in OTHERS.items()]
    + [("Sévère 肺炎", name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")],
)
def test_short_texts_are_read_in_every_encoding(tmp_path, text, encoding):
    (tmp_path / "a").write_bytes(f"Report 1: {text}\r\nNo effusion.".encode(encoding))
    assert read_text(tmp_path / "a", Reading()) == f"Report 1: {text}\nNo effusion."


@pytest.mark.parametrize("encoding", ["big5", "cp1250", "euc_jp", "euc_kr", "shift_jis"])
def test_small_manifests_in_national_encodings(encoding):
    path = Path(__file__).parent / "encodings" / f"{encoding}.csv"
    reports = path.read_bytes().decode(encoding).split('"')[1::2]
    assert len(reports) == 3 and [row["report"] for _, row in read_table(path, reading=Reading())] == reports


@pytest.mark.parametrize("separator", ["\n", " "], ids=["lines", "one line"])
@pytest.mark.parametrize(("late", "encoding"), [("Fever of 38°C.", "cp1252"), ("é", "utf-8"), ("正常", "utf-8")])
def test_the_first_byte_that_is_not_ascii_may_come_late(tmp_path, separator, late, encoding):
    text = f"The lungs are clear.{separator}" * 20_000 + late
    (tmp_path / "a").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "a", Reading()) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gbk"])
@pytest.mark.parametrize("shift", range(3))
def test_a_long_file(tmp_path, encoding, shift):
    text = "x" * shift + "".join(f"s{n},images/{n}.png,双肺纹理清晰，右下肺见斑片影。\n" for n in range(2000))
    (tmp_path / "a").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "a", Reading()) == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("The lungs are clear.\n" * 100 + "双肺纹理清晰。", "gbk"),
        ("The lungs are clear.\n" * 100 + "Sağ akciğer", "cp1254"),
    ],
    ids=["gbk", "cp1254"],
)
def test_too_few_characters_for_a_sure_guess_give_a_notice_and_can_be_named(tmp_path, text, encoding):
    (tmp_path / "a").write_bytes(text.encode(encoding))
    guessed = read_text(tmp_path / "a", reading := Reading())
    (notice,) = reading.notices
    assert notice.file == "a" and notice.characters and set(notice.characters) <= set(guessed)
    assert read_text(tmp_path / "a", named := Reading(encoding)) == text and not named.notices


def test_a_stray_byte_in_utf_8_gives_a_notice_and_can_be_found(tmp_path):
    (tmp_path / "a").write_bytes("Sévère\n".encode() * 3000 + b"38\xb0C")
    read_text(tmp_path / "a", reading := Reading())
    assert "--encoding utf-8 finds the faulty line" in reading.warnings()[0]
    with pytest.raises(MrgError, match=r"read as utf-8, but line 3,001 .*\(b0\)"):
        read_text(tmp_path / "a", Reading("utf-8"))


def test_without_a_reading_a_notice_is_a_python_warning(tmp_path):
    (tmp_path / "a").write_bytes(OTHERS["cp1251"].encode("cp1251"))
    with pytest.warns(ReadingWarning, match="a is read as Windows-1251"):
        assert read_text(tmp_path / "a") == OTHERS["cp1251"]


def test_the_notices_of_many_files_make_one_warning(tmp_path):
    reading = Reading()
    for name in "abca":
        (tmp_path / name).write_bytes(OTHERS["cp1251"].encode("cp1251"))
        read_text(tmp_path / name, reading)
    (warning,) = reading.warnings()
    assert warning.startswith("a is read as Windows-1251.") and warning.endswith("(2 more like it)")


def test_ascii_is_read_without_importing_chardet():
    code = f"import sys, pathlib, mrg.sdk; mrg.sdk.read_text(pathlib.Path({gzip.__file__!r})); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "mrg.core.io.text" in modules and "chardet" not in modules


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1", "not text in any one known encoding"),
        ("双肺纹理清晰。".encode()[:-1], r"read as utf-8, but line 1 .*\(e3 80\)"),
        (b"id,report\n" * 50 + bytes(3), "NUL bytes"),
        (b"\xef\xbb\xbfFever of 38\xb0C", "marked as UTF-8"),
        (gzip.compress(b"report " * 100)[:-10], "Cannot read"),
    ],
    ids=["a picture", "cut UTF-8", "zeroed end", "a false UTF-8 mark", "cut gzip"],
)
def test_what_is_not_text_is_refused(tmp_path, content, cause):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(MrgError, match=cause) as caught:
        read_text(tmp_path / "a")
    assert "--" not in caught.value.on_page


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(MrgError, match=r"absent\.txt"):
        read_text(tmp_path / "absent.txt")


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_size_limit_applies_once_unpacked(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(limits, "TEXT_BYTES", 1000)
    (tmp_path / "a").write_bytes(pack(b"a" * 1000))
    assert len(read_text(tmp_path / "a")) == 1000
    (tmp_path / "a").write_bytes(pack(b"a" * 1001))
    with pytest.raises(MrgError, match="limit"):
        read_text(tmp_path / "a")
