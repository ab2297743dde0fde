"""The CT phantom, and volume.yaml from files to drafts and pages."""

from dataclasses import replace
from random import Random

import nibabel
import numpy as np
import pytest
import torch
from click.testing import CliRunner

import mrg
from mrg.cli import main
from mrg.core.data.check import check_data
from mrg.core.data.loading import load_data
from mrg.core.findings.reading import fitted_extractor
from mrg.core.recipes.loading import load_recipe
from mrg.core.registry.events import Events
from mrg.explain.slices import MOST_SHOWN
from mrg.inference.one_study import StudyInput
from mrg.testing.phantom.ct_drawing import draw_scan
from mrg.testing.phantom.ct_truth import EFFUSION, invent_scan, report
from tests.nifti_files import ORIENTATIONS, voxels, write_nifti, write_series
from tests.support import IMAGE, read_jsonl, read_rows, write_rows

TINY = {
    "data.max_images": 20,
    "encoders.image": IMAGE | {"grid": 2},
    "fusions.visual.width": 8,
    "fusions.plan.width": 8,
    "decoder": {"width": 16, "heads": 2},
    "stages.write": {"epochs": 2, "min_epochs": 0, "average": False, "lr": 0.02},
    "search": {"beams": 2, "length_penalty": 1.0},
    "metrics": ["bleu"],
}


@pytest.fixture(scope="module")
def manifest(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ct")
    result = CliRunner().invoke(main, ["data", "phantom", "--ct", "--patients", "10", "--out", str(folder)])
    assert result.exit_code == 0, result.output
    return folder / "studies.csv"


@pytest.fixture(scope="module")
def run(manifest, tmp_path_factory):
    return mrg.build("volume", manifest, tmp_path_factory.mktemp("runs") / "volume", overrides=TINY)


def test_the_extractor_reads_the_phantoms_reports_as_their_truth():
    extractor = fitted_extractor(None)
    for seed in range(40):
        scan = invent_scan(generator := Random(seed))
        read = [(f.name, f.side, f.place) for f in extractor.extract([report(scan, generator)])[0] if f.stated]
        assert read == [(e.name, e.side, f"lung, {e.zone} lobe" if e.zone else "pleura") for e in scan.lesions]


def test_each_lesion_is_drawn_on_its_side_and_in_its_slices():
    scan = next(scan for seed in range(999) if len((scan := invent_scan(Random(seed))).lesions) == 4)
    healthy, *drawn = (
        draw_scan(replace(scan, lesions=lesions, noise=0), np.random.default_rng(0))
        for lesions in ((), *zip(scan.lesions))
    )
    for lesion, values in zip(scan.lesions, drawn, strict=True):
        slices, _, columns = np.nonzero(abs(values - healthy) > 100)
        assert (columns.mean() > 64) == (lesion.side == "left")
        assert np.isin(slices, scan.slices_of(lesion)).mean() > 0.95
        assert lesion.name == EFFUSION or len(set(slices)) < scan.slices / 4


def test_the_phantom_is_marked_and_stored_in_many_ways(manifest, tmp_path):
    truths = read_jsonl(manifest.with_name("truth.jsonl"))
    assert all(row["synthetic"] == "1" for row in read_rows(manifest))
    assert all(len({truth[key] for truth in truths}) > 2 for key in ("slices", "thickness", "orientation"))
    assert b"Synthetic" in nibabel.load(manifest.parent / "images/ct0000.nii.gz").header["descrip"].item()
    assert (
        "NIfTI only" in CliRunner().invoke(main, ["data", "phantom", "--ct", "--dicom", "--out", str(tmp_path)]).output
    )


def test_a_volume_in_two_orientations_and_as_dicom_gets_the_same_features_and_draft(run, manifest, tmp_path):
    original = manifest.parent / "images/ct0009.nii.gz"
    image = nibabel.as_closest_canonical(nibabel.load(original))
    values, affine = np.asarray(image.dataobj), image.affine
    copies = [
        [original],
        [write_nifti(tmp_path / "turned.nii", values, affine, ORIENTATIONS[29])],
        write_series(tmp_path / "dicom", values, affine, ORIENTATIONS[3]),
    ]
    mirrored = [write_nifti(tmp_path / "mirrored.nii", values[::-1], affine)]
    predictor = run._predictor
    with torch.no_grad():
        first, *same, other = (
            predictor.ensemble.forward(StudyInput(tuple(files)).samples(predictor.recipe)[:1])[0].memories
            for files in (*copies, mirrored)
        )
    for name in ("image.images", "images.position", "volume.regions"):
        assert all(torch.equal(memories[name].values, first[name].values) for memories in same)
    assert not torch.equal(other["volume.regions"].values, first["volume.regions"].values)
    draft, *drafts = (run.generate(files) for files in copies)
    assert draft.checklist and all((each.report, each.checklist) == (draft.report, draft.checklist) for each in drafts)


def test_an_explanation_shows_a_few_slices_and_among_them_the_peaks(run, manifest):
    path, predictor = manifest.parent / "images/ct0009.nii.gz", run._predictor
    page = run.explain([path])._for_page(True)
    views = {image["view"] for image in page["images"]}
    assert len(views) <= MOST_SHOWN and views == {
        e["view"] for e in page["explanation"]["shown"] if e["about"] == "image"
    }
    with torch.no_grad():
        (output,) = predictor.ensemble.forward(StudyInput((path,)).samples(predictor.recipe)[:1])
    assert output.shown["volume.evidence"].values.amax((0, 1, 3, 4)).argmax().item() in views


def test_a_copied_volume_is_one_problem_and_blank_or_chance_slices_are_none(tmp_path):
    base = voxels(shape=(32, 32, 40))
    base[..., :4] = -1000
    others = [np.concatenate([base[..., :4], voxels(seed, (32, 32, 36))], 2) for seed in (1, 2)]
    second = voxels(3, base.shape)
    others[1][..., 22] = second[..., 22] + 18
    volumes = {"train": base, "second": second, "copy": base, "brighter": second + 9}
    volumes |= {"other": others[0], "one slice alike": others[1]}
    rows = [
        {
            "study_id": name,
            "report": f"The lungs are clear in {name}.",
            "split": "train" if name in ("train", "second") else "test",
            "images": write_nifti(tmp_path / f"{name}.nii", values.astype(np.int16)).name,
        }
        for name, values in volumes.items()
    ]
    settings = load_recipe("volume").data
    data = load_data(write_rows(tmp_path / "m.csv", rows), settings)
    problems = check_data(data, Events(), settings=settings).problems
    assert [p.study for p in problems if "identical" in p.message] == ["train"]
    assert [p.study for p in problems if "near-duplicate" in p.message] == ["brighter"]
