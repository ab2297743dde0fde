"""Which of a study's images fill the slots of a recipe's views, and in what order."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

from mrg.core.contracts.study import Study
from mrg.core.data.view_names import View, view_name

__all__ = ["arrange", "projection", "side_warning", "view_name", "view_order", "view_rank", "views_of"]

_Fit = Callable[[View, View], bool]
_FITS: tuple[_Fit, ...] = (
    lambda slot, view: view == slot,
    lambda slot, view: view._replace(side="") == slot,
    lambda slot, view: slot in (View(view.projection, view.side), View(view.projection)) and not view.is_unknown,
    lambda slot, view: view.is_unknown and view.side == slot.side != "",
    lambda slot, view: view.is_unknown and not (view.side and slot.side),
)
"""What may fill a slot, best first: its view; that of either side; a spot view or the like; an unknown view."""


def views_of(study: Study) -> tuple[str, ...]:
    """Return one view for each image, with "" where the study names none."""
    return study.views or ("",) * len(study.images)


def projection(view: str) -> str:
    """Return a view's name without its side and its modifiers."""
    return View.parse(view).projection


def view_rank(view: str) -> int:
    """Return 0 for a frontal view, 1 for a lateral one and 2 for any other."""
    return {"frontal": 0, "lateral": 1}.get(projection(view), 2)


def view_order(view: str) -> tuple[int, str]:
    """Return a sort key: frontal, lateral, then the rest. Views with a side have one order in every study."""
    return view_rank(view), view if View.parse(view).side else ""


def _filled(study: Study, views: Sequence[str]) -> list[tuple[View, Path | None, View]]:
    """Return each slot with its image and that image's view."""
    slots = [View.parse(view_name(view)) for view in views]
    waiting = list(zip(study.images, map(View.parse, views_of(study)), strict=True))
    # Slots that name no side are filled from one side as far as it goes: the side that has more of their views.
    wanted = {slot.projection for slot in slots}
    covered = Counter(side for side, name in {(view.side, view.projection) for _, view in waiting} if name in wanted)
    waiting.sort(key=lambda pair: (-covered[pair[1].side], pair[1].side) if pair[1].side else (1, ""))
    taken: dict[int, tuple[Path | None, View]] = {}
    for fits in _FITS:
        for number in sorted(range(len(slots)), key=lambda number: not slots[number].side):
            fitting = (index for index, (_, view) in enumerate(waiting) if fits(slots[number], view))
            if number not in taken and (index := next(fitting, None)) is not None:
                taken[number] = waiting.pop(index)
    filled = [taken.get(number, (None, View(""))) for number in range(len(slots))]
    return [(slot, image, view) for slot, (image, view) in zip(slots, filled, strict=True)]


def arrange(study: Study, views: Literal["all"] | Sequence[str]) -> tuple[Path | None, ...]:
    """Return every image in `view_order`; or fill a slot for each named view, with None where the study lacks it."""
    if views == "all":
        pairs = zip(study.images, views_of(study), strict=True)
        return tuple(image for image, _ in sorted(pairs, key=lambda pair: view_order(pair[1])))
    return tuple(image for _, image, _ in _filled(study, views))


def side_warning(study: Study, views: Literal["all"] | Sequence[str]) -> str | None:
    """Return a warning if the slots leave one side of the study unread, or take an image's side on trust."""
    if views == "all" or not any(View.parse(view_name(view)).side for view in (*views, *study.views)):
        return None
    filled = [(slot, view) for slot, image, view in _filled(study, views) if image]
    if any(slot.side and not view.side for slot, view in filled):
        return "Images that do not state their side were taken for left and right in the order given."
    read = {view.side for _, view in filled} - {""}
    if read and {View.parse(view).side for view in study.views} - read - {""}:
        return f"Only the {read.pop()} side was read: the study has both, and the model has no place for the other."
    return None
