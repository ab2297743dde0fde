"""R2Gen's two published cohorts (Chen et al., EMNLP 2020), which are told by the sizes of their splits."""

from collections import Counter
from collections.abc import Iterable

from mrg.sdk import Study

Sizes = tuple[int, ...]
"""The numbers of training, validation and test studies."""

MIMIC, MIMIC_SIZES = "MIMIC-CXR, R2Gen's cohort", (270_790, 2_130, 3_858)
OPEN_I, OPEN_I_SIZES = "Open-I, R2Gen's cohort", (2_069, 296, 590)


def split_sizes(studies: Iterable[Study]) -> Sizes:
    """Count the training, validation and test studies."""
    counts = Counter(study.split for study in studies)
    return counts["train"], counts["val"], counts["test"]


def shown_sizes(sizes: Sizes) -> str:
    """Write sizes as papers do: 2,069/296/590."""
    return "/".join(f"{size:,}" for size in sizes)
