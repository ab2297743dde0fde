"""Moved to `mrg.plugins.ngrams`."""

from mrg.plugins.ngrams import ORDERS, all_overlaps

__all__ = ["ORDERS", "all_overlaps"]
