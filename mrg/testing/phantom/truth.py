"""What is true of each invented patient and visit."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from random import Random

SIZES = {"nodule": ("1.5 cm", "2.2 cm", "3.0 cm"), "effusion": ("small", "moderate", "large")}
"""The findings that have a side and a size, and change between visits."""
LATERAL_ONLY = ("fracture", "hernia")
INDICATION_ONLY = ("smoker", "fall")
TOPICS = (*SIZES, "cardiomegaly", *LATERAL_ONLY, *INDICATION_ONLY)


@dataclass(frozen=True)
class Lesion:
    """A nodule or an effusion."""

    side: str
    size: int
    """An index into `SIZES`."""
    place: tuple[float, float]
    """Its position within the lung, from -1 to 1 across and down."""


@dataclass(frozen=True)
class Anatomy:
    """The build of a patient, which is the same at every visit."""

    width: float
    height: float
    heart: float
    ribs: float
    rib_phase: float
    vertebra: int
    """The vertebra that collapses if the patient has a fracture."""


@dataclass(frozen=True)
class Visit:
    """One study of a patient, with all that is true at its date."""

    id: str
    patient: str
    day: date
    anatomy: Anatomy
    lesions: dict[str, Lesion]
    changes: dict[str, str]
    """Each finding's change since the last visit, if any: new, larger, smaller, unchanged or resolved."""
    resolved: dict[str, Lesion]
    facts: frozenset[str]
    """The topics that are present."""


def _lesion(random: Random) -> Lesion:
    return Lesion(random.choice(("left", "right")), random.randrange(3), (random.uniform(-1, 1), random.uniform(-1, 1)))


def _progress(lesion: Lesion | None, random: Random) -> tuple[Lesion | None, str | None]:
    if lesion is None:
        return (_lesion(random), "new") if random.random() < 0.25 else (None, None)
    if random.random() < 0.2:
        return None, "resolved"
    size = random.randrange(3)
    change = "larger" if size > lesion.size else "smaller" if size < lesion.size else "unchanged"
    return replace(lesion, size=size), change


def patient_visits(number: int, seed: int) -> list[Visit]:
    """Invent the one to four visits of a patient, earliest first."""
    random, patient = Random(f"{seed}/{number}"), f"synthetic-{number:04}"
    lasting = {topic for topic in ("cardiomegaly", *LATERAL_ONLY) if random.random() < 0.25}
    anatomy = Anatomy(
        width=random.uniform(0.92, 1.08),
        height=random.uniform(0.94, 1.06),
        heart=random.uniform(1.4, 1.6) if "cardiomegaly" in lasting else random.uniform(0.9, 1.1),
        ribs=random.uniform(30, 38),
        rib_phase=random.uniform(0, 6.3),
        vertebra=random.randrange(2, 7),
    )
    day = date(2020, 1, 1) + timedelta(random.randrange(700))
    lesions = {kind: _lesion(random) for kind in SIZES if random.random() < 0.45}
    visits = []
    for count in range(random.choices((1, 2, 3, 4), (25, 35, 25, 15))[0]):
        changes, resolved = {}, {}
        if count:
            day += timedelta(random.randrange(7, 180))
            before, lesions = lesions, {}
            for kind in SIZES:
                lesion, change = _progress(before.get(kind), random)
                if lesion:
                    lesions[kind] = lesion
                if change:
                    changes[kind] = change
                if change == "resolved":
                    resolved[kind] = before[kind]
        told = {topic for topic in INDICATION_ONLY if random.random() < 0.25}
        facts = frozenset({*lesions, *lasting, *told})
        visits.append(Visit(f"{patient}-{count + 1}", patient, day, anatomy, lesions, changes, resolved, facts))
    return visits
