"""The right draft meets the right reference, in the same form, or the score is refused. All texts are invented."""

import json
import shutil

import pandas as pd
import pytest

import mrg
from mrg.scoring import intervals
from tests.support import write_rows

FINDINGS = [
    "The lungs are clear and the heart is of normal size.",
    "A small effusion lies at the left base.",
    "The heart is enlarged and there is mild edema.",
    "A thin pneumothorax caps the right apex.",
]
IMPRESSIONS = ["No acute disease.", "Small left effusion.", "Mild heart failure.", "Small right pneumothorax."]
PAIRS = list(zip(FINDINGS, IMPRESSIONS, strict=True))
IDS = ["s1", "s2", "s3", "s4"]
WRONG = [*FINDINGS[1:], FINDINGS[0]]
SHUFFLE = [2, 0, 3, 1]
HEADED = "INDICATION: Cough for a week.\nFINDINGS: {}\nIMPRESSION: {}"


@pytest.fixture(autouse=True)
def _few_resamples(monkeypatch):
    monkeypatch.setattr(intervals, "RESAMPLES", 5)


def score(*arguments, **options):
    return mrg.score(*arguments, metrics="rouge-l", quiet=True, **options)


def rouge(*arguments, **options):
    return score(*arguments, **options)["scores"]["rouge-l"]["value"]


def frame(**columns):
    return pd.DataFrame(columns)


def saved(table, path, index=False):
    table.to_csv(path, index=index)
    return path


def written(form):
    return [form.format(*pair) for pair in PAIRS]


@pytest.mark.parametrize("target", ["auto", "findings", "impression", "both"])
@pytest.mark.parametrize(
    "references",
    [
        {"report": written(HEADED)},
        {"findings": FINDINGS, "impression": IMPRESSIONS},
        {"report": written(HEADED), "findings": FINDINGS, "impression": IMPRESSIONS},
    ],
    ids=lambda columns: "+".join(columns),
)
def test_perfect_drafts_score_1_in_every_form(references, target):
    forms = [
        HEADED,
        "Findings: {} Impression: {}",
        "**Findings:**\n{}\n\n**Impression:**\n{}",
        "<html><body><h2>Findings</h2><p>{}</p><h2>Impression</h2><p><b>{}</b></p></body></html>",
        r"{{\rtf1\ansi FINDINGS: {}\par IMPRESSION: {}\par}}",
    ]
    sections = [{"findings": findings, "impression": impression} for findings, impression in PAIRS]
    drafts = [
        mrg.Draft(study_id=id, report=" ".join(own.values()), priors=[], sections=own)
        for id, own in zip(IDS, sections, strict=True)
    ]
    for given in (*map(written, forms), sections, drafts):
        assert rouge(given, frame(study_id=IDS, **references), settings={"target": target}) == 1, given


def test_whole_reports_keep_their_headings_on_both_sides():
    whole = {"settings": {"split_reports": False}}
    assert rouge(written(HEADED), written(HEADED), **whole) == 1 > rouge(written("{} {}"), written(HEADED), **whole)


def test_a_comparison_scores_and_shows_drafts_without_their_headings(tmp_path):
    systems = {"headed": written(HEADED), "plain": written("{} {}")}
    result = mrg.compare(systems, written(HEADED), tmp_path, metrics="rouge-l", quiet=True)
    assert [system["scores"]["rouge-l"]["value"] for system in result["systems"]] == [1, 1]
    assert "headed: Headings or markup were found in 4 drafts" in repr(result)
    assert "FINDINGS" not in (tmp_path / result["rating_sheet"]).read_text("utf-8")


@pytest.mark.parametrize("other", ["gt", "prediction", "Radiologist Text", "findings"])
@pytest.mark.parametrize("ids", [{}, {"study_id": IDS}])
def test_a_column_is_not_scored_against_itself(tmp_path, other, ids):
    table, name = frame(**ids, report=WRONG, **{other: FINDINGS}), other.lower().replace(" ", "_")
    file = saved(table, tmp_path / "results.csv")
    (tmp_path / "link.csv").symlink_to(file)
    (tmp_path / "lines.jsonl").write_text(table.to_json(orient="records", lines=True))
    copy = shutil.copy(file, tmp_path / "copy.csv")
    for data in (file, tmp_path / "link.csv", copy, tmp_path / "lines.jsonl", table, table[[*ids, "report"]]):
        if other != "gt" or "gt" in getattr(data, "columns", ["gt"]):
            with pytest.raises(mrg.MrgError, match=f"'{name}'"):
                score(file, data)
    named = {"columns": {"report": other}}
    with pytest.raises(mrg.MrgError, match=r"against itself.*'report'"):
        mrg.compare({"a": file, "b": WRONG}, file, settings=named, quiet=True, **named)
    assert rouge(file, file, columns={"report": "report"}, settings=named) == rouge(WRONG, FINDINGS) < 0.5


def test_a_perfect_system_is_told_from_a_file_that_was_given_twice(tmp_path):
    data = saved(frame(study_id=IDS, report=FINDINGS, indication=IMPRESSIONS), tmp_path / "data.csv")
    with pytest.raises(mrg.MrgError, match="against itself"):
        score(data, tmp_path / ".." / tmp_path.name / "data.csv")
    assert "are the references, word for word" in repr(score(shutil.copy(data, tmp_path / "copy.csv"), data))
    amended = saved(frame(report=FINDINGS, addendum=["", "", *IMPRESSIONS[2:]]), tmp_path / "amended.csv")
    with pytest.raises(mrg.MrgError, match="against itself"):
        score(amended, amended)
    both = saved(frame(report=FINDINGS, gt=FINDINGS, baseline=WRONG), tmp_path / "both.csv")
    assert rouge(both, both, settings={"columns": {"report": "gt"}}) == 1


def test_a_run_s_checklist_is_not_taken_for_other_drafts():
    checklist = {"small left effusion": 0.9}
    drafts = [{"report": text, "checklist": checklist, "disagreements": list(checklist)} for text in WRONG]
    assert not [text for text in score(drafts, FINDINGS)["warnings"] if "its column" in text]


def test_other_columns_of_reports_are_not_passed_over_in_silence():
    with pytest.raises(mrg.MrgError, match="may be its column 'ground_truth'"):
        score(IMPRESSIONS, frame(report=WRONG, ground_truth=FINDINGS))
    assert "not from 'second_try'" in repr(score(frame(report=WRONG, second_try=IMPRESSIONS), FINDINGS))


@pytest.mark.parametrize("ids", [IDS, [11, 12, 13, 14], ["ann", "bo", "cy", "di"], [f"1.2.840.{n}" for n in range(4)]])
@pytest.mark.parametrize(
    ("ours", "theirs"), [("study_id", "StudyInstanceUID"), ("Fall", "study_id"), ("Fall", "编号"), ("id", ""), ("", "")]
)
def test_ids_are_found_by_their_values_on_either_side(tmp_path, ids, ours, theirs):
    def table(name, **columns):
        return frame(**columns, words=[9, 9, 8, 7]).set_axis(pd.Index(ids, name=name or None))

    data, drafts = table(ours, report=FINDINGS), table(theirs, report=FINDINGS).iloc[SHUFFLE]
    scores = table(theirs, f1=[0.1, 0.2, 0.3, 0.4], report=FINDINGS).iloc[::-1]
    files = [saved(each, tmp_path / f"{n}.csv", index=True) for n, each in enumerate((drafts, data, scores))]
    for given in (files, (drafts, data, scores), (drafts["report"], data["report"], scores)):
        result = score(*given[:2], scores=given[2])
        assert result["scores"]["rouge-l"]["value"] == 1 and "matched_by" not in result
    assert rouge(json.loads(drafts.to_json()), data) == 1


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"Fall": ["s3", "s1", "s4", "s9"]}, "1 missing: 's2'"),
        ({"Fall": ["S3", "S1", "S4", "S2"]}, "4 missing"),
        ({"Fall": ["s3", "s1", "s4", "s4"]}, "also in row"),
        ({"Fall": ["A3", "A1", "A4", "A2"]}, "seems to hold ids, such as 'A3'"),
        ({"Fall": ["1.2E+15"] * 4}, "seems to hold ids"),
        ({"a": IDS, "b": IDS[::-1]}, "both 'a' and 'b'"),
        ({"Unnamed: 0": SHUFFLE}, "numbers them in another order"),
        ({"Fall": SHUFFLE}, "numbers them in another order"),
        ({"patient": ["b", "a", "b", "a"]}, "the patients in another order"),
        ({"gt": WRONG}, "the references in another order"),
        ({"report": [f"{id}: Clear lungs." for id in IDS]}, "begin with study ids"),
    ],
)
def test_order_never_stands_in_for_ids_or_against_the_evidence(columns, cause):
    with pytest.raises(mrg.MrgError, match=cause):
        score(frame(**{"report": IMPRESSIONS} | columns), frame(study_id=IDS, patient_id=[*"aabb"], report=FINDINGS))


def test_unlike_ids_under_other_names_are_refused():
    with pytest.raises(mrg.MrgError, match="neither 'fall' nor another column holds the ids"):
        score(frame(Nummer=["A1", "A2", "A3", "A4"], report=WRONG), frame(Fall=IDS, report=FINDINGS))
    with pytest.raises(mrg.MrgError, match="seems to hold ids, such as '100'"):
        score(frame(Fall=range(100, 140), report=WRONG * 10), frame(study_id=range(40), report=FINDINGS * 10))


@pytest.mark.parametrize("others", [[*"abcd"], [11, 12, 13, 14], ["1.1", "1.2", "1.3", "1.4"]])
def test_drafts_that_go_by_another_column_of_the_data_are_told_so(others):
    data = frame(study_id=IDS, acc=others, report=FINDINGS)
    drafts = data[["acc", "report"]].iloc[SHUFFLE].reset_index(drop=True)
    with pytest.raises(mrg.MrgError, match="'study_id': 'acc'"):
        score(drafts, data)
    assert rouge(drafts, data, settings={"columns": {"study_id": "acc"}}) == rouge(drafts, data[["acc", "report"]]) == 1


def test_files_without_a_full_header(tmp_path):
    (lines := tmp_path / "lines.txt").write_text("".join(f"{IDS[n]} {FINDINGS[n]}\n" for n in SHUFFLE))
    with pytest.raises(mrg.MrgError, match="seems to begin with an id"):
        score(FINDINGS, lines)
    data, scores = frame(study_id=IDS, report=FINDINGS), pd.Series([0.25] * 4, IDS[::-1], name="x")
    assert "by id" in repr(score(WRONG, data, scores=saved(scores, tmp_path / "x.csv", index=True)))
    scores.to_csv(tmp_path / "x.csv", header=False)
    with pytest.raises(mrg.MrgError, match="Give it a header"):
        score(WRONG, data, scores=tmp_path / "x.csv")


def test_row_numbers_and_counts_are_not_taken_for_ids(tmp_path):
    drafts = frame(report=FINDINGS, tokens=[4, 4, 2, 1], model=["v2"] * 4, day=[f"2024-01-0{n}" for n in range(1, 5)])
    data = frame(study_id=[3, 1, 4, 2], report=FINDINGS)
    for given in (drafts, saved(drafts, tmp_path / "drafts.csv", index=True), drafts.set_axis([9, 4, 3, 1])):
        result = score(given, data)
        assert result["scores"]["rouge-l"]["value"] == 1 and result["matched_by"] == "order"
    with pytest.raises(mrg.MrgError, match="may hold study ids or only number the rows"):
        score(saved(drafts.set_axis([1, 2, 3, 4]), tmp_path / "drafts.csv", index=True), data)


@pytest.mark.parametrize("references", [dict(zip(IDS, FINDINGS, strict=True)), FINDINGS], ids=["ids", "list"])
def test_scores_under_any_id_column_are_paired_by_study(references):
    drafts, values = dict(zip(IDS, WRONG, strict=True)), frame(Accession=IDS, x=[0.9, 0.1, 0.2, 0.4])
    scores = {"a": values.iloc[SHUFFLE], "b": {"x": list(values["x"])}}
    result = mrg.compare({"a": drafts, "b": drafts}, references, scores=scores, rank_by="imported/x", quiet=True)
    paired = next(row for row in result["differences"] if row["score"] == "imported/x")
    assert paired["low"] == paired["high"] == 0


def test_every_column_of_scores_is_read_or_named(tmp_path):
    columns = {"green": ["50%", "20 %", "10%", "70%"], "ok": ["TRUE"] * 4, "fold": ["1"] * 4, "judge": ["gpt-4"] * 4}
    table = write_rows(tmp_path / "scores.csv", frame(study_id=IDS, **columns).to_dict("records"))
    result = score(WRONG, frame(study_id=IDS, report=FINDINGS), scores=table)
    assert [result["scores"][f"imported/{name}"]["value"] for name in ("green", "ok")] == pytest.approx([0.375, 1])
    assert "Not read as scores: 'fold', 'judge'." in repr(result)
    assert score(WRONG, FINDINGS, scores=[4, 3, 2, 1])["scores"]["imported/score"]["value"] == 2.5


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"y": ["3/5", "4/5", "1/5", "2/5"]}, "y is '3/5', not a number"),
        ({"y": ["tensor(0.5)"] * 4}, "not a number"),
        ({"y": ["0.5", "#DIV/0!", "#DIV/0!", "#DIV/0!"]}, "y is '#DIV/0!'"),
        ({"index": SHUFFLE}, "numbers them in another order"),
        ({"draft": FINDINGS[::-1]}, "in another order"),
        ({"Fall": ["A3", "A1", "A4", "A2"]}, "differs at the study 'A3'"),
    ],
)
def test_scores_that_could_be_misread_are_refused(columns, cause):
    with pytest.raises(mrg.MrgError, match=cause):
        score(WRONG, frame(study_id=IDS, report=FINDINGS), scores=frame(x=[0.5] * 4, **columns))
