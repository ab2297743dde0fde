"""A box stays on its finding, whatever is done to the picture. Each test finds the finding's pixels again."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image, ImageOps

from mrg import MrgError
from mrg.core.batching.augmentation import randomly_cropped
from mrg.core.batching.box_placement import BoxPlacer, measure_placement, within_crops
from mrg.core.batching.features import open_image
from mrg.core.batching.samples import ImageRef, Sample
from mrg.sdk import Box, ImageEncoder, Study, TrueBoxes
from tests.export.files import write_dicom

EDGES = (0.35, 0.25, 0.5, 0.4)
WAYS = {
    "squeeze": lambda image: image.resize((96, 96)),
    "crop": lambda image: ImageOps.fit(image, (110, 110)).crop((7, 7, 103, 103)),
    "pad": lambda image: ImageOps.pad(image, (96, 96), color=90, centering=(0, 1)),
}


class Preparing(ImageEncoder):
    def __init__(self, way):
        super().__init__()
        self.way = way

    def prepare(self, image):
        return (torch.from_numpy(np.array(self.way(image)))[None] - 100.0) / 50

    def forward(self, pixels):
        raise NotImplementedError


def bright_edges(plane):
    rows, columns = (plane > (plane.max() + plane.median()) / 2).nonzero().T
    height, width = plane.shape
    edges = [columns.min() / width, rows.min() / height, (columns.max() + 1) / width, (rows.max() + 1) / height]
    return list(map(float, edges))


@pytest.fixture(params=["wide", "tall", "oblong pixels"])
def sample(request, tmp_path):
    size = {"wide": (240, 160), "tall": (160, 200), "oblong pixels": (200, 100)}[request.param]
    image, path = Image.new("L", size), tmp_path / "image.png"
    image.paste(255, [round(edge * side) for edge, side in zip(EDGES, size * 2, strict=True)])
    image.save(path)
    if request.param == "oblong pixels":
        path = write_dicom(tmp_path / "image.dcm", path, PixelSpacing=[2.5, 1])
    study = Study("s", "p", (path,), boxes=(Box("unknown", path, (0, 0, 1, 1)), Box("mass", path, EDGES)))
    return Sample(study, (None, ImageRef("digest", path)))


@pytest.mark.parametrize("copy", [0, 1, 2, 3])
@pytest.mark.parametrize("way", WAYS)
def test_a_box_follows_its_finding_into_the_prepared_picture(sample, way, copy):
    encoder, sample = Preparing(WAYS[way]), sample.augmented(copy)
    boxes = BoxPlacer(encoder, ["cyst", "mass"])([replace(sample, images=(None,)), sample])
    assert [column.tolist() for column in boxes[:3]] == [[1], [1], [1]]
    seen = bright_edges(encoder.prepare(open_image(sample.images[1], None))[0])
    assert boxes.edges[0].tolist() == pytest.approx(seen, abs=0.016)


@pytest.mark.parametrize("way", WAYS)
def test_a_box_on_the_prepared_picture_comes_back_onto_the_image(sample, way):
    encoder, image = Preparing(WAYS[way]), sample.images[1]
    seen = bright_edges(encoder.prepare(open_image(image, None))[0])
    assert BoxPlacer(encoder, []).placement(image).onto_image(seen) == pytest.approx(EDGES, abs=0.012)


@pytest.mark.parametrize("keep_size", [False, True])
def test_a_box_follows_a_fresh_crop_and_is_dropped_if_that_cuts_it_off(keep_size):
    torch.manual_seed(0)
    pixels = torch.zeros(6, 1, 100, 100)
    pixels[..., 25:40, 35:50] = 1
    cropped, crops = randomly_cropped(pixels, keep_size)
    boxes = TrueBoxes(torch.arange(6), torch.zeros(6), torch.zeros(6), torch.tensor([EDGES] * 6))
    assert len(crops.unique(dim=0)) > 1
    for edges, image in zip(within_crops(boxes, crops).edges, cropped, strict=True):
        assert edges.tolist() == pytest.approx(bright_edges(image[0]), abs=0.011)
    crops[2] = torch.tensor([0.45, 0, 1, 1])
    assert within_crops(boxes, crops).study.tolist() == [0, 1, 3, 4, 5]


@pytest.mark.parametrize(
    "way", [ImageOps.mirror, lambda image: image.rotate(90), lambda image: image.point(lambda _: 0)]
)
def test_an_encoder_that_mirrors_or_turns_gets_no_boxes(way):
    with pytest.raises(MrgError, match="only resize, crop, pad and scale"):
        measure_placement(Preparing(way), (120, 120))
