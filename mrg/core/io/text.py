"""Reading a user's file as text, in the encoding that chardet finds."""

import codecs
import gzip
import re
import zlib
from pathlib import Path

from mrg.core import limits
from mrg.core.errors import MrgError

# Among all the encodings that chardet knows, it often takes a short Western text for a DOS or Mac code page.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1252", "cp1250", "cp1254", "iso8859-9"),
    *("gb18030", "big5hkscs", "cp932", "euc_jis_2004", "cp949"),
)
_NOT_ASCII = re.compile(rb"[\0\x80-\xff]")
_BLOCK_BYTES = 4096
_CONTEXT_BYTES = 32
_SAMPLE_BYTES = 16_384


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


def encoding_of(content: bytes, path: Path) -> str:
    """Return the codec that decodes all of `content` and drops its byte-order mark. `path` is for messages."""
    if not (sample := _non_ascii_sample(content)):
        return "utf-8"
    import chardet  # Slow to import, and most files are ASCII.

    encoding = chardet.detect(
        sample,
        max_bytes=_SAMPLE_BYTES,
        include_encodings=_ENCODINGS,
        no_match_encoding=None,
        prefer_superset=True,
        compat_names=False,
    )["encoding"]
    if encoding is None or "\0" in _decode(content, encoding, path):
        cause = "has NUL bytes, but is not UTF-16 text" if b"\0" in content else "is not text in any known encoding"
        raise MrgError(f"{path} {cause}. If it is meant to be text, save it as UTF-8.")
    if content.startswith(codecs.BOM_UTF8) and encoding != "utf-8-sig":
        raise MrgError(f"{path} is marked as UTF-8, but is not wholly UTF-8. Save it as UTF-8.")
    return encoding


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
            f"{path} is read as {encoding.removesuffix('-sig').upper()}, but line {line:,} has bytes that are not "
            f"({error.object[error.start : error.end].hex(' ')}). The file is cut short, or mixes encodings. "
            "Correct that line, or save the file as UTF-8."
        ) from error
