"""Laying a recipe over the one it extends, and overrides over both."""

import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from mrg.core.defaults import DEFAULTS
from mrg.core.errors import MrgError
from mrg.core.io.text import read_text
from mrg.core.io.yaml import parse
from mrg.core.recipes.catalog import locate
from mrg.core.recipes.upgrade import ONLY_RERANKER, upgraded

Tree = dict[str, Any]

_KEPT_BY_A_NEW_PLUGIN = ("reads", "frozen")
_GROUPS = ("encoders", "fusions", "stages")
_WITH_DEFAULTS = ("rerankers", "guards")
_SINGLES = ("decoder", "interpreter", "retriever")


def _same_plugin(first: object, second: object) -> bool:
    """Whether two names mean one plugin. Adding a distribution to settle a clash must not drop the options."""
    return first == second or str(first).endswith(f":{second}") or str(second).endswith(f":{first}")


def merge(base: Any, change: Any) -> Any:
    """Merge two recipes: mappings merge, `null` removes a key, the rest replaces. A new plugin gets its defaults."""
    if isinstance(change, str) and isinstance(base, dict) and "use" in base:
        change = {"use": change}
    if not isinstance(change, dict):
        return change
    merged = dict(base) if isinstance(base, dict) else {"use": base} if isinstance(base, str) else {}
    if "use" in merged and not _same_plugin(change.get("use", merged["use"]), merged["use"]):
        merged = {key: merged[key] for key in _KEPT_BY_A_NEW_PLUGIN if key in merged}
    for key, value in change.items():
        if value is None and merged.get(key) is not None:
            del merged[key]
        else:  # A null that removes nothing stays, so that the check can tell whether its key is misspelt.
            merged[key] = merge(merged.get(key), value)
    return merged


def _within(tree: Any, *keys: str) -> Tree:
    """Return the mapping at a path of keys, or an empty one if anything else is there."""
    for key in keys:
        tree = tree.get(key) if isinstance(tree, dict) else None
    return tree if isinstance(tree, dict) else {}


def _laid_over(tree: Tree, layer: Tree) -> Tree:
    """Merge a layer. A key that it gives a value is no longer tuned, which would undo that value."""
    sections = [_within(layer, "search"), *(_within(layer, "rerankers", name) for name in _within(layer, "rerankers"))]
    fixed = {key for section in sections for key, value in section.items() if value is not None}
    undone = fixed & _within(tree, "search", "tune").keys()
    return merge(merge(tree, {"search": {"tune": dict.fromkeys(undone)}}) if undone else tree, layer)


def _read(path: Path) -> Tree:
    tree = parse(read_text(path), str(path))
    if not isinstance(tree, dict):
        raise MrgError(f"{path} is not a recipe: it should hold keys such as 'extends' or 'decoder'.")
    return upgraded(tree)


def _named_file(key: str, name: object, beside: Path | None) -> Path:
    if not isinstance(name, str):
        raise MrgError(f"{beside or '--set'}: '{key}' takes one name, not {name!r}.")
    return locate(name, beside, sizes=key == "sizes")


def _resize(tree: Tree, name: object, beside: Path | None) -> Tree:
    """Lay a set of sizes over the components and stages that the recipe has. It adds none."""
    sizes = _read(_named_file("sizes", name, beside))
    for key in (*_GROUPS, *_SINGLES):
        if tree.get(key) is None:
            sizes.pop(key, None)
        elif key in _GROUPS and isinstance(sizes.get(key), dict) and isinstance(tree[key], dict):
            sizes[key] = {part: value for part, value in sizes[key].items() if part in tree[key]}
    for key in _WITH_DEFAULTS:
        if isinstance(sizes.get(key), dict):
            sizes[key] = {part: v for part, v in sizes[key].items() if part in (*DEFAULTS[key], *(tree.get(key) or ()))}
    return merge(tree, sizes)


def read_layers(path: Path, children: tuple[Path, ...] = ()) -> Tree:
    """Read the recipe in `path`, laid over all that it extends."""
    if path.resolve() in children:
        raise MrgError(f"Recipes extend each other in a circle: {' -> '.join(p.name for p in (*children, path))}.")
    own, tree = _read(path), {}
    if (parent := own.pop("extends", None)) is not None:
        tree = read_layers(_named_file("extends", parent, path), (*children, path.resolve()))
    if (sizes := own.pop("sizes", None)) is not None:
        tree = _resize(tree, sizes, path)
    return _laid_over(tree, own)


def parse_override(text: str) -> tuple[str, Any]:
    """Parse one `KEY=VALUE`, whose value is YAML."""
    key, equals, value = text.partition("=")
    if not (key.strip() and equals and value.strip()):
        raise MrgError(f"--set takes KEY=VALUE, such as decoder.width=256, not '{text}'.")
    return key.strip(), parse(value, f"--set {key}")


def parse_overrides(texts: Iterable[str]) -> dict[str, Any]:
    """Parse `KEY=VALUE` overrides. Mappings given for one key are merged. Otherwise the last value stands."""
    overrides: dict[str, Any] = {}
    for key, value in map(parse_override, texts):
        both = isinstance(value, dict) and isinstance(overrides.get(key), dict)
        overrides[key] = merge(overrides[key], value) if both else value
    return overrides


def _precedence(key: str, keys: Iterable[str]) -> float:
    """Sort key that puts a change of plugin or section before the changes within it, which it would undo."""
    section = key.removesuffix(".use")
    if any(other != key and other.startswith(f"{section}.") for other in keys):
        return section.count(".") + (0.5 if section != key else 0)
    return math.inf


def override(tree: Tree, overrides: Mapping[str, Any]) -> Tree:
    """Apply dotted keys. Sizes come first, so that they undo no other override."""
    if "extends" in overrides:
        raise MrgError("'extends' cannot be overridden. Name the other recipe instead.")
    if "sizes" in overrides:
        tree = _resize(tree, overrides["sizes"], None)
    for key in sorted(overrides, key=lambda key: _precedence(key, overrides)):
        if key == "sizes":
            continue
        # The name of a loss has a dot of its own.
        head, losses, loss = key.partition(".losses.")
        change = overrides[key]
        for name in reversed([*head.split("."), *(["losses", loss] if losses else [])]):
            change = {name: change}
        tree = _laid_over(tree, upgraded(change))
    return tree


def with_default_plugins(tree: Tree) -> Tree:
    """Lay a whole recipe's rerankers and guards over those that every recipe has, which null cannot remove."""
    tree = dict(tree)
    for key in _WITH_DEFAULTS:
        if isinstance(group := {} if tree.get(key) is None else tree[key], dict):
            unset = (*DEFAULTS[key], ONLY_RERANKER)
            tree[key] = merge(
                DEFAULTS[key], {name: v for name, v in group.items() if v is not None or name not in unset}
            )
    return tree
