"""The preparation behind most published Open-I scores. Its quirks are kept, since the scores depend on them."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from mrg.core.errors import MrgError

_UNKNOWN, _MIN_COUNT, _MAX_TOKENS = "<unk>", 3, 59
_STOPS = re.compile(r"\.{2,8}")
_LIST_NUMBER = re.compile(r"\.? [2-5]\. ")
# A system that was trained on these references writes <unk> too.
_DELETED = re.compile(rf"""({_UNKNOWN})|[.,?;:*!%^&_+()<=>@\[\]{{}}"'/\\]""")


def clean(text: str) -> str:
    """Lower case, without list numbers or punctuation, and a free-standing full stop after each sentence."""
    text = _LIST_NUMBER.sub(". ", _STOPS.sub(".", text).replace("1. ", ""))
    sentences = text.strip().lower().split(". ")
    return " ".join(word for sentence in sentences for word in [*_DELETED.sub(r"\1", sentence).split(), "."])


def reference_preparer(train: Sequence[str]) -> Callable[[str], str]:
    """References also lose their rare words and their ends, as if a model's vocabulary had rebuilt them."""
    if not train:
        raise MrgError(
            "The protocol r2gen takes its vocabulary from the training reports, and there are none. "
            "Give data with a 'train' split, or choose another protocol."
        )
    counts = Counter(word for report in train for word in clean(report).split())

    def reference(text: str) -> str:
        return " ".join(word if counts[word] >= _MIN_COUNT else _UNKNOWN for word in clean(text).split()[:_MAX_TOKENS])

    return reference
