"""The manifest column that carries a cohort's name through `mrg data import`."""

import re
from collections.abc import Collection

COHORT = "mrg_cohort"
"""Not `cohort`, which users' tables have in other senses."""
_CELL = re.compile(r"(?P<name>.*) \[(?P<studies>\d{1,12})(, verbatim)?\]", re.DOTALL)


def cohort_cell(name: str, studies: int, verbatim: bool) -> str:
    """Write a cohort's name with its number of studies, which shows later whether rows were removed or added."""
    return name and f"{name} [{studies}{', verbatim' * verbatim}]"


def says_verbatim(cell: str) -> bool:
    """Tell whether a cell was written for a study that is `Study.verbatim`."""
    return cell.endswith(", verbatim]")


def cohort_name(cells: Collection[str], studies: int) -> str:
    """Name the cohort of a manifest that has so many studies, from the distinct cells of its column."""
    found = {(match["name"], int(match["studies"])) if (match := _CELL.fullmatch(c)) else (c, None) for c in cells}
    name = " and ".join(sorted({name for name, _ in found}))
    sizes = [size for _, size in found if size is not None]
    return f"{name}; edited from {sum(sizes):,} to {studies:,} studies" if sizes and sum(sizes) != studies else name
