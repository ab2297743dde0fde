"""Classes that do not keep to the base class of their kind."""

from mrg import sdk
from tests.testing.conformance.faulty.enrolment import fails
from tests.testing.conformance.sound import SOUND


class Unrelated:
    pass


for _kind in dict.fromkeys(SOUND.values()):
    fails("contract", r"not a subclass of mrg\.sdk\.", kind=_kind)(Unrelated)


@fails("contract", "does not implement statistics", kind="metric")
class Unfinished(sdk.Metric):
    pass
