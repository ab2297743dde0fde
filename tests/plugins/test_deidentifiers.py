import pytest

from benchmarks.identifiers import plant
from mrg.core.data.identifiers import Redactor, redacted
from mrg.core.registry.discovery import installed
from mrg.plugins.deidentifiers.ner import HubNer
from mrg.plugins.deidentifiers.rules import Rules
from mrg.sdk import MrgError
from mrg.testing.conformance.cases import outcomes, verdict
from tests.support import TEXTS


def cleaned(*texts, known=(), plugin=None):
    found = Redactor([plugin or Rules()]).find(texts, known)
    return [redacted(text, found.get(place, ())) for place, text in enumerate(texts)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Discussed with Dr. Lindqvist at 555-014-2231 on 02/22/2024.", "Discussed with Dr. ___ at ___ on ___."),
        ("Mr. White has a cough. Stable since 3 March 2021 at 14:05.", "Mr. ___ has a cough. Stable since ___."),
        ("Clear.\nElectronically signed by Carla de la Cruz, M.D. on 2024-02-22 16:40", "Clear."),
        ("Signed by Carla Espinoza, MD. Addendum: small effusion.", "Signed by ___, MD. Addendum: small effusion."),
        ("O'BRIEN, SIOBHAN  MRN: 123-45-67  Acc# CR24001", "___  MRN: ___  Acc# ___"),
        ("DISCUSSED WITH DR. OKAFOR BY PHONE. LUNGS ARE CLEAR.", "DISCUSSED WITH DR. ___ BY PHONE. LUNGS ARE CLEAR."),
        ("Pt: MWANGI,VIKRAM (5305-6095)\nClear.", "Pt: ___ (___)\nClear."),
        ("Mr. White (48 15 16) and Mrs. Okafor #4815 have a cough.", "Mr. ___ (___) and Mrs. ___ #___ have a cough."),
        ("Clear. 1074-2296. Drained 1000-1500 mL.", "Clear. ___. Drained 1000-1500 mL."),
        ("Given by Dr. Okafor, 1000 mL in all.", "Given by Dr. ___, 1000 mL in all."),
        ("discussed with dr. nakamura today", "discussed with dr. ___ today"),
        ("Seen by Dr Ng, Dr. Ward and Mark Green. It was small.", "Seen by Dr ___, Dr. ___ and ___. It was small."),
        (
            "JANE DOE AND JOHN SMITH WERE TOLD THAT THE LUNGS ARE CLEAR.",
            "___ AND ___ WERE TOLD THAT THE LUNGS ARE CLEAR.",
        ),
        ("name: zorander quill, told mary a. long at 14:32", "name: ___, told ___ at ___"),
        ("Comparison: 3/19. Prior CT 2019. Call 317–555–0142 ext. 22.", "Comparison: ___. Prior CT ___. Call ___."),
        ("See https://pacs.example.org/a?acc=12, UID 1.2.840.9.3 or a.b [at] example.org.", "See ___, UID ___ or ___."),
        ("Home: Hauptstraße 12, 10115 Berlin; 14 elm street, springfield.", "Home: ___; ___."),
        ("报告人：买买提·艾力；姓名 赵 敏 性别 女", "报告人：___；姓名 ___ 性别 女"),
        ("Lives at 12 Oak Hill Road, Eastbrook, IN 46001. Mail a.b@example.org.", "Lives at ___. Mail ___."),
        (
            "患者王建国，住院号：0048151。与2023年5月6日比较。报告医师：李敏 审核医师：欧阳静",
            "患者___，住院号：___。与___比较。",
        ),
    ],
)
def test_identifiers_are_blanked_and_signatures_removed(text, expected):
    assert cleaned(text) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "A Swan-Ganz catheter, Kerley B lines and Hampton's hump. Westermark sign is absent. No Rigler sign.",
        "Seen with a Mahurkar catheter and a Tenckhoff catheter, per Fleischner Society criteria. MR is advised.",
        "A 12.5 x 10.2 x 11.0 mm mass, 1.2-1.5 cm, 500-1000 mL, 120-140 HU, DLP 12345 mGy. Series 3, image 124.",
        "Fractures of the 10/11/12 ribs, T10-11-12 and L4-5, in the distal 1/3. Mass at 10:00, 3 cm from the nipple.",
        "Frank blood. Will repeat. Mark the site. A Thomas splint, a Douglas pouch, at 2:30, 3 cm deep. ANA positive.",
        "The NG tube is in place. Seen in the ED for DOE. Read as normal. Call us. Ward 5. Signed by the resident.",
        "PA and Lateral Chest. Findings: Mild Cardiomegaly. Left Lower Lobe Atelectasis. This may be COPD, CHF.",
        "THE LUNGS ARE CLEAR WITHOUT FOCAL CONSOLIDATION, EFFUSION, OR PNEUMOTHORAX. PATIENT ROTATION LIMITS IT.",
        "Kein Nachweis von Infiltraten. Der Herzschatten ist nicht verbreitert, mit Aortensklerose und ohne Erguss.",
        "患者高血压病史3年，左肺上叶见1.2×0.8cm结节，3月后复查。请临床医生结合病史，右乳10点钟方向见低回声。",
    ],
)
def test_measurements_anatomy_and_eponyms_stay(text):
    assert cleaned(text) == [text]


def test_a_name_is_found_wherever_it_stands_once_a_title_or_the_data_gives_it():
    bare = "Lindqvist is away. 张伟明来院复查。See Q7731."
    assert cleaned(bare) == [bare]
    assert (
        cleaned(bare, "Seen by Dr. Lindqvist.", known=["张^伟明", "Q7731"])[0] == "___ is away. ___来院复查。See ___."
    )
    assert cleaned("Small effusion. Baker cyst.", known=["Small^Ann", "Baker^Tom"]) == ["Small effusion. Baker cyst."]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_nearly_all_planted_identifiers_are_found(language):
    planted = plant((TEXTS if language == "en" else ["双肺未见异常。"] * 3) * 100, "development", language)
    spans = Redactor([Rules()]).find([each.text for each in planted])
    found = [
        any(own.start <= span.start + 1 and span.end - 1 <= own.end for own in spans.get(number, ()))
        for number, each in enumerate(planted)
        for span in each.spans
    ]
    assert len(found) > 500 and sum(found) > 0.97 * len(found)


@pytest.mark.downloads
def test_a_named_entity_model_finds_a_name_without_a_cue_and_keeps_eponyms():
    ner, long = HubNer(), "The lungs are clear. " * 110
    texts = f"{long}Lindqvist took the film to Mary.", "A Swan-Ganz catheter and Kerley lines."
    assert cleaned(*texts, plugin=ner) == [f"{long}___ took the film to ___.", texts[1]]
    with pytest.raises(MrgError, match="no entity type 'PERSON'"):
        cleaned("Text.", plugin=HubNer(labels=("PERSON",)))


@pytest.mark.downloads
def test_the_named_entity_model_passes_the_kit():
    assert verdict(list(outcomes(installed().find("deidentifier", "hub-ner"), {}, None))) == "passed"
