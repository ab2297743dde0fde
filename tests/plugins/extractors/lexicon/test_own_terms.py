import pytest
from click.testing import CliRunner

from mrg.cli import main
from mrg.core.errors import MrgError
from mrg.core.recipes.loading import load_recipe
from mrg.core.registry.options import make_plugin
from tests.support import read_jsonl

TERMS = """\
findings:
  Chondromalacia: [chondral softening, 软骨软化]
  pleural effusion: [pleural water]
  patellar tilt: {at: {patella: [tilted]}}
  gouty nodule: {at: {hand: [nodule]}}
  scar: [fibrosis]
attributes:
  tilted:
places:
  knee, fat pad: [Hoffa's fat pad]
"""


@pytest.fixture
def terms(tmp_path):
    (tmp_path / "terms.yaml").write_text(TERMS, encoding="utf-8")
    return tmp_path / "terms.yaml"


def lexicon(terms):
    return make_plugin("extractor", {"use": "lexicon", "terms": terms})


@pytest.mark.parametrize(
    ("report", "expected"),
    [
        ("Possible chondral softenings of the left patella.", ("chondromalacia", "uncertain", "left", "patella")),
        ("No chondromalacia.", ("chondromalacia", "absent", None, None)),
        ("未见软骨软化。", ("chondromalacia", "absent", None, None)),
        ("Right pleural water.", ("pleural effusion", "present", "right", "pleura")),
        ("The patella is not tilted.", ("patellar tilt", "absent", None, "patella")),
        ("A nodule in the thumb.", ("gouty nodule", "present", None, "hand")),
        ("A gouty nodule.", ("gouty nodule", "present", None, None)),
        ("Edema in Hoffa's fat pad.", ("edema", "present", None, "knee, fat pad")),
        ("Fibrosis.", ("scar", "present", None, None)),
    ],
)
def test_own_terms_are_read_with_the_grammar(terms, report, expected):
    assert [(f.name, f.state, f.side, f.place) for f in lexicon(str(terms)).extract([report])[0]] == [expected]


def test_own_terms_do_not_reach_another_extractor():
    assert lexicon({"findings": {"pannus": []}}).extract(["Pannus."])[0]
    assert lexicon(None).extract(["Pannus."]) == [[]]


def test_a_recipe_holds_the_terms_and_not_their_path(terms):
    recipe = load_recipe("three-module", {"extractor": {"use": "lexicon", "terms": str(terms)}})
    terms.unlink()
    stored = recipe.extractor.options["terms"]
    assert stored["findings"]["chondromalacia"] == {"terms": ["chondral softening", "软骨软化"]}
    assert lexicon(stored).extract(["Chondral softening."])[0][0].name == "chondromalacia"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "should hold a mapping"),
        ("finding: {a: [b]}", "Did you mean 'findings'?"),
        ("findings: [a, b]", "findings should be a mapping"),
        ("findings: {a: b}", "findings.a should be a list of terms"),
        ("findings: {a: [1]}", "should be text"),
        ("findings: {a: ['1']}", "needs a letter"),
        ("findings: {a: [b], A: [c]}", "'a' is given twice"),
        ("findings: {a: {place: lugn}}", "Did you mean 'lung'?"),
        ("findings: {a: {at: {lung: [wobbly]}}}", "no attribute or finding is called 'wobbly'"),
        ("sides: {up: [x]}", "no side is called 'up'"),
        ("findings: {a: [b", "line 1"),
        (None, "terms.yaml"),
    ],
)
def test_bad_terms_are_explained(tmp_path, text, message):
    if text is not None:
        (tmp_path / "terms.yaml").write_text(text)
    with pytest.raises(MrgError) as raised:
        lexicon(str(tmp_path / "terms.yaml"))
    assert message in str(raised.value) and "Value error" not in str(raised.value)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["findings"], "'name': 'pleural effusion'"),
        (["label"], "'label:Pleural Effusion': '1'"),
        (["label", "--labeler", "lexicon"], "'label:pleural effusion': '1'"),
    ],
)
def test_the_commands_take_a_file_of_terms(tmp_path, terms, words, expected):
    data, out = tmp_path / "reports.csv", tmp_path / "out.jsonl"
    data.write_text("study_id,report\na,Right pleural water.\n")
    result = CliRunner().invoke(main, [*words, str(data), "--terms", str(terms), "--out", str(out)])
    assert result.exit_code == 0, result.stderr
    assert expected in str(read_jsonl(out))
