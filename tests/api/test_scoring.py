"""`mrg.score` and `mrg.compare`. `mrg.bench` is tested with its command."""

import csv
import json
import re
import subprocess
import sys
from pathlib import Path
from statistics import fmean

import pandas as pd
import pytest
from click.testing import CliRunner

import mrg
from mrg.cli import main
from mrg.core import provenance
from mrg.scoring import intervals
from tests.support import write_rows

IDS = [f"s{n}" for n in range(6)]
REFERENCES = [f"A nodule of {n} mm is in the {'left' if n % 2 else 'right'} lung." for n in range(6)]
DRAFTS = [*REFERENCES[:3], "A nodule is in the lung.", "Clear.", ""]
DATA = dict(zip(IDS, REFERENCES, strict=True))
QUICK = {"metrics": "rouge-l", "quiet": True}


@pytest.fixture(autouse=True)
def _few_resamples(monkeypatch):
    monkeypatch.setattr(intervals, "RESAMPLES", 50)


def command(*words):
    result = CliRunner().invoke(main, [*map(str, words), "--metric", "rouge-l", "--json"])
    assert result.exit_code == 0, result.output
    printed = json.loads(result.stdout)
    assert printed["provenance"]["command"].startswith(f"mrg {words[0]} ")
    printed["provenance"]["command"] = provenance.command()  # All else is as a program gets it.
    return printed


@pytest.fixture
def files(tmp_path):
    def table(name, texts):
        return write_rows(tmp_path / name, [{"study_id": id, "report": t} for id, t in zip(IDS, texts, strict=True)])

    return table("drafts.csv", DRAFTS), table("data.csv", REFERENCES)


def test_every_kind_of_argument_gives_the_command_s_result(files):
    expected = command("score", files[0], "--data", files[1])
    frame = pd.DataFrame({"Study ID": IDS, "report": [*DRAFTS[:5], None]}).iloc[::-1]
    drafts = [mrg.Draft(study_id=id, report=text, priors=[]) for id, text in zip(IDS, DRAFTS, strict=True)]
    indexed = frame.set_index("Study ID")
    for given in (files[0], str(files[0]), frame, indexed["report"], indexed, iter(drafts), frame.to_dict("records")):
        assert mrg.score(given, DATA, **QUICK) == expected
    data = pd.DataFrame({"key": IDS, "truth": REFERENCES, "ours": DRAFTS})
    settings = {"columns": {"study_id": "key", "report": "truth"}}
    assert mrg.score(data, data, columns={"study_id": "key", "report": "ours"}, settings=settings, **QUICK) == expected
    for given in (DRAFTS, data["ours"], data["ours"].to_numpy()):
        listed = mrg.score(given, REFERENCES, **QUICK)
        assert listed["scores"] == expected["scores"] and listed["matched_by"] == "order"


def test_training_reports_give_a_list_its_constant_control():
    assert mrg.score(DRAFTS, REFERENCES, **QUICK)["controls"]["constant"] is None
    result = mrg.score(DRAFTS, REFERENCES, train=["Clear.", REFERENCES[0], REFERENCES[0]], **QUICK)
    alone = mrg.score([REFERENCES[0]] * 6, REFERENCES, **QUICK)
    assert result["controls"]["constant"] == alone["scores"] and result["studies"] == 6


def test_a_run_is_scored_and_compared_on_its_own_data(deltanet_run):
    result = mrg.score(deltanet_run, **QUICK)
    assert result["scores"]["rouge-l"]["value"] == deltanet_run.metrics["scores"]["rouge-l"]["value"]
    assert "SYNTHETIC" in repr(result) and "SYNTHETIC" in result._repr_html_()
    compared = mrg.compare({"ours": deltanet_run, "mute": [""] * result["studies"]}, **QUICK)
    assert [(each["name"], each["matched_by"]) for each in compared["systems"]] == [("ours", "id"), ("mute", "order")]


def test_an_undefined_score_is_shown_as_unavailable_with_its_reason():
    result = mrg.score(REFERENCES[:1], REFERENCES[:1], quiet=True)
    assert "cider" not in result["scores"] and "two that differ" in result["unavailable"]["cider"]
    assert re.search(r"cider +unavailable", repr(result)) and "Unavailable: cider. It weighs" in repr(result)
    assert result.table()[5] == {"score": "cider"} | dict.fromkeys(["value", "low", "high", "constant", "shuffled"])
    compared = mrg.compare({"a": DRAFTS}, ["Clear lungs."] * 6, quiet=True)
    assert list(compared["systems"][0]["unavailable"]) == ["cider", "findings/macro-f1"]
    assert "Unavailable: cider" in repr(compared)


def test_sacrebleu_reads_chinese_without_an_option():
    drafts, references = ["左侧胸腔少量积液。", "双肺纹理清晰。"], ["左侧胸腔大量积液。", "双肺纹理清晰，心影正常。"]
    metrics = ["sacrebleu", {"use": "sacrebleu", "tokenize": "zh"}, "{use: sacrebleu, tokenize: intl}"]
    result = mrg.score(drafts, references, metrics=metrics, quiet=True)
    assert result["scores"]["sacrebleu"] == result["scores"]["sacrebleu-zh"]
    assert result["scores"]["sacrebleu"]["value"] > 30 and [key for key in result["unavailable"] if "bleu" in key] == [
        "sacrebleu-intl"
    ]
    assert any("used its tokenizer 'zh'" in text for text in result["warnings"])


def test_a_comparison_equals_the_command_s_and_converts_to_its_tables(files, tmp_path):
    (drafts, data), name = files, "<b>$1</b>"
    words = [f"{name}={drafts}", f"oracle={data}", "--data", data, "--out", tmp_path / "out", "--rate", 0]
    result = mrg.compare({name: drafts, "oracle": data}, data, **QUICK)
    assert result == command("compare", *words)
    assert "&lt;b&gt;$1" in result._repr_html_() and name not in result._repr_html_() and name in repr(result)
    for kind, file in (("scores", "results.csv"), ("differences", "differences.csv")):
        saved, frame = pd.read_csv(tmp_path / "out" / file), result.to_pandas(kind)
        assert list(frame["value"]) == pytest.approx(list(saved["value"]), abs=1e-6) and len(frame)


def test_files_under_one_name_are_its_seeds(files):
    (system,) = mrg.compare({"both": list(files)}, DATA, **QUICK)["systems"]
    assert system["spread"]["rouge-l"]["values"] == [mrg.score(DRAFTS, DATA, **QUICK).table()[0]["value"], 1]


def test_imported_scores_get_intervals_and_paired_tests(tmp_path):
    errors = [0.5, 1.5, 2.5, 1.0, 2.0, -1.5]
    by_order = pd.DataFrame({"index": range(6), "study_id": range(6), "report": DRAFTS, "RadCliQ-v1": errors})
    by_id = [{"study_id": id, "RadCliQ-v1": value + 1, "slips": 2} for id, value in zip(IDS, errors, strict=True)]
    options = {
        "scores": {"a": by_order, "b": by_id[::-1]},
        "rank_by": "imported/radcliq-v1",
        "lower_is_better": "slips",
    }
    result = mrg.compare({"b": DATA, "a": DRAFTS}, DATA, tmp_path, **options, **QUICK)
    first, second = result["systems"]
    score = first["scores"]["imported/radcliq-v1"]
    assert first["name"] == "a" and score["low"] < score["value"] == fmean(errors) < score["high"]
    assert (
        list(first["unavailable"]) == ["imported/slips"] and not result["scales"]["imported/slips"]["higher_is_better"]
    )
    assert "rouge-l" in (shuffled := second["controls"]["shuffled"]) and not any("imported" in key for key in shuffled)
    (paired,) = [
        row for row in result.table("differences") if (row["subset"], row["score"]) == ("all", result["rank_by"])
    ]
    assert [paired[key] for key in ("low", "value", "high")] == pytest.approx([-1, -1, -1])
    for file in ("results.md", "results.tex", "index.html"):
        assert "Imported scores" in (tmp_path / file).read_text("utf-8") and "2.000 (" in (tmp_path / file).read_text(
            "utf-8"
        )


@pytest.mark.parametrize(
    ("scores", "cause"),
    [
        ([{"f1": 0.5}] * 5, "5 rows for 6 drafts"),
        ([{"f1": 0.5}] * 5 + [{"f1": None, "x": "a"}], "row 6: f1 is ''"),
        ([{"f1": 0.5, "report": text} for text in DRAFTS[::-1]], "another system's scores, or in another order"),
        ([{"f1": 0.5, "id": f"t{n}"} for n in range(6)], "differs at the study 't0'"),
        ([{"f1": "high"}] * 6, "no column of numbers"),
    ],
)
def test_imported_scores_that_do_not_fit_are_refused(scores, cause):
    with pytest.raises(mrg.MrgError, match=cause):
        mrg.score(DRAFTS, DATA, scores=scores, **QUICK)


SPLIT = [{"study_id": id, "report": DATA[id], "split": "val" if id == "s0" else "test"} for id in IDS]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: mrg.score(DRAFTS), "Give `data`."),
        (lambda: mrg.score("No effusion. " * 50, REFERENCES), "A single report goes in a list"),
        (lambda: mrg.score(7, REFERENCES), "predictions must be a path, a list"),
        (lambda: mrg.score([text.split() for text in DRAFTS], REFERENCES), "predictions row 1 has a list of"),
        (lambda: mrg.score({"s0": "a"}, SPLIT), "split='val' matches"),
        (lambda: mrg.score([{"id": 1, "pred": "a"}], DATA), "Pass columns={'study_id': 'id', 'report': 'pred'}."),
        (lambda: mrg.score(DRAFTS, [*REFERENCES[:5], ""]), "pass settings={'skip_bad': True} to leave out 1 study"),
        (lambda: mrg.score(DRAFTS, [{"text": "a"}]), "pass settings={'columns': {'report': 'NAME'}}."),
        (lambda: mrg.score(DRAFTS, DATA, settings={"targt": "both"}), "Did you mean 'target'"),
        (lambda: mrg.score(DRAFTS, DATA, split="dev"), "`split` cannot be 'dev'"),
        (lambda: mrg.compare({"a": DRAFTS}, DATA, rank_by="bleu4"), "`rank_by`: no metric gives 'bleu4'"),
        (lambda: mrg.compare({"a": DRAFTS}, DATA, scores={"b": []}), "`scores`: no system is called 'b'"),
        (lambda: mrg.compare({"a": DRAFTS}, DATA, columns={"report": "x"}), "No table of drafts has the column 'x'"),
        (lambda: mrg.compare([DATA, dict(reversed(DATA.items()))], REFERENCES), "list their studies differently"),
        (lambda: mrg.compare([], DATA), "`systems` is empty"),
        (lambda: mrg.bench("deltanet", "studies.csv", "out", folds=1), "`folds` must be a whole number of at least 2"),
    ],
)
def test_errors_name_arguments(call, message):
    with pytest.raises(mrg.MrgError) as caught:
        call()
    assert message in str(caught.value) and "--" not in str(caught.value)


def test_import_is_quick_and_text_needs_neither_torch_nor_pandas():
    code = (
        "import sys, mrg; assert 'numpy' not in sys.modules; sys.modules.update(torch=None, pandas=None)\n"
        "print(mrg.compare({'a': ['x y', 'y']}, ['x y', 'z'], metrics='rouge-l').table()[0]['value'])"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert done.stdout == "0.5\n", done.stderr


def test_the_manual_s_script_gives_the_published_scores(real_data, monkeypatch, tmp_path):
    manual = (Path(mrg.__file__).parents[1] / "docs/comparing.md").read_text("utf-8")
    script = re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1]
    assert len(script.splitlines()) < 20
    (tmp_path / "data").symlink_to(real_data)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", "")  # METEOR takes minutes, and has a test of its own.
    exec(script, names := {})
    scores = {each["name"]: {k: v["value"] for k, v in each["scores"].items()} for each in names["result"]["systems"]}
    published = [0.473413, 0.303623, 0.223991, 0.175243, 0.376114, 0.694108]
    assert list(scores["CvT2DistilGPT2"].values())[:6] == pytest.approx(published, abs=1e-6)
    with (real_data / "scored/moerad/report_scores.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    for column in ("radgraph_combined", "RadCliQ-v1"):
        assert scores["MoERad"][f"imported/{column.lower()}"] == pytest.approx(fmean(float(r[column]) for r in rows))
