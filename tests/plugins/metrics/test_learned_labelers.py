"""The labelers that exist to score drafts."""

from pathlib import Path

import numpy as np
import pytest
import torch
import transformers as hf

from mrg.scoring.scorer import Scorer
from mrg.sdk import MrgError, State, Study, make_plugin
from tests.support import TEXTS, TINY_THREE_MODULE, predictions


@pytest.fixture
def network(tiny_bert):
    torch.manual_seed(0)
    heads = torch.nn.ModuleList(torch.nn.Linear(16, classes) for classes in [4] * 13 + [2])
    return torch.nn.ModuleDict({"bert": hf.BertModel.from_pretrained(tiny_bert), "linear_heads": heads}).eval()


def chexbert(state, folder, base):
    """Saved as its authors did: from DataParallel, beside the optimiser."""
    state = {f"module.{key}": value for key, value in state.items()}
    torch.save({"epoch": 1, "model_state_dict": state, "optimizer_state_dict": {}}, folder / "chexbert.pth")
    labeler = make_plugin("labeler", {"use": "chexbert", "checkpoint": folder / "chexbert.pth", "base": base})
    labeler.fit([])
    return labeler


def test_chexbert_gives_each_head_s_class_whatever_the_batch(network, tiny_bert, tmp_path):
    labeler, tokenizer = (
        chexbert(network.state_dict(), tmp_path, tiny_bert),
        hf.AutoTokenizer.from_pretrained(tiny_bert),
    )
    meanings = [State.UNMENTIONED, State.POSITIVE, State.NEGATIVE, State.UNCERTAIN]
    texts, expected = ["heart " * 600, *TEXTS, ""], []
    for text in texts:
        first = network["bert"](**tokenizer(text, truncation=True, max_length=512, return_tensors="pt"))[0][0, 0]
        expected.append([meanings[head(first).argmax()] for head in network["linear_heads"]])
    assert labeler.label(texts).tolist() == expected and len(set(map(tuple, expected))) > 1
    assert sorted(labeler.topics) == sorted(make_plugin("labeler", "chexpert").topics)


def test_chexbert_refuses_objects_other_networks_and_missing_files(network, tiny_bert, tmp_path):
    with pytest.raises(MrgError, match="holds Python objects"):
        chexbert(network.state_dict() | {"extra": Path()}, tmp_path, tiny_bert)
    with pytest.raises(MrgError, match="not a CheXbert checkpoint"):
        chexbert(network["bert"].state_dict(), tmp_path, tiny_bert)
    with pytest.raises(MrgError, match="no CheXbert checkpoint"):
        make_plugin("labeler", {"use": "chexbert", "checkpoint": tmp_path / "absent.pth"}).fit([])


def test_a_run_s_interpreter_gives_the_auc_of_drafts(build):
    once = {"stages": {stage: {"epochs": 1, "min_epochs": 0} for stage in TINY_THREE_MODULE["stages"]}}
    run = build(once | {"metrics": ["bleu"], "search.max_tokens": 8}, recipe="three-module", tiny=TINY_THREE_MODULE)
    spec = {"use": "interpreter", "run": run.path}
    labeler = make_plugin("labeler", spec)
    labeler.fit([])
    # It reads a draft as the run itself did.
    draft = predictions(run)[0]
    stated = dict(zip(labeler.topics, labeler.label([draft["report"]])[0] == State.POSITIVE, strict=True))
    assert list(stated) == list(draft["checklist"])
    assert draft["disagreements"] == [topic for topic in stated if (topic in draft["plan"]) != stated[topic]]

    studies = [Study(str(i), str(i), report=text) for i, text in enumerate(TEXTS)]
    scorer = Scorer([make_plugin("metric", {"use": "clinical", "labeler": spec})], "default", studies)
    rows = scorer.statistics(TEXTS)
    assert np.allclose(rows["0"][:, -len(stated) :], labeler.probabilities(TEXTS), atol=1e-6)
    assert "interpreter/u-pos/macro-auc" in scorer.reduce(rows)


def test_a_run_without_an_interpreter_is_refused(build):
    run = build({"metrics": ["bleu"]}, recipe="baselines/constant", tiny={})
    with pytest.raises(MrgError, match="has no interpreter"):
        make_plugin("labeler", {"use": "interpreter", "run": run.path}).fit([])
