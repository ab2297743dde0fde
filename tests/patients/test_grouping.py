"""Who is the same patient."""

from itertools import permutations

import pytest

from mrg.patients.grouping import patient_keys
from mrg.patients.identity import Identity, principal
from mrg.patients.mismatch import MismatchError, refuse_or_mark, within_study

BORN = {"birth_date": "1950-01-02"}
UNKNOWN_BIRTH = {"PatientID": "123", "PatientName": "Doe^Jane", "PatientBirthDate": "19000101"}


def jane(**changes):
    return Identity(**{"patient_id": "123", "name": "Doe^Jane", "sex": "F"} | changes)


@pytest.mark.parametrize(
    ("first", "second", "between_visits", "in_one_visit"),
    [
        (jane(), jane(issuer="B"), None, None),
        (jane(issuer="A"), jane(issuer="UNKNOWN"), None, None),
        (jane(issuer_uid="1.2"), jane(issuer_uid="1.3"), "IssuerOfPatientID", "IssuerOfPatientID"),
        (jane(), jane(name="Roe^Richard", sex="M", issuer="B"), "PatientName", "PatientName"),
        (jane(**BORN), jane(name="Roe^Richard", sex="M", **BORN), "PatientName", "PatientName"),
        (jane(), jane(name="Roe^Mary"), "PatientName", "PatientName"),
        (jane(), jane(name="Doe^Joan"), "PatientName", "PatientName"),
        (jane(name="王伟"), jane(name="李娜"), "PatientName", "PatientName"),
        (jane(name="Wang^Wei=王^伟"), jane(name="李^娜"), "PatientName", "PatientName"),
        (jane(), jane(name="Roe^Jane"), None, "PatientName"),
        (jane(**BORN), jane(name="Trauma^Alpha", **BORN), None, "PatientName"),
        (jane(), jane(name="JANE DOE"), None, None),
        (jane(), jane(name="Doe^J."), None, None),
        (jane(name="Müller^Anna"), jane(name="MUELLER^ANNA"), None, None),
        (jane(name="WANG WEI"), jane(name="WANGWEI"), None, None),
        (jane(name="Wang^Wei"), jane(name="王^伟"), None, None),
        (jane(name="Wang^Wei", patient_id=""), jane(name="李^娜"), "PatientName", "PatientName"),
        (jane(), jane(name="Anonymous^Patient"), None, None),
        (jane(), jane(name="", sex="M"), "PatientSex", "PatientSex"),
        (jane(), jane(sex="M"), "PatientSex", "PatientSex"),
        (jane(**BORN), jane(sex="M", **BORN), None, None),
        (jane(**BORN), Identity.of(UNKNOWN_BIRTH), None, None),
        (Identity.of(UNKNOWN_BIRTH), Identity.of(UNKNOWN_BIRTH | {"PatientName": "Roe^Mary"}), *["PatientName"] * 2),
        (jane(), Identity.of({"PatientID": "123", "PatientSex": "O"}), None, None),
    ],
)
def test_the_rule_is_the_same_from_either_side(first, second, between_visits, in_one_visit):
    for mine, theirs in permutations((first, second)):
        found = [mine.patient_difference(theirs, one_visit=one_visit) for one_visit in (False, True)]
        assert found == [between_visits, in_one_visit]


@pytest.mark.parametrize(
    "keys",
    [
        {jane(): "A/123", jane(issuer="A"): "A/123", jane(name="Roe^Jane"): "A/123"},
        {jane(): "123", jane(issuer="A"): "A/123", jane(issuer="B"): "B/123"},
        {jane(): "A/123", jane(issuer="A"): "A/123", jane(issuer="B", name="Roe^Richard"): "B/123"},
        {jane(): "#1/123", jane(name="Roe^Richard", sex="M"): "#2/123"},
        {jane(**BORN): "0123", jane(patient_id="0123", **BORN): "0123"},
        {jane(): "123", jane(patient_id="0123"): "0123"},
        {jane(patient_id="ANON"): "", jane(patient_id="-"): "", Identity(): ""},
    ],
)
def test_studies_are_grouped_alike_in_any_order_and_a_doubtful_one_joins_nobody(keys):
    for order in permutations(keys):
        assert dict(zip(order, patient_keys(order), strict=True)) == keys


def test_an_id_that_everybody_has_makes_nobody_anothers_history():
    assert len(set(patient_keys([jane(name=f"Case^{number}") for number in range(2000)]))) == 2000


def test_a_study_has_what_any_of_its_patients_files_says():
    files = [Identity(), jane(), jane(patient_id="7", issuer="B"), jane(issuer="A", **BORN)]
    assert principal(files) == jane(issuer="A", **BORN)


def test_a_refusal_has_a_finding_without_flag_or_keyword():
    with pytest.raises(MismatchError, match="--allow-mismatch") as raised:
        refuse_or_mark(within_study([("a.dcm", jane()), ("b.dcm", jane(patient_id="7"))]), allow=False)
    assert raised.value.on_page == "a.dcm and b.dcm are of different patients: their patient ID differs."
