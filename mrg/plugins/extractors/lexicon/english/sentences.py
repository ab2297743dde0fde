"""Cutting a report into sentences that can be read apart, so that one which comes again is not parsed again.

A cut is made only where the statements on its two sides are the same with it and without it. Any other full stop stays
within its piece, and `statements` judges it. What one statement means for the next is carried over by the grammar.
"""

import re
from collections.abc import Sequence

from mrg.plugins.extractors.lexicon.english.senses import LOOKED_BACK
from mrg.plugins.extractors.lexicon.matching import Mark

_STOP = re.compile(r"\.(?:(?<=[A-Za-z]{2}\.)(?<![ivx]{2}\.)|(?<=[A-Za-z]{2} \.))(?=\s+[A-Za-z])")
"""A full stop between words, which ends no bullet."""
_DIGIT = re.compile(r"\d")


def sentence_spans(report: str) -> list[tuple[int, int]]:
    """List where the pieces of a report start and end. None is cut after a bracket, which may reach over a stop."""
    cuts = [stop.end() for stop in _STOP.finditer(report.partition("(")[0])]
    if _DIGIT.search(report):
        cuts = [cut for cut in cuts if not _DIGIT.search(report, cut, cut + LOOKED_BACK + 1)]
    return list(zip([0, *cuts], [*cuts, len(report)], strict=True))


def is_closed(sentence: str, marks: Sequence[Mark]) -> bool:
    """Tell whether a piece's last character ends a statement, as the stop of "vs." does not."""
    return (
        len(marks) > 1
        and (marks[-1].kind, marks[-1].start) == ("end", len(sentence) - 1)
        and marks[-2].kind not in ("end", "question")
        and marks[-2].end == len(sentence[:-1].rstrip())
    )
