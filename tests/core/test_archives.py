import random
import tarfile

import pytest

from mrg.core import archives as module
from mrg.core.archives import DamagedArchiveError, unpack, unpack_once
from mrg.core.errors import MrgError
from tests.core.io.archives import pack

both_kinds = pytest.mark.parametrize("kind", ["zip", "tgz"])


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def unpacked(tmp_path):
    def unpacked(content):
        (tmp_path / "archive").write_bytes(content)
        unpack(tmp_path / "archive", tmp_path / "deep/out")
        return files_in(tmp_path / "deep/out")

    return unpacked


@both_kinds
def test_a_single_top_folder_and_macos_litter_are_dropped(unpacked, kind):
    content = pack(kind, {"top/a": b"1", "top/in/b": b"2", "__MACOSX/top/._a": b"x"})
    assert unpacked(content) == {"a": b"1", "in/b": b"2"}


@both_kinds
@pytest.mark.parametrize("name", ["../up", "a/../../up", "..\\up", "C:/up", "{tmp}/up"])
def test_no_entry_leaves_the_folder(unpacked, tmp_path, kind, name):
    with pytest.raises(MrgError, match="outside the folder"):
        unpacked(pack(kind, {"good": b"1", name.format(tmp=tmp_path): b"2"}))
    assert list(files_in(tmp_path)) == ["archive"]


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE])
def test_links_and_devices_are_refused(tmp_path, kind):
    entry = tarfile.TarInfo("odd")
    entry.type, entry.linkname = kind, "other"
    with tarfile.open(tmp_path / "a.tgz", "w:gz") as archive:
        archive.addfile(entry)
    with pytest.raises(MrgError, match="'odd' is a link or a device"):
        unpack(tmp_path / "a.tgz", tmp_path / "out")


@both_kinds
@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [("MAX_ENTRIES", 1, "more entries"), ("MAX_BYTES", 999, "more than 999"), ("_ALWAYS_ALLOWED_BYTES", 0, "its size")],
)
def test_limits(unpacked, monkeypatch, kind, limit, value, message):
    monkeypatch.setattr(module, limit, value)
    with pytest.raises(MrgError, match=message):
        unpacked(pack(kind, {"a": b"1", "b": bytes(2_000_000)}))


@both_kinds
@pytest.mark.parametrize("damage", [lambda b: b[:-30], lambda b: b[:900] + bytes([b[900] ^ 1]) + b[901:]])
def test_a_cut_or_a_flipped_bit_is_noticed_and_nothing_arrives(unpacked, tmp_path, kind, damage):
    with pytest.raises(DamagedArchiveError, match="damaged or incomplete"):
        unpacked(damage(pack(kind, {"a": b"1", "b": random.Random(0).randbytes(50_000)})))
    assert not files_in(tmp_path / "deep")


def test_a_web_page_is_no_archive(unpacked):
    with pytest.raises(DamagedArchiveError, match="neither a zip nor"):
        unpacked(b"<html>Please log in</html>")


def test_the_cache_follows_the_archive(tmp_path):
    archive = tmp_path / "a.tgz"
    archive.write_bytes(pack("tgz", {"a": b"1"}))
    (unpack_once(archive) / "a").write_bytes(b"kept")
    assert files_in(unpack_once(archive)) == {"a": b"kept"}
    archive.write_bytes(pack("tgz", {"a": b"2", "b": b"3"}))
    assert files_in(unpack_once(archive)) == {"a": b"2", "b": b"3"}
