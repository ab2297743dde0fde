"""The encoders of timm, open_clip and torchxrayvision, against each library's own preprocessing and forward pass."""

import json
import shutil
import socket
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from torch.testing import assert_close

import mrg
from mrg.plugins.encoders.open_clip import OpenClipEncoder
from mrg.plugins.encoders.timm import TimmEncoder
from mrg.plugins.encoders.xrv import XrvEncoder
from mrg.sdk import MrgError
from tests.plugins.backbones import BIOMEDCLIP, photograph, write_open_clip, write_timm
from tests.support import TINY_DELTANET, predictions, setup

CLOSE = {"atol": 1e-4, "rtol": 1e-4}
TIMM_PATCHES = {
    "vit": lambda features: features[:, 5:],
    "one-channel": lambda features: features[:, 1:],
    "cnn": lambda features: features.flatten(2).mT,
    "swin": lambda features: features.flatten(1, 2),
}


@torch.no_grad()
def encoded(encoder, image):
    pixels = encoder.prepare(image)
    assert pixels.dtype == torch.uint8
    values = encoder(pixels[None]).values
    assert values.shape[1:] == (encoder.output.positions, encoder.output.width)
    return values


def timms_own(name, image):
    import timm

    model = timm.create_model(name, pretrained=True).eval()
    return model.forward_features(timm.data.create_transform(**timm.data.resolve_model_data_config(model))(image)[None])


@pytest.mark.parametrize(
    ("family", "mode"), [("vit", "RGB"), ("vit", "L"), *((f, "L") for f in list(TIMM_PATCHES)[1:])]
)
def test_timm_features_equal_the_librarys_own(tmp_path, family, mode):
    folder, image = write_timm(tmp_path / "model", family), photograph(mode)
    theirs = timms_own(f"local-dir:{folder}", image if family == "one-channel" else image.convert("RGB"))
    ours = encoded(TimmEncoder(setup(), name=folder, colour=mode == "RGB"), image)
    assert_close(ours, TIMM_PATCHES[family](theirs), **CLOSE)


@pytest.mark.downloads
@pytest.mark.parametrize("name", ["resnet18.a1_in1k", "hf-hub:timm/resnet18.a1_in1k"])
def test_a_real_timm_model_by_either_name(name):
    encoder = TimmEncoder(setup(), name=name, colour=True)
    assert_close(encoded(encoder, photograph()), timms_own(name, photograph()).flatten(2).mT, **CLOSE)
    assert len(encoder.weights_origin()["commit"]) == 40


@pytest.mark.parametrize(
    ("vision", "preprocess", "layer"),
    [
        (BIOMEDCLIP, {}, "trunk.norm"),
        ({"image_size": 32, "patch_size": 16, "width": 64, "layers": 1}, {"resize_mode": "squash"}, "ln_post"),
        ({"image_size": 64, "width": 4, "layers": [1, 1, 1, 1]}, {"resize_mode": "longest"}, "layer4"),
    ],
    ids=["biomedclip", "vit", "resnet"],
)
def test_open_clip_features_are_those_that_the_library_pools(tmp_path, vision, preprocess, layer):
    import open_clip

    folder, seen = write_open_clip(tmp_path / "model", vision, **preprocess), []
    model, transform = open_clip.create_model_from_pretrained(f"local-dir:{folder}")
    model.eval().visual.get_submodule(layer).register_forward_hook(lambda _, __, result: seen.append(result))
    for mode in ("RGB", "L"):
        model.encode_image(transform(photograph(mode))[None])
        theirs = seen[-1].flatten(2).mT if layer == "layer4" else seen[-1][:, 1:]
        ours = encoded(OpenClipEncoder(setup(), name=folder, colour=mode == "RGB"), photograph(mode))
        assert_close(ours, theirs, **CLOSE)


@pytest.mark.parametrize("zero_is_absent", [False, True], ids=["this version", "before 4.3"])
def test_open_clips_network_is_given_the_normalised_pixels(tiny_backbones, monkeypatch, zero_is_absent):
    import open_clip

    if zero_is_absent:
        make = open_clip.image_transform
        monkeypatch.setattr(
            open_clip,
            "image_transform",
            lambda size, train, mean, std, **more: make(size, train, mean or None, std, **more),
        )
    encoder, given = OpenClipEncoder(setup(), name=tiny_backbones["open-clip"]), []
    monkeypatch.setattr(encoder, "feature_map", lambda inputs: given.append(inputs) or inputs)
    for grey in (0, 1, 128, 255):
        pixels = encoder.prepare(Image.new("L", (40, 40), grey))
        assert pixels.unique().tolist() == [grey]
        encoder(pixels[None])
        expected = (grey / 255 - torch.tensor([0.4, 0.5, 0.6])) / torch.tensor([0.2, 0.3, 0.4])
        assert_close(given[-1][0, :, 5, 5], expected, **CLOSE)


def test_open_clips_text_tower_is_never_fetched(tiny_backbones, tmp_path, monkeypatch):
    path = shutil.copytree(tiny_backbones["open-clip"], tmp_path / "model") / "open_clip_config.json"
    config = json.loads(path.read_text())
    config["model_cfg"]["text_cfg"] = {"hf_model_name": "microsoft/BiomedNLP-BiomedBERT-base-uncased-abstract"}
    path.write_text(json.dumps(config))
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("the network was used"))
    assert OpenClipEncoder(setup(), name=str(path.parent)).output.positions == 100


def test_what_cannot_be_loaded_is_named(tiny_backbones, tmp_path, monkeypatch):
    with pytest.raises(MrgError, match="neither a folder nor"):
        TimmEncoder(setup(), name="resnet17")
    with pytest.raises(MrgError, match="cannot read colour"):
        TimmEncoder(setup(), name=write_timm(tmp_path / "grey", "one-channel"), colour=True)
    with pytest.raises(MrgError, match="has no weights: none of open_clip"):
        OpenClipEncoder(setup(), name=str(shutil.copytree(tiny_backbones["timm"], tmp_path / "timm")))
    torch.save(
        {"other": torch.ones(1)}, Path(write_open_clip(tmp_path / "clip", BIOMEDCLIP), "open_clip_pytorch_model.bin")
    )
    with pytest.raises(MrgError, match="tensors are missing"):
        OpenClipEncoder(setup(), name=str(tmp_path / "clip"))
    for module, extra, encoder in (("timm", "timm", TimmEncoder), ("open_clip", "open-clip", OpenClipEncoder)):
        monkeypatch.setitem(sys.modules, module, None)
        with pytest.raises(MrgError, match=f"with the extra '{extra}'"):
            encoder(setup(), name=tiny_backbones[extra])


def test_a_run_opens_without_its_backbones_or_the_network(build, tiny_backbones, phantom, tmp_path, monkeypatch):
    timm, clip = (str(shutil.copytree(each, tmp_path / "hub" / use)) for use, each in tiny_backbones.items())
    changes = {
        "encoders.image": {"use": "timm", "name": timm, "colour": True, "frozen": True},
        "encoders.clip": {"use": "open-clip", "name": clip, "reads": ["images"]},
        "fusions.delta.reads": {"current": "image.images"},
        "retriever.reads": "image",
        "decoder.reads": ["delta.current", "delta.text", "clip.images"],
        "stages.write.epochs": 1,
        "search.max_tokens": 6,
        "metrics": ["bleu"],
    }
    run = build(tiny=TINY_DELTANET | changes)
    shutil.rmtree(tmp_path / "hub")
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("the network was used"))
    assert [draft.as_json() for draft in mrg.load(run.path).generate_many(phantom, split="test")] == predictions(run)


def test_a_one_channel_densenet_reads_the_central_square_from_minus_to_plus_1024(tmp_path):
    from torchvision.models import densenet121

    model, image = densenet121().eval(), photograph("L").resize((224, 300))
    model.features.conv0 = torch.nn.Conv2d(1, 64, 7, 2, 3, bias=False)
    torch.save(model.state_dict(), tmp_path / "xrv.pt")
    pixels = (torch.tensor(np.array(image)[38:262]) / 255 * 2 - 1) * 1024
    theirs = model.features(pixels[None, None]).relu().flatten(2).mT
    assert_close(encoded(XrvEncoder(setup(), weights=str(tmp_path / "xrv.pt")), image), theirs, atol=1e-2, rtol=1e-3)

    torch.save(model.features.conv0, tmp_path / "whole.pt")
    for weights in (str(tmp_path / "whole.pt"), "densenet121-res224-all"):
        with pytest.raises(MrgError, match=r"get_model\('densenet121-res224-all'\)\.state_dict"):
            XrvEncoder(setup(), weights=weights)


@pytest.mark.parametrize("model", ["densenet121-res224-all", "resnet50-res512-all"])
def test_xrv_features_equal_the_librarys_own(tmp_path, monkeypatch, model):
    xrv = pytest.importorskip("torchxrayvision", reason="needs torchxrayvision, which is no dependency")
    from torchvision.models import resnet50

    name, size = model.partition("-")[0], xrv.models.model_urls[model]["input_resolution"]
    untrained = xrv.models.DenseNet() if name == "densenet121" else resnet50(num_classes=18)
    if name == "resnet50":
        untrained.conv1 = torch.nn.Conv2d(1, 64, 7, 2, 3, bias=False)
    torch.save(untrained if name == "densenet121" else untrained.state_dict(), tmp_path / "download.pt")
    monkeypatch.setattr(xrv.models, "get_weights", lambda *_, **__: tmp_path / "download.pt")
    network, image = xrv.models.get_model(model), photograph("L").resize((size + 31, size))
    torch.save(network.state_dict(), tmp_path / "xrv.pt")
    pixels = torch.tensor(xrv.datasets.XRayCenterCrop()(xrv.utils.normalize(np.array(image), 255, reshape=True)))[None]
    with torch.no_grad():
        theirs = network.features2(pixels) if name == "densenet121" else network.features(pixels)
    ours = encoded(XrvEncoder(setup(), name=name, weights=str(tmp_path / "xrv.pt")), image).mean(1)
    assert_close(ours, theirs, atol=1e-4 * theirs.max().item(), rtol=1e-3)
