"""What a DICOM header says of its file: whether it shows the patient's anatomy, and in which view."""

import tomllib
from collections.abc import Iterator, Sequence
from enum import StrEnum
from importlib.resources import files
from typing import TYPE_CHECKING, NamedTuple

from mrg.core.data.view_names import (
    VOCABULARY,
    View,
    by_spelling,
    named_modifiers,
    named_side,
    view_name,
    words_of,
)
from mrg.core.io.dicom_attributes import frame_type, functional_group, is_image, storage_class

if TYPE_CHECKING:  # pydicom is slow to import.
    from pydicom import Dataset

_MARKS = tomllib.loads(files(__package__).joinpath("contents.toml").read_text(encoding="utf-8"))
_CODES = by_spelling(VOCABULARY["codes"])
_DESCRIPTIONS = ("SeriesDescription", "ProtocolName", "AcquisitionDeviceProcessingDescription")


class Content(StrEnum):
    """What a file holds. Each value is the reason that is given when such a file is passed over."""

    IMAGE = "an image"
    UNPROCESSED = "the unprocessed twin of a DICOM image"
    CAPTURE = "a secondary capture"
    LOCALIZER = "a scout or localizer"
    LIKELY_TEXT = "a scanned or captured page"
    TEXT = "a dose report or a page of text"
    DERIVED = "a segmentation or a dose map"
    NO_IMAGE = "a DICOM file without an image"


_READABLE = (Content.IMAGE, Content.UNPROCESSED, Content.CAPTURE, Content.LOCALIZER, Content.LIKELY_TEXT)
"""Of these, a study is read from the first that it has."""


class Description(NamedTuple):
    """What a DICOM file holds, and in which view."""

    content: Content = Content.IMAGE
    view: str = ""
    """As `view_name` gives it."""


def _phrase(value: object) -> str:
    return " ".join(words_of(str(value or "")))


def _mentions(description: str, marks: str) -> bool:
    return any(f" {mark} " in f" {description} " for mark in _MARKS[marks])


def _is_localizer(header: "Dataset", types: set[str], description: str) -> bool:
    frames = range(len(header.get("PerFrameFunctionalGroupsSequence") or [None]))
    if types.intersection(_MARKS["localizer_types"]) or all("LOCALIZER" in frame_type(header, n) for n in frames):
        return True
    # MR has no type for a localizer. A radiograph that is called a scout is a film like any other.
    modality = _phrase(header.get("Modality"))
    if modality not in _MARKS["sliced_modalities"] or (modality == "ct" and "axial" in types):
        return False
    return _mentions(description, "localizer_series") or description.split(" ")[0] in _MARKS["localizer_series_starts"]


def _content(header: "Dataset") -> Content:
    storage, modality = storage_class(header), _phrase(header.get("Modality"))
    if not is_image(header):
        return Content.NO_IMAGE
    if modality in _MARKS["derived_modalities"]:
        return Content.DERIVED
    stated = header.get("ImageType") or []
    types = set(map(_phrase, [stated] if isinstance(stated, str) else stated))
    description = _phrase(header.get("SeriesDescription"))
    if modality == "doc" or types.intersection(_MARKS["text_types"]) or _mentions(description, "text_series"):
        return Content.TEXT
    if _is_localizer(header, types, description):
        return Content.LOCALIZER
    # Some scanners store their pages as CT or MR images, which then lie nowhere in the patient.
    placed = header.get("ImageOrientationPatient") or functional_group(header, 0, "PlaneOrientationSequence")
    unplaced = modality in ("ct", "mr") and {"derived", "secondary"} <= types and not placed
    if not ("Secondary Capture" in storage or types.intersection(_MARKS["capture_types"]) or unplaced):
        return (
            Content.UNPROCESSED if _phrase(header.get("PresentationIntentType")) == "for processing" else Content.IMAGE
        )
    is_page = header.get("ConversionType") == "SD" or _mentions(description, "likely_text_series")
    return Content.LIKELY_TEXT if is_page else Content.CAPTURE


def _coded(holder: "Dataset", keyword: str) -> Iterator[str]:
    """Yield the name of each code in a sequence, or its meaning as written if the code is not known."""
    for code in holder.get(keyword) or ():
        yield _CODES.get(str(code.get("CodeValue")).strip()) or str(code.get("CodeMeaning") or "")


def _side_attributes(header: "Dataset") -> Iterator[str]:
    """Yield each attribute that may state the side, those of the image before those of its series."""
    anatomy = functional_group(header, 0, "FrameAnatomySequence")
    yield str(header.get("ImageLaterality") or "")
    for holder in filter(None, (anatomy, header)):
        yield str(holder.get("FrameLaterality") or "")
        for part in ("AnatomicRegion", "PrimaryAnatomicStructure"):
            for item in holder.get(f"{part}Sequence") or ():
                yield from _coded(item, f"{part}ModifierSequence")
            yield from _coded(holder, f"{part}Sequence")
    yield str(header.get("Laterality") or "")


def stated_side(header: "Dataset", named: str = "") -> str:
    """Return `left`, `right` or "": as the attributes state, else as `named` with the view, else as described."""
    for text in (
        *_side_attributes(header),
        named,
        *(str(header.get(key) or "") for key in ("BodyPartExamined", *_DESCRIPTIONS)),
    ):
        if _phrase(text) in ("b", "both", "bilateral"):
            return ""
        if side := named_side(text):
            return side
    return ""


def _mammogram_view(header: "Dataset", stated: Sequence[View]) -> View:
    descriptions = [words_of(str(header.get(key) or "")) for key in _DESCRIPTIONS]
    described = [View.parse(view_name(text)) for words in descriptions for text in (" ".join(words), *words)]
    known = [view for view in (*stated, *described) if view.is_mammographic]
    view = next(iter([*known, *stated]), View(""))
    codes = header.get("ViewCodeSequence") or ()
    modifiers = [view.modifier, *(name for code in codes for name in _coded(code, "ViewModifierCodeSequence"))]
    side = stated_side(header, next((named.side for named in known if named.side), ""))
    return View(view.projection, side, named_modifiers(" ".join(modifiers)) if known else "")


def _view(header: "Dataset") -> str:
    names = map(view_name, (str(header.get("ViewPosition") or ""), *_coded(header, "ViewCodeSequence")))
    stated = sorted(map(View.parse, filter(None, names)), key=lambda view: view.is_unknown)
    view, modality = next(iter(stated), View("")), _phrase(header.get("Modality"))
    part = words_of(" ".join([str(header.get("BodyPartExamined") or ""), *_coded(header, "AnatomicRegionSequence")]))
    if modality == "mg" or "Mammography" in storage_class(header) or "Breast" in storage_class(header):
        return _mammogram_view(header, stated).name
    if not view.is_unknown and set(part).intersection(VOCABULARY["paired"]):
        return View(
            "lateral" if view.projection in ("ml", "lm") else view.projection, stated_side(header, view.side)
        ).name
    # Such as a film that was scanned. Chest films often state a side too, which means nothing.
    return _mammogram_view(header, stated).name if view.is_mammographic else view.name


def describe_file(header: "Dataset") -> Description:
    """Tell what a DICOM file holds, and its view. A damaged image counts as an image, so that reading it says so."""
    return Description(_content(header), _view(header))


def reasons_to_pass_over(study: Sequence[Description]) -> list[str | None]:
    """Return why each file of one study is not to be read, or None for those that are.

    Captures are read if there is no acquired image, or if they alone have their view; localizers if there is neither.
    """
    contents = {file.content for file in study}
    best = next((content for content in _READABLE if content in contents), None)
    views = {"", *(file.view for file in study if file.content == best)}
    return [
        None if content == best or (content == Content.CAPTURE and view not in views) else content.value
        for content, view in study
    ]
