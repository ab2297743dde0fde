"""Reading a saved recipe with the plugins that built its run, whatever has been installed or removed since."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from typing import Any

from mrg.core.contracts.labeler import Labeler
from mrg.core.contracts.metric import Metric
from mrg.core.errors import MrgError, together
from mrg.core.io.yaml import parse
from mrg.core.recipes.layers import Tree, override
from mrg.core.recipes.loading import check_recipe
from mrg.core.recipes.recipe import Recipe
from mrg.core.registry.discovery import KINDS, Kind, Plugin, installed
from mrg.core.registry.options import built_on
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.shared import ALLOWED, SHARED
from mrg.core.runs.upgrade.record import upgraded_recipe

_ONLY_FOR_BUILDING = ("metric", "labeler")
"""The kinds that a run drafts without, unless its search needs a score: it keeps its scores and its topics."""


class Absent(Metric, Labeler):  # type: ignore[misc]  # It is never made, so their methods cannot clash.
    """Holds the place of a plugin that cannot be had, and fails only if something tries to use it."""

    def __new__(cls, **options: object) -> "Absent":
        raise MrgError("its plugin is missing or broken. The run's run.json names the distribution to install.")


def _entries(tree: Tree) -> Iterator[tuple[Kind, Tree]]:
    """Yield the plugins of a saved recipe. Whatever has another form is left to the recipe's check."""
    for kind in KINDS:
        group = tree.get(f"{kind}s")
        several = group.values() if isinstance(group, dict) else group if isinstance(group, list) else ()
        for entry in (tree.get(kind), *several):
            if isinstance(entry, dict) and isinstance(entry.get("use"), str):
                yield kind, entry


def _remedy(kind: str, full_name: str, version: str) -> str:
    registry, (distribution, _, name) = installed(), full_name.partition(":")
    install = f"`pip install {distribution}{f'=={version}' if version else ''}`, or the same from its own source"
    what = f"The {kind} '{name}' of {distribution}"
    if distribution not in registry.versions:
        return f"{what} is not installed. Run {install}."
    why = registry.faults.get(distribution) or [f"Version {registry.versions[distribution]} does not offer it."]
    return " ".join([f"{what} is missing.", *why, f"Run {install}."])


def _pin(kind: Kind, entry: Tree, built_with: Mapping[str, str]) -> str | None:
    """Make `entry` name the plugin that built the run, and not a namesake. Returns why that cannot be had."""
    registry = installed()
    recorded = [name for name in built_with if entry["use"] in (name, name.partition(":")[2])]
    found = [plugin for plugin in registry.serving_as(kind) if plugin.full_name in recorded]
    if recorded and not found:
        # The record has no kinds, so a plugin that is here under another kind is not the one that is missing.
        here = {plugin.full_name for plugin in registry.plugins}
        missing = [name for name in recorded if name not in here] or recorded
        return " ".join(_remedy(kind, name, built_with[name]) for name in missing)
    if len(found) == 1:
        if entry["use"] not in registry.spellings(found[0]):
            entry["use"] = found[0].full_name
        try:
            found[0].load()
        except MrgError as error:
            return str(error)
    return None


def _other_versions(built_with: Mapping[str, str]) -> Iterator[str]:
    for distribution, then in {name.partition(":")[0]: version for name, version in built_with.items()}.items():
        if (now := installed().versions.get(distribution, then)) != then:
            yield f"The run was built with {distribution} {then}, and {now} is installed."


def read_tree(folder: RunFolder) -> Tree:
    """Read a run's `recipe.yaml` as plain data, with each key in its present place."""
    try:
        tree = parse(folder.recipe.read_text(encoding="utf-8"), str(folder.recipe))
    except (OSError, UnicodeError) as error:
        raise MrgError(f"{folder.recipe} cannot be read ({error}). Restore it, or build the run again.") from error
    if not isinstance(tree, dict):
        raise MrgError(f"{folder.recipe} is damaged. Restore it, or build the run again.")
    return upgraded_recipe(tree)


def _not_when_shared(kind: Kind, entry: Tree, built_with: Mapping[str, str]) -> str | None:
    """Return why a shared run may not make this plugin. Its recipe is a stranger's, and could name files or models."""
    names = {entry["use"], *(name for name in built_with if name.partition(":")[2] == entry["use"])}
    if kind not in ALLOWED or not names.isdisjoint(ALLOWED[kind]):
        return None
    return f"A shared run does not use the {kind} '{entry['use']}'."


def saved_recipe(folder: RunFolder, overrides: Mapping[str, Any] | None = None) -> Recipe:
    """Read a run's recipe. A plugin that the model needs and that cannot be had is an error that says what to do."""
    tree, record = override(read_tree(folder), overrides or {}), folder.read_record()
    built_with: Any = record["plugins"]
    if not isinstance(built_with, dict):
        raise MrgError(f"{folder.record} is damaged: 'plugins' has no versions. Restore it, or build the run again.")
    tree, lacking, stand_ins, set_aside = deepcopy(tree), [], [], {}
    # Only scoring needs the protocol's plugin, and any file that it reads.
    protocol = tree.pop("protocol") if isinstance(tree.get("protocol"), str | dict) else None
    for number, (kind, entry) in enumerate(_entries(tree)):
        barred = _not_when_shared(kind, entry, built_with) if SHARED in record else None
        if (why := barred or _pin(kind, entry, built_with)) and kind in _ONLY_FOR_BUILDING:
            stand_ins.append(Plugin(kind, str(number), f"{__name__}:{Absent.__name__}", why, "absent", ""))
            set_aside[stand_ins[-1].full_name] = dict(entry)
            entry.clear()
            entry["use"] = stand_ins[-1].full_name
        elif why:
            lacking.append(why)
    try:
        if lacking:
            raise together(f"The run {folder.path} needs plugins that cannot be used", list(dict.fromkeys(lacking)))
        with installed().including(stand_ins):
            recipe = check_recipe(tree, str(folder.recipe))
    except MrgError as error:
        raise MrgError("\n".join([str(error), *_other_versions(built_with)])) from error
    recipe.protocol = protocol or recipe.protocol
    for part in recipe.parts:
        if part.use in set_aside:  # As they were saved, so that runs can still be told apart by their recipes.
            part.options = set_aside[part.use]
            part.use, part.plugin = part.options.pop("use"), None
    return recipe


def require_search_metrics(recipe: Recipe, built_with: Mapping[str, str]) -> None:
    """Refuse a run whose rerankers lack the metrics of its scores, or the very plugins that those were built on."""
    lacking, problems = set(recipe.scores_needed), []
    names = {name.partition(":")[2] for name in built_with}
    for part in recipe.metrics if lacking else ():
        try:
            scores, made = (metric := part.make()).scores, built_on(metric)
        except MrgError as error:
            problems.append(str(error))
            continue
        if namesakes := [each.full_name for each in made if each.name in names and each.full_name not in built_with]:
            problems.append(f"{part.where}: '{namesakes[0]}' is not the plugin that built the run.")
        else:
            lacking -= set(scores)
    if lacking:
        here = {plugin.full_name for plugin in installed().plugins}
        problems += [_remedy("plugin", name, version) for name, version in built_with.items() if name not in here]
        raise together(f"The run's search needs the score '{min(lacking)}', which no metric here can give", problems)
