"""A visit's indication and report, in varied words, and reading the facts back from a draft."""

import re
from dataclasses import dataclass, field
from random import Random

from mrg.testing.phantom.truth import SIZES, Visit

_PRESENT = {
    "nodule": (
        "There is a {size} nodule in the {side} lung",
        "A {size} nodule is seen in the {side} lung",
        "The {side} lung holds a {size} nodule",
    ),
    "effusion": (
        "There is a {size} {side} pleural effusion",
        "A {size} {side} pleural effusion is present",
        "A {size} effusion blunts the {side} base",
    ),
    "cardiomegaly": ("The heart is enlarged", "There is cardiomegaly"),
    "fracture": ("The lateral view shows a vertebral compression fracture", "There is a thoracic compression fracture"),
    "hernia": ("A hiatal hernia lies behind the heart", "There is a hiatal hernia"),
    "smoker": ("Given the smoking history, screening CT is advised", "Screening CT is advised for this smoker"),
    "fall": ("Given the recent fall, a rib series is advised", "A rib series is advised after the fall"),
}
_ABSENT = {
    "nodule": ("The lungs are clear", "No nodule is seen", "There is no lung nodule"),
    "effusion": ("There is no pleural effusion", "No effusion is seen", "The pleural spaces are clear"),
    "cardiomegaly": ("The heart size is normal", "The heart is not enlarged"),
    "fracture": ("The spine is intact", "No fracture is seen"),
}
_CHANGES = {
    "new": ("new since the prior study", "which is new"),
    "larger": ("larger than before", "which is larger"),
    "smaller": ("smaller than before", "which is smaller"),
    "unchanged": ("unchanged from the prior study", "which is unchanged"),
}
_RESOLVED = ("The {side} {kind} has resolved", "The earlier {side} {kind} has resolved")
_ORDER = ("cardiomegaly", "nodule", "effusion", "fracture", "hernia", "smoker", "fall")

_COMPLAINTS = ("Cough", "Chest pain", "Shortness of breath", "Preoperative assessment", "Fever", "Fatigue")
_TOLD = {
    "smoker": ("Current smoker", "Smokes 20 cigarettes a day", "Long history of smoking"),
    "fall": ("Fell at home", "Recent fall from a ladder", "Fall yesterday"),
}
_DENIED = {"smoker": ("Never smoked",), "fall": ("No injury",)}

_CUES = {
    "nodule": "nodule",
    "effusion": "effusion",
    "cardiomegaly": "enlarged|cardiomegaly",
    "fracture": "fracture",
    "hernia": "hernia",
    "smoker": "screening",
    "fall": "rib series",
}


def indication(visit: Visit, random: Random) -> str:
    """Write a visit's indication. It alone tells of smoking and falls."""
    remarks = [random.choice(_COMPLAINTS)]
    for topic, phrases in _TOLD.items():
        if topic in visit.facts:
            remarks.append(random.choice(phrases))
        elif random.random() < 0.15:
            remarks.append(random.choice(_DENIED[topic]))
    random.shuffle(remarks)
    return "" if len(remarks) == 1 and random.random() < 0.1 else " ".join(f"{remark}." for remark in remarks)


def _sentence(topic: str, visit: Visit, random: Random) -> str:
    if lesion := visit.lesions.get(topic):
        text = random.choice(_PRESENT[topic]).format(side=lesion.side, size=SIZES[topic][lesion.size])
        return f"{text}, {random.choice(_CHANGES[visit.changes[topic]])}" if topic in visit.changes else text
    if lesion := visit.resolved.get(topic):
        return random.choice(_RESOLVED).format(side=lesion.side, kind=topic)
    return random.choice(_PRESENT[topic] if topic in visit.facts else _ABSENT.get(topic, ("",)))


def report(visit: Visit, random: Random) -> str:
    """Write a visit's report."""
    return " ".join(f"{sentence}." for topic in _ORDER if (sentence := _sentence(topic, visit, random)))


@dataclass
class Statements:
    """What a report says. Where it contradicts itself, the values are joined, and so match no truth."""

    facts: set[str] = field(default_factory=set)
    sides: dict[str, str] = field(default_factory=dict)
    sizes: dict[str, str] = field(default_factory=dict)
    changes: dict[str, str] = field(default_factory=dict)


def read_statements(text: str) -> Statements:
    """Read the facts that a draft in the phantom's wording states."""
    statements = Statements()
    sentences = re.split(r"\.(?!\d)", text.lower())
    for topic, cue in _CUES.items():
        about = " ".join(s for s in sentences if re.search(cue, s) and not re.search(r"\bnot?\b", s))
        if about and "resolved" not in about:
            statements.facts.add(topic)
        if topic in SIZES:
            details = (
                (statements.sides, ("left", "right")),
                (statements.sizes, SIZES[topic]),
                (statements.changes, (*_CHANGES, "resolved")),
            )
            for detail, values in details:
                if said := [value for value in values if re.search(rf"\b{re.escape(value)}\b", about)]:
                    detail[topic] = "+".join(said)
    return statements
