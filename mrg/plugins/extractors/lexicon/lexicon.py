"""The lexicon: the merged entries of several files, and what they imply."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from importlib.resources import files

from mrg.plugins.extractors.lexicon.entries import Entries
from mrg.plugins.extractors.lexicon.matching import Sense, expand, words_of
from mrg.sdk import package_yaml

ANYWHERE = "any"


@cache
def built_in() -> tuple[Entries, ...]:
    """Read every file in `terms/`, once."""
    names = sorted(file.name for file in (files(__package__) / "terms").iterdir() if file.name.endswith(".yaml"))
    return tuple(Entries.model_validate(package_yaml(__package__, f"terms/{name}")) for name in names)


def organ_of(place: str) -> str:
    """Return a place without its part: "lung" for "lung, upper lobe"."""
    return place.partition(",")[0]


def _terms(source: Entries, composed: set[str], spell: Callable[[str], Iterable[str]]) -> Iterator[tuple[str, Sense]]:
    for section in Entries.model_fields:
        for name, entry in getattr(source, section).items():
            is_term = "," not in name and not (section == "findings" and name in composed)
            sense = Sense(section.removesuffix("s"), name)
            for pattern in [name, *entry.terms] if is_term else entry.terms:
                yield from ((term, sense) for term in spell(pattern))


class Lexicon:
    """The entries of the built-in files, and a user's own. Those of one name add up."""

    def __init__(self, sources: Iterable[Entries], own: Entries | None = None) -> None:
        self._built_in, self._own = tuple(sources), own or Entries()
        self._named: dict[tuple[str, str], str] = {}
        self._normal: dict[str, list[str]] = {}
        self.usual_places: dict[str, str] = {}
        self.organs: dict[str, str] = {}
        self.unsided: set[str] = set()
        for source in (*self._built_in, self._own):
            for name, finding in source.findings.items():
                self._named |= {(place, word): name for place, words in finding.at.items() for word in words}
                if usual := finding.organ or finding.place:
                    self.usual_places[name] = usual
                if finding.organ:
                    self.organs[name] = finding.organ
                if not finding.sided:
                    self.unsided.add(name)
            for name, place in source.places.items():
                self._normal[name] = list(dict.fromkeys([*self._normal.get(name, ()), *place.normal]))

    def terms(self) -> Iterator[tuple[str, Sense]]:
        """Yield each term with a sense. A name is a term too, unless it has a part or is a built-in that `at` makes.

        A user's term is literal text, and replaces the built-in senses that it has in the same section.
        """
        composed = {name for (_, word), name in self._named.items() if name.endswith(f" {word}")}
        composed &= {name for source in self._built_in for name in source.findings}
        own = list(_terms(self._own, composed, lambda term: [term]))
        taken = {(words_of(term), sense.kind) for term, sense in own}
        for source in self._built_in:
            terms = _terms(source, composed, expand)
            yield from (pair for pair in terms if (words_of(pair[0]), pair[1].kind) not in taken) if own else terms
        yield from own

    def finding_at(self, place: str | None, word: str) -> str | None:
        """Return the finding that an attribute or a general finding is at a place: "enlarged" at "heart"."""
        if place is None:
            return None
        named = self._named
        return named.get((place, word)) or named.get((organ_of(place), word)) or named.get((ANYWHERE, word))

    def name_at(self, place: str | None, name: str, attributes: Sequence[str]) -> str:
        """Return what a general finding is called at a place: an anechoic nodule of the liver is a cyst.

        The narrowest place decides, and then the last attribute, since a description refines what it began with.
        """
        words = [f"{attribute} {name}" for attribute in reversed(attributes)] + [name] if attributes else [name]
        for where in (place, organ_of(place), ANYWHERE) if place else (ANYWHERE,):
            for word in words:
                if named := self._named.get((where, word)):
                    return named
        return name

    def refined(self, first: str, second: str) -> str | None:
        """Return the finding that two words are together, in either order: "lymph node" and "enlarged"."""
        return self._named.get((ANYWHERE, f"{first} {second}")) or self._named.get((ANYWHERE, f"{second} {first}"))

    def denied_by_normal(self, place: str) -> list[str]:
        """Return the findings that are absent when a place is called normal: its own, or else its organ's."""
        return self._normal.get(place) or self._normal.get(organ_of(place), [])
