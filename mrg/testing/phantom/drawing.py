"""Drawing a visit's frontal and lateral films. Coordinates run from -1 to 1, rightwards and downwards."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from mrg.testing.phantom.truth import Lesion, Visit

SIDE = 224
Plane = NDArray[np.float32]
Box = tuple[float, float, float, float]

_NODULE_RADII = (0.05, 0.075, 0.102)
_FLUID_LEVELS = (0.36, 0.2, 0.02)
_LUNG_BASE = 0.56


def _step(distance: Plane, softness: float = 0.02) -> Plane:
    """Return 1 where `distance` is positive, with a soft edge."""
    return np.clip(0.5 + distance / softness, 0, 1)


def _across(lesion: Lesion) -> int:
    # A film is read facing the patient, whose left is on its right.
    return 1 if lesion.side == "left" else -1


def _nodule_at(lesion: Lesion) -> tuple[float, float]:
    return _across(lesion) * (0.41 + 0.07 * lesion.place[0]), -0.3 + 0.14 * lesion.place[1]


class Film:
    """One exposure, with random variation in the patient's position and the tube's output."""

    def __init__(self, visit: Visit, random: np.random.Generator) -> None:
        self.visit, self.random = visit, random
        self.shift = random.uniform(-0.035, 0.035, 2).tolist()
        self.scale = (visit.anatomy.width, visit.anatomy.height * random.uniform(0.98, 1.02))
        axis = np.linspace(-1, 1, SIDE, dtype=np.float32)
        self.x = ((axis - self.shift[0]) / self.scale[0])[None, :]
        self.y = ((axis - self.shift[1]) / self.scale[1])[:, None]

    def oval(self, x: float, y: float, across: float, down: float, softness: float = 0.02) -> Plane:
        """Draw a filled ellipse by its centre and its two radii."""
        distance = 1 - np.sqrt(((self.x - x) / across) ** 2 + ((self.y - y) / down) ** 2)
        return _step(distance * min(across, down), softness)

    def ribs(self, slope: Plane) -> Plane:
        """Draw stripes that follow `slope`, at the patient's spacing of ribs."""
        anatomy = self.visit.anatomy
        return _step(np.sin(anatomy.ribs * (self.y - slope) + anatomy.rib_phase) - 0.4, 0.6)

    def nodule(self, x: float, y: float, lesion: Lesion) -> Plane:
        """Draw a disc of a lesion's size, which is round whatever the patient's build."""
        radius = _NODULE_RADII[lesion.size]
        return self.oval(x, y, radius / self.scale[0], radius / self.scale[1])

    def develop(self, density: Plane) -> Image.Image:
        """Turn densities into a noisy 8-bit picture that is marked as synthetic."""
        exposed = density * self.random.uniform(0.92, 1.08) + self.random.uniform(-0.03, 0.03)
        noisy = exposed + 0.015 * self.random.standard_normal((SIDE, SIDE), dtype=np.float32)
        image = Image.fromarray((255 * noisy.clip(0, 1)).astype(np.uint8))
        ImageDraw.Draw(image).text((3, 1), "SYNTHETIC", fill=200)
        return image

    def box(self, left: float, top: float, right: float, bottom: float) -> Box:
        """Return a rectangle of the anatomy as shares of the image's width and height."""
        x0, x1 = sorted(round((x * self.scale[0] + self.shift[0] + 1) / 2, 3) for x in (left, right))
        y0, y1 = (round((y * self.scale[1] + self.shift[1] + 1) / 2, 3) for y in (top, bottom))
        return x0, y0, x1, y1


def frontal(visit: Visit, random: np.random.Generator) -> tuple[Image.Image, dict[str, Box]]:
    """Draw the frontal film, and locate its lesions. It shows no finding that is meant for the lateral view."""
    film, heart, boxes = Film(visit, random), visit.anatomy.heart, {}
    x, y = film.x, film.y
    lungs = np.zeros((SIDE, SIDE), dtype=np.float32)
    for across in (-1, 1):
        lung = film.oval(across * 0.4, 0.2, 0.32, 0.92) * _step(_LUNG_BASE - 0.06 + 1.2 * (x - across * 0.36) ** 2 - y)
        if (fluid := visit.lesions.get("effusion")) and _across(fluid) == across:
            level = _FLUID_LEVELS[fluid.size]
            lung *= 1 - 1.35 * _step(y - level + 0.5 * (x - across * 0.2) ** 2, 0.05)
            boxes["effusion"] = film.box(across * 0.08, level - 0.1, across * 0.72, _LUNG_BASE)
        lungs += lung
    lungs *= 1 - film.oval(0.08, 0.3, 0.24 * heart, 0.22 + 0.05 * heart, 0.04)
    density = 0.05 + 0.52 * film.oval(0, 0.3, 0.86, 1.22, 0.06) - 0.38 * lungs
    density += 0.07 * film.ribs(0.5 * (np.abs(x) - 0.25) ** 2) * np.abs(lungs)
    density += (0.12 + 0.03 * np.sin(42 * y)) * _step(0.06 - np.abs(x))
    if nodule := visit.lesions.get("nodule"):
        (at_x, at_y), radius = _nodule_at(nodule), _NODULE_RADII[nodule.size]
        density += 0.45 * film.nodule(at_x, at_y, nodule)
        boxes["nodule"] = film.box(at_x - radius, at_y - radius, at_x + radius, at_y + radius)
    return film.develop(density), boxes


def lateral(visit: Visit, random: np.random.Generator) -> Image.Image:
    """Draw the lateral film, with the patient facing left."""
    film, anatomy = Film(visit, random), visit.anatomy
    x, y = film.x, film.y
    lungs = film.oval(0, 0.1, 0.56, 0.82) * _step(_LUNG_BASE + 0.2 * x + 0.3 * x**2 - y)
    if fluid := visit.lesions.get("effusion"):
        lungs *= 1 - 0.5 * _step(y - _FLUID_LEVELS[fluid.size] - 0.1 + 0.3 * (x + 0.2) ** 2, 0.05)
    lungs *= 1 - 0.9 * film.oval(-0.33, 0.28, 0.18 * anatomy.heart, 0.26, 0.04)
    density = 0.05 + 0.5 * film.oval(0, 0.25, 0.74, 1.18, 0.06) - 0.34 * lungs + 0.05 * film.ribs(-0.4 * x) * lungs
    for number in range(9):
        at_y = -0.62 + 0.17 * number
        at_x = 0.44 - 0.3 * at_y**2
        half_height, brightness = 0.065 + 0 * x, 0.17
        if "fracture" in visit.facts and number == anatomy.vertebra:
            half_height, brightness = 0.04 + 0.33 * (x - at_x), 0.5  # A dense wedge, lowest at the front.
        density += brightness * _step(0.09 - np.abs(x - at_x)) * _step(half_height - np.abs(y - at_y))
    if "hernia" in visit.facts:
        # A pouch of fluid, with air above it.
        density += film.oval(0.1, 0.3, 0.15, 0.15) * (0.55 * _step(y - 0.28) - 0.17)
    if nodule := visit.lesions.get("nodule"):
        density += 0.25 * film.nodule(0.12 * nodule.place[0] - 0.05, _nodule_at(nodule)[1], nodule)
    return film.develop(density)
