"""Grouping DICOM files and studies by patient, with the rule of `Identity.patient_difference`."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import astuple, replace
from itertools import combinations

from mrg.core.errors import MrgError
from mrg.patients.identity import Identity, is_placeholder, principal

_MOST_PER_ID = 50
"""An id that is written with more names, birth dates and issuers than this is one that many patients share."""


def _of_patient(identity: Identity) -> Identity:
    return replace(identity, study_uid="", study_date="", accession="")


def study_patient(identities: Iterable[Identity]) -> Identity:
    """Return all that the files of one study say of its patient. Raises MrgError if they name different patients."""
    distinct = list(dict.fromkeys(map(_of_patient, identities)))
    for first, second in combinations(distinct, 2):
        if keyword := first.patient_difference(second, one_visit=True):
            raise MrgError(f"The study's images name different patients: their {keyword} differs.")
    return principal(distinct)


def _persons(namesakes: Sequence[Identity]) -> list[list[Identity]]:
    """Divide the distinct identities under one id into persons.

    Two are one person if they agree with exactly the same identities, so one that fits two persons joins neither.
    """
    if len(namesakes) > _MOST_PER_ID:
        return [[identity] for identity in namesakes]
    persons: dict[tuple[bool, ...], list[Identity]] = defaultdict(list)
    for identity in namesakes:
        persons[tuple(not identity.patient_difference(other, one_visit=False) for other in namesakes)].append(identity)
    return list(persons.values())


def patient_keys(identities: Sequence[Identity]) -> list[str]:
    """Return for each study a key that only the same patient's studies share, or "" if it has no real patient id.

    The key is `ISSUER/ID`, or the id alone if none of the patient's studies names an issuer. Different patients who
    would share a key are numbered: `#1/ID` and `#2/ID`.
    """
    patients = [_of_patient(identity) for identity in identities]
    by_id: dict[str, list[Identity]] = defaultdict(list)
    for patient in sorted(set(patients), key=astuple):  # The order of the files must not change a key.
        if patient.has_id:
            by_id[patient.patient_id.casefold().lstrip("0")].append(patient)
    keys: dict[Identity, str] = {}
    for namesakes in by_id.values():
        persons = _persons(namesakes)
        issuers = [
            next((record.issuer for record in person if not is_placeholder(record.issuer)), "") for person in persons
        ]
        names = [(issuer, person[0].patient_id) for issuer, person in zip(issuers, persons, strict=True)]
        shared = Counter(names)
        for number, (person, (issuer, patient_id)) in enumerate(zip(persons, names, strict=True), 1):
            issuer += f"#{number}" if shared[issuer, patient_id] > 1 else ""
            keys |= dict.fromkeys(person, f"{issuer}/{patient_id}" if issuer else patient_id)
    return [keys.get(patient, "") for patient in patients]
