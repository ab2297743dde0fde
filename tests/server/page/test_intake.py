"""What the server tells the review page about files."""

from dataclasses import replace

import pytest

from mrg.patients.identity import Identity
from mrg.server.page.intake import Comparison, Named, relate

ANNA = Identity("P-1", name="Abara^Anna", birth_date="1950-01-02", study_uid="2.25.1")
ANONYMOUS = Identity("ANON", study_uid="2.25.1")


@pytest.mark.parametrize(
    ("held", "added", "kind"),
    [
        ([ANNA], [replace(ANNA, name="ABARA^ANNA", issuer="North")], "same study"),
        ([ANNA], [replace(ANNA, study_uid="2.25.2")], "other study"),
        ([ANNA], [replace(ANNA, study_uid="")], "other study"),
        ([ANNA], [replace(ANNA, patient_id="P-2")], "other patient"),
        ([ANNA], [replace(ANNA, name="Brandt^Bob", birth_date="")], "other patient"),
        ([Identity(), ANNA], [ANNA, replace(ANNA, birth_date="1990-01-02")], "other patient"),
        ([Identity(), ANNA], [ANNA], "same study"),
        ([ANNA], [ANNA, Identity()], "unknown"),
        ([Identity()], [ANNA], "unknown"),
        ([Identity()], [Identity()], "unknown"),
        ([ANONYMOUS], [ANONYMOUS], "same study"),
        ([ANONYMOUS], [replace(ANONYMOUS, study_uid="2.25.2")], "unknown"),
    ],
)
def test_files_are_of_one_patient_only_if_their_headers_say_so(held, added, kind):
    held, added = ([Named(name="a.dcm", identity=identity) for identity in side] for side in (held, added))
    for one_visit in (True, False):
        assert relate(Comparison(held=held, added=added, one_visit=one_visit)).kind == kind
