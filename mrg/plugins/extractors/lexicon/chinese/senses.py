"""Choosing the senses that a Chinese term has where it stands: 增强 is hyperechoic after 回声, and not after 纹理."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from mrg.plugins.extractors.lexicon.matching import Mark
from mrg.sdk import is_han

_ORDER = ("side", "place", "part", "inner", "denial", "not", "size", "attribute")
"""The order in which the senses of one term are read. Any other kind follows, and a finding is last."""
_BOUND = frozenset({"state", "trend", "area"})
"""Kinds that mean nothing without the right word before them."""


def _rank(mark: Mark) -> int:
    return _ORDER.index(mark.kind) if mark.kind in _ORDER else len(_ORDER) + (mark.kind == "finding")


def senses_of(marks: Sequence[Mark], comparing: bool) -> Iterator[list[Mark]]:
    """Yield each term's senses. A state of an aspect has the kind "quality", and a character in no term "unknown".

    comparing: whether an earlier clause of the sentence has mentioned a prior.
    """
    aspect, described = "", False
    for _, group in groupby(marks, key=lambda mark: mark.start):
        senses = sorted(group, key=_rank)
        kinds = {mark.kind: mark for mark in senses}
        states = [mark for mark in senses if mark.kind == "state" and mark.value.startswith(f"{aspect}/")]
        comparing = comparing or "prior" in kinds
        if comparing and "trend" in kinds:
            senses = [kinds["trend"]._replace(kind="change")]
        elif states:
            senses = [mark._replace(kind="quality", value=mark.value.partition("/")[2]) for mark in states]
        elif described and "area" in kinds:
            senses = [kinds["area"]._replace(kind="finding")]
        elif kinds.keys() <= _BOUND or ("word" in kinds and is_han(senses[0].value)):
            senses = [senses[0]._replace(kind="unknown")]
        elif "aspect" in kinds:
            aspect = kinds["aspect"].value
        # These leave a description open for its noun: 条索状影, 不均质回声区.
        is_link = senses[-1].kind in ("filler", "as") or ("aspect" in kinds and aspect == "echo")
        described = any(mark.kind == "attribute" for mark in senses[-1:]) or (described and is_link)
        yield senses
