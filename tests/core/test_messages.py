import json
import pickle

import pytest

from mrg.api.argument_names import as_argument, errors_for_python
from mrg.core.errors import MrgError, together
from mrg.core.messages import Message, setting, worded
from mrg.core.registry.events import Events
from mrg.progress import Display


@pytest.mark.parametrize(
    ("mention", "flag", "argument"),
    [
        (setting("rank-by"), "--rank-by", "`rank_by`"),
        (setting("split", "test"), "--split test", "split='test'"),
        (setting("overwrite", True), "--overwrite", "overwrite=True"),
        (setting("no-baselines", True), "--no-baselines", "baselines=False"),
        (setting("skip-bad", True), "--skip-bad", "settings={'skip_bad': True}"),
        (setting("layout"), "--layout", "`settings['layout']`"),
        (
            setting("column", {"report": "my text"}),
            "--column report=my text",
            "settings={'columns': {'report': 'my text'}}",
        ),
        (setting("set", {"a": "1", "b": "2"}), "--set a=1 --set b=2", "overrides={'a': '1', 'b': '2'}"),
    ],
)
def test_each_edge_words_a_setting(mention, flag, argument):
    message = "Pass " + mention + "."
    assert message == f"Pass {flag}." == json.loads(json.dumps(message))
    assert worded(message, as_argument) == f"Pass {argument}."


def test_a_user_s_text_is_never_altered():
    message = "The id --data {0} is bad. Give " + setting("data") + "."
    assert worded(message, as_argument) == "The id --data {0} is bad. Give `data`."
    with pytest.raises(MrgError, match=r"^Give --data$"), errors_for_python():
        raise MrgError("Give --data")


def test_settings_outlive_lists_and_processes():
    error = pickle.loads(pickle.dumps(together("Faults", [Message(", ").join(["a", setting("out")]), "b"])))
    assert str(error) == "Faults:\n  - a, --out\n  - b"
    with pytest.raises(MrgError, match="a, `out`"), errors_for_python():
        raise error


def test_the_display_words_warnings(capsys):
    for display in (Display(), Display(word_setting=as_argument)):
        Events(display).warn("Give " + setting("data"))
    assert capsys.readouterr().err == "Warning: Give --data\nWarning: Give `data`\n"


def test_a_list_within_a_list_is_indented():
    outer = together("Recipes", [together("a", [setting("out")]).message])
    assert worded(outer.message, as_argument) == "Recipes:\n  - a:\n    - `out`"
