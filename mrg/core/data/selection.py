"""Choosing the images that a model reads of a study: by view, or by sampling its series evenly."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from mrg.core.contracts.study import Study
from mrg.core.data.settings import DataSettings
from mrg.core.data.study_files import image_files as image_files
from mrg.core.data.study_files import with_images_found
from mrg.core.data.views import arrange, view_order, view_rank, views_of
from mrg.core.io.grey import Window
from mrg.core.io.image_header import ImageHeader, Plane


class Frame(NamedTuple):
    """One picture to decode."""

    path: Path
    number: int | None = None
    """Its index in a multi-frame file."""
    window: Window | None = None
    """None for the file's own."""

    def named(self) -> str:
        return self.path.name if self.number is None else f"{self.path.name} (frame {self.number + 1})"


class _Slice(NamedTuple):
    frame: Frame
    plane: Plane | None
    instance_number: int


def with_folders_listed(study: Study) -> tuple[Study, Counter[str]]:
    """Replace each folder among a study's images by its images. Also count the files passed over, by reason."""
    return with_images_found(study, folders=True)


def _series(study: Study, headers: Mapping[Path, ImageHeader]) -> list[list[Frame]]:
    """Divide a study's frames into series, each in order. Frontal and lateral ones come first.

    A series has one view and one orientation, and is one multi-frame file, one DICOM series or one folder's pictures.
    """
    groups: dict[tuple[str, Path | str, int], list[_Slice]] = defaultdict(list)
    places = {}
    for path, view in zip(study.images, views_of(study), strict=True):
        header = headers[path]
        several = len(header.planes) > 1
        owner = path if several else header.series or path.parent
        for number, plane in enumerate(header.planes):
            axis = plane.axis if plane else -1
            key = (view, owner, axis)
            groups[key].append(_Slice(Frame(path, number if several else None), plane, header.instance_number))
            instance = header.instance_number if several else 0
            places[key] = (view_order(view), header.series_number, header.series or "", instance, axis)

    def order(each: _Slice) -> tuple[float, int]:
        return each.plane.position if each.plane else 0, each.instance_number

    return [[each.frame for each in sorted(groups[key], key=order)] for key in sorted(groups, key=places.__getitem__)]


def _shares(lengths: Sequence[int], ranks: Sequence[int], most: int) -> list[int]:
    """Deal `most` places to the series in turn, by rank and then longest first, until each is read whole."""
    turns = sorted(
        (turn, ranks[series], -length, series) for series, length in enumerate(lengths) for turn in range(length)[:most]
    )
    shares = [0] * len(lengths)
    for *_, series in turns[:most]:
        shares[series] += 1
    return shares


def _evenly(frames: Sequence[Frame], count: int) -> list[Frame]:
    """Cut a series into `count` equal parts, and take the middle of each."""
    return [frames[((2 * part + 1) * len(frames) - 1) // (2 * count)] for part in range(count)]


def select_frames(study: Study, settings: DataSettings, headers: Mapping[Path, ImageHeader]) -> list[Frame | None]:
    """Return the frames that a model reads, with None for a named view that the study lacks.

    `headers` are needed only if the settings have `max_images` or a window.
    """
    if settings.max_images is None:
        return [windowed(Frame(path), settings, headers) if path else None for path in arrange(study, settings.views)]
    series, views = _series(study, headers), dict(zip(study.images, views_of(study), strict=True))
    ranks = [view_rank(views[frames[0].path]) for frames in series]
    shares = _shares(list(map(len, series)), ranks, settings.max_images)
    chosen = (frame for frames, share in zip(series, shares, strict=True) for frame in _evenly(frames, share))
    return [windowed(frame, settings, headers) for frame in chosen]


def windowed(frame: Frame, settings: DataSettings, headers: Mapping[Path, ImageHeader]) -> Frame:
    """Give the frame the settings' window if that applies to it. A preset is in Hounsfield units, and so for CT."""
    if settings.window == "file":
        return frame
    fitting = ("hounsfield",) if isinstance(settings.window, str) else ("hounsfield", "raw")
    return frame._replace(window=settings.window_values) if headers[frame.path].values in fitting else frame
