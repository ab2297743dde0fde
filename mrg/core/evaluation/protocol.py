"""How text is prepared for scoring. It moves a score more than the model does, so every result names it."""

import re
import unicodedata

PROTOCOL = "default-v1"

_HAN = re.compile("[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af]")
_NOT_A_WORD = re.compile(r"[^\w\s]|_")


def _blank_unless_accent(match: re.Match[str]) -> str:
    # `\w` leaves out combining marks, which are the vowels of many scripts.
    return match[0] if unicodedata.category(match[0]).startswith("M") else " "


def prepare(text: str) -> str:
    """Lower case, punctuation replaced by spaces, Chinese by character. Nothing is cut."""
    text = _NOT_A_WORD.sub(_blank_unless_accent, unicodedata.normalize("NFC", text).lower())
    return " ".join(_HAN.sub(r" \g<0> ", text).split())
