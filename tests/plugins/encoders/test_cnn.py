import os
import re
from urllib.error import URLError

import pytest
import torch
from PIL import Image
from safetensors.torch import save_file
from torch.testing import assert_close
from torchvision import models
from torchvision.transforms.functional import normalize, to_tensor

from mrg.plugins.encoders import weights
from mrg.plugins.encoders.cnn import TorchvisionEncoder
from mrg.sdk import MrgError, Shape
from tests.support import setup

IMAGE = Image.radial_gradient("L").resize((64, 64))
PIXELS = normalize(to_tensor(IMAGE.convert("RGB")), (0.485, 0.456, 0.406), (0.229, 0.224, 0.225))[None]


def encode(**options):
    encoder = TorchvisionEncoder(setup(), size=64, **options)
    return encoder, encoder(encoder.prepare(IMAGE)[None]).values


def test_a_resnet_gives_its_last_feature_map(tmp_path):
    network = models.resnet18().eval()
    save_file(network.state_dict(), tmp_path / "w.safetensors")
    encoder, patches = encode(name="resnet18", weights=str(tmp_path / "w.safetensors"))
    assert encoder.output == Shape(512, ("patch",), 4)
    assert_close(network.fc(patches.mean(1)), network(PIXELS), atol=1e-4, rtol=1e-4)
    assert encode(weights=str(tmp_path / "w.safetensors"), drop_blocks=1)[0].output == Shape(256, ("patch",), 16)


@torch.no_grad()
def test_blocks_joins_the_means_and_maxima_of_the_last_blocks(tmp_path):
    network = models.resnet18().eval()
    save_file(network.state_dict(), tmp_path / "w.safetensors")
    encoder, patches = encode(weights=str(tmp_path / "w.safetensors"), drop_blocks=1, blocks=2, grid=1)
    second = torch.nn.Sequential(*list(network.children())[:6])(PIXELS)
    pooled = [pool(each, (2, 3)) for each in (second, network.layer3(second)) for pool in (torch.mean, torch.amax)]
    assert encoder.output == Shape(768, ("patch",), 1)
    assert_close(patches[:, 0], torch.cat(pooled, 1), atol=1e-4, rtol=1e-4)


def test_a_checkpoint_in_chexnets_form_is_read(tmp_path):
    network = models.densenet121().eval()
    old = {re.sub(r"(layer\d+\.(norm|conv))(\d)", r"\1.\3", key): value for key, value in network.state_dict().items()}
    state = {f"module.densenet121.{key}": value for key, value in old.items() if "num_batches" not in key}
    torch.save({"epoch": 3, "state_dict": state}, tmp_path / "model.pth.tar")
    _, patches = encode(name="densenet121", weights=str(tmp_path / "model.pth.tar"))
    assert_close(network.classifier(patches.mean(1)), network(PIXELS), atol=1e-4, rtol=1e-4)


def test_the_weights_of_a_deeper_network_are_refused(tmp_path):
    torch.save(models.resnet34().state_dict(), tmp_path / "w.pth")
    with pytest.raises(MrgError, match="not those of resnet18"):
        encode(name="resnet18", weights=str(tmp_path / "w.pth"))


def test_a_checkpoint_cannot_run_code(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"state_dict": MakesAFolder()}, tmp_path / "w.pth")
    with pytest.raises(MrgError, match="holds Python objects"):
        encode(weights=str(tmp_path / "w.pth"))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("source", ["torchvision", "someone/some-resnet"])
def test_unreachable_weights_are_an_error_and_never_random_ones(source, monkeypatch):
    def unreachable(*_args, **_options):
        raise URLError("no route")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", unreachable)
    monkeypatch.setattr(models.WeightsEnum, "get_state_dict", unreachable)
    with pytest.raises(MrgError, match=r"could not be downloaded.*local file"):
        encode(weights=source)


@pytest.mark.downloads
def test_hub_weights_replace_the_untrained_ones():
    encoder, _ = encode(name="resnet18", weights="timm/resnet18.a1_in1k")
    assert torch.equal(encoder.trunk.conv1.weight, weights.read_weights("timm/resnet18.a1_in1k")["conv1.weight"])
