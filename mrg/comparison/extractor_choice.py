"""Choosing the one extractor that reads the findings of every system."""

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING

from mrg.core.errors import together
from mrg.core.findings.reading import ExtractorSpec
from mrg.core.io.yaml import parse
from mrg.core.messages import setting

if TYPE_CHECKING:  # It imports torch, which drafts alone do not need.
    from mrg.core.recipes.recipe import Recipe


def choose_extractor(asked: ExtractorSpec, recipes: Iterable[tuple[str, "Recipe"]]) -> ExtractorSpec:
    """Return the extractor that was asked for, else the one that the named recipes share, else None for the default."""
    if asked:
        spec: ExtractorSpec = parse(asked, f"The extractor {asked!r}") if isinstance(asked, str) else asked
        return spec
    users: dict[str, dict[str, None]] = {}
    for name, recipe in recipes:
        part = recipe.extractor
        tree = part.as_tree() | ({"use": part.plugin.full_name} if part.plugin else {})
        users.setdefault(json.dumps(tree, sort_keys=True, ensure_ascii=False), {})[name] = None
    if len(users) > 1:
        heading = "The recipes have different extractors, and one must read every system. Choose it with "
        lines = [f"{', '.join(names)}: {tree[:200]}" for tree, names in users.items()]
        raise together(heading + setting("extractor"), lines)
    return next(map(json.loads, users), None)
