"""The protocol for Chinese reports that are scored by word."""

import warnings
from functools import cache
from typing import Any

from mrg.sdk import MrgError, TextProtocol


def _import_jieba() -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):  # Of its old escape sequences, and of pkg_resources.
            import jieba
    except ImportError as error:
        raise MrgError(
            "The protocol jieba needs the package jieba. Repeat your install command with the extra 'jieba'. "
            'In a clone: pip install ".[jieba]"'
        ) from error
    return jieba


@cache
def _tokenizer() -> Any:
    """Read jieba's dictionary. Its own start-up logs to stderr, and trusts a cache in the shared temporary folder."""
    tokenizer = _import_jieba().Tokenizer()
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    return tokenizer


class JiebaWords(TextProtocol):
    """Words as jieba cuts them with its own dictionary. Punctuation and case are kept. It needs the extra `jieba`."""

    def __init__(self) -> None:
        _import_jieba()

    def report(self, text: str) -> str:
        return " ".join(" ".join(_tokenizer().cut(text)).split())
