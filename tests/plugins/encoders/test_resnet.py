import pickle
import subprocess
import sys
from copy import deepcopy

import pytest
import torch
from torch import nn
from torch.testing import assert_close
from torchvision import models

from mrg.plugins.encoders.cnn import TorchvisionEncoder
from mrg.plugins.encoders.resnet import RESNETS, ResNet
from tests.support import setup

IMAGES = torch.randn(4, 3, 45, 45, generator=torch.Generator().manual_seed(0))


def pair(name="resnet18"):
    """Our first two stages and torchvision's, with the same weights, and batch norms that change their input."""
    torch.manual_seed(0)
    theirs, ours = models.get_model(name), ResNet(RESNETS[name], stages=2)
    for tensor in theirs.state_dict().values():
        if tensor.dim() == 1:
            tensor.uniform_(0.2, 1)
    assert not ours.load_state_dict(theirs.state_dict(), strict=False).missing_keys
    return ours.eval(), nn.Sequential(*list(theirs.children())[:6]).eval()


def assert_same(found, expected):
    assert_close(found, expected, rtol=0, atol=1e-5 * expected.abs().max().item())


def test_every_resnet_of_torchvision_has_the_same_tensors_here():
    assert set(RESNETS) == set(models.list_models(module=models, include="*resne*"))
    for name, architecture in RESNETS.items():
        with torch.device("meta"):
            ours, theirs = ResNet(architecture, stages=4).state_dict(), models.get_model(name).state_dict()
        assert [(key, each.shape) for key, each in ours.items()] == [(k, t.shape) for k, t in theirs.items()][:-2]


@pytest.mark.parametrize("name", ["resnet18", "resnet50", "resnext50_32x4d"])
def test_it_computes_what_torchvision_does(name):
    ours, theirs = pair(name)
    with torch.no_grad():
        for images in (IMAGES, IMAGES[:1], IMAGES[..., :32, :32]):
            assert_same(ours(images), theirs(images))
    for training in (False, True):
        found, expected = (network.train(training)(IMAGES) for network in (ours, theirs))
        assert_same(found, expected)
        gradient = torch.autograd.grad(found.sum(), ours.conv1.weight)[0]
        assert_same(gradient, torch.autograd.grad(expected.sum(), theirs[0].weight)[0])


@pytest.mark.skipif(not torch.backends.cpu.get_cpu_capability().startswith("AVX"), reason="needs an x86 processor")
@pytest.mark.parametrize(("images", "fused"), [(1, False), (4, True)])
@torch.no_grad()
def test_a_batch_is_fused_and_one_image_is_not(images, fused):
    ours, calls = ResNet(RESNETS["resnet18"], stages=1).eval(), []
    ours.bn1.register_forward_hook(lambda *_: calls.append("batch norm"))
    ours(IMAGES[:images])
    assert calls == ([] if fused else ["batch norm"])


def fused_step(network):
    for parameter in network.parameters():
        parameter.grad = torch.ones_like(parameter)
    torch.optim.Adam(network.parameters(), lr=0.01, fused=True).step()


@pytest.mark.parametrize(
    "change",
    [
        lambda network: network.load_state_dict({key: each * 2 for key, each in network.state_dict().items()}),
        lambda network: next(network.parameters()).data.neg_(),
        lambda network: network.train()(IMAGES),
        fused_step,
    ],
)
@torch.no_grad()
def test_inference_follows_a_change_of_the_weights(change):
    ours, theirs = pair()
    before = ours(IMAGES)
    change(ours)
    change(theirs)
    assert_same(ours.eval()(IMAGES), theirs.eval()(IMAGES))
    assert not torch.allclose(ours(IMAGES), before)


@torch.no_grad()
def test_after_inference_it_can_be_copied_and_converted_and_earlier_batches_leave_no_trace():
    ours, theirs = pair()
    ours(IMAGES.repeat(2, 1, 1, 1))
    for copy in (deepcopy(ours), pickle.loads(pickle.dumps(ours))):
        assert torch.equal(copy(IMAGES), ours(IMAGES))
    assert_same(ours.double()(IMAGES.double()), theirs.double()(IMAGES.double()))


@pytest.mark.parametrize("options", [{"size": 33}, {"size": 65, "drop_blocks": 3}, {"size": 32, "grid": 3}])
def test_the_encoder_states_the_shape_that_it_gives(options):
    encoder = TorchvisionEncoder(setup(), weights="none", **options)
    values = encoder(torch.zeros(1, 1, options["size"], options["size"])).values
    assert values.shape[1:] == (encoder.output.positions, encoder.output.width)


def test_a_saved_resnet_opens_without_importing_torchvision():
    program = """
import pathlib, sys
from mrg.plugins.encoders.cnn import TorchvisionEncoder
from mrg.sdk import Setup
TorchvisionEncoder(Setup(None, pretrained=False, saved=pathlib.Path()))
assert not {"torchvision", "torch._dynamo"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
