"""Drawing an invented chest CT in Hounsfield units, and storing it as NIfTI in any orientation.

Vessels and lesions are drawn alike, and averaged over each slice's thickness. So in one slice, a vessel that runs
towards the head looks like a small nodule.
"""

from pathlib import Path

import nibabel
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import distance_transform_edt

from mrg.testing.phantom.ct_truth import EFFUSION, Lesion, Scan

Array = NDArray[np.float32]
Point = NDArray[np.float64]

_SIDE = 128
_AIR, _FAT, _FLUID, _TISSUE, _BONE = -1000, -90, 10, 45, 450
_GENERATIONS = 5
_ACROSS_A_SLICE = np.array([-0.375, -0.125, 0.125, 0.375], np.float32)
_SIGNS = {"left": 1, "right": -1}


class _Chest:
    """A volume [z, y, x] that is being drawn."""

    def __init__(self, scan: Scan, generator: np.random.Generator) -> None:
        self.scan, self.generator = scan, generator
        across = (np.arange(_SIDE, dtype=np.float32) - _SIDE / 2) * scan.pixel
        self.z = scan.levels[:, None, None]
        self.y, self.x = across[:, None] + generator.uniform(-12, 12), across + generator.uniform(-6, 6)
        self.values = np.full((scan.slices, _SIDE, _SIDE), _AIR, np.float32)
        self.lungs = np.zeros_like(self.values)
        """The share of each voxel that is aerated lung."""

    def _ellipse(self, x: float, y: float, half_x: float | Array, half_y: float | Array) -> Array:
        """Return the share of each pixel that is inside an ellipse, whose size may vary with z."""
        radius = np.sqrt(((self.x - x) / half_x) ** 2 + ((self.y - y) / half_y) ** 2)
        return np.clip(0.5 + (1 - radius) * (np.minimum(half_x, half_y) / self.scan.pixel), 0, 1)

    def _dome(self, base: float, top: float) -> Array:
        """Return the width by z, from 1 down to almost 0, of a dome. Beyond its base it is as wide as there."""
        return np.sqrt(np.clip(1 - np.clip((self.z - base) / (top - base), 0, 1) ** 2, 1e-8, 1))

    def _fill(self, share: Array, value: float) -> None:
        self.values += share * (value - self.values)

    def draw_body(self) -> None:
        scan, uniform = self.scan, self.generator.uniform
        width, depth, height, fat = scan.half_width, scan.half_depth, scan.lung_height, uniform(4, 10)
        self._fill(self._ellipse(0, 0, width, depth), _FAT)
        self._fill(self._ellipse(0, 0, width - fat, depth - fat), _TISSUE)
        cage = self._ellipse(0, 0, width - 14, depth - 14) - self._ellipse(0, 0, width - 21, depth - 21)
        self._fill(cage * (np.sin((self.z - 0.5 * self.y) / uniform(3.8, 4.6) + uniform(0, 7)) > 0.4), _BONE)
        heart = self._dome(0.3 * height, 0.55 * height) * uniform(0.9, 1.1)
        spine, aorta = self._ellipse(0, 0.55 * depth, 18, 16), self._ellipse(22, 0.3 * depth, 12, 12)
        room = 1 - np.maximum(self._ellipse(15, -0.3 * depth, 55 * heart, 45 * heart), np.maximum(spine, aorta))
        effusions = {lesion.side: lesion for lesion in scan.lesions if lesion.name == EFFUSION}
        for side, sign in _SIGNS.items():
            taper, diaphragm = self._dome(0.5 * height, height), self._dome(0, uniform(0.12, 0.2) * height)
            x, half_x, half_y = sign * 0.46 * width, 0.38 * width * taper, 0.7 * depth * taper
            lung = self._ellipse(x, 0, half_x, half_y) * room * (self.z > 0)
            lung *= 1 - self._ellipse(x, -8, 1.1 * half_x * diaphragm, half_y * diaphragm)
            if effusion := effusions.get(side):
                layer = effusion.size * self._dome(0.5 * effusion.span[1], effusion.span[1])
                above = np.minimum(lung, self._ellipse(x, 0, half_x, half_y) * (self.y < half_y - layer))
                self._fill((lung - above) * (self.z < effusion.span[1]), _FLUID)
                lung = np.where(self.z < effusion.span[1], above, lung)
            self.lungs += lung
        # Lung is denser towards the back of a supine patient.
        self.values += self.lungs * (uniform(-880, -800) + 0.3 * self.y - self.values)
        self._fill(spine * (np.sin(self.z / 4 + uniform(0, 7)) < 0.85), 0.6 * _BONE)
        self._fill(self._ellipse(0, -8, 8, 8) * (self.z > 0.6 * height), _AIR)

    def _capsule(self, start: Point, end: Point, radius: float, value: float, edge: float = 0) -> None:
        """Fill the lung within `radius` of a line, or of a point. It fades over `edge`, or else over a pixel."""
        scan, edge = self.scan, edge or self.scan.pixel
        reach = radius + edge / 2 + np.array([0, 0, scan.thickness / 2])
        bounds = zip(np.minimum(start, end) - reach, np.maximum(start, end) + reach, strict=True)
        grids = [np.ravel(grid) for grid in (self.x, self.y, self.z)]
        xs, ys, zs = (slice(*grid.searchsorted(ends)) for grid, ends in zip(grids, bounds, strict=True))
        levels = self.z[zs] + scan.thickness * _ACROSS_A_SLICE[:, None, None, None]
        offsets, line = (self.x[xs] - start[0], self.y[ys] - start[1], levels - start[2]), end - start
        along = np.clip(sum(map(np.multiply, offsets, line)) / (line @ line + 1e-9), 0, 1)
        distance = np.sqrt(sum((offset - along * step) ** 2 for offset, step in zip(offsets, line, strict=True)))
        share = np.clip(0.5 + (radius - distance) / edge, 0, 1).mean(0) * self.lungs[zs, ys, xs]
        self.values[zs, ys, xs] += share * (value - self.values[zs, ys, xs])

    def _branch(self, start: Point, direction: Point, generation: int) -> None:
        direction = direction / np.linalg.norm(direction)
        end = start + direction * self.generator.uniform(30, 50) * 0.8**generation
        self._capsule(start, end, 4.2 * 0.72**generation, _TISSUE)
        for _ in range(2 if generation + 1 < _GENERATIONS else 0):
            self._branch(end, direction + self.generator.normal(0, 0.4, 3), generation + 1)

    def draw_vessels(self) -> None:
        for sign in _SIGNS.values():
            hilum = np.array([sign * 0.22 * self.scan.half_width, 0, 0.52 * self.scan.lung_height])
            for x, y, z in ((0.4, 0, 1), (1, -0.4, 0), (0.4, 0.4, -1)):
                self._branch(hilum, np.array([sign * x, y, z]) + self.generator.normal(0, 0.15, 3), 0)

    def draw_lesion(self, lesion: Lesion) -> None:
        """Draw a round lesion somewhere in its lung at its level. It may touch a vessel, the pleura or another."""
        level, radius = sum(lesion.span) / 2, lesion.size / 2
        lung = (self.lungs[abs(self.z - level).argmin()] > 0.5) & (self.x * _SIGNS[lesion.side] > 0)
        room = distance_transform_edt(lung) * self.scan.pixel
        row, column = self.generator.choice(np.argwhere(room >= min(radius + self.scan.pixel, room.max())))
        centre = np.array([self.x[column], self.y[row, 0], level])
        if lesion.name == "nodule":
            self._capsule(centre, centre, radius, self.generator.uniform(0, 80))
        elif lesion.name == "opacity":
            self._capsule(centre, centre, radius, self.generator.uniform(-550, -400), edge=6)
        else:
            self._capsule(centre, centre, radius, -300)
            self._capsule(centre, centre, radius - 1.5, _AIR)


def draw_scan(scan: Scan, generator: np.random.Generator) -> NDArray[np.int16]:
    """Return Hounsfield units [z, y, x], from the feet, the front and the patient's right."""
    chest = _Chest(scan, generator)
    chest.draw_body()
    chest.draw_vessels()
    for lesion in scan.lesions:
        if lesion.name != EFFUSION:
            chest.draw_lesion(lesion)
    noise = generator.standard_normal(chest.values.shape, np.float32) * scan.noise
    return np.rint(chest.values + noise).clip(-1024).astype(np.int16)


def save_scan(scan: Scan, values: NDArray[np.int16], path: Path, generator: np.random.Generator) -> str:
    """Store a volume with its axes in a random order and direction. Returns their code, such as LPS."""
    # NIfTI's axes point to the right, the front and the head.
    affine = nibabel.affines.from_matvec(np.diag([-scan.pixel, -scan.pixel, scan.thickness]), [0, 0, scan.bottom])
    turn = np.stack([generator.permutation(3), generator.choice([-1, 1], 3)], 1)
    image = nibabel.Nifti1Image(values.T, affine).as_reoriented(turn)
    image.header.set_xyzt_units("mm")
    image.header["descrip"] = "Synthetic: drawn by mrg's phantom. Not a patient."
    image.to_filename(path)
    return "".join(nibabel.aff2axcodes(image.affine))
