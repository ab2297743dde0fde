"""Checks that a system has one report for each study of a split, so that it cannot skip the hard ones."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from mrg.core.contracts.dataset import Data
from mrg.core.contracts.study import Study
from mrg.core.data.layouts import Loaded
from mrg.core.errors import MrgError, together
from mrg.core.io.cells import shown
from mrg.core.messages import setting

SPLITS = ("test", "val", "train", "all")


def scored_ids(data: Data, split: str) -> list[str]:
    """List the ids of the studies that are scored in one of the `SPLITS`."""
    return [study.id for study in data.studies if study.scored and split in (study.split, "all")]


def _some(ids: Collection[str]) -> str:
    return ", ".join(map(shown, list(ids)[:5])) + (f" and {len(ids) - 5} more" if len(ids) > 5 else "")


def _extras(extra: Sequence[str], data: Data) -> list[str]:
    reasons = {study.id: f"the data leaves out ({study.reason})" for study in data.excluded}
    for study in data.studies:
        reasons[study.id] = f"are in the split '{study.split}'" if study.scored else "the data never scores"
    groups: dict[str, list[str]] = {}
    for id in extra:
        groups.setdefault(reasons.get(id, "the data does not have"), []).append(id)
    return [f"{len(ids)} extra, for studies that {reason}: {_some(ids)}." for reason, ids in groups.items()]


def align(
    reports: Mapping[str, str],
    data: Data,
    split: str | None = None,
    source: str = "The predictions",
    *,
    can_choose: bool = True,
) -> list[Study]:
    """List the studies to score, in the data's order. Without `split`: the test split, or all if all have a report.

    `can_choose` says whether the command has a choice of split to recommend.
    """
    ids = {name: set(scored_ids(data, name)) for name in SPLITS}
    if not ids["all"]:
        raise MrgError("The data has no study to score: all have 0 in the column 'scored'. Give some a 1.")
    # The nearer of the two, so that one missing report is named as such.
    split = split or min(("test", "all"), key=lambda name: (not ids[name], len(ids[name] ^ reports.keys())))
    studies = [study for study in data.studies if study.id in ids[split]]
    if not studies:
        raise MrgError(f"The split '{split}' has no study to score. Choose another " + setting("split") + ".")
    problems = _extras([id for id in reports if id not in ids[split]], data)
    if missing := [study.id for study in studies if study.id not in reports]:
        problems.append(f"{len(missing)} missing: {_some(missing)}.")
    if repeated := [id for id, count in Counter(study.id for study in studies).items() if count > 1]:
        problems.append(f"{len(repeated)} repeated in the data: {_some(repeated)}.")
    if problems:
        fitting = [name for name in SPLITS if name != split and ids[name] == reports.keys()]
        remedy = "Give one report for each study, and no other."
        if fitting and can_choose:
            remedy = setting("split", fitting[0]) + " matches."
        elif fitting:
            remedy = f"They match the split '{fitting[0]}', which only `mrg score` takes. Give the test split's drafts."
        wanted = "the data" if split == "all" else f"the split '{split}'"
        raise together(f"{source} and the {len(studies)} studies of {wanted} do not match", [*problems, remedy])
    return studies


def _split_is_ours(data: Data) -> bool:
    return isinstance(data, Loaded) and data.split_seed is not None


def training_warnings(data: Data, studies: Sequence[Study]) -> list[str]:
    """Warn if training studies are among those scored.

    A split that mrg drew itself gives no warning: it says nothing of what another system was trained on.
    """
    count = sum(study.split == "train" for study in studies)
    if not count or _split_is_ours(data):
        return []
    return [
        f"Of the studies scored, {count} of {len(studies)} are training studies, which flatter a system that learned "
        "from them. For a held-out score, give the drafts of the test split alone."
    ]


def train_and_val(data: Data, studies: Sequence[Study]) -> tuple[list[Study], list[Study]]:
    """List the training and validation studies for scoring `studies`. Data without a split, scored whole, has none."""
    if _split_is_ours(data) and len({study.split for study in studies}) > 1:
        return [], []
    known = [*data.studies, *(data.training if isinstance(data, Loaded) else ())]
    train = [study for study in known if study.split == "train"]
    return train, [study for study in known if study.split == "val" and study.scored]
