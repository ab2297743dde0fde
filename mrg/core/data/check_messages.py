"""Telling the user, in few lines, what was read and what is wrong with it."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from mrg.core.contracts.dataset import Data, Problem
from mrg.core.data.layouts import Loaded
from mrg.core.data.settings import DataSettings
from mrg.core.errors import MrgError, together
from mrg.core.io.cells import SPLITS
from mrg.core.messages import setting
from mrg.core.registry.events import Events
from mrg.core.text import counted

_WARNINGS_SHOWN = 5
_SKIP_BAD = setting("skip-bad", True)
WINDOW_RULE = "A preset is for CT in DICOM or NIfTI, and no window applies to colour or to 8-bit pictures."


def counted_studies(data: Data) -> str:
    """Count the studies in words, as in '12 synthetic studies'."""
    kind = "synthetic " if data.synthetic else ""
    return counted(len(data.studies), f"{kind}study", f"{kind}studies")


def what_was_read(data: Data, with_splits: bool) -> str:
    """Say how many studies and patients there are, and with `with_splits` how they are split."""
    line = f"Read {counted_studies(data)} of {counted(len({study.patient for study in data.studies}), 'patient')}"
    if with_splits:
        counts = Counter(study.split for study in data.studies)
        line += ": " + ", ".join(f"{counts[split]:,} {split}" for split in SPLITS)
        if isinstance(data, Loaded) and data.split_seed is not None:
            line += f" (split by patient, seed {data.split_seed})"
    return f"{line}."


def what_was_excluded(data: Data) -> str:
    """Count the excluded studies by reason. The text is empty if there are none."""
    reasons = "; ".join(f"{reason} ({count:,})" for reason, count in data.excluded_counts().items())
    return f"Excluded {len(data.excluded):,}: {reasons}." if reasons else ""


def _share(count: int, total: int) -> str:
    return f"{count:,} of {counted(total, 'image')}"


def unread_images(count: int, total: int, settings: DataSettings) -> str:
    """Say how many images the recipe has no place for, and why."""
    if settings.max_images or settings.views == "all":
        why = f"the model reads at most {settings.max_images} of a study."
    else:
        why = f"the model reads one for each of its views ({', '.join(settings.views)})."
    return f"Left unread: {_share(count, total)}, as {why}"


def made_grey(count: int, total: int, encoders: Sequence[str]) -> str:
    """Say how many colour images these encoders read in grey."""
    names = " and ".join(f"'{name}'" for name in encoders)
    return f"Made grey: {_share(count, total)}, as the encoder {names} does not read colour."


def unwindowed(count: int, total: int) -> str:
    """Say how many images the run's window does not apply to."""
    return f"Read without the run's window: {_share(count, total)}. {WINDOW_RULE}"


def describe(problem: Problem) -> str:
    """Word a problem, with where it was found."""
    where = problem.origin or (f"Study {problem.study}" if problem.study else "")
    return f"{where}: " + problem.message if where else problem.message


def remedy(errors: Sequence[Problem]) -> str:
    """Say how to get past these errors."""
    if any(error.study is None for error in errors):
        return "Correct the data: " + _SKIP_BAD + " leaves out bad studies, but cannot mend a fault of the whole."
    bad = counted(len({error.study for error in errors}), "study", "studies")
    return "Correct the data, or pass " + _SKIP_BAD + f" to leave out {bad}."


def refusal(errors: Sequence[Problem]) -> MrgError:
    """Make one error that lists the data's errors and their remedy."""
    listing = together(f"The data has {counted(len(errors), 'error')}", [describe(error) for error in errors])
    return MrgError(listing.message + "\n" + remedy(errors) + " `mrg data check` lists every problem.")


def warn_briefly(problems: Sequence[Problem], events: Events) -> None:
    """Warn in one line for each kind of problem, and in only a few lines."""
    kinds: dict[str, list[Problem]] = defaultdict(list)
    for problem in problems:
        kinds[problem.kind or problem.message].append(problem)
    groups = list(kinds.values())
    for first, *others in groups[:_WARNINGS_SHOWN]:
        events.warn(describe(first) + (f" ({len(others):,} more like it)" if others else ""))
    if rest := sum(map(len, groups[_WARNINGS_SHOWN:])):
        events.warn(f"... and {rest:,} more, which `mrg data check` lists.")
