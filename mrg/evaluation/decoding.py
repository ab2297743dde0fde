"""Opening a run with other decoding. Nothing that it has learnt may depend on what is changed."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from mrg.core.errors import MrgError
from mrg.core.messages import setting
from mrg.core.recipes.recipe import Recipe
from mrg.core.registry.events import Events
from mrg.core.runs.saved_recipe import saved_recipe
from mrg.core.runs.stored_run import StoredRun, tuned_settings


def _fixed_by_the_build(before: Recipe, after: Recipe) -> list[str]:
    """List the changed keys whose new values would have to be trained, fitted or tuned."""
    old, new = before.as_tree(), after.as_tree()
    keys = [key for key in new if key not in ("search", "rerankers") and old.get(key) != new[key]]
    keys += ["search.tune"] * any(before.search.tune.get(key) != values for key, values in after.search.tune.items())
    for name in old["rerankers"].keys() | new["rerankers"].keys():
        was, now = old["rerankers"].get(name, {}), new["rerankers"].get(name, {})
        free = before.rerankers[name].cls.tunable if was else ()
        keys += [f"rerankers.{name}.{key}" for key in was | now if was.get(key) != now.get(key) and key not in free]
    return keys


def with_decoding(run: StoredRun, overrides: Mapping[str, Any], events: Events) -> StoredRun:
    """Return the run with other keys of `search`, or other tunable options of its rerankers."""
    if not overrides:
        return run
    recipe = saved_recipe(run.folder, overrides)
    if recipe.search.samples and "search.beams" in overrides and "search.samples" not in overrides:
        events.say("The run draws samples. As beams are asked for, search.samples becomes 0.")
        recipe = saved_recipe(run.folder, {**overrides, "search.samples": 0})
    if fixed := _fixed_by_the_build(saved_recipe(run.folder), recipe):
        options = [f"rerankers.{name}.{key}" for name, part in run.recipe.rerankers.items() for key in part.cls.tunable]
        raise MrgError(
            setting("set") + f" cannot change {', '.join(fixed)} in a finished run, which needs a new build. "
            f"It takes the keys of search, and {', '.join(options)}."
        )
    recipe = replace(run.recipe, search=recipe.search, rerankers=recipe.rerankers)  # The rest may have been upgraded.
    tuned = {key: value for key, value in tuned_settings(run.record).items() if key in recipe.search.tune}
    limit = run.record["max_tokens"] if recipe.search.max_tokens == "auto" else recipe.search.max_tokens
    return replace(run, recipe=recipe, record={**run.record, "tuning": [{"search": tuned}], "max_tokens": limit})
