"""What is true of each invented CT scan, and its report.

Lengths are in millimetres. The axes x, y and z point to the patient's left, back and head. The lungs begin at z = 0.
"""

from dataclasses import dataclass
from random import Random

import numpy as np
from numpy.typing import NDArray

EFFUSION = "pleural effusion"
_KINDS = {
    "nodule": (0.35, (10, 20)),
    "opacity": (0.3, (16, 28)),
    "cyst": (0.25, (14, 24)),
    EFFUSION: (0.25, (8, 18)),
}
"""Each finding, as the extractor names it, with its prevalence and the range of its diameter or thickness."""
FINDINGS = tuple(_KINDS)
EFFUSION_TOP = 0.42
"""An effusion reaches this share of the lungs' height."""
_HEIGHTS = {"lower": (0.22, 0.46), "upper": (0.54, 0.86)}
_STATED = {
    "nodule": (
        "There is a solid nodule in the {side} {zone} lobe.",
        "A solid nodule is seen in the {side} {zone} lobe.",
    ),
    "opacity": (
        "There is a ground-glass opacity in the {side} {zone} lobe.",
        "A ground-glass opacity is seen in the {side} {zone} lobe.",
    ),
    "cyst": ("There is a cyst in the {side} {zone} lobe.", "A cyst is seen in the {side} {zone} lobe."),
    EFFUSION: ("There is a small {side} pleural effusion.", "A small {side} pleural effusion is present."),
}
_DENIED = {
    "nodule": ("No pulmonary nodule is seen.", "There is no pulmonary nodule."),
    EFFUSION: ("No pleural effusion is seen.", "There is no pleural effusion."),
}
_OPENINGS = ("The trachea and main bronchi are patent.", "The central airways are patent.")
_CLOSINGS = ("The heart is normal in size.", "No enlarged mediastinal lymph nodes.", "The bones are unremarkable.")
INDICATIONS = ("Cough.", "Shortness of breath.", "Chest pain.", "")
"""They are drawn at random, and tell nothing of the findings."""


@dataclass(frozen=True)
class Lesion:
    """One finding of a scan."""

    name: str
    side: str
    zone: str | None
    """`upper` or `lower`: the half of the lung, which the report calls a lobe. None for an effusion."""
    size: float
    span: tuple[float, float]
    """From its lowest z to its highest."""


@dataclass(frozen=True)
class Scan:
    """A patient's build and findings, and how they were scanned."""

    half_width: float
    half_depth: float
    lung_height: float
    pixel: float
    thickness: float
    bottom: float
    """The z of the lowest slice."""
    slices: int
    noise: float
    """In Hounsfield units."""
    lesions: tuple[Lesion, ...]

    @property
    def levels(self) -> NDArray[np.float32]:
        """The z of each slice."""
        return np.float32(self.bottom) + np.float32(self.thickness) * np.arange(self.slices, dtype=np.float32)

    def slices_of(self, lesion: Lesion) -> list[int]:
        """List the slices that cut a lesion, counted from the feet."""
        low, high = lesion.span
        return np.flatnonzero(abs(self.levels - (low + high) / 2) < (high - low + self.thickness) / 2).tolist()

    def on_middle_slice(self, lesion: Lesion) -> bool:
        """Tell whether the middle slice, or either of two, cuts a lesion."""
        return not {(self.slices - 1) // 2, self.slices // 2}.isdisjoint(self.slices_of(lesion))


def _lesion(name: str, lung_height: float, generator: Random) -> Lesion:
    side, size = generator.choice(("left", "right")), round(generator.uniform(*_KINDS[name][1]), 1)
    if name == EFFUSION:
        return Lesion(name, side, None, size, (0, EFFUSION_TOP * lung_height))
    zone = generator.choice(list(_HEIGHTS))
    level = lung_height * generator.uniform(*_HEIGHTS[zone])
    return Lesion(name, side, zone, size, (level - size / 2, level + size / 2))


def invent_scan(generator: Random) -> Scan:
    """Draw a scan's truth. The findings are independent of each other and of the technique."""
    height, thickness = generator.uniform(210, 260), generator.choice((5.0, 6.0, 7.5, 8.0, 10.0))
    below, above = generator.uniform(0, 30), generator.uniform(5, 30)
    return Scan(
        half_width=generator.uniform(135, 160),
        half_depth=generator.uniform(100, 120),
        lung_height=height,
        pixel=round(generator.uniform(2.6, 3.0), 2),
        thickness=thickness,
        bottom=round(-below, 1),
        slices=round((below + height + above) / thickness),
        noise=generator.uniform(15, 40),
        lesions=tuple(_lesion(name, height, generator) for name in _KINDS if generator.random() < _KINDS[name][0]),
    )


def report(scan: Scan, generator: Random) -> str:
    """Write the scan's report, in one of a few wordings."""
    lesions, sentences = {lesion.name: lesion for lesion in scan.lesions}, [generator.choice(_OPENINGS)]
    for name in FINDINGS:
        if lesion := lesions.get(name):
            sentences.append(generator.choice(_STATED[name]).format(side=lesion.side, zone=lesion.zone))
        elif name in _DENIED:
            sentences.append(generator.choice(_DENIED[name]))
    return " ".join([*sentences, *(sentence for sentence in _CLOSINGS if generator.random() < 0.8)])
