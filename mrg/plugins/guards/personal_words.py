"""Telling, by word lists and by their places in a sentence, the words about a person from those about an image."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import cache, lru_cache
from itertools import groupby

from mrg.sdk import BLANK, is_han, package_yaml, word_spans

_LONGEST_NAME = 3
"""The most unlisted words in a row that are taken for the name of a finding."""
_STORY = 4
"""So many unlisted words in a sentence, or Chinese characters in a row, are no description of an image."""
_ENDING = re.compile(r"(?:ies|ied|ically|ally|ily|ly|ings?|ations?|ions?|ments?|ness|ity|ed|es|al|ic|s|e|y)$")
_RECORD_NUMBER = re.compile(r"\d{5}")


class Kind(Enum):
    """The list that has a word."""

    BLANK = auto()
    FUNCTION = auto()
    IMAGING = auto()
    DISEASE = auto()
    PERSONAL = auto()
    NUMBER = auto()
    UNLISTED = auto()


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
    """The lists of `personal_words.yaml`."""

    def __init__(self) -> None:
        lists = package_yaml(__package__, "personal_words.yaml")
        self.words = {name: set(each.split()) for name, each in lists.items() if isinstance(each, str)}
        self.runs = {name: {tuple(run.split()) for run in lists[name]} for name in ("introductions", "heads")}
        self.characters = {name: set(lists[name]) for name in ("han", "han-introductions", "han-heads")}
        self.patterns = {name: re.compile("|".join(lists[name])) for name in ("han-stories", "han-personal")}
        self.han_before_a_name = tuple(lists["han-before-a-name"])
        self._neutral = set().union(*(self.words[n] for n in ("function", "titles", "stories", "persons", "histories")))
        self.patterns |= {name: re.compile(lists[name], re.VERBOSE) for name in lists if name.endswith("-forms")}
        self._imaging, self._diseases = (
            {stem for name in names for word in self.words[name] for stem in _stems(word)}
            for names in (("modal", "descriptors", "imaging"), ("diseases",))
        )
        self.kind = lru_cache(maxsize=65_536)(self._kind)

    def _kind(self, word: str) -> Kind:
        if word == BLANK:
            return Kind.BLANK
        if is_han(word):
            return Kind.IMAGING if word in self.characters["han"] else Kind.UNLISTED
        if any(map(str.isdigit, word)):
            return Kind.NUMBER
        if word in self.words["personal"] or self.patterns["personal-forms"].search(word):
            return Kind.PERSONAL
        if word in self._neutral or len(word) == 1:
            return Kind.FUNCTION
        bare = (word.removeprefix(prefix) for prefix in self.words["prefixes"])
        stems = _stems(word).union(*(_stems(each) for each in bare if len(each) > 3))
        if stems & self._imaging or self.patterns["imaging-forms"].fullmatch(_american(word)):
            return Kind.IMAGING
        is_disease = stems & self._diseases or self.patterns["disease-forms"].fullmatch(word)
        return Kind.DISEASE if is_disease else Kind.UNLISTED


_lexicon = cache(_Lexicon)


class ReadSentence:
    """A sentence's words in lower case, with their kinds and their places in it."""

    def __init__(self, text: str) -> None:
        self.text, self._lexicon = text, (lexicon := _lexicon())
        self.spans = word_spans(text)
        self.words = [text[start:end].lower() for start, end in self.spans]
        personal = {at for found in lexicon.patterns["han-personal"].finditer(text) for at in range(*found.span())}
        self.kinds = [
            Kind.PERSONAL if start in personal else lexicon.kind(word)
            for word, (start, _) in zip(self.words, self.spans, strict=True)
        ]
        for at in range(1, len(self.words)):
            if self.kinds[at - 1] is Kind.PERSONAL and lexicon.patterns["disease-forms"].fullmatch(self._word(at)):
                self.kinds[at - 1] = Kind.UNLISTED  # A diagnosis, such as syphilitic aortitis.
        self.tells_a_story = bool(
            Kind.PERSONAL in self.kinds
            or lexicon.words["stories"].intersection(self.words)
            or lexicon.patterns["han-stories"].search(text)
            or any(self._is_named(at) or self._is_age(at) for at in range(len(self.words)))
        )

    def _word(self, at: int) -> str:
        """Return a word if it follows the one before it with no punctuation between, and else ""."""
        return self.words[at] if self.adjoins(at) else ""

    def _is_named(self, at: int) -> bool:
        """Tell whether a blank or an unlisted word is a person's name, by a title before it or by being a subject."""
        if self.kinds[at] not in (Kind.BLANK, Kind.UNLISTED):
            return False
        titled = at > 0 and self.words[at - 1] in self._lexicon.words["titles"]
        return titled or (at == 0 and self.kinds[at] is Kind.BLANK and self._is_subject(at))

    def _is_subject(self, at: int) -> bool:
        """Tell whether a word is followed as a name is: by "has a", but not by "has migrated"."""
        following = self._word(at + 2)
        return self._word(at + 1) in self._lexicon.words["after-a-name"] and not following.endswith(("ed", "en", "wn"))

    def _is_age(self, at: int) -> bool:
        after = self.words[at + 1 : at + 3]
        stated = after[1:] == ["old"] or after[:1] in (["yo"], ["岁"]) or self.words[max(0, at - 1) : at] == ["aged"]
        return stated and self.kinds[at] is Kind.NUMBER and "age" not in self.words  # Bone age is a finding.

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
        lexicon, nameable, first, last = self._lexicon, (Kind.UNLISTED, Kind.DISEASE), at, at
        while self.adjoins(first) and self.kinds[first - 1] in nameable and at - first < _LONGEST_NAME:
            first -= 1
        while self.adjoins(last + 1) and self.kinds[last + 1] is Kind.UNLISTED and last - at < _LONGEST_NAME:
            last += 1
        if last - first >= _LONGEST_NAME:
            return False
        before = self.words[first - 1] if self.adjoins(first) else ""
        after = self.words[last + 1 : last + 5] if self.adjoins(last + 1) else [""]
        if is_han(self.words[at]):
            return before in lexicon.characters["han-introductions"] or after[0] in lexicon.characters["han-heads"]
        if before in lexicon.words["descriptors"] or self.is_introduced(first):
            return True
        if self.tells_a_story and after[0] and self.kinds[last + 1] is Kind.DISEASE:
            return False
        after = after[1:] if after[0] == "s" else after
        return any(tuple(after[:size]) in lexicon.runs["heads"] for size in (1, 2, 3))

    def telling(self, unlisted: Sequence[int]) -> list[int]:
        """Choose the unlisted words that tell of a person. Without a sign of that, they are likelier a finding."""
        words = [at for at in unlisted if not is_han(self.words[at])]
        is_english = any(len(word) > 1 and word in self._lexicon.words["function"] for word in self.words)
        if not (self.tells_a_story or (len(words) >= _STORY and is_english)):
            words = [at for run in _runs(words) if self._stands_for_a_person(run) for at in run]
        for run in _runs([at for at in unlisted if is_han(self.words[at])]):
            named = self.text[: self.spans[run[0]][0]].endswith(self._lexicon.han_before_a_name)
            words += run if len(run) >= (2 if self.tells_a_story or named else _STORY) else []
        return words

    def _stands_for_a_person(self, run: Sequence[int]) -> bool:
        """Tell whether a run of unlisted words stands where a name, a trade, a place or a history does."""
        lists, first, last = self._lexicon.words, run[0], run[-1]
        before = self.words[first - 1] if self.adjoins(first) else ""
        return (
            before in lists["before-a-name"]
            or (not before and (self._is_subject(last) or self.words[last + 1 : last + 3] == ["s", "chest"]))
            or (len(run) > 1 and (before in lists["places"] or self._follows(first, lists["circumstances"])))
            or (
                before in ("a", "an")
                and self._follows(first, lists["copulas"])
                and self._follows(first, lists["persons"])
            )
            or self.is_history(first, last)
        )

    def _before(self, at: int) -> Iterator[int]:
        """Yield the places before a word, back to the first that has no function word, or to punctuation."""
        while self.adjoins(at):
            yield (at := at - 1)
            if self.kinds[at] is not Kind.FUNCTION:
                return

    def _follows(self, at: int, words: set[str]) -> bool:
        return any(self.words[place] in words for place in self._before(at))

    def is_history(self, first: int, last: int) -> bool:
        """Tell whether a disease is only named as known, and is not the subject of a finding."""
        lists = self._lexicon.words
        return self._follows(first, lists["histories"]) and self._word(last + 1) not in lists["verbs"]

    def continues(self, at: int, particular: set[int]) -> bool:
        """Tell whether a word of a story follows a blank, or one that is taken out."""
        taken = (place in particular or self.kinds[place] is Kind.BLANK for place in self._before(at))
        return self.tells_a_story and any(taken)

    def is_age_or_record(self, at: int) -> bool:
        """Tell whether a number is an age, or too long for anything but a measurement and without a unit."""
        word = self.words[at]
        measured = self._lexicon.words["units"].intersection([word.lstrip("0123456789"), self._word(at + 1)])
        return self._is_age(at) or (bool(_RECORD_NUMBER.search(word)) and not measured)
