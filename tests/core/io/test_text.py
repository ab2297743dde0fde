import gzip

import pytest

from mrg.core import limits
from mrg.core.errors import MrgError
from mrg.core.io.text import read_text

WESTERN = ["38°C", "Sévère", "5 µm", "3×4 cm", "Sjögren’s", "Größe", "“clear”", "informação clínica"]
CHINESE = ["双肺纹理清晰。", "正常", "CT未见异常", "左"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(text, "cp1252") for text in WESTERN]
    + [(text, "gbk") for text in CHINESE]
    + [("Sévère 肺炎", name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")],
)
def test_short_texts_are_read_in_every_encoding(tmp_path, text, encoding):
    (tmp_path / "a").write_bytes(f"Report 1: {text}\r\nNo effusion.".encode(encoding))
    assert read_text(tmp_path / "a") == f"Report 1: {text}\nNo effusion."


def test_one_accent_late_in_a_long_file(tmp_path):
    text = "The lungs are clear.\n" * 20_000 + "Fever of 38°C."
    (tmp_path / "a").write_bytes(text.encode("cp1252"))
    assert read_text(tmp_path / "a") == text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1", "NUL bytes"),
        ("双肺纹理清晰。".encode()[:-1], "not wholly UTF-8"),
        (b"\xef\xbb\xbfFever of 38\xb0C", "not wholly UTF-8"),
        (gzip.compress(b"report " * 100)[:-10], "Cannot read"),
    ],
    ids=["a picture", "cut UTF-8", "a false UTF-8 mark", "cut gzip"],
)
def test_what_is_not_text_is_refused(tmp_path, content, cause):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(MrgError, match=cause):
        read_text(tmp_path / "a")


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
