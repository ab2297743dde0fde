"""The plugin names and scores that apply when a recipe is silent."""

from importlib.resources import files
from typing import Any

from mrg.core.io.yaml import parse

DEFAULTS: dict[str, Any] = parse((files("mrg") / "defaults.yaml").read_text("utf-8"), "defaults.yaml")
