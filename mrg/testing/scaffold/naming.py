"""What a new plugin and its package are called, and whether those names are free."""

import importlib.metadata
import importlib.util
import re
from collections.abc import Iterator
from dataclasses import dataclass

from mrg import sdk
from mrg.core.data.layouts import MANIFEST
from mrg.core.errors import MrgError, suggest, together
from mrg.core.recipes.catalog import shipped
from mrg.core.registry.discovery import KINDS, Kind, installed

MAX_LENGTH = 32
"""The longest plugin name. With a longer one, the generated code would exceed its own line length."""
SAMPLE = "sample"
"""The folder of a data set plugin's sample."""


@dataclass(frozen=True)
class Names:
    """The names of a new plugin's distribution, package, class and recipe."""

    kind: Kind
    name: str

    @property
    def distribution(self) -> str:
        """The name for pip. Its prefix makes a valid package name even of `class` or `3d`."""
        return "mrg-" + self.name.lower().replace("_", "-").removeprefix("mrg-")

    @property
    def package(self) -> str:
        return self.distribution.replace("-", "_")

    @property
    def cls(self) -> str:
        words = "".join(word[0].upper() + word[1:] for word in re.split("[-_]", self.name))
        kind = self.kind.capitalize()
        usual = words.removesuffix(kind) + kind
        # `3dEncoder` is no identifier, and `ImageEncoder` would hide its own base class.
        return usual if usual.isidentifier() and usual not in sdk.__all__ else f"My{usual}"

    @property
    def recipe(self) -> str:
        return f"{self.name}.yaml"

    @property
    def data_flag(self) -> str:
        """The `--data` flag of the sample build. Only a dataset plugin needs one, as the others use the phantom."""
        return f" --data {SAMPLE}" if self.kind == "dataset" else ""

    @property
    def build_command(self) -> str:
        return f"mrg build --recipe {self.recipe}{self.data_flag}"


def _clashes(names: Names) -> Iterator[str]:
    # A recipe's `extractor` may name a labeler, so the two kinds share their names.
    for plugin in installed().serving_as("extractor" if names.kind == "labeler" else names.kind):
        if plugin.name.lower() == names.name.lower():
            yield f"{plugin.distribution} has the {plugin.kind} '{plugin.name}'."
    if (names.kind, names.name.lower()) == ("dataset", MANIFEST):
        yield f"The layout '{MANIFEST}' is mrg's own."
    for recipe in shipped():
        if recipe.name.lower() == names.recipe.lower():
            yield f"{recipe.distribution} ships the recipe '{recipe.name}'."
    if any(importlib.metadata.distributions(name=names.distribution)):
        yield f"The distribution {names.distribution} is installed, and pip would replace it."
    # A bare folder counts as a namespace package, without an origin. It hides nothing, and may be the new root itself.
    elif (spec := importlib.util.find_spec(names.package)) and spec.origin:
        yield f"The module {names.package} exists: {spec.origin}."


def choose_names(kind: str, name: str) -> Names:
    """Choose the names for a plugin, so that it can be installed here without hiding or replacing anything."""
    if kind not in KINDS:
        raise MrgError(f"'{kind}' is not a kind of plugin. {suggest(kind, KINDS)}")
    if len(name) > MAX_LENGTH or not re.fullmatch(r"[A-Za-z0-9]+([-_][A-Za-z0-9]+)*", name):
        raise MrgError(
            f"{name!r} cannot name a plugin. Use up to {MAX_LENGTH} ASCII letters and digits, with single hyphens or "
            "underscores between them, as in 'my-gru2'."
        )
    names = Names(kind, name)
    if clashes := list(_clashes(names)):
        raise together(f"The name '{name}' is taken. Choose another", clashes)
    return names
