"""The recipes that installed distributions ship."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from mrg.core.errors import MrgError, suggest
from mrg.core.io.text import read_text
from mrg.core.registry.discovery import either, installed

SIZES = "sizes"
"""The subfolder for partial recipes, which the `sizes` key lays over whole ones."""


@dataclass(frozen=True)
class Shipped:
    """A recipe that an installed distribution offers."""

    name: str
    distribution: str
    path: Path

    @property
    def full_name(self) -> str:
        return f"{self.distribution}:{self.name}"

    @property
    def summary(self) -> str:
        """The comment on its first line."""
        try:
            first = read_text(self.path).partition("\n")[0]
        except MrgError as error:  # One unreadable file must not hide the list of the others.
            return f"This recipe of {self.distribution} cannot be read: {error}"
        return first.lstrip("# ").strip() if first.startswith("#") else ""


def shipped(sizes: bool = False) -> list[Shipped]:
    """List the installed recipes or, with `sizes`, the sets of sizes."""
    found = []
    for distribution, folder in installed().recipe_folders.items():
        top = folder / SIZES if sizes else folder
        for path in sorted(top.rglob("*.yaml"), key=lambda path: (len(path.parts), path)):
            if sizes or not path.is_relative_to(folder / SIZES):
                found.append(Shipped(path.relative_to(top).as_posix(), distribution, path))
    return found


def _clash(recipes: list[Shipped]) -> str:
    return f"Several distributions ship '{recipes[0].name}'. Say {either([recipe.full_name for recipe in recipes])}."


def clashes() -> list[str]:
    """Word a warning for each name that several shipped recipes, or several sets of sizes, have."""
    namesakes = defaultdict(list)
    for sizes in (False, True):
        for recipe in shipped(sizes):
            namesakes[sizes, recipe.name].append(recipe)
    return [_clash(recipes) for recipes in namesakes.values() if len(recipes) > 1]


def locate(name: str, beside: Path | None = None, sizes: bool = False) -> Path:
    """Find the file `name`, else the shipped recipe of that name. `beside` is the recipe that names it."""
    for spelling in (name, f"{name}.yaml"):
        path = (beside.parent if beside else Path()) / spelling
        try:
            # A user's `deltanet.yaml` may extend the shipped one of the same name.
            if path.is_file() and not (beside and path.samefile(beside)):
                return path
        except OSError:
            continue
    known = shipped(sizes)
    wanted = name.removesuffix(".yaml") + ".yaml"
    found = [recipe for recipe in known if wanted in (recipe.name, recipe.full_name)]
    if beside and len(found) > 1:
        # A shipped recipe means its own distribution's, unless that is itself: it cannot know what else is installed.
        found = [recipe for recipe in found if not recipe.path.samefile(beside)]
        folders = installed().recipe_folders
        found = [recipe for recipe in found if beside.is_relative_to(folders[recipe.distribution])] or found
    if len(found) > 1:
        raise MrgError(_clash(found))
    if not found:
        what, place = "set of sizes" if sizes else "recipe", f"{beside}: " if beside else ""
        hint = suggest(wanted, (recipe.name for recipe in known))
        unknown = f"{place}'{name}' is neither a file nor a shipped {what}."
        raise MrgError(" ".join([unknown, hint, *installed().problems]))
    return found[0].path
