"""The metrics of sacrebleu. They tokenise for themselves, so they read the raw text under every protocol."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from sacrebleu.metrics import BLEU, CHRF

from mrg.sdk import Metric, Scale, is_han


def _are_chinese(texts: Sequence[str]) -> bool:
    return 2 * sum(any(map(is_han, text)) for text in texts) > len(texts)


class _Sacre(Metric):
    """Wraps a sacrebleu metric, through the two steps that its own significance tests use."""

    raw = True

    def __init__(self, key: str, scorer: Any) -> None:
        self.scores, self._scorer = {key: Scale(high=100.0)}, scorer

    def statistics(self, reports: Sequence[str], references: Sequence[str]) -> NDArray[np.float64]:
        return np.array(self._scorer._extract_corpus_statistics(reports, [references]), dtype=float)

    def reduce(self, statistics: NDArray[np.float64]) -> dict[str, float]:
        score = self._scorer._compute_score_from_stats(statistics.sum(axis=0).tolist()).score
        return dict.fromkeys(self.scores, min(float(score), 100.0))  # Its logarithms can round a perfect score up.


class SacreBleu(_Sacre):
    """Corpus BLEU from 0 to 100, with case and punctuation.

    tokenize: sacrebleu's tokenizer. Any but the default becomes part of the score's name. The default, which finds
      no words in Chinese, gives way to `zh` where most references are Chinese, as sacrebleu's does for that language.
    """

    def __init__(self, *, tokenize: Literal["13a", "intl", "zh", "char"] = "13a") -> None:
        key = "sacrebleu" if tokenize == "13a" else f"sacrebleu-{tokenize}"
        # `force` only stops its advice on tokenised text, which would be printed for every control.
        super().__init__(key, BLEU(tokenize=tokenize, force=True))
        self._tokenize = tokenize

    def statistics(self, reports: Sequence[str], references: Sequence[str]) -> NDArray[np.float64]:
        if self._tokenize == "13a" and _are_chinese(references):
            return SacreBleu(tokenize="zh").statistics(reports, references)
        return super().statistics(reports, references)

    def undefined_scores(self, references: Sequence[str]) -> dict[str, str]:
        if self._tokenize == "intl" and _are_chinese(references):
            return dict.fromkeys(self.scores, "The tokenizer 'intl' finds no words in Chinese. Use 'zh'.")
        return {}

    def warnings_for(self, reports: Sequence[str], references: Sequence[str]) -> list[str]:
        if self._tokenize == "13a" and _are_chinese(references):
            return ["The references are Chinese, so sacrebleu used its tokenizer 'zh'."]
        return []


class Chrf(_Sacre):
    """Corpus chrF from 0 to 100: the F-score of character n-grams up to 6, with β = 2."""

    def __init__(self) -> None:
        super().__init__("chrf", CHRF())
