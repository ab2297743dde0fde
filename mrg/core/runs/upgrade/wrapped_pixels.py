"""Refusing the stored runs whose open-clip encoder was given pixels that had wrapped round.

Before run format 3, with open-clip-torch before 4.3, CLIP's mean was subtracted from pixels that were then stored as
bytes. Those runs do not record the library's version, so they are told by what they keep of their training images.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import Any

import torch
from torch import Tensor

from mrg.core.batching.features import FeatureProvider
from mrg.core.batching.samples import ImageRef, make_sample
from mrg.core.data.image_inspection import examine_given
from mrg.core.data.loading import load_data
from mrg.core.errors import MrgError
from mrg.core.modeling.ood import OodDetector
from mrg.core.recipes.recipe import Recipe
from mrg.core.runs.bank import BankFolder
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.shared import SHARED
from mrg.core.runs.stored_run import StoredRun
from mrg.core.runs.upgrade.record import FORMAT, STORED_FORMAT

_LIBRARY, _FIRST_RIGHT = "open-clip-torch", "4.3"
_MEAN = torch.tensor([123, 117, 104], dtype=torch.uint8).reshape(3, 1, 1)
"""CLIP's, of 255."""
_IMAGES_JUDGED, _LEAP, _FEW_LEAPS = 8, 224, 20


def _suspect_encoders(recipe: Recipe, record: Mapping[str, Any]) -> list[str]:
    """Name the encoders of a run that may have been given wrapped pixels."""
    encoders = recipe.encoders.items() if record.get(STORED_FORMAT, FORMAT) < 3 else ()
    return [name for name, part in encoders if part.plugin and part.plugin.full_name == "mrg-toolkit:open-clip"]


def refuse_resuming(folder: RunFolder, record: Mapping[str, Any], recipe: Recipe) -> None:
    """Raise an error for an unfinished run that may have begun on wrapped pixels."""
    if not record["finished"] and _suspect_encoders(recipe, record):
        raise MrgError(
            f"{folder.path} was begun by a release that could give an open-clip encoder wrong pixel values, so it "
            "cannot be resumed. Build it again with --overwrite."
        )


def _stated_wrapped(record: Mapping[str, Any]) -> bool | None:
    def numbers(version: object) -> list[int]:
        return list(map(int, re.findall(r"\d+", str(version))))

    stated = numbers(record.get("versions", {}).get(_LIBRARY))
    return stated < numbers(_FIRST_RIGHT) if stated else None


def _clearly_wrapped(if_right: float, if_wrapped: float) -> bool | None:
    """Choose the explanation with less than half the other's cost, if there is one."""
    return if_wrapped < if_right if 2 * min(if_right, if_wrapped) < max(if_right, if_wrapped) else None


def _bank_wrapped(images: Sequence[Tensor]) -> bool | None:
    """Judge by leaps between neighbouring pixels. Wrapping puts one wherever the picture crosses the mean.

    Distinct pairs of values are counted, as white lettering on black has many leaps, but all alike.
    """

    def leaps(pictures: Iterable[Tensor]) -> int:
        pairs: set[tuple[int, int]] = set()
        for pixels in pictures:
            left, right = pixels[..., :-1].int(), pixels[..., 1:].int()
            far = (left - right).abs() > _LEAP
            pairs.update(zip(left[far].tolist(), right[far].tolist(), strict=True))
        return len(pairs)

    stored, restored = leaps(images), leaps(pixels + _MEAN[: len(pixels)] for pixels in images)
    return _clearly_wrapped(stored + _FEW_LEAPS, restored + _FEW_LEAPS)


def _training_images(folder: RunFolder, record: Mapping[str, Any], recipe: Recipe) -> list[ImageRef]:
    """Return a few of the run's training images, or none if its data is not where it was."""
    try:
        rows = folder.read_splits()
        trained = {row["study_id"] for row in rows if row["split"] == "train"}
        data = load_data(Path(record["data"]["path"]), recipe.data, reports=False)
        studies = [study for study in data.studies if study.id in trained][:_IMAGES_JUDGED]
        samples = map(make_sample, studies, examine_given(studies, recipe.data))
    except (MrgError, OSError):
        return []
    return [image for sample in samples for image in sample.images_read[:1]]


def _features_wrapped(detector: OodDetector, provider: FeatureProvider, images: list[ImageRef]) -> bool | None:
    """Judge by which way of preparing training images gives features that the run's detector knows."""

    def distance(pixels: Tensor) -> float:
        return float(detector.features.distances(provider.encode_prepared(pixels).mean(0, keepdim=True)))

    prepared = provider.prepare(images)
    wrapped = [pixels - _MEAN[: len(pixels)] for pixels in prepared]
    return _clearly_wrapped(median(map(distance, prepared)), median(map(distance, wrapped))) if images else None


def refuse_wrapped_pixels(run: StoredRun) -> None:
    """Raise an error unless the run is known to have been trained on right pixels."""
    folder, record, recipe = run.folder, run.record, run.recipe
    if not (names := _suspect_encoders(recipe, record)):
        return
    bank, first = BankFolder(folder.bank), recipe.image_encoders[0]
    wrapped = _bank_wrapped([pixels for name in names for pixels in bank.some_pixels(name, _IMAGES_JUDGED)])
    wrapped = _stated_wrapped(record) if wrapped is None else wrapped
    if (
        wrapped is None
        and first in names
        and SHARED not in record
        and (detector := OodDetector.load(folder.ood_detector))
    ):
        provider = run.load_ensemble(torch.device("cpu")).collator.providers[first]
        wrapped = _features_wrapped(detector, provider, _training_images(folder, record, recipe))
    fault = f"with {_LIBRARY} before {_FIRST_RIGHT}, the encoder '{names[0]}' was given wrong pixel values"
    if wrapped:
        raise MrgError(f"The run {folder.path} was trained on distorted images: {fault}. Build it again.")
    if wrapped is None:
        raise MrgError(
            f"The run {folder.path} may have been trained on distorted images: {fault}, and the run does not show "
            f'which version built it. Build it again. If you know the version, add it to "versions" in '
            f'{folder.record}, as in "{_LIBRARY}": "{_FIRST_RIGHT}.0".'
        )
