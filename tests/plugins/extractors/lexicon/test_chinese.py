import cProfile
import pstats
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrg.core.findings.contradictions import contradictions
from tests.plugins.extractors.lexicon.sentences import EXTRACTOR, differences, sentences_in, unread

CHINESE = sentences_in("chinese_sentences.txt")
SENTENCES = CHINESE | sentences_in("ultrasound_sentences.txt")


def read(report):
    return [replace(finding, span=None) for finding in EXTRACTOR.extract([report])[0]]


@pytest.mark.parametrize("sentence", SENTENCES)
def test_sentence(sentence):
    assert differences(read(sentence), SENTENCES[sentence]) == ([], [])
    assert contradictions(read(sentence)) == []


@pytest.mark.parametrize(
    ("chinese", "english"),
    [
        ("甲状腺左叶见一低回声实性结节，约8mm。", "There is an 8 mm solid hypoechoic nodule in the left thyroid lobe."),
        ("右肾见一无回声区，约2cm。", "A 2 cm anechoic lesion in the right kidney."),
        ("肝脏回声增强。", "The liver is echogenic."),
        ("胆囊结石。", "Stones in the gallbladder."),
        ("左侧颈部淋巴结肿大。", "Left cervical lymphadenopathy."),
        ("右膝关节积液。", "Right knee effusion."),
        ("左侧精索静脉曲张。", "Left varicocele."),
    ],
)
def test_both_languages_give_the_same_names(chinese, english):
    first, second = ([(f.name, f.state, f.side, f.size) for f in read(report)] for report in (chinese, english))
    assert first and first == second


PLAIN = "甲状腺左叶见一低-无回声结节，约1.2×0.8cm，边界清晰，TI-RADS 3类。双侧颈部未见肿大淋巴结。"


@pytest.mark.parametrize(
    "report",
    [
        "甲狀腺左葉見一低-無迴聲結節，約1.2×0.8cm，邊界清晰，TI-RADS 3類。雙側頸部未見腫大淋巴結。",
        "甲状腺左叶见一低－无回声结节，约１．２×０．８ｃｍ，边界清晰，ＴＩ－ＲＡＤＳ：３类。双侧颈部未见肿大淋巴结。",
        "甲状腺 左叶 见 一低 - 无 回声 结节 , 约 1.2 × 0.8 cm , 边界 清晰 , ti - rads 3 类 . 双侧 颈部 未见 肿大淋巴结",
        " ".join(PLAIN.replace(" ", "")),
        PLAIN.replace("，", "").replace("。", ""),
    ],
    ids=["traditional", "full width", "words", "characters", "no punctuation"],
)
def test_other_ways_of_writing_read_alike(report):
    assert [(finding.name, finding.size) for finding in read(PLAIN)] == [
        ("nodule", "1.2 x 0.8 cm"),
        ("lymphadenopathy", None),
    ]
    assert read(report) == read(PLAIN)


@pytest.mark.parametrize(
    ("report", "clauses"),
    [
        ("肝脏大小正常。胸腺增大。", ["胸腺增大"]),
        ("右眼视网膜脱离。", ["右眼视网膜脱离"]),
        ("胎盘位置正常，羊水过少。", ["羊水过少"]),
        ("肝内见囊肿及包虫。", ["肝内见囊肿及包虫"]),
        ("甲状腺包膜不完整。", ["甲状腺包膜不完整"]),
        ("甲状腺区未见正常腺体。", ["甲状腺区未见正常腺体"]),
        ("未见视网膜脱离。胰腺因肠气干扰显示不清。建议穿刺活检。", []),
    ],
)
def test_what_may_state_an_unknown_finding_is_unread(report, clauses):
    assert unread(report) == clauses


def test_an_unknown_organ_s_state_is_not_the_last_organ_s():
    assert [finding for finding in read("肝脏大小正常，胸腺增大。") if finding.stated] == []


def test_a_span_holds_the_words_that_name_the_finding():
    report = "甲状腺大小正常。左叶见一囊肿，边界清晰。Mild splenomegaly."
    stated = [report[slice(*finding.span)] for finding in EXTRACTOR.extract([report])[0] if finding.stated]
    assert stated == ["左叶见一囊肿", "Mild splenomegaly"]


@pytest.mark.parametrize(
    ("report", "contradicts"),
    [
        ("双侧乳腺未见占位性病变。左乳见一低回声结节。", True),
        ("右侧乳腺未见占位性病变。左乳见一低回声结节。", False),
        ("双侧乳腺未见占位性病变。左乳皮下见一高回声结节。", False),
        ("甲状腺左叶见一结节，余腺体内未见结节。", False),
        ("胆囊腔内未见异常回声，壁上见一息肉。", False),
    ],
)
def test_a_denial_reaches_no_further_than_its_site(report, contradicts):
    assert bool(contradictions(read(report))) == contradicts


def calls_to_read(report):
    with cProfile.Profile() as profile:
        EXTRACTOR.extract([report])
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize(
    "piece",
    ["左叶见结节约5mm边界清", "左、", "多发", "未见占位", "，左侧大者，另一个", "结节及", "左肺及", "，可能", "的"],
)
def test_work_is_in_proportion_to_a_run_on_report(piece):
    EXTRACTOR.extract(["肝脏正常。"])
    short, long = (calls_to_read(f"双叶见多发结节{piece * count}结节") for count in (300, 1200))
    assert long < 5 * short


PIECES = sorted({sentence[start : start + 3] for sentence in CHINESE for start in range(0, len(sentence), 3)})


@given(st.lists(st.sampled_from([*PIECES, *"，；。：？（ \n"]), max_size=25).map("".join))
def test_spans_lie_within_any_text(report):
    spans = [*(finding.span for finding in EXTRACTOR.extract([report])[0]), *EXTRACTOR.unread(report)]
    assert all(0 <= start < end <= len(report) for start, end in spans)
