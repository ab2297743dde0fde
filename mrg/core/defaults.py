"""The plugin names and scores that apply when a recipe is silent."""

from typing import Any

from mrg.core.io.package_data import package_yaml

DEFAULTS: dict[str, Any] = package_yaml("mrg", "defaults.yaml")
