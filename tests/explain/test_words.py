import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrg.explain.words import align, changes, words_by_sentence
from tests.support import vocabulary


def test_a_word_spelled_from_pieces_owns_them_all():
    known = vocabulary()
    ids = [*known.encode("The hearts is."), known.end]
    words, parts = align(ids, known.decode)
    assert [known.decode([id for id, part in zip(ids, row, strict=True) if part]) for row in parts] == [
        word.strip() for word in words
    ]
    assert parts.sum(1).tolist() == [1, 2, 1, 1]


def test_words_keep_their_sentences_though_the_tokenizer_lost_some():
    words = ["1", ".", " A", " nodule", ".", " No", " effusion", "."]
    assert words_by_sentence(words, ["1. A spiculated nodule.", " No effusion.", ""]) == [
        [0, 1, 2, 3, 4],
        [5, 6, 7],
        [],
    ]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (
            "A small left nodule. Old fracture. The heart\nis normal",
            "the heart is normal. A large left nodule. No effusion.",
            "=the heart is normal.|-A small left nodule.|+A large left nodule.|+No effusion.|-Old fracture.",
        ),
        ("1. No effusion. 2. A 1.5 cm nodule.", "A 1.5 cm nodule...", "=A 1.5 cm nodule...|-1. No effusion."),
        ("左肺结节。心影正常。", "心影正常。右肺结节。", "=心影正常。|-左肺结节。|+右肺结节。"),
        ("Nodule < 5 mm.", "Nodule > 5 mm.", "-Nodule < 5 mm.|+Nodule > 5 mm."),
        ("Clear.", "", "-Clear."),
    ],
)
def test_changes_are_whole_sentences_in_any_order(before, after, expected):
    signs = {"kept": "=", "added": "+", "removed": "-"}
    assert "|".join(signs[each["change"]] + each["text"].strip() for each in changes(before, after)) == expected


@given(st.text("ab 1.;\n"), st.text("ab 1.;\n"))
def test_changes_join_to_the_draft(before, after):
    assert "".join(each["text"] for each in changes(before, after) if each["change"] != "removed") == after.rstrip()
