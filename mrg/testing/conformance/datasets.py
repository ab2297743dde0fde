"""The checks of a data set plugin."""

from collections import Counter
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

from mrg.core.contracts.dataset import Data, Dataset
from mrg.core.contracts.study import State, Study
from mrg.core.errors import MrgError
from mrg.core.io.cells import SPLITS
from mrg.testing.conformance.checks import Checks, Fault, Incomplete, require, trying

_FOREIGN = {
    "notes.txt": b"Nothing to see.\n",
    "prices.csv": b"fruit,price\napple,3\n",
    "settings.json": b'{"colour": "blue"}',
    "noise.bin": bytes(range(255, -1, -1)),
}


def _faults(study: Study) -> Iterator[str]:
    for name in ("id", "patient"):
        if not (isinstance(value := getattr(study, name), str) and value):
            yield f"its {name} is {value!r}. It must be text, and not blank. Without patients, repeat the study's id"
    for name in ("report", "findings", "impression", "indication"):
        if not isinstance(value := getattr(study, name), str):
            yield f"its {name} is {value!r}. It must be text, and '' where there is none"
    if not all(isinstance(image, Path) and image.is_absolute() for image in study.images):
        yield f"its images are {study.images!r}. They must be absolute Paths: join them to the path that was read"
    if study.views and len(study.views) != len(study.images):
        yield f"it has {len(study.views)} views for {len(study.images)} images. Give one for each, or none"
    if study.split not in (None, *SPLITS):
        yield f"its split is {study.split!r}. It must be {', '.join(SPLITS)} or None"
    if not isinstance(study.time, date | int | float | None):
        yield f"its time is {study.time!r}. It must be a date, a datetime, a number or None, or it orders nothing"
    if not all(isinstance(state, State) for state in study.labels.values()):
        yield f"its labels are {study.labels!r}. Each must be a `State`"


class DatasetChecks(Checks):
    """The checks of a data set plugin, on the user's sample of its layout."""

    contracts = (Dataset,)

    def _sample(self) -> Path:
        if self.data is None:
            raise Incomplete("It needs a sample of its layout. Give --data PATH.")
        if not self.data.exists():
            raise MrgError(f"The sample {self.data} does not exist.")
        return self.data

    def _read(self, dataset: Dataset) -> Data:
        data = dataset.read(self._sample())
        require(isinstance(data, Data), f"`read` gives a {type(data).__name__}. It must give a Data.")
        require(
            isinstance(data.studies, list) and all(isinstance(study, Study) for study in data.studies),
            "`Data.studies` must be a list of Study.",
        )
        return data

    def foreign(self) -> None:
        """Check that it recognises no unrelated file or folder."""
        cls, advice = self.cls, "Every path that a user gives is shown to every layout, so it must know its own."
        with TemporaryDirectory() as scratch:
            (empty := Path(scratch, "empty")).mkdir()
            (other := Path(scratch, "other")).mkdir()
            for name, content in _FOREIGN.items():
                (other / name).write_bytes(content)
            paths = {"an empty folder": empty, "a folder of unrelated files": other}
            for what, path in (paths | {f"an unrelated {name}": other / name for name in _FOREIGN}).items():
                with trying(f"Asked whether it recognises {what}", advice):
                    require(not cls.recognises(path), f"It recognises {what}. {advice}")

    def recognises(self) -> None:
        """Check that it recognises the sample."""
        require(
            self.cls.recognises(self._sample()),
            f"It does not recognise {self.data}, so users would have to name it with --layout. Is that its layout?",
        )

    def studies(self) -> None:
        """Check that it reads well-formed studies with distinct ids."""
        data = self._read(self.cls(**self.options))
        said = "".join(f" {problem.message}" for problem in data.problems[:1])
        require(data.studies, f"It reads no study from {self.data}.{said}")
        for study in data.studies:
            if fault := next(_faults(study), None):
                raise Fault(f"The study {study.id!r}: {fault}.")
        ((commonest, count),) = Counter(study.id for study in data.studies).most_common(1)
        require(count == 1, f"{count} studies have the id '{commonest}'. Join a study's images into one Study.")

    def repeatable(self) -> None:
        """Check that every reading gives the same studies in the same order."""
        dataset = self.cls(**self.options)
        first = list(self._read(dataset).studies)
        for again in (dataset, self.cls(**self.options)):
            require(
                self._read(again).studies == first,
                "A second reading gives other studies, or another order. The split and a resumed build depend on "
                "them, so sort the files, draw no random numbers, and keep nothing between readings.",
            )
