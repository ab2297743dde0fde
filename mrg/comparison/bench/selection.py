"""Choosing among a sweep's variants on the validation split, so that only one of each recipe meets the test split."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from mrg.comparison.bench.builds import Build
from mrg.comparison.bench.entries import Entry
from mrg.comparison.validation import ValidationScorer
from mrg.scoring.predictions import read_predictions


def selection_warnings(selection: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    """Warn of a choice that was a tie, and of other variants that have met the test split."""
    for choice in selection:
        best, *others = choice["variants"]
        if tied := [variant["name"] for variant in others if variant["value"] == best["value"]]:
            yield f"On validation, {best['name']} only tied with {'; '.join(tied)}, and was taken as the first."
        if choice["tested_before"]:
            yield f"These variants were not chosen, but were tested before: {'; '.join(choice['tested_before'])}."


def rivals_of(entries: Sequence[Entry]) -> dict[str, list[Entry]]:
    """Map each recipe that has several variants to them."""
    by_recipe: dict[str, list[Entry]] = {}
    for entry in entries:
        by_recipe.setdefault(entry.variant_of or entry.name, []).append(entry)
    return {recipe: variants for recipe, variants in by_recipe.items() if len(variants) > 1}


def choose(
    recipe: str, builds: Sequence[Build], make_scorer: Callable[[set[str]], ValidationScorer]
) -> dict[str, Any] | None:
    """Score a recipe's variants on the validation studies that all of them drafted, and name the best.

    A variant counts only if it has all its seeds. None if no variant has.
    """
    broken, drafts = {build.entry.name for build in builds if not build.finished}, dict[str, list[dict[str, str]]]()
    for build in builds:
        if build.entry.name not in broken:
            drafts.setdefault(build.entry.name, []).append(read_predictions(build.folder.validation))
    if not drafts:
        return None
    scorer = make_scorer(set.intersection(*(set(seed) for seeds in drafts.values() for seed in seeds)))
    scores = {name: scorer.score(seeds) for name, seeds in drafts.items()}
    order = sorted(scores, key=scores.__getitem__, reverse=scorer.higher_is_better)
    tested = dict.fromkeys(build.entry.name for build in builds if build.folder.predictions.exists())
    return {
        "recipe": recipe,
        "score": scorer.key,
        "studies": len(scorer.studies),
        "chosen": order[0],
        "variants": [{"name": name, "value": scores[name]} for name in order],
        "tested_before": [name for name in tested if name != order[0]],
    }
