"""Decoding and hashing the images of studies once, and remembering the results from run to run."""

import hashlib
import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from mrg.core import limits
from mrg.core.contracts.study import Study
from mrg.core.cpus import usable_cpus
from mrg.core.data.description import Content, Description
from mrg.core.data.dicom_header import read_description
from mrg.core.data.near_duplicates import signature
from mrg.core.data.selection import Frame, localizer_frames, select_frames, windowed
from mrg.core.data.settings import DataSettings
from mrg.core.data.views import side_warning
from mrg.core.errors import MrgError
from mrg.core.files import cache_folder
from mrg.core.io.grey import is_blank, is_colour
from mrg.core.io.image_header import ImageHeader
from mrg.core.io.images import REVISED, blank, decode_image, image_digest, read_header, unreadable
from mrg.core.registry.events import Events
from mrg.core.text import counted

if TYPE_CHECKING:  # It imports torch, which checking data does not need.
    from mrg.core.distributed import DistributedContext

# Count this up when the reader comes to see pictures differently, or to refuse more of them.
_FILE = "checked-images-7.sqlite"
_BATCH = 512
_MOST_THREADS = 32
_DOUBTFUL = (Content.LOCALIZER, Content.LIKELY_TEXT, Content.TEXT)

_Frames = tuple[Frame, ...]
"""Frames of one file."""
_Map = Callable[[str, Callable[[_Frames], Any], list[_Frames]], Sequence[Any]]
"""Runs a named task's function on each item. A result that is a string is an error's message."""


class Inspection(NamedTuple):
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

    def digests(self, study: Study) -> dict[Path, list[str]]:
        """Return each of the study's files with its digest, or with none if it was not decoded."""
        known = {frame.path: [found.digest] for frame, found in self.inspected.items()}
        return {path: known.get(path, []) for path in study.images}

    @property
    def read(self) -> list[Inspection]:
        return [self.inspected[frame] for frame in self.slots if frame and frame in self.inspected]


def _inspect(frames: _Frames, least_side: int | None = None) -> list[Inspection]:
    found, digest = [], image_digest(frames[0].path)
    content = (read_description(frames[0].path) or Description()).content
    doubt = f"What was read is {content}, not a diagnostic image." if content in _DOUBTFUL else ""
    for path, number, window in frames:
        warnings: list[str] = []
        image = decode_image(path, least_side, frame=number, window=window, warn=warnings.append)
        if least_side and image.mode != "L":  # Small coloured marks fade at a reduced size.
            image = decode_image(path, frame=number, window=window)
        grey = image.convert("L")
        pixels = None if is_blank(grey) else hashlib.sha256(repr(grey.size).encode() + grey.tobytes()).hexdigest()
        found.append(
            Inspection(
                digest, pixels, is_colour(image), " ".join(warnings), signature(grey), REVISED in image.info, doubt
            )
        )
    return found


def _header(frames: _Frames) -> ImageHeader:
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


def _by_file(frames: Sequence[Frame | None]) -> list[_Frames]:
    files: dict[Path, list[Frame]] = defaultdict(list)
    for frame in filter(None, frames):
        files[frame.path].append(frame)
    return list(map(tuple, files.values()))


def _examine(
    studies: Sequence[Study], settings: DataSettings, run: _Map, inspect: Callable[[_Frames], list[Inspection]]
) -> list[StudyImages]:
    headers: dict[Path, Any] = {}
    needs_headers = settings.max_images is not None or settings.window != "file"
    if needs_headers:
        paths = list(dict.fromkeys(path for study in studies for path in study.images))
        for path, row in zip(paths, run("Reading headers", _header, [(Frame(path),) for path in paths]), strict=True):
            headers[path] = row if isinstance(row, str) else ImageHeader.from_row(row)

    plans: list[tuple[list[Frame | None], list[_Frames], list[str]]] = []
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
        blanks = [frame for frame, found in inspected.items() if found.pixels is None]
        if not settings.max_images or len(blanks) == len(inspected):  # A series may well have some empty slices.
            errors += [str(blank(frame.path, frame.window)) for frame in blanks]
        read = list(filter(None, slots))
        total = sum(len(headers[p].planes) for p in study.images) if settings.max_images and read else len(study.images)
        unwindowed = 0 if settings.window == "file" else sum(frame.window is None for frame in read)
        mismatch = _mismatch(study, headers) if settings.max_images and read else None
        passed = sum(len(localizer_frames(headers[p])) for p in study.images) if settings.max_images and read else 0
        unread, sides = total - passed - len(read), side_warning(study, settings.views)
        localizers = f"Passed over {counted(passed, 'frame')} ({Content.LOCALIZER})." if passed else None
        examined.append(
            StudyImages(slots, inspected, list(dict.fromkeys(errors)), unread, unwindowed, mismatch, sides, localizers)
        )
    return examined


def examine_images(
    studies: Sequence[Study], settings: DataSettings, events: Events, distributed: "DistributedContext | None" = None
) -> list[StudyImages]:
    """Choose and check each study's images. Only what has changed since the last check is read."""

    def run(task: str, function: Callable[[_Frames], Any], items: list[_Frames]) -> Sequence[Any]:
        work = partial(_map_remembered, task, function, events)
        return distributed.map(work, items) if distributed else work(items)

    return _examine(studies, settings, run, _inspect)


def examine_given(studies: Sequence[Study], settings: DataSettings) -> list[StudyImages]:
    """Choose and check the images of a few studies, and leave no trace of them on disk. Errors are raised."""
    examined = _examine(
        studies, settings, lambda _, function, items: list(map(function, items)), partial(_inspect, least_side=64)
    )
    if errors := [error for each in examined for error in each.errors]:
        raise MrgError(errors[0])
    return examined


def _map_remembered(
    task: str, function: Callable[[_Frames], Any], events: Events, items: Sequence[_Frames]
) -> list[Any]:
    """Return the function's result for each item, as JSON's types if it was remembered, or else its error's message."""

    def attempt(frames: _Frames) -> Any:
        try:
            return function(frames)
        except MrgError as error:
            return str(error)

    results: dict[_Frames, Any] = {}
    new: list[tuple[_Frames, bytes]] = []
    with closing(_Remembered(events)) as remembered:
        with events.task("Finding images", len(items)) as advance:
            for start in range(0, len(items), _BATCH):
                keys = {}
                for frames in items[start : start + _BATCH]:
                    try:
                        keys[frames] = _key(task, frames)
                    except (OSError, ValueError) as error:
                        results[frames] = str(unreadable(frames[0].path, error))
                known = remembered.find(list(keys.values()))
                results |= {frames: known[key] for frames, key in keys.items() if key in known}
                new += [(frames, key) for frames, key in keys.items() if key not in known]
                advance(min(_BATCH, len(items) - start))
        # Decoders and hashes release the interpreter's lock, so threads fill the cores.
        threads = min(_MOST_THREADS, usable_cpus())
        with events.task(task, len(new)) as advance, ThreadPoolExecutor(threads) as pool:
            # In batches, so that an interrupted check stops soon and keeps what it has done.
            for start in range(0, len(new), _BATCH):
                batch = dict(new[start : start + _BATCH])
                for frames, result in zip(batch, pool.map(attempt, batch), strict=True):
                    results[frames] = result
                    advance(1)
                remembered.add(
                    {key: results[each] for each, key in batch.items() if not isinstance(results[each], str)}
                )
    return [results[frames] for frames in items]


def remembered_result(key: bytes, compute: Callable[[], Any], events: Events) -> Any:
    """Return what was computed under this key before, as JSON's types, or else compute it now."""
    with closing(_Remembered(events)) as remembered:
        if key not in (known := remembered.find([key])):
            known[key] = compute()
            remembered.add(known)
        return known[key]


def _key(task: str, frames: _Frames) -> bytes:
    """Hash a file's path, size and times, and what is asked of it. The path itself may name a patient."""
    path = frames[0].path
    status = path.stat()
    facts = (str(path.absolute()), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return hashlib.sha256(ascii((facts, task, [frame[1:] for frame in frames])).encode()).digest()


class _Remembered:
    """The database of readable images. If it cannot be used, that costs time only, so the check warns and goes on."""

    def __init__(self, events: Events) -> None:
        self._events, self._path = events, cache_folder() / _FILE
        self._database: sqlite3.Connection | None = None
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.touch(0o600)
            self._database = sqlite3.connect(self._path, timeout=30)
            self._database.execute("CREATE TABLE IF NOT EXISTS good (key BLOB PRIMARY KEY, result TEXT) WITHOUT ROWID")
        except (OSError, sqlite3.Error) as error:
            self._give_up(error)

    def find(self, keys: list[bytes]) -> dict[bytes, Any]:
        query = f"SELECT key, result FROM good WHERE key IN ({', '.join('?' * len(keys))})"
        try:
            rows = self._database.execute(query, keys).fetchall() if self._database else []
            return {key: json.loads(result) for key, result in rows}
        except (sqlite3.Error, ValueError) as error:
            self._give_up(error)
            return {}

    def add(self, results: Mapping[bytes, Any]) -> None:
        rows = [(key, json.dumps(result)) for key, result in results.items()]
        try:
            if self._database:
                with self._database:
                    self._database.executemany("INSERT OR REPLACE INTO good VALUES (?, ?)", rows)
        except sqlite3.Error as error:
            self._give_up(error)

    def _give_up(self, error: Exception) -> None:
        self._events.warn(f"Checked images are not remembered: {self._path}: {error}. Delete it, or set MRG_CACHE.")
        self.close()

    def close(self) -> None:
        if self._database:
            self._database.close()
        self._database = None
