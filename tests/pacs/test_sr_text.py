"""Putting an SR's content tree into prose."""

import pytest

from tests.pacs.files import dataset, item, narrative, report

ABSENT, PRESENT, LEFT = ("2667000", "Absent"), ("52101004", "Present"), ("7771000", "Left")
EFFUSION, PNEUMOTHORAX = ("60046008", "Pleural effusion"), ("36118008", "Pneumothorax")
MODIFIER, PROPERTY = {"relation": "HAS CONCEPT MOD"}, {"relation": "HAS PROPERTIES"}


def finding(content, *children):
    return item("121071", "Finding", content, *children)


def certainty(value, relation="HAS PROPERTIES"):
    return item("246103008", "Certainty", value, relation=relation)


def running(*items):
    return item("59776-5", "Findings", list(items), ContinuityOfContent="CONTINUOUS")


@pytest.mark.parametrize(
    ("items", "text"),
    [
        ([finding("Pneumothorax", certainty(ABSENT))], "No pneumothorax."),
        ([finding(PNEUMOTHORAX, certainty(("272519000", "Fehlt"), "HAS CONCEPT MOD"))], "No pneumothorax."),
        ([finding(PNEUMOTHORAX, certainty("ruled out", "HAS OBS CONTEXT"))], "No pneumothorax."),
        ([finding("There is a pneumothorax.", certainty(ABSENT))], "No pneumothorax."),
        ([finding("The heart is enlarged.", certainty(ABSENT))], "No evidence that the heart is enlarged."),
        ([finding("No pneumothorax.", certainty(ABSENT))], "No pneumothorax."),
        ([finding("气胸", certainty(ABSENT))], "未见气胸。"),
        ([finding(PNEUMOTHORAX, item("1", "Negated", ("2", "Yes"), **MODIFIER))], "No pneumothorax."),
        ([finding(PNEUMOTHORAX, item("1", "Negated", ("2", "No"), **MODIFIER))], "Pneumothorax."),
        ([finding(PNEUMOTHORAX, certainty(PRESENT))], "Pneumothorax."),
        ([finding(PNEUMOTHORAX, certainty(("415684004", "Suspected")))], "Possible pneumothorax."),
        ([finding(PNEUMOTHORAX, certainty(("410593006", "Probably NOT present")))], "Pneumothorax is unlikely."),
        ([finding(PNEUMOTHORAX, item("111012", "Certainty of Finding", 0, unit="%", **PROPERTY))], "No pneumothorax."),
        ([finding(PNEUMOTHORAX, certainty(("9", "Resolved")))], "Pneumothorax (certainty: resolved)."),
        ([item(*PNEUMOTHORAX, ABSENT), item(*EFFUSION, PRESENT)], "No pneumothorax. Pleural effusion."),
        ([item("1", "Pneumothorax", "None"), item("2", "Lungs", "Negative")], "No pneumothorax. Lungs: Negative"),
        ([finding(PNEUMOTHORAX, item("1", "Degree of certainty", ABSENT, **PROPERTY))], "No pneumothorax."),
        ([finding("Mass", item("1", "Presence of fat", ABSENT, **PROPERTY))], "Mass. No presence of fat."),
        ([finding("Nodule", item("1", "Calcification", ABSENT, **MODIFIER))], "Nodule. No calcification."),
        ([finding("Mass", item("121106", "Comment", "None", **PROPERTY))], "Mass. None"),
        ([finding("Mass", item("1", "Status", ("2", "Resolved"), **PROPERTY))], "Mass (status: resolved)."),
        ([item("121075", "Recommendation", ("1", "Chest tube"))], "Chest tube is recommended."),
        (
            [item("1", "Report line", x) for x in ("HISTORY: Mass?", "FINDINGS:", "NO SIGN OF", "MASS.")],
            "NO SIGN OF MASS.",
        ),
        ([item("1", "Lungs", "No sign of acute"), item("1", "Lungs", "Edema.")], "Lungs: No sign of acute Edema."),
        ([finding("No mass on the left"), finding("Effusion.")], "No mass on the left. Effusion."),
        ([finding("Mass", item("1", "Qualifier", ("2", "None"), **MODIFIER))], "Mass (qualifier: none)."),
        ([finding("Mass", item("1", "Clinical context", ABSENT, relation="HAS OBS CONTEXT"))], "Mass"),
        ([item("1", "Heart", "Enlarged")], "Heart: Enlarged"),
        ([finding("Nodule", item("1", "Calcification", ABSENT, **PROPERTY))], "Nodule. No calcification."),
        ([finding(EFFUSION, item("272741003", "Laterality", LEFT, **MODIFIER))], "Left pleural effusion."),
        (
            [
                finding(
                    "Nodule", item("1", "Diameter", 23, **PROPERTY), item("2", "Margin", ("3", "Smooth"), **PROPERTY)
                )
            ],
            "Nodule (diameter: 23 mm; margin: smooth).",
        ),
        ([finding("Nodule.", item("1", "Growth", 0, relation="INFERRED FROM"))], "Nodule. Growth: 0 mm."),
        (
            [finding(PNEUMOTHORAX), certainty(ABSENT, "CONTAINS"), finding(EFFUSION), certainty(PRESENT, "CONTAINS")],
            "No pneumothorax. Pleural effusion.",
        ),
        (
            [certainty(ABSENT, "CONTAINS"), finding(PNEUMOTHORAX), certainty(PRESENT, "CONTAINS"), finding(EFFUSION)],
            "No pneumothorax. Pleural effusion.",
        ),
        ([item(*PNEUMOTHORAX, [certainty(ABSENT, "CONTAINS")])], "No pneumothorax."),
        (
            [item(*PNEUMOTHORAX, [finding("None")]), item("1", "Heart", [finding("Large.")])],
            "No pneumothorax. Heart: Large.",
        ),
        ([item("1", "Pertinent negatives", [finding(PNEUMOTHORAX), finding("Mass")])], "No pneumothorax. No mass."),
        ([finding("Pneumothorax"), item("1", "Comparison", "None")], "Pneumothorax"),
        ([finding("No pneumothorax"), finding("Effusion.")], "No pneumothorax. Effusion."),
        ([finding("There is no"), finding("Pneumothorax.")], "There is no Pneumothorax."),
        ([finding("No effusion, mass"), finding("or pneumothorax.")], "No effusion, mass or pneumothorax."),
        ([running(finding("There is no"), finding(PNEUMOTHORAX), finding("."))], "There is no pneumothorax."),
        ([running(finding("No mass"), finding(EFFUSION))], "No mass. Pleural effusion."),
        (
            [
                running(
                    *(finding("A nodule of"), item("81827009", "Diameter", 23), finding("is seen.")),
                    *(finding(EFFUSION), finding("Pneumothorax", certainty(ABSENT))),
                )
            ],
            "A nodule of diameter 23 mm is seen. Pleural effusion. No pneumothorax.",
        ),
        ([item("1", "Report", [item("2", "History", "Pneumothorax?"), finding("Clear.")])], "Clear."),
        ([item("59776-5", "Findings", [item("121069", "Vorbefund", "Mass."), finding("Clear.")])], "Clear."),
        ([finding("Clear."), item("55109-3", "Complications", "Pneumothorax.")], "Clear. Complications: Pneumothorax."),
        ([finding("结节。\n积液。", certainty(ABSENT))], "未见结节。 未见积液。"),
        ([finding("No mass."), item("121106", "Comment", "Mass.")], "No mass. Mass."),
        ([finding("结节。\n积液。", certainty(ABSENT))], "未见结节。 未见积液。"),
        ([finding("No mass."), item("121106", "Comment", "No mass.")], "No mass."),
        ([item("121065", "Procedure", "FINDINGS: Mass.\nIMPRESSION: Cancer.")], "Mass. Cancer."),
    ],
)
def test_no_finding_is_lost_or_reversed(items, text):
    assert " ".join(narrative(report(*items), "auto").split()) == text


def test_a_modifier_may_be_given_by_reference():
    reference = dataset(RelationshipType="HAS PROPERTIES", ReferencedContentItemIdentifier=[1, 1, 1])
    file = report(finding("Mass", certainty(ABSENT)), finding("Pneumothorax", reference))
    assert narrative(file, "auto") == "No mass.\nNo pneumothorax."
