"""Reading a user's file as text, in the encoding that the user names or chardet finds."""

import codecs
import gzip
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from mrg.core import limits
from mrg.core.errors import MrgError
from mrg.core.io.notices import notice

_SUPERSETS = {"gb18030": "GBK", "big5hkscs": "Big5", "cp932": "Shift-JIS", "euc_jis_2004": "EUC-JP", "cp949": "EUC-KR"}
# Given all the encodings that it knows, chardet often takes a short Western text for ISO-8859-2, or a DOS or Mac page.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "iso8859-9"),
    *_SUPERSETS,
)
_NOT_ASCII = re.compile(rb"[\0\x80-\xff]")
_CONTROLS = re.compile(r"[\x80-\x9f]")
"""What ISO-8859-9, which decodes any bytes, makes of those that are not its own."""
_BLOCK_BYTES = 4096
_CONTEXT_BYTES = 32
_SAMPLE_BYTES = 16_384
_SHOWN_CHARACTERS = 6
_REMEDY = "name the encoding with --encoding. For damaged UTF-8, --encoding utf-8 finds the faulty line."
_given: ContextVar[tuple[str | None, bool]] = ContextVar("given_encoding", default=(None, False))


def read_text(path: Path) -> str:
    """Read a text file in any usual encoding. The result has plain line feeds and no byte-order mark."""
    content = read_bytes(path)
    return _with_line_feeds(content.decode(encoding_of(content, path)))


def read_utf8(path: Path) -> str:
    """Read a text file that mrg wrote, which is always UTF-8."""
    return _with_line_feeds(_decode(read_bytes(path), "utf-8-sig", path))


def _with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_bytes(path: Path) -> bytes:
    """Read a file within the size limit, and unpack it if it is gzip."""
    try:
        content = b"" if (too_large := path.stat().st_size > limits.TEXT_BYTES) else path.read_bytes()
        if content.startswith(b"\x1f\x8b"):
            too_large = _unpacks_past_limit(path)
            content = b"" if too_large else gzip.decompress(content)
    except (OSError, EOFError, zlib.error) as error:
        raise MrgError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error
    if too_large:
        raise MrgError(f"{path} holds more than {limits.TEXT_BYTES // 10**6:,} MB, the limit for a text file or table.")
    return content


def _unpacks_past_limit(path: Path) -> bool:
    # Seeking unpacks without keeping anything, so a refusal costs no memory.
    with gzip.open(path) as file:
        return file.seek(limits.TEXT_BYTES + 1) > limits.TEXT_BYTES


def codec_name(name: str) -> str:
    """Return Python's own name for a text encoding. Raises a ValueError if it knows none of that name."""
    try:
        b"\0\0\0\0".decode(name)
    except (LookupError, ValueError) as error:
        raise ValueError(f"'{name}' is no encoding. Give a name such as utf-8, cp1251, gbk or shift_jis") from error
    return codecs.lookup(name).name


@contextmanager
def given_encoding(name: str | None, *, unless_unicode: bool = False) -> Iterator[None]:
    """Read the block's files in this encoding, if one is named, rather than in the one that chardet finds.

    unless_unicode: spare the files that are found to be UTF-8, UTF-16 or UTF-32, such as those that mrg wrote.
    """
    token = _given.set((codec_name(name) if name else None, unless_unicode))
    try:
        yield
    finally:
        _given.reset(token)


def encoding_of(content: bytes, path: Path) -> str:
    """Return the codec that decodes all of `content` and drops its byte-order mark. Any but UTF-8 gives a notice."""
    given, unless_unicode = _given.get()
    encoding, sample = given, b""
    if not given or unless_unicode:
        if not (sample := _non_ascii_sample(content)):
            return "utf-8"
        found = _detect(sample)
        encoding = found if not given or str(found).startswith("utf") else given
    if content.startswith(codecs.BOM_UTF8) and encoding == "utf-8":
        encoding = "utf-8-sig"
    if content.startswith(codecs.BOM_UTF8) and encoding != "utf-8-sig":
        cause = f"--encoding says {given}" if given else "is not wholly UTF-8"
        raise MrgError(f"{path} is marked as UTF-8, but {cause}. Save it as UTF-8.")
    text = _decode(content, encoding, path) if encoding else ""
    if b"\0" in content and (not encoding or "\0" in text):
        raise MrgError(f"{path} has NUL bytes, but is not UTF-16 text. If it is meant to be text, save it as UTF-8.")
    guessed = encoding != given and not str(encoding).startswith("utf")
    if not encoding or (guessed and _CONTROLS.search(text)):
        raise MrgError(f"{path} is not text in any one known encoding. If it is text, {_REMEDY}")
    if not encoding.startswith("utf-8"):
        doubt = f" That gives {_some_characters(sample, encoding)}. If these are wrong, {_REMEDY}" if guessed else ""
        notice(encoding, f"{path.name} is read as {_usual_name(encoding)}.{doubt}")
    return encoding


def _some_characters(sample: bytes, encoding: str) -> str:
    """List the commonest characters beyond ASCII, which show a wrong guess. Words are not quoted: they may be names."""
    counts = Counter(each for each in sample.decode(encoding, errors="ignore") if not each.isascii())
    return ", ".join(map(repr, sorted(each for each, _ in counts.most_common(_SHOWN_CHARACTERS))))


def _detect(sample: bytes) -> str | None:
    import chardet  # Slow to import, and most files are ASCII.

    return chardet.detect(
        sample,
        max_bytes=_SAMPLE_BYTES,
        include_encodings=_ENCODINGS,
        no_match_encoding=None,
        prefer_superset=True,
        compat_names=False,
    )["encoding"]


def _usual_name(encoding: str) -> str:
    if encoding in _SUPERSETS:
        return f"{_SUPERSETS[encoding]} ({encoding})"
    return (
        f"Windows-{encoding[2:]} ({encoding})"
        if encoding.startswith("cp125")
        else encoding.removesuffix("-sig").upper().replace("ISO8859", "ISO-8859")
    )


def _non_ascii_sample(content: bytes) -> bytes:
    """Collect the first bytes that are not ASCII, each with its neighbours.

    chardet scores only the start of what it is given, and a manifest's first accent may come after megabytes.
    """
    sample, end = bytearray(), 0
    for offset in range(0, len(content), _BLOCK_BYTES):
        block = content[offset : offset + _BLOCK_BYTES]
        if block.isascii() and b"\0" not in block:  # Far quicker than the pattern.
            continue
        for found in _NOT_ASCII.finditer(content, offset, offset + _BLOCK_BYTES):
            start, end = max(end, found.start() - _CONTEXT_BYTES), found.end() + _CONTEXT_BYTES
            sample += content[start:end]
            if len(sample) > _SAMPLE_BYTES:
                return bytes(sample)
    return bytes(sample)


def _decode(content: bytes, encoding: str, path: Path) -> str:
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(encoding, errors="replace").count("\n") + 1
        raise MrgError(
            f"{path} is read as {_usual_name(encoding)}, but line {line:,} has bytes that are not "
            f"({error.object[error.start : error.end].hex(' ')}). The file is cut short, or mixes encodings. "
            "Correct that line, save the file as UTF-8, or name its --encoding."
        ) from error
