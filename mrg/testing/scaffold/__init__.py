"""A new plugin's package, written from templates."""

from mrg.testing.scaffold.naming import Names, choose_names
from mrg.testing.scaffold.package import write_package

__all__ = ["Names", "choose_names", "write_package"]
