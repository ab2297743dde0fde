import json
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file, save_file

from mrg.core.batching.samples import ImageRef, Sample
from mrg.core.contracts.study import Study
from mrg.core.io import nifti_pixels
from mrg.core.io.volume_cache import VolumeCache
from mrg.core.modeling import ood
from mrg.core.modeling.ood import OodDetector
from tests.nifti_files import voxels, write_nifti
from tests.support import read_rows

# The worst that fine-tuning can do: all pictures have the same features.
BLIND = SimpleNamespace(features=lambda images: [torch.ones(4, 2)] * len(images), encode=lambda image: torch.ones(4, 2))


def samples(paths):
    return [Sample(Study(str(path), str(path)), (ImageRef(str(path), path),)) for path in paths]


def images(manifest, split, most):
    rows = [row for row in read_rows(manifest) if row["split"] == split]
    return samples(manifest.parent / row["images"].split("|")[0] for row in rows[:most])


def flagged(detector, studies):
    return np.mean([detector.distance(BLIND, each) > 1 for each in studies])


@pytest.fixture
def noise(tmp_path):
    Image.fromarray(np.random.default_rng(1).integers(0, 256, (300, 200), np.uint8)).save(tmp_path / "noise.png")
    return samples([tmp_path / "noise.png"])


def test_a_chest_run_knows_noise_ct_and_ultrasound_whatever_its_encoder_sees(real_data, noise):
    chest = real_data / "chestx-ray14/studies.csv"
    detector = OodDetector.fit(BLIND, images(chest, "train", 300))
    assert flagged(detector, noise) == 1
    assert flagged(detector, images(real_data / "cov-ctr/studies.csv", "val", 40)) >= 0.9
    assert flagged(detector, images(real_data / "ultrasound/breast/studies.csv", "val", 40)) >= 0.9
    check = detector.check(BLIND, images(chest, "val", 60))
    assert (check["caught"], check["validation"]) == (check["patterns"], 60) and check["flagged"] <= 3


def test_a_file_without_appearances_still_opens(phantom, noise, tmp_path):
    OodDetector.fit(BLIND, images(phantom, "train", 30)).save(path := tmp_path / "detector")
    assert flagged(OodDetector.load(path), noise) == 1
    save_file({key: load_file(path)[key] for key in ("known", "scale", "limit")}, old := tmp_path / "old")
    assert flagged(OodDetector.load(old), noise) == 0


def test_a_build_checks_its_detector_and_says_when_it_fails(deltanet_run, build, phantom, monkeypatch):
    def outcome(run):
        check = json.loads((run.path / "run.json").read_text())["unfamiliar"]
        return check["caught"] == check["patterns"], "test patterns pass" in (run.path / "log.jsonl").read_text()

    assert outcome(deltanet_run) == (True, False)
    known = Image.open(images(phantom, "train", 1)[0].images[0].path).convert("L")
    monkeypatch.setattr("mrg.core.modeling.ood._test_patterns", lambda: [known])
    assert outcome(build()) == (False, True)


def test_fitting_unpacks_each_volume_once_and_keeps_each_slice_with_its_patient(tmp_path, monkeypatch):
    paths, unpacked, unpack = (
        [write_nifti(tmp_path / f"{n}.nii", voxels(n)) for n in range(3)],
        [],
        nifti_pixels._unpack,
    )
    monkeypatch.setattr(nifti_pixels, "_unpack", lambda path, volume: unpacked.append(path) or unpack(path, volume))
    monkeypatch.setattr(nifti_pixels, "VOLUMES", VolumeCache(1))
    slices = [tuple(ImageRef(path.stem, path, frame=frame) for frame in range(6)) for path in paths]
    train = [Sample(Study(str(n), str(n)), images) for n, images in enumerate(slices)]
    grouped = OodDetector.fit(BLIND, train)
    assert sorted(unpacked) == paths
    monkeypatch.setattr(ood, "_file_by_file", lambda describe, images: describe(images))
    torch.testing.assert_close(vars(grouped.appearance), vars(OodDetector.fit(BLIND, train).appearance))
