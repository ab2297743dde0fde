import csv
from pathlib import Path

import pytest

from mrg.plugins.labelers.terms import TermLabeler
from mrg.scoring.metric_specs import make_metrics
from mrg.sdk import MrgError, State

YES, NO, SILENT = State.POSITIVE, State.NEGATIVE, State.UNMENTIONED


@pytest.mark.parametrize(
    ("report", "expected"),
    [
        ("Nodules in the lower lobe of the left lung.", [YES, YES]),
        ("No nodule is seen in the left lung.", [NO, NO]),
        ("The heart is shifted to the left, and the lungs are clear.", [SILENT, SILENT]),
        ("No micronodule. A cleft lobe.", [SILENT, SILENT]),
        ("No nodule on the right, but a nodular left lobe.", [YES, YES]),
        ("右肺未见结节，左肺见斑片影。", [NO, YES]),
    ],
)
def test_terms_are_read_clause_by_clause(report, expected):
    labeler = TermLabeler(topics={"nodule": ["nodul", "结节"], "left": [["left", "左"], ["lung", "lobe", "肺"]]})
    assert labeler.label([report]).tolist() == [expected]


@pytest.mark.parametrize(
    ("term", "report", "state"),
    [
        ("无回声", "左乳见一无回声结节。", YES),
        ("结节", "左乳见一无回声结节。", YES),
        ("结节", "无回声结节。", YES),
        ("无回声", "回声均匀。", SILENT),
        ("无回声", "未见明显无回声区。", NO),
        ("结节", "可见无强化结节。", YES),
        ("斑块", "无名动脉斑块。", YES),
        ("肿瘤", "未分化肿瘤。", YES),
        ("声影", "后方无声影。", NO),
        ("无声影", "后方无声影。", YES),
        ("声影", "后方不伴声影。", NO),
        ("声影", "后方声影不明显。", NO),
        ("扩张", "导管不扩张。", NO),
        ("不扩张", "导管不扩张。", YES),
        ("低回声", "不均质低回声。", YES),
        ("光滑", "壁欠光滑。", NO),
        ("可探及", "可见结节。", SILENT),
        ("探及血流", "CDFI示未探及血流信号。", NO),
        ("血流", "周边及内部均未记录到血流信号。", NO),
        ("肿块", "未 及 肿块 。", NO),
        ("积液", "积液、结节未见。", NO),
        ("积液", "积液：无", NO),
        ("结节", "未见积液仅见结节。", YES),
        ("结节", "未见积液\n右叶结节", YES),
        ("术后", "左乳术后：未见占位。", YES),
        ("ca术后", "左侧乳腺Ca术后。", YES),
        ("base of the lung", "A mass at the base of the lung.", YES),
        ("the base", "A base.", SILENT),
        ("bi-rads 4", "BI-RADS 3.", SILENT),
        ("effusion", "No mass, effusion or edema.", NO),
        ("effusion", "An effusion isn't seen.", NO),
        ("mass", "A mass is present and effusion is not seen.", YES),
        ("mass", "No significant change in the mass.", YES),
    ],
)
def test_a_term_is_matched_whole_and_negated_only_by_a_negation(term, report, state):
    assert TermLabeler(topics={"topic": [term]}).label([report]).item() == state


@pytest.mark.parametrize("term", ["mass, nodule", "结节。囊肿", "", "+"])
def test_a_term_that_could_never_match_is_refused(term):
    with pytest.raises(MrgError, match="could never match"):
        TermLabeler(topics={"topic": [term]})


@pytest.mark.parametrize(
    ("organ", "counts"),
    # The data's own counts are 300 for "postoperative", where its rule drops 术后：未见…, and 170 for "stone", where
    # it counts 无声影.
    [("breast", [1134, 1049, 211, 325, 375, 274, 675, 650]), ("liver", [70, 76, 90, 179, 45, 40])],
)
def test_findings_of_real_ultrasound_reports(real_data, organ, counts):
    folder = real_data / "ultrasound" / organ
    (metric,) = make_metrics([(folder / "findings.yaml").read_text(encoding="utf-8")])
    with (folder / "studies.csv").open(encoding="utf-8") as file:
        reports = [row["report"] for row in csv.DictReader(file) if row["split"] == "train"]
    assert (metric._labeler.label(reports) == YES).sum(0).tolist() == counts


def test_the_ct_findings_ignore_boilerplate():
    (metric,) = make_metrics([Path("benchmarks/ct_findings.yaml").read_text(encoding="utf-8")])
    report = "The texture of both lungs is enhanced, and ground-glass shadow is seen in the right lung."
    states = dict(zip(metric._labeler.topics, metric._labeler.label([report])[0], strict=True))
    assert [topic for topic, state in states.items() if state == YES] == ["ground glass", "right"]


@pytest.mark.parametrize(
    ("report", "state"),
    [
        ("Derrame pleural derecho.", State.POSITIVE),
        ("Sin nódulos ni derrame.", State.NEGATIVE),
        ("Ausencia de derrame.", State.NEGATIVE),
        ("No se observa derrame.", State.NEGATIVE),
        ("Sin nódulos, se observa derrame.", State.POSITIVE),
        ("Sin nódulos pero con derrame.", State.POSITIVE),
        ("Sin embargo persiste el derrame.", State.POSITIVE),
        ("Sin cambios en el derrame pleural derecho.", State.POSITIVE),
        ("No se observan cambios significativos del derrame.", State.POSITIVE),
        ("Derrame sin cambios.", State.POSITIVE),
        ("Sin cambios degenerativos ni derrame.", State.NEGATIVE),
        ("No se descarta un pequeño derrame.", State.POSITIVE),
        ("No se puede descartar derrame.", State.POSITIVE),
        ("Derrame no descartable.", State.POSITIVE),
        ("No puede excluirse derrame.", State.POSITIVE),
        ("Derrame casi resuelto.", State.POSITIVE),
        ("No neumotórax, leve derrame izquierdo.", State.POSITIVE),
        ("No neumotórax, derrame izquierdo ni masas.", State.NEGATIVE),
        ("No hay neumotórax y se observa derrame.", State.POSITIVE),
        ("Sin hallazgos salvo derrame.", State.POSITIVE),
        ("Derrame pleural ausente.", State.NEGATIVE),
        ("Derrame y neumotórax ausentes.", State.NEGATIVE),
        ("Neumotórax ausente y derrame presente.", State.POSITIVE),
        ("Neumotórax ausente, derrame.", State.POSITIVE),
        ("Se descarta derrame.", State.NEGATIVE),
        ("Derrame descartado.", State.NEGATIVE),
        ("Derrame: no.", State.NEGATIVE),
        ("El derrame ya no se observa en el estudio actual.", State.NEGATIVE),
        ("El derrame se ha resuelto.", State.NEGATIVE),
        ("En la base derecha no se observa derrame.", State.NEGATIVE),
    ],
)
def test_spanish_negation(report, state):
    assert TermLabeler(topics={"derrame": ["derrame"]}).label([report]).item() == state


@pytest.mark.parametrize(
    ("report", "state"),
    [
        ("Effusion - pleural thickening is not seen.", NO),
        ("Effusion, consolidation were not found.", NO),
        ("Effusion, edema or pneumothorax is not seen.", NO),
        ("Effusion and edema are not evident today.", NO),
        ("The effusion at the left base, which the last film showed, is not seen today.", NO),
        ("The effusion at the base is no longer seen.", NO),
        ("The effusion has resolved.", NO),
        ("Effusion is absent.", NO),
        ("Effusion has been ruled out.", NO),
        ("Small effusion, edema and pneumothorax are not seen.", YES),
        ("Effusion, pneumothorax is not seen.", YES),
        ("There is effusion and masses are not seen.", YES),
        ("The effusion was not seen on the prior film.", YES),
        ("Effusion with absent lung markings.", YES),
        ("Edema is not seen and effusion is present.", YES),
        ("Cannot exclude effusion.", YES),
        ("Effusion is not excluded.", YES),
        ("Effusion can't be ruled out.", YES),
        ("Effusion has not completely resolved.", YES),
        ("No interval increase in the effusion.", YES),
        ("No effusion or change.", NO),
        ("No pneumothorax, small left effusion.", YES),
        ("No mass, small effusion, or edema.", NO),
        ("No mass and there is effusion.", YES),
    ],
)
def test_english_negation(report, state):
    assert TermLabeler(topics={"effusion": ["effusion"]}).label([report]).item() == state


def test_a_report_in_another_language_gets_no_label_and_a_warning():
    labeler = TermLabeler(topics={"pneumothorax": ["pneumothorax"]})
    reports = ["Kein Pneumothorax.", "Pneumothorax.", "Pas de pneumothorax."]
    assert labeler.label(reports).ravel().tolist() == [SILENT, YES, SILENT]
    (warning,) = labeler.warnings_for(reports)
    assert "2 reports of 3" in warning
    assert "`negations`" in warning
    assert labeler.warnings_for(["Sin neumotórax.", "未见气胸。", "No pneumothorax."]) == []


@pytest.mark.parametrize(
    ("report", "state"),
    [
        ("Kein Pneumothorax.", NO),
        ("Keiner weiß, warum der Pneumothorax links ist.", YES),
        ("気胸なし。", NO),
        ("気胸あり。", YES),
    ],
)
def test_the_user_may_give_another_language_s_negations(report, state):
    labeler = TermLabeler(topics={"pneumothorax": ["pneumothorax", "気胸"]}, negations=["kein", "なし"])
    assert labeler.label([report]).item() == state
    assert labeler.warnings_for([report]) == []
