"""The protocol that applies unless another is chosen."""

import re
import unicodedata

from mrg.sdk import HAN, RARE_HAN, TextProtocol

_HAN = re.compile(f"[{HAN}{RARE_HAN}]")
_NOT_A_WORD = re.compile(r"[^\w\s]|_")


class _Replacements(dict[int, str]):
    """A table for `str.translate`, which is filled as characters come up."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        # `\w` leaves out combining marks, which are the vowels of many scripts.
        is_blanked = _NOT_A_WORD.match(character) and not unicodedata.category(character).startswith("M")
        self[code] = " " if is_blanked else f" {character} " if _HAN.match(character) else character
        return self[code]


_REPLACEMENTS = _Replacements()


class Default(TextProtocol):
    """Lower case, spaces for punctuation, and Chinese by character. Checkpoints are always chosen under it."""

    def report(self, text: str) -> str:
        return " ".join(unicodedata.normalize("NFC", text).lower().translate(_REPLACEMENTS).split())
