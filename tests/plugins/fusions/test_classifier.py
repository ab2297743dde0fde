"""The recipe `classifier`, and what other recipes take from its runs."""

from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from torch.nn.functional import cosine_similarity
from torch.testing import assert_close

import mrg
from mrg import MrgError
from mrg.core.io.images import read_image
from mrg.plugins.encoders.cnn import TorchvisionEncoder
from mrg.plugins.fusions.classifier import Classifier
from mrg.sdk import Memory, Shape
from tests.support import IMAGE, experiment, predictions, read_rows, setup, write_rows

TRAINED = IMAGE | {"frozen": False, "reads": ["images"]}
RETRIEVAL = {
    "encoders.finder": IMAGE | {"reads": ["images"]},
    "init_components": {"finder": "image"},
    "retriever": {"use": "similar", "reads": "finder"},
    "fusions.delta.reads": {"current": "image.images"},
}


@pytest.fixture(scope="module")
def classifier(phantom, tmp_path_factory):
    """A run that trained its encoder, on a table without reports."""
    folder = tmp_path_factory.mktemp("classifier")
    rows = [{key: value for key, value in row.items() if key != "report"} for row in read_rows(phantom)]
    stage = {"epochs": 3, "min_epochs": 0, "batch_size": 8, "lr_factors": {"image": 0.01}}
    changes = {"encoders.image": TRAINED, "stages.classify": stage}
    data = write_rows(folder / "labels.csv", rows)
    return mrg.build("classifier", data, folder / "run", overrides=changes, device="cpu", quiet=True)


def test_it_reports_aucs_and_gives_a_checklist(classifier, phantom):
    draft = classifier.generate(read_rows(phantom)[0]["images"].split("|")[0])
    assert "nodule" in draft.checklist and all(0 < p < 1 for p in draft.checklist.values())
    assert classifier.metrics["classifier"]["auc"].keys() <= draft.checklist.keys()
    assert 0 <= classifier.metrics["classifier"]["mean_auc"]["value"] <= 1


def weights_of(run, name):
    weights = load_file(run.path / "weights.safetensors")
    return {key.partition(".")[2]: value for key, value in weights.items() if key.startswith(f"part-{name}.")}


def test_its_trained_encoder_is_another_recipes_frozen_retrieval_network(classifier, build, phantom):
    brief = {"stages.write.epochs": 1, "search.max_tokens": 6, "metrics": ["bleu"]}
    run = build(RETRIEVAL | brief | {"init_from": str(classifier.path)})
    trained, conv = weights_of(classifier, "image"), "trunk.conv1.weight"
    assert trained["trunk.bn1.num_batches_tracked"] > 0
    assert_close(weights_of(run, "finder"), trained, atol=0, rtol=0)
    assert not torch.equal(weights_of(run, "image")[conv], trained[conv])  # The namesake was not asked for.
    assert [draft.as_json() for draft in mrg.load(run.path).generate_many(phantom, split="test")] == predictions(run)

    encoder = TorchvisionEncoder(setup(), weights="none", size=32, drop_blocks=3)
    encoder.load_state_dict(trained)
    rows = {row["study_id"]: row for row in read_rows(phantom)}
    draft = next(run.generate_many(phantom, split="test", hide_similar=False)).as_json()

    def embedding(row):
        return encoder(encoder.prepare(read_image(Path(row["images"].split("|")[0])))[None]).values.mean(1)

    query = embedding(rows[draft["study_id"]])
    similarities = {key: cosine_similarity(query, embedding(row)).item() for key, row in rows.items()}
    best = sorted((similarities[key] for key, row in rows.items() if row["split"] == "train"), reverse=True)
    assert [similarities[key] for key in draft["priors"]] == pytest.approx(best[:3], abs=1e-5)


def test_a_component_that_cannot_be_taken_is_named(classifier, phantom):
    asked = {"finder": "imag", "nowhere": "image", "report": "image"}
    with pytest.raises(MrgError, match=r"(?s)no component 'imag'.*no such component.*it uses bilstm"):
        experiment(phantom, RETRIEVAL | {"init_from": str(classifier.path), "init_components": asked})
    with pytest.raises(MrgError, match="init_components: should give"):
        experiment(phantom, RETRIEVAL)


def test_maxima_keep_a_small_lesion_and_an_indication_counts_where_it_is_wired():
    inputs = {"image": Shape(1, ("view", "patch"), 4), "text": Shape(2, ("token",))}
    classifier = Classifier(setup(inputs, topics=("nodule",)), maxima=True).eval()
    classifier.of_text.data.fill_(1)
    spread, spot = torch.ones(2, 1, 4, 1), torch.tensor([4.0, 0, 0, 0]).view(1, 1, 4, 1)
    image = Memory.full(torch.cat([spread, spot]), ("view", "patch"))
    assert not torch.equal(*classifier.whole(image).values[1:])
    text = Memory(torch.ones(3, 1, 2), torch.tensor([[True], [False], [False]]), ("token",))
    told, untold, _ = classifier({"image": image, "text": text}).checklist
    assert told > 0.95 and untold < 0.6
