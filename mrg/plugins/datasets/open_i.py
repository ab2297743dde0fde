"""Open-I (IU X-Ray) as the National Library of Medicine distributes it."""

from collections.abc import Iterable
from pathlib import Path
from xml.etree import ElementTree

from mrg.plugins.datasets.records import beside, is_or_holds
from mrg.sdk import Archive, Data, Dataset, Download, Excluded, MrgError, Problem, Study

_ADDRESS = "https://openi.nlm.nih.gov/imgs/collections"
_REPORTS, _IMAGES = "NLMCXR_reports.tgz", "NLMCXR_png.tgz"
# What the common unpacking tools make of the reports' archive.
_REPORT_FOLDERS = ("ecgen-radiology", "NLMCXR_reports/ecgen-radiology", "NLMCXR_reports")
_IMAGE_FOLDERS = ("NLMCXR_png/NLMCXR_png", "NLMCXR_png")


def study_id(image_names: Iterable[str]) -> str:
    """Make R2Gen's id for the study with these images, so that its split and published drafts fit every layout."""
    return min(image_names).rsplit("-", 1)[0]


class OpenI(Dataset):
    """Open-I from NLMCXR_reports.tgz and NLMCXR_png.tgz, each packed or unpacked, in one folder.

    A packed archive is unpacked into the cache, once. Studies get R2Gen's ids. There are no patients, dates,
    views or split.

    keep_without_images: keep the 104 reports that list no image, for work on text alone.
    """

    writes_drafts = False
    download = Download(
        terms="Open-I, the Indiana University chest X-ray collection (Demner-Fushman et al., 2016), from the US "
        "National Library of Medicine.\nLicence: CC BY-NC-ND 4.0, https://creativecommons.org/licenses/by-nc-nd/4.0/"
        "\nGive credit, make no commercial use, and distribute no changed copies.",
        archives=(
            Archive(f"{_ADDRESS}/{_REPORTS}", holds={"*.xml": 3955}, folder="ecgen-radiology"),
            Archive(f"{_ADDRESS}/{_IMAGES}", holds={"*.png": 7470}, folder="NLMCXR_png"),
        ),
    )

    def __init__(self, *, keep_without_images: bool = False) -> None:
        self._keep_without_images = keep_without_images

    @classmethod
    def recognises(cls, path: Path) -> bool:
        return is_or_holds(path, _REPORTS, *_REPORT_FOLDERS)

    def read(self, path: Path) -> Data:
        reports = self._folder(path, _REPORT_FOLDERS, _REPORTS) or path
        files = sorted(reports.glob("*.[xX][mM][lL]"), key=lambda file: (len(file.name), file.name))
        if not files:
            raise MrgError(f"{path} holds no XML reports. It needs {_REPORTS}, packed or unpacked.")
        images = self._images(path)
        data = Data([])
        for file in files:
            try:
                study = _study(file, images)
            except (ElementTree.ParseError, LookupError, ValueError) as error:
                data.excluded.append(Excluded(file.stem, "unreadable report"))
                data.problems.append(Problem(f"Not an Open-I report: {error}.", file.stem, file.name))
                continue
            if study.images or self._keep_without_images:
                data.studies.append(study)
            else:
                data.excluded.append(Excluded(study.id, "the report lists no images"))
        return data

    def _images(self, path: Path) -> Path:
        # The images' archive has no top folder, so `tar x` leaves them beside it.
        if not beside(path, "NLMCXR_png").is_dir() and any(beside(path, "").glob("CXR*.png")):
            return beside(path, "")
        return self._folder(path, _IMAGE_FOLDERS, _IMAGES) or beside(path, "NLMCXR_png")

    def _folder(self, path: Path, folders: Iterable[str], archive: str) -> Path | None:
        for name in folders:
            if beside(path, name).is_dir():
                return beside(path, name)
        return self.unpacked(beside(path, archive)) if beside(path, archive).is_file() else None


def _study(file: Path, images: Path) -> Study:
    report = ElementTree.parse(file).getroot()
    uid = report.find("uId")
    if uid is None or not uid.get("id"):
        raise ValueError("it has no uId")
    sections = {part.get("Label"): "".join(part.itertext()).strip() for part in report.iter("AbstractText")}
    image_names = [name for image in report.iter("parentImage") if (name := image.get("id"))]
    key = study_id(image_names) if image_names else uid.attrib["id"]
    return Study(
        id=key,
        patient=key,
        images=tuple(images / f"{name}.png" for name in image_names),
        findings=sections.get("FINDINGS", ""),
        impression=sections.get("IMPRESSION", ""),
        indication=sections.get("INDICATION", ""),
        origin=file.name,
    )
