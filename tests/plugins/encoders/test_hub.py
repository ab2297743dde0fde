"""Each family of vision model either gives its own patches, or is refused with the cause."""

from dataclasses import replace

import pytest
import torch
import transformers as hf
from PIL import Image
from torch.testing import assert_close

from mrg.plugins.encoders.hub import HubImageEncoder, HubTextEncoder
from mrg.sdk import MrgError
from tests.plugins.backbones import photograph
from tests.support import setup

SMALL = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}
VIT = SMALL | {"image_size": 32, "patch_size": 8}
SQUARE = {"size": {"height": 32, "width": 32}}
CLOSE = {"atol": 1e-4, "rtol": 1e-4}


@pytest.fixture
def saved(tmp_path):
    def saved(config, processor=None):
        torch.manual_seed(1)
        model, processor = hf.AutoModel.from_config(config).eval(), processor or hf.ViTImageProcessor(**SQUARE)
        for part in (model, processor):
            part.save_pretrained(tmp_path / "model")
        return str(tmp_path / "model"), model, processor

    return saved


def encoded(encoder, image):
    return encoder(encoder.prepare(image)[None]).values


@pytest.mark.parametrize("offset", [False, True])
def test_efficientnet_is_scaled_as_its_processor_does(saved, offset):
    config = hf.EfficientNetConfig(width_coefficient=0.1, depth_coefficient=0.1, hidden_dim=128, initializer_range=0.5)
    processor = hf.EfficientNetImageProcessor(size={"height": 64, "width": 64}, rescale_offset=offset)
    name, model, _ = saved(config, processor)
    encoder, pixels = HubImageEncoder(setup(), name=name, colour=True), processor(photograph(), return_tensors="pt")
    assert_close(encoder.prepare(photograph()) * encoder.scale + encoder.shift, pixels["pixel_values"][0], **CLOSE)
    assert_close(encoded(encoder, photograph()), model(**pixels).last_hidden_state.flatten(2).mT, **CLOSE)


def test_a_one_channel_vit_reads_grey(saved):
    processor = hf.ViTImageProcessor(**SQUARE, image_mean=[0.4], image_std=[0.2])
    name, model, _ = saved(hf.ViTConfig(**VIT, num_channels=1), processor)
    theirs = model(**processor(photograph("L"), return_tensors="pt")).last_hidden_state[:, 1:]
    assert_close(encoded(HubImageEncoder(setup(), name=name), photograph("L")), theirs, **CLOSE)
    with pytest.raises(MrgError, match="cannot read colour"):
        HubImageEncoder(setup(), name=name, colour=True)


def test_vit_mae_gives_every_patch_in_reading_order(saved):
    name, model, processor = saved(hf.ViTMAEConfig(**VIT))
    model.config.mask_ratio = 0.0
    shuffled = model(**processor(photograph(), return_tensors="pt"))
    theirs = shuffled.last_hidden_state[:, 1:][:, shuffled.ids_restore[0]]
    assert_close(encoded(HubImageEncoder(setup(), name=name, colour=True), photograph()), theirs, **CLOSE)


def test_a_stored_run_that_masks_still_opens_with_a_warning(saved, tmp_path):
    name, *_ = saved(hf.ViTMAEConfig(**VIT))
    with pytest.warns(UserWarning, match="random part of each image"):
        encoder = HubImageEncoder(setup(saved=tmp_path / "model", pretrained=False), name=name)
    assert encoder.output.positions == 4


def test_registers_are_not_taken_for_patches(saved):
    name, model, processor = saved(hf.Dinov2WithRegistersConfig(**VIT, num_register_tokens=8))
    theirs = model(**processor(photograph(), return_tensors="pt")).last_hidden_state[:, 9:]
    assert_close(encoded(HubImageEncoder(setup(), name=name, colour=True), photograph()), theirs, **CLOSE)


def test_what_is_not_understood_is_refused(saved):
    naflex = hf.Siglip2VisionConfig(**SMALL, num_patches=16, patch_size=8), hf.Siglip2ImageProcessor(patch_size=8)
    oblong = hf.ViTImageProcessor(size={"height": 16, "width": 64})
    cases = {
        "NaFlex": naflex,
        "not a square of patches": (hf.YolosConfig(**VIT | {"image_size": [32, 32]}, num_detection_tokens=5),),
        "needs a square image": (hf.ViTConfig(**VIT | {"image_size": [16, 64]}), oblong),
        "image size": (hf.ViTConfig(**VIT | {"image_size": 64}),),
    }
    for cause, parts in cases.items():
        with pytest.raises(MrgError, match=cause):
            HubImageEncoder(setup(), name=saved(*parts)[0])


def test_a_model_that_is_random_is_refused(saved, monkeypatch):
    monkeypatch.setattr(HubImageEncoder, "_adapt_config", lambda *_: None)
    with pytest.raises(MrgError, match="not deterministic"):
        HubImageEncoder(setup(), name=saved(hf.ViTMAEConfig(**VIT))[0])


def test_a_processor_that_does_more_than_scale_is_refused(saved):
    padding = hf.ViTImageProcessor(size={"height": 24, "width": 24}, do_pad=True, pad_size=SQUARE["size"])
    with pytest.raises(MrgError, match="does more than resize"):
        HubImageEncoder(setup(), name=saved(hf.ViTConfig(**VIT), padding)[0])


@pytest.mark.parametrize("config", [hf.ViTConfig, hf.Dinov2Config])
def test_the_whole_image_at_another_size_through_the_first_blocks(saved, tmp_path, config):
    name, model, processor = saved(config(**VIT))
    options = {"name": name, "size": 48, "drop_blocks": 1, "colour": True}
    encoder, whole = HubImageEncoder(setup(), **options), photograph().resize((48, 48), Image.Resampling.BICUBIC)
    pixels = processor(whole, do_resize=False, return_tensors="pt")
    hidden = model(**pixels, interpolate_pos_encoding=True, output_hidden_states=True).hidden_states[1]
    assert_close(encoded(encoder, photograph()), model.layernorm(hidden)[:, 1:], **CLOSE)

    encoder.save(tmp_path / "run")
    opened = HubImageEncoder(replace(setup(), saved=tmp_path / "run", pretrained=False), **options)
    opened.load_state_dict(encoder.state_dict())
    assert torch.equal(encoded(opened, photograph()), encoded(encoder, photograph()))
    with pytest.raises(MrgError, match="has 2 blocks"):
        HubImageEncoder(setup(), name=name, drop_blocks=2)


@pytest.mark.parametrize(("encoder", "family"), [(HubImageEncoder, "vit"), (HubTextEncoder, "bert")])
def test_the_options_of_hub_models_reach_the_model(tiny_hub, encoder, family):
    made = encoder(setup(), name=tiny_hub[family], dtype="bfloat16", gradient_checkpointing=True, pack=False)
    prepared = made.prepare(photograph("L") if family == "vit" else "The heart is normal.")[None]
    values = (made(prepared) if family == "vit" else made(prepared, prepared >= 0)).values
    assert (made.model.dtype, values.dtype) == (torch.bfloat16, torch.float32)
    assert not made.unstored_weights()
    assert any(getattr(each, "gradient_checkpointing", False) for each in made.modules())
    with pytest.raises(MrgError, match="must be float32"):
        made.train()
    assert len(made.requires_grad_(False).unstored_weights()) == len(list(made.model.parameters()))
    with pytest.raises(MrgError, match="has no revisions"):
        encoder(setup(), name=tiny_hub[family], revision="main")
