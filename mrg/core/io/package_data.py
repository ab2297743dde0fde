"""Reading the data files that a package ships, such as word lists."""

from importlib.resources import files
from typing import Any

from mrg.core.io.yaml import parse


def package_yaml(package: str, name: str) -> Any:
    """Read a YAML file of an installed package as recipes are read, so that `no` and `on` stay words."""
    return parse((files(package) / name).read_text("utf-8"), name)
