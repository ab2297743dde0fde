import shutil
import socket

import pytest
import torch
import transformers
from PIL import Image
from torch.testing import assert_close

import mrg
from mrg.plugins.decoders.hub import HubLanguageModel
from mrg.plugins.encoders.hub import HubImageEncoder, HubTextEncoder
from mrg.sdk import Memory, MrgError, Shape
from tests.support import memory, predictions, setup

MEMORY = {"m": Shape(4, ("patch",))}


@pytest.mark.parametrize(("family", "patches"), [("vit", 4), ("resnet", 16)])
def test_image_features_equal_the_librarys_own(tiny_hub, family, patches):
    image, encoder = Image.radial_gradient("L").resize((50, 70)), HubImageEncoder(setup(), name=tiny_hub[family])
    pixels = transformers.AutoImageProcessor.from_pretrained(tiny_hub[family])(
        image.convert("RGB"), return_tensors="pt"
    )
    theirs = transformers.AutoModel.from_pretrained(tiny_hub[family])(**pixels).last_hidden_state
    theirs = theirs[:, 1:] if family == "vit" else theirs.flatten(2).transpose(1, 2)
    assert_close(encoder(encoder.prepare(image)[None]).values, theirs, atol=1e-4, rtol=1e-4)
    assert encoder.output == Shape(16, ("patch",), patches)


def test_text_features_ignore_padding(tiny_hub):
    encoder = HubTextEncoder(setup(), name=tiny_hub["bert"]).eval()
    ids = encoder.prepare("The heart is normal.")[None]
    padded = torch.nn.functional.pad(ids, (0, 3))
    assert_close(encoder(padded, padded != 0).values[:, :-3], encoder(ids, ids != 0).values)


@pytest.mark.parametrize("tune", ["frozen", "lora", "full"])
def test_tune_chooses_what_trains(tiny_hub, tune):
    decoder = HubLanguageModel(setup(MEMORY), name=tiny_hub["gpt2"], tune=tune)
    trains = {"lora" if "lora" in name else "base" for name, p in decoder.model.named_parameters() if p.requires_grad}
    assert trains == {"frozen": set(), "lora": {"lora"}, "full": {"base"}}[tune]
    assert all(parameter.requires_grad for parameter in decoder.joiner.parameters())


def test_weights_that_do_not_fill_the_model_are_refused(tiny_hub, tmp_path):
    shutil.copytree(tiny_hub["gpt2"], tmp_path / "lm")
    shutil.copy(f"{tiny_hub['vit']}/model.safetensors", tmp_path / "lm")
    with pytest.raises(MrgError, match="has no weights for"):
        HubLanguageModel(setup(MEMORY), name=str(tmp_path / "lm"))


def test_a_masked_language_model_is_refused(tiny_hub, tmp_path):
    shutil.copytree(tiny_hub["bert"], tmp_path / "lm")
    config = transformers.AutoConfig.from_pretrained(tiny_hub["bert"], initializer_range=0.5)
    transformers.BertForMaskedLM(config).save_pretrained(tmp_path / "lm")
    with pytest.raises(MrgError, match="not a causal language model"):
        HubLanguageModel(setup(MEMORY), name=str(tmp_path / "lm"))


def test_a_memory_too_long_for_the_language_model_is_cut_with_a_warning(tiny_hub):
    decoder, tokens = HubLanguageModel(setup(MEMORY), name=tiny_hub["gpt2"]).eval(), torch.tensor([[0, 5]])
    long = memory(["patch"], 1, 1100, 4)
    with pytest.warns(UserWarning, match="room for 1022 positions"):
        logits = decoder({"m": long}, tokens)
    assert_close(logits, decoder({"m": Memory.full(long.values[:, :1022], long.axes)}, tokens))


def test_a_run_of_hub_models_reloads_without_them_or_the_network(build, tiny_hub, phantom, tmp_path, monkeypatch):
    names = {family: str(shutil.copytree(tiny_hub[family], tmp_path / "hub" / family)) for family in tiny_hub}
    changes = {
        "encoders.image.name": names["vit"],
        "encoders.text": {"use": "hub-text", "name": names["bert"], "frozen": True, "reads": ["indication"]},
        "decoder": {"name": names["gpt2"], "reads": ["visual", "indication"]},
        "stages.write.epochs": 1,
        "search.max_tokens": 8,
    }
    run = build(recipe="mixed/hub", tiny=changes)
    shutil.rmtree(tmp_path / "hub")
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("the network was used"))
    drafts = mrg.load(run.path, device="cpu").generate_many(phantom, split="test")
    assert [draft.as_json() for draft in drafts] == predictions(run)


@pytest.mark.downloads
@torch.no_grad()
def test_distilgpt2_keeps_its_text_and_steps_as_it_reads():
    decoder = HubLanguageModel(setup(MEMORY), name="distilbert/distilgpt2").eval()
    vocabulary, text = decoder.vocabulary, "A 1.5 cm nodule, <|endoftext|> 右肺."
    ids = vocabulary.encode(text)
    assert vocabulary.decode(ids) == text and vocabulary.end not in ids
    memories, tokens = {"m": memory(["patch"], 1, 3, 4, holes=[(0, 1)])}, torch.tensor([[vocabulary.start, *ids[:3]]])
    state, full = decoder.start(memories, 1), decoder(memories, tokens)
    for time in range(4):
        logits, state = decoder.step(state, tokens[:, time : time + 1])
        assert_close(logits[:, 0], full[:, time], atol=1e-3, rtol=1e-4)
