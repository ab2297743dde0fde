"""The extractor `lexicon`: it sends each report to the grammar of its language."""

from collections.abc import Sequence
from functools import cache, cached_property, lru_cache

from mrg.plugins.extractors.lexicon.bilingual import read_bilingual
from mrg.plugins.extractors.lexicon.chinese import Chinese
from mrg.plugins.extractors.lexicon.chinese.mastectomy import removed_yet_described
from mrg.plugins.extractors.lexicon.english import English
from mrg.plugins.extractors.lexicon.entries import Entries
from mrg.plugins.extractors.lexicon.lexicon import Lexicon, built_in
from mrg.plugins.extractors.lexicon.mentions import Parsed
from mrg.plugins.extractors.lexicon.own_terms import OwnTerms, checked_terms
from mrg.plugins.languages import language_of, other_language_warnings
from mrg.sdk import Extractor, Finding, Span

_LANGUAGES = ("en", "zh")
_REMEMBERED = 1024
"""So many reports' readings are kept, because `unread` is usually asked after `extract`."""


@cache
def _built_in_lexicon() -> Lexicon:
    """Return the lexicon that extractors without terms of their own share, so that its terms are indexed once."""
    return Lexicon(built_in())


class LexiconExtractor(Extractor):
    """Reads English and Chinese reports of chest films, chest CT and ultrasound, by lists of terms and a grammar.

    terms: your own findings, synonyms, places and attributes: a mapping, or the path of a YAML file that holds one.
    """

    rules_version = "1"

    def __init__(self, *, terms: OwnTerms = None) -> None:
        own = checked_terms(terms)
        self._lexicon = Lexicon(built_in(), Entries.model_validate(own)) if own else _built_in_lexicon()
        self._read = lru_cache(_REMEMBERED)(self._parse)

    @cached_property
    def _english(self) -> English:
        return English(self._lexicon)

    @cached_property
    def _chinese(self) -> Chinese:
        return Chinese(self._lexicon)

    def _parse(self, report: str) -> Parsed:
        language = language_of(report)
        if language == "zh":
            return read_bilingual(report, self._chinese.read, lambda text: self._english.read(text))
        if language in (None, "en"):
            return self._english.read(report)
        return Parsed([], [(len(report) - len(report.lstrip()), len(report.rstrip()))])

    def extract(self, reports: Sequence[str]) -> list[list[Finding]]:
        return [list(self._read(report).findings) for report in reports]

    def unread(self, report: str) -> list[Span]:
        return list(self._read(report).unread)

    def conflicts(self, report: str) -> list[tuple[Finding, Finding]]:
        return removed_yet_described(report, self._read(report).findings)

    def warnings_for(self, reports: Sequence[str]) -> list[str]:
        return other_language_warnings(reports, _LANGUAGES, "the extractor 'lexicon'")
