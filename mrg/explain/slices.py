"""Choosing which of a volume's hundreds of slices an explanation shows."""

from collections.abc import Iterable

from mrg.core.batching.samples import Sample
from mrg.core.contracts.memory import Memory

MOST_SHOWN = 16
_MOST_PEAKS = 10


def is_volume(sample: Sample) -> bool:
    """Tell whether a study was read as axial or coronal slices, in each of which the patient's right is on the left."""
    return len(sample.images_read) > 1 and all(image.position.axis > 0 for image in sample.images_read)


def views_shown(sample: Sample, memories: Iterable[Memory] = ()) -> set[int]:
    """Return all of a few views. Of many, return those where maps of topics peak highest, and some at even steps."""
    count = len(sample.images)
    if count <= MOST_SHOWN:
        return set(range(count))
    peaks: list[tuple[float, int]] = []
    for memory in memories:
        if memory.axes == ("topic", "view", "patch"):
            heights, views = memory.zero_padded()[0].abs().flatten(2).amax(2).max(1)
            peaks += zip(heights.tolist(), views.tolist(), strict=True)
    highest = list(dict.fromkeys(view for _, view in sorted(peaks, reverse=True)))[:_MOST_PEAKS]
    steps = MOST_SHOWN - len(highest)
    return {*highest, *((2 * step + 1) * count // (2 * steps) for step in range(steps))}
