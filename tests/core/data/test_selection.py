"""Series, frames, windows and colour, from the files to the drafts."""

import json
import random
import shutil

import numpy as np
import pytest
import torch
from click.testing import CliRunner
from PIL import Image

import mrg
from mrg.cli import main
from mrg.core import limits
from mrg.core.batching.samples import ImageRef, make_samples
from mrg.core.data import image_inspection
from mrg.core.data.check import check_data
from mrg.core.data.loading import load_data
from mrg.core.data.settings import DataSettings
from mrg.core.errors import MrgError
from mrg.core.io.grey import Window
from mrg.core.io.images import read_image
from mrg.core.registry.events import Events
from mrg.core.runs.bank import BankFolder
from tests.dicom_files import AXIAL, CORONAL, item, noise, write_dicom
from tests.server.conftest import client_of
from tests.support import TEXTS, TINY_DELTANET, experiment, predictions, write_rows


def write_series(folder, count, prefix="", orientation=AXIAL, **tags):
    """Return the files in anatomical order, which neither their names nor their instance numbers follow."""
    return [
        write_dicom(
            folder / f"{prefix}{name}",
            ImagePositionPatient=list(np.cross(orientation[:3], orientation[3:]) * (2.5 * place - 10)),
            ImageOrientationPatient=orientation,
            InstanceNumber=name,
            RescaleSlope=1,
            RescaleIntercept=-1024,
            **tags,
        )
        for place, name in enumerate(random.Random(0).sample(range(count), count))
    ]


@pytest.fixture
def checked(tmp_path):
    def checked(*images, **settings):
        settings = DataSettings(**settings)
        manifest = write_rows(tmp_path / "m.csv", [{"study_id": "s", "images": "|".join(map(str, images))}])
        return check_data(load_data(manifest, settings, reports=False), Events(), reports=False, settings=settings)

    return checked


def read(checked):
    assert not checked.errors
    return make_samples(checked.data.studies, checked.images)[0].images


def paths(checked):
    return [image.path for image in read(checked)]


def test_a_series_is_sampled_evenly_by_position_and_only_that_is_decoded(checked, tmp_path, monkeypatch):
    files, decoded, decode = write_series(tmp_path / "ct", 15), [], image_inspection.decode_image
    monkeypatch.setattr(image_inspection, "decode_image", lambda path, *_, **__: decoded.append(path) or decode(path))
    (tmp_path / "ct/notes.txt").write_text("A note.")
    found = checked("ct", max_images=3)
    assert paths(found) == paths(checked(*sorted(files), max_images=3)) == [files[2], files[7], files[12]]
    assert sorted(decoded) == sorted(paths(found))
    assert found.image_counts() == {"read": 3, "colour": 0, "unread": 12}
    assert "1 file without an image" in found.problems[0].message
    assert paths(checked("ct", max_images=99)) == files
    assert paths(checked(*sorted(files))) == sorted(files)


def test_without_positions_instance_numbers_or_names_give_the_order(checked, tmp_path):
    files = [write_dicom(tmp_path / "mr" / name, InstanceNumber=n) for name, n in (("c", 2), ("a", 10), ("b", 11))]
    assert paths(checked("mr", max_images=3)) == files
    (tmp_path / "png").mkdir()
    for number in (1, 2, 10):
        Image.fromarray(noise(number)).save(tmp_path / f"png/slice{number}.png")
    assert [path.stem for path in paths(checked("png", max_images=3))] == ["slice1", "slice2", "slice10"]


def test_series_are_kept_apart_and_share_the_places(checked, tmp_path):
    second = write_series(tmp_path / "ct", 9, "a", SeriesInstanceUID="1.2.2", SeriesNumber=3)
    first = write_series(tmp_path / "ct", 9, "b", SeriesNumber=2)
    scout = write_series(tmp_path / "ct", 1, "c", CORONAL, SeriesNumber=2)
    assert paths(checked("ct", max_images=7)) == [*scout, *first[1::3], *second[1::3]]
    assert paths(checked("ct", max_images=2)) == [first[4], second[4]]


def test_frames_are_sampled_in_order_and_refused_without_a_maximum(checked, tmp_path, monkeypatch):
    cine = noise("cine", (6, 8, 8, 3), 256, np.uint8)
    write_dicom(tmp_path / "cine.dcm", cine, "RGB", Modality="US")
    first, *others = map(Image.fromarray, cine)
    first.save(tmp_path / "pages.tif", save_all=True, append_images=others)
    for name in ("cine.dcm", "pages.tif"):
        found = checked(name, max_images=2)
        assert [image.frame for image in read(found)] == [1, 4]
        assert found.image_counts() == {"read": 2, "colour": 2, "unread": 4}
        assert (np.asarray(read_image(tmp_path / name, colour=True, frame=4)) == cine[4]).all()
        assert "6 frames" in checked(name).errors[0].message
    monkeypatch.setattr(limits, "PIXELS", 63)
    assert all("8 x 8 pixels" in checked(name, max_images=3).errors[0].message for name in ("cine.dcm", "pages.tif"))
    monkeypatch.setattr(limits, "IMAGES", 5)
    assert "the limit is 5" in checked("cine.dcm", max_images=2).errors[0].message


def test_an_enhanced_ct_is_ordered_rescaled_and_windowed_by_its_functional_groups(checked, tmp_path):
    values = noise("enhanced", (3, 16, 16))
    path = write_dicom(
        tmp_path / "enhanced.dcm",
        values,
        SharedFunctionalGroupsSequence=item(
            PlaneOrientationSequence=item(ImageOrientationPatient=AXIAL),
            PixelValueTransformationSequence=item(RescaleSlope=1, RescaleIntercept=-1024),
            FrameVOILUTSequence=item(WindowCenter=40, WindowWidth=400),
        ),
        PerFrameFunctionalGroupsSequence=[
            item(PlanePositionSequence=item(ImagePositionPatient=[0, 0, z]))[0] for z in (5, -5, 0)
        ],
    )
    images = read(checked(path, max_images=3, window="lung"))
    assert [(image.frame, image.window) for image in images] == [(n, (-600, 1500)) for n in (1, 2, 0)]
    for window, (low, high) in ((None, (-160, 239)), (images[0].window, (-1350, 149))):
        expected = ((values[2] - 1024.0 - low) / (high - low)).clip(0, 1) * 65535
        assert np.abs(np.asarray(read_image(path, bits=16, frame=2, window=window)) - expected).max() < 0.51


def test_a_window_applies_where_it_has_a_meaning_and_the_rest_is_counted(checked, tmp_path):
    (ct,), mr = write_series(tmp_path, 1), write_dicom(tmp_path / "mr", Modality="MR")
    Image.fromarray(noise(1)).save(tmp_path / "deep.png")
    Image.fromarray(noise(2, top=256, dtype=np.uint8)).save(tmp_path / "flat.png")
    preset, own = (checked(ct, mr, "deep.png", "flat.png", window=w) for w in ("bone", {"centre": 900, "width": 800}))
    assert [image.window for image in read(preset)] == [(400, 1800), None, None, None]
    assert [image.window for image in read(own)] == [(900, 800)] * 3 + [None]
    assert "3 of 4 images" in preset.problems[0].message and "1 of 4 images" in own.problems[0].message
    expected = ((noise(1) - 500.0) / 799).clip(0, 1) * 255
    assert np.abs(np.asarray(read_image(tmp_path / "deep.png", window=Window(900, 800))) - expected).max() < 0.51


def test_the_frame_and_the_window_are_part_of_the_key():
    images = [ImageRef("ab", frame=f, window=w) for f in (None, 0, 1) for w in (None, Window(-600, 1500), Window(1, 2))]
    assert images[0].key == "ab" and len({image.key for image in images}) == len(images)
    assert [ImageRef.from_key(image.key) for image in images] == images


def test_bad_series(checked, tmp_path):
    write_series(tmp_path / "ct", 2)
    assert "is a folder" in checked("ct").errors[0].message
    empty = write_dicom(tmp_path / "ct/empty", np.zeros((16, 16), np.uint16))
    found = checked("ct", max_images=3)
    assert len(read(found)) == 3 and "blank" in found.problems[0].message
    assert "is blank" in checked(empty, max_images=3).errors[0].message
    write_dicom(tmp_path / "ct/stray", PatientID="q")
    assert "different patients" in str(checked("ct", max_images=3).problems)


def test_the_commands_take_a_maximum_a_view_a_window_and_a_frame(tmp_path):
    def run(*words):
        result = CliRunner().invoke(main, ["data", *map(str, words), "--json"])
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    files = write_series(tmp_path / "ct", 5)
    for flags, unread in ((["--max-images", 2, "--window", "-600,1500"], 3), (["--view", "frontal"], 4), ([], 0)):
        assert run("check", tmp_path / "ct", "--no-reports", *flags)["image_counts"]["unread"] == unread
    cine, out = noise("cine", (2, 8, 8, 3), 256, np.uint8), tmp_path / "out.png"
    run("preview", write_dicom(tmp_path / "cine", cine, "RGB"), "--frame", 2, "--out", out)
    assert (np.asarray(Image.open(out)) == cine[1]).all()
    run("preview", files[0], "--window", "brain", "--out", out, "--overwrite")
    assert Image.open(out).tobytes() == read_image(files[0], window=Window(40, 80)).tobytes()


@pytest.fixture(scope="module")
def manifest(tmp_path_factory):
    """Studies of five CT slices in a folder, and of three colour frames in a file."""
    folder, rows = tmp_path_factory.mktemp("series"), []
    for n, split in enumerate(["train"] * 6 + ["val"] * 2 + ["test"] * 2):
        tags = {"PatientID": str(n), "StudyInstanceUID": f"1.{n}"}
        if n % 2:
            write_dicom(folder / f"s{n}", noise(n, (3, 16, 16, 3), 256, np.uint8), "RGB", Modality="US", **tags)
        else:
            write_series(folder / f"s{n}", 5, **tags)
        rows.append({"study_id": f"s{n}", "split": split, "images": f"s{n}", "report": TEXTS[n % 3]})
    return write_rows(folder / "studies.csv", rows)


SAMPLED = {"data": {"views": "all", "max_images": 4, "window": "lung"}}


@pytest.fixture(scope="module")
def run(manifest, tmp_path_factory):
    out = tmp_path_factory.mktemp("runs") / "series"
    mrg.build("deltanet", manifest, out, overrides=TINY_DELTANET | SAMPLED, device="cpu", quiet=True)
    return mrg.load(out, device="cpu", quiet=True)


def test_every_way_of_drafting_reads_a_series_alike_and_counts_what_is_unread(run, manifest, tmp_path):
    counts = json.loads((run.path / "run.json").read_bytes())["data"]["image_counts"]
    assert counts == {"read": 35, "colour": 15, "unread": 5, "made_grey": 0}
    series, cine = built = predictions(run)
    assert series["unread_images"] == 1 and "unread_images" not in cine and "3 of 3" in cine["warnings"]["window"]
    assert [draft.as_json() for draft in run.generate_many(manifest, split="test")] == built
    assert [run.generate(manifest.parent / name).as_json() for name in ("s8", "s9")] == built

    folder = shutil.copytree(manifest.parent / "s8", tmp_path / "export")
    assert [draft.as_json() for draft in run.generate_many(folder)] == [series | {"study_id": "1.8"}]
    result = CliRunner().invoke(main, ["generate", str(run.path), str(folder), "--export", str(tmp_path / "sr.dcm")])
    assert result.exit_code == 0 and "1 of the 5 images" in result.stderr

    client = client_of(run, hide_similar=False)
    files = [("images", (path.name, path.read_bytes())) for path in write_series(tmp_path / "long", 12)]
    answer = client.post("/api/draft", files=files).json()
    assert (answer["unread_images"], answer["priors"]) == (
        8,
        run.generate(tmp_path / "long", hide_similar=False).priors,
    )


def test_the_bank_keeps_colour_and_one_channel_of_grey(run, manifest):
    bank, provider = BankFolder(run.path / "bank"), run._predictor.ensemble.collator.providers["image"]
    images = [image for sample in experiment(manifest, SAMPLED).data.train for image in sample.images]
    assert all(map(torch.equal, (bank.pixels("image", image.key) for image in images), provider.prepare(images)))
    planes = sum(3 if image.colour else 1 for image in images)
    assert BankFolder.image_bytes(images, provider) == planes * 32 * 32
    assert (run.path / "bank/image/00000.safetensors").stat().st_size < (planes + 6) * 32 * 32


def test_a_grey_encoder_says_what_it_made_grey(build, manifest, capsys):
    run = build(SAMPLED | {"encoders.image.colour": False, "stages.write.epochs": 1}, data=manifest)
    said = " ".join(capsys.readouterr().err.split())
    assert "Made grey: 15 of 35 images" in said and "Left unread: 5 of 40 images" in said
    assert json.loads((run.path / "run.json").read_bytes())["data"]["image_counts"]["made_grey"] == 15
    assert ["grey" in draft.get("warnings", ()) for draft in predictions(run)] == [False, True]


def test_a_maximum_does_not_go_with_named_views(manifest):
    with pytest.raises(MrgError, match=r"Set data\.views to all"):
        experiment(manifest, {"data.max_images": 2})
