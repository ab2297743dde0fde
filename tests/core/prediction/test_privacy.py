"""Nothing of one patient reaches a run's files or another patient's draft. Every name and number is invented."""

import itertools
import json
import re
import shutil

import pytest
from click.testing import CliRunner
from PIL import Image

import mrg
from benchmarks.identifiers import plant
from mrg.cli import main
from mrg.scoring.scorer import Scorer
from mrg.sdk import Study
from tests.server.conftest import client_of
from tests.support import TINY_DELTANET, as_format, predictions, read_rows, write_rows

TINY = TINY_DELTANET | {
    "data.split_reports": False,  # Splitting would take some identifiers out first.
    "stages.interpret.epochs": 1,
    "labelers": [{"use": "phrases", "count": 60}],
    "search": {"samples": 4, "tune": None, "borrow": 0.9, "max_tokens": 90},
}
UNIQUE = "A bullet fragment lies behind the left ventricle beside three broken sternal wires and a retained sponge."


@pytest.fixture(scope="module")
def planted(phantom, tmp_path_factory):
    """A manifest with identifiers in every report and indication, and those identifiers."""
    rows = read_rows(phantom)
    reports, indications = (
        plant([row[key] for row in rows], "development", seed=n) for n, key in enumerate(("report", "indication"))
    )
    for row, report, indication in zip(rows, reports, indications, strict=True):
        row |= {"report": f"{report.text}\nDiscussed with Dr. Lindqvist.", "indication": indication.text}
    spans = [(each.text[span.start : span.end], span.kind) for each in (*reports, *indications) for span in each.spans]
    secrets = {text for text, _ in spans if len(text) > 5} | {"Lindqvist"}
    secrets |= {word for text, kind in spans if kind == "name" for word in re.findall(r"[A-Za-z]{7,}", text)}
    return write_rows(tmp_path_factory.mktemp("planted") / "studies.csv", rows), {each.lower() for each in secrets}


@pytest.fixture(scope="module")
def run(planted, tmp_path_factory):
    return mrg.build("recommended", planted[0], tmp_path_factory.mktemp("runs") / "run", overrides=TINY, quiet=True)


def leaked(secrets, *contents):
    texts = [each.decode(errors="ignore").lower() if isinstance(each, bytes) else each.lower() for each in contents]
    return {secret for secret in secrets for text in texts if secret in text}


def test_the_data_check_counts_identifiers_by_kind_and_says_what_happens(planted):
    counts = json.loads(CliRunner().invoke(main, ["data", "check", str(planted[0]), "--json"]).stdout)["identifiers"]
    assert set(counts) == {"name", "date", "phone", "id", "address", "email", "signature"}
    assert "before it fits or stores" in CliRunner().invoke(main, ["data", "check", str(planted[0])]).stdout


def test_no_file_draft_page_export_or_answer_has_a_planted_identifier(run, planted, tmp_path):
    data, secrets = planted
    assert len(leaked(secrets, data.read_bytes())) == len(secrets) > 200
    row = next(row for row in read_rows(data) if row["split"] == "test")
    image, client = (
        row["images"].split("|")[0],
        client_of(run),
    )
    outputs = [
        "--explain",
        tmp_path / "page.html",
        "--export",
        tmp_path / "a.txt",
        "--export",
        tmp_path / "a.fhir.json",
    ]
    words = ["generate", run.path, image, "--indication", row["indication"], "--json", *outputs]
    printed = CliRunner().invoke(main, list(map(str, words)))
    compared = CliRunner().invoke(
        main, ["compare", str(run.path), "--out", str(tmp_path / "compared"), "--metric", "bleu"]
    )
    with open(image, "rb") as file:  # noqa: PTH123
        answer = client.post(
            "/api/draft", files={"images": file}, data={"indication": row["indication"], "page": "true"}
        )
    assert (printed.exit_code, compared.exit_code, answer.status_code) == (0, 0, 200)
    files = [path.read_bytes() for folder in (run.path, tmp_path) for path in folder.rglob("*") if path.is_file()]
    drafts = [json.dumps(draft.as_json()) for draft in run.generate_many(data, split="test")]
    assert leaked(secrets, *files, *drafts, printed.output, answer.text) == set()
    assert json.loads((run.path / "run.json").read_text())["data"]["identifiers"]["name"] > 50

    older = answer.json()["handover"] | {"draft": "Clear. Called Dr. Lindqvist."}
    for report, status in (
        (None, 422),
        ("Fine. Called Dr. Lindqvist.", 422),
        ("Clear. Called Dr. Own on 1/2/2025.", 200),
    ):
        assert (
            client.post("/api/export", json={"form": "text", "handover": older, "report": report}).status_code == status
        )


def test_references_stay_the_datas_own(run, planted):
    tested = [
        Study(row["study_id"], "", report=row["report"]) for row in read_rows(planted[0]) if row["split"] == "test"
    ]
    assert run.metrics["fingerprint"] == Scorer([], "default", tested).identity["fingerprint"]


def test_a_baseline_stores_no_identifier(build, planted):
    run = build(recipe="baselines/constant", tiny={"data.split_reports": False}, data=planted[0])
    assert "Dr. ___" in predictions(run)[0]["report"]
    assert not leaked(planted[1], *(path.read_bytes() for path in run.path.rglob("*") if path.is_file()))


def test_a_stored_run_that_learnt_identifiers_gives_none_out(build, phantom, tmp_path):
    """It is built without de-identifiers, and then given the files of format 1, which knew of none."""
    names = itertools.cycle(["Lindqvist", "Lindqvist", "Nakamura"])
    rows = [row | {"report": f"Seen by Dr. {next(names)} on 02/22/2024. {row['report']}"} for row in read_rows(phantom)]
    old = build(
        {"deidentifiers": [], "rerankers.mbr": {"overlap": 0, "findings": 0, "reuse": 0}},
        recipe="recommended",
        tiny=TINY,
        data=write_rows(tmp_path / "raw.csv", rows),
    )
    assert "02/22" in predictions(old)[0]["report"] and "lindqvist" in str(predictions(old)[0]["checklist"])
    folder = shutil.copytree(old.path, tmp_path / "old", ignore=shutil.ignore_patterns("wording.*"))
    as_format(folder, 1)
    (folder / "recipe.yaml").write_text((folder / "recipe.yaml").read_text().replace("deidentifiers: []\n", ""))
    explanation = mrg.load(folder).explain(rows[0]["images"].split("|")[0])
    assert "Dr. ___" in explanation.draft.report and "identifier" in explanation.draft.warnings
    assert not leaked({"lindqvist", "nakamura", "02/22"}, explanation.html(), json.dumps(explanation.as_json()))

    shared = CliRunner().invoke(main, ["share", str(folder), "--out", str(tmp_path / "shared")])
    assert shared.exit_code == 0, shared.output
    assert not leaked({"lindqvist", "nakamura"}, *(path.read_bytes() for path in (tmp_path / "shared").iterdir()))


def test_one_patients_report_stays_out_of_the_draft_of_a_near_copy_of_their_image(build, phantom, tmp_path):
    rows = read_rows(phantom)
    (row := next(row for row in rows if row["split"] == "train"))["report"] = UNIQUE
    near = [tmp_path / "frontal.png", tmp_path / "lateral.png"]
    for image, path in zip(map(Image.open, row["images"].split("|")), near, strict=True):
        image.putpixel((0, 0), image.getpixel((0, 0)) ^ 1)
        image.save(path)
    changes = {"rerankers.mbr.neighbour_temperature": 0.001, "rerankers.mbr.neighbour_share": 1}
    run = build(changes, recipe="recommended", tiny=TINY, data=write_rows(tmp_path / "unique.csv", rows))
    draft = run.generate(near, hide_similar=False)
    assert draft.priors[0] == row["study_id"] and "sternal" not in draft.report and "borrowed" not in draft.warnings


def test_names_in_the_datas_own_columns_are_known(phantom, tmp_path):
    rows = [row | {"Patient Name": "Zorander^Quill", "indication": "Zorander fell."} for row in read_rows(phantom)[:3]]
    result = CliRunner().invoke(
        main, ["data", "check", str(write_rows(tmp_path / "a.csv", rows)), "--no-images", "--json"]
    )
    assert json.loads(result.stdout)["identifiers"] == {"name": 3}
