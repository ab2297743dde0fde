"""The recipes that installed distributions ship."""

from dataclasses import dataclass
from pathlib import Path

from mrg.core.data.encoding import read_text
from mrg.core.errors import MrgError, suggest
from mrg.core.registry.discovery import installed

SIZES = "sizes"
"""The subfolder for partial recipes, which the `sizes` key lays over whole ones."""


@dataclass(frozen=True)
class Shipped:
    name: str
    distribution: str
    path: Path

    @property
    def summary(self) -> str:
        """The comment on its first line."""
        first = read_text(self.path).partition("\n")[0]
        return first.lstrip("# ").strip() if first.startswith("#") else ""


def shipped(sizes: bool = False) -> list[Shipped]:
    found = []
    for distribution, folder in installed().recipe_folders.items():
        top = folder / SIZES if sizes else folder
        for path in sorted(top.rglob("*.yaml"), key=lambda path: (len(path.parts), path)):
            if sizes or not path.is_relative_to(folder / SIZES):
                found.append(Shipped(path.relative_to(top).as_posix(), distribution, path))
    return found


def locate(name: str, beside: Path | None = None, sizes: bool = False) -> Path:
    """The file `name`, else the shipped recipe of that name. `beside` is the recipe that names it."""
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
    found = [recipe for recipe in known if wanted in (recipe.name, f"{recipe.distribution}:{recipe.name}")]
    if len(found) > 1:
        choices = " or ".join(f"'{recipe.distribution}:{recipe.name}'" for recipe in found)
        raise MrgError(f"Several distributions ship '{name}'. Say {choices}.")
    if not found:
        what, place = "set of sizes" if sizes else "recipe", f"{beside}: " if beside else ""
        hint = suggest(wanted, (recipe.name for recipe in known))
        raise MrgError(f"{place}'{name}' is neither a file nor a shipped {what}. {hint}")
    return found[0].path
