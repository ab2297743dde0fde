"""The shipped baselines that a data set can support."""

from collections import defaultdict
from collections.abc import Sequence

from mrg.comparison.bench.entries import Entry, folder_name, matching
from mrg.core.contracts.study import Study, is_earlier
from mrg.core.data.views import arrange
from mrg.core.recipes.loading import load_recipe
from mrg.core.recipes.recipe import Recipe
from mrg.core.registry.events import Events


def _has_history(studies: Sequence[Study]) -> bool:
    visits = defaultdict(list)
    for study in studies:
        visits[study.patient].append(study.time)
    tested = (study for study in studies if study.split == "test")
    return any(is_earlier(time, study.time) for study in tested for time in visits[study.patient])


def _lack(recipe: Recipe, studies: Sequence[Study]) -> str | None:
    views = recipe.data.views
    if recipe.reads_images and not any(path and path.exists() for study in studies for path in arrange(study, views)):
        return "the data has no images of the views that it reads"
    if recipe.retriever and not recipe.wiring.finder and not _has_history(studies):
        return "no test study has an earlier one of the same patient"
    return None


def baselines(entries: Sequence[Entry], studies: Sequence[Study], events: Events) -> list[Entry]:
    """Those that `entries` lack. They read the data as the first entry does, and take no other override."""
    settings = entries[0].recipe.data.model_dump(exclude={"views"})
    taken, found = {entry.folder.lower() for entry in entries}, []
    for path, name in matching("baselines/*").items():
        if folder_name(name).lower() in taken:
            continue
        recipe = load_recipe(path, {"data": settings})
        if lack := _lack(recipe, studies):
            events.say(f"Leaving out {name}: {lack}.")
        else:
            # Without training, a seed changes nothing.
            found.append(Entry(name, folder_name(name), recipe, entries[0].seeds if recipe.stages else 1))
    return found
