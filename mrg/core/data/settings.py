"""The `data` section of a recipe."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from mrg.core.io.grey import Window
from mrg.core.io.text import codec_name

WINDOWS = {
    "lung": Window(-600, 1500),
    "soft-tissue": Window(40, 400),
    "bone": Window(400, 1800),
    "brain": Window(40, 80),
}
"""In Hounsfield units."""

IMAGE_KEYS = ("views", "max_images", "window", "orientation")
"""The keys that say which pixels a model reads."""


class WindowSettings(BaseModel):
    """A window of grey values, given by its centre and width."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    centre: float
    """The value shown as mid-grey, after a DICOM file's rescale."""
    width: Annotated[float, Field(gt=1)]
    """The range of values from black to white."""


class FoldSettings(BaseModel):
    """One fold of a cross-validation."""

    model_config = ConfigDict(extra="forbid", strict=True)

    number: Annotated[int, Field(ge=1)]
    """The fold that is held out, counted from 1."""
    of: Annotated[int, Field(ge=2)]
    """The number of folds."""

    @model_validator(mode="after")
    def _exists(self) -> "FoldSettings":
        if self.number > self.of:
            raise ValueError(f"there is no fold {self.number} of {self.of}")
        return self


class DataSettings(BaseModel):
    """How data is read, which of it is used, and how it is split."""

    model_config = ConfigDict(extra="forbid", strict=True)

    layout: str | None = None
    """A dataset plugin. By default the path is recognised by itself."""
    options: dict[str, Any] = {}
    """The options of that plugin."""
    columns: dict[str, str] = {}
    """A manifest's column names, and what the user's file calls them."""
    encoding: Annotated[str, AfterValidator(codec_name)] | None = None
    """The encoding of the data's text files, such as `cp1251`. By default each file's is detected."""
    target: Literal["auto", "findings", "impression", "both"] = "auto"
    """The text to write, where the data has sections."""
    split_reports: bool | Annotated[str, Field(min_length=1)] = True
    """Split a manifest's whole reports, and keep only the target: at their headings, or with the splitter so named."""
    views: Literal["all"] | Annotated[list[str], Field(min_length=1)] = "all"
    """The views to read, one image of each."""
    max_images: Annotated[int, Field(ge=1, le=1024)] | None = None
    """With `views: all`, the most images to read of a study. Volumes, series and multi-frame files are sampled."""
    window: Literal["file", "lung", "soft-tissue", "bone", "brain"] | WindowSettings = "file"
    """Each file's own window, a preset for CT, or `{centre: C, width: W}` for any grey DICOM, NIfTI or deep image."""
    orientation: Literal["patient", "stored"] = "patient"
    """Turn and order DICOM slices by the patient's axes, as NIfTI's always are, or leave them as they are stored."""
    split_seed: int = 0
    """Apart from the run's seed, so that runs with different seeds share their test studies."""
    fold: FoldSettings | None = None
    """Test on one fold of the training and validation patients, in place of the test split."""
    skip_bad: bool = False
    """Leave out studies with errors, rather than stop."""

    @property
    def window_values(self) -> Window | None:
        """The window as numbers, or None where each file's own is used."""
        if isinstance(self.window, str):
            return WINDOWS.get(self.window)
        return Window(self.window.centre, self.window.width)
