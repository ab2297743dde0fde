"""The protocol of most published Open-I scores."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from mrg.sdk import MrgError, TextProtocol

_UNKNOWN, _MIN_COUNT, _MAX_TOKENS = "<unk>", 3, 59
_STOPS = re.compile(r"\.{2,8}")
_LIST_NUMBER = re.compile(r"\.? [2-5]\. ")
# A system that was trained on these references writes <unk> too.
_DELETED = re.compile(rf"""({_UNKNOWN})|[.,?;:*!%^&_+()<=>@\[\]{{}}"'/\\]""")


class R2GenProtocol(TextProtocol):
    """Cleans reports as R2Gen does, quirks included, since most published Open-I scores depend on them.

    The result is in lower case, without list numbers or punctuation, and with a full stop after each sentence. A
    reference also has its rare words hidden and is cut, as by R2Gen's tokenizer.
    """

    def fit(self, train: Sequence[str]) -> None:
        if not train:
            raise MrgError(
                "The protocol r2gen takes its vocabulary from the training reports, and there are none. "
                "Give data with a 'train' split, or choose another protocol."
            )
        self._train = train

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter(word for text in self._train for word in self.report(text).split())

    def report(self, text: str) -> str:
        text = _LIST_NUMBER.sub(". ", _STOPS.sub(".", text).replace("1. ", ""))
        sentences = text.strip().lower().split(". ")
        return " ".join(word for sentence in sentences for word in [*_DELETED.sub(r"\1", sentence).split(), "."])

    def reference(self, text: str) -> str:
        words = self.report(text).split()[:_MAX_TOKENS]
        return " ".join(word if self._counts[word] >= _MIN_COUNT else _UNKNOWN for word in words)
