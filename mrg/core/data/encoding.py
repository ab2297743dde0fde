"""Turning a user's file into text."""

from pathlib import Path

from mrg.core.errors import MrgError


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise MrgError(f"Cannot read {path}: {error}") from error
