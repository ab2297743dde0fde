"""Finding dates, times of day and ages over 89. Numbers that only look like a date need a cue."""

import re
from collections.abc import Iterator, Set

from mrg.plugins.deidentifiers.lexicon import listed
from mrg.plugins.deidentifiers.passage import NUMBER_END, NUMBER_START, Passage
from mrg.sdk import Identifier

_MONTH = (
    r"(?:jan(?:uary?)?|feb(?:ruary?)?|mar(?:ch)?|apr(?:il)?|may|jun[ei]?|jul[yi]?|aug(?:ust)?|sep(?:t(?:ember)?)?"
    r"|o[ck]t(?:ober)?|nov(?:ember)?|de[cz](?:ember)?|marz|mai|enero|febrero|marzo|abril|mayo|junio|julio|agosto"
    r"|septiembre|octubre|noviembre|diciembre|janvier|fevrier|mars|avril|juin|juillet|aout|septembre|octobre|novembre"
    r"|decembre)(?![a-z])"
)
_MONTHS_THAT_ARE_WORDS = re.compile(r"\b(?:may|mar|march|mars|mayo|mai|dec|sep|sept|oct|aug)\b", re.IGNORECASE)
_DAY, _NUMBERED_MONTH, _YEAR = r"(?:[12]\d|3[01]|0?[1-9])", r"(?:1[0-2]|0?[1-9])", r"(?:19|20)\d\d"
_NTH = rf"{_DAY}(?:st|nd|rd|th|er)?"
_SPELT_DAY = (
    r"(?:(?:twenty|thirty)[- ])?(?:first|second|third|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf"
    r"|[a-z]{3,5}teen|twentie|thirtie)th)"
)
_WEEKDAY = r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|satur|sun)(?:day)?\.?,? )?"
_HAN_NUMBER = r"[\d〇○零一二三四五六七八九十]"


def _compiled(*patterns: str) -> re.Pattern[str]:
    return re.compile(f"{NUMBER_START}(?:{'|'.join(patterns)}){NUMBER_END}", re.IGNORECASE)


_WHOLE = re.compile(
    rf"{NUMBER_START}{_WEEKDAY}(?:{_YEAR}[-/.]{_NUMBERED_MONTH}[-/.]{_DAY}|{_DAY} ?[-/.] ?{_DAY} ?[-/.] ?{_YEAR}"
    rf"|{_DAY}[-/.][ivx]{{1,4}}[-/.]{_YEAR})(?:(?=T\d)|{NUMBER_END})",
    re.IGNORECASE,
)
_WITH_MONTH = _compiled(
    rf"{_WEEKDAY}(?:{_NTH}(?: of| de)?|{_SPELT_DAY} of)[-/. ]{{0,2}}{_MONTH}"
    rf"(?P<year>(?: del?)?[-/.,' ]{{0,2}}{_YEAR}|[-/']?\d\d| '\d\d| \d\d(?=[,;)]|\.(?!\d)|$))?",
    rf"{_WEEKDAY}(?:{_YEAR}[-/ ])?{_MONTH}[-/. ]{{0,2}}(?:(?P<only_year>(?:of |de )?{_YEAR}|'\d\d)"
    rf"|(?:the )?(?:{_NTH}|{_SPELT_DAY})(?P<last_year>[-/,' ]{{1,2}}{_YEAR}|[-/]\d\d|,? '\d\d)?)",
)
_SHORT = _compiled(rf"(?<!\d[-/])({_DAY})([-/.])({_DAY})\2(\d\d)(?![-/]\d)")
_MONTH_AND_YEAR = _compiled(rf"(?<!\d[-/])(?:{_NUMBERED_MONTH}[-/.]{_YEAR}|{_YEAR}[-/.](?:0[1-9]|1[0-2]))(?![-/]\d)")
_PARTIAL = _compiled(rf"(?<!\d[-/])(?:{_NUMBERED_MONTH}/\d\d?|{_DAY}/{_NUMBERED_MONTH})(?![-/]\d)")
_LONE_YEAR = _compiled(rf"(?<![-/]){_YEAR}(?![-/]\w)")
_LONE_MONTH = re.compile(rf"\b(?:in|since|from|last|early|late|mid)[ -](?=[a-z]{{4}}|may)({_MONTH})", re.IGNORECASE)
_CHINESE = re.compile(
    rf"(?<!\d)(?:\d\d ?年 ?(?=\d\d? ?月 ?\d)|{_YEAR} ?年 ?)(?:\d\d? ?月 ?(?:\d\d? ?[日号])?)?(?:\d\d? ?[日号])?"
    rf"|{_HAN_NUMBER}{{4}}年(?:{_HAN_NUMBER}{{1,2}}月(?:{_HAN_NUMBER}{{1,3}}[日号])?)?"
    rf"|(?<!\d){_HAN_NUMBER}{{1,2}} ?月 ?{_HAN_NUMBER}{{1,3}} ?[日号]"
)
_TIME = re.compile(
    r"(?:(?<=\dT)|(?<![A-Za-z\d:.]))(?:[01]?\d|2[0-3])(?::[0-5]\d(?::[0-5]\d)?(?:Z|\+\d\d:\d\d)?|(?<=\d\d)[0-5]\d)"
    rf"(?P<marked> ?(?:[ap]\.?m\b|hours\b|hrs\b))?{NUMBER_END}",
    re.IGNORECASE,
)

_STUDY = (
    r"(?:stud(?:y|ies)|exam\w*|films?|ct|cta|mri?|pet|cxr|x-?rays?|radiographs?|scans?|ultrasound|sonogram|mammogram"
    r"|imaging|report|biopsy|surgery|operation|priors?|previous|comparisons?)"
)
_DATED = re.compile(
    rf"\b(?:since|dated?|dob|born|until|{_STUDY}(?: of| from| on| in)?|(?:compared?|comparison) (?:to|with)"
    r"|(?:unchanged|stable|new) from|(?:done|performed|admitted|discharged|obtained|placed|removed|diagnosed|resected"
    r"|signed|discussed|notified|called|fell|taken) (?:on|in)|date of \w+|vom|del)(?: the)?[ \t:(]*$"
)
_THEN_STUDY = re.compile(rf" (?:chest )?{_STUDY}\b")
_ON = re.compile(r"\b(?:on|from|of|by|until|since|to|the|am|le|el)[ :]+$")
_LISTED_DATE = re.compile(r"\d/\d\d?/\d{2,4}(?:,| and|, and) $")
_SHARE = re.compile(r" (?:of|rule|pain|strength|power|murmur|nodes|cores|ago|history|tesla|t)\b")
_SIDE = re.compile(r" (?:in|of|within|on) the (?:left|right)|,? [\d.]+ ?cm")

_OVER_89 = (
    r"(9\d|1[01]\d|ninety(?:[- ](?:one|two|three|four|five|six|seven|eight|nine))?"
    r"|(?:one |a )?hundred(?:[- ](?:and[- ])?(?:one|two|three|four|five|six|seven|eight|nine|ten))?)"
)
_PERSON = r"(?:wo)?man|(?:fe)?male|lady|gentleman|patient|pt"
_AGES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{NUMBER_START}(?<!pack )(?<!for )(?<!past )(?<!last )0?{_OVER_89}(?:\.\d)?\+?"
        rf"(?:[- ]{{0,3}}(?:years?|yrs?\.?|y)[- ]{{0,3}}(?:old|of age)"
        rf"|[- ]?(?:y[./ ]?o(?:[./ ]?[mf])?|yrs?|(?<!90)y|y ?[mf]|y (?:{_PERSON}))\b"
        r"|[- ]years?\b(?! ago|[- ]pack)"
        r"|[- ]?(?:anos|ans|anni|jahre|jahrig\w*|jaehrig\w*)\b| ?周?岁|(?:st|nd|rd|th) birthday)",
        rf"(?:\b(?<!gestational )(?<!bone )(?<!fetal )(?:aged?|edad|alter|s?he turn(?:ed|s))|年龄)"
        rf"(?: of| is|/sex| \(y[a-z]{{0,4}}\))?[ \t:=(]{{0,6}}"
        rf"{_OVER_89}(?![\d%]|\.\d\d|th"
        r"|[- ]?(?:days?|d|weeks?|wks?|months?|mo|hours?|degrees?|percent|天|个?月)(?![a-z]))",
        rf"\b(?:(?:she|he|patient|pt|who) (?:is|was)(?: now)?|(?:{_PERSON})(?:,| of| \()) ?{_OVER_89}"
        r"(?= years?\b|[,;)]|\.(?!\d)|$| (?:and|with|who)\b)",
        rf"(?:^|(?<=[.:\n])|(?<=\ba)|(?<=\bthis))[ \t]?(?<!temp: )(?<!temperature: )(?<!\bt: )(?<!fever. )"
        rf"(?<!\d\.){_OVER_89}(?: ?/? ?[mf](?:,| (?:with|who|w|s/p|p/w|h/o|hx|present\w+|post|fell|found|after)\b)"
        r"| (?:fe)?male\b)",
        rf"\b(?<!/)(?-i:[MF]) ?/ ?{_OVER_89}(?![\d/%]|\.\d)",
        r"\bin (?:his|her|their) (?:(?:early|mid|late)[- ])?(90'?s|nineties)\b",
        r"\b(nonagenarian|centenarian)\b",
        r"(九十[一二三四五六七八九]?|一百零?[一二三四五六七八九]?)(?:余|多|周)?岁",
    )
]
_AGE_AFTER_NAME = re.compile(rf"(?:, | \(| is ){_OVER_89}(?: ?[MFmf])?(?:[,)]|\.(?!\d))")
_HINTS_AT_AGE = re.compile(r"9\d|1[01]\d|ninet|hundred|enarian|genarian|岁", re.IGNORECASE)


def find_ages(passage: Passage, name_ends: Set[int]) -> Iterator[Identifier]:
    """Yield each age over 89, which few enough people have for it to identify them."""
    for pattern in _AGES if _HINTS_AT_AGE.search(passage.text) else ():
        yield from (Identifier(*found.span(1), "age") for found in pattern.finditer(passage.text))
    for end in name_ends:
        if found := _AGE_AFTER_NAME.match(passage.text, end):
            yield Identifier(*found.span(1), "age")


def _is_dated(passage: Passage, found: re.Match[str]) -> bool:
    """Tell whether the words on either side call for a date: "since", "DOB", "the CT of"."""
    return bool(_DATED.search(passage.before(found.start())) or _THEN_STUDY.match(passage.after(found.end())))


def _is_named_date(passage: Passage, found: re.Match[str]) -> bool:
    """Tell a date with a month's name from "segment 4 may be" and "dec 5 mm"."""
    if found["year"] or found["only_year"] or found["last_year"]:
        return not passage.has_unit(found.end()) or bool(re.search(_YEAR, found[0]) and not found["only_year"])
    if found[0][-1].isdigit() and passage.has_unit(found.end()):
        return False
    if not (word := _MONTHS_THAT_ARE_WORDS.search(found[0])):
        return True
    following = passage.index(found.end())
    runs_on = found[0][-1].isalpha() and passage.text.startswith(" ", found.end()) and passage.joined(following)
    if runs_on and word.end() == len(found[0]) and not passage.stands_out(passage.index(found.start() + word.start())):
        verb = passage.key(following) in ("be", "have", "not", "also") or passage.words[following].entry.medical
        if verb or not _ON.search(passage.before(found.start())):
            return False
    is_ordinal = re.search(r"\d(?:st|nd|rd|th)", found[0], re.IGNORECASE) is not None
    cued = _ON.search(passage.before(found.start())) is not None or _is_dated(passage, found)
    return cued or is_ordinal or (word[0].istitle() and passage.near_lower_case(following))


def _is_short_date(passage: Passage, found: re.Match[str]) -> bool:
    """Tell the date 9/10/11 from the ribs 9/10/11."""
    first, second, third = (int(found[group]) for group in (1, 3, 4))
    if min(first, second) > 12:
        return False
    if any(found[group].startswith("0") for group in (1, 3, 4)):
        return True
    if _DATED.search(passage.before(found.start())):
        return not passage.has_unit(found.end()) or "dob" in passage.before(found.start())[-8:]
    if passage.is_quantity(*found.span()) or passage.after(found.end()).startswith((" of series", " of image")):
        return False
    counts = first < second < third <= 12 or 12 >= first > second > third
    if counts and passage.sentence_has(found.start(), "counted"):
        return False
    before = passage.before(found.start())
    cued = _is_dated(passage, found) or _ON.search(before) is not None or _LISTED_DATE.search(before) is not None
    return cued or not (counts or found[2] == ".")


def _dates(passage: Passage) -> Iterator[re.Match[str]]:
    text = passage.text
    yield from (found for found in _WITH_MONTH.finditer(text) if _is_named_date(passage, found))
    yield from () if text.isascii() else _CHINESE.finditer(text)
    if not re.search(r"\d", text):
        return
    yield from _WHOLE.finditer(text)
    yield from (found for found in _SHORT.finditer(text) if _is_short_date(passage, found))
    for found in _MONTH_AND_YEAR.finditer(text):
        if not passage.is_quantity(*found.span()) and ("." not in found[0] or _is_dated(passage, found)):
            yield found
    for found in _PARTIAL.finditer(text):
        before, after = passage.before(found.start()), passage.after(found.end())
        # "On CT 4/12" and "(4/12)" give a series and an image.
        locates = re.search(rf"\($|\bin $|\bon (?:\w+ )?{_STUDY} $", before) is not None
        cued = _DATED.search(before) or (found[0].startswith("0") and _ON.search(before))
        if cued and not (locates or passage.has_unit(found.end()) or _SHARE.match(after)):
            yield found
    for found in _LONE_YEAR.finditer(text):
        is_year = _is_dated(passage, found) or re.search(r"\bin $", passage.before(found.start()))
        if is_year and not passage.has_unit(found.end()):
            yield found


def find_dates(passage: Passage, name_ends: Set[int]) -> Iterator[Identifier]:
    """Yield dates and times of day. A time needs "am" or "pm", or a date or a name before it."""
    text, date_ends = passage.text, set[int]()
    for found in _dates(passage):
        date_ends.add(found.end())
        yield Identifier(*found.span(), "date")
    for found in _LONE_MONTH.finditer(text):
        index = passage.index(found.start(1))
        is_word = _MONTHS_THAT_ARE_WORDS.fullmatch(found[1]) and not passage.stands_out(index)
        if not is_word and passage.key(index + 1) not in listed("heads", "terms", "facilities"):
            yield Identifier(*found.span(1), "date")
    for found in _TIME.finditer(text):
        lead = re.search(r"(?:T|,? (?:at |@ ?)?)$", text[max(0, found.start() - 5) : found.start()], re.IGNORECASE)
        start = found.start() - (len(lead[0]) if lead else 0)
        if _is_time(passage, found, follows=start in date_ends or start in name_ends):
            yield Identifier(start if start in date_ends else found.start(), found.end(), "date")


def _is_time(passage: Passage, found: re.Match[str], follows: bool) -> bool:
    """Tell a time of day from a place on the clock face, an image's number or a duration."""
    at = passage.before(found.start()).endswith("at ")
    if found["marked"]:
        return follows or at or "m" in found["marked"].lower()
    if ":" not in found[0]:
        return follows and at and not passage.has_unit(found.end())
    on_clock_face = 1 <= int(found[0].partition(":")[0]) <= 12 and found[0].count(":") == 1
    if on_clock_face and (passage.sentence_has(found.start(), "clock-face") or _SIDE.match(passage.after(found.end()))):
        return False
    return follows and not passage.has_unit(found.end())
