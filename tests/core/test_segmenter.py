import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrg.core.segmenter import (
    is_han,
    is_unspaced,
    sentence_end,
    sentence_numbers,
    split_after,
    split_clauses,
    split_sentences,
    split_tokens,
    split_words,
    word_spans,
)


@given(st.text())
def test_tokens_and_sentences_join_to_their_text(text):
    assert "".join(split_tokens(text)) == "".join(split_sentences(text)) == text.rstrip()
    assert [text[start:end] for start, end in word_spans(text)] == split_words(text)


def test_numbers_stay_whole_and_chinese_goes_by_character():
    tokens = split_tokens("A 1.5 cm ground-glass nodule. 左肺。Clear")
    assert tokens == ["A", " 1.5", " cm", " ground-glass", " nodule", ".", " 左", "肺", "。", "Clear"]
    assert sentence_numbers(tokens) == [0, 0, 0, 0, 0, 0, 1, 1, 1, 2]


def test_words_are_those_that_stored_runs_hashed():
    assert split_words("Dr ___'s 1.5 cm_left CT左肺, é") == [
        "Dr",
        "___",
        "s",
        "1",
        "5",
        "cm",
        "left",
        "CT",
        "左",
        "肺",
        "é",
    ]


def test_a_sentence_keeps_its_number_and_its_marks():
    assert split_sentences("1. A 2.5 cm mass?! 2. 未见积液；Clear") == ["1. A 2.5 cm mass?!", " 2. 未见积液；", "Clear"]


def test_clauses_end_at_lines_and_wide_commas_too():
    assert split_clauses("A 2.5 cm mass, left\n肝大，脾大。") == ["A 2.5 cm mass, left\n", "肝大，", "脾大。"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "Dr.| J.| Lee: 1.5 cm.|No;| x\n\ny"),
        ({"stops": ";"}, "Dr. J. Lee: 1.5 cm.No;| x\n\ny"),
        ({"spaced": True}, "Dr. |J. |Lee: 1.5 cm.No;| x\n\ny"),
        ({"abbreviations": ["dr"], "also": "\n\n"}, "Dr. J. Lee: 1.5 cm.|No;| x\n\n|y"),
    ],
)
def test_a_caller_says_what_ends_a_sentence(options, expected):
    assert "|".join(split_after("Dr. J. Lee: 1.5 cm.No; x\n\ny", sentence_end(**options))) == expected


def test_scripts():
    assert [(is_han(text), is_unspaced(text)) for text in ("肺a", "ปอด", "a肺", "")] == [
        (True, True),
        (False, True),
        (False, False),
        (False, False),
    ]
