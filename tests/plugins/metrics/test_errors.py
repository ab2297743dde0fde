import pytest

from mrg.core.registry.options import make
from mrg.plugins.metrics.errors import compares_with_prior
from mrg.scoring.scorer import Scorer
from mrg.sdk import Study

CHINESE = {"use": "terms", "topics": {"nodule": ["结节"], "flow": ["血流"]}}


def errors(draft, reference, **options):
    metric = make("metric", "errors", options)
    metric.fit([])
    scores = metric.reduce(metric.statistics([draft], [reference]))
    assert 2 * scores["errors/total"] == sum(scores.values())
    return {key.removeprefix("errors/"): n for key, n in scores.items() if n and key != "errors/total"}


@pytest.mark.parametrize(
    ("draft", "reference", "expected"),
    [
        ("The lungs are clear.", "Left effusion and a rib fracture.", {"missed": 2}),
        ("Left effusion.", "The lungs are clear.", {"invented": 1}),
        ("Left effusion.", "Right-sided effusion.", {"wrong-side": 1}),
        ("Effusion, larger on the left.", "Pleural effusion: right", {"wrong-side": 1}),
        ("LLL opacity, likely atelectasis.", "Atelectasis in the right base.", {"invented": 1, "wrong-side": 1}),
        ("Left effusion and right pneumothorax.", "Right effusion and left pneumothorax.", {"wrong-side": 2}),
        ("No right effusion. Left effusion.", "Right effusion.", {"wrong-side": 1}),
        ("Left effusion, cardiomegaly.", "Right effusion, cardiomegaly.", {"wrong-side": 1}),
        ("Left PICC ends in the right atrium.", "Right PICC.", {"wrong-side": 1}),
        ("Left effusion.", "Effusion.", {}),
        ("Left effusion.", "Left and right effusions.", {}),
        ("Stable cardiomegaly.", "Cardiomegaly.", {"false-comparison": 1}),
        ("Stable cardiomegaly.", "Cardiomegaly is again seen.", {}),
    ],
)
def test_english(draft, reference, expected):
    assert errors(draft, reference) == expected


@pytest.mark.parametrize(
    ("draft", "expected"),
    [
        ("双侧腺体紊乱，左乳见一结节，可探及血流。", {}),
        ("双侧腺体紊乱，右乳见一结节，可探及血流。", {"wrong-side": 2}),
        ("左乳未见结节。右 乳 见 结 节 ， 未探及血流。", {"wrong-side": 1, "missed": 1}),
        ("左乳结节较前增大，可探及血流。", {"false-comparison": 1}),
    ],
)
def test_chinese(draft, expected):
    assert errors(draft, "左侧乳腺见一无回声结节，内可见血流信号。", labeler=CHINESE) == expected


@pytest.mark.parametrize(
    ("report", "compares"),
    [
        ("The effusion has decreased.", True),
        ("No significant change from the prior study.", True),
        ("Larger than before.", True),
        ("No new opacity.", True),
        ("与前片比较无明显变化。", True),
        ("Increased markings and degenerative change.", False),
        ("Evidence of prior surgery.", False),
        ("No prior study is available.", False),
        ("Comparison with previous films would be helpful.", False),
        ("肝肾回声对比增强。建议与前片比较。", False),
    ],
)
def test_comparisons(report, compares):
    assert compares_with_prior(report) == compares


def test_results_hold_the_counts_and_the_rules_and_say_when_the_labeler_reads_nothing():
    def evaluate(reference, draft):
        studies = [Study(name, name, report=reference) for name in "ab"]
        return Scorer([make("metric", "errors"), make("metric", "clinical")], "as-is", studies).evaluate([draft] * 2)

    results = evaluate("Left effusion.", "Right effusion.")
    assert results["rules"] == {"errors": "1", "chexpert": "2"}
    assert results["findings"]["errors"]["Pleural Effusion"]["wrong_side"] == 2
    assert any("errors say nothing" in text for text in evaluate("左侧积液。", "正常。")["warnings"])
