"""Turning a user's file into text."""

import gzip
import re
import zlib
from itertools import islice
from pathlib import Path

from charset_normalizer import from_bytes

from mrg.core.data import limits
from mrg.core.errors import MrgError

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "gb18030"]
_BEYOND_ASCII = re.compile(rb"[\x80-\xff][^\r\n]{0,200}")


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
    if b"\0" not in content and _decodes(content, "utf-8"):
        return "utf-8-sig"
    sample = content
    if b"\0" not in content:
        # The library looks at a few short stretches, which in a long English table would miss the rare accent.
        stretches = islice(_BEYOND_ASCII.finditer(content), 200)
        sample = content[:3] if content.startswith(b"\xef\xbb\xbf") else b""
        sample += b"\n".join(content[max(0, found.start() - 20) : found.end()] for found in stretches)
    for match in from_bytes(sample, cp_isolation=_ENCODINGS, preemptive_behaviour=False):
        if "\0" not in str(match) and _decodes(content, match.encoding):
            return match.encoding
    raise MrgError(f"{path} is not text in UTF-8, UTF-16, Windows-1252 or GBK. If it is text, save it as UTF-8.")


def _decodes(content: bytes, encoding: str) -> bool:
    try:
        content.decode(encoding)
    except UnicodeDecodeError:
        return False
    return True
