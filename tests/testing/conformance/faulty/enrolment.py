"""Each faulty plugin, the check that must catch it, and what its message must say."""

from typing import NamedTuple

from tests.testing.conformance.sound import SOUND


class Faulty(NamedTuple):
    kind: str
    check: str
    says: str
    cls: type


FAULTY = []


def fails(check, says, *bases, kind=None):
    """Enrol a faulty plugin. With `bases`, the class is a fault to mix into each of them."""

    def enrol(cls):
        for each in [type(cls.__name__, (cls, base), {}) for base in bases] or [cls]:
            own = kind or next(SOUND[base] for base in each.__mro__ if base in SOUND)
            FAULTY.append(Faulty(own, check, says, each))
        return cls

    return enrol
