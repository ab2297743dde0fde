"""A data set: a path in, studies out. mrg supplies the split, the choice of views and the data check."""

from datetime import date
from pathlib import Path

from mrg.sdk import Data, Dataset, MrgError, Problem, Study, read_text, view_name

_STUDIES = "patients/*/????-??-??"


class PinnedDataset(Dataset):
    """A folder for each patient, with a folder for each study.

    patients/PATIENT/YYYY-MM-DD/ holds a study's report.txt, and its images, each named after its view.
    A file called SYNTHETIC beside patients/ marks invented data.

    images: the pattern of the images' file names.
    """

    def __init__(self, *, images: str = "*.png") -> None:
        self.images = images

    @classmethod
    def recognises(cls, path: Path) -> bool:
        """mrg asks every data set plugin about every path, so this must be quick and particular."""
        return any(path.glob(_STUDIES))

    def read(self, path: Path) -> Data:
        if not self.recognises(path):
            raise MrgError(f"{path} has no folder patients/PATIENT/YYYY-MM-DD. Give --data the folder above patients.")
        data = Data([], synthetic=(path / "SYNTHETIC").is_file())
        for folder in sorted(path.glob(_STUDIES)):
            try:
                day = date.fromisoformat(folder.name)
            except ValueError:
                # Noted rather than raised, so that `mrg data check` can show every fault at once.
                data.problems.append(Problem(f"'{folder.name}' is not a date.", _id(folder), str(folder)))
            else:
                data.studies.append(self._study(folder, day))
        return data

    def _study(self, folder: Path, day: date) -> Study:
        images, report = tuple(sorted(folder.glob(self.images))), folder / "report.txt"
        return Study(
            id=_id(folder),
            patient=folder.parent.name,
            time=day,
            images=images,
            views=tuple(view_name(image.stem) for image in images),
            # A study that is still to be drafted has no report.
            report=read_text(report).strip() if report.is_file() else "",
            origin=str(folder),
        )


def _id(folder: Path) -> str:
    return f"{folder.parent.name}-{folder.name}"
