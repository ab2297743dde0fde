"""What the header of one DICOM file says about its study."""

import warnings
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

import pydicom
from pydicom.valuerep import DA, TM

from mrg.sdk import view_name

_INDICATION_TAGS = (
    "AdditionalPatientHistory",
    "ReasonForStudy",
    "ReasonForTheRequestedProcedure",
    "AdmittingDiagnosesDescription",
)


@dataclass(frozen=True, slots=True)
class Tags:
    file: Path
    is_image: bool
    instance: str
    study: str
    patient: str
    day: str
    clock: str
    view: str
    indications: tuple[str, ...]
    order: tuple[int, int]
    raw: bool
    """The detector's unprocessed values, which are not meant to be looked at."""

    def time(self) -> datetime | date | None:
        """Raises ValueError if the tags are not a date and a time."""
        # Old equipment writes 2021.03.04 and 08:05:56.
        day, clock = DA(self.day.replace(".", "").replace("-", "")), TM(self.clock.replace(":", ""))
        if day is None:
            return None
        return date(day.year, day.month, day.day) if clock is None else datetime.combine(day, clock)


def read_tags(file: Path) -> Tags:
    with warnings.catch_warnings():
        # pydicom warns of every value that bends the standard. Those that matter here are checked by their users.
        warnings.filterwarnings("ignore", "Invalid value for VR|The value length")
        header = pydicom.dcmread(file, stop_before_pixels=True)
        holders = [header, *(header.get("RequestAttributesSequence") or ())]
        coded_views = [_text(code, "CodeMeaning") for code in header.get("ViewCodeSequence") or ()]
        patient, issuer = _text(header, "PatientID"), _text(header, "IssuerOfPatientID")
        return Tags(
            file=file,
            is_image="Rows" in header and "PhotometricInterpretation" in header,
            instance=_text(header, "SOPInstanceUID"),
            study=_text(header, "StudyInstanceUID"),
            # Two hospitals may give one number to different people.
            patient=f"{issuer}/{patient}" if issuer and patient else patient,
            day=_text(header, "StudyDate"),
            clock=_text(header, "StudyTime"),
            view=view_name(next(filter(None, [_text(header, "ViewPosition"), *coded_views]), "")),
            indications=tuple(text for tag in _INDICATION_TAGS for holder in holders if (text := _text(holder, tag))),
            order=(_number(header, "SeriesNumber"), _number(header, "InstanceNumber")),
            raw=_text(header, "PresentationIntentType") == "FOR PROCESSING",
        )


def _text(holder: pydicom.Dataset, keyword: str) -> str:
    value = holder.get(keyword)
    values = value if isinstance(value, pydicom.multival.MultiValue) else [value]
    return " ".join(word for part in values if part is not None for word in str(part).split())


def _number(holder: pydicom.Dataset, keyword: str) -> int:
    text = _text(holder, keyword)
    return int(text) if text.isdecimal() else 0
