"""Choosing the one extractor that reads the findings of every system."""

import json
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from mrg.core.errors import together
from mrg.core.findings.reading import ExtractorSpec
from mrg.core.io.yaml import parse
from mrg.core.messages import setting

if TYPE_CHECKING:  # It imports torch, which drafts alone do not need.
    from mrg.core.recipes.recipe import Recipe


def extractor_of(recipe: "Recipe") -> dict[str, Any]:
    """Return a recipe's extractor with its options, under its full name."""
    part = recipe.extractor
    return part.as_tree() | ({"use": part.plugin.full_name} if part.plugin else {})


def choose_extractor(asked: ExtractorSpec, extractors: Iterable[tuple[str, Mapping[str, Any]]]) -> ExtractorSpec:
    """Return the extractor that was asked for, else the one that the named systems share, else None for the default."""
    if asked:
        spec: ExtractorSpec = parse(asked, f"The extractor {asked!r}") if isinstance(asked, str) else asked
        return spec
    users: dict[str, dict[str, None]] = {}
    for name, tree in extractors:
        users.setdefault(json.dumps(tree, sort_keys=True, ensure_ascii=False), {})[name] = None
    if len(users) > 1:
        heading = "The recipes have different extractors, and one must read every system. Choose it with "
        lines = [f"{', '.join(names)}: {tree[:200]}" for tree, names in users.items()]
        raise together(heading + setting("extractor"), lines)
    return next(map(json.loads, users), None)
