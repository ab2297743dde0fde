"""Where slices lie, from the files to the memory `images.position`."""

import pytest
import torch
from PIL import Image

from mrg.core.batching.batches import Collator
from mrg.core.batching.samples import make_sample
from mrg.core.data.image_inspection import examine_given
from mrg.core.data.settings import DataSettings
from mrg.sdk import Position, Study
from tests.dicom_files import AXIAL, CORONAL, noise, write_dicom


def series(folder, places, orientation=AXIAL, **tags):
    """Write slices at these coordinates, under names and instance numbers that run against them."""
    return [
        write_dicom(
            folder / f"{99 - number}",
            ImagePositionPatient=[0, place, 0] if orientation == CORONAL else [0, 0, place],
            ImageOrientationPatient=orientation,
            InstanceNumber=99 - number,
            **tags,
        )
        for number, place in enumerate(places)
    ]


def sample_of(files, max_images=99):
    study = Study("s", "p", tuple(files))
    return make_sample(study, *examine_given([study], DataSettings(max_images=max_images)))


def positions(files, max_images=99):
    placed = {image.path: image.position for image in sample_of(files, max_images).images}
    return [placed[path] for path in files if path in placed]


@pytest.mark.parametrize("orientation", [AXIAL, [-1, 0, 0, 0, 1, 0]])
def test_depth_runs_to_the_head_whatever_the_origin_and_the_normal_and_a_gap_stays_a_gap(tmp_path, orientation):
    assert positions(series(tmp_path, [-310, -305, -300, -290], orientation)) == [
        Position(depth, millimetres, 2, 0) for depth, millimetres in ((0.1, 0), (0.3, 5), (0.5, 10), (0.9, 20))
    ]


def test_thick_slices_agree_in_depth_with_a_sample_of_thin_ones(tmp_path):
    thin, thick = series(tmp_path / "thin", range(9)), series(tmp_path / "thick", [1, 4, 7])
    assert [each.depth for each in positions(thin, 3)] == [each.depth for each in positions(thick)]


def test_each_series_is_measured_by_itself(tmp_path):
    coronal = series(tmp_path / "b", [40, 50], CORONAL, SeriesInstanceUID="1.2.2", SeriesNumber=2)
    assert positions(series(tmp_path / "a", [0, 2]) + coronal) == [
        (0.25, 0, 2, 0), (0.75, 2, 2, 0), (0.25, 0, 1, 1), (0.75, 10, 1, 1)
    ]  # fmt: skip


def test_pictures_are_placed_by_their_order_and_a_batch_marks_its_padding(tmp_path):
    files = [tmp_path / f"{number}.png" for number in range(2)]
    for path in files:
        Image.fromarray(noise(path, top=255).astype("uint8")).save(path)
    batch = Collator({})([sample_of(files), sample_of(files[:1])], {})
    expected = [[Position(0.25), Position(0.75)], [Position(), [torch.nan] * 4]]
    torch.testing.assert_close(batch.positions, torch.tensor(expected), equal_nan=True)
