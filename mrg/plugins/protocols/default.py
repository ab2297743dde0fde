"""The protocol that applies unless another is chosen."""

import re
import unicodedata

from mrg.sdk import HAN, RARE_HAN, TextProtocol

_HAN = re.compile(f"[{HAN}{RARE_HAN}]")
_NOT_A_WORD = re.compile(r"[^\w\s]|_")


def _blank_unless_accent(match: re.Match[str]) -> str:
    # `\w` leaves out combining marks, which are the vowels of many scripts.
    return match[0] if unicodedata.category(match[0]).startswith("M") else " "


class Default(TextProtocol):
    """Lower case, spaces for punctuation, and Chinese by character. Checkpoints are always chosen under it."""

    def report(self, text: str) -> str:
        text = _NOT_A_WORD.sub(_blank_unless_accent, unicodedata.normalize("NFC", text).lower())
        return " ".join(_HAN.sub(r" \g<0> ", text).split())
