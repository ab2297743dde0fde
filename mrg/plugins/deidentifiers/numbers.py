"""Finding phone and record numbers, e-mail addresses and links.

A number needs a label, a name before it or a form that no measurement has.
"""

import re
from collections.abc import Iterable, Iterator, Set

from mrg.plugins.deidentifiers.passage import NUMBER_END, NUMBER_START, Passage
from mrg.sdk import Identifier

_MARK = r"\.? ?(?:#|(?:no|nr|num|number|id|n°)\b\.?)"
_LABEL_END = r"\.?(?: is)?[ \t:#=-]{0,12}"
_VALUE = (
    r"(\d{2,4}(?: \d{2,5}(?![\d.,]?\d| ?[-x×%]| ?(?:[cm]m|ml|cc|y))){1,4}"
    r"|(?:(?:[a-z]{2}\d|(?-i:[A-Z]{1,2})) (?=\d{5})|[a-z]{1,5}[-/]?)?"
    r"\d[a-z\d]{0,24}(?:[-./][a-z]{0,3}\d[a-z\d]{0,24}){0,12})"
)
_RECORD_LABEL = re.compile(
    rf"(?:(?<![a-z])(?:mrn|m\.r\.n|ssn|nhs|npi|csn|urn|nhc|dni|accession|medical record|social security"
    rf"|(?:patient|pt|study) ?id|fallnummer|patientennummer|historia clinica)(?:{_MARK})?"
    rf"|(?:住院|门诊|检查|病案|病历|影像|放射|超声|登记|就诊|申请单?|身份证|证件|医保|卡|床|流水|病理|标本|ID|CT|X线)号码?)"
    rf"{_LABEL_END}{_VALUE}{NUMBER_END}",
    re.IGNORECASE,
)
_DOUBTFUL_LABEL = re.compile(
    r"(?:\b(?:mr|id|pid|ur|fin|chi|acc|acct|account|record|rec|chart|case|order|encounter|visit|hospital|hosp|unit|job"
    r"|ref|reference|requisition|policy|licen[sc]e|passport|room|identifier|serial|s/n|medicare|medicaid|insurance"
    rf"|member|patient|pt|study|file|filed under|dossier)(?![a-z])({_MARK})?|编号){_LABEL_END}{_VALUE}{NUMBER_END}",
    re.IGNORECASE,
)
_AFTER_NAME = re.compile(
    rf"(?:(?<=\b[A-Za-z])\.)?[ \t,|]{{0,12}}[(\[#]? ?([A-Za-z]{{0,4}}-?\d(?:[-/ ]?\d){{3,24}}+){NUMBER_END}"
)
_CODE = re.compile(rf"{NUMBER_START}[A-Za-z\d]++(?:[-_/.][A-Za-z\d]++)*+")
_NO_MEASUREMENT = re.compile(
    r"(?!rs\d|nct\d)(?:[a-z\d]{1,5}[-/])*(?:\d{8,}x?|0\d{5,}|\d{0,4}[a-z]{1,6}-?\d{6,}[a-z]?)"
    r"|[a-z]{2}-\d\d-\d{5,}|\d{3}-\d\d-\d{4}|\d(?:\.\d+){5,}|(?:10|172|192)(?:\.\d{1,3}){3}",
    re.IGNORECASE,
)

_EXTENSION = r"(?:,? ?(?:x|ext\.? ?)\d{1,5})?"
_PHONE = re.compile(
    rf"{NUMBER_START}(?:\+\d{{1,3}}[-. ]?(?:\(\d{{1,4}}\)[-. ]?)?\d(?:[-. ]?\d){{6,11}}"
    r"|(?:1[-. ])?\(\d{3,5}\)[-. ]?\d{3,4}[-. ]?\d{3,4}|(?:1[-. ])?[2-9]\d\d[-./]\d{3}[-.]\d{4}"
    r"|0\d{2,4}[-/ ]\d{3,4}[- ]?\d{3,4}|1[3-9]\d-?\d{4}-?\d{4}|0\d(?:[ .]\d\d){4}|[2-9]\d\d-0\d{3})"
    rf"{_EXTENSION}{NUMBER_END}",
    re.IGNORECASE,
)
_DOUBTFUL_PHONE = re.compile(
    rf"{NUMBER_START}(?:(?:\d{{3}}[- ])?\d{{3}}[-. ]\d{{4}}{_EXTENSION}|x\d(?:-?\d){{3,4}}){NUMBER_END}", re.IGNORECASE
)
_CALLING = re.compile(
    r"\b(?:call|phone|telephone|reach|page|contact|message|fax|dial|notif|discuss|relay|spoke|question|communicat)"
)
_PHONE_LABEL = re.compile(
    r"(?:\b(?:tel|telephone|telefono?|phone|ph|fax|cell|mobile|pager|pgr|beeper|bleep|ext|extension"
    rf"|call ?back|call|dial)(?:{_MARK})?|(?:电话|分机|手机|传真|内线|短号|拨打)号?码?){_LABEL_END}"
    rf"(\d{{2,4}}(?: \d{{2,4}}){{2,4}}|\d(?:-?\d){{3,14}}|\d{{3}}[. ]\d{{4}}){NUMBER_END}",
    re.IGNORECASE,
)
_EMAIL = re.compile(
    r"(?<![\w.+'-])[\w.+'-]++(?:(?:@| ?[\[(]at[\])] ?)[a-z\d-]++(?:\.[a-z\d-]+)*\.[a-z]{2,}"
    r"| at [a-z\d-]++(?: dot [a-z]+)+)",
    re.ASCII | re.IGNORECASE,
)
_LINK = re.compile(r"\b(?:https?://|www\.)[!-~]*[\w/]", re.ASCII | re.IGNORECASE)


def _digits(text: str) -> int:
    return sum(map(str.isdigit, text))


def record_numbers(values: Iterable[str]) -> set[str]:
    """Return the values that are too long to occur in a finding by chance, as "12" and "T12" would, in lower case."""
    codes = (value.lower() for value in values if _CODE.fullmatch(value))
    return {code for code in codes if _digits(code) > (3 if re.search("[a-z]", code) else 4)}


def _phones(passage: Passage, name_ends: Set[int]) -> Iterator[tuple[int, int]]:
    text = passage.text
    yield from (found.span() for found in _PHONE.finditer(text) if not passage.has_unit(found.end()))
    yield from (found.span(1) for found in _PHONE_LABEL.finditer(text) if not passage.has_unit(found.end()))
    for found in _DOUBTFUL_PHONE.finditer(text):
        before = passage.before(found.start())
        cued = _CALLING.search(before) is not None and before.endswith((" at ", " on ", "(", ", ", ": "))
        if (cued or not name_ends.isdisjoint(range(found.start() - 4, found.start()))) and not passage.is_quantity(
            *found.span()
        ):
            yield found.span()


def _records(passage: Passage, name_ends: Set[int], known: Set[str]) -> Iterator[tuple[int, int]]:
    text = passage.text
    for found in _RECORD_LABEL.finditer(text):
        if _digits(found[1]) > 4 or not (passage.has_unit(found.end()) or re.fullmatch(r"\d[a-zA-Z]+", found[1])):
            yield found.span(1)
    for found in _DOUBTFUL_LABEL.finditer(text):
        is_long = re.search(r"\d{5}|^[A-Za-z]+-?\d{4}|\d-\d+-\d\d|^\d{4}-\d{4}$", found[2]) is not None
        is_marked = found[1] is not None or found[0].lower().startswith(("room", "id:"))
        if (is_long or (is_marked and _digits(found[2]) > 2)) and not passage.has_unit(found.end()):
            yield found.span(2)
    for end in name_ends:
        number = _AFTER_NAME.match(text, end)
        if (
            number
            and (_digits(number[1]) > 4 or number[0].lstrip(" ,.")[0] in "([#")
            and not passage.has_unit(number.end())
        ):
            yield number.span(1)
    for found in _CODE.finditer(text):
        if _digits(found[0]) < 4:
            continue
        whole = found[0].lower() in known or (len(found[0]) <= 64 and _NO_MEASUREMENT.fullmatch(found[0]))
        parts = [found] if whole else re.compile(r"[A-Za-z\d]+").finditer(text, *found.span())
        for part in parts:
            is_known = whole or (part[0].lower() in known and "." not in found[0])
            if is_known and not (part[0].isdigit() and passage.is_quantity(*part.span())):
                yield part.span()


def find_numbers(passage: Passage, name_ends: Set[int], known: Set[str]) -> Iterator[Identifier]:
    """Yield phone and record numbers, e-mail addresses and links. `known` are the data's `record_numbers`."""
    yield from (Identifier(*found.span(), "email") for found in _EMAIL.finditer(passage.text))
    yield from (Identifier(*found.span(), "id") for found in _LINK.finditer(passage.text))
    if re.search(r"\d", passage.text):
        yield from (Identifier(*span, "phone") for span in _phones(passage, name_ends))
        yield from (Identifier(*span, "id") for span in _records(passage, name_ends, known))
