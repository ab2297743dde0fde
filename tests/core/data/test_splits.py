from collections import Counter

from mrg.core.contracts.study import Study
from mrg.core.data.splits import split_by_patient


def test_the_split_is_by_patient_seeded_and_free_of_order():
    studies = [Study(str(n), str(n // 3)) for n in range(300)]
    split = split_by_patient(studies, 0)
    assert Counter(study.split for study in split) == {"train": 210, "val": 30, "test": 60}
    assert len({(study.patient, study.split) for study in split}) == 100
    assert split_by_patient(studies[::-1], 0) == split[::-1]
    assert split_by_patient(studies, 1) != split
    assert {study.split for study in split_by_patient(studies[:9], 0)} == {"train", "val", "test"}
