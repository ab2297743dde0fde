"""Drafts and references as other tools write them. The folder `predictions` holds invented samples."""

import json
from pathlib import Path

import pytest

from mrg import MrgError
from mrg.core.data.settings import DataSettings
from mrg.core.registry.events import Events
from mrg.scoring.columns import report_columns
from mrg.scoring.matching import match_drafts
from mrg.scoring.predictions import load_predictions
from mrg.scoring.report_data import load_reports
from mrg.scoring.targets import Target
from tests.support import write_rows

CASES = Path(__file__).parent / "predictions"
DRAFTS = {"s1": "lungs are clear .", "s2": "no effusion ."}


@pytest.fixture
def file(tmp_path):
    def file(name, text):
        (tmp_path / name).write_bytes((text if isinstance(text, str) else json.dumps(text)).encode())
        return tmp_path / name

    return file


def pairs(predictions, data, columns=None, **settings):
    """Each reference with its draft, and the warnings."""
    given = load_predictions(predictions, columns)
    loaded = load_reports(data, DataSettings(**settings), Events(), drafts=[given])
    match = match_drafts(given, loaded, Target("report"))
    reports, said = match.reports("report"), match.warnings
    return [(study.report, reports[study.id]) for study in loaded.studies if study.id in reports], said


@pytest.mark.parametrize("data", ["studies.csv", "gts.csv", "rexrank.json"])
@pytest.mark.parametrize("name", ["coco.json", "keyed.json", "rexrank.json", "renamed.csv", "res.csv"])
def test_every_form_of_drafts_meets_every_form_of_references(name, data):
    columns = {"study_id": "id", "report": "prediction"} if name == "renamed.csv" else None
    found, said = pairs(CASES / name, CASES / data, columns)
    assert found == [("The lungs are clear.", DRAFTS["s1"]), ("Small left effusion.", DRAFTS["s2"])]
    assert ["by order" in text for text in said] == [True] * (name == "res.csv" or data == "gts.csv")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.json", DRAFTS),
        ("p.json", {id: [{"caption": text}] for id, text in DRAFTS.items()}),
        ("p.json", [{"study_id": id, "report": text} for id, text in DRAFTS.items()]),
        ("p.json", {"study_id": list(DRAFTS), "report": list(DRAFTS.values())}),
        ("p.json", {"study_id": {"0": "s1", "1": "s2"}, "report": {"0": DRAFTS["s1"], "1": DRAFTS["s2"]}}),
        ("p.json", {"images": [], "annotations": [{"image_id": id, "caption": text} for id, text in DRAFTS.items()]}),
        ("p.json", "".join(json.dumps({"study_id": id, "report": text}) + "\n" for id, text in DRAFTS.items())),
        ("p.json", {id: {"image_path": [], "report": "True.", "model_prediction": t} for id, t in DRAFTS.items()}),
        ("p.txt", "study_id\treport\ns1\tlungs are clear .\ns2\tno effusion .\n"),
    ],
)
def test_further_forms_with_ids(file, name, content):
    given = load_predictions(file(name, content))
    assert given.keyed and given.reports == DRAFTS


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.txt", 'Clear, "as before".\r\n\r\nNo findings\r\n'),
        ("p.csv", 'Clear, "as before".\n\nNo findings'),
        ("p.csv", '"Clear, ""as before""."\n""\nNo findings\n'),
        ("p.csv", 'report\n"Clear, ""as before""."\n""\nNo findings\n'),
        ("p.json", ['Clear, "as before".', None, "No findings"]),
        ("p.txt", 'Clear, "as before".\n\nNo findings\n\n\n'),
    ],
)
def test_an_empty_draft_keeps_its_place_in_the_order(file, name, content):
    found, _ = pairs(file(name, content), file("gts.txt", "One.\nTwo.\nThree.\n\n"))
    assert found == [("One.", 'Clear, "as before".'), ("Two.", ""), ("Three.", "No findings")]


def test_a_skipped_reference_takes_its_own_draft_with_it(file):
    drafts, data = file("p.txt", "a\nb\nc\n"), file("gts.txt", "One.\n\nThree.\n")
    with pytest.raises(MrgError, match="row 2: The report is empty"):
        pairs(drafts, data)
    found, (said,) = pairs(drafts, data, skip_bad=True)
    assert found == [("One.", "a"), ("Three.", "c")] and said.endswith("no reference to score: 1.")


def test_lines_follow_the_data_s_own_test_split_but_not_one_that_was_drawn(file):
    rows = [{"study_id": f"s{n}", "report": f"Film {n}."} for n in range(10)]
    split = [row | {"split": "test" if n in (3, 7) else "train"} for n, row in enumerate(rows)]
    assert pairs(["a", "b"], split)[0] == [("Film 3.", "a"), ("Film 7.", "b")]
    with pytest.raises(MrgError, match="has 2 drafts, but the data has 10 studies"):
        pairs(["a", "b"], rows)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("p.txt", "a\nb\nc\n", "has 3 drafts, but the data has 2 studies.*equal lengths"),
        ("p.csv", "id,prediction\ns1,a\n", "--prediction-column study_id=id --prediction-column report=prediction"),
        ("p.csv", "Generated Report\na\n", "needs the column report"),
        ("p.csv", "0\na\n", "needs the column report"),
        ("p.csv", "s1,a\ns2,b\n", "seems to begin with an id"),
        ("p.csv", "report,report\na,b\n", "two columns called 'report'"),
        ("p.json", {"s1": ["a", "b"], "s2": ["c"]}, "study 's1' has a list of 2"),
        ("p.json", {"s1": 7, "s2": "c"}, "must be text, not int"),
        ("p.json", '{"s1": "a", "s1": "b"}', "the key 's1' twice"),
        ("p.json", '{"s1": "a", "s2": ', "not valid JSON"),
        ("p.json", '{"s1": "\\ud800", "s2": "a"}', "half of a character"),
        ("p.json", [{"image_id": 1, "caption": "a"}, {"image_id": 1, "caption": "b"}], "also in row 1"),
        ("p.json", {"s1": {"model_prediction": "a"}, "s2": {"context": ""}}, "'s2' has no 'model_prediction'"),
        ("p.json", {"s1": {"image_path": [], "report": "a", "section_findings": "a"}}, "references, not drafts"),
        ("p.json", {"s1": "a" * 20_001, "s2": "b"}, "passes the limit"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_could_be_misread_is_refused(file, name, content, cause):
    with pytest.raises(MrgError, match=cause):
        pairs(file(name, content), CASES / "gts.csv")


def test_references_never_stand_in_for_a_misnamed_column_of_drafts(file):
    both = file("p.csv", "study_id,report,prediction\ns1,True.,Clear.\ns2,True.,Dull.\n")
    with pytest.raises(MrgError, match=r"no column 'predicton'. Did you mean 'prediction'"):
        load_predictions(both, {"report": "predicton"})
    with pytest.raises(MrgError, match="--prediction-column report=prediction"):
        load_predictions(both)


@pytest.mark.parametrize("listed", [[], [{"name": "pleural effusion", "state": "absent", "span": [3, 11]}] * 2])
@pytest.mark.parametrize("form", ["jsonl", "json", "records", "csv"])
def test_a_draft_s_list_of_findings_is_no_section_and_no_report(file, tmp_path, listed, form):
    rows = [{"study_id": id, "report": text, "findings": listed, "omitted": listed} for id, text in DRAFTS.items()]
    source = {
        "jsonl": lambda: file("drafts.jsonl", "\n".join(map(json.dumps, rows))),
        "json": lambda: file("drafts.json", rows),
        "records": lambda: rows,
        "csv": lambda: write_rows(tmp_path / "drafts.csv", [{k: str(v) for k, v in row.items()} for row in rows]),
    }[form]()
    given = load_predictions(source)
    assert given.texts("findings") == DRAFTS and report_columns(given.unread) == []
    assert pairs(DRAFTS, source) == ([(text, text) for text in DRAFTS.values()], [])
