"""Names of views, and which of a study's images a model reads."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Literal

from mrg.core.contracts.study import Study
from mrg.core.io.cells import is_missing

_FRONTAL = {"pa", "ap", "frontal", "posteroanterior", "anteroposterior", "postero-anterior", "antero-posterior", "正位"}
_LATERAL = {"l", "ll", "rl", "lat", "lateral", "侧位"}
_POSTURES = {"supine", "erect", "semi", "semi-erect", "upright", "portable", "left", "right", "chest", "view"}


@lru_cache(maxsize=256)
def view_name(text: str) -> str:
    """`frontal`, `lateral`, any other view in lower case, or "" if unknown."""
    name = " ".join(text.lower().split())
    if is_missing(name) or name == "unknown":
        return ""
    projection = " ".join(word for word in name.replace("_", " ").split() if word not in _POSTURES)
    return "frontal" if projection in _FRONTAL else "lateral" if projection in _LATERAL else name


def views_of(study: Study) -> tuple[str, ...]:
    """One view for each image."""
    return study.views or ("",) * len(study.images)


def view_rank(view: str) -> int:
    return {"frontal": 0, "lateral": 1}.get(view, 2)


def arrange(study: Study, views: Literal["all"] | Sequence[str]) -> tuple[Path | None, ...]:
    """Every image, frontal then lateral first; or a slot for each named view, which unknown views may fill."""
    left = list(zip(study.images, views_of(study), strict=True))
    if views == "all":
        return tuple(image for image, _ in sorted(left, key=lambda pair: view_rank(pair[1])))

    def take(wanted: str) -> Path | None:
        return next((left.pop(index)[0] for index, (_, view) in enumerate(left) if view == wanted), None)

    slots = [take(view_name(view)) for view in views]
    return tuple(slot or take("") for slot in slots)
