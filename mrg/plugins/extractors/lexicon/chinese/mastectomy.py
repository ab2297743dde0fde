"""Finding where a Chinese report describes a breast that it says was removed whole."""

import re
from collections.abc import Sequence

from mrg.sdk import Finding

_BREAST = r"([左右双两])侧?乳[腺房]?"
# A lump's or a part's removal has another word between the breast and the operation.
_REMOVED = re.compile(rf"{_BREAST}(?i:ca|癌)?(?:改良)?(?:全?切除|全切|根治)")
_DESCRIBED = re.compile(_BREAST)
_OF_THE_SCAR = re.compile("切除|全切|根治|术|胸壁|切口|伤口|原|假体|再造|重建")


def _sides(pattern: re.Pattern[str], text: str) -> set[str]:
    return {side for word in pattern.findall(text) for side in (word if word in "左右" else "左右")}


def removed_yet_described(report: str, findings: Sequence[Finding]) -> list[tuple[Finding, Finding]]:
    """Pair each mastectomy with the findings that the report places in that breast."""
    if not _REMOVED.search(report):
        return []
    worded = [(finding, report[slice(*finding.span)]) for finding in findings if finding.span]
    return [
        (removal, other)
        for removal, words in worded
        if removal.stated and (gone := _sides(_REMOVED, words))
        for other, text in worded
        if gone & _sides(_DESCRIBED, text) and not _OF_THE_SCAR.search(text)
    ]
