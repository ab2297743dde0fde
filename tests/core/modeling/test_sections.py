from mrg.core.data.loading import load_data
from mrg.core.data.settings import DataSettings
from mrg.core.modeling.sections import ImpressionBoundary, has_sections
from mrg.core.registry.options import make
from mrg.scoring.sections import section_scores
from mrg.sdk import Study

FINDINGS = [
    "The lungs are clear.",
    "There is a nodule.",
    "The heart is normal.",
    "双肺纹理清晰。",
    "左肺见结节，边界清",
]
IMPRESSIONS = ["No acute disease.", "1. Nodule. 2. CT is advised.", "未见异常。"]


def study(findings, impression, name="s"):
    return Study(name, name, report=f"{findings} {impression}".strip(), findings=findings, impression=impression)


def test_the_boundary_is_found_in_texts_that_training_did_not_have(tmp_path):
    pairs = [(f"{a} {b}", c) for a in FINDINGS for b in FINDINGS if a != b for c in IMPRESSIONS]
    ImpressionBoundary.fit([study(*pair) for n, pair in enumerate(pairs) if n % 7]).save(tmp_path / "saved")
    splitter = ImpressionBoundary.load(tmp_path / "saved")
    for findings, impression in [*pairs[::7], (" ".join(FINDINGS[:3]), "")]:
        assert splitter.split(f"{findings} {impression}") == {"findings": findings, "impression": impression}
    assert splitter.split(" ") == {} and b"nodule" not in (tmp_path / "saved").read_bytes()


def test_wording_that_few_patients_have_gets_no_weight():
    train = [study("Clear.", "Normal.", name) for name in "abc"] + [study("Clear.", "Rare sponge.", "d")] * 3
    fitted = [ImpressionBoundary.fit(each, 3)._weights.nonzero()[0] for each in (train, train[:3])]
    assert set(fitted[0]) <= set(fitted[1]) < set(ImpressionBoundary.fit(train)._weights.nonzero()[0])


def test_only_a_target_of_both_sections_has_sections():
    both = study("Clear.", "Normal.")
    findings = Study("s", "s", report="Clear.", findings="Clear.", impression="Normal.")
    assert has_sections([both, both, study("Clear.", "")]) and not has_sections([findings])


def test_each_section_is_scored_on_the_studies_that_have_it():
    test = [study("a b c d", "e f g h", "1"), study("i j k l", "m n o p", "2"), study("q r s t", "", "3")]
    drafts = [{"findings": each.findings, "impression": "z"} for each in test[:2]] + [{"findings": "q r s t"}]
    splits = dict.fromkeys(("train", "val", "fit_on"), test)
    scores = section_scores(lambda: [make("metric", "bleu")], "default", drafts, test, **splits)
    found = [(each["target"], each["studies"], round(each["scores"]["bleu-1"]["value"], 3)) for each in scores.values()]
    assert found == [("findings", 3, 1), ("impression", 2, 0)]


def test_the_boundary_of_real_reports(real_data):
    """The manual's figure."""
    studies = load_data(real_data / "open-i" / "kaggle", DataSettings(target="both"), images=False).studies
    splitter = ImpressionBoundary.fit([each for each in studies if each.split == "train"])
    right = [splitter.split(each.report)["impression"] == each.impression for each in studies if each.split == "val"]
    assert len(right) == 329 and sum(right) >= 315
