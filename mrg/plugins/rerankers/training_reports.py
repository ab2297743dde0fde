"""What may be taken from other patients' training reports: only the wording that several patients share."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import torch

from mrg.plugins.ngrams import Floats
from mrg.plugins.rerankers.pseudo_references import TextMatrix
from mrg.sdk import SHARED_BY, RerankerContext, Wording, split_clauses, split_sentences

_CACHED_REPORTS = 16_384


class SharedWording:
    """Cuts reports down to what enough training patients share."""

    def __init__(self, wording: Wording) -> None:
        self._wording = wording
        self.clauses = lru_cache(_CACHED_REPORTS)(self._clauses)

    def _clauses(self, report: str) -> str:
        return "".join(
            clause for clause in split_clauses(report) if self._wording.patients_with(clause) == SHARED_BY
        ).strip()

    def sentences(self, report: str) -> str:
        """Return the sentences that have only shared clauses, so that no clause is left without its subject."""
        return "".join(
            sentence for sentence in split_sentences(report) if self.clauses(sentence) == sentence.strip()
        ).strip()


class VotingReports:
    """The training reports that a voting retriever weighs, and the shared parts of them that may become a draft."""

    def __init__(self, context: RerankerContext, state: Mapping[str, Any]) -> None:
        rows = {report: row for row, report in enumerate(dict.fromkeys(context.voters))}
        self._row_of_voter = np.array([rows[report] for report in context.voters])
        self.whole = TextMatrix(list(rows), context, state["stated"].cpu().numpy())
        """The distinct reports."""
        self.reusable = TextMatrix(state["reusable"], context, state["reusable_stated"].cpu().numpy())
        """Their distinct shared parts."""
        self._reusable_of = state["reusable_of"].cpu().numpy()

    @staticmethod
    def fit(context: RerankerContext) -> dict[str, Any]:
        """Label the reports, and keep the shared sentences of each, unless those still make a copy of it."""
        distinct = list(dict.fromkeys(context.voters))
        parts = list(map(SharedWording(context.wording).sentences, distinct))
        reusable = [part for part in dict.fromkeys(parts) if part and not context.wording.is_copy(part)]
        rows = {part: row for row, part in enumerate(reusable)}
        return {
            "stated": torch.from_numpy(context.findings.stated(distinct)),
            "reusable": reusable,
            "reusable_stated": torch.from_numpy(context.findings.stated(reusable)),
            "reusable_of": torch.tensor([rows.get(part, len(rows)) for part in parts]),
        }

    def weights(self, votes: Floats) -> Floats:
        """Add up the votes of equal reports."""
        return np.bincount(self._row_of_voter, votes, len(self.whole.texts)).astype(float)

    def likeliest_reusable(self, weights: Floats, count: int) -> Sequence[int]:
        """Return the rows of the reusable texts whose reports have the most weight."""
        size = len(self.reusable.texts)
        return np.argsort(-np.bincount(self._reusable_of, weights, size + 1)[:size], kind="stable")[:count].tolist()
