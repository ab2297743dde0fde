import csv
import os
import re
import subprocess
import sys
import warnings
from collections import Counter

import pytest
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.rouge.rouge import Rouge

import mrg
from mrg.core.contracts.reading import ReadingWarning
from mrg.core.evaluation.protocol import make_protocol, versioned
from mrg.scoring.constant_report import constant_report
from mrg.sdk import MrgError

WORDS = ["形态饱满", "包膜光滑", "_SIZE_", "胆囊壁毛糙", "门静脉主干", "实质回声均匀", "肝内胆管", "脾脏不大"]
REPORTS = [
    "肝脏形态饱满，包膜光滑，实质回声均匀。门静脉主干宽约_SIZE_。",
    "胆囊壁毛糙，腔内见强回声，大小约_SIZE_。 CDFI：\n未见血流信号。",
    "肝脏形态饱满，肝内胆管未见扩张，脾脏不大。",
]


@pytest.fixture
def li2024(tmp_path):
    """Writes a dictionary, and returns the protocol that names it."""
    pytest.importorskip("jieba")

    def write(text, encoding="utf-8", name="words.txt"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return {"use": "li2024", "dictionary": tmp_path / name}

    return write


def cut(spec):
    return list(map(make_protocol(spec, []).report, REPORTS))


def as_published(dictionary, drafts, references, tmp_path):
    """BLEU-4 and ROUGE-L from jieba's `load_userdict` and pycocoevalcap alone."""
    tokenizer = pytest.importorskip("jieba").Tokenizer()
    tokenizer.tmp_dir = tmp_path
    with dictionary.open("rb") as file:
        tokenizer.load_userdict(file)
    ours, theirs = (
        {n: [" ".join(word for word in tokenizer.cut(text) if word.strip())] for n, text in enumerate(texts)}
        for texts in (drafts, references)
    )
    return [Bleu(4).compute_score(theirs, ours, verbose=0)[0][3], Rouge().compute_score(theirs, ours)[0]]


def figures(scores):
    return [scores[key]["value"] for key in ("bleu-4", "rouge-l")]


def test_jieba_cuts_words_keeps_punctuation_and_leaves_no_trace(tmp_path):
    pytest.importorskip("jieba")
    text = "肝脏形态饱满， CDFI：\n未见异常。"
    code = f"from mrg.core.evaluation.protocol import *; print(make_protocol('jieba', []).report({text!r}))"
    env = os.environ | {"TMPDIR": str(tmp_path), "PYTHONUTF8": "1"}
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, encoding="utf-8", env=env)
    assert (done.stdout, done.stderr) == ("肝脏 形态 饱满 ， CDFI ： 未见异常 。\n", "") and not list(
        tmp_path.iterdir()
    )


def test_a_missing_jieba_is_named_with_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "jieba", None)
    with pytest.raises(MrgError, match="the extra 'jieba'"):
        versioned("jieba")


def test_the_scores_are_those_of_load_userdict_and_pycocoevalcap(li2024, tmp_path):
    spec = li2024("\n".join([*WORDS, "血流信号 900 n", "强回声 nz", "未见 1", WORDS[0]]))
    drafts = [REPORTS[2], REPORTS[1].replace("强回声", "结石"), REPORTS[0]]
    ours, plain = (mrg.score(drafts, REPORTS, protocol=each, quiet=True)["scores"] for each in (spec, "jieba"))
    assert figures(ours) == pytest.approx(as_published(spec["dictionary"], drafts, REPORTS, tmp_path), abs=1e-9)
    assert figures(ours) != pytest.approx(figures(plain), abs=0.01)


def test_each_protocol_keeps_its_own_dictionary_and_is_named_by_it(li2024):
    specs = [li2024("形态饱满", name="a.txt"), li2024("肝脏形态", name="b.txt"), "jieba"]
    protocols = [make_protocol(spec, []) for spec in specs]
    assert [each.report("肝脏形态饱满") for each in protocols] == ["肝脏 形态饱满", "肝脏形态 饱满", "肝脏 形态 饱满"]
    names = [versioned(spec)["use"] for spec in (*specs[:2], li2024("形态饱满 7"))]
    assert len(set(names)) == 3 and all(re.fullmatch(r"li2024-v1\+[0-9a-f]{8}", name) for name in names)
    assert versioned({"use": "jieba", "dictionary": None}) == "jieba-v1"
    assert versioned(specs[0] | {"use": "jieba"})["use"] == names[0].replace("li2024", "jieba")


@pytest.mark.parametrize(
    ("line", "encoding"),
    [
        ("{}\r\n", "utf-8-sig"),
        ("{}\r", "utf-8"),
        ("{}\r\n", "utf-16"),
        ("{}\r\n", "gbk"),
        ("\n {}\u3000\n\n", "utf-8"),
        ("{} n\n", "utf-8"),
        ("{}\tnz\t\n", "utf-8"),
    ],
)
def test_a_dictionary_is_the_same_however_it_was_saved(li2024, line, encoding):
    clean, saved = li2024("\n".join(WORDS), name="clean.txt"), li2024("".join(map(line.format, WORDS)), encoding)
    with warnings.catch_warnings(action="ignore", category=ReadingWarning):  # It names the encoding that was found.
        assert versioned(saved)["use"] == versioned(clean)["use"] and cut(saved) == cut(clean) != cut("jieba")


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("\n \n", "has no word that jieba can use. A line is"),
        ("形态饱满,3,n\n包膜光滑,3,n", "cannot match line 1, '形态饱满,3,n'.*spaces between"),
        ("形态饱满\n光滑 0", "line 2 has the frequency 0"),
    ],
)
def test_a_dictionary_that_cannot_work_is_refused(li2024, text, says):
    with pytest.raises(MrgError, match=says):
        versioned(li2024(text))


def test_a_word_that_jieba_cannot_match_is_named(li2024):
    with pytest.warns(UserWarning, match="never match 1 of the 2 words .* line 3, '包膜光滑 3 ORG'"):
        versioned(li2024("形态饱满\n\n包膜光滑 3 ORG"))


def test_a_missing_dictionary_is_named_with_its_source(li2024, tmp_path):
    with pytest.raises(MrgError, match=r"dictionary: this option is required.*arXiv:2406.00644.*\{use: li2024"):
        versioned("li2024")
    with pytest.raises(MrgError, match=r"Cannot read .*absent\.txt"):
        versioned({"use": "li2024", "dictionary": tmp_path / "absent.txt"})


@pytest.mark.parametrize(
    ("organ", "repeated", "control"),
    [("breast", [0.462, 0.592], [0.479, 0.609]), ("liver", [0.767, 0.841], [0.767, 0.841])],
)
def test_a_constant_report_gets_its_known_scores_on_ultrasound(real_data, tmp_path, organ, repeated, control):
    """The known scores are those of the best report that recurs. The control may take one that occurs once."""
    data, dictionary = real_data / "ultrasound" / organ / "studies.csv", real_data / "ultrasound" / "jieba-words.txt"
    with data.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    train, val, test = ([row["report"] for row in rows if row["split"] == name] for name in ("train", "val", "test"))
    spec = {"use": "li2024", "dictionary": dictionary}
    recurring = [report for report, count in Counter(train).items() if count > 1]
    report = constant_report(recurring, val, make_protocol(spec, train))
    drafts = {row["study_id"]: report for row in rows if row["split"] == "test"}
    result = mrg.score(drafts, data, protocol=spec, metrics=["bleu", "rouge-l"], quiet=True)
    ours = figures(result["scores"])
    assert ours == pytest.approx(repeated, abs=5e-4)
    assert ours == pytest.approx(as_published(dictionary, [report] * len(test), test, tmp_path), abs=1e-9)
    assert figures(result["controls"]["constant"]) == pytest.approx(control, abs=5e-4)
