"""Cutting an English report into statements: at full stops, and at the lines, bullets and headings that stand for them.

A line break may end a statement, as in a list, or mean nothing, as in text that was wrapped. The words on its two
sides decide.
"""

import re
from collections.abc import Iterator

from mrg.sdk import sentence_end

_WRAPPED_WIDTH = 55
"""Text is seldom wrapped at fewer characters."""

# No statement ends with one of these words.
_UNFINISHED = re.compile(
    r"""(?:[,/(&-]|\b(?:an?|the|any|and|or|nor|no|not|without|with|of|for|to|in|on|at|by|from|than|but|versus|vs
    |is|are|was|were|be|been|has|have|may|might|could|cannot|can|exclude|suggest|represent|evidence|signs?
    |pleural|pulmonary|focal|definite|significant|acute|displaced|airspace|pericardial|large|small|new|obvious
    |visible|sizable|suspicious|lobar|rib|residual|recurrent|other|additional))\W?$""",
    re.IGNORECASE | re.VERBOSE,
)
# No statement begins with one of these.
_CONTINUES = re.compile(
    r"""[,;:)]|(?:and|or|nor|of|to|is|are|was|were|has|have|be|been|versus|vs|than|that|which|seen|identified|noted
    |suggest\w*|consistent|compatible|concerning|suspicious|worrisome|not|no\ longer|cannot\ be|can\ ?not\ be
    |(?:may|might|could|should|would|can)\ (?:also\ )?be)\b""",
    re.IGNORECASE | re.VERBOSE,
)
# A statement is whole after one of these, unless the next word continues it.
_WHOLE = r"""(?:\w*thora(?:x|ces)|ptx|pna|effusions?|o?edema|consolidations?|atelectasis|pneumonia|cardiomegaly
    |fractures?|opacit(?:y|ies)|infiltrates?|nodules?|mass(?:es)?|lesions?|congestion|disease|process|abnormalit\w+
    |findings|changes?|air|seen|identified|noted|present|absent|none|resolved|removed|excluded|clear|normal|limits
    |unremarkable|enlarged|unchanged|stable|intact)"""
_OPENS = re.compile(r"(?:no|there|small|large|mild|moderate|severe|trace|tiny|new|stable|persistent)\b", re.IGNORECASE)
_ENDS_WHOLE = re.compile(rf"\b{_WHOLE}$", re.IGNORECASE | re.VERBOSE)
_LOST_FULL_STOP = re.compile(rf"\b({_WHOLE})\ +(?=[A-Z][a-z])(?!Or\b|And\b)", re.VERBOSE)

_BULLET = re.compile(r"[-*+>–—]+\s+|[-*–—](?=[A-Za-z])|[•·▪◦●‣]\s*|\(?(?:\d{1,2}|[a-z]|[ivx]{2,4})[.)](?!\d)\s+|#\d+\s")
_FIELD = re.compile(r"[A-Za-z][\w/& ]{0,40}:")
_ANSWER = r"(?:no|none|nil|absent|neg(?:ative)?|yes|present|pos(?:itive)?|not\ (?:seen|present)|n/a|[yn])"
_ENDS_ANSWERED = re.compile(rf"(?:[:=?-]|\.\.)\s*{_ANSWER}$", re.IGNORECASE)
# "No evidence of:" denies each item of the list below it.
_DENIES_LIST = re.compile(r"\b(?:no|without|negatives?|absent)(?: (?!change)\w+){0,3}:$", re.IGNORECASE)

_HEADING = r"""(?:findings?|impressions?|conclusions?|comparisons?|technique|indications?|(?:clinical\ )?history
    |recommendations?|opinion|summary|lungs?|pleura|pleural\ spaces?|heart(?:\ size)?|cardiac|mediastinum|hila|bones?
    |osseous(?:\ structures)?|soft\ tissues?|chest\ wall|lines|tubes|(?:support\ )?devices|other)"""
_MARKS_WITHIN_A_LINE = re.compile(
    # A number in an aside, as in "(image 3)", opens no item. This first branch passes over it.
    rf"""(?P<aside>\([^()]{{5,}}\))
    |(?<!\S)(?:\(?(?:\d{{1,2}}|[a-h]|[ivx]{{2,4}})\)|\#\d+|[*>])(?=\s)|[•·▪◦●‣]
    |(?P<heading>\b(?:{_HEADING}(?:\ ?(?:/|,|and|&)\ ?{_HEADING})*)\ ?:)""",
    re.IGNORECASE | re.VERBOSE,
)
_NEXT_FIELD = re.compile(rf"(: ?{_ANSWER})[ ,|]+(?=(?:[\w/]+ ){{0,3}}[\w/]+ ?:)", re.IGNORECASE)
# A dash, a tab, "=" or a question mark between a finding and what is said of it stands for a colon.
_LIKE_A_COLON = re.compile(
    rf"(?<![\d ]) +-+ +|(?<![\d ]) *[–—=\t]+ *|(?<! ) *(?:[?|-]|(?<!\.)\.{{3,}}) *(?={_ANSWER} *(?:$|[.,;|]))",
    re.IGNORECASE,
)
# A full stop ends nothing in "2.5 cm", "vs. edema" or "pl. eff. or".
_ABBREVIATION = re.compile(
    r"\b(vs|e\.g|i\.e|pl|pulm|bilat|approx|poss|prob|susp|rt|lt|dr)\."
    r"|\b(eff|fx|consol|neg)\.(?=,| (?:or|and|is|for)\b)",
    re.IGNORECASE,
)
_END = sentence_end(".;!|", also=r"(?<=\?)(?!\w)|(?<!\d)\.")


def _is_wrapped(line: str, following: str, has_full_stops: bool) -> bool:
    """Tell whether a line break lies within a statement. A report without full stops is likely a list."""
    if _BULLET.match(following) or _ENDS_ANSWERED.search(line):
        return False
    if _FIELD.match(following) and not following[0].islower():
        return False
    if line.endswith(":") or _UNFINISHED.search(line[-20:]):
        return True
    if re.match(r"[A-Z][a-z]|A ", following):
        return False
    if _CONTINUES.match(following):
        return True
    if _ENDS_WHOLE.search(line[-20:]) or _OPENS.match(following):
        return False
    return has_full_stops or len(line) >= _WRAPPED_WIDTH


def _unwrapped_lines(report: str) -> list[str]:
    lines: list[str] = []
    previous = lead = ""
    has_full_stops = bool(re.search(r"[^\d.]\.(?!\S)", report))
    for line in map(str.strip, report.splitlines()):
        if previous and line and _is_wrapped(previous, line, has_full_stops):
            lines[-1] += " " + line
        elif bullet := _BULLET.match(line):
            if _DENIES_LIST.search(previous):
                lead = "no "
            lines.append(lead + line[bullet.end() :])
        else:
            lines.append(line)
            lead = ""
        previous = line
    return lines


def _mark_end(found: re.Match[str]) -> str:
    return found["aside"] or f";{found['heading'] or ''}"


def statements(report: str) -> Iterator[str]:
    """Yield the statements as they are written, but for their bullets. A question keeps its mark."""
    for line in _unwrapped_lines(report):
        line = _ABBREVIATION.sub(lambda found: found.group().replace(".", ""), line)
        line = _LOST_FULL_STOP.sub(r"\1;", _MARKS_WITHIN_A_LINE.sub(_mark_end, _LIKE_A_COLON.sub(": ", line)))
        yield from filter(None, map(str.strip, _END.split(_NEXT_FIELD.sub(r"\1;", line))))
