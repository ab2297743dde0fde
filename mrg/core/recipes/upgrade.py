"""Upgrading recipes as they are read. Users have stored them, so a key that has moved is still understood."""

from typing import Any

from mrg.core.errors import MrgError

ONLY_RERANKER = "reranker"
"""The key of a single reranker, which becomes its name among `rerankers`."""
_OF_MBR = (
    *("consensus", "overlap", "word_cost", "findings", "reuse"),
    *("neighbours", "neighbour_temperature", "neighbour_share", "borrow"),
)
_OF_SEARCH = {key: ("rerankers", "mbr", key) for key in _OF_MBR} | {"copy_guard": ("guards", "copies", "blank")}


def _with(tree: Any, path: tuple[str, ...], value: object) -> dict[str, Any]:
    """Return a copy of `tree` that has `value` at `path`. Raises a KeyError if something else is there."""
    tree = {"use": tree} if isinstance(tree, str) else {} if tree is None else tree
    if not isinstance(tree, dict) or (len(path) == 1 and tree.get(path[0], value) != value):
        raise KeyError(path)
    return tree | {path[0]: _with(tree.get(path[0]), path[1:], value) if path[1:] else value}


def _validating_each_epoch(stage: Any) -> Any:
    """Turn off an inherited `average` in a stage that asks for what only each epoch's validation gives."""
    asks = isinstance(stage, dict) and (stage.get("patience") is not None or stage.get("schedule") == "plateau")
    return {"average": False} | stage if asks else stage


def upgraded(layer: dict[str, Any]) -> dict[str, Any]:
    """Return a recipe, a part of one or an override, with each key in its present place."""
    layer, moves = dict(layer), list[tuple[str, tuple[str, ...], object]]()
    if isinstance(search := layer.get("search", {}), dict) and not _OF_SEARCH.keys().isdisjoint(search):
        moves += [(f"search.{key}", path, search[key]) for key, path in _OF_SEARCH.items() if key in search]
        layer["search"] = {key: value for key, value in search.items() if key not in _OF_SEARCH}
    elif search is None:  # It resets the choice of a draft too.
        resets = ("rerankers", "mbr"), ("guards", "copies")
        moves += [("search", path, None) for path in resets if path[0] not in layer]
    if isinstance(stages := layer.get("stages"), dict):
        layer["stages"] = {name: _validating_each_epoch(stage) for name, stage in stages.items()}
    if ONLY_RERANKER in layer:
        moves.append((ONLY_RERANKER, ("rerankers", ONLY_RERANKER), layer.pop(ONLY_RERANKER)))
    for key, path, value in moves:
        try:
            layer = _with(layer, path, value)
        except KeyError as error:
            raise MrgError(f"{key} is another name for {'.'.join(path)}, and the two differ. Remove {key}.") from error
    return layer
