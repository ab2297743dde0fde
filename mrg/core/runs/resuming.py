"""Whether a folder's run is the one that is being built."""

from typing import Any

from mrg.core.errors import MrgError
from mrg.core.recipes.recipe import Recipe
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.predictor import saved_recipe


def _essence(recipe: Recipe) -> dict[str, Any]:
    """A recipe without the keys that only bound memory, which may change when a run is resumed."""
    tree = recipe.as_tree()
    del tree["search"]["batch_size"]
    for stage in tree["stages"].values():
        del stage["micro_batch_size"]
    return tree


def check_same_run(folder: RunFolder, recipe: Recipe, record: dict[str, Any]) -> None:
    saved = folder.read_record()
    differences = {
        "another seed": saved["seed"] != record["seed"],
        "other data": saved["data"]["fingerprint"] != record["data"]["fingerprint"],
        "another recipe": folder.recipe.exists() and _essence(saved_recipe(folder)) != _essence(recipe),
    }
    if other := [name for name, differs in differences.items() if differs]:
        raise MrgError(
            f"{folder.path} was begun with {' and '.join(other)}. Resume it with the same command, "
            "or choose another --out."
        )
