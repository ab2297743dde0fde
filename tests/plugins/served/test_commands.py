"""The three plugins through the commands: a study that fails is named, and is never a result."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from fastapi.testclient import TestClient

import mrg
from mrg.cli import main
from mrg.core.labelling import Topics
from mrg.core.prediction.draft import Draft
from mrg.export.document import document
from mrg.export.drafts import export_payload
from mrg.inference.one_study import StudyInput
from mrg.plugins.served.decoder import ServedDecoder
from mrg.reviews.edits import finding_edits
from mrg.reviews.log import ReviewLog, read_log
from mrg.sdk import DecoderInput, ExtractionError, Failure, Finding, MrgError, Setup, Study, make_plugin
from mrg.server.app import make_app
from mrg.server.settings import Settings
from tests.export.files import write_dicom
from tests.plugins.served.faulty_server import CUT, KEY, MODEL, completion, data_of
from tests.support import IMAGE, predictions, read_rows, write_rows

JUDGE = f"{{use: judge, model: {MODEL}}}"
EXTRACTOR = {"use": "served", "model": MODEL}
EMPTY = {"side": None, "place": None, "attributes": [], "size": None, "change": None}
NODULE = {"quote": "nodule", "name": "Nodule", "state": "present", **EMPTY}
MISSED = {"finding": "nodule", "kind": "missed", "significant": True}


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def table(path, *reports, **columns):
    rows = (f"s{n},{report}" + "".join(f",{each[n]}" for each in columns.values()) for n, report in enumerate(reports))
    path.write_text("\n".join([",".join(["study_id", "report", *columns]), *rows]))
    return path


def failing_on(word, answer):
    return lambda data: CUT if word in json.dumps(data) else answer


def extractor(**options):
    return make_plugin("extractor", EXTRACTOR | options)


@pytest.fixture
def data(phantom, tmp_path):
    """Some of the phantom, in which the first test study has the indication "Vertigo"; and that study's id."""
    train, val, test = ([row for row in read_rows(phantom) if row["split"] == s] for s in ("train", "val", "test"))
    rows = [*train[:10], *val[:3], *test[:3]]
    test[0]["indication"] = "Vertigo, says Dr. Amelia Hartley."
    return write_rows(tmp_path / "studies.csv", rows), test[0]["study_id"]


@pytest.fixture
def drafting(server, build, data):
    """Builds the shipped recipe with a server that fails on one test study."""
    server.answer = failing_on("Vertigo", completion("The lungs are clear."))
    tiny = {"decoder.model": MODEL, "decoder.size": 16, "metrics": ["bleu"]}
    return lambda changes=None, recipe="served/zero-shot.yaml": build(changes, recipe=recipe, tiny=tiny, data=data[0])


def test_a_build_names_its_failed_study_and_so_does_all_that_follows(
    drafting, server, data, tmp_path, cache, monkeypatch
):
    built, (path, failed) = drafting({"deidentifiers": []}), data
    drafted = [row["study_id"] for row in predictions(built)]
    assert "Hartley" not in json.dumps(server.bodies)
    evaluated = run("evaluate", built.path, "--json", "--out", tmp_path / "evaluation")
    for result in (
        (built.path / "metrics.json").read_text(),
        evaluated.stdout,
        run("score", built.path, "--json").stdout,
        run("score", tmp_path / "evaluation", "--json").stdout,
    ):
        result = json.loads(result)
        assert list(result["failures"]["draft"]) == [failed] and failed in " ".join(result["warnings"])
        assert result["studies"] == len(drafted) and failed not in drafted
    kept = b"".join(file.read_bytes() for file in (*built.path.rglob("*"), *cache.rglob("*")) if file.is_file())
    assert KEY.encode() not in kept and server.url.encode() not in kept

    assert run("cache", "clear").exit_code == 0
    generate = ["generate", built.path, "--data", path, "--split", "test", "--out", out := tmp_path / "d.jsonl"]
    result = run(*generate)
    assert result.exit_code == 1 and failed in result.stderr and len(out.read_text().splitlines()) == len(drafted)
    image = read_rows(path)[0]["images"].split("|")[0]
    with pytest.raises(MrgError, match=r"no draft .* cut short"):
        built.generate(image, indication="Vertigo")
    server.answer, server.bodies = lambda data: completion("No effusion."), []
    assert run(*generate, "--resume").exit_code == 0 and len(server.bodies) == 1
    assert built.generate(image).report == "No effusion."

    server.answer = failing_on("Vertigo", completion("The lungs are clear."))
    settings = Settings("127.0.0.1", 8000)
    client = TestClient(make_app(built._predictor, settings), "http://127.0.0.1:8000")

    def draft(indication):
        files, headers = {"images": ("a.png", Path(image).read_bytes())}, {"Authorization": f"Bearer {settings.token}"}
        return client.post("/api/draft", files=files, data={"indication": indication}, headers=headers)

    assert draft("Cough.").json()["report"] == "The lungs are clear."
    assert (refused := draft("Vertigo.")).status_code == 422 and "no draft" in refused.json()["finding"]
    assert not list(cache.glob("replies/*/*"))
    monkeypatch.delenv("MRG_SERVED_URL")
    with pytest.raises(MrgError, match="MRG_SERVED_URL"):
        mrg.load(built.path).generate([])


def test_the_plan_and_the_patients_own_priors_are_sent_and_no_similar_case(drafting, server, data):
    built = drafting(
        {
            "encoders.image": None,
            "encoders.small": IMAGE | {"reads": ["images"]},
            "retriever": {"use": "history-similar", "k": 3},
            "stages.classify.epochs": 1,
            "decoder.inputs": ["images", "indication", "prior.report", "prior.images"],
        },
        "served/planned.yaml",
    )
    server.bodies, rows = [], read_rows(data[0])
    images = rows[0]["images"].split("|")[0], rows[1]["images"].split("|")[0]
    draft = built.generate(images[0], priors=[(images[1], "An old nodule.")], hide_similar=False)
    [body] = server.bodies
    assert len(draft.priors) == 3 and len(body["messages"][1]["content"]) == 3
    assert data_of(body) == {
        "images": ["this study", "prior 1"],
        "prior_reports": ["An old nodule."],
        "plan": draft.plan,
    }


def test_failed_validation_studies_are_left_out_of_the_calibration(drafting, server, data, monkeypatch):
    monkeypatch.setattr("mrg.core.training.tuning.LEAST_STUDIES", 2)
    rows = read_rows(data[0])
    (first := next(row for row in rows if row["split"] == "val"))["indication"] = "Vertigo."
    write_rows(data[0], rows)
    built = drafting({"decoder.inputs": ["indication"], "retriever": None})
    assert f"left out: 1. {first['study_id']}" in (built.path / "log.jsonl").read_text()
    assert all("confidence" in row for row in predictions(built)) and "image_url" not in json.dumps(server.bodies)


@pytest.mark.parametrize(
    ("reply", "usable"),
    [
        ("I'm sorry, but I can't help with that.", False),
        ("I am unable to interpret medical images.", False),
        ("抱歉，我无法解读。", False),
        ("<think>Hm.</think> Clear.", False),
        ('{"report": "Clear."}', False),
        ("I cannot exclude a small effusion.", True),
    ],
)
def test_a_refusal_in_words_is_no_draft(reply, usable, server):
    server.answer = lambda data: completion(reply)
    [written] = ServedDecoder(Setup(None), model=MODEL).write({}, [DecoderInput("Cough.", ())])
    assert (written == reply) if usable else isinstance(written, Failure)


def test_the_judge_leaves_out_and_names_what_it_could_not_judge(server, tmp_path):
    server.answer = failing_on("Vertigo", completion({"errors": [MISSED, MISSED | {"significant": False}]}))
    names = ["Ilse Quarrington", "Tobias Wrenfield", "Oona Pell"]
    references = table(tmp_path / "r.csv", "Quarrington has a nodule.", "A mass.", "No effusion.", patient_name=names)
    drafts = table(tmp_path / "d.csv", "Quarrington is well.", "Vertigo.", "No  effusion.")
    result = json.loads(run("score", drafts, "--data", references, "--metric", JUDGE, "--json").stdout)
    values = {key: score["value"] for key, score in result["scores"].items()}
    assert [values[f"judge/{key}"] for key in ("total", "missed", "significant", "invented")] == [1, 1, 0.5, 0]
    assert list(result["failures"]) == ["judge/total"] and list(result["failures"]["judge/total"]) == ["s1"]
    assert "No judge/total for s1: The reply was cut short." in result["warnings"][0]
    assert "Quarrington" not in json.dumps(server.bodies)

    out, other = tmp_path / "out", table(tmp_path / "other.csv", "Clear.", "Clear.", "Clear.")
    compared = run("compare", drafts, other, "--data", references, "--metric", JUDGE, "--out", out)
    assert compared.exit_code == 0 and "No judge/total for s1" in compared.stderr
    assert json.loads((out / "failures.json").read_text()) == {"d": result["failures"]}
    assert '"s1' not in (results := (out / "results.json").read_text()) and "for s1" not in results
    assert "failed on 1 of 3 studies" in results


@pytest.mark.parametrize(
    ("draft", "reply"),
    [
        ("Clear.", "Two errors."),
        ("Clear.", {"errors": 2}),
        ("Clear.", {"errors": [MISSED | {"kind": "typo"}]}),
        ("Clear.", {"errors": [MISSED | {"significant": "no"}]}),
        ("", {"errors": []}),
    ],
)
def test_a_malformed_verdict_is_no_score_and_no_reward(draft, reply, server):
    server.answer, judge = lambda data: completion(reply), make_plugin("metric", {"use": "judge", "model": MODEL})
    rows = judge.statistics([draft], ["A nodule."])
    assert list(judge.failures(rows)) == [0] and all(value != value for value in judge.reduce(rows).values())
    with pytest.raises(MrgError, match="cannot guide"):
        judge.expected("judge/total", [draft], ["A nodule."], [1.0])


def test_spans_are_those_of_the_report_before_it_was_deidentified(server):
    report = "Discussed with Dr. Amelia Hartley on 12 March 2021.\nA 12×8mm  NODULE is seen. No effusion. Effusion."
    effusion = NODULE | {"quote": "Effusion.", "name": "effusion", "change": "resolved"}
    findings = [effusion, NODULE | {"quote": "A 12×8mm nodule", "size": "12 x 8 mm"}]
    server.answer = lambda data: completion({"findings": findings})
    [(nodule, effusion), none] = extractor().extract([report, " "])
    assert report[slice(*nodule.span)] == "A 12×8mm  NODULE" and (nodule.name, nodule.size) == ("nodule", "12 x 8 mm")
    assert effusion == Finding(name="effusion", state="absent", change="resolved", span=(len(report) - 9, len(report)))
    [body] = server.bodies
    assert not none and not any(word in json.dumps(body) for word in ("Hartley", "March"))


@pytest.mark.parametrize(
    "fault", [{"quote": "A mass."}, {"quote": ""}, {"state": "likely"}, {"size": "9 cm"}, {"name": "mass"}, {"more": 1}]
)
def test_a_finding_that_the_report_or_the_schema_denies_fails_its_report(fault, server):
    server.answer = lambda data: completion({"findings": [NODULE, NODULE | fault]})
    with pytest.raises(ExtractionError):
        extractor(names=["nodule"]).extract(["A nodule."])


def test_an_unread_report_is_never_one_without_findings(server, tmp_path):
    server.answer = failing_on("Vertigo", completion({"findings": [NODULE]}))
    reports = ("Quarrington has a nodule.", "Vertigo and a nodule.", "One nodule.")
    path = table(tmp_path / "r.csv", *reports, patient_name=["Ilse Quarrington", "Tobias Wrenfield", "Oona Pell"])
    options = ["--extractor", "served", "--set", f"model={MODEL}"]
    result = run("findings", path, *options, "--out", out := tmp_path / "f.jsonl", "--json")
    assert result.exit_code == 1 and list(json.loads(result.stdout)["failures"]) == ["s1"] and "s1" in result.stderr
    assert [row["findings"][0]["text"] for row in map(json.loads, out.read_text().splitlines())] == ["nodule"] * 2
    result = run("label", path, "--labeler", "served", *options[2:], "--out", out := tmp_path / "labels.csv")
    assert result.exit_code == 1 and "s1: The reply was cut short" in result.stderr and not out.exists()
    scored = mrg.score(table(tmp_path / "d.csv", *["A nodule."] * 3), path, extractor=EXTRACTOR, quiet=True)
    assert list(scored["failures"]["errors/total"]) == ["s1"] and scored["scores"]["errors/total"]["value"] == 0
    assert "Quarrington" not in json.dumps(server.bodies)


def test_an_unread_training_report_stops_the_build_and_is_named(server, build, data, tmp_path):
    rows = read_rows(data[0])
    (first := next(row for row in rows if row["split"] == "train"))["report"] = "Vertigo."
    server.answer = failing_on("Vertigo", completion({"findings": []}))
    with pytest.raises(MrgError, match=f"{first['study_id']}: The reply was cut short"):
        build({"extractor": EXTRACTOR}, data=write_rows(tmp_path / "studies.csv", rows))


def test_an_unread_test_report_is_left_out_of_a_builds_scores_and_page(drafting, server, data):
    rows = read_rows(data[0])
    rows[-1]["report"] = "Tinnitus."
    write_rows(data[0], rows)
    read = failing_on("Tinnitus", completion({"findings": []}))
    server.answer = lambda data: read(data) if "report" in data else completion("The lungs are clear.")
    built = drafting({"extractor": EXTRACTOR, "decoder.inputs": ["indication"], "retriever": None})
    assert list(json.loads((built.path / "metrics.json").read_text())["failures"]["errors/total"]) == [
        rows[-1]["study_id"]
    ]
    assert (built.path / "report.html").exists()


def test_a_name_that_a_reviewer_typed_is_not_sent_with_the_review_log(server, tmp_path):
    server.answer = lambda data: completion({"findings": []})
    given = StudyInput((write_dicom(tmp_path / "a.dcm", PatientName="Quarrington^Ilse"),))
    payload = export_payload(given, Draft(study_id="a", report="Clear.", priors=[]), None)
    ReviewLog(tmp_path / "log", "run", EXTRACTOR).record(document(payload, "Quarrington has a nodule."))
    finding_edits(read_log(tmp_path / "log").studies, [EXTRACTOR])
    assert "has a nodule" in (sent := json.dumps(server.bodies)) and "Quarrington" not in sent


def test_a_labeler_hears_the_names_of_studies_that_it_was_not_fitted_on(server):
    server.answer = lambda data: completion({"findings": [NODULE] * ("nodule" in data["report"])})
    train = [Study(f"s{n}", f"p{n}", report="A nodule." if n < 2 else "Clear.") for n in range(5)]
    topics = Topics([("findings", make_plugin("labeler", {"use": "findings", "extractor": EXTRACTOR}))], train)
    topics.label([Study("s9", "p9", report="Quarrington has a nodule.", identifiers=("Ilse Quarrington",))])
    assert "has a nodule" in (sent := json.dumps(server.bodies)) and "Quarrington" not in sent
