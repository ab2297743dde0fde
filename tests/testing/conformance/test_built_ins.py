"""Every built-in plugin passes the kit. Registering one enrols it."""

import shutil

import pytest
import torch
import transformers as hf

from mrg.core.evaluation.protocol import prepare
from mrg.core.registry.discovery import installed
from mrg.sdk import split_sentences
from mrg.testing.conformance.cases import outcomes, verdict
from mrg.testing.conformance.reports import REPORTS
from tests.plugins.served.faulty_server import MODEL, completion, faulty_server
from tests.support import TINY_THREE_MODULE
from tests.testing.conformance.layouts import write_sample

BUILT_IN = {f"{p.kind}:{p.name}": p for p in installed().plugins if p.distribution == "mrg-toolkit"}
HUB = {"encoder:hub-image": "vit", "encoder:hub-text": "bert", "decoder:hub-lm": "gpt2", "decoder:hub-vlm": "smolvlm"}
VARIANTS = [
    ("encoder:hub-image", {"name": "resnet"}),
    ("fusion:project", {"norm": True, "positions": True, "dropout": 0.2}),
    ("fusion:pool", {"how": "max", "over": ["view"]}),
    ("fusion:pool", {"reads": ["prior.report", "indication", "topics"]}),
    ("fusion:delta", {"marks": True, "norm": True, "positions": True, "dropout": 0.2}),
    ("fusion:disease", {"states": 4, "threshold": 0.4, "grid": 2, "norm": True}),
    ("fusion:disease", {"threshold": "tuned", "balance": True}),
    ("retriever:similar", {"standardise": True}),
    ("retriever:history-similar", {"topic_weight": 0.5}),
    ("decoder:transformer", {"memory": "cross"}),
    ("decoder:transformer", {"heads": 1}),
    ("decoder:transformer", {"heads": 1, "memory": "cross"}),
    ("decoder:hub-lm", {"name": "llama", "tune": "full"}),
    ("decoder:hub-lm", {"name": "llama", "prompt": "{indication} {prior.report}", "pack": False}),
]


@pytest.fixture
def bert_folder(tiny_hub, tmp_path):
    """With BERT's own kind of tokenizer, which pads, and begins even an empty text with a token."""
    folder = shutil.copytree(tiny_hub["bert"], tmp_path / "bert", ignore=shutil.ignore_patterns("tokenizer*"))
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set(prepare(" ".join(REPORTS)).split()))]
    hf.BertTokenizer(vocab={word: number for number, word in enumerate(words)}).save_pretrained(folder)
    return folder


@pytest.fixture
def scripted_model(monkeypatch):
    """The name of a served model that answers by rule. A real one that is small enough loops on the kit's reports."""

    def answer(data):
        if "report" in data:
            read = {"name": "finding", "state": "present", "attributes": []}
            read |= dict.fromkeys(["side", "place", "size", "change"])
            return completion({"findings": [read | {"quote": quote} for quote in split_sentences(data["report"])]})
        if "draft" in data:
            missed = [each for each in split_sentences(data["reference"]) if each.strip() not in data["draft"]]
            return completion({"errors": [{"finding": each, "kind": "missed", "significant": True} for each in missed]})
        return completion(f"A report from {data}.")

    with faulty_server() as server:
        server.answer = answer
        monkeypatch.setenv("MRG_SERVED_URL", server.url)
        yield MODEL


@pytest.fixture
def stand_ins(key, request, tmp_path):
    """The options that replace a download, or something of the user's, with a tiny model."""
    fixture = request.getfixturevalue
    if key in HUB:
        return {"name": fixture("tiny_hub")[HUB[key]]}
    if key in ("encoder:timm", "encoder:open-clip"):
        return {"name": fixture("tiny_backbones")[key.removeprefix("encoder:")]}
    if key == "encoder:torchxrayvision":
        fixture("monkeypatch").setattr("mrg.plugins.encoders.xrv._SIZES", {"densenet121": 64})
    if key == "metric:bertscore":
        return {"model": fixture("bert_folder"), "layer": 1}
    if ".served." in BUILT_IN[key].target:
        return {"model": fixture("scripted_model")}
    if key == "metric:green":
        fixture("fake_radeval")
    elif ".radeval." in BUILT_IN[key].target:
        pytest.skip("needs RadEval's weights; tests/plugins/metrics/test_radeval.py checks it against the package")
    if key == "deidentifier:hub-ner":
        pytest.skip("an untrained model finds no names; tests/plugins/deidentifiers/test_ner.py checks the real one")
    if key == "labeler:chexbert":
        heads = torch.nn.ModuleList(torch.nn.Linear(16, classes) for classes in [4] * 13 + [2])
        bert = hf.BertModel(hf.BertConfig.from_pretrained(base := fixture("bert_folder")))
        torch.save(torch.nn.ModuleDict({"bert": bert, "linear_heads": heads}).state_dict(), tmp_path / "chexbert.pth")
        return {"checkpoint": tmp_path / "chexbert.pth", "base": base}
    if key == "labeler:interpreter":
        once = {stage: {"epochs": 1, "min_epochs": 0} for stage in TINY_THREE_MODULE["stages"]}
        changes = {"stages": once, "metrics": ["bleu"], "search.max_tokens": 4}
        return {"run": fixture("build")(changes, recipe="three-module", tiny=TINY_THREE_MODULE).path}
    if key == "protocol:li2024":
        (tmp_path / "words.txt").write_text("形态饱满\n", encoding="utf-8")
        return {"dictionary": tmp_path / "words.txt"}
    if key == "metric:meteor" and not shutil.which("java"):
        pytest.skip("needs Java")
    return {}


def assert_passes(key, options, data=None):
    found = list(outcomes(BUILT_IN[key], options, data))
    assert verdict(found) == "passed", [each for each in found if each.result in ("failed", "incomplete")]


@pytest.mark.parametrize("key", BUILT_IN)
def test_a_built_in_passes(key, stand_ins, tmp_path):
    plugin = BUILT_IN[key]
    assert_passes(key, stand_ins, write_sample(plugin.name, tmp_path) if plugin.kind == "dataset" else None)


@pytest.mark.parametrize(("key", "options"), VARIANTS, ids=[key for key, _ in VARIANTS])
def test_it_passes_with_the_options_that_take_other_paths(key, options, tiny_hub):
    assert_passes(key, options | ({"name": tiny_hub[options["name"]]} if key in HUB else {}))
