"""Patterns for the identifiers that have a form: dates, numbers, addresses and e-mail, in English and Chinese.

Where a pattern has a group, that group is the identifier and the rest its context.
"""

import re
from collections.abc import Iterable, Iterator

from mrg.sdk import Identifier

_START, _END = r"(?<![A-Za-z\d])(?<!\d[.,])", r"(?![A-Za-z\d]|[.,]\d)"
_NO_UNIT = (
    r"(?! ?(?:[x×*] ?\d+(?:\.\d+)? ?[cmx×]|[%°]|[gL]\b(?!\.)|(?i:[cm]m|m[lg]|[cm]?gy|cc|hu|kvp?|[mu]ci"
    r"|mbq|msv|mcg|kg|mmhg|units|degrees?"
    r"|ribs?|levels?|vertebra\w*|o'?clock|position|of)\b|毫|厘米|点钟|肋))"
)
_MONTH = (
    r"(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?)|May|MAY"
)
_DAY, _NUMBERED_MONTH, _YEAR = r"(?:[12]\d|3[01]|0?[1-9])", r"(?:1[0-2]|0?[1-9])", r"(?:19|20)\d\d"
_NTH = rf"{_DAY}(?i:st|nd|rd|th)?"
_SPELT_DAY = (
    r"(?i:(?:twenty|thirty)[- ]\w+(?:st|nd|rd|th)|first|second|third|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf"
    r"|\w+teen|twentie|thirtie)th)"
)
_WEEKDAY = r"(?:(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?\.?,? )?"
_CLOCK = r"\d\d?:\d\d(?::\d\d)?(?: ?(?i:[ap]\.?m\b|hours|hrs))?"
_THEN_TIME = rf"(?:(?:T|,? (?:at |@ ?)?){_CLOCK}(?:Z|\+\d\d:\d\d)?)?"
_HAN = "\u3400-\u9fff"
_HAN_NUMBER = r"[\d〇○零一二三四五六七八九十]"
_NUMBER = r"[A-Za-z]{0,4}[-/]?\d[A-Za-z\d]*(?:(?:[-./]| (?=\d{3}))[A-Z]{0,3}\d[A-Za-z\d]*)*"
_LABEL_END = r"\.?(?: ?(?i:no|nr|num|number|id)\b\.?)?(?: is)?[ \t:：#]*"
_CAPITALISED = r"[A-Z\d][\w'’-]*\.?"
_STREET = (
    "Street|St|Avenue|Ave|Road|Rd|Boulevard|Blvd|Lane|Ln|Drive|Dr|Court|Ct|Way|Place|Pl|Terrace|Ter|Circle|Cir|Parkway"
    "|Pkwy|Highway|Hwy|Trail|Square|Sq|Close|Crescent|Gardens|Grove|Row|Plaza|Loop|Mews|Walk|Hill|Park|Pike|Route|Alley"
)
_STREET_IN_CAPITALS = _STREET.upper().replace("|CT|", "|")
_POSTCODE = r"(?:[A-Z]{2},? +\d{5}(?:-\d{4})?|[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|(?:[A-Z]{2} +)?[A-Z]\d[A-Z] \d[A-Z]\d)"
_FLAT = r"(?:(?i:apt|apartment|suite|ste|unit|flat|floor|building)\.? ?#?|#)\d\w*"
_TOWN = (
    rf"(?:,? +(?:{_CAPITALISED},? +){{0,4}}{_POSTCODE}|, (?:[A-Z][a-z]+,? ){{1,3}}(?:\d{{5}}|[A-Z]{{2}}\b)"
    rf"|(?:,(?: [A-Z][a-z]+){{1,3}}(?=[.,;\n]|$))+)"
)

_WITH_DIGITS = {
    "date": [
        rf"{_START}{_WEEKDAY}(?:{_YEAR}[-/.]{_NUMBERED_MONTH}[-/.]{_DAY}|{_DAY} ?[-/.] ?{_DAY} ?[-/.] ?{_YEAR}"
        rf"|{_DAY}(?:/{_DAY}/|-{_DAY}-|\.{_DAY}\.)\d\d{_NO_UNIT}){_THEN_TIME}{_END}",
        rf"{_START}{_WEEKDAY}(?:(?:{_NTH}(?: of)?[-/. ]{{0,2}})(?:{_MONTH})(?:[-/.,' ]{{0,2}}{_YEAR}"
        rf"|[-/']?\d\d| '?\d\d{_NO_UNIT})?"
        rf"|(?:{_YEAR}[-/ ])?(?:{_MONTH})[-/. ]{{0,2}}(?:(?:of )?{_YEAR}|'\d\d|(?:the )?{_NTH}"
        rf"(?:[-/,' ]{{1,2}}{_YEAR}|[-/]\d\d|,? '\d\d)?"
        rf"{_NO_UNIT})){_THEN_TIME}{_END}",
        rf"{_START}(?:{_NUMBERED_MONTH}[-/.]{_YEAR}|{_YEAR}[-/.]{_NUMBERED_MONTH}){_END}{_NO_UNIT}",
        r"\b(?i:on|since|from|dated|date:?|done|performed|(?:stud(?:y|ies)|exam\w*|film|ct|mri|radiographs?"
        r"|scan)(?: of)?|comparisons?:?|prior|dob:?)"
        rf" +({_DAY}/\d\d?){_END}{_NO_UNIT}",
        r"\b(?i:in|since|from|of|dated|until|born|b\.|dob:?|comparisons?:?|prior|ct|mri|cxr|study|exam)"
        rf" +\(?({_YEAR}){_END}{_NO_UNIT}",
        rf"{_START}{_DAY}[-/.](?i:[ivx]{{1,4}})[-/.]{_YEAR}{_END}",
        # A lesion's position on the clock face is a whole or half hour up to twelve.
        rf"(?<=\b(?i:at) )(?:(?:1[3-9]|2[0-3]):[0-5]\d|[01]?\d:(?![03]0)[0-5]\d|0\d[0-5]\d){_END}{_NO_UNIT}",
        rf"{_START}(?:\d\d?[:.]\d\d ?(?i:[ap]\.?m\b|hours|hrs)|(?<=at )\d{{4}} (?:hours|hrs))",
        rf"(?<!\d)(?:\d\d ?年 ?(?=\d\d? ?月)|{_YEAR} ?年 ?)(?:\d\d? ?月 ?(?:\d\d? ?[日号]?)?)?|"
        r"(?<!\d)\d\d? ?月 ?\d\d? ?[日号]",
    ],
    "phone": [
        rf"{_START}(?:\+\d{{1,3}}[-. ]?(?:\(\d+\)[-. ]?)?\d(?:[-. ]?\d){{6,12}}|"
        rf"(?:1[-. ])?\(\d{{2,5}}\)[-. ]?\d{{3,4}}[-. ]?\d{{3,4}}"
        rf"|(?:1[-. ])?\d{{3,5}}[-./ ]\d{{3,4}}[-. ]\d{{3,4}}|\d{{3}}-\d{{4}}|0\d{{2,4}}[- ]\d{{6,8}}|1[3-9]\d{{9}}"
        r"|0\d(?:[ .]\d\d){4})"
        rf"(?:,? ?(?i:x|ext\.? ?)\d{{1,5}})?{_END}{_NO_UNIT}",
        r"(?:\b(?i:tel|telephone|phone|ph|fax|cell|mobile|pager|pgr|beeper|bleep|ext|extension|callback"
        r"|call ?back|call|dial)"
        rf"|电话|分机|手机|传真|内线|短号)号?码?{_LABEL_END}(\d[-.\d ]+\d){_END}{_NO_UNIT}",
        rf"(?<![\d.] )(?<!\w)[xX](\d{{4,5}}|\d-\d{{4}}){_END}{_NO_UNIT}",
    ],
    "id": [
        r"(?:\b(?:MRN?(?= ?[#:\d]|N)|MRN|ID|PID|URN?|SSN|CSN|FIN|NPI|NHS|CHI|(?i:acc|acct|accession|account"
        r"|record|chart|case"
        r"|order|encounter|visit|hospital|unit|job|ref|reference|requisition|policy|licen[sc]e|room|bed|identifier|serial"
        r"|medicare|medicaid|insurance|member|rec"
        r"|patient(?= ?(?:#|no|num))))"
        rf"|[{_HAN}]号){_LABEL_END}(?=[-/A-Za-z]*\d[-./\w]{{2}})({_NUMBER}){_END}{_NO_UNIT}",
        rf"{_START}(?:[A-Z\d]{{1,5}}[-/])*[A-Z\d]{{0,6}}\d{{5,}}[A-Z\d]*(?:[-/][A-Z\d]+)*{_END}{_NO_UNIT}",
        rf"(?i:\b(?:no|number|mrn)\b)[.:# ]+(\d{{2,3}}(?: \d{{2,3}}){{2,}}){_END}{_NO_UNIT}",
        rf"{_START}\d{{1,3}}(?:\.\d+){{3,}}{_END}{_NO_UNIT}",  # A DICOM UID or an IP address.
        rf"{_START}\d{{4}}-\d{{3,4}}{_END}{_NO_UNIT}",
        rf"{_START}\d{{2,4}}(?:-\d{{2,4}}){{2,}}(?<=[-\d]{{8}}){_END}{_NO_UNIT}",
    ],
    "address": [
        rf"{_START}(?:{_FLAT},? )?\d{{1,5}}[A-Za-z]?,? (?:{_CAPITALISED} ){{1,4}}(?:{_STREET}|{_STREET_IN_CAPITALS})\b"
        rf"(?:\.(?=,))?(?: [NSEW]{{1,2}}\b)?(?:\.?,? {_FLAT})?{_TOWN}?",
        rf"{_START}\d{{1,5}} (?:[a-z]+ ){{1,2}}(?:street|avenue|road|boulevard|lane)\b(?:, [a-z]+(?=[.,;\n]|$))?",
        rf"(?:\b[A-ZÄÖÜ][\w-]*(?:stra(?:ße|sse)|str\.|weg|platz|gasse|straat|laan) \d{{1,4}}[a-z]?"
        rf"|{_START}\d{{1,4}},? (?i:rue|avenue|boulevard|chemin)(?: [a-z]{{2,3}}){{0,2}} [A-ZÉ][\w'’-]+)"
        r"(?:,? \d{4,5} [A-Z][\w-]+)?",
        rf"\b(?i:p\.? ?o\.? box) \d+{_TOWN}?",
        rf"\b(?:[A-Z][A-Za-z]+ ){{0,2}}[A-Z][A-Za-z]+,? +{_POSTCODE}{_END}",
        rf"\b(?i:address)[:：] *((?:\d|{_FLAT})[^\n;]{{4,80}}?)(?=  |\. |\.?$|\.?\n)",
        rf"(?:(?![住于至在址往到地])[{_HAN}]){{2,24}}(?:路|街|大道|巷|弄|村|镇|小区|花园|苑|胡同|新村)"
        r"(?:\d+[号栋幢弄组室楼座]楼?"
        rf"|\d+单元)(?:[{_HAN}]{{0,6}}\d+(?:号楼|单元|[号栋幢组室楼座层]))*",
    ],
}
_WITHOUT = {
    "email": [
        r"(?<![\w.+'-])[\w.+'-]+(?:@| ?[\[(]at[\])] ?)[A-Za-z\d-]+(?:\.[A-Za-z\d-]+)+",
        r"(?<![\w.+'-])[\w.+'-]+ at [a-z\d-]+(?: dot [a-z]+)+",
    ],
    "id": [r"\b(?:https?://|www\.)[!-~]*[\w/]"],
    "date": [
        rf"\b(?:{_SPELT_DAY} of (?:{_MONTH})|(?:{_MONTH}) (?:the )?{_SPELT_DAY})\b(?:,? {_YEAR})?",
        rf"\b(?i:in|since|from|of|last|early|late|mid)[ -](?=[A-Z][a-z]{{2}})({_MONTH})\b",
        rf"{_HAN_NUMBER}{{4}}年(?:{_HAN_NUMBER}{{1,2}}月(?:{_HAN_NUMBER}{{1,3}}[日号])?)?"
        rf"|{_HAN_NUMBER}{{1,2}}月{_HAN_NUMBER}{{1,3}}[日号]",
    ],
    "address": [rf"(?:[地住]址[:：为 ]+|家住|现住于?|居住[于在])([{_HAN}][{_HAN}\dA-Z-]{{3,40}})"],
}
_HYPHENS = str.maketrans("‐‑‒–－\N{NO-BREAK SPACE}", "----- ")
"""What a word processor puts in numbers. One character stands for one, so places stay the same."""
_DIGIT = re.compile(r"\d")
_AFTER_NAME = re.compile(rf"[ \t,]*[(（\[#]? ?([A-Z]{{0,4}}\d(?:[-/ ]?\d){{3,}}+){_END}{_NO_UNIT}")
_COMPILED = [
    (kind, needs_digit, re.compile(pattern, re.ASCII if kind == "email" else 0))
    for needs_digit, table in ((True, _WITH_DIGITS), (False, _WITHOUT))
    for kind, patterns in table.items()
    for pattern in patterns
]


def find_patterns(text: str) -> Iterator[Identifier]:
    text = text.translate(_HYPHENS)
    has_digit = _DIGIT.search(text) is not None
    for kind, needs_digit, pattern in _COMPILED:
        if has_digit or not needs_digit:
            yield from (Identifier(*found.span(pattern.groups), kind) for found in pattern.finditer(text))


def numbers_after(text: str, names: Iterable[Identifier]) -> Iterator[Identifier]:
    """Yield each number of four digits or more that follows a name, as a record number does without a label."""
    text = text.translate(_HYPHENS)
    for name in names:
        if number := _AFTER_NAME.match(text, name.end):
            yield Identifier(*number.span(1), "id")
