"""The plugin names and scores that apply when a recipe is silent."""

from importlib.resources import files
from typing import Any

import yaml

DEFAULTS: dict[str, Any] = yaml.safe_load((files("mrg") / "defaults.yaml").read_bytes())
