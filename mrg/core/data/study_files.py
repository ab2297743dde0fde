"""Finding the images among the files and folders that are given as one study, each with its view."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from mrg.core import limits
from mrg.core.contracts.study import Study
from mrg.core.data.description import Content, Description, reasons_to_pass_over
from mrg.core.data.dicom_header import may_be_dicom, read_description
from mrg.core.data.rejections import withdrawn_files
from mrg.core.data.view_names import View, view_name
from mrg.core.data.views import views_of
from mrg.core.errors import MrgError
from mrg.core.io.images import holds_image
from mrg.core.text import counted


class NothingToReadError(MrgError):
    """Raised for a study of which every file is passed over."""


def _natural(path: Path) -> list[str | int]:
    """Return a sort key by which `2.png` comes before `10.png`."""
    return [int(part) if n % 2 else part for n, part in enumerate(re.split(r"([0-9]+)", path.as_posix()))]


def _files_in(path: Path) -> list[Path]:
    """Return a folder's files at any depth. A file has none."""
    try:
        if not path.is_dir():
            return []
    except OSError:  # The image's reader names the cause.
        return []
    files = list(islice(filter(Path.is_file, path.rglob("*")), limits.IMAGES + 1))
    if len(files) > limits.IMAGES:
        raise MrgError(f"{path} holds more than {limits.IMAGES:,} files. Name the folder of one study or series.")
    return sorted(files, key=_natural)


def _completed(named: str, stated: str) -> str:
    """Return the view that the user `named`, else the header's. A mammogram's takes its side from the header."""
    view, header = View.parse(view_name(named)), View.parse(stated)
    if view.is_mammographic and not view.side:
        return view._replace(side=header.side, modifier=view.modifier or header.modifier).name
    return view.name or stated


def needs_headers(study: Study) -> bool:
    """Tell whether a data set leaves open a view, or a mammogram's side, that a DICOM header may state."""
    views = (View.parse(name) for path, name in zip(study.images, views_of(study), strict=True) if may_be_dicom(path))
    return any(not view.name or (view.is_mammographic and not view.side) for view in views)


def with_images_found(study: Study, *, folders: bool = False) -> tuple[Study, Counter[str]]:
    """Keep the files that show the patient, with their views, and count the others by the reason to pass them over.

    With `folders`, each folder stands for its files. A file that cannot be read is kept, for its reader to name.
    """
    listed: dict[Path, str] = {}
    in_folders: set[Path] = set()
    for path, view in zip(study.images, views_of(study), strict=True):
        files = _files_in(path) if folders else []
        listed |= dict.fromkeys(files or [path], view)
        in_folders.update(files)
    reasons = withdrawn_files(list(listed))
    described = {path: header for path in listed if path not in reasons and (header := read_description(path))}
    described = {
        path: header._replace(view=_completed(listed[path], header.view)) for path, header in described.items()
    }
    reasons |= {
        path: why for path, why in zip(described, reasons_to_pass_over([*described.values()]), strict=True) if why
    }
    # A folder may hold anything, but a file that is named is meant as an image.
    reasons |= {
        path: Content.NO_IMAGE.value for path in in_folders.difference(described, reasons) if not holds_image(path)
    }
    passed_over = Counter(reasons.values())
    pairs = listed.items() if folders else zip(study.images, views_of(study), strict=True)
    kept = [
        (path, _completed(view, described.get(path, Description()).view)) for path, view in pairs if path not in reasons
    ]
    if listed and not kept:
        what = f"{study.images[0]}{' and the other files' * (len(study.images) > 1)}"
        raise NothingToReadError(f"There is no image to read in {what}. {passed_over_message(passed_over)}")
    views = tuple(view for _, view in kept)
    return replace(study, images=tuple(path for path, _ in kept), views=views if any(views) else ()), passed_over


def image_files(paths: Sequence[Path]) -> list[Path]:
    """Return the images among one study's files and folders, or else the paths as they are."""
    try:
        return list(with_images_found(Study("", "", tuple(paths)), folders=True)[0].images)
    except NothingToReadError:  # Drafting gives the reason.
        return list(paths)


def passed_over_message(reasons: Mapping[str, int]) -> str:
    """Word the counts of files that were passed over, by their reasons."""
    parts = (
        counted(count, "file") + (" without an image" if reason == Content.NO_IMAGE else f" ({reason})")
        for reason, count in sorted(reasons.items())
    )
    return f"Passed over {', '.join(parts)}."
