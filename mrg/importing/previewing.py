"""Reading one picture of an image, a volume or a series' folder, as a model is given it."""

from pathlib import Path
from typing import Any, NamedTuple

from PIL.Image import Image

from mrg.core.contracts.study import Study
from mrg.core.data.check_messages import WINDOW_RULE
from mrg.core.data.selection import Frame, frames_in_order, windowed, with_folders_listed
from mrg.core.data.settings import DataSettings
from mrg.core.errors import MrgError
from mrg.core.io.grey import is_colour, refuse_frame
from mrg.core.io.images import decode_stored, read_header, read_image


class Preview(NamedTuple):
    """A picture, in colour only if it has any."""

    picture: Image
    edges: str
    """For a slice, what lies at its left, right, top and bottom edge, as in `RLAP`."""
    warnings: list[str]


def preview_of(image: Path, frame: int | None, window: Any) -> Preview:
    """Read a file or a folder. `frame` counts from 1, and `window` is as `data.window`."""
    settings = DataSettings(window=window)
    if image.is_dir():
        study, _ = with_folders_listed(Study("", "", (image,)))
        headers = {path: read_header(path) for path in study.images}
        frames = frames_in_order(study, settings, headers)
    else:
        headers = {image: read_header(image)}
        count = len(headers[image].planes)
        frames = [Frame(image, number if count > 1 else None) for number in range(count)]
    if frame is None and len(frames) > 1:
        raise MrgError(f"{image} holds {len(frames):,} frames. Choose one with --frame.")
    refuse_frame(image, len(frames), index := (frame or 1) - 1)
    path, number, chosen, _ = windowed(frames[index], settings, headers)
    if window != "file" and chosen is None:
        raise MrgError(f"That window does not apply to {image}. {WINDOW_RULE}")
    warnings: list[str] = []
    picture = read_image(path, colour=True, frame=number, window=chosen, warn=warnings.append)
    edges = decode_stored(path, frame=number).edges if headers[path].planes[number or 0] else ""
    return Preview(picture if is_colour(picture) else picture.convert("L"), edges, warnings)
