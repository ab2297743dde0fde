"""The phantom: drawn chest films and CT with known truth, so that each mechanism can be shown to work."""

from mrg.testing.phantom.dataset import default_phantom, write_phantom

__all__ = ["default_phantom", "write_phantom"]
