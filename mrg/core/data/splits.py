"""A seeded split by patient, for data that brings none."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from mrg.core.contracts.study import Study


def split_by_patient(studies: Sequence[Study], seed: int) -> list[Study]:
    """7:1:2 by number of patients, whatever the order of the studies. Three patients fill all three splits."""
    patients = sorted(
        {study.patient for study in studies},
        key=lambda patient: hashlib.sha256(f"{seed}:{patient}".encode(errors="replace")).digest(),
    )
    test, val = (max(1, round(share * len(patients))) if len(patients) >= 3 else 0 for share in (0.2, 0.1))
    splits = dict.fromkeys(patients[:test], "test") | dict.fromkeys(patients[test : test + val], "val")
    return [replace(study, split=splits.get(study.patient, "train")) for study in studies]
