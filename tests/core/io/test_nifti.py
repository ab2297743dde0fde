"""Reading NIfTI volumes, alone and against the same series in DICOM."""

import gzip
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import nibabel
import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from mrg.cli import main
from mrg.core.batching.features import open_image
from mrg.core.batching.samples import ImageRef, make_sample
from mrg.core.contracts.study import Study
from mrg.core.data.image_inspection import examine_given
from mrg.core.data.selection import with_folders_listed
from mrg.core.data.settings import WINDOWS, DataSettings
from mrg.core.errors import MrgError
from mrg.core.io import nifti_pixels
from mrg.core.io.images import decode_stored, read_header, read_image
from mrg.core.io.volume_cache import FileState, VolumeCache
from mrg.core.runs.upgrade.record import upgraded_recipe
from tests.nifti_files import AFFINE, ORIENTATIONS, patched, voxels, write_nifti, write_series

LUNG = WINDOWS["lung"]


def references(path, **settings):
    study, _ = with_folders_listed(Study("s", "p", (path,)))
    settings = DataSettings(**{"max_images": 5, "window": "lung"} | settings)
    return make_sample(study, examine_given([study], settings)[0]).images


def as_read(path, **settings):
    """All that a model is given of a volume or a series."""
    pictures = [(open_image(image, None), image.position) for image in references(path, **settings)]
    return [(picture.size, picture.tobytes(), position) for picture, position in pictures]


def slices(path, window=LUNG):
    frames = range(len(read_header(path).planes))
    return np.stack([decode_stored(path, frame=frame, window=window).image for frame in frames])


def expected(values):
    return np.stack([LUNG.apply(plane, 8) for plane in values.T])


def test_the_patients_left_is_on_the_right_and_slices_run_to_the_head(tmp_path):
    values = np.zeros((4, 5, 3), np.int16)
    values[0, 4, 2] = 9  # NIfTI's axes run to the right, the front and the head.
    path = write_nifti(tmp_path / "v.nii", values, np.diag([1, 1, 2.0, 1]))
    assert np.argwhere(slices(path, None)).tolist() == [[2, 0, 3]]
    assert [plane[:2] for plane in read_header(path).planes] == [(2, 0), (2, 2), (2, 4)]
    assert decode_stored(path, frame=0).edges == "RLAP"


@pytest.mark.parametrize("tilt", [0, 0.3])
def test_a_volume_is_read_alike_in_all_48_orientations_and_as_dicom(tmp_path, tilt):
    affine = nibabel.affines.from_matvec(nibabel.eulerangles.euler2mat(tilt, 0, tilt / 2)) @ AFFINE
    first = as_read(write_nifti(tmp_path / "v.nii", affine=affine))
    assert first[0][0] == (12, 20)
    for n, orientation in enumerate(ORIENTATIONS):
        copies = [write_nifti(tmp_path / f"{n}.nii.gz", affine=affine, orientation=orientation)]
        if orientation[2, 0] == 2 and not (tilt and n % 5):  # Prone, feet first, on the side, in either order.
            copies.append(write_series(tmp_path / str(n), affine=affine, orientation=orientation)[0].parent)
        for read in map(as_read, copies):
            assert [picture[:2] for picture in read] == [picture[:2] for picture in first]
            np.testing.assert_allclose([p[2] for p in read], [p[2] for p in first], atol=0.011)


@pytest.mark.parametrize(("thick", "order", "edges"), [(1, (0, 2, 1), "RLHF"), (0, (2, 1, 0), "APHF")])
def test_thick_coronal_and_sagittal_slices_stay_so(tmp_path, thick, order, edges):
    affine = np.diag([*np.where(np.arange(3) == thick, 3.0, 1), 1])
    series = write_series(tmp_path / "series", affine=affine, orientation=np.c_[order, (1, -1, 1)])
    for n in (0, 13, 46):
        path = write_nifti(tmp_path / f"{n}.nii", affine=affine, orientation=ORIENTATIONS[n])
        assert as_read(path) == as_read(tmp_path / "series")
    assert decode_stored(path, frame=0).edges == decode_stored(series[0]).edges == edges


def test_a_stored_run_reads_dicom_slices_as_it_learnt_them(tmp_path):
    write_series(tmp_path, orientation=np.c_[(0, 1, 2), (-1, 1, 1)])
    old = upgraded_recipe({"data": {"max_images": 6}})["data"]
    before, now = references(tmp_path, **old), references(tmp_path, max_images=6)
    stored = [decode_stored(image.path, window=LUNG, as_stored=True) for image in before]
    assert np.array_equal([one.image for one in stored], expected(voxels())[::-1, :, ::-1])
    assert stored[0].edges == "LRAP"
    assert np.array_equal(open_image(before[0], None), np.fliplr(open_image(now[-1], None)))
    assert before[0].key == f"{before[0].digest}+@-600.0,1500.0" != now[-1].key
    assert ImageRef.from_key(now[0].key) == now[0]


def test_every_form_of_one_volume_gives_the_same_slices(tmp_path):
    values, swapped = voxels(), nibabel.Nifti1Header(endianness=">")
    nibabel.Nifti1Image(values, AFFINE, swapped, dtype=">i2").to_filename(tmp_path / "big.nii")
    only_qform = nibabel.Nifti1Image(values, None)
    only_qform.set_qform(AFFINE, 1)
    only_qform.to_filename(tmp_path / "q.nii")
    paths = [
        tmp_path / "big.nii",
        patched(tmp_path / "q.nii", sform_code=0),
        write_nifti(tmp_path / "two.nii.gz", kind=nibabel.Nifti2Image).rename(tmp_path / "named.png"),
        write_nifti(tmp_path / "float.nii", values.astype(float)),
        write_nifti(tmp_path / "trailing.nii", values[..., None, None]),
        patched(write_nifti(tmp_path / "scaled.nii", (1000 - values).astype("u2") * 2), scl_slope=-0.5, scl_inter=1000),
        patched(write_nifti(tmp_path / "zero.nii"), scl_slope=0, scl_inter=77, vox_offset=0),
        patched(write_nifti(tmp_path / "nan.nii"), scl_slope=np.nan, scl_inter=np.nan),
        patched(write_nifti(tmp_path / "metres.nii", affine=np.diag([1e-3] * 3 + [1]) @ AFFINE), xyzt_units=1 + 8),
    ]
    plain = write_nifti(tmp_path / "plain.nii")
    for path in paths:
        assert np.array_equal(slices(path), expected(values)), path.name
        assert np.array_equal(slices(path, None), slices(plain, None)), path.name
        assert read_header(path) == read_header(plain), path.name


def test_without_a_window_the_whole_volume_has_one_scale_and_nan_is_black(tmp_path):
    values = np.broadcast_to(np.float32([0, 51, 255]), (4, 4, 3)).copy()
    values[0, 0, 1], values[1, 0, 1] = np.nan, np.inf
    shown = slices(write_nifti(tmp_path / "v.nii", values), None)
    assert shown[:, 3, 3].tolist() == [0, 51, 255] and shown[1, 0, :2].tolist() == [0, 255]


def test_a_ct_window_on_values_without_air_warns(tmp_path):
    for shift, count in ((0, 0), (1024, 1)):
        warnings = []
        read_image(write_nifti(tmp_path / f"{shift}.nii", voxels() + shift), frame=0, window=LUNG, warn=warnings.append)
        assert sum("Hounsfield" in warning for warning in warnings) == count


def test_a_picture_time_points_and_colour(tmp_path):
    assert read_image(write_nifti(tmp_path / "2d.nii", voxels()[..., 0])).size == (12, 20)
    timed = write_nifti(tmp_path / "4d.nii", np.stack([voxels(0), voxels(1)], -1), orientation=ORIENTATIONS[21])
    assert np.array_equal(slices(timed)[6:], expected(voxels(1)))
    assert [(image.frame, image.position.series) for image in references(timed, max_images=2)] == [(2, 0), (8, 1)]
    colours = np.zeros((4, 4, 2), [(name, "u1") for name in "RGB"])
    colours["R"][3, 0, 1] = 200
    assert slices(write_nifti(tmp_path / "rgb.nii", colours), None)[1, 0, 3].tolist() == [200, 0, 0]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"sform_code": 0, "qform_code": 0}, "which side is the patient's left: its sform_code and qform_code are 0"),
        ({"srow_x": [0, 0, 0, 0]}, "not a valid transform"),
        ({"srow_z": [0, 0, np.nan, 0]}, "not a valid transform"),
        ({"qform_code": 1, "srow_x": [0.5, 0, 0, 0]}, "contradict each other"),
        ({"qform_code": 1, "srow_x": [0.5, 0, 0, 0], "srow_y": [0, 1, 0, 0]}, "contradict each other"),
        ({"dim": [3, 2000, 2000, 300, 1, 1, 1, 1]}, "2,000 x 2,000 x 300 voxels; the limit is 1,000,000,000"),
        ({"dim": [3, 900, 900, 900, 1, 1, 1, 1]}, "cut short"),
        ({"dim": [3, 12, -1, 6, 1, 1, 1, 1]}, "holds no picture"),
        ({"dim": [5, 12, 10, 2, 1, 3, 1, 1]}, "a vector"),
        ({"datatype": 32}, "complex numbers"),
        ({"datatype": 1}, "type 1, which is not read"),
        ({"datatype": 999}, "type 999, which is not read"),
        ({"vox_offset": 1e12}, "is damaged"),
        ({"magic": b"ni1"}, "a .hdr and .img pair"),
        ({"magic": b""}, "an Analyze header"),
    ],
)
def test_a_header_that_cannot_be_trusted_is_refused_before_any_voxel(tmp_path, fields, message):
    path = patched(write_nifti(tmp_path / "v.nii"), **fields)
    path.write_bytes(gzip.compress(path.read_bytes()))
    with pytest.raises(MrgError, match=message):
        read_header(path)


def test_a_cut_or_damaged_file_gives_no_slice(tmp_path):
    plain = write_nifti(tmp_path / "v.nii").read_bytes()
    packed = gzip.compress(plain)
    cut = [plain[:100], plain[:-2], packed[:12], packed[:-200], packed[:-4], gzip.compress(plain[:-2])]
    for n, content in enumerate([*cut, packed[:-8] + bytes(8)]):
        (path := tmp_path / f"{n}.nii.gz").write_bytes(content)
        with pytest.raises(MrgError, match="cut short" if n < len(cut) else "is damaged"):
            read_image(path, frame=0)


def test_bytes_after_the_gzip_stream_are_passed_over_but_its_checksum_counts(tmp_path):
    plain, path = write_nifti(tmp_path / "v.nii").read_bytes(), tmp_path / "V.NII.GZ"
    packed = gzip.compress(plain[:500]) + gzip.compress(plain[500:])
    path.write_bytes(packed + b"\r\n")
    assert np.array_equal(slices(path), expected(voxels()))
    path.write_bytes(packed[:-8] + bytes(8) + b"stray")
    with pytest.raises(MrgError, match="is damaged"):
        slices(path)


def test_an_extension_is_never_read_as_voxels(tmp_path):
    image = nibabel.Nifti1Image(voxels(), AFFINE)
    image.header.extensions.append(nibabel.nifti1.Nifti1Extension("comment", b"x" * 99))
    image.to_filename(path := tmp_path / "v.nii")
    assert np.array_equal(slices(path), expected(voxels()))
    with pytest.raises(MrgError, match="voxels begin at byte 0"):
        read_header(patched(path.rename(tmp_path / "zero.nii"), vox_offset=0))


def test_a_folders_sidecars_are_passed_over_and_header_text_goes_nowhere(tmp_path):
    image = nibabel.Nifti1Image(voxels(), AFFINE)
    image.header["descrip"] = "Abara"
    image.header.extensions.append(nibabel.nifti1.Nifti1Extension("comment", b"Abara^Chidi"))
    (folder := tmp_path / "scan").mkdir()
    image.to_filename(folder / "v.nii.gz")
    (folder / "v.json").write_text('{"PatientName": "Abara"}')
    (folder / "notes.gz").write_bytes(gzip.compress(b"Abara"))
    assert as_read(folder) == as_read(write_nifti(tmp_path / "plain.nii"))
    assert "Abara" not in repr([read_header(folder / "v.nii.gz"), read_image(folder / "v.nii.gz", frame=0).info])


def test_a_recipe_for_single_images_names_the_setting(tmp_path):
    with pytest.raises(MrgError, match=r"is a volume of 6 slices.*data\.max_images"):
        references(write_nifti(tmp_path / "v.nii"), max_images=None)


def test_a_preview_is_of_the_same_slice_in_a_volume_and_in_a_series(tmp_path):
    def preview(path, *options):
        out = ["--out", tmp_path / "p.png", "--overwrite", "--window", "lung", "--json"]
        return CliRunner().invoke(main, list(map(str, ["data", "preview", path, *out, *options])))

    write_series(tmp_path / "series", orientation=ORIENTATIONS[5])
    pictures = []
    for path in (write_nifti(tmp_path / "v.nii.gz", orientation=ORIENTATIONS[30]), tmp_path / "series"):
        assert json.loads(preview(path, "--frame", 6).stdout)["edges"] == "RLAP"
        pictures.append(np.asarray(Image.open(tmp_path / "p.png")))
        assert "holds 6 frames" in preview(path).output and "has no frame 7" in preview(path, "--frame", 7).output
    assert np.array_equal(*pictures) and pictures[0][0, -1] == 255


def test_threads_unpack_each_volume_once_though_only_one_fits(tmp_path, monkeypatch):
    paths, unpacked, unpack = (
        [write_nifti(tmp_path / f"{n}.nii.gz", voxels(n)) for n in range(4)],
        [],
        nifti_pixels._unpack,
    )
    monkeypatch.setattr(nifti_pixels, "_unpack", lambda path, volume: unpacked.append(path) or unpack(path, volume))
    monkeypatch.setattr(nifti_pixels, "VOLUMES", VolumeCache(1))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(references, paths))
        assert sorted(unpacked) == paths
        write_nifti(paths[0], voxels(9))
        read = pool.map(lambda frame: decode_stored(paths[0], frame=frame, window=LUNG).image, range(6))
        assert np.array_equal(list(read), expected(voxels(9))) and len(unpacked) == 5


def test_small_volumes_are_not_hoarded(tmp_path):
    cache, loads = VolumeCache(10**9), []
    for name in (*range(40), 39, 0):
        with cache.hold(FileState(tmp_path / str(name), ()), 1, lambda: loads.append(1) or "volume"):
            pass
    assert len(loads) == 41


def test_a_volume_waits_for_room_and_is_forgotten_with_its_folder(tmp_path):
    cache, loaded = VolumeCache(10), threading.Event()
    first, second = (FileState(tmp_path / name, ()) for name in "ab")

    def read(file, load):
        with cache.hold(file, 6, load) as value:
            return value

    with ThreadPoolExecutor(1) as pool, cache.hold(first, 6, lambda: "a"):
        waiting = pool.submit(read, second, lambda: loaded.set() or "b")
        assert not loaded.wait(0.05)
        cache.most_bytes = 12
        assert read(first, None) == "a" and waiting.result() == "b"
        cache.forget(tmp_path)
    assert [read(file, lambda: "again") for file in (first, second)] == ["again"] * 2
