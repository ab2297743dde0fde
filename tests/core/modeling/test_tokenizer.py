import pytest

from mrg.core.modeling.tokenizer import FittedTokenizer, length_limit
from tests.support import vocabulary

REPORTS = [
    "A 1.5 cm nodule (left), new; no effusion. PA/lateral: T12-L1, 38°C.",
    "双肺纹理清晰，右肺见1.5 cm结节影（CT值30HU）。",
    "Cœur élargi, <end> <pad> ▲ 2,5 mm.",
]


@pytest.mark.parametrize("kind", ["words", "phrases", "unigram"])
@pytest.mark.parametrize("text", REPORTS)
def test_text_comes_back_as_it_was_written(kind, text, tmp_path):
    vocabulary(REPORTS * 20, kind=kind).save(tmp_path / "v.json")
    fitted = FittedTokenizer.load(tmp_path / "v.json")
    ids = fitted.encode(text)
    assert fitted.decode(ids) == text
    assert not set(ids) & set(fitted.special)


def test_english_is_by_word_and_chinese_by_character():
    fitted = vocabulary(REPORTS)
    assert len(fitted.encode("A 1.5 cm nodule,\n no effusion.")) == 8
    assert len(fitted.encode("双肺纹理清晰")) == 6


def test_an_unseen_word_is_spelled_and_an_unseen_character_is_unknown():
    fitted = vocabulary(REPORTS)
    assert fitted.decode(fitted.encode("A nodular lesion")) == "A nodular lesion"
    assert fitted.encode("Ж")[-1] in fitted.special


@pytest.mark.parametrize("kind", ["words", "phrases", "unigram"])
def test_fitting_is_repeatable(kind):
    assert len({tuple(vocabulary(REPORTS * 20, kind=kind).encode(" ".join(REPORTS))) for _ in range(5)}) == 1


def test_the_length_limit_is_the_longest_report_but_for_outliers():
    assert length_limit([10, 20, 30]) == 30
    assert length_limit([20] * 999 + [5000]) == 30
    assert length_limit([20] * 20 + [5000]) == 1024 and length_limit([1500, 3000]) == 3000


def test_a_phrase_is_common_stays_within_its_clause_and_leaves_its_words():
    texts = ["The heart is normal, the lungs are clear."] * 300 + ["A bullet lies beside the spine."] * 19
    fitted = vocabulary(texts, kind="phrases")
    assert [fitted.decode([token]) for token in fitted.encode(texts[0])] == [
        "The heart is normal,",
        "the lungs are clear.",
    ]
    assert len(fitted.encode(texts[-1])) == 7 and len(fitted.encode("The lungs")) == 2


def test_reports_that_phrases_hardly_shorten_keep_their_words():
    texts = [f"There is a nodule in segment {number} of {number + 1} cm." for number in range(100)]
    assert vocabulary(texts, kind="phrases").pieces() == vocabulary(texts).pieces()
