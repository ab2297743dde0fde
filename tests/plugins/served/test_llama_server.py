"""The three plugins with a real server. Its model is tiny, so these tests show that the path works, and no more."""

import json

import pytest
from PIL import Image

import mrg
from mrg.plugins.served.client import Client
from mrg.plugins.served.decoder import ServedDecoder
from mrg.plugins.served.messages import Question
from mrg.sdk import DecoderInput, Failure, MrgError, Prior, Setup, make_plugin

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
IMAGE = Image.new("RGB", (32, 32), "grey")
pytestmark = [pytest.mark.served, pytest.mark.downloads, pytest.mark.usefixtures("llama_server")]


def test_the_decoder_drafts_from_an_image_a_prior_and_a_plan():
    decoder = ServedDecoder(Setup(None), model=MODEL, instructions="Write one short sentence.", max_tokens=100)
    [draft] = decoder.write({}, [DecoderInput("Cough.", (), {}, [IMAGE], [Prior("Clear lungs.")], ["nodule"])])
    assert isinstance(draft, str) and draft


def test_the_server_gives_the_image_to_its_model():
    connection = Client(MODEL, 1, ()).connect()
    requests = (Question("Look.", {}, str, images).as_request() | {"max_tokens": 1} for images in ([], [IMAGE]))
    without, with_image = (json.loads(connection.complete(each))["usage"]["prompt_tokens"] for each in requests)
    assert with_image >= without + 4


def test_the_judge_gives_counts():
    judge = make_plugin("metric", {"use": "judge", "model": MODEL, "max_tokens": 200})
    rows = judge.statistics(["The lungs are clear."], ["No pneumothorax."])
    scores = judge.reduce(rows)
    assert not judge.failures(rows) and scores["judge/total"] == sum(list(scores.values())[:6])


def test_the_extractor_gives_findings_under_its_schema():
    extractor = {"use": "served", "model": MODEL, "names": ["pneumothorax"], "max_tokens": 300}
    [study] = mrg.findings(["No pneumothorax."], extractor=extractor, quiet=True)
    assert {(finding.name, finding.span) for finding in study.findings} == {("pneumothorax", (0, 16))}


def test_a_cut_reply_and_an_overlong_prompt_are_failures():
    decoder = ServedDecoder(Setup(None), model=MODEL, max_tokens=1)
    cut, overlong = decoder.write({}, [DecoderInput("Cough.", ()), DecoderInput("cough " * 2500, ())])
    assert isinstance(cut, Failure) and "cut short" in cut.reason and "HTTP 400" in overlong.reason


@pytest.mark.parametrize(("key", "model", "message"), [("wrong", MODEL, "MRG_SERVED_KEY"), (None, "other", "no model")])
def test_a_wrong_key_or_model_is_an_error(key, model, message, monkeypatch):
    if key:
        monkeypatch.setenv("MRG_SERVED_KEY", key)
    with pytest.raises(MrgError, match=message):
        ServedDecoder(Setup(None), model=model).write({}, [DecoderInput("Cough.", ())])
