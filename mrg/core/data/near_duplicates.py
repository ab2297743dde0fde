"""Finding held-out images that nearly repeat a training image: copies saved again, or adjacent slices of one scan.

All images of one kind look alike at a small size, so no fixed threshold of likeness serves. The signatures are first
whitened, which takes out what the training images share, such as a scanner's frame. An image is then a near-duplicate
if its best match stands far above its tenth best.
"""

import base64
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mrg.core.registry.events import Events

_SIDE, _FREQUENCIES = 32, 16
_COSINES = np.cos(np.pi * np.outer(np.arange(_FREQUENCIES), np.arange(_SIDE) + 0.5) / _SIDE)
# Fine detail is faint, but it is what tells two patients apart. Brightness gets no weight.
_WEIGHTS = np.hypot(*np.indices((_FREQUENCIES, _FREQUENCIES))) ** 1.5

_SHRINKAGE = 0.5
"""The share of the mean variance that is added to each, so that whitening does not amplify noise."""
_RANK, _GAP = 10, 0.4
"""The best match must pass the match of this rank by this much, in Fisher's z of their cosines."""
_COPY = 0.98
"""A cosine that marks a copy, whatever the other matches."""
_FEWEST = 100
"""Fewer training images do not show what is usual, so only copies are found among them."""
_MOST_FITTED, _GROUPS, _BLOCK = 10_000, 256, 4096

_MOST_VIEWS, _PROBES = 16, 9
"""A study of more images is a volume, of which this many are looked for."""

Vectors = NDArray[np.float32]
T = TypeVar("T")


def signature(grey: Image.Image) -> str:
    """Describe a picture by its lowest spatial frequencies, as 256 bytes in base64."""
    small = np.asarray(grey.resize((_SIDE, _SIDE), Image.Resampling.BOX), dtype=float)
    weighted = _COSINES @ small @ _COSINES.T * _WEIGHTS
    scaled = np.rint(127 * weighted / max(np.abs(weighted).max(), 1.0))
    return base64.b64encode(scaled.astype(np.int8).tobytes()).decode()


def probes_of(images: Sequence[T]) -> Sequence[T]:
    """Return those of a study's images that are looked for: all of a few, and of a volume some at even steps."""
    if len(images) <= _MOST_VIEWS:
        return images
    return [images[(2 * step + 1) * len(images) // (2 * _PROBES)] for step in range(_PROBES)]


def repeats_a_study(images: int, matched: Sequence[Hashable]) -> bool:
    """Judge a study of so many images by the training studies that its probes matched, one for each match.

    Some slice of a volume will look like somebody's, so two thirds of its probes must match one study.
    """
    return max(Counter(matched).values(), default=0) >= (1 if images <= _MOST_VIEWS else 2 * _PROBES / 3)


def _normalised(vectors: Vectors) -> Vectors:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)


def _decoded(signatures: Sequence[str]) -> Vectors:
    values = np.frombuffer(b"".join(map(base64.b64decode, signatures)), dtype=np.int8)
    return _normalised(values.reshape(len(signatures), -1).astype(np.float32))


def find_near_duplicates(held_out: Sequence[str], train: Sequence[str], events: Events) -> list[tuple[int, int]]:
    """Pair the index of each near-duplicate in `held_out` with that of its best match in `train`."""
    if not (held_out and len(train) > 1):
        return []
    sample = _decoded(train[:: -(-len(train) // _MOST_FITTED)])
    mean, whitening = sample.mean(axis=0), np.eye(sample.shape[1], dtype=np.float32)
    if enough := len(train) >= _FEWEST:
        variances, axes = np.linalg.eigh(np.cov(sample.T))
        whitening = (axes / np.sqrt(variances + _SHRINKAGE * variances.mean() + 1e-9)).astype(np.float32)

    def whitened(signatures: Sequence[str]) -> Vectors:
        blocks = (_decoded(signatures[begin : begin + _BLOCK]) for begin in range(0, len(signatures), _BLOCK))
        return np.concatenate([_normalised((block - mean) @ whitening) for block in blocks])

    known, pairs = whitened(train), []
    # The best match in each of a few groups gives the ranks nearly, and needs no sorting of all pairs.
    groups = np.array_split(known, min(_GROUPS, len(known)))
    starts = np.cumsum([0, *map(len, groups)])
    with events.task("Looking for near-duplicates", len(held_out)) as advance:
        for begin in range(0, len(held_out), _BLOCK // 4):
            queries = whitened(held_out[begin : begin + _BLOCK // 4])
            best = np.stack([(group @ queries.T).max(axis=0) for group in groups], axis=1)
            ranked = np.arctanh(np.sort(best, axis=1)[:, ::-1].clip(-0.999, 0.999))
            near = best.max(axis=1) > _COPY
            if enough:
                near |= ranked[:, 0] - ranked[:, _RANK] > _GAP
            for row in np.flatnonzero(near):
                group = best[row].argmax()
                pairs.append((begin + int(row), int(starts[group] + (groups[group] @ queries[row]).argmax())))
            advance(len(queries))
    return pairs
