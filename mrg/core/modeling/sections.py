"""Finding where a draft's findings end and its impression begins.

A decoder writes both as one text, so any decoder, search or reranker can serve. The boundary is then chosen by a
linear model that was fitted on the training reports: a conditional random field with one transition. Its features are
hashed, so that it stores no word of a report.
"""

import random
import re
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.numpy import load_file

from mrg.core.contracts.study import Study
from mrg.core.io.tensors import save_tensors
from mrg.core.segmenter import HAN, STOPS, WIDE_STOPS
from mrg.core.text import collapse_spaces

_TOKEN = re.compile(rf"[{HAN}]|[^\W{HAN}]+|\S")
_FEATURES = 1 << 17
_MOST_REPORTS, _EPOCHS, _RATE = 3000, 4, 0.1
_LAST_WORDS = 5


def _hashed(rows: Sequence[Sequence[str]]) -> NDArray[np.int64]:
    """Number the features. Those of different columns are different features."""
    ids = [[zlib.crc32(text.encode(), column) % _FEATURES for column, text in enumerate(row)] for row in rows]
    return np.array(ids, np.int64)


class _Candidates(NamedTuple):
    """The places where a text's impression may begin: after a space or a full stop, and at either end."""

    offsets: list[int]
    tokens: NDArray[np.int64]
    """The number of the token at each place."""
    at_place: NDArray[np.int64]
    """[places, features]: what stands around each place."""
    in_impression: NDArray[np.int64]
    """[tokens, features]: these count for every place at or before the token."""

    @classmethod
    def of(cls, text: str) -> "_Candidates":
        tokens = list(_TOKEN.finditer(text))
        starts, count = [*(token.start() for token in tokens), len(text)], len(tokens)
        padded = ["<"] * _LAST_WORDS + [token[0] for token in tokens] + [">"] * _LAST_WORDS

        def words(first: int, last: int) -> str:
            return " ".join(padded[first + _LAST_WORDS : last + _LAST_WORDS])

        stops = np.cumsum([0, *(token[0] in STOPS for token in tokens)]).tolist()
        inner = (n for n in range(1, count) if text[starts[n] - 1].isspace() or tokens[n - 1][0] in WIDE_STOPS)
        places = [0, *inner, count]
        around = []
        for n in places:
            shape = f"{words(n - 1, n) in STOPS} {words(n, n + 1)[0].isupper()} {text[starts[n] - 1].isspace()}"
            left = f"{shape} {min(stops[-1] - stops[n], 6)}", f"{shape} {(count - n).bit_length()}"
            near = [words(n - size, n) for size in (1, 2, 3, 5)] + [words(n, n + size) for size in (1, 2, 3, 5)]
            around.append([shape, f"{shape} {min(stops[n], 6)}", *left, *near, words(n - 2, n + 2)])
        lower = [[f"={words(n - size, n + 1).lower()}" for size in (0, 1, 2)] for n in range(count)]
        return cls([starts[n] for n in places], np.array(places), _hashed(around), _hashed(lower))

    def scores(self, weights: NDArray[np.float32]) -> NDArray[np.float32]:
        following = np.append(weights[self.in_impression].sum(1)[::-1].cumsum()[::-1], 0)
        return weights[self.at_place].sum(1) + following[self.tokens]


class ImpressionBoundary:
    """Predicts where the impression begins in a draft, which has no headings."""

    def __init__(self, weights: NDArray[np.float32]) -> None:
        self._weights = weights

    @classmethod
    def fit(cls, train: Sequence[Study], min_patients: int = 1) -> "ImpressionBoundary":
        """Maximise the likelihood of the studies' own boundaries, with AdaGrad.

        A feature that fewer than `min_patients` have keeps the weight 0, so that rare wording leaves no trace.
        """
        generator, studies = random.Random(0), [study for study in train if study.findings or study.impression]
        studies = generator.sample(studies, min(len(studies), _MOST_REPORTS))
        # A draft may end before its impression, and must then not give its last finding away.
        studies += [replace(study, impression="") for study in studies[::4] if study.findings]
        examples, features = [], defaultdict[str, list[NDArray[np.int64]]](list)
        for study in studies:
            text = collapse_spaces(f"{study.findings} {study.impression}")
            impression = collapse_spaces(study.impression)
            candidates = _Candidates.of(text)
            examples.append((candidates, candidates.offsets.index(len(text) - len(impression))))
            features[study.patient] += candidates.at_place.ravel(), candidates.in_impression.ravel()
        patients = np.zeros(_FEATURES, np.int32)
        for of_patient in features.values():
            patients[np.concatenate(of_patient)] += 1  # An index that is repeated counts once.
        weights, squares = np.zeros(_FEATURES, np.float32), np.full(_FEATURES, 1e-3, np.float32)
        for _ in range(_EPOCHS):
            for candidates, true in generator.sample(examples, len(examples)):
                scores = candidates.scores(weights)
                errors = np.exp(scores - scores.max())
                errors /= errors.sum()
                errors[true] -= 1
                by_token = np.bincount(candidates.tokens, errors).cumsum()[:-1]
                groups = (candidates.at_place, errors), (candidates.in_impression, by_token)
                used, where = np.unique(np.concatenate([ids.ravel() for ids, _ in groups]), return_inverse=True)
                gradient = np.bincount(where, np.concatenate([error.repeat(ids.shape[1]) for ids, error in groups]))
                squares[used] += gradient**2
                weights[used] -= _RATE * (patients[used] >= min_patients) * gradient / np.sqrt(squares[used])
        return cls(weights)

    def split(self, report: str) -> dict[str, str]:
        """Return a text's findings and impression, either of which may be empty. An empty text has no sections."""
        if not (text := report.strip()):
            return {}
        candidates = _Candidates.of(text)
        offset = candidates.offsets[int(candidates.scores(self._weights).argmax())]
        return {"findings": text[:offset].rstrip(), "impression": text[offset:]}

    def save(self, path: Path) -> None:
        """Write the weights as safetensors."""
        save_tensors({"weights": torch.from_numpy(self._weights)}, path)

    @classmethod
    def load(cls, path: Path) -> "ImpressionBoundary":
        """Read what `save` wrote."""
        return cls(load_file(path)["weights"].astype(np.float32).reshape(_FEATURES))


def has_sections(studies: Sequence[Study]) -> bool:
    """Tell whether most of these studies' targets are their findings and then their impression."""
    divided = (study for study in studies if study.findings and study.impression)
    both = sum(study.report.split() == f"{study.findings} {study.impression}".split() for study in divided)
    return both > len(studies) / 2
