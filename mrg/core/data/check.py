"""Checking data before any work is done on it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from mrg.core.contracts.dataset import Data, Excluded, Problem
from mrg.core.data import faults
from mrg.core.data.image_check import inspect_images
from mrg.core.data.settings import DataSettings
from mrg.core.data.summary import excluded_counts, split_counts, summarise
from mrg.core.errors import MrgError, together
from mrg.core.registry.events import Events

_WARNINGS_SHOWN = 5


@dataclass(frozen=True)
class Checked:
    data: Data
    problems: list[Problem]
    """Errors first."""

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.error]

    def as_json(self) -> dict[str, Any]:
        problems = [
            {"level": "error" if p.error else "warning", "message": p.message, "study": p.study, "origin": p.origin}
            for p in self.problems
        ]
        return summarise(self.data) | {"problems": problems}

    def skipping(self) -> "Checked":
        """Without the studies that have errors. The errors that remain belong to no one study."""
        reasons: dict[str, str] = {}
        for error in self.errors:
            if error.study is not None:
                reasons.setdefault(error.study, f"skipped: {_kind(error) or 'faulty record'}")
        problems = [replace(p, error=False) if p.study in reasons else p for p in self.problems]
        data = _without(self.data, reasons)
        if self.data.studies and not data.studies:
            problems = [Problem("Every study is bad, so skipping leaves none."), *self.problems]
        return Checked(data, sorted(problems, key=lambda problem: not problem.error))


def check_data(data: Data, events: Events, *, reports: bool = True, images: bool = True) -> Checked:
    """Find every problem. `reports` and `images` say what the job needs; splits matter only where reports do."""
    studies = data.studies
    excluded = {study.id for study in data.excluded} - {study.id for study in studies}
    problems = [problem for problem in data.problems if not (problem.error and problem.study in excluded)]
    if not studies:
        return Checked(data, [Problem(f"There are no studies. {_exclusions(data)}".strip()), *problems])
    problems += [*faults.of_ids(studies), *faults.of_texts(studies, reports), *faults.of_times(studies)]
    if reports:
        # A split that could not be read has been reported already.
        faulty = {problem.study for problem in data.problems if problem.error}
        problems += [p for p in faults.of_splits(studies) if _kind(p) != "no split" or p.study not in faulty]
    if images:
        seen = inspect_images((image for study in studies for image in study.images), events)
        problems += [*faults.of_images(studies, seen), *faults.of_copies(studies, seen, splits_matter=reports)]
    problems += _from_hooks(data, events)
    if getattr(data, "split_seed", None) is not None:
        data, problems = _mend_own_split(data, problems)
    rank = {study.id: position for position, study in enumerate(studies)}
    return Checked(data, sorted(problems, key=lambda problem: (not problem.error, rank.get(problem.study or "", -1))))


def usable(data: Data, settings: DataSettings, events: Events, *, reports: bool = True, images: bool = True) -> Data:
    """The studies to work on, after a short account of them. Errors are raised together, unless they are skipped."""
    checked = check_data(data, events, reports=reports, images=images)
    if settings.skip_bad:
        checked = checked.skipping()
    if errors := checked.errors:
        heading = f"The data has {counted(len(errors), 'error')}"
        listing = together(heading, [describe(error) for error in errors])
        raise MrgError(f"{listing}\n{remedy(errors)}")
    events.say(_account(checked.data, with_splits=reports))
    if checked.data.excluded:
        events.say(_exclusions(checked.data))
    warn_briefly(checked.problems, events)
    return checked.data


def describe(problem: Problem) -> str:
    where = problem.origin or (f"Study {problem.study}" if problem.study else "")
    return f"{where}: {problem.message}" if where else problem.message


def remedy(errors: Sequence[Problem]) -> str:
    if any(error.study is None for error in errors):
        return "Correct the data. --skip-bad leaves out bad studies, but cannot mend a fault of the whole data."
    bad = counted(len({error.study for error in errors}), "study", "studies")
    return f"Correct the data, or pass --skip-bad to leave out {bad}. `mrg data check` lists every problem."


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or f'{one}s'}"


def warn_briefly(problems: Sequence[Problem], events: Events) -> None:
    """One line for each kind of problem, and only a few lines."""
    kinds: dict[str, list[Problem]] = defaultdict(list)
    for problem in problems:
        kinds[_kind(problem) or problem.message].append(problem)
    groups = list(kinds.values())
    for first, *others in groups[:_WARNINGS_SHOWN]:
        events.warn(describe(first) + (f" ({len(others):,} more like it)" if others else ""))
    if rest := sum(map(len, groups[_WARNINGS_SHOWN:])):
        events.warn(f"... and {rest:,} more, which `mrg data check` lists.")


def _kind(problem: Problem) -> str:
    return problem.kind if isinstance(problem, faults.Fault) else ""


def _from_hooks(data: Data, events: Events) -> Iterator[Problem]:
    try:
        for found in events.send.check_data(studies=data.studies):
            for problem in found:
                if not isinstance(problem, Problem):
                    raise TypeError(f"it gave a {type(problem).__name__} where a Problem belongs")
                yield problem
    except Exception as error:
        raise MrgError(f"A plugin's check_data hook failed: {error}. --debug shows which.") from error


def _mend_own_split(data: Data, problems: list[Problem]) -> tuple[Data, list[Problem]]:
    """Our split is made without opening images. If it parts two copies of one, that is not the user's to correct."""
    leaks = {problem.study: faults.LEAKED_IMAGE for problem in problems if _kind(problem) == faults.LEAKED_IMAGE}
    mended = [
        replace(p, error=False, message=f"{p.message} It is left out.") if _kind(p) == faults.LEAKED_IMAGE else p
        for p in problems
    ]
    return _without(data, {study: reason for study, reason in leaks.items() if study}), mended


def _without(data: Data, reasons: dict[str, str]) -> Data:
    return replace(
        data,
        studies=[study for study in data.studies if study.id not in reasons],
        excluded=[*data.excluded, *(Excluded(study, reason) for study, reason in reasons.items())],
        problems=[problem for problem in data.problems if problem.study not in reasons],
    )


def _account(data: Data, with_splits: bool) -> str:
    studies = counted(len(data.studies), *(f"{'synthetic ' * data.synthetic}{noun}" for noun in ("study", "studies")))
    line = f"Read {studies} of {counted(len({study.patient for study in data.studies}), 'patient')}"
    if with_splits:
        line += ": " + ", ".join(f"{count:,} {split}" for split, count in split_counts(data).items())
        if (seed := getattr(data, "split_seed", None)) is not None:
            line += f" (split by patient, seed {seed})"
    return f"{line}."


def _exclusions(data: Data) -> str:
    reasons = "; ".join(f"{reason} ({count:,})" for reason, count in excluded_counts(data).items())
    return f"Excluded {len(data.excluded):,}: {reasons}." if reasons else ""
