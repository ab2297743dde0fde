"""Names of views: one for all the ways in which a view is spelt, with its side where the body has two."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from importlib.resources import files
from typing import NamedTuple

from mrg.core.io.cells import is_missing, plain

VOCABULARY = tomllib.loads(files(__package__).joinpath("views.toml").read_text(encoding="utf-8"))


def by_spelling(names: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Turn a table of the vocabulary round, so that it maps each spelling to its name."""
    return {spelling: name for name, spellings in names.items() for spelling in (name, *spellings)}


_SIDES, _RADIOGRAPHY, _OTHER, _MAMMOGRAPHY, _MODIFIERS = (
    by_spelling(VOCABULARY[table]) for table in ("sides", "radiography", "other", "mammography", "modifiers")
)
_POSTURES = set(VOCABULARY["postures"])
_QUALIFIERS = _POSTURES.union(VOCABULARY["qualifiers"])
_WORD = re.compile(r"[^\W_]+")
_ANY_SIDE, _ANY_VIEW, _ANY_MODIFIER = ("|".join(table) for table in (_SIDES, _MAMMOGRAPHY, _MODIFIERS))
_MAMMOGRAM = re.compile(rf"({_ANY_SIDE})?({_ANY_VIEW})({_ANY_SIDE})?((?:{_ANY_MODIFIER}){{0,3}})")
_SIDED = re.compile(r"(left|right)[- ]side\b ?(.*)")


class View(NamedTuple):
    """The parts of a view's name. What is not known is ""."""

    projection: str
    side: str = ""
    modifier: str = ""
    """What sets a mammogram apart from the standard view, such as `spot magnified`."""

    @classmethod
    def parse(cls, name: str) -> "View":
        """Take apart what `view_name` returns."""
        if sided := _SIDED.fullmatch(name):
            return cls(sided[2], sided[1])
        words = name.split()
        side = words.pop(0) if words[:1] in (["left"], ["right"]) else ""
        if words and words[0] in _MAMMOGRAPHY and all(word in _MODIFIERS for word in words[1:]):
            return cls(words[0], side, " ".join(words[1:]))
        return cls(name)

    @property
    def is_mammographic(self) -> bool:
        return self.projection in _MAMMOGRAPHY

    @property
    def is_unknown(self) -> bool:
        """Whether the projection is blank, or a posture alone, such as `erect`."""
        return _POSTURES.issuperset(words_of(self.projection))

    @property
    def name(self) -> str:
        """The view as `view_name` spells it."""
        # A "left lateral" is a chest seen from the left, so the lateral view of a left knee needs another name.
        side = f"{self.side}-side" if self.side and not self.is_mammographic else self.side
        return " ".join(filter(None, (side, self.projection, self.modifier)))


def words_of(text: str) -> list[str]:
    """Split a text into runs of letters and digits, in lower case."""
    return _WORD.findall(text.lower())


def named_side(text: str) -> str:
    """Return `left` or `right` if the words of a text name that side alone, else ""."""
    words = words_of(re.sub(r"\b[lL]['\u2019]|\b\w/\w\b", "", text))  # The French article; R/O and B/L.
    sides = {_SIDES[word] for word in words if word in _SIDES}
    return sides.pop() if len(sides) == 1 else ""


def named_modifiers(text: str) -> str:
    """Return the modifiers of a mammographic view that a text names, in a fixed order."""
    named = {_MODIFIERS[spelling] for spelling in re.findall(_ANY_MODIFIER, "".join(words_of(text)))}
    return " ".join(name for name in VOCABULARY["modifiers"] if name in named)


def _mammogram(words: Sequence[str]) -> View | None:
    match = _MAMMOGRAM.fullmatch("".join(word for word in words if word not in VOCABULARY["breast"]))
    if not match or (match[1] and match[3]):
        return None
    return View(_MAMMOGRAPHY[match[2]], _SIDES.get(match[1] or match[3], ""), named_modifiers(match[4]))


def _projection(name: str) -> str:
    if is_missing(name) or name in VOCABULARY["unknown"]:
        return ""
    words = words_of(name)
    # "L" is both a side and a view, and "P.A." is one word.
    stated = [word for word in words if word not in _QUALIFIERS and (len(word) == 1 or word not in _SIDES)]
    for spelling in ("".join(stated), "".join(word for word in stated if word not in _SIDES)):
        if spelling in _RADIOGRAPHY:
            return _RADIOGRAPHY[spelling]
    mammogram = _mammogram(words)
    return mammogram.name if mammogram else _OTHER.get("".join(words), name)


@lru_cache(maxsize=256)
def view_name(text: str) -> str:
    """Return `frontal`, `lateral`, a mammogram's view such as `left cc`, any other in lower case, or "" if unknown."""
    name = " ".join(plain(text).lower().split()).strip(" .,;:?'\"。、")
    if sided := _SIDED.fullmatch(name):
        return View.parse(_projection(sided[2].strip(" ,:-")))._replace(side=sided[1]).name
    return _projection(name)
