"""A metric that has a served model count a draft's clinical errors."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Annotated, Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PositiveInt

from mrg.plugins.served.client import Client, Deidentifiers, ModelName
from mrg.plugins.served.messages import BadReply, Question, Shape
from mrg.sdk import Failure, Metric, Scale, Statistics, Study, Sums

_VERSION = "1"
"""Of the instructions and the schema."""
_INSTRUCTIONS = """
List the clinical errors of a radiology `draft`, taking `reference` as the truth. Wording is no error. The kinds are:
invented: the draft states a finding that the reference lacks or denies.
missed: the draft lacks a finding of the reference.
wrong-place: a finding has the wrong side or site.
wrong-severity: a finding has the wrong size or grade.
invented-comparison: the draft states a change since a prior study that the reference does not.
missed-comparison: the draft lacks such a change.
An error is significant if it could change the patient's care. List each once.
Reply in JSON: {"errors": [{"finding": its name, "kind": its kind, "significant": true or false}]}
"""
_Kind = Literal["invented", "missed", "wrong-place", "wrong-severity", "invented-comparison", "missed-comparison"]
_KINDS: tuple[str, ...] = get_args(_Kind)
_OMISSIONS = ["missed", "missed-comparison"]
_COUNTS = (*_KINDS, "significant", "total")
_MOST_ERRORS = 1000.0
"""Counts have no upper bound, but JSON has no infinity."""


class _Error(Shape):
    finding: Annotated[str, Field(min_length=1, max_length=80)]
    kind: _Kind
    significant: bool


class _Reply(Shape):
    errors: list[_Error]


def _schema(blank: bool) -> dict[str, Any]:
    schema = _Reply.model_json_schema()
    if blank:
        schema["$defs"]["_Error"]["properties"]["kind"]["enum"] = _OMISSIONS
        schema["properties"]["errors"]["minItems"] = 1
    return schema


def _counts(reply: str, blank: bool) -> list[int]:
    """Count a reply's errors as `_COUNTS` names them. A `blank` draft must omit something, and can do nothing else."""
    errors = _Reply.model_validate_json(reply).errors
    kinds: list[str] = [error.kind for error in errors]
    if blank and not (kinds and set(kinds) <= set(_OMISSIONS)):
        raise BadReply("The reply does not fit an empty draft.")
    return [*map(kinds.count, _KINDS), sum(error.significant for error in errors), len(errors)]


class Judge(Metric):
    """Clinical errors per study, of GREEN's six kinds, as a model on the server at `MRG_SERVED_URL` counts them.

    A draft that equals its reference has none, and is not sent. The scores are comparable only under one model.

    model: its name on the server.
    name: begins the scores' names, to tell two judges apart.
    max_tokens: the limit of a reply. One that reaches it is a failure.
    deidentifiers: further ones to run on whatever is sent. The built-in rules always run.
    """

    raw = True

    def __init__(
        self,
        *,
        model: ModelName,
        name: str = "judge",
        max_tokens: PositiveInt = 1024,
        deidentifiers: Deidentifiers = (),
    ) -> None:
        self._client, self._rules = Client(model, max_tokens, deidentifiers), {name: f"{_VERSION}, {model}"}
        self.scores = {f"{name}/{count}": Scale(0.0, _MOST_ERRORS, higher_is_better=False) for count in _COUNTS}

    @property
    def rules_versions(self) -> Mapping[str, str]:
        return self._rules

    def begin_job(self, studies: Sequence[Study]) -> None:
        self._client.begin_job(studies)

    def fit(self, train: Sequence[Study]) -> None:
        self._client.connect()

    def _question(self, report: str, reference: str) -> Question[list[int]]:
        true, drafted = self._client.masker.mask([reference, report])
        data, blank = {"reference": true.text, "draft": drafted.text}, not report.strip()
        return Question(_INSTRUCTIONS, data, partial(_counts, blank=blank), schema=_schema(blank))

    def statistics(self, reports: Sequence[str], references: Sequence[str]) -> Statistics:
        """Return for each study its failure or None, and then its counts."""
        pairs = list(zip(reports, references, strict=True))
        asked = [pair for pair in dict.fromkeys(pairs) if pair[0].split() != pair[1].split()]
        answers = self._client.ask([self._question(*pair) for pair in asked])
        results = dict(zip(asked, answers, strict=True))
        rows = np.zeros((len(pairs), 1 + len(_COUNTS)), dtype=object)
        for row, pair in zip(rows, pairs, strict=True):
            result = results.get(pair, [0] * len(_COUNTS))
            row[:] = [result, *[0] * len(_COUNTS)] if isinstance(result, Failure) else [None, *result]
        return rows

    def failures(self, statistics: Statistics) -> Mapping[int, Failure]:
        return {row: failure for row, failure in enumerate(statistics[:, 0]) if failure}

    def sums(self, statistics: Statistics) -> Sums:
        def means(totals: NDArray[np.float64]) -> dict[str, NDArray[np.float64]]:
            with np.errstate(invalid="ignore"):  # With no study judged, a score is NaN.
                return dict(zip(self.scores, totals.T[1:] / totals.T[0], strict=True))

        judged = [failure is None for failure in statistics[:, 0]]
        return Sums(np.column_stack([judged, statistics[:, 1:]]).astype(float), means)

    def reduce(self, statistics: Statistics) -> dict[str, float]:
        return self.sums(statistics).reduce()
