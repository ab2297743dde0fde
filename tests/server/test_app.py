import gc
import hashlib
import json
import re
import tempfile
import uuid
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import highdicom
import pytest
from click.testing import CliRunner

import mrg
from mrg.cli import main
from mrg.explain import explaining
from mrg.inference.one_study import StudyInput
from mrg.reviews.log import read_log
from tests.export.files import write_dicom
from tests.support import IMAGE, read_rows


def test_fifty_at_once_each_get_the_command_lines_draft_or_their_own_error(
    serve, build, phantom, films, tmp_path, monkeypatch
):
    run = build({"stages.write.epochs": 12, "stages.write.min_epochs": 12})  # Enough for its drafts to differ.
    sizes, predicting = [], explaining.predicting
    monkeypatch.setattr(explaining, "predicting", lambda run, batch: sizes.append(len(batch)) or predicting(run, batch))
    client = serve(mrg.load(run.path, device="cpu")._predictor, hide_similar=False)
    reports = [row["report"] for row in read_rows(phantom)]
    whole = write_dicom(tmp_path / "whole.dcm", films[0]).read_bytes()
    corrupt = [b"", b"Not an image.", films[0].read_bytes()[:200], whole[:-999], whole[:300]]

    def study(n):
        """Ten studies, every other one with a prior."""
        return films[n % 10], [(films[10 + n % 10], reports[10 + n % 10])] if n % 2 else []

    def ask(n):
        film, priors = study(n)
        files = [("images", (f"bad {n}.png", corrupt[n % 5]) if n >= 40 else (film.name, film.read_bytes()))]
        files += [("prior_images", (image.name, image.read_bytes())) for image, _ in priors]
        return client.post("/api/draft", files=files, data={"prior_reports": [report for _, report in priors]})

    def command_line(n):
        film, priors = study(n)
        words = ["generate", run.path, film, "--json", "--show-similar", "--device", "cpu"]
        for image, report in priors:
            (tmp_path / "prior.txt").write_text(report)
            words += ["--prior", image, tmp_path / "prior.txt"]
        return json.loads(CliRunner().invoke(main, list(map(str, words))).stdout)

    order = sorted(range(50), key=lambda n: n * 7 % 50)  # The corrupt ones come among the others.
    with ThreadPoolExecutor(50) as pool:
        answers = dict(zip(order, pool.map(ask, order), strict=True))
    expected = [command_line(n) for n in range(10)]
    for n in range(40):
        got, fields = answers[n].json(), ("study_id", "report", "priors", "truncated")
        assert [got[key] for key in fields] == [expected[n % 10][key] for key in fields]
    for n in range(40, 50):
        detail = answers[n].json()["detail"]
        assert answers[n].status_code == 422 and f"bad {n}.png " in detail and "/" not in detail
    assert sum(sizes) == 40 and max(sizes) > 1
    assert len({draft["report"] for draft in expected}) > 1


def test_a_dicom_study_is_exported_by_a_server_that_never_saw_it(client, serve, films, tmp_path):
    film = write_dicom(tmp_path / "胸片.dcm", films[0], SpecificCharacterSet="GB18030", PatientName="体^模")
    drafted = client.post("/api/draft", files={"images": (film.name, film.read_bytes())}).json()
    assert drafted["study_id"] == "胸片" and drafted["page"] is None and drafted["explanation"]["words"]
    answer = serve().post("/api/export", json={"form": "sr", "handover": drafted["handover"], "report": "肺野清晰。"})
    sr = highdicom.sr.srread(BytesIO(answer.content))
    assert (sr.PatientName, sr.StudyInstanceUID, answer.headers["content-type"]) == (
        "体^模",
        "2.25.1",
        "application/dicom",
    )
    assert re.search(r'filename="draft_P-1_2024-03-05_A-7_\w{8}.dcm"', answer.headers["content-disposition"])
    assert "EDITED" in sr.SeriesDescription and "肺野清晰。".encode() in answer.content
    misspelt = client.post("/api/export", json={"form": "sr", "handover": drafted["handover"], "text": "Secret."})
    assert misspelt.status_code == 422 and "text: Extra" in misspelt.text and "Secret" not in misspelt.text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_a_priors_report_may_be_a_file(client, upload, films, encoding):
    prior = [("prior_images", ("film.png", films[1].read_bytes()))]
    prior += [("prior_reports", ("a.txt", "左肺结节。\r\n心影正常。".encode(encoding)))]
    first = client.post("/api/draft", files=upload + prior).json()["explanation"]["priors"][0]
    assert (first["source"], first["report"]) == ("history", "左肺结节。\n心影正常。")


def sent(field, *paths):
    return [(field, (path.name, path.read_bytes())) for path in paths]


def test_a_priors_report_may_be_an_sr_of_that_patient_and_one_among_the_images_is_passed_over(client, patients, films):
    patient, other, _ = patients

    def ask(prior, sr):
        files = sent("images", patient.sr, patient.film) + sent("prior_images", prior) + sent("prior_reports", sr)
        return client.post("/api/draft", files=files, data={"allow_mismatch": "true"}).json()

    drafted = ask(patient.prior, patient.sr)
    assert drafted["explanation"]["priors"][0]["report"].endswith(" had a nodule.")
    assert "Passed over 1 file" in drafted["warnings"]["other-files"]
    for prior in (patient.prior, films[20]):
        assert "are of different patients" in ask(prior, other.sr)["detail"]


def test_the_log_has_the_priors_report_that_the_exported_draft_was_made_from(serve, patients, tmp_path):
    client, patient = serve(review_log=tmp_path / "log"), patients[0]
    files = sent("images", patient.sr, patient.film) + sent("prior_images", patient.prior)
    # The model knows neither word, so both reports give one draft.
    reports = ["Mispasted.", "Corrected."]
    data = [{"prior_reports": report, "views": ["", "frontal"]} for report in reports]
    handovers = [client.post("/api/draft", files=files, data=each).json()["handover"] for each in data]
    assert handovers[0]["draft"] == handovers[1]["draft"]
    for handover, report in zip(handovers, reports, strict=True):
        assert client.post("/api/export", json={"form": "text", "handover": handover}).status_code == 200
        (logged,) = read_log(tmp_path / "log").studies
        assert (logged.input.priors[0].report, logged.input.views) == (report, ["frontal"])


def test_a_prior_may_have_several_images(client, upload, films):
    priors = [("prior_images", (f"{n}.png", films[n].read_bytes())) for n in (1, 2, 3)]
    data = {"prior_reports": ["Later.", "Earlier."], "prior_counts": [2, 1]}
    facts = client.post("/api/draft", files=upload + priors, data=data).json()["explanation"]
    assert [prior["report"] for prior in facts["priors"][:2]] == ["Later.", "Earlier."]
    assert "no place for the image 2.png:" in facts["warnings"][-1]["text"]


@pytest.mark.parametrize(
    ("more", "data", "message"),
    [
        (["images"] * 8, {}, "at most 8 images"),
        (["prior_images"] * 9, {"prior_reports": ["Clear."] * 9}, "and 8 priors"),
        (["prior_images"], {}, "needs an image and a report"),
        (["prior_images"], {"prior_reports": " ", "allow_mismatch": "true"}, "report of prior-1 is empty"),
        (["prior_images", "prior_reports"], {}, "film.png is not text"),
        (["prior_images"], {"prior_reports": "Clear.", "prior_counts": "2"}, "add up to 2, but there are 1"),
        (["prior_images"] * 9, {"prior_reports": "Clear.", "prior_counts": "9"}, "at most 8 images"),
        ([], {"indication": "a" * 20_001}, "longer than 20,000"),
        ([], {"views": ["frontal", "lateral"]}, "a view for each"),
        ([], {"views": "lateral"}, "reads the views frontal"),
        ([], {"views": "a" * 65}, "longer than 64"),
        ([], {"images": "film.png"}, "images.0"),
    ],
)
def test_a_bad_request_is_told_why(client, upload, more, data, message):
    answer = client.post("/api/draft", files=upload + [(field, upload[0][1]) for field in more], data=data)
    assert answer.status_code == 422 and message in answer.json()["detail"]


@pytest.mark.parametrize(
    ("sent", "named"), [("../../up.png", "up"), ("..", "unnamed"), ("dir\\a.png", "a"), ("肺" * 200, "肺" * 66)]
)
def test_a_files_name_is_never_a_path(client, films, sent, named):
    assert client.post("/api/draft", files={"images": (sent, films[0].read_bytes())}).json()["study_id"] == named


def test_similar_cases_are_hidden_from_the_json_and_the_page_unless_asked_for(client, serve, upload):
    shown = serve(hide_similar=False).post("/api/draft", files=upload, data={"page": "true"}).json()
    hidden = client.post("/api/draft", files=upload, data={"page": "true"})
    assert shown["priors"] and hidden.json()["report"] == shown["report"]
    assert all(id in shown["page"] and id not in hidden.text for id in shown["priors"])
    assert not any(id in json.dumps(shown["handover"]) for id in shown["priors"])
    reports = [prior["report"] for prior in shown["explanation"]["priors"]]
    assert not any(report in hidden.text for report in reports)
    assert hidden.text.count("data:image") < shown["page"].count("data:image")


def test_a_copied_report_is_not_exported_and_by_default_not_shown(build, serve, upload):
    model = build(recipe="baselines/nearest", tiny={"encoders.image": IMAGE})._predictor
    client = serve(model, hide_similar=False)
    drafted = client.post("/api/draft", files=upload).json()
    refused = client.post("/api/export", json={"form": "text", "handover": drafted["handover"]})
    withheld = serve(model).post("/api/draft", files=upload)
    for answer in (refused, withheld):
        assert answer.status_code == 422 and "another patient's report" in answer.json()["detail"]


def test_the_description_is_openapi_and_no_page_needs_a_cdn(client):
    description = client.get("/openapi.json").json()
    assert set(description["paths"]) == {"/api/about", "/api/draft", "/api/export"}
    assert "multipart/form-data" in description["paths"]["/api/draft"]["post"]["requestBody"]["content"]
    assert [client.get(path).status_code for path in ("/docs", "/redoc")] == [404, 404]


def _live_strings(pattern):
    gc.unfreeze()  # Frozen objects are not listed.
    gc.collect()
    parts, strings = gc.get_referents(*gc.get_objects()), set()
    while parts:  # The collector does not list containers of plain values.
        strings.update(part for part in parts if type(part) is str)
        parts = gc.get_referents(*(part for part in parts if type(part) in (tuple, dict) and not gc.is_tracked(part)))
    return set(filter(re.compile(pattern).search, strings))


def test_nothing_is_kept_on_disk_in_memory_or_in_the_log(serve, opened, films, tmp_path, monkeypatch, capfd, recwarn):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    start, end, used, samples_of = "secret", uuid.uuid4().hex, [], StudyInput.samples
    monkeypatch.setattr(
        StudyInput,
        "samples",
        lambda given, recipe: used.append(given.images[0].parents[2]) or samples_of(given, recipe),
    )
    # pydicom warns of an invalid UID, and quotes it. It goes in as bytes, so that only the server's reading can warn.
    film = write_dicom(tmp_path / "a.dcm", films[0], PatientID=start + end, StudyInstanceUID="9" * 38)
    film.write_bytes(film.read_bytes().replace(b"9" * 38, (start + end).encode()))
    digest = hashlib.sha256(film.read_bytes()).digest()
    client = serve()

    def ask(content):
        text = start + end
        files = [("images", (f"{text}.dcm", content)), ("prior_images", ("a.png", films[1].read_bytes()))]
        files.append(("images", ("other.png", films[2].read_bytes())))
        fields = {"indication": text, "prior_reports": text, "views": ["frontal", text], "page": "1"}
        return client.post("/api/draft", files=files, data=fields)

    assert ask(b"Corrupt.").status_code == 422
    assert ask(film.read_bytes()).status_code == 200
    client.close()  # Its connection remembers the last request.
    # The brackets keep the pattern from finding itself, and the control shows that the search can find.
    control = [f"{start}{end} on purpose"]
    found = _live_strings(f"({start}){end}|({digest[:16].hex()}){digest[16:].hex()}")
    assert found == set(control)
    assert used == [scratch, scratch] and list(scratch.iterdir()) == []
    assert end not in "".join([*capfd.readouterr(), *(str(warning.message) for warning in recwarn)])


def test_an_unexpected_error_is_logged_without_its_message(serve, upload, monkeypatch, caplog):
    def fail(predictor, batch):
        raise KeyError(batch[0][0].study.indication)

    monkeypatch.setattr(explaining, "predicting", fail)
    answer = serve().post("/api/draft", files=upload, data={"indication": "Haemoptysis"})
    assert answer.status_code == 500 and "Unexpected KeyError" in answer.json()["detail"]
    assert "in fail" in caplog.text and "Haemoptysis" not in caplog.text + answer.text


@pytest.mark.parametrize(
    ("route", "field"), [("/api/draft", "images"), ("/page/pixels", "image"), ("/page/report", "files")]
)
def test_a_bad_upload_is_named_without_its_place_on_the_server(client, films, tmp_path, route, field):
    whole = write_dicom(tmp_path / "whole.dcm", films[0]).read_bytes()
    for content in (b"", b"Not an image.", films[0].read_bytes()[:200], whole[:-999], whole[:300]):
        answer = client.post(route, files=[(field, ("bad.dcm", content))])
        assert answer.status_code == 422 and "bad.dcm" in answer.text and "mrg-upload" not in answer.text


def test_a_review_log_that_cannot_be_written_is_not_located_for_a_client(serve, upload, tmp_path):
    client = serve(review_log=tmp_path / "log")
    handover = client.post("/api/draft", files=upload).json()["handover"]
    for state in ("held", "reviewed"):
        (tmp_path / "log" / state).rename(tmp_path / state)
        (tmp_path / "log" / state).touch()
    drafted = client.post("/api/draft", files=upload)
    for answer in (drafted, client.post("/api/export", json={"form": "text", "handover": handover})):
        assert "Cannot write" in answer.text and tmp_path.name not in answer.text
