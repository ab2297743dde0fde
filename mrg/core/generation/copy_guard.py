"""The copy guard: it takes out of a draft what is particular to one training patient, and leaves the findings.

A word is taken out only on three grounds together: it stands in wording that one other patient alone has, it is no word
for what an image shows, and its sentence gives a sign of being about a person.
Stock phrases therefore stay in any order, and so does a finding that one patient had.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from functools import cache, lru_cache
from importlib.resources import files
from itertools import groupby
from typing import NamedTuple

from mrg.core.generation.wording import SHARED_BY, WORD, WordingIndex
from mrg.core.io.yaml import parse
from mrg.core.text import BLANK, sentences

_CONTEXT = 4
"""A word stands in one patient's wording if a run of up to so many words through it is theirs alone."""
_LONGEST_NAME = 3
"""The most unlisted words in a row that are taken for the name of a finding."""
_STORY = 4
"""So many unlisted words in a sentence, or Chinese characters in a row, are no description of an image."""
_READABLE = 0.6
"""The lexicon reads a draft's language if it has this share of the draft's common words."""
_ENDING = re.compile(r"(?:ies|ied|ically|ally|ily|ly|ings?|ations?|ions?|ments?|ness|ity|ed|es|al|ic|s|e|y)$")
_RECORD_NUMBER = re.compile(r"\d{5}")


class _Kind(Enum):
    BLANK = auto()
    FUNCTION = auto()
    IMAGING = auto()
    DISEASE = auto()
    PERSONAL = auto()
    NUMBER = auto()
    UNLISTED = auto()


def _is_han(word: str) -> bool:
    return "\u3400" <= word[0] <= "\u9fff"


def _runs(places: Sequence[int]) -> list[list[int]]:
    """Group ascending places into runs of neighbours."""
    return [[at for _, at in run] for _, run in groupby(enumerate(places), key=lambda pair: pair[1] - pair[0])]


def _american(word: str) -> str:
    return re.sub(r"[ao]e(?=[a-z]{2})", "e", word).replace("our", "or").replace("isation", "ization")


def _stems(word: str) -> set[str]:
    """Return a word with what is left without one or two endings, unless that is so little that names would match."""
    stems = {word := _american(word), word.removesuffix("s")}
    for _ in range(2):
        word = _ENDING.sub("", word)
        stems |= {stem for stem in (word, re.sub(r"(.)\1$", r"\1", word)) if len(stem) > 3}
    return stems


class _Lexicon:
    """The lists of `copy_guard.yaml`."""

    def __init__(self) -> None:
        lists = parse((files(__package__) / "copy_guard.yaml").read_text("utf-8"), "copy_guard.yaml")
        self.words = {name: set(each.split()) for name, each in lists.items() if isinstance(each, str)}
        self.runs = {name: {tuple(run.split()) for run in lists[name]} for name in ("introductions", "heads")}
        self.characters = {name: set(lists[name]) for name in ("han", "han-introductions", "han-heads")}
        self.patterns = {name: re.compile("|".join(lists[name])) for name in ("han-persons", "han-personal")}
        self.patterns |= {name: re.compile(lists[name], re.VERBOSE) for name in lists if name.endswith("-forms")}
        self._imaging, self._diseases = (
            {stem for name in names for word in self.words[name] for stem in _stems(word)}
            for names in (("modal", "descriptors", "imaging"), ("diseases",))
        )
        self.kind = lru_cache(maxsize=65_536)(self._kind)

    def _kind(self, word: str) -> _Kind:
        if word == BLANK:
            return _Kind.BLANK
        if _is_han(word):
            return _Kind.IMAGING if word in self.characters["han"] else _Kind.UNLISTED
        if any(map(str.isdigit, word)):
            return _Kind.NUMBER
        if word in self.words["personal"] or self.patterns["personal-forms"].search(word):
            return _Kind.PERSONAL
        if word in self.words["function"] or word in self.words["persons"] or len(word) == 1:
            return _Kind.FUNCTION
        bare = (word.removeprefix(prefix) for prefix in self.words["prefixes"])
        stems = _stems(word).union(*(_stems(each) for each in bare if len(each) > 3))
        if stems & self._imaging or self.patterns["imaging-forms"].fullmatch(_american(word)):
            return _Kind.IMAGING
        is_disease = stems & self._diseases or self.patterns["disease-forms"].fullmatch(word)
        return _Kind.DISEASE if is_disease else _Kind.UNLISTED


_lexicon = cache(_Lexicon)


class _Sentence:
    """A sentence's words in lower case, with their kinds and their places in it."""

    def __init__(self, text: str) -> None:
        self.text, self._lexicon = text, (lexicon := _lexicon())
        self.spans = [word.span() for word in WORD.finditer(text)]
        self.words = [text[start:end].lower() for start, end in self.spans]
        personal = {at for found in lexicon.patterns["han-personal"].finditer(text) for at in range(*found.span())}
        self.kinds = [
            _Kind.PERSONAL if start in personal else lexicon.kind(word)
            for word, (start, _) in zip(self.words, self.spans, strict=True)
        ]
        self.is_of_a_person = bool(
            {_Kind.PERSONAL, _Kind.BLANK}.intersection(self.kinds)
            or lexicon.words["persons"].intersection(self.words)
            or lexicon.patterns["han-persons"].search(text)
        )

    def adjoins(self, at: int) -> bool:
        """Tell whether a word follows the one before it with no punctuation between."""
        return 0 < at < len(self.words) and not self.text[self.spans[at - 1][1] : self.spans[at][0]].strip(" -'’")

    def is_introduced(self, at: int) -> bool:
        """Tell whether a word follows such words as "consistent with", and is therefore a diagnosis."""
        before = self.words[max(0, at - 4) : at] if self.adjoins(at) else [""]
        before = before[:-1] if before[-1] in ("a", "an") else before
        return any(tuple(before[-size:]) in self._lexicon.runs["introductions"] for size in (1, 2, 3))

    def is_framed(self, at: int) -> bool:
        """Tell whether a word stands where a finding's name does, as in "a large X" and "X is seen"."""
        lexicon, nameable, first, last = self._lexicon, (_Kind.UNLISTED, _Kind.DISEASE), at, at
        while self.adjoins(first) and self.kinds[first - 1] in nameable and at - first < _LONGEST_NAME:
            first -= 1
        while self.adjoins(last + 1) and self.kinds[last + 1] is _Kind.UNLISTED and last - at < _LONGEST_NAME:
            last += 1
        if last - first >= _LONGEST_NAME:
            return False
        before = self.words[first - 1] if self.adjoins(first) else ""
        after = self.words[last + 1 : last + 5] if self.adjoins(last + 1) else [""]
        if _is_han(self.words[at]):
            return before in lexicon.characters["han-introductions"] or after[0] in lexicon.characters["han-heads"]
        if before in lexicon.words["descriptors"] or self.is_introduced(first):
            return True
        if self.is_of_a_person and after[0] and self.kinds[last + 1] is _Kind.DISEASE:
            return False
        after = after[1:] if after[0] == "s" else after
        return any(tuple(after[:size]) in lexicon.runs["heads"] for size in (1, 2, 3))

    def telling(self, unlisted: Sequence[int]) -> list[int]:
        """Choose the unlisted words that tell of a person. Without a sign of that, they are likelier a finding."""
        lists, chosen = self._lexicon.words, []
        words = [at for at in unlisted if not _is_han(self.words[at])]
        if self.is_of_a_person or len(words) >= _STORY:
            chosen += words
        for run in _runs(words):
            before, after = run[0] - 1, run[-1] + 1
            if (
                (self.adjoins(run[0]) and self.words[before] in lists["before-a-name"])
                or (self.adjoins(after) and self.words[after] in lists["after-a-name"])
                or (len(run) > 1 and self._follows(run[0], lists["circumstances"]))
            ):
                chosen += run
        for run in _runs([at for at in unlisted if _is_han(self.words[at])]):
            chosen += run if len(run) >= (2 if self.is_of_a_person else _STORY) else []
        return chosen

    def _before(self, at: int) -> Iterator[int]:
        """Yield the places before a word, back to the first that has no function word, or to punctuation."""
        while self.adjoins(at):
            yield (at := at - 1)
            if self.kinds[at] is not _Kind.FUNCTION:
                return

    def _follows(self, at: int, words: set[str]) -> bool:
        return any(self.words[place] in words for place in self._before(at))

    def is_history(self, at: int, particular: set[int]) -> bool:
        """Tell whether a disease is said of a person: it follows a word such as "known", or one that is taken out."""
        return self._follows(at, self._lexicon.words["histories"]) or any(
            place in particular or self.kinds[place] is _Kind.BLANK for place in self._before(at)
        )

    def is_age_or_record(self, at: int) -> bool:
        """Tell whether a number is an age, or too long for anything but a measurement and without a unit."""
        word, after = self.words[at], self.words[at + 1 : at + 3]
        if after[1:] == ["old"] or after[:1] in (["yo"], ["岁"]) or self.words[max(0, at - 1) : at] == ["aged"]:
            return self.is_of_a_person
        measured = self._lexicon.words["units"].intersection([word.lstrip("0123456789"), *after[:1]])
        return bool(_RECORD_NUMBER.search(word)) and not measured


class Guarded(NamedTuple):
    """What the guard made of a text."""

    text: str
    """With a blank for each passage that is particular to another patient."""
    unread: bool
    """Whether it keeps words that one patient alone has, because the guard cannot read their language."""


class CopyGuard:
    """Guards texts against the wording of a run's training reports, and of those of the runs that it began from.

    complete: whether `indexes` has all that the model learnt from. If not, wording that nobody has may be anybody's.
    """

    def __init__(self, indexes: Sequence[WordingIndex], complete: bool = True) -> None:
        self.indexes, self.complete = tuple(indexes), complete
        self._patients = lru_cache(maxsize=65_536)(self._count_patients)

    def _count_patients(self, *words: str) -> int:
        """Count the patients who have a run of words. Two indexes may hold the same patient, so they do not add up."""
        return max((index.patients_with(" ".join(words)) for index in self.indexes), default=0)

    def _is_private(self, words: Sequence[str], at: int, own: str) -> bool:
        """Tell whether a word stands in wording that one patient alone has, other than the draft's own."""
        runs = (
            words[first : first + size]
            for size in range(1, _CONTEXT + 1)
            for first in range(max(0, at - size + 1), min(at, len(words) - size) + 1)
        )
        return any(
            self._patients(*run) in ((1,) if self.complete else (0, 1)) and f" {' '.join(run)} " not in own
            for run in runs
        )

    def _is_rare(self, sentence: _Sentence, at: int) -> bool:
        """Tell whether few patients use a word. A Chinese character counts with each of its neighbours."""
        words = sentence.words
        if not _is_han(words[at]):
            return self._patients(words[at]) < SHARED_BY
        pairs = [words[end - 1 : end + 1] for end in (at, at + 1) if sentence.adjoins(end)] or [words[at : at + 1]]
        return all(self._patients(*pair) < SHARED_BY for pair in pairs)

    def _particular(self, sentence: _Sentence, own: str) -> set[int]:
        """Return the places of the words that are particular to another patient."""

        def private(kind: _Kind, holds: Callable[[int], bool]) -> list[int]:
            return [
                at
                for at, word in enumerate(sentence.words)
                if sentence.kinds[at] is kind
                and (_is_han(word) or f" {word} " not in own)
                and holds(at)
                and self._is_private(sentence.words, at, own)
            ]

        def is_unexplained(at: int) -> bool:
            return self._is_rare(sentence, at) and not sentence.is_framed(at)

        places = {
            *private(_Kind.PERSONAL, lambda at: not sentence.is_introduced(at)),
            *private(_Kind.NUMBER, sentence.is_age_or_record),
            *sentence.telling(private(_Kind.UNLISTED, is_unexplained)),
        }
        for at in private(_Kind.DISEASE, is_unexplained) if sentence.is_of_a_person else ():
            if sentence.is_history(at, places):
                places.add(at)
        return places

    def _is_readable(self, parts: Sequence[_Sentence]) -> bool:
        kinds = [
            kind
            for part in parts
            for word, kind in zip(part.words, part.kinds, strict=True)
            if (len(word) > 2 or _is_han(word)) and kind is not _Kind.NUMBER and self._patients(word) == SHARED_BY
        ]
        return kinds.count(_Kind.UNLISTED) <= (1 - _READABLE) * len(kinds)

    def guard(self, text: str, own: Sequence[str] = ()) -> Guarded:
        """Blank what is particular to another patient. `own` are the texts of the patient whose draft it is."""
        if not self.indexes:
            return Guarded(text, False)
        known = "".join(f" {' '.join(WORD.findall(unicodedata.normalize('NFC', each).lower()))} " for each in own)
        parts = list(map(_Sentence, sentences(text)))
        found = [self._particular(part, known) for part in parts]
        if not any(found):
            return Guarded(text, False)
        taken = found
        if not self._is_readable(parts):
            taken = [
                {at for at in places if part.kinds[at] in (_Kind.PERSONAL, _Kind.NUMBER)}
                for part, places in zip(parts, found, strict=True)
            ]
        return Guarded("".join(map(_blanked, parts, taken)) if any(taken) else text, taken != found)

    def topics(self, names: Sequence[str]) -> tuple[str, ...]:
        """Put a numbered blank for each mined topic whose name is particular to one patient."""
        return tuple(
            f"{BLANK} {number}" if self._patients(name) and self.guard(name).text != name else name
            for number, name in enumerate(names, 1)
        )


def _blanked(sentence: _Sentence, places: set[int]) -> str:
    """Put one blank for each run of these words, with the blanks and the function words that lie between them."""
    text, spans, kinds = sentence.text, sentence.spans, sentence.kinds
    joinable = (_Kind.BLANK, _Kind.FUNCTION)
    groups = groupby(range(len(spans)), key=lambda at: at in places or kinds[at] in joinable)
    for run in reversed([list(run) for _, run in groups]):
        if places.intersection(run):
            ends = [at for at in run if at in places or kinds[at] is _Kind.BLANK]
            text = text[: spans[ends[0]][0]] + BLANK + text[spans[ends[-1]][1] :]
    return text
