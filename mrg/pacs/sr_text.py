"""Putting the content tree of a DICOM SR into prose, section by section, with every finding as it was stated."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

from mrg.core.contracts.splitter import ADDENDUM, IN_TARGET, SECTIONS
from mrg.core.data.report_text import joined, split_report
from mrg.core.segmenter import STOPS, is_han, sentence_end, split_after
from mrg.pacs.sr_items import Concept, Item, terms
from mrg.plugins.splitters.headings import section_of

_CODED_SECTIONS = (*IN_TARGET, "indication", "technique", "comparison", "omitted")
_CONTEXT = ("HAS OBS CONTEXT", "HAS ACQ CONTEXT")
_MODIFIERS = ("HAS CONCEPT MOD", "HAS PROPERTIES")
_STATES = ("absent", "unlikely", "possible", "probable", "present")
_WORDINGS = {
    "absent": ("No {}", "No evidence that {}", "未见{}"),
    "unlikely": ("{} is unlikely", "It is unlikely that {}", "{}可能性小"),
    "possible": ("Possible {}", "Possibly {}", "可疑{}"),
    "probable": ("Probable {}", "Probably {}", "{}可能性大"),
}
"""For a noun phrase, for a clause and for Chinese."""
_NEGATED = re.compile(r"\b(?:no|not|absent|absence|none|negative|keine?)\b|^without\b|未见|^无", re.IGNORECASE)
_OPENING = re.compile(r"^(?:there (?:is|are) )?(?:an? )?", re.IGNORECASE)
_CLAUSE = re.compile(r"\b(?:is|are|has|have|shows?)\b", re.IGNORECASE)
_SENTENCE_END = sentence_end(".!?。", spaced=True)


class _Piece(NamedTuple):
    """The words of one item."""

    section: str | None
    text: str
    typed: bool = False
    """Whether it is a TEXT item as its author typed it, and so may be a line or a part of a sentence."""
    inline: str = ""
    """Its words within a sentence of a CONTINUOUS container. Blank outside one."""


def _split(text: str) -> list[str]:
    return [sentence.strip() for sentence in split_after(text.strip(), _SENTENCE_END)]


def _lowered(text: str) -> str:
    """Take the capital from a first word, unless it is an abbreviation."""
    return text[0].lower() + text[1:] if text[1:2].islower() else text


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _label(item: Item) -> str:
    """Return an item's name if it says something of the patient, unlike "Finding"."""
    name = item.name
    generic = name.made_of("generic") or name.among(*_CODED_SECTIONS) or section_of(name.meaning)
    return "" if generic and not name.among("complications") else name.meaning.rstrip(" :")


def _names_certainty(item: Item) -> bool:
    return item.name.made_of("certainty", "about certainty") or item.name.among("negation")


def _state(item: Item) -> str | None:
    """Return the state that an item's value gives, such as `absent`."""
    return next((state for state in _STATES if item.value.among(state)), None)


def _certainty(modifier: Item) -> str | None:
    """Return the state that a modifier gives its finding. None if it is about something else, such as calcification."""
    state = "absent" if modifier.value.among("negative") else _state(modifier)
    if modifier.name.among("negation"):
        denied = modifier.value.meaning.casefold() in ("no", "false") or modifier.value.code == "373067005"
        return "present" if denied else "absent" if state in ("present", "absent") else state
    unnamed = modifier.kind == "CODE" and modifier.relation in _MODIFIERS and not _label(modifier)
    if not (unnamed or _names_certainty(modifier)):
        return None
    if modifier.value.meaning.casefold() == "none" and "presen" not in modifier.name.meaning.casefold():
        return None  # "Qualifier: none" denies the qualifier.
    if percent := re.fullmatch(r"(\d+(?:\.\d*)?) %", modifier.value.meaning):
        chance = float(percent[1])
        return "absent" if chance == 0 else "possible" if chance <= 50 else "probable" if chance < 90 else "present"
    return state


def _stated(text: str, state: str | None) -> str:
    """Word each sentence of a finding with its state. One that holds a negation already is left alone."""
    if state not in _WORDINGS:
        return text
    worded = []
    for sentence in _split(text):
        if not (_NEGATED.search if state in ("absent", "unlikely") else _NEGATED.match)(sentence):
            words = _lowered(_OPENING.sub("", sentence).rstrip(".。"))
            form = 2 if is_han(words) else 1 if _CLAUSE.search(words) else 0
            sentence = _capitalised(_WORDINGS[state][form].format(words)) + sentence[len(sentence.rstrip(".。")) :]
        worded.append(sentence)
    return " ".join(worded)


def _is_qualifier(item: Item) -> bool:
    """Tell whether an item that stands beside a finding belongs to it."""
    if _names_certainty(item):
        return _certainty(item) is not None
    return item.kind == "CODE" and item.name.among("laterality", "site")


def _regrouped(parent: Item) -> Item:
    """Move a certainty, side or site that stands beside its finding, as in a measurement group, below that finding."""
    children = [replace(child, children=list(child.children)) for child in parent.children]
    contained = [child for child in children if child.relation == "CONTAINS" and child.value.meaning]
    findings = [
        child
        for child in contained
        if child.kind in ("TEXT", "CODE") and not _is_qualifier(child) and _section(child, None) in (None, *IN_TARGET)
    ]
    owners, moved = {id(finding) for finding in findings}, set()
    # Qualifiers follow their finding, unless the container opens with one and ends in a finding.
    leading = bool(contained) and _is_qualifier(contained[0]) and not _is_qualifier(contained[-1])
    owner = findings[-1 if leading else 0] if findings else None
    for child in reversed(contained) if leading else contained:
        if id(child) in owners:
            owner = child
        elif _is_qualifier(child):
            child.relation = _MODIFIERS[0]
            if owner and parent.kind == "CONTAINER":
                owner.children.append(child)
                moved.add(id(child))
    return replace(parent, children=[child for child in children if id(child) not in moved])


def _stands_alone(item: Item) -> bool:
    """Tell whether a property is a finding of its own, rather than a measure or a quality."""
    return bool(_state(item) or not _label(item) or any(map(_certainty, item.children)))


def _modifiers(item: Item) -> tuple[str | None, list[Item], list[Item]]:
    """Divide an item's children into its state, the modifiers that describe it, and statements of their own."""
    state, details, statements = None, [], []
    for child in item.children:
        if child.relation != "CONTAINS" and (certainty := _certainty(child)):
            state = certainty if state in (None, "present") or certainty == "absent" else state
        elif child.relation in _CONTEXT or child.name.among("omitted"):
            continue
        elif child.relation not in _MODIFIERS or not child.value.meaning:
            statements.append(child)
        elif (child.relation == "HAS PROPERTIES" or child.name.among("features")) and _stands_alone(child):
            statements.append(child)  # "Calcification: absent" must not be read as denying its nodule.
        else:
            details.append(child)
    return state, details, statements


def _described(text: str, details: Sequence[Item]) -> str:
    """Add a finding's modifiers: a side before a short term, and the others in brackets."""
    notes = []
    for detail in details:
        state, inner, statements = _modifiers(detail)
        value = _lowered(_stated(_described(detail.value.meaning.rstrip("."), [*inner, *statements]), state))
        is_term = 0 < len(text.split()) <= 4 and not (_NEGATED.search(text) or _CLAUSE.search(text))
        if detail.name.among("laterality") and is_term:
            if value.casefold() not in text.casefold():
                text = f"{_capitalised(value)} {_lowered(_OPENING.sub('', text))}"
        elif value:
            notes.append(f"{' '.join(map(_lowered, label.split()))}: {value}" if (label := _label(detail)) else value)
    body = text.rstrip(".")
    if not (notes and body):
        return text or "; ".join(notes)
    return f"{body} ({'; '.join(notes)}){text[len(body) :]}"


def _section(item: Item, outer: str | None) -> str | None:
    """Name the section of an item that stands in the section `outer`."""
    coded = next((name for name in _CODED_SECTIONS if item.name.among(name)), None)
    own, heads = coded or section_of(item.name.meaning), item.kind == "CONTAINER"
    if outer is None or own is None:
        return outer or own
    if outer == "technique":
        return own if heads else outer
    if outer not in SECTIONS or own == "findings":
        return outer
    # A word such as "Name" or "Comparison" may label a part of the findings.
    return own if coded or heads or own in (*IN_TARGET, "indication", "signature") else outer


def _statement(item: Item, section: str | None, state: str | None, details: Sequence[Item], continuous: bool) -> _Piece:
    """Word an item that has a value."""
    label, value = _label(item), item.value.meaning
    if label and item.kind != "NUM" and _state(item):  # The name is the finding.
        label, value, state = "", label, _state(item)
    if item.kind == "CODE" and item.name.among("recommendations"):
        value = f"{value} is recommended"
    labelled = f"{label}: {value}" if label and label.casefold() not in value.casefold() else value
    if state in _WORDINGS and item.kind == "NUM":
        state = None
    text = _stated(_described(value if state in _WORDINGS else labelled, details), state)
    if label and state in _WORDINGS:
        text = f"{label}: {_lowered(text)}"
    typed = item.kind == "TEXT" and text == labelled and value == item.value.meaning
    inline = (
        text if typed else _lowered(text.replace(f"{label}: ", f"{label} " if item.kind == "NUM" else "", bool(label)))
    )
    return _Piece(section, text if typed else _capitalised(text), typed, inline if continuous else "")


def _container(item: Item, section: str | None, state: str | None) -> Iterator[_Piece]:
    """Word a container. Its name is a subheading or, if it holds no finding, may be the finding itself."""
    own, details, statements = _modifiers(_regrouped(item))
    label, state = _label(item), own or state
    if item.name.among("negatives"):
        label, state = "", "absent"
    if label and len(statements) == 1 and not _label(statements[0]) and (said := _state(statements[0])):
        own, state, statements = said, said, []
    holds_findings = any(each.kind == "CONTAINER" or (each.value.meaning and not _label(each)) for each in statements)
    if label and own and not holds_findings:
        yield _Piece(section, _stated(_described(label, details), state))
        label, details, state = "", [], None
    pieces = list(_pieces(statements, section, state, item.continuous))
    if heading := _capitalised(_described(label, details)):
        if pieces and pieces[0].section in (section, *IN_TARGET):
            text = f"{heading}: {pieces[0].text}"
            pieces[0] = pieces[0]._replace(text=text, inline=pieces[0].inline and text)
        elif details:
            yield _Piece(section, heading)
    yield from pieces


def _pieces(items: Sequence[Item], outer: str | None, inherited: str | None, continuous: bool) -> Iterator[_Piece]:
    for before, item in zip([None, *items], items, strict=False):
        section = _section(item, outer)
        if before and before.name == item.name and before.kind == item.kind == "TEXT" and not _state(item):
            item = replace(item, name=Concept())  # The lines of one text have its name once.
        if item.kind == "CONTAINER":
            yield from _container(item, section, inherited)
            continue
        state, details, statements = _modifiers(_regrouped(item))
        if item.value.meaning and (section or not item.kind.startswith("DATE")):
            yield _statement(item, section, state or inherited, details, continuous)
        yield from _pieces(statements, section, None, continuous=False)


def _is_open(text: str) -> bool:
    """Tell whether a text ends where no sentence can, as in "There is no acute"."""
    words = re.findall(r"\w+", text[-80:].casefold())
    last = next((word for word in reversed(words) if word not in terms("adjectives")), "")
    return text[-1].isalpha() and (last in terms("open words") or words[-1] in terms("open last words"))


def _goes_on(first: _Piece, second: _Piece, third: _Piece | None) -> bool:
    """Tell whether the `second` piece is a part of the sentence that the `first` leaves open."""
    if first.text.endswith(STOPS):
        return False
    is_open = _is_open(first.text)
    if first.text.endswith((",", ":", "(", "，", "：")) or (is_open and first.typed):
        return True
    if second.typed:
        flows = first.typed or bool(first.inline)
        return flows and (second.text[0].islower() or second.text[0] in ".,;)，。" or first.text.isupper())
    if not (first.inline and second.inline):
        return False
    # "No pneumothorax" must not swallow the coded finding that follows it, unless the sentence plainly goes on.
    closed = first.typed and _NEGATED.search(_split(first.text)[-1]) and not any(map(is_han, first.text))
    resumes = third is not None and third.typed and third.text[0].islower()
    opens = first.typed or is_open or first.text.casefold() in terms("adjectives")
    return opens and not _NEGATED.match(second.text) and (resumes or not closed)


def _prose(pieces: Sequence[_Piece]) -> str:
    """Join pieces into sentences, so that no negation reaches further or less far than its author meant."""
    parts = [pieces[0].text]
    for place, (first, second) in enumerate(pairwise(pieces)):
        if _goes_on(first, second, pieces[place + 2] if place + 2 < len(pieces) else None):
            words = second.inline or second.text
            if first.text.casefold().split()[-1] == "no":
                words = words.removeprefix("no ")
            tight = words[0] in ".,;)，。" or is_han(first.text[-1])
            parts += ["" if tight else " " if second.inline or _is_open(first.text) else "\n", words]
        else:
            parts += ["" if first.text.endswith(STOPS) else _stop(first.text), "\n", second.text]
    last = pieces[-1]
    return "".join(parts) + ("" if last.typed or last.text.endswith(STOPS) else _stop(last.text))


def _stop(text: str) -> str:
    """Return the full stop that ends a text. A heading on a line of its own has none."""
    return "" if section_of(text.rpartition("\n")[2][-80:]) else "。" if is_han(text[-1]) else "."


def sentences(text: str) -> set[str]:
    """Return a text's sentences, without their case, spacing and full stops."""
    return {" ".join(sentence.casefold().split()).rstrip(".") for sentence in _split(text)}


def sections_of(root: Item) -> dict[str, str]:
    """Return the findings, the impression and the addendum of an SR's tree, as far as it has them."""
    _, _, statements = _modifiers(_regrouped(replace(root, kind="CONTAINER")))
    pieces = _pieces(statements, ADDENDUM if root.name.among(ADDENDUM) else None, None, root.continuous)
    parts: list[tuple[str, str, bool]] = []
    misfiled: dict[str, str] = {}
    for section, run in groupby(pieces, key=lambda piece: piece.section):
        text = _prose(list(run))
        # Many systems put the whole report, with its headings, in one item.
        if section == ADDENDUM:
            parts.append((section, joined(split_report(text)) or text, True))
        elif section is None or section in SECTIONS:
            split = split_report(f"{section.upper()}:\n{text}" if section else text) or {section or "findings": text}
            parts += [(name, part, bool(section)) for name, part in split.items() if name in IN_TARGET]
        elif section in ("indication", "technique"):
            misfiled |= {name: part for name, part in split_report(text).items() if name in IN_TARGET}
    # An item outside the sections, such as a comment, may repeat them.
    stated = sentences("\n".join(part for _, part, in_section in parts if in_section))
    kept = [(name, part) for name, part, in_section in parts if in_section or not sentences(part) <= stated]
    texts = {name: "\n".join(part for own, part in kept or misfiled.items() if own == name) for name in IN_TARGET}
    return {name: text for name, text in texts.items() if text}
