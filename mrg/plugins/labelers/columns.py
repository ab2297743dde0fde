"""The labels that came with the data."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mrg.sdk import Labeler, MrgError, State, Study


class ColumnLabeler(Labeler):
    """The data's own labels: a manifest's `label:NAME` columns, or those of a known layout.

    It reads no text, so it cannot label a drafted report.

    names: the labels to use, in this order. By default, all that a training study has, sorted; data without labels
        then gives no topics.
    """

    needs_reports = False

    def __init__(self, *, names: Sequence[str] | None = None) -> None:
        if names is not None and len(set(names)) < len(names):
            raise MrgError(f"The labeler 'columns' was given a name twice: {', '.join(names)}. Give each once.")
        self._names = names
        self.topics = tuple(names or ())

    def fit(self, train: Sequence[Study]) -> None:
        seen = sorted({name for study in train for name in study.labels})
        if self._names is None:
            self.topics = tuple(seen)
        elif absent := [name for name in self._names if name not in seen]:
            remedy = f"The data's labels are: {', '.join(seen)}." if seen else "Add `label:NAME` columns to the data."
            raise MrgError(f"The labeler 'columns' found no training study labelled for {', '.join(absent)}. {remedy}")

    def label(self, reports: Sequence[str]) -> NDArray[np.int8]:
        raise MrgError(
            "The labeler 'columns' copies the data's own labels and cannot label a text. "
            "Use one that reads reports, such as 'chexpert' or 'phrases'."
        )

    def label_studies(self, studies: Sequence[Study]) -> NDArray[np.int8]:
        rows = [[study.labels.get(topic, State.UNMENTIONED) for topic in self.topics] for study in studies]
        return np.array(rows, dtype=np.int8).reshape(len(studies), len(self.topics))
