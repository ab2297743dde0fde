"""The copy guard: it takes out of a draft what is particular to one training patient, and leaves the findings.

A word goes only on three grounds together: it stands in wording that one other patient alone has, it is no word for
what an image shows, and there is a sign that it tells of a person. Stock phrases therefore stay in any order, and so
does a finding that one patient had.
"""

import unicodedata
from collections.abc import Sequence
from itertools import groupby

from mrg.plugins.guards.personal_words import Kind, ReadSentence
from mrg.sdk import BLANK, COPIED, SHARED_BY, DraftContext, Guard, Guarded, is_han, split_sentences, split_words

_CONTEXT = 4
"""A word stands in one patient's wording if a run of up to so many words through it is theirs alone."""
_READABLE = 0.6
"""The lexicon reads a draft's language if it has this share of the draft's common words."""


class CopyGuard(Guard):
    """Takes what is particular to one training patient out of drafts. Findings stay.

    blank: if false, such words are only warned of.
    """

    def __init__(self, *, blank: bool = True) -> None:
        self._blank = blank

    def check(self, text: str, context: DraftContext) -> Guarded:
        reader, sentences = _Reader(context), list(map(ReadSentence, split_sentences(text)))
        readable, warnings = reader.is_readable(sentences), {}
        if not readable and any(reader.private(sentence, Kind.UNLISTED) for sentence in sentences):
            warnings["borrowed"] = "This draft has words that only one other patient's report has. Check them."
        if any(places := [reader.particular(sentence, readable) for sentence in sentences]):
            if not self._blank:
                return Guarded(text, warnings | {COPIED: "This draft repeats details of another patient."})
            warnings["blanked"] = "The model repeated details of another patient. They were taken out."
            text = "".join(map(_blanked, sentences, places))
        return Guarded(text, warnings)


class _Reader:
    """Sets the words of one patient's draft against the training reports' wording."""

    def __init__(self, context: DraftContext) -> None:
        self._wording, self._findings_of = context.wording, context.findings_of
        texts = (unicodedata.normalize("NFC", text).lower() for text in context.own_texts)
        self._own = "".join(f" {' '.join(split_words(text))} " for text in texts)

    def _patients(self, *words: str) -> int:
        return self._wording.patients_with(" ".join(words))

    def _is_private(self, words: Sequence[str], at: int) -> bool:
        """Tell whether a word stands in wording that one patient alone has, other than the draft's own."""
        runs = (
            words[first : first + size]
            for size in range(1, _CONTEXT + 1)
            for first in range(max(0, at - size + 1), min(at, len(words) - size) + 1)
        )
        return any(
            self._patients(*run) in ((1,) if self._wording.complete else (0, 1))
            and f" {' '.join(run)} " not in self._own
            for run in runs
        )

    def _is_rare(self, sentence: ReadSentence, at: int) -> bool:
        """Tell whether few patients use a word. A Chinese character counts with each of its neighbours."""
        words = sentence.words
        if not is_han(words[at]):
            return self._patients(words[at]) < SHARED_BY
        pairs = [words[end - 1 : end + 1] for end in (at, at + 1) if sentence.adjoins(end)] or [words[at : at + 1]]
        return all(self._patients(*pair) < SHARED_BY for pair in pairs)

    def private(self, sentence: ReadSentence, kind: Kind) -> list[int]:
        """Return the places of the words of a kind that are another patient's alone, and stand for no finding."""

        def is_suspect(at: int) -> bool:
            if kind is Kind.PERSONAL:
                return not sentence.is_introduced(at)
            if kind is Kind.NUMBER:
                return sentence.is_age_or_record(at)
            return self._is_rare(sentence, at) and not sentence.is_framed(at)

        return [
            at
            for at, word in enumerate(sentence.words)
            if sentence.kinds[at] is kind
            and (is_han(word) or f" {word} " not in self._own)
            and is_suspect(at)
            and self._is_private(sentence.words, at)
        ]

    def particular(self, sentence: ReadSentence, readable: bool) -> set[int]:
        """Return the places of the words to take out. In a language that is not `readable`, unlisted ones stay."""
        places = {*self.private(sentence, Kind.PERSONAL), *self.private(sentence, Kind.NUMBER)}
        if readable:
            places.update(sentence.telling(self.private(sentence, Kind.UNLISTED)))
            for at in self.private(sentence, Kind.DISEASE):
                if sentence.is_history(at, at) or sentence.continues(at, places):
                    places.add(at)
        return places - self._naming_findings(sentence, places)

    def _naming_findings(self, sentence: ReadSentence, places: set[int]) -> set[int]:
        """Return the places of the words without which the run's extractor would lose a finding, unless personal."""

        def names(text: str) -> set[str]:
            return {finding.name for finding in self._findings_of(text) if finding.stated}

        words = (at for at in places if sentence.kinds[at] in (Kind.UNLISTED, Kind.DISEASE))
        return {at for at in words if names(sentence.text) - names(_blanked(sentence, {at}))}

    def is_readable(self, parts: Sequence[ReadSentence]) -> bool:
        """Tell whether the lexicon knows the language of a draft's common words."""
        kinds = [
            kind
            for part in parts
            for word, kind in zip(part.words, part.kinds, strict=True)
            if (len(word) > 2 or is_han(word)) and kind is not Kind.NUMBER and self._patients(word) == SHARED_BY
        ]
        return kinds.count(Kind.UNLISTED) <= (1 - _READABLE) * len(kinds)


def _blanked(sentence: ReadSentence, places: set[int]) -> str:
    """Put one blank for each run of these words, with the blanks and the function words that lie between them."""
    text, spans, kinds = sentence.text, sentence.spans, sentence.kinds
    joinable = (Kind.BLANK, Kind.FUNCTION)
    groups = groupby(range(len(spans)), key=lambda at: at in places or kinds[at] in joinable)
    for run in reversed([list(run) for _, run in groups]):
        if places.intersection(run):
            ends = [at for at in run if at in places or kinds[at] is Kind.BLANK]
            text = text[: spans[ends[0]][0]] + BLANK + text[spans[ends[-1]][1] :]
    return text
