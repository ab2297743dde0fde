"""Choosing the images that a model reads of a study: by view, or by sampling its series evenly."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from mrg.core.contracts.study import Study
from mrg.core.data.phases import Slice, phases_of
from mrg.core.data.positions import Position, positions_in
from mrg.core.data.settings import DataSettings
from mrg.core.data.study_files import with_images_found
from mrg.core.data.views import arrange, view_order, view_rank, views_of
from mrg.core.io.grey import Window
from mrg.core.io.image_header import Acquisition, ImageHeader


class Frame(NamedTuple):
    """One picture to decode."""

    path: Path
    number: int | None = None
    """Its index in a multi-frame file."""
    window: Window | None = None
    """None for the file's own."""
    as_stored: bool = False
    """Whether a DICOM slice is left unturned."""

    def named(self) -> str:
        """Name the frame for a message, counting from 1."""
        return self.path.name if self.number is None else f"{self.path.name} (frame {self.number + 1})"


def with_folders_listed(study: Study) -> tuple[Study, Counter[str]]:
    """Replace each folder among a study's images by its images. Also count the files passed over, by reason."""
    return with_images_found(study, folders=True)


class _Series(NamedTuple):
    frames: list[Frame]
    rank: int
    """Its view's."""
    lateness: float
    """From 0 to 1: where places are few, the phases of one DICOM series get theirs in this order."""


def _spread(number: int) -> float:
    """Return the van der Corput sequence 0, 1/2, 1/4, 3/4, ..., whose lowest members lie evenly among the others."""
    return sum(0.5**place for place, bit in enumerate(reversed(f"{number:b}"), 1) if bit == "1")


def localizer_frames(header: ImageHeader) -> set[int]:
    """Return the frames of an enhanced file that are localizers, unless it has no others."""
    frames = {number for number, acquisition in enumerate(header.acquisitions) if acquisition.localizer}
    return frames if len(frames) < len(header.planes) else set()


def _phases(frames: Sequence[Frame], headers: Mapping[Path, ImageHeader], as_stored: bool) -> list[list[Frame]]:
    """Divide frames of one series and orientation into phases, each in order."""
    slices, orders = [], []
    for index, (path, number, *_) in enumerate(frames):
        header = headers[path]
        plane = header.planes[number or 0]
        acquisition = header.acquisitions[number or 0] if header.acquisitions else Acquisition()
        position = plane.position * (1 if as_stored else plane.sign) if plane else 0
        slices.append(Slice(index, position if plane else acquisition.location, acquisition, header.instance_number))
        orders.append((position, header.instance_number, index))
    phases = phases_of(slices, headers[frames[0].path].modality)
    return [[frames[n] for *_, n in sorted(orders[frame.index_in_series] for frame in phase)] for phase in phases]


def _series(study: Study, settings: DataSettings, headers: Mapping[Path, ImageHeader]) -> list[_Series]:
    """Divide a study's frames into series, each in order. Frontal and lateral ones come first.

    A series has one view, orientation and phase, and is of one multi-frame file, DICOM series or folder's pictures.
    """
    groups: dict[tuple[str, Path | str, int], list[Frame]] = defaultdict(list)
    places = {}
    for path, view in zip(study.images, views_of(study), strict=True):
        header = headers[path]
        several, localizers = len(header.planes) > 1, localizer_frames(header)
        owner = path if several else header.series or path.parent
        for number, plane in enumerate(header.planes):
            if number in localizers:
                continue
            axis = plane.axis if plane else -1
            key = (view, owner, axis)
            groups[key].append(Frame(path, number if several else None))
            instance = header.instance_number if several else 0
            places[key] = (view_order(view), header.series_number, header.series or "", instance, axis)
    return [
        _Series(frames, view_rank(key[0]), _spread(number))
        for key in sorted(groups, key=places.__getitem__)
        for number, frames in enumerate(_phases(groups[key], headers, settings.orientation == "stored"))
    ]


def frames_in_order(study: Study, settings: DataSettings, headers: Mapping[Path, ImageHeader]) -> list[Frame]:
    """Return all the frames among which a study's are sampled, one series after another."""
    return [frame for series in _series(study, settings, headers) for frame in series.frames]


def _shares(series: Sequence[_Series], most: int) -> list[int]:
    """Deal `most` places to the series in turn, by rank and then longest first, until each is read whole."""
    turns = sorted(
        (turn, rank, lateness, -len(frames), number)
        for number, (frames, rank, lateness) in enumerate(series)
        for turn in range(len(frames))[:most]
    )
    shares = Counter(number for *_, number in turns[:most])
    return [shares[number] for number in range(len(series))]


def _evenly(frames: Sequence[Frame], count: int) -> list[Frame]:
    """Cut a series into `count` equal parts, and take the middle of each."""
    return [frames[((2 * part + 1) * len(frames) - 1) // (2 * count)] for part in range(count)]


def select_frames(study: Study, settings: DataSettings, headers: Mapping[Path, ImageHeader]) -> list[Frame | None]:
    """Return the frames that a model reads, with None for a named view that the study lacks.

    `headers` are needed only if the settings have `max_images` or a window.
    """
    if settings.max_images is None:
        return [windowed(Frame(path), settings, headers) if path else None for path in arrange(study, settings.views)]
    series = _series(study, settings, headers)
    shares = _shares(series, settings.max_images)
    chosen = (
        frame for one_series, share in zip(series, shares, strict=True) for frame in _evenly(one_series.frames, share)
    )
    return [windowed(frame, settings, headers) for frame in chosen]


def positions_of(
    study: Study, settings: DataSettings, frames: Sequence[Frame | None], headers: Mapping[Path, ImageHeader]
) -> list[Position]:
    """Return where each of the frames that were sampled of a study lies in its series."""
    placed: dict[Frame, Position] = {}
    for number, series in enumerate(_series(study, settings, headers)):
        planes = [headers[frame.path].planes[frame.number or 0] for frame in series.frames]
        placed.update(zip(series.frames, positions_in(planes, number), strict=True))
    return [placed[Frame(frame.path, frame.number)] for frame in frames if frame]


def windowed(frame: Frame, settings: DataSettings, headers: Mapping[Path, ImageHeader]) -> Frame:
    """Give the frame the settings' orientation, and their window if that applies: a preset is only for CT."""
    frame = frame._replace(as_stored=settings.orientation == "stored")
    if settings.window == "file":
        return frame
    fitting = ("hounsfield",) if isinstance(settings.window, str) else ("hounsfield", "raw")
    return frame._replace(window=settings.window_values) if headers[frame.path].values in fitting else frame
