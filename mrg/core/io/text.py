"""Reading a user's file as text, in the encoding that the user names or chardet finds."""

import codecs
import gzip
import re
import warnings
import zlib
from itertools import islice
from pathlib import Path

from mrg.core import limits
from mrg.core.contracts.reading import GuessedEncoding, Notice, Reading, ReadingWarning
from mrg.core.errors import MrgError
from mrg.core.messages import setting

_BEYOND_ASCII = re.compile(r"[^\0-\x7f]")
_SHOWN_CHARACTERS = 6


def read_text(path: Path, reading: Reading | None = None) -> str:
    """Read a text file in any usual encoding. The result has plain line feeds and no byte-order mark.

    `reading` has the user's encoding, and is given the notice of a guessed one. Without it, that is a Python warning.
    """
    return decode(read_bytes(path), path, reading).replace("\r\n", "\n").replace("\r", "\n")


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


def note(notice: Notice, reading: Reading | None) -> None:
    """Add a notice to `reading`, or without one issue it as a Python warning."""
    if reading:
        reading.notices.append(notice)
    else:
        warnings.warn(ReadingWarning(notice), stacklevel=2)


def decode(content: bytes, path: Path, reading: Reading | None = None) -> str:
    """Turn a file's bytes into text without a byte-order mark, in the user's encoding or the one that chardet finds."""
    named = None
    if reading:
        named, reading.used = reading.encoding, True
        if named and not reading.spare_unicode:
            return _decode_as(named, content, path)
    detected = _detect(content)
    if detected and detected.lower().startswith("utf"):
        return _decode_as(detected, content, path)
    if not (encoding := named or detected):
        raise _not_text(f"{path} is not text in any one known encoding.")
    text = _decode_as(encoding, content, path)
    if not named:
        characters = dict.fromkeys(match[0] for match in islice(_BEYOND_ASCII.finditer(text), 1000))
        note(GuessedEncoding(path.name, encoding, tuple(characters)[:_SHOWN_CHARACTERS]), reading)
    return text


def _detect(content: bytes) -> str | None:
    if content.isascii() and b"\0" not in content:  # Most files are, and loading chardet would slow every command.
        return "utf-8"
    import chardet

    # Among all the encodings that it knows, chardet often takes a short Western text for a DOS or Mac page.
    era = chardet.EncodingEra.MODERN_WEB
    guess = chardet.detect(
        content, encoding_era=era, max_bytes=len(content), prefer_superset=True, no_match_encoding=None
    )
    return guess["encoding"]


def _decode_as(encoding: str, content: bytes, path: Path) -> str:
    if content.startswith(codecs.BOM_UTF8) and not codec_name(encoding).startswith("utf-8"):
        raise _not_text(f"{path} is marked as UTF-8, but is read as {encoding}.")
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(encoding, errors="replace").count("\n") + 1
        raise _not_text(
            f"{path} is read as {encoding}, but line {line:,} has bytes that are not "
            f"({error.object[error.start : error.end].hex(' ')}). The file is cut short, or mixes encodings."
        ) from error
    if "\0" in text:
        raise _not_text(f"{path} has NUL bytes, so it is not {encoding} text.")
    return text.removeprefix("\ufeff")


def _not_text(fault: str) -> MrgError:
    message = f"{fault} Save it as UTF-8"
    return MrgError(f"{message}, or name its encoding with " + setting("encoding") + ".", on_page=f"{message}.")
