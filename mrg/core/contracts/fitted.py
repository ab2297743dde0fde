"""What the plugins that are fitted once, outside the trainer, have in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any


class Fitted(ABC):
    """Its `fit` returns all that it learnt: a dict of tensors, and of values that JSON can hold.

    The core saves that state with the run. Every instance that is used, in the build too, gets it from the file.
    """

    @abstractmethod
    def load_state(self, state: Mapping[str, Any]) -> None:
        """Take up what `fit` returned. Tensors are on the run's device, and JSON has turned tuples into lists."""
