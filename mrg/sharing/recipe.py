"""The recipe of a shared run: one that needs no bank, no training report and no local file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mrg.core.defaults import DEFAULTS
from mrg.core.evaluation.protocol import name_of
from mrg.core.recipes.layers import Tree
from mrg.core.recipes.parts import Part
from mrg.core.recipes.recipe import Recipe
from mrg.core.runs.shared import DATA_KEYS, METRICS, RECIPE_KEYS, WITHHELD, is_path

HISTORY = "mrg-toolkit:history"


def _without_paths(value: Any, folder: bool = False) -> Any:
    """Replace the paths among an option's values. With `folder`, it is known to name one."""
    if isinstance(value, dict):
        return {key: _without_paths(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_without_paths, value))
    return WITHHELD if folder or isinstance(value, Path) or (isinstance(value, str) and is_path(value)) else value


def _entry(part: Part, local_base: bool = False) -> Tree:
    tree = part.as_tree()
    for key, value in part.options.items():
        if (cleaned := _without_paths(value, local_base and key == "name")) != value:
            tree[key] = cleaned
    return tree


def _numbers_only(part: Part) -> Tree:
    """A labeler's or a metric's entry without its texts, which may be terms, labels' names or paths."""
    return {"use": part.use} | {key: value for key, value in part.options.items() if isinstance(value, int | float)}


def shared_tree(recipe: Recipe, local_bases: set[str]) -> Tree:
    """Return the recipe with the patient's history in place of similar cases. `decodings` completes it.

    local_bases: the components whose pretrained base was a folder.
    """
    tree = {
        key: value
        for key, value in recipe.as_tree().items()
        if key in RECIPE_KEYS and key not in ("search", "rerankers", "guards")
    }
    tree["data"] = {key: value for key, value in tree["data"].items() if key in DATA_KEYS}
    tree["protocol"] = name_of(recipe.protocol)
    tree["labelers"], tree["metrics"] = (list(map(_numbers_only, each)) for each in (recipe.labelers, recipe.metrics))
    for name, part in recipe.components.items():
        group = tree["encoders"] if name in recipe.encoders else tree["fusions"] if name in recipe.fusions else tree
        group[name] = _entry(part, name in local_bases)
    encoder = recipe.wiring.retrieval_encoder
    if recipe.retriever is None or encoder is None:
        return tree | {"retriever": recipe.retriever and _entry(recipe.retriever)}
    reads_priors = recipe.reads("prior.images") or recipe.reads("prior.report")
    tree["retriever"] = {"use": HISTORY, "k": recipe.retriever.make().k} if reads_priors else None
    used = recipe.running(recipe.wiring.drafting).union(
        *(recipe.running(each.losses) for each in recipe.stages.values())
    )
    if encoder not in used:  # It served the retriever alone.
        del tree["encoders"][encoder]
        for stage in tree["stages"].values():
            stage["frozen"] = [name for name in stage["frozen"] if name != encoder]
            stage["lr_factors"].pop(encoder, None)
    return tree


def decodings(recipe: Recipe, tuned: Mapping[str, Any]) -> list[Tree]:
    """Return the ways of drafting that are left: the run's own without neighbours, and last a plain beam search.

    tuned: the values that `search.tune` chose.
    """
    search: Tree = {key: tuned.get(key, value) for key, value in recipe.search.model_dump().items()} | {"tune": {}}
    allowed = [part for part in recipe.metrics if part.plugin and part.plugin.full_name in METRICS]
    scores, mbr = {key for part in allowed for key in part.make().scores}, recipe.rerankers["mbr"].options
    consensus = {key: weight for key, weight in mbr.get("consensus", {}).items() if key in scores}
    if mbr.get("overlap") and DEFAULTS["monitor"] in scores:  # What it needs of the training reports is not shared.
        consensus.setdefault(DEFAULTS["monitor"], mbr["overlap"])
    own = {"search": search} | ({"rerankers": {"mbr": {"consensus": consensus}}} if consensus else {})
    return [own] * bool(consensus or search["samples"]) + [{"search": search | {"samples": 0}}]
