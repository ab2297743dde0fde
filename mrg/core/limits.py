"""Sizes past which input is refused or cut. Each lies well above real use."""

from collections.abc import Mapping, Sequence

from mrg.core.errors import MrgError

PIXELS = 80_000_000
"""In one image. A large mammogram has 30 million."""

VOXELS = 1_000_000_000
"""In one NIfTI file, which is unpacked whole. A CT study with 3,000 thin slices has 790 million."""

IMAGES = 20_000
"""Images and frames in one study. A CT study with thin slices has 3,000."""

REPORT_CHARACTERS = 20_000
"""In one report or indication. A long CT report has 5,000."""

PACS_BYTES = 4_000_000_000
"""In one study with its priors, as `mrg generate` fetches them. A CT study with thin slices has 1.5 GB."""

TEXT_TOKENS = 1024
"""That a model reads of one text; the rest is cut, and counted. Attention's memory grows with the square of this."""

TEXT_BYTES = 1_000_000_000
"""In one text file or table, once unpacked. A manifest of 228,000 studies takes about a fifth of that."""

WORKBOOK_BYTES = 500_000_000
"""In one xlsx file, once unpacked."""


def refuse_overlong(indication: str, prior_reports: Sequence[str], columns: Mapping[str, str]) -> None:
    """Refuse the texts of one study if any passes `REPORT_CHARACTERS`."""
    priors = ((f"report of prior-{number}", text) for number, text in enumerate(prior_reports, 1))
    for name, text in (("indication", indication), *priors, *columns.items()):
        if len(text) > REPORT_CHARACTERS:
            raise MrgError(f"The {name} has {len(text):,} characters; the limit is {REPORT_CHARACTERS:,}.")
