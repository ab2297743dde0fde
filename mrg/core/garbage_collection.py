"""Sparing a process of mrg's own the garbage collector's passes over all of torch's objects."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def few_full_collections() -> Iterator[None]:
    """Put off full collections, in a process that ends after the block."""
    young, middle, _ = gc.get_threshold()
    gc.set_threshold(young, middle, 200)  # The first full collection then comes after the imports.
    try:
        yield
    finally:
        gc.freeze()  # The collections at exit skip frozen objects.
