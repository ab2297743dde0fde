"""Names of views, and which of a study's images a model reads."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Literal

from mrg.core.contracts.study import Study
from mrg.core.io.cells import is_missing, plain

_FRONTAL = {
    "pa",
    "ap",
    "frontal",
    "posteroanterior",
    "anteroposterior",
    "posterioranterior",
    "anteriorposterior",
    "正位",
}
_LATERAL = {"l", "ll", "rl", "lat", "lateral", "侧位"}
_POSTURES = {"supine", "erect", "recumbent", "semi", "upright", "standing", "sitting", "portable"}
_QUALIFIERS = _POSTURES | {"left", "right", "chest", "view"}
_WORD = re.compile(r"[^\W_]+")


@lru_cache(maxsize=256)
def view_name(text: str) -> str:
    """`frontal`, `lateral`, any other view in lower case, or "" if unknown."""
    name = " ".join(plain(text).lower().split()).strip(" .,;:?'\"。、")
    if is_missing(name) or name == "unknown":
        return ""
    words = [word for word in _WORD.findall(name) if word not in _QUALIFIERS]
    projection = "".join(words)  # "P.A." and "postero-anterior" are one word each.
    return "frontal" if projection in _FRONTAL else "lateral" if projection in _LATERAL else name


@lru_cache(maxsize=256)
def is_unknown(view: str) -> bool:
    """Tell whether a view's name is blank, or gives a posture alone, such as `erect`."""
    return _POSTURES.issuperset(_WORD.findall(view))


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

    def take(fits: Callable[[str], bool]) -> Path | None:
        return next((left.pop(index)[0] for index, (_, view) in enumerate(left) if fits(view)), None)

    slots = [take(view_name(view).__eq__) for view in views]
    return tuple(slot or take(is_unknown) for slot in slots)
