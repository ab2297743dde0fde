import os
import subprocess
import sys

import pytest

from mrg.core.evaluation.protocol import versioned
from mrg.sdk import MrgError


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
