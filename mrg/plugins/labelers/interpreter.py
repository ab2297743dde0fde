"""A run's trained interpreter, as a labeler."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mrg.sdk import Labeler, State, Study, load_interpreter


class InterpreterLabeler(Labeler):
    """The topics of a finished run, as its interpreter reads them: positive above a probability of 0.5, else negative.

    run: the folder of a run whose recipe has an interpreter.
    """

    def __init__(self, *, run: Path) -> None:
        self._run = run

    def fit(self, train: Sequence[Study]) -> None:
        self.topics, self._interpret = load_interpreter(self._run)

    def probabilities(self, reports: Sequence[str]) -> NDArray[np.float64]:
        return self._interpret(reports)

    def label(self, reports: Sequence[str]) -> NDArray[np.int8]:
        return np.where(self._interpret(reports) > 0.5, State.POSITIVE, State.NEGATIVE).astype(np.int8)
