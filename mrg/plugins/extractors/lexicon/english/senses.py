"""Choosing a word's sense by its neighbours, and by the part of the body that its report is about."""

import re
from collections.abc import Iterator, Sequence

from mrg.plugins.extractors.lexicon.lexicon import organ_of
from mrg.plugins.extractors.lexicon.matching import Mark

_CHEST = frozenset({"lung", "pleura", "heart", "mediastinum", "cardiomediastinum", "chest", "rib", "diaphragm"})
_HEAD = frozenset({"brain", "skull", "paranasal sinus", "mastoid", "orbit"})
_ARM = frozenset({"elbow", "radius", "ulna", "wrist", "hand"})
_LEG = frozenset({"hip", "femur", "knee", "patella", "tibia", "fibula", "ankle", "foot"})
_LIMBS = _ARM | _LEG | {"ligament", "tendon", "bursa"}
HEAD_AND_LIMBS = _HEAD | _LIMBS
_AMBIGUOUS = frozenset({"lung, base", "lung, apex", "heart chamber", "costophrenic angle"})
"""Their words name other places outside the chest: the base of a bone, the ventricles and sulci of the brain."""
_REACH = 6
"""In marks."""
LOOKED_BACK = 50
"""So many characters before a size are searched for a word such as "previously", even over a full stop."""
_DISTANCE = re.compile(r"(?<=m) (?:from|above|below|(?:proximal|distal|superior|inferior) to) the\b", re.IGNORECASE)
"""What follows a length that is no size: "3 cm from the nipple"."""
_IMAGE_REFERENCE = re.compile(r"\((?:[ ,;:./#\d-]|series|images?|slices?|fig(?:ure)?|se|im){1,30}\)", re.IGNORECASE)
_RATIO = re.compile(r"0\.\d+|\d\d(?:\.\d+)?")
_EARLIER_SIZE = re.compile(
    r"\b(?:from|previously|formerly|prior|compared (?:to|with)|(?<=[(,;] )was|(?<=\()was)"
    r"(?:\W{1,2}(?:it|was|measur\w+|about|approximately|up to)){0,3}\W{0,3}$",
    re.IGNORECASE,
)
_EARLIER_AFTER = re.compile(r"\s(?:previously|before|(?:on|in) (?:the )?(?:prior|previous|last))\b", re.IGNORECASE)


def outside_the_chest(marks: Sequence[Mark]) -> list[Mark] | None:
    """Return a report's marks without their senses in the chest, if it names the head or a limb more often."""
    organs = [organ_of(mark.value) for mark in marks if mark.kind == "place" and mark.value not in _AMBIGUOUS]
    head, limbs = (sum(organ in region for organ in organs) for region in (_HEAD, _LIMBS))
    if head + limbs <= sum(organ in _CHEST for organ in organs):
        return None
    return [
        mark._replace(value="brain, ventricle") if mark.value == "heart chamber" else mark
        for mark in marks
        if mark.value not in _AMBIGUOUS or (head and mark.value == "heart chamber")
    ]


def _is_idle_density(marks: Sequence[Mark], index: int) -> bool:
    """Tell whether "shadow" or "density" only pads another finding, as in "cavity shadow" and "fat density mass"."""
    mark = marks[index]
    before = [other for other in marks[max(0, index - 3) : index] if 0 <= mark.start - other.end <= 1]
    after = [other for other in marks[index + 1 : index + 4] if 0 <= other.start - mark.end <= 1]
    return any(other.kind == "finding" for other in before + after)


def _follows_a_study(marks: Sequence[Mark], index: int) -> bool:
    """Tell whether a place only names the study, as in "two views of the chest"."""
    before = [mark for mark in marks[max(0, index - 3) : index] if mark.kind != "article"][-2:]
    return len(before) == 2 and before[0].kind in ("view", "technique") and before[1].value == "of"


def _ratio(marks: Sequence[Mark], index: int) -> Mark | None:
    """Read the number after a cardiothoracic ratio as enlarged or normal, unless words say which it is."""
    near = marks[max(0, index - 2) : index + _REACH]
    if any(mark.kind in ("normal", "trend", "attribute", "finding", "not", "no") for mark in near):
        return None
    number = next((mark for mark in marks[index : index + _REACH] if _RATIO.fullmatch(mark.value)), None)
    if number is None:
        return None
    share = float(number.value) / (1 if number.value.startswith("0.") else 100)
    exceeds = share > 0.5 or (share == 0.5 and any(mark.value in ("exceed", ">") for mark in near))
    return number._replace(kind="attribute", value="enlarged") if exceeds else number._replace(kind="normal", value="")


def _longest(size: str) -> float:
    return max(map(float, re.findall(r"[\d.]+", size))) * (10 if size.endswith("cm") else 1)


def _with_one_size(report: str, marks: Sequence[Mark]) -> Sequence[Mark]:
    """Replace a measurement from the prior study with the change since: "12 mm, previously 8 mm" is larger."""
    sizes = [mark for mark in marks if mark.kind == "size" and mark.value[0].isdigit()]
    if len(sizes) != 2:
        return marks
    for earlier, now in (sizes, sizes[::-1]):
        if _EARLIER_SIZE.search(report, max(0, earlier.start - LOOKED_BACK), earlier.start) or _EARLIER_AFTER.match(
            report, earlier.end
        ):
            growth = _longest(now.value) - _longest(earlier.value)
            change = now._replace(kind="change", value="larger" if growth > 0 else "smaller" if growth else "unchanged")
            is_said = any(mark.kind == "change" for mark in marks)
            replaced = {earlier: [], now: [now] if is_said else [change, now]}
            return [kept for mark in marks for kept in replaced.get(mark, [mark])]
    return marks


def with_senses_chosen(report: str, marks: Sequence[Mark]) -> Iterator[Mark]:
    """Yield a statement's marks, without the senses that their neighbours rule out."""
    marks, read, skipped = _with_one_size(report, marks), {}, 0
    for index, mark in enumerate(marks):
        if mark.value == "comma" and (reference := _IMAGE_REFERENCE.match(report, mark.start)):
            skipped = reference.end()
        if mark.start < skipped:
            continue
        following = marks[index + 1] if index + 1 < len(marks) else None
        if mark.kind == "ratio":
            if state := _ratio(marks, index):
                read[state.start] = state
        elif mark.value == "chest" and _follows_a_study(marks, index):
            yield mark._replace(kind="technique", value="")
        elif mark.kind == "size" and _DISTANCE.match(report, mark.end):
            continue
        elif mark.kind == "place" and following and following.kind == "noun":
            yield mark._replace(end=following.end)
        elif mark.kind == "side" and mark.end - mark.start == 1:
            if following and following.kind in ("place", "part", "finding"):
                yield mark
        elif mark.value == "bilateral" and mark.end - mark.start == len("both"):
            # In "A and B, both stable", it counts findings.
            if following and following.kind not in ("change", "verb", "joint", "attribute", "size", "seen", "maybe"):
                yield mark
        elif mark.kind != "noun" and not (mark.value == "density" and _is_idle_density(marks, index)):
            yield read.get(mark.start, mark)
