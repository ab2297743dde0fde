import itertools

from mrg.core.data.masking import Masked, Masker
from mrg.sdk import BLANK, Identifier, Study


def test_every_span_is_found_again_in_the_original():
    original = "Al has 1234567 and B"
    masked = Masked.of(original, [Identifier(0, 2, "name"), Identifier(7, 14, "id"), Identifier(19, 20, "name")])
    assert masked.text == f"{BLANK} has {BLANK} and {BLANK}"
    origins = [*[(0, 2)] * 3, *((n, n + 1) for n in range(2, 7)), *[(7, 14)] * 3]
    origins += [*((n, n + 1) for n in range(14, 19)), *[(19, 20)] * 3]
    for start, end in itertools.combinations(range(len(masked.text) + 1), 2):
        assert masked.original_span((start, end)) == (origins[start][0], origins[end - 1][1])


def test_a_name_of_the_data_is_blanked_in_its_own_report_and_elsewhere_only_whole():
    masker, own = Masker(), "Quarrington is well."
    masker.learn([Study("a", "a", report=own, identifiers=("Ilse Quarrington",))])
    texts = [masker.mask([text])[0].text for text in (own, "As Ilse Quarrington had.", "Quarrington Street sign.")]
    assert texts[:2] == [f"{BLANK} is well.", f"As {BLANK} had."] and "Quarrington" in texts[2]
