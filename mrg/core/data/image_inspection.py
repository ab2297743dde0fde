"""Choosing the images that are read of each study, and inspecting them: decoding, hashing and noting faults."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from mrg.core import limits
from mrg.core.contracts.study import Study
from mrg.core.data.description import Content, Description
from mrg.core.data.dicom_header import read_description
from mrg.core.data.inspection_cache import Frames, map_cached
from mrg.core.data.near_duplicates import signature
from mrg.core.data.positions import Position
from mrg.core.data.selection import Frame, localizer_frames, positions_of, select_frames, windowed
from mrg.core.data.settings import DataSettings
from mrg.core.data.views import side_warning
from mrg.core.errors import MrgError
from mrg.core.io.grey import is_blank, is_colour
from mrg.core.io.image_header import ImageHeader
from mrg.core.io.images import REVISED, TURNED, blank, decode_image, image_digest, kept_unpacked, read_header
from mrg.core.registry.events import Events
from mrg.core.text import counted

if TYPE_CHECKING:  # It imports torch, which checking data does not need.
    from mrg.core.distributed import DistributedContext

_DOUBTFUL = (Content.LOCALIZER, Content.LIKELY_TEXT, Content.TEXT)

_Map = Callable[[str, Callable[[Frames], Any], list[Frames]], Sequence[Any]]
"""Runs a named task's function on each item. A result that is a string is an error's message."""


class Inspection(NamedTuple):
    """What decoding one image or frame showed."""

    digest: str
    """The SHA-256 of the file."""
    pixels: str | None
    """A hash of the picture in grey, which is the same in any file format. None if the picture is blank."""
    colour: bool
    warning: str
    """Says which of a file's display tags could not be used. Usually empty."""
    signature: str
    """What near-duplicates are found by."""
    revised: bool
    """Whether runs before format 3 were given another picture for it."""
    doubt: str
    """A warning, if the file is a localizer or a page, which is read only for want of anything better."""
    turned: bool
    """Whether it is a DICOM slice that is stored in another orientation."""


@dataclass(frozen=True, slots=True)
class StudyImages:
    """The images that are read of one study, and what was found in them."""

    slots: Sequence[Frame | None] = ()
    inspected: Mapping[Frame, Inspection] = field(default_factory=dict)
    errors: Sequence[str] = ()
    unread: int = 0
    """The count of images and frames for which the settings have no place."""
    unwindowed: int = 0
    """The count of those read to which the settings' window does not apply."""
    mismatch: str | None = None
    """A message, if the headers that were read name different patients."""
    sides: str | None = None
    """A warning, if one side of the body is left unread, or an image's side is taken on trust."""
    localizers: str | None = None
    """A warning that counts the frames which are passed over as localizers. They are not among the unread."""
    positions: Sequence[Position] = ()
    """One for each slot, where series are sampled."""

    def digests(self, study: Study) -> dict[Path, list[str]]:
        """Return each of the study's files with its digest, or with none if it was not decoded."""
        known = {frame.path: [inspection.digest] for frame, inspection in self.inspected.items()}
        return {path: known.get(path, []) for path in study.images}

    @property
    def hashes(self) -> list[str]:
        """Short hashes of the pictures that are read, by which a run knows them again in other files."""
        return [inspection.pixels[:16] for inspection in self.read if inspection.pixels]

    @property
    def read(self) -> list[Inspection]:
        """The inspections of the images that fill the slots."""
        return [self.inspected[frame] for frame in self.slots if frame and frame in self.inspected]


def _inspect(frames: Frames, least_side: int | None = None) -> list[Inspection]:
    with kept_unpacked(frames[0].path) if len(frames) > 1 else nullcontext():
        return _inspections(frames, least_side)


def _inspections(frames: Frames, least_side: int | None) -> list[Inspection]:
    inspections, digest = [], image_digest(frames[0].path)
    content = (read_description(frames[0].path) or Description()).content
    doubt = f"What was read is {content}, not a diagnostic image." if content in _DOUBTFUL else ""
    for path, number, window, as_stored in frames:
        warnings: list[str] = []
        image = decode_image(path, least_side, frame=number, window=window, as_stored=as_stored, warn=warnings.append)
        if least_side and image.mode != "L":  # Small coloured marks fade at a reduced size.
            image = decode_image(path, frame=number, window=window, as_stored=as_stored)
        grey = image.convert("L")
        pixels = None if is_blank(grey) else hashlib.sha256(repr(grey.size).encode() + grey.tobytes()).hexdigest()
        revised, turned = REVISED in image.info, TURNED in image.info
        inspections.append(
            Inspection(digest, pixels, is_colour(image), " ".join(warnings), signature(grey), revised, doubt, turned)
        )
    return inspections


def _header(frames: Frames) -> ImageHeader:
    return read_header(frames[0].path)


def _header_errors(study: Study, settings: DataSettings, headers: Mapping[Path, Any]) -> list[str]:
    if errors := [header for path in study.images if isinstance(header := headers[path], str)]:
        return errors
    if settings.max_images and (count := sum(len(headers[path].planes) for path in study.images)) > limits.IMAGES:
        return [f"The study has {count:,} images and frames; the limit is {limits.IMAGES:,}. Name fewer series."]
    return []


def _mismatch(study: Study, headers: Mapping[Path, ImageHeader]) -> str | None:
    files = list({headers[path].patient: path for path in study.images if headers[path].patient}.values())
    if len(files) > 1:
        return f"{files[0]} and {files[1]} are of different patients: their PatientID differs."
    return None


def _by_file(frames: Sequence[Frame | None]) -> list[Frames]:
    files: dict[Path, list[Frame]] = defaultdict(list)
    for frame in filter(None, frames):
        files[frame.path].append(frame)
    return list(map(tuple, files.values()))


def _examine(
    studies: Sequence[Study], settings: DataSettings, run: _Map, inspect: Callable[[Frames], list[Inspection]]
) -> list[StudyImages]:
    headers: dict[Path, Any] = {}
    needs_headers = settings.max_images is not None or settings.window != "file"
    if needs_headers:
        paths = list(dict.fromkeys(path for study in studies for path in study.images))
        for path, row in zip(paths, run("Reading headers", _header, [(Frame(path),) for path in paths]), strict=True):
            headers[path] = row if isinstance(row, str) else ImageHeader.from_row(row)

    plans: list[tuple[list[Frame | None], list[Frames], list[str]]] = []
    for study in studies:
        errors = _header_errors(study, settings, headers) if needs_headers else []
        if not errors and len(study.images) > limits.IMAGES:
            errors = [f"The study has {len(study.images):,} images; the limit is {limits.IMAGES:,}."]
        slots = [] if errors else select_frames(study, settings, headers)
        # Where images are chosen by view, the unread ones are checked too: a bad file is a sign of bad data.
        sampled = settings.max_images or errors
        decoded = slots if sampled else [windowed(Frame(path), settings, headers) for path in study.images]
        plans.append((slots, _by_file(decoded), errors))
    files = list(dict.fromkeys(frames for _, wanted, _ in plans for frames in wanted))
    results = dict(zip(files, run("Checking images", inspect, files), strict=True))

    examined = []
    for study, (slots, wanted, errors) in zip(studies, plans, strict=True):
        inspected: dict[Frame, Inspection] = {}
        for frames in wanted:
            if isinstance(rows := results[frames], str):
                errors.append(rows)
            else:
                inspected.update(zip(frames, map(Inspection._make, rows), strict=True))
        blanks = [frame for frame, inspection in inspected.items() if inspection.pixels is None]
        if not settings.max_images or len(blanks) == len(inspected):  # A series may well have some empty slices.
            errors += [str(blank(frame.path, frame.window)) for frame in blanks]
        read = list(filter(None, slots))
        total = sum(len(headers[p].planes) for p in study.images) if settings.max_images and read else len(study.images)
        unwindowed = 0 if settings.window == "file" else sum(frame.window is None for frame in read)
        mismatch = _mismatch(study, headers) if settings.max_images and read else None
        passed = sum(len(localizer_frames(headers[p])) for p in study.images) if settings.max_images and read else 0
        unread, sides = total - passed - len(read), side_warning(study, settings.views)
        localizers = f"Passed over {counted(passed, 'frame')} ({Content.LOCALIZER})." if passed else None
        positions = positions_of(study, settings, slots, headers) if settings.max_images and read else []
        errors = list(dict.fromkeys(errors))
        examined.append(
            StudyImages(slots, inspected, errors, unread, unwindowed, mismatch, sides, localizers, positions)
        )
    return examined


def examine_images(
    studies: Sequence[Study], settings: DataSettings, events: Events, distributed: "DistributedContext | None" = None
) -> list[StudyImages]:
    """Choose and check each study's images. Only what has changed since the last check is read."""

    def run(task: str, function: Callable[[Frames], Any], items: list[Frames]) -> Sequence[Any]:
        work = partial(map_cached, task, function, events)
        return distributed.map(work, items) if distributed else work(items)

    return _examine(studies, settings, run, _inspect)


def examine_given(studies: Sequence[Study], settings: DataSettings) -> list[StudyImages]:
    """Choose and check the images of a few studies, and leave no trace of them on disk. Errors are raised."""
    examined = _examine(
        studies, settings, lambda _, function, items: list(map(function, items)), partial(_inspect, least_side=64)
    )
    if errors := [error for images in examined for error in images.errors]:
        raise MrgError(errors[0])
    return examined
