import pytest

from mrg import MrgError
from mrg.core.io.yaml import dump, parse

BOMB = "a0: &a0 [x, x, x]\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12))


def test_scalars_read_as_people_mean_them():
    values = parse("[5e-4, 1.0E+3, no, on, true, 010, 12, 2020-01-01, null, none, 1:30]", "r")
    assert values == [5e-4, 1000.0, "no", "on", True, "010", 12, "2020-01-01", None, "none", "1:30"]
    names = ["1_000", "0x1F", "0o17", ".inf", "1e400", "=", "2020-01-01 10:00:00"]
    assert parse(f"[{', '.join(names)}]", "r") == names
    assert parse("{ask: Is it clear? Say why, url: http://x/y}", "r") == {
        "ask": "Is it clear? Say why",
        "url": "http://x/y",
    }
    assert parse("%YAML 1.1\n---\n[no, 010]", "r") == ["no", "010"]


def test_dumped_values_read_back_unchanged():
    values = {"a": [3e-05, "5e-4", "no", "010", "null", "", None, "胸", ": a", "a?", "<<", "\x85"], "b.c": {"d": True}}
    assert parse(dump(values), "r") == values
    assert dump({"b": ["no", ".5e3", "x"], "a": 1}) == "b: ['no', '.5e3', x]\na: 1\n"


def test_anchors_and_merges_work():
    assert parse("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}", "r")["b"] == {"x": 1, "y": 3}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: 2\na: 3", "r line 3: the key 'a' is repeated"),
        ("a: !!python/object/apply:os.getcwd []", "takes no tags"),
        ("a:\n\tb: 1", "line 2.*Use spaces"),
        ("\ufeff胸: 1\n\tb: 1", "line 2.*Use spaces"),
        ("a: 1\n---\nb: 2", "line 2: expected a single document"),
        ("a: \udce9", "is not YAML"),
        ("a: &x 1\nb: &x 2", "line 2: the anchor 'x' is repeated"),
        ("%YAML 1.3\n---\na: 1", "line 1: found incompatible YAML document"),
        ("1: a", "a key must be a name"),
        ("[" * 30, "nested more than 20"),
        ("[" * 5000, "nested more than 20|maximum nesting depth"),  # libyaml has a limit of its own from 0.2.6.
        (BOMB, "expands to more than"),
        ("a: &a [*a]", "expands to more than"),
        ("#" * 200_001, "more than 200,000 characters"),
        ("a: \0", "is not YAML"),
    ],
    ids=lambda value: value[:12],
)
def test_refusals_name_the_cause(text, message):
    with pytest.raises(MrgError, match=message):
        parse(text, "r")


@pytest.mark.parametrize(
    ("text", "hint"), [("```yaml\na: 1\n```", "Markdown"), ("a: @b", "begins with @"), ("a:\n\tb: 1", "not tabs")]
)
def test_a_character_that_yaml_reserves_is_named(text, hint):
    with pytest.raises(MrgError, match=hint):
        parse(text, "recipe")
