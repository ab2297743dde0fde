"""Checking the terms that a user adds to the lexicon."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, get_args

from pydantic import BeforeValidator, ValidationError

from mrg.plugins.extractors.lexicon.entries import Entries, FindingEntry
from mrg.plugins.extractors.lexicon.lexicon import ANYWHERE, built_in
from mrg.sdk import MrgError, Side, read_yaml, suggest

_LONGEST_TERM = 100
"""In characters. It bounds the work at each word of a report."""
_WORDS_FOR_AT = ("increased", "decreased", "small", "large")
"""The grammar's own words, which `at` takes beside attributes and findings."""
_WANTED = {
    "string_type": "should be text. Put a number, or a term with a colon, in quotes",
    "list_type": "should be a list, as in [one, two]",
    "dict_type": "should be a mapping, with a name before each colon",
    "model_type": "should be a list of terms, or a mapping with the key `terms`",
    "bool_parsing": "should be true or false",
}


def _canonical(tree: Any, key: object = None) -> Any:
    """Put names in lower case. An entry or a section that is left empty has no terms."""
    if isinstance(tree, Mapping):
        names = [" ".join(name.lower().split()) if isinstance(name, str) else name for name in tree]
        if repeated := next((name for name, count in Counter(names).items() if count > 1), None):
            raise ValueError(f"'{repeated}' is given twice")
        return {name: _canonical(value, name) for name, value in zip(names, tree.values(), strict=True)}
    if key == "terms" or (tree is None and key in ("place", "organ")):
        return tree
    if isinstance(tree, list):
        return [item.lower() if isinstance(item, str) else item for item in tree]
    return {} if tree is None else tree.lower() if isinstance(tree, str) else tree


def _fault(error: Any) -> str:
    path = [str(key) for key in error["loc"]]
    if error["type"] == "extra_forbidden":
        keys = Entries.model_fields if len(path) == 1 else FindingEntry.model_fields
        known = keys if len(path) == 1 or path[0] == "findings" else ["terms", "normal"][: 1 + (path[0] == "places")]
        return f"{'.'.join(path)} is an unknown key. {suggest(path[-1], known)}"
    return f"{'.'.join(path)} {_WANTED.get(error['type'], error['msg'].removeprefix('Input '))}."


def _unknown_names(own: Entries) -> Iterator[str]:
    """Say which names an entry refers to that no entry has."""
    known = {
        section: {name for source in (*built_in(), own) for name in getattr(source, section)}
        for section in Entries.model_fields
    }
    places = known["places"] | {f"{place}, {part}" for place in known["places"] for part in known["parts"]}
    words = known["findings"] | known["attributes"] | set(_WORDS_FOR_AT)
    wanted = [("sides", side, "side", set(get_args(Side))) for side in own.sides]
    for name, place in own.places.items():
        wanted += [(f"places.{name}.normal", finding, "finding", known["findings"]) for finding in place.normal]
    for name, entry in own.findings.items():
        named = [entry.place, entry.organ, *(place for place in entry.at if place != ANYWHERE)]
        wanted += [(f"findings.{name}", place, "place", places) for place in named if place]
        for word in (word for listed in entry.at.values() for word in listed):
            if not any(word[:cut] in words and word[cut + 1 :] in words for cut in range(len(word))):
                wanted.append((f"findings.{name}.at", word, "attribute or finding", words))
    for where, name, what, names in wanted:
        if name not in names:
            hint = suggest(name, sorted(names))
            yield f"{where}: no {what} is called '{name}'. {hint if len(hint) < 80 else 'Add an entry for it.'}"


def _unusable_terms(own: Entries) -> Iterator[str]:
    for section in Entries.model_fields:
        for name, entry in getattr(own, section).items():
            for term in (name, *entry.terms):
                if not any(map(str.isalpha, term)) or len(term) > _LONGEST_TERM:
                    yield f"{section}.{name[:40]}: a term needs a letter, and at most {_LONGEST_TERM} characters."


def checked_terms(terms: object) -> dict[str, Any] | None:
    """Return a user's terms as plain data, from a mapping or a YAML file's path. A fault raises a `ValueError`."""
    if terms is None:
        return None
    try:
        tree = read_yaml(Path(terms).expanduser()) if isinstance(terms, str | Path) else terms
        if not isinstance(tree, Mapping):
            raise ValueError(f"it should hold a mapping with some of the keys {', '.join(Entries.model_fields)}")
        own = Entries.model_validate(_canonical(tree))
    except MrgError as error:
        raise ValueError(str(error).removesuffix(".")) from None
    except ValidationError as error:
        problems = [_fault(fault) for fault in error.errors()]
    else:
        problems = [*_unusable_terms(own), *_unknown_names(own)]
    if problems:
        raise ValueError(" ".join(problems[:5]).removesuffix("."))
    return own.model_dump(exclude_defaults=True)


OwnTerms = Annotated[str | dict[str, Any] | None, BeforeValidator(checked_terms)]
"""The type of an option for a user's terms. A path becomes the file's content, so a stored recipe needs no file."""
