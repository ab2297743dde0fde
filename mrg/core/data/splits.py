"""Assigning studies to the train, val and test splits."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from mrg.core.contracts.dataset import Data
from mrg.core.contracts.study import Study
from mrg.core.errors import MrgError

D = TypeVar("D", bound=Data)


def _shuffled_patients(studies: Iterable[Study], seed: object) -> list[str]:
    """Order the patients at random, whatever the order of the studies."""
    return sorted(
        {study.patient for study in studies},
        key=lambda patient: hashlib.sha256(f"{seed}:{patient}".encode(errors="replace")).digest(),
    )


def split_by_patient(studies: Sequence[Study], seed: int) -> list[Study]:
    """Split the patients 7:1:2 at random. Three patients fill all three splits."""
    patients = _shuffled_patients(studies, seed)
    test, val = (max(1, round(share * len(patients))) if len(patients) >= 3 else 0 for share in (0.2, 0.1))
    splits = dict.fromkeys(patients[:test], "test") | dict.fromkeys(patients[test : test + val], "val")
    return [replace(study, split=splits.get(study.patient, "train")) for study in studies]


def hold_out(data: D, number: int, folds: int, seed: int) -> D:
    """Deal the training and validation patients into folds, and make fold `number` the test split.

    The data's own test split is excluded. One in eight of the other folds' patients validates, as in a 7:1 split.
    """
    tested = {study.patient for study in data.studies if study.split == "test"}
    data = data.without({s.id: "test patient, left out of the folds" for s in data.studies if s.patient in tested})
    patients = _shuffled_patients(data.studies, f"folds {seed}")
    if len(patients) < 2 * folds:
        raise MrgError(
            f"{folds} folds need {2 * folds} training and validation patients. The data has {len(patients)}."
        )
    splits = dict.fromkeys(patients[number - 1 :: folds], "test")
    others = _shuffled_patients((study for study in data.studies if study.patient not in splits), f"{number} {seed}")
    splits |= dict.fromkeys(others[::8], "val")
    # A study without a split stays so, for the check to report.
    return replace(data, studies=[replace(s, split=s.split and splits.get(s.patient, "train")) for s in data.studies])
