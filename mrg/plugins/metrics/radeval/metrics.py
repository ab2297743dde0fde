"""RadGraph, RadCliQ, GREEN, RaTEScore and CheXbert's similarity. Each is the mean of a value for every study."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from mrg.plugins.metrics.radeval.environment import VERSION, Worker, require_environment
from mrg.sdk import Metric, MrgError, Scale, Study

_MOST_PAIRS = 200_000
"""How many scored pairs are kept. Self-critical training would add to them without end."""


class _RadEvalMetric(Metric):
    raw = True
    _name: ClassVar[str]
    _most_words: ClassVar[int | None] = None

    def __init__(self, *, device: Literal["cpu", "cuda"] = "cpu") -> None:
        self._device = device
        self._worker: Worker | None = None
        self._known: dict[tuple[str, str], NDArray[np.float64]] = {}

    @property
    def rules_versions(self) -> Mapping[str, str]:
        return {"radeval": VERSION}

    def fit(self, train: Sequence[Study]) -> None:
        """Check for the environment. The models load when they first score, so they take no memory from training."""
        require_environment(self._name)

    def _started(self) -> Worker:
        if not (self._worker and self._worker.alive):
            self._worker = Worker(self._name, self._device)
        return self._worker

    def _ask(self, reports: Sequence[str], references: Sequence[str]) -> NDArray[np.float64]:
        rows = np.array(self._started().score(reports, references), dtype=float)
        if rows.shape != (len(reports), len(self.scores)) or not np.isfinite(rows).all():
            raise MrgError(f"The metric '{self._name}' did not get a value for every study from RadEval.")
        return rows

    def statistics(self, reports: Sequence[str], references: Sequence[str]) -> NDArray[np.float64]:
        """Score each distinct pair once. A pair with an empty text scores 0, so that writing nothing cannot pay."""
        pairs = [(report.strip(), reference.strip()) for report, reference in zip(reports, references, strict=True)]
        if len(self._known) > _MOST_PAIRS:
            self._known = {}
        if new := [pair for pair in dict.fromkeys(pairs) if all(pair) and pair not in self._known]:
            self._known.update(zip(new, self._ask(*zip(*new, strict=True)), strict=True))
        return np.array([self._known[pair] if all(pair) else np.zeros(len(self.scores)) for pair in pairs])

    def warnings_for(self, reports: Sequence[str], references: Sequence[str]) -> list[str]:
        texts, said = [*reports, *references], []
        if foreign := sum(2 * sum(map(str.isascii, text)) < len(text) for text in texts):
            said.append(f"'{self._name}' reads English, but {foreign} of the texts are in another script.")
        if (most := self._most_words) and (cut := sum(len(text.split()) > most for text in texts)):
            said.append(f"'{self._name}' reads {most} words of a text, and {cut} of the texts have more.")
        return said


class RadGraph(_RadEvalMetric):
    """RadGraph F1 (Delbrouck et al., 2022) with the RadGraph-XL model. Most papers report `partial`, as RG_ER."""

    _name = "radgraph"
    headline = "radgraph-xl/partial"
    scores: Mapping[str, Scale] = {f"radgraph-xl/{level}": Scale() for level in ("simple", "partial", "complete")}


class RadCliQ(_RadEvalMetric):
    """RadCliQ-v1 (Yu et al., 2023), where lower is better, and its four parts. Leaderboards give 1 over its mean."""

    _name = "radcliq"
    # The bounds follow from the regression, and from the baseline by which its BERTScore is rescaled.
    scores: Mapping[str, Scale] = {
        "radcliq/radgraph": Scale(),
        "radcliq/bertscore": Scale(low=-13),
        "radcliq/semb": Scale(low=-1),
        "radcliq/bleu-2": Scale(),
        "radcliq-v1": Scale(-2, 25, higher_is_better=False),
    }

    def statistics(self, reports: Sequence[str], references: Sequence[str]) -> NDArray[np.float64]:
        """Score all studies in one call, because its BERTScore weighs words by all the references."""
        return self._ask([text.strip() for text in reports], [text.strip() for text in references])

    def undefined_scores(self, references: Sequence[str]) -> Mapping[str, str]:
        reason = "RadCliQ weighs words by how few references have them, so it needs two references that differ."
        return dict.fromkeys(["radcliq/bertscore", "radcliq-v1"], reason) if len(set(references)) < 2 else {}


class Green(_RadEvalMetric):
    """GREEN (Ostmeier et al., 2024): a language model of 7 billion parameters counts matched findings and errors."""

    _name, _most_words = "green", 300
    scores: Mapping[str, Scale] = {"green": Scale()}


class RaTEScore(_RadEvalMetric):
    """RaTEScore (Zhao et al., 2024): the similarity of two reports' medical entities, or 0.5 if either has none."""

    _name = "ratescore"
    scores: Mapping[str, Scale] = {"ratescore": Scale(low=-1)}


class ChexbertSimilarity(_RadEvalMetric):
    """The cosine of CheXbert's embeddings of two reports, which ReXrank calls SembScore. It reads 512 tokens."""

    _name = "chexbert-similarity"
    scores: Mapping[str, Scale] = {"chexbert-similarity": Scale(low=-1)}
