"""The protocols for Chinese reports that are scored by word."""

import warnings
from collections.abc import Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from mrg.sdk import MrgError, TextProtocol, read_text

Entries = tuple[tuple[str, int | None], ...]
"""Each word of a user dictionary, with its frequency if it has one. Their order matters to jieba."""
_FORM = "A line is a word, then an optional frequency and an optional tag in lower case, with spaces between them."


def _import_jieba() -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):  # Of its old escape sequences, and of pkg_resources.
            import jieba
    except ImportError as error:
        raise MrgError(
            "This protocol needs the package jieba. Repeat your install command with the extra 'jieba'. "
            'In a clone: pip install ".[jieba]"'
        ) from error
    return jieba


def _read_dictionary(path: Path) -> Entries:
    """Read a user dictionary in any usual encoding. Its tags are dropped, as they change no cut."""
    jieba, entries, unusable = _import_jieba(), [], []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not (fields := line.split()):
            continue
        word, frequency, _ = jieba.re_userdict.match(" ".join(fields)).groups()
        if frequency and not int(frequency):
            raise MrgError(
                f"{path} line {number} has the frequency 0, with which jieba would split the word under every other "
                "dictionary too. Remove the line, or give a higher frequency."
            )
        if not jieba.re_han_default.fullmatch(word):
            unusable.append(f"line {number}, {word[:40]!r}")
        entries.append((word, int(frequency) if frequency else None))
    if len(unusable) == len(entries):
        example = f" It cannot match {unusable[0]}." if unusable else ""
        raise MrgError(f"{path} has no word that jieba can use.{example} {_FORM}")
    if unusable:
        warnings.warn(
            f"jieba can never match {len(unusable)} of the {len(entries)} words in {path}, such as {unusable[0]}: it "
            f"first cuts a text at all but Chinese characters, ASCII letters, digits and +#&._%-. {_FORM}",
            stacklevel=2,
        )
    return tuple(entries)


@lru_cache(maxsize=4)
def _make_tokenizer(entries: Entries) -> Any:
    """Make a tokenizer that has jieba's own words and these, as after `load_userdict`."""
    tokenizer = _import_jieba().Tokenizer()
    # Its own start-up logs to stderr, and trusts a cache in the shared temporary folder.
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    for word, frequency in entries:
        tokenizer.add_word(word, frequency)
    return tokenizer


class JiebaWords(TextProtocol):
    """Words as jieba cuts them. Punctuation and case are kept. It needs the extra `jieba`.

    dictionary: a file of further words, in the form that jieba's `load_userdict` reads.
    """

    def __init__(self, *, dictionary: Path | None = None) -> None:
        _import_jieba()
        self._entries = _read_dictionary(dictionary.expanduser()) if dictionary else ()

    def variant(self, options: Mapping[str, Any]) -> Entries:
        return self._entries

    @cached_property
    def _tokenizer(self) -> Any:
        return _make_tokenizer(self._entries)

    def report(self, text: str) -> str:
        return " ".join(" ".join(self._tokenizer.cut(text)).split())


class Li2024(JiebaWords):
    """Prepares reports as Li et al. do for their ultrasound data set: jieba's words, with their dictionary.

    Punctuation and case are kept. It needs the extra `jieba`.

    dictionary: the authors' word list for jieba, which mrg does not include. Get it from the project of Li et al.
        (IEEE TMI 44(1), arXiv:2406.00644), and give the protocol as `{use: li2024, dictionary: FILE}`.
    """

    def __init__(self, *, dictionary: Path) -> None:
        super().__init__(dictionary=dictionary)
