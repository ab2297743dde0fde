"""The default de-identifier, which needs no download."""

import re
from collections.abc import Collection, Iterator, Sequence

from mrg.plugins.deidentifiers.chinese import SIGNER, KnownChineseNames, find_chinese
from mrg.plugins.deidentifiers.cues import Span
from mrg.plugins.deidentifiers.dates import find_ages, find_dates
from mrg.plugins.deidentifiers.known_names import KnownNames
from mrg.plugins.deidentifiers.lexicon import listed
from mrg.plugins.deidentifiers.names import cued_names
from mrg.plugins.deidentifiers.numbers import find_numbers, record_numbers
from mrg.plugins.deidentifiers.passage import Passage
from mrg.plugins.deidentifiers.places import find_addresses, find_hospitals
from mrg.sdk import Deidentifier, Identifier

_SIGNATURE = re.compile(
    r"(?:(?<=\n)|(?<=[.。] )|(?<=。)|^)[ \t]*+(?:(?:this report (?:was|has been) )?(?:electronically |digitally |e-)?"
    r"(?:signed|dictated|transcribed|verified|approved|authenticated|finali[sz]ed|reported|interpreted|read)\b"
    rf"|radiologist:|{SIGNER}).*",
    re.IGNORECASE,
)
_FOUND = "\0"
_PART_OF_SIGNATURE = re.compile(
    rf"{SIGNER}|\b(?:m[rs]\.? (?={_FOUND})|m\.d\b|d\.o\b|pa-c\b)|(?<={_FOUND}), (?:do|pa|np)\b"
)


def _signatures(text: str, found: Sequence[Identifier]) -> Iterator[Identifier]:
    """Yield the rest of each line that holds nothing but a signature. Any other word or number keeps the line."""
    if not found:
        return
    characters = list(text)
    for each in found:
        characters[each.start : each.end] = _FOUND * (each.end - each.start)
    masked, allowed = "".join(characters), listed("signing", "roles", "degrees", "titles")
    for line in _SIGNATURE.finditer(text):
        rest = masked[line.start() : line.end()].lower()
        if _FOUND in rest and allowed.issuperset(re.findall(r"\w+|[+?]", _PART_OF_SIGNATURE.sub(" ", rest))):
            yield Identifier(*line.span(), "signature")


def _name(passage: Passage, span: Span) -> Identifier:
    return Identifier(passage.words[span[0]].start, passage.words[span[1]].end, "name")


def _cued(passage: Passage) -> list[Identifier]:
    return [*(_name(passage, span) for span in cued_names(passage)), *find_chinese(passage.text)]


class Rules(Deidentifier):
    """Finds names, dates, ages over 89, phone and record numbers, addresses, hospitals, e-mail and signature lines.

    A name needs a title, a label, a cue such as "discussed with", or a value from the patient's record.
    """

    def find(self, texts: Sequence[str], known: Collection[str], words: Collection[str]) -> list[list[Identifier]]:
        """Return each text's identifiers. A name that a cue shows in one text is also found in the others."""
        passages = [Passage(text) for text in texts]
        cued = list(map(_cued, passages))
        # A value with a digit is a code, whose words name nobody. DICOM writes a name with carets.
        names = [value for value in known if "^" in value or not any(map(str.isdigit, value))]
        for passage, found in zip(passages, cued, strict=True):
            names += [passage.text[each.start : each.end] for each in found if each.kind == "name"]
        known_names, known_chinese, numbers = KnownNames(names, words), KnownChineseNames(names), record_numbers(known)
        for passage, found in zip(passages, cued, strict=True):
            found += [*(_name(passage, span) for span in known_names.find(passage)), *known_chinese.find(passage.text)]
            name_ends = {each.end for each in found if each.kind == "name"}
            found += [*find_dates(passage, name_ends), *find_ages(passage, name_ends), *find_addresses(passage)]
            found += [*find_hospitals(passage), *find_numbers(passage, name_ends, numbers)]
            found[:] = map(passage.original, [*_signatures(passage.text, found), *found])
        return cued
