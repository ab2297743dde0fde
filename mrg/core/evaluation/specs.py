"""Metrics and labelers from a name, or a mapping of `use` and options, as a recipe would give them."""

from collections.abc import Mapping
from typing import Any, Literal

from mrg.core.errors import MrgError
from mrg.core.registry.options import make


def make_plugin(kind: Literal["metric", "labeler", "protocol"], spec: str | Mapping[str, Any]) -> Any:
    """Make an installed plugin, for another that builds on it. The caller must `fit` a metric or a labeler."""
    options = dict(spec) if isinstance(spec, Mapping) else {"use": spec}
    if not isinstance(name := options.pop("use", None), str):
        raise MrgError(f"Give a {kind} as NAME or as '{{use: NAME, OPTION: VALUE}}', not as {spec!r}.")
    return make(kind, name, options)
