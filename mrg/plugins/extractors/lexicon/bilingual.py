"""Reading a report that has Chinese sentences, and perhaps English ones."""

import re
from collections.abc import Callable

from mrg.plugins.extractors.lexicon.mentions import Parsed
from mrg.sdk import HAN

_SENTENCE = re.compile(r"(?:[^。.\n]|\.(?! ?\D|$))+")
_HAN, _WORD = re.compile(f"[{HAN}]"), re.compile(r"(?<![A-Za-z_])[A-Za-z]{2,}")


def _is_english(sentence: str) -> bool:
    """Tell English with a Chinese name in it from Chinese with abbreviations in it."""
    return len(_WORD.findall(sentence)) > 2 * len(_HAN.findall(sentence))


def read_bilingual(report: str, chinese: Callable[[str], Parsed], english: Callable[[str], Parsed]) -> Parsed:
    """Read each sentence in its language. A grammar is given the other's sentences as spaces, so that spans hold."""
    in_chinese = _SENTENCE.sub(lambda found: " " * len(found[0]) if _is_english(found[0]) else found[0], report)
    if in_chinese == report:
        return chinese(report)
    in_english = _SENTENCE.sub(lambda found: found[0] if _is_english(found[0]) else " " * len(found[0]), report)
    first, second = chinese(in_chinese), english(in_english)
    findings = sorted([*first.findings, *second.findings], key=lambda finding: finding.span or ())
    return Parsed(findings, sorted([*first.unread, *second.unread]))
