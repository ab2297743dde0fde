"""The guards keep a finding that one patient had, and nothing else of that patient. The story is invented."""

import shutil

import pytest
from click.testing import CliRunner

import mrg
from mrg.cli import main
from mrg.core.generation import generator
from mrg.core.modeling.wording_index import WordingIndex
from tests.support import TINY_DELTANET, as_format, predictions, read_jsonl, read_rows, write_rows

STORY = "A lighthouse keeper with hiv has a large right tension pneumothorax."
GUARDED = "A ___ has a large right tension pneumothorax."
NORMAL = "No pneumothorax."


def build_from(rows, folder, **changes):
    data = write_rows(folder / "studies.csv", rows)
    return mrg.build("deltanet", data, folder / "run", overrides=TINY_DELTANET | changes, quiet=True)


@pytest.fixture(scope="module")
def first(phantom, tmp_path_factory):
    rows = read_rows(phantom)
    next(row for row in rows if row["split"] == "train")["report"] = STORY
    return build_from(rows, tmp_path_factory.mktemp("first"))


@pytest.fixture(scope="module")
def second(first, phantom, tmp_path_factory):
    return build_from(read_rows(phantom), tmp_path_factory.mktemp("second"), init_from=str(first.path))


@pytest.fixture
def film(phantom):
    return next(row for row in read_rows(phantom) if row["split"] == "test")["images"].split("|")[0]


@pytest.fixture
def writes(monkeypatch):
    """Make the search rank these texts first, as a model that had learnt them would."""
    return lambda *texts: monkeypatch.setattr(generator, "best_of", lambda *_: texts[0])


def as_format_2(run, folder):
    return as_format(shutil.copytree(run.path, folder, ignore=shutil.ignore_patterns("wording-*")), 2)


def switch_off(folder):
    recipe = folder / "recipe.yaml"
    recipe.write_text(recipe.read_text().replace("blank: true", "blank: false"))
    return folder


def test_the_finding_is_kept_and_every_export_warns(first, film, writes, tmp_path):
    writes(STORY, NORMAL)
    files = [tmp_path / name for name in ("a.txt", "a.json", "a.fhir.json")]
    words = ["generate", str(first.path), film, f"--explain={tmp_path}/a.html", *(f"--export={each}" for each in files)]
    result = CliRunner().invoke(main, words)
    assert result.stdout.strip() == GUARDED and "has a blank" in result.stderr and "another patient" in result.stderr
    for text in (each.read_text() for each in (*files, tmp_path / "a.html")):
        assert "has a blank" in text and "tension" in text and "lighthouse" not in text


def test_stock_wording_of_one_patient_is_not_passed_over(first, film, writes):
    writes(finding := "A large right tension pneumothorax.", NORMAL)
    draft = first.generate(film)
    assert draft.report == finding and not {"blank", "blanked", "copied"} & set(draft.warnings)


def test_a_learnt_blank_is_warned_of(first, film, writes):
    writes("There is a ___.")
    assert {"blank", "blanked"} & set(first.generate(film).warnings) == {"blank"}


def test_inherited_wording_is_guarded_down_the_generations(second, phantom, film, writes, tmp_path):
    third = build_from(read_rows(phantom), tmp_path, init_from=str(second.path))
    writes(STORY)
    assert second.generate(film).report == third.generate(film).report == GUARDED


def test_a_stored_run_is_guarded_though_it_kept_no_inherited_wording_and_had_no_guard(second, film, writes, tmp_path):
    writes(STORY)
    assert mrg.load(switch_off(as_format_2(second, tmp_path / "old"))).generate(film).report == GUARDED


def test_without_the_guard_the_draft_is_marked_and_hidden(first, film, writes, tmp_path):
    writes(STORY)
    folder = switch_off(shutil.copytree(first.path, tmp_path / "off"))
    draft = mrg.load(folder).generate(film)
    assert draft.report == STORY and "copied" in draft.warnings
    hidden, shown = (
        CliRunner().invoke(main, ["generate", str(folder), film, *more]) for more in ([], ["--show-similar"])
    )
    assert "--show-similar" in hidden.stderr and "lighthouse" not in hidden.output and STORY in shown.stdout


def test_nothing_names_a_similar_case_unless_it_is_asked_for(first, phantom, film, tmp_path):
    trained = [row["study_id"] for row in read_rows(phantom) if row["split"] == "train"]

    def generate(*words):
        return CliRunner().invoke(main, ["generate", str(first.path), *map(str, words)]).output

    def outputs(name, flags, **asked):
        explanation = first.explain(film)
        generate("--data", phantom, "--split", "test", "--out", tmp_path / f"{name}.jsonl", *flags)
        yield from (generate(film, *flags), generate(film, "--json", "--explain", tmp_path / f"{name}.html", *flags))
        yield from (read_jsonl(tmp_path / f"{name}.jsonl"), (tmp_path / f"{name}.html").read_text())
        yield from (first.generate(film, **asked), list(first.generate_many(phantom, split="test", **asked)))
        yield from (explanation.as_json(**asked), explanation.html(**asked))

    stored = [predictions(first), (first.path / "report.html").read_text(), first.explain(film).draft]
    for output in (*outputs("hidden", []), *stored):
        assert not [id for id in trained if id in str(output)]
    for output in outputs("shown", ["--show-similar"], hide_similar=False):
        assert [id for id in trained if id in str(output)]


def test_a_similar_cases_own_report_is_kept_and_warned_of(first, film, writes):
    reports = [prior["report"] for prior in first.explain(film).as_json(hide_similar=False)["explanation"]["priors"]]
    index = WordingIndex.load(first.path / "wording.safetensors")
    writes(unique := next(report for report in reports if index.patients_with(report) == 1), NORMAL)
    draft = first.generate(film)
    assert draft.report == unique and "borrowed" in draft.warnings
