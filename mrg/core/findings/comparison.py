"""Comparing two reports' findings: which are missed or invented, and which have the wrong side, size or change."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from mrg.core.contracts.extractor import Finding

Error = Literal["missed", "invented", "wrong-side", "wrong-size", "wrong-change"]
ERRORS: tuple[Error, ...] = ("missed", "invented", "wrong-side", "wrong-size", "wrong-change")

_MEASUREMENT = re.compile(r"[\d. x]+(mm|cm)")
_TOLERANCE, _LEAST_MM = 0.2, 2.0
"""Two measurements agree within this share of the larger, or within so many millimetres."""
_DIRECTIONS: dict[str | None, str] = {"worse": "larger", "better": "smaller"}


class Outcome(NamedTuple):
    """How a draft and its reference compare on the findings of one name that either states."""

    name: str
    drafted: Sequence[Finding]
    reference: Sequence[Finding]
    errors: tuple[Error, ...]
    """Empty if the draft is right."""


def by_name(findings: Iterable[Finding]) -> dict[str, list[Finding]]:
    """Group the findings that are present or uncertain by their names."""
    groups = defaultdict(list)
    for finding in findings:
        if finding.stated:
            groups[finding.name].append(finding)
    return dict(groups)


def sides_of(findings: Iterable[Finding]) -> set[str]:
    """Return which of left and right these findings are on. A bilateral one is on both."""
    sides: set[str] = {finding.side for finding in findings if finding.side}
    return {"left", "right"} if "bilateral" in sides else sides


def direction_of(finding: Finding) -> str | None:
    """Return a finding's change, with "worse" as "larger" and "better" as "smaller"."""
    return _DIRECTIONS.get(finding.change, finding.change)


def _millimetres(size: str) -> float | None:
    """Return the longest dimension of a measurement. None for a grade."""
    if not ((measured := _MEASUREMENT.fullmatch(size)) and (numbers := re.findall(r"\d*\.?\d+", size))):
        return None
    return max(map(float, numbers)) * (10 if measured[1] == "cm" else 1)


def _sizes_differ(drafted: Sequence[Finding], reference: Sequence[Finding]) -> bool:
    """Tell whether the longest measurements disagree or, unless both have one, no grade is common to both."""
    sizes = [{f.size: _millimetres(f.size) for f in findings if f.size} for findings in (drafted, reference)]
    first, second = (max(filter(None, given.values()), default=0.0) for given in sizes)
    if first and second:
        return abs(first - second) > max(_LEAST_MM, _TOLERANCE * max(first, second))
    return _disjoint(*({size for size, length in given.items() if length is None} for given in sizes))


def _disjoint(first: set[str], second: set[str]) -> bool:
    return bool(first and second and first.isdisjoint(second))


def wrong_details(drafted: Sequence[Finding], reference: Sequence[Finding]) -> Iterator[Error]:
    """Yield the details on which two reports' findings of one name disagree. Both must give a detail for that."""
    if (drafted_sides := sides_of(drafted)) and (true_sides := sides_of(reference)) and drafted_sides != true_sides:
        yield "wrong-side"
    if _sizes_differ(drafted, reference):
        yield "wrong-size"
    if _disjoint(*(set(filter(None, map(direction_of, findings))) for findings in (drafted, reference))):
        yield "wrong-change"


def denies(denial: Finding, finding: Finding) -> bool:
    """Tell whether an absent finding rules out a stated one of its name, with all the details that narrow it."""
    if denial.place and finding.place:
        same_place = f"{finding.place},".startswith(f"{denial.place},")
    else:
        same_place = "," not in (denial.place or "")
    return (
        same_place
        and (denial.side in (None, "bilateral") or denial.side in sides_of([finding]))
        and set(denial.attributes) <= set(finding.attributes)
        and denial.size in (None, finding.size)
        and (finding.change != "new" if denial.change == "resolved" else denial.change in (None, finding.change))
    )


def is_supported(finding: Finding, reference: Iterable[Finding]) -> bool:
    """Tell whether a reference agrees with one finding: on its state, and on any side, size and change of both."""
    namesakes = [other for other in reference if other.stated and other.name == finding.name]
    if not finding.stated:
        return not any(denies(finding, other) for other in namesakes)
    sides = sides_of(namesakes)
    if sides and not sides_of([finding]) <= sides:
        return False
    on_its_side = (other for other in namesakes if not _disjoint(sides_of([finding]), sides_of([other])))
    return any(set(wrong_details([finding], [other])) <= {"wrong-side"} for other in on_its_side)


def compare_findings(draft: Iterable[Finding], reference: Iterable[Finding]) -> list[Outcome]:
    """Compare a draft's findings with its reference's, name by name. An uncertain finding counts as present."""
    drafted, true, outcomes = by_name(draft), by_name(reference), []
    for name in true | drafted:
        errors: tuple[Error, ...]
        if name in drafted and name in true:
            errors = tuple(wrong_details(drafted[name], true[name]))
        else:
            errors = ("missed",) if name in true else ("invented",)
        outcomes.append(Outcome(name, drafted.get(name, ()), true.get(name, ()), errors))
    return outcomes
