"""Each check catches a deliberate fault and explains it, and accuses no sound plugin."""

import pytest
import torch

from mrg.core.registry.discovery import KINDS, installed
from mrg.sdk import conformance_cases
from mrg.testing.conformance.cases import outcomes, verdict
from tests.testing.conformance.faulty import FAULTY
from tests.testing.conformance.sound import SOUND

ON_A_GPU = [pytest.mark.cuda, pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")]


@pytest.mark.parametrize(
    "faulty",
    [
        pytest.param(each, id=f"{each.kind}-{each.cls.__name__}", marks=ON_A_GPU if each.check == "cuda" else ())
        for each in FAULTY
    ],
)
def test_a_fault_is_caught_and_explained(faulty, register, sample):
    register(faulty.kind, faulty.cls)
    data = sample if faulty.kind == "dataset" else None
    (case,) = (case for case in conformance_cases(faulty.kind, "tried", data=data) if str(case) == faulty.check)
    with pytest.raises(AssertionError, match=faulty.says):
        case()


def test_every_check_of_every_kind_has_a_faulty_plugin():
    checks = {(kind, str(case)) for kind in KINDS for case in conformance_cases(kind, "any")}
    assert checks == {(each.kind, each.check) for each in FAULTY}


@pytest.mark.parametrize("cls", SOUND, ids=lambda cls: cls.__name__)
def test_without_the_fault_it_passes(cls, register, sample):
    register(SOUND[cls], cls)
    found = list(outcomes(installed().find(SOUND[cls], "tried"), {}, sample if SOUND[cls] == "dataset" else None))
    assert verdict(found) == "passed", [each for each in found if each.result != "passed"]
