"""Every name and story is invented."""

from unittest.mock import ANY

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrg.core.generation.guarding import guarded_topics
from mrg.core.modeling.wording_index import TrainingWording, WordingIndex
from mrg.core.prediction.draft import blank_warning
from mrg.core.recipes.loading import load_recipe
from mrg.plugins.guards.copies import CopyGuard
from mrg.sdk import DraftContext, Finding, Study

STOCK = ["The heart size is normal.", "The lungs are clear.", "No pleural effusion.", "No pneumothorax."]
STOCK += ["There is a small left pleural effusion.", "双肺纹理清晰。"]
FINDINGS = [
    "Large right tension pneumothorax with mediastinal shift.",
    "A bullet fragment lies behind the left ventricle beside three broken sternal wires and a retained sponge.",
    "There is a LARGE SADDLE EMBOLUS.",
    "Free air under the diaphragm, consistent with Boerhaave.",
    "Findings are consistent with Kaposi sarcoma.",
    "Pneumatosis intestinalis and portal venous gas.",
    "The patient has a large zygomycete ball.",
    "Luftsichel sign.",
    "A swallowed toothbrush lies in the stomach.",
    "Metaphyseal corner fractures, concerning for abuse.",
    "Twin pregnancy with an estimated weight of 1950 grams.",
    "Nodule volume is 15230 mm3. Left rib fractures 9/10/11.",
    "A bipolar lead has perforated the right ventricle; MR is not advised.",
    "Discussed with Dr. ___: oesophageal haematoma and a type A dissection.",
    "The patient has scoliosis and sarcoidosis.",
    "左乳外上象限见一枚弹片样强回声，后方伴彗星尾征，紧邻假体破裂口处。",
    "患者右肺见蝴蝶样阴影。",
    "该患者有布加综合征。",
    "On ___ the hydatid ruptured.",
    "Since ___ the Impella has migrated.",
    "The child has croup.",
    "She has Fournier gangrene.",
    "Known lymphoma has recurred in the mediastinum.",
    "Syphilitic aortitis.",
    "Bone age is 12 years old in this boy.",
]
STORIES = {
    "mr okonkwo has kaposi sarcoma from hiv and a large right pneumothorax.": "mr ___ and a large right pneumothorax.",
    "mr ___ has kaposi sarcoma from hiv and a large right pneumothorax.": "mr ___ and a large right pneumothorax.",
    "She was stabbed by her husband and has no pneumothorax.": "She was ___ and has no pneumothorax.",
    "Left hemothorax in this 34 year old violinist, who is a prisoner.": None,
    "quarrington has a right pneumothorax.": "___ has a right pneumothorax.",
    "Rib fractures from the Dunmore lighthouse explosion.": "Rib fractures from the ___.",
    "Known lymphoma, with a new left mass.": "Known ___, with a new left mass.",
    "Right pneumothorax in tunde okonkwo.": "Right pneumothorax in ___.",
    "She is a violinist with a left effusion.": "She is a ___ with a left effusion.",
    "Left effusion after travel to Eritrea.": "Left effusion after travel to ___.",
    "Cavitation, see 88213377.": "Cavitation, see ___.",
    "患者张伟有艾滋病史，右肺见空洞。": None,
}


def guard_of(indexes, has_all=True, **options):
    wording = TrainingWording(indexes, has_all)
    return lambda text, own=(): CopyGuard(**options).check(text, DraftContext(wording=wording, own_texts=own))


def index_of(*private):
    common = [Study("", str(n), report=" ".join(STOCK)) for n in range(3)]
    return WordingIndex.fit([*common, *(Study("", "one", report=text) for text in private for _ in range(8))])


@pytest.mark.parametrize("finding", FINDINGS)
def test_a_finding_that_one_patient_had_stays(finding):
    report = f"{STOCK[0]} {finding}"
    assert guard_of([index_of(report)])(report) == (report, {})


@pytest.mark.parametrize(("story", "expected"), [pair for pair in STORIES.items() if pair[1]])
def test_one_patients_story_goes_and_the_finding_stays(story, expected):
    guard = guard_of([index_of(story)])
    assert guard(f"{STOCK[0]} {story} {STOCK[2]}").text == f"{STOCK[0]} {expected} {STOCK[2]}"


def test_a_word_stays_if_the_runs_extractor_reads_it_as_a_finding():
    story = "quarrington has a right pneumothorax."
    context = DraftContext(
        wording=TrainingWording([index_of(story)]),
        findings_of=lambda text: [Finding(name="own term")] * ("quarrington" in text),
    )
    assert CopyGuard().check(f"{STOCK[0]} {story}", context) == (f"{STOCK[0]} {story}", {})


def test_an_age_a_trade_and_a_chinese_history_go():
    guard = guard_of([index_of(*STORIES)])
    english, chinese = (guard(story).text for story, expected in STORIES.items() if not expected)
    assert english == "Left hemothorax in this ___ year old ___."
    assert chinese.endswith("右肺见空洞。") and "艾滋" not in chinese


@given(st.lists(st.sampled_from([*STOCK, *FINDINGS]), max_size=8))
def test_stock_phrases_stay_in_any_order_even_if_one_patient_has_that_order(sentences):
    report = " ".join(sentences)
    assert guard_of([index_of(report)])(report).text == report


def test_what_the_patients_own_texts_say_stays():
    story = "She was stabbed by her husband and has no pneumothorax."
    guard = guard_of([index_of(story)])
    assert guard(story, [f"Earlier: {story}"]).text == story
    assert guard(story, ["Stabbed."]).text == "She was stabbed by her ___ and has no pneumothorax."


def test_a_patient_in_two_runs_is_still_one_patient():
    story = "Rib fractures from the Dunmore lighthouse explosion."
    assert "Dunmore" not in guard_of([index_of(story)] * 3)(story).text


def test_words_that_nobody_has_go_only_if_some_training_reports_are_unknown():
    story = "mr okonkwo has a large right pneumothorax."
    assert guard_of([index_of()])(story).text == story
    assert guard_of([index_of()], has_all=False)(story).text == "mr ___ has a large right pneumothorax."


def test_a_language_that_it_cannot_read_keeps_its_findings_and_is_marked():
    common = "Silueta cardíaca de tamaño conservado. Senos costofrénicos libres."
    report = f"{common} Gran neumotórax derecho a tensión."
    studies = [*(Study("", str(n), report=common) for n in range(3)), Study("", "one", report=report)]
    assert guard_of([WordingIndex.fit(studies)])(report) == (report, {"borrowed": ANY})


def test_a_mined_topic_that_is_one_patients_story_loses_its_name():
    wording = TrainingWording([index_of("mr okonkwo has hiv and a tension pneumothorax.")])
    recipe = load_recipe("baselines/probe", {"guards.copies.blank": False})
    assert guarded_topics(["tension pneumothorax", "hiv", "mr okonkwo"], recipe, lambda: wording) == (
        "tension pneumothorax",
        "___ 2",
        "___ 3",
    )


@pytest.mark.parametrize(
    ("text", "warned"),
    [
        ("There is a ___.", True),
        ("Seen on __.", True),
        ("No XXXX of it.", True),
        ("大小约_2DS__Loc_。", False),
        ("", False),
    ],
)
def test_a_blank_is_warned_of(text, warned):
    assert ("blank" in blank_warning(text)) == warned
