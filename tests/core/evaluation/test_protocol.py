import json
import re

import pytest
from click.testing import CliRunner

import mrg
from mrg.cli import main
from mrg.core.evaluation.protocol import make_protocol, versioned
from mrg.core.io.yaml import dump
from mrg.core.recipes.loading import load_recipe
from mrg.sdk import MrgError
from tests.support import predictions, read_rows, write_rows

CODE = """
from pathlib import Path

from mrg.sdk import TextProtocol

class First(TextProtocol):
    def __init__(self, *, words: int = 2, log: Path | None = None):
        self.words = words

    def report(self, text):
        return " ".join(text.split()[: self.words])

class Without(TextProtocol):
    def __init__(self, *, words: Path):
        if not words.exists():
            raise AssertionError("The core made it without its file.")
        self.words = words.read_text().split()

    def variant(self, options):
        return self.words

    def report(self, text):
        return " ".join(word for word in text.lower().split() if word not in self.words)
"""


@pytest.fixture
def acme(install):
    protocols = {name.lower(): {"target": f"acme:{name}", "summary": "."} for name in ("First", "Without")}
    return install("acme", dump({"api": 1, "plugins": {"protocol": protocols}}), CODE)


@pytest.fixture
def without(acme, tmp_path):
    """A protocol that reads a file."""
    (tmp_path / "stop-words.txt").write_text("the is no")
    return {"use": "without", "words": tmp_path / "stop-words.txt"}


def test_a_recipe_names_its_protocol_and_a_run_records_its_cost(build):
    run = build({"protocol": "r2gen", "metrics": ["bleu"]}, recipe="baselines/last-report", tiny={})
    record = json.loads((run.path / "run.json").read_bytes())
    assert run.metrics["protocol"] == "r2gen-v1" and "protocol: r2gen-v1" in (run.path / "recipe.yaml").read_text()
    assert (record["inputs"], record["parameters"]) == (["prior.report"], {"total": 0, "trainable": 0})
    assert record["peak_memory_mb"] > 10
    with pytest.raises(MrgError, match="protocol: No protocol is called 'r2gen-v9'"):
        build({"protocol": "r2gen-v9"})


def test_options_that_differ_from_their_defaults_give_the_name_a_digest(acme):
    assert versioned("first") == versioned("{use: first, words: 2}") == "first-v1"
    one, three = versioned("{use: first, words: 1}"), versioned({"use": "first-v1", "words": 3})
    assert re.fullmatch(r"first-v1\+[0-9a-f]{8}", one["use"]) and one["use"] != three["use"]
    assert versioned(three) == three and make_protocol(three, []).report("a b c d") == "a b c"


@pytest.mark.parametrize(
    ("spec", "says"),
    [
        ("{use: first, word: 1}", "first.word: unknown option. Did you mean 'words'"),
        ("{use: first, log: a.txt}", "content in place of its path"),
        ("{words: 1}", "Give a protocol as NAME or"),
        ("{use: first", "The protocol '{use: first' line 1"),
        ("first-v1+0123abcd", "its options now make it 'first-v1'"),
    ],
)
def test_a_faulty_spec_is_refused(acme, spec, says):
    with pytest.raises(MrgError, match=says):
        versioned(spec)


def test_a_saved_recipe_follows_a_moved_file_and_refuses_a_changed_one(without, tmp_path):
    recipe, saved = load_recipe("baselines/constant", {"protocol": without}), tmp_path / "recipe.yaml"
    saved.write_text(dump(recipe.as_tree()))
    moved = without["words"].rename(tmp_path / "moved.txt")
    assert load_recipe(saved, {"protocol.words": moved}).fingerprint() == recipe.fingerprint()
    without["words"].write_text("the is")
    with pytest.raises(MrgError, match=r"protocol: The protocol 'without-v1\+\w+' is asked for.*has changed"):
        load_recipe(saved)
    assert load_recipe("baselines/constant", {"protocol": without}).fingerprint() != recipe.fingerprint()


def test_a_run_needs_its_protocols_file_only_to_score_under_it(without, build, phantom, tmp_path):
    run, name = build({"protocol": without, "metrics": ["bleu"]}), versioned(without)["use"]
    assert run.metrics["protocol"] == name
    moved = without["words"].rename(tmp_path / "moved.txt")

    image = next(phantom.parent.rglob("*.png"))
    assert mrg.load(run.path, device="cpu").generate([image]).report == run.generate([image]).report
    assert mrg.score(run.path, metrics="bleu", quiet=True)["protocol"] == "default-v1"

    options = ["--protocol", f"{{use: without, words: {moved}}}", "--metric", "bleu", "--json"]
    done = CliRunner().invoke(main, ["compare", str(run.path), "--out", str(tmp_path / "compared"), *options])
    results = json.loads(done.stdout)
    assert (results["protocol"], results["fingerprint"]) == (name, run.metrics["fingerprint"])
    assert results["systems"][0]["scores"]["bleu-1"] == run.metrics["scores"]["bleu-1"]

    tested = predictions(run)[0]["study_id"]
    rows = [row | {"report": "Changed."} if row["study_id"] == tested else row for row in read_rows(phantom)]
    with pytest.raises(MrgError, match="built with other references"):
        mrg.score(run.path, write_rows(tmp_path / "changed.csv", rows), quiet=True)

    done = CliRunner().invoke(main, ["share", str(run.path), "--out", str(out := tmp_path / "copy"), "--device", "cpu"])
    assert done.exit_code == 0, done.output
    assert not any(b"stop-words" in path.read_bytes() for path in out.iterdir())
    card = (out / "README.md").read_text(encoding="utf-8")
    assert (
        "validation studies under the protocol default-v1" in card and f"test studies under the protocol {name}" in card
    )
    assert mrg.load(out, device="cpu").generate([image]).report
