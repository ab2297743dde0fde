"""What a build worked out before its first step, kept while it is unfinished so that a resume need not do it again."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from xxhash import xxh3_64

from mrg.core.contracts.deidentifier import Identifier
from mrg.core.data.identifiers import Found
from mrg.core.io.tensors import save_tensors

_ARRAYS = ("tokens", "lengths", "labels", "priors", "scores", "spans")


def _checksum(key: str, names: str, arrays: list[NDArray[np.generic]]) -> str:
    checksum = xxh3_64((key + names).encode())
    for array in arrays:
        checksum.update(array.tobytes())
    return checksum.hexdigest()


@dataclass(frozen=True)
class ResumeCache:
    """The results of a build's slow preparation."""

    identifiers: Found
    """The span and kind of each identifier. Its text is not stored."""
    topics: tuple[str, ...]
    tokens: list[NDArray[np.int32]]
    labels: NDArray[np.int8]
    priors: NDArray[np.int64]
    """[training and validation studies, k]: each prior's place among all samples; -1 where there is none."""
    scores: NDArray[np.float64]
    """The retriever's score for each of `priors`; NaN where it gave none."""

    def save(self, path: Path, key: str) -> None:
        """Write the file. `key` stands for the recipe and the data."""
        kinds = sorted({each.kind for found in self.identifiers.values() for each in found})
        spans = [
            (n, each.start, each.end, kinds.index(each.kind)) for n, found in self.identifiers.items() for each in found
        ]
        lengths, names = np.array([len(ids) for ids in self.tokens]), json.dumps([self.topics, kinds])
        arrays = [
            np.concatenate(self.tokens),
            lengths,
            self.labels,
            self.priors,
            self.scores,
            np.array(spans, np.int64),
        ]
        tensors = dict(zip(_ARRAYS, map(torch.from_numpy, arrays), strict=True))
        save_tensors(tensors, path, {"names": names, "checksum": _checksum(key, names, arrays)})

    @classmethod
    def load(cls, path: Path, key: str) -> "ResumeCache | None":
        """Read the file. If it is absent, damaged or for another `key`, the work is simply done again."""
        try:
            with safe_open(path, "np") as file:
                facts, arrays = file.metadata() or {}, [file.get_tensor(name) for name in _ARRAYS]
        except (OSError, SafetensorError):
            return None
        if facts.get("checksum") != _checksum(key, facts.get("names", ""), arrays):
            return None
        (topics, kinds), (tokens, lengths, labels, priors, scores, spans) = json.loads(facts["names"]), arrays
        found: Found = {}
        for place, start, end, kind in spans.tolist():
            found.setdefault(place, []).append(Identifier(start, end, kinds[kind]))
        return cls(found, tuple(topics), np.split(tokens, lengths.cumsum()[:-1]), labels, priors, scores)
