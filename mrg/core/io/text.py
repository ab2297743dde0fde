"""Turning a user's file into text."""

import gzip
import re
import zlib
from itertools import islice
from pathlib import Path

from charset_normalizer import from_bytes

from mrg.core import limits
from mrg.core.errors import MrgError

_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]


def read_text(path: Path) -> str:
    """The text of a file, with plain line feeds and no byte-order mark."""
    content = read_bytes(path)
    return content.decode(encoding_of(content, path)).replace("\r\n", "\n").replace("\r", "\n")


def read_bytes(path: Path) -> bytes:
    """The content of a file, unpacked if it is gzip."""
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
    """The codec that decodes all of `content` and drops its byte-order mark."""
    if b"\0" in content or content.startswith((b"\xff\xfe", b"\xfe\xff")):
        match = from_bytes(content, cp_isolation=_WIDE).best()
        if match is None or "\0" in str(match) or not (match.bom or _has_latin(str(match))):
            raise MrgError(
                f"{path} has NUL bytes, but is not UTF-16 text. If it is meant to be text, save it as UTF-8."
            )
        return match.encoding
    if _decodes(content, "utf-8"):
        return "utf-8-sig"
    # Left to choose between these two, charset-normalizer reads "38°C" in an English report as "38癈". But Chinese
    # comes in runs of high bytes, while accents and signs stand alone, or as a pair within a word.
    runs = [found.groups() for found in islice(re.finditer(rb"([a-z]?)([\x80-\xff]+)", content), 1000)]
    most = 0.8 * sum(len(run) for _, run in runs)
    chinese = sum(len(run) for letter, run in runs if len(run) > 1 + len(letter))
    encoding = "gb18030" if chinese >= most else "cp1252"
    damaged_utf8 = sum(len(run.decode(errors="ignore").encode()) for _, run in runs) >= most
    if damaged_utf8 or content.startswith(b"\xef\xbb\xbf") or not _decodes(content, encoding):
        raise MrgError(f"{path} is not wholly UTF-8, UTF-16, Windows-1252 or GBK text. Save it as UTF-8.")
    return encoding


def _has_latin(text: str) -> bool:
    """Any bytes decode as UTF-16, but into text without spaces, commas or digits."""
    return re.search("[ ,0-9]", text) is not None


def _decodes(content: bytes, encoding: str) -> bool:
    try:
        content.decode(encoding)
    except UnicodeDecodeError:
        return False
    return True
