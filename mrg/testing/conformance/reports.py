"""The made-up reports on which plugins are tried."""

from itertools import product

from mrg.core.contracts.study import State, Study

TOPICS = ("Cardiomegaly", "Pleural Effusion", "Pneumothorax", "Edema", "Atelectasis")
_SENTENCES = (
    ("The heart is normal in size.", "There is moderate cardiomegaly."),
    ("No pleural effusion.", "A small left pleural effusion is present."),
    ("No pneumothorax is seen.", "There is a 1.5 cm right apical pneumothorax."),
    ("The lungs are clear.", "Mild interstitial edema has developed."),
    ("", "Streaky atelectasis lies at both bases."),
)
INDICATIONS = ("Cough and fever.", "Chest pain.", "Follow-up after a fall, with shortness of breath.")


def _study(number: int, present: tuple[int, ...]) -> Study:
    return Study(
        f"study-{number}",
        f"patient-{number}",
        report=" ".join(choices[choice] for choices, choice in zip(_SENTENCES, present, strict=True)).strip(),
        indication=INDICATIONS[number % len(INDICATIONS)],
        split="train",
        labels=dict(zip(TOPICS, map(State, present), strict=True)),
    )


TRAIN = tuple(_study(number, present) for number, present in enumerate(product((0, 1), repeat=len(TOPICS))))
"""A training study for every combination of the findings."""
SAMPLE = tuple(TRAIN[number] for number in (0, 31, 6, 25, 12, 19))
"""A few studies, of which consecutive ones differ in most findings and in length."""
REPORTS = tuple(study.report for study in SAMPLE)
