"""The word lists and rules that built-in plugins keep in YAML files beside their code."""

import re
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

import yaml


class WordLists:
    """The named lists of some YAML files in a package, which are read at first use. Every scalar stays a string."""

    def __init__(self, package: str, *paths: str) -> None:
        self._sources = [files(package).joinpath(path) for path in paths]
        self.listed = cache(self._listed)

    @cached_property
    def raw(self) -> dict[str, Any]:
        """Each list by its name, as it is written."""
        documents = (yaml.load(source.read_bytes(), yaml.CBaseLoader) for source in self._sources)
        return {name: value for document in documents for name, value in document.items()}

    def _listed(self, *names: str) -> frozenset[str]:
        """Return the entries of the named lists. A list with commas holds phrases, and any other holds words."""
        texts = (self.raw[name] for name in names)
        return frozenset(entry.strip() for text in texts for entry in text.split("," if "," in text else None))

    def any_of(self, *names: str) -> str:
        """Return a regular expression for an entry of the named lists, the longest first."""
        entries = sorted(self.listed(*names), key=lambda entry: (-len(entry), entry))
        return f"(?:{'|'.join(map(re.escape, entries))})"
