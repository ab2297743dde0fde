import os
import pickle
import subprocess
import sys
from copy import deepcopy

import pytest
import torch
from PIL import Image
from torch import nn
from torch.testing import assert_close

from mrg.plugins.encoders import onnx_runtime
from mrg.plugins.encoders.bf16 import bf16_copy
from mrg.plugins.encoders.cnn import TorchvisionEncoder
from mrg.plugins.encoders.hub import HubImageEncoder
from mrg.plugins.encoders.open_clip import OpenClipEncoder
from mrg.plugins.encoders.timm import TimmEncoder
from tests.support import setup

PIXELS = torch.randint(256, (5, 1, 32, 32), dtype=torch.uint8, generator=torch.Generator().manual_seed(0))
MANY = 10**6
TOLERANCE = {"bf16": 3e-2, "onnxruntime": 1e-5}
ENGINES = pytest.mark.parametrize("engine", TOLERANCE)


def with_statistics(network):
    """Gives the batch norms values that change their input."""
    torch.manual_seed(0)
    for norm in network.modules():
        if isinstance(norm, nn.BatchNorm2d):
            for tensor in (norm.weight, norm.bias, norm.running_mean, norm.running_var):
                tensor.data.uniform_(0.5, 1)
    return network.eval()


def resnet(**options):
    return with_statistics(TorchvisionEncoder(setup(), weights="none", size=32, drop_blocks=2, **options))


@torch.no_grad()
def fast(encoder, engine, pixels=PIXELS):
    if engine == "onnxruntime":
        assert encoder.choose_engine(MANY) == engine
    with torch.autocast("cpu", torch.bfloat16, enabled=engine == "bf16"):
        return encoder(pixels).values


def plain(encoder, pixels=PIXELS):
    """With a gradient, the network runs as it is."""
    return encoder(pixels.float().requires_grad_()).values.detach()


def assert_near(found, expected, engine):
    assert found.shape == expected.shape and torch.dist(found, expected) < TOLERANCE[engine] * expected.norm()


@ENGINES
def test_every_backbone_gives_its_own_features_without_running_its_own_layers(engine, tiny_hub, tiny_backbones):
    for encoder in (
        resnet(blocks=2, grid=3),
        HubImageEncoder(setup(), name=tiny_hub["resnet"]),
        HubImageEncoder(setup(), name=tiny_hub["vit"]),
        TimmEncoder(setup(), name=str(tiny_backbones["timm"])),
        OpenClipEncoder(setup(), name=str(tiny_backbones["open-clip"])),
    ):
        pixels = torch.stack(
            [with_statistics(encoder).prepare(Image.fromarray(grey[0].numpy())) for grey in PIXELS[:2]]
        )
        fast(encoder, engine, pixels)
        expected = plain(deepcopy(encoder), pixels)
        next(conv for conv in encoder.modules() if isinstance(conv, nn.Conv2d)).forward = None
        assert_near(fast(encoder, engine, pixels), expected, engine)


class Branches(nn.Module):
    """Only `alone` may take in its batch norm."""

    def __init__(self):
        super().__init__()
        names = ("alone", "read_again", "run_twice", "changed")
        self.convs = nn.ModuleDict({name: nn.Conv2d(3, 3, 1) for name in names})
        self.norms = nn.ModuleDict({name: nn.BatchNorm2d(3) for name in names})

    def forward(self, x):
        made = {name: conv(x) for name, conv in self.convs.items()}
        made["changed"].relu_()
        return [sum(self.norms[name](made[name]) for name in made) + made["read_again"] + self.convs["run_twice"](x)]


@torch.no_grad()
def test_a_batch_norm_is_folded_only_where_nothing_else_depends_on_its_convolution():
    network, inputs = with_statistics(Branches()), torch.randn(2, 3, 4, 4)
    with torch.autocast("cpu", torch.bfloat16):
        copy = bf16_copy(deepcopy(network), inputs.clone())
        found = copy(inputs)[0]
    assert [name for name, norm in copy.norms.items() if isinstance(norm, nn.Identity)] == ["alone"]
    assert_near(found.float(), network(inputs)[0], "bf16")


@pytest.mark.parametrize("inplace", [False, True])
def test_the_copys_relu_is_exact(inplace):
    values = torch.tensor([-torch.inf, -3e38, -1.5, -1e-40, -0.0, 0.0, 1e-40, 1.5, torch.inf]).bfloat16()
    copy, given = bf16_copy(nn.Sequential(nn.ReLU(inplace)), torch.zeros(1, 1)), values.clone()
    assert type(copy[0]) is not nn.ReLU and torch.equal(copy(given), values.relu())
    assert torch.equal(given, values.relu() if inplace else values)


def fused_step(encoder):
    for parameter in encoder.parameters():
        parameter.grad = torch.ones_like(parameter)
    torch.optim.Adam(encoder.parameters(), lr=0.01, fused=True).step()


@ENGINES
def test_it_follows_a_change_of_the_weights(engine):
    encoder = resnet()
    for change in (
        lambda: encoder.trunk.load_state_dict({key: each * 2 for key, each in encoder.trunk.state_dict().items()}),
        lambda: encoder.trunk.conv1.weight.data.neg_(),
        lambda: fused_step(encoder),
    ):
        before = fast(encoder, engine)
        change()
        assert_near(after := fast(encoder, engine), plain(deepcopy(encoder)), engine)
        assert not torch.allclose(after, before, rtol=0.1)


@ENGINES
def test_the_encoder_itself_is_untouched_and_an_image_does_not_depend_on_its_batch(engine):
    encoder = resnet()
    untouched = deepcopy(encoder)
    with torch.inference_mode():
        together = fast(encoder, engine)
    assert torch.equal(fast(pickle.loads(pickle.dumps(encoder)), engine, PIXELS[2:3]), together[2:3])
    assert_close(encoder.state_dict(), untouched.state_dict(), rtol=0, atol=0)
    gradients = [
        torch.autograd.grad(each(PIXELS).values.sum(), each.trunk.conv1.weight) for each in (encoder, untouched)
    ]
    assert_close(*gradients, rtol=0, atol=0)


def test_a_few_images_are_not_worth_an_export():
    assert resnet().choose_engine(100) is None


def test_a_network_that_cannot_be_exported_runs_in_torch_with_a_warning(capfd):
    encoder = resnet()
    encoder.trunk.maxpool.register_forward_hook(lambda _module, _inputs, output: output.erfinv().nan_to_num(0, 1, 1))
    with pytest.warns(UserWarning, match="encoded by torch.*not supported"):
        assert encoder.choose_engine(MANY) is None
    assert not capfd.readouterr().out
    with torch.no_grad():
        assert_close(encoder(PIXELS).values, plain(encoder))


def test_telemetry_is_switched_off_before_onnx_runtime_loads(monkeypatch):
    loaded, seen = onnx_runtime.import_onnxruntime(), []
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    with pytest.raises(RuntimeError, match="loaded it with telemetry on"):
        onnx_runtime.import_onnxruntime()
    monkeypatch.delitem(sys.modules, "onnxruntime")
    monkeypatch.setattr(
        onnx_runtime, "import_module", lambda _: seen.append(os.environ["ORT_DISABLE_TELEMETRY"]) or loaded
    )
    onnx_runtime.import_onnxruntime()
    assert seen == ["1"]


def test_a_saved_resnet_is_torchvisions_and_opens_without_the_rest_of_it():
    program = """
import inspect, pathlib, sys
from mrg.plugins.encoders.cnn import TorchvisionEncoder
from mrg.sdk import Setup
encoder = TorchvisionEncoder(Setup(None, pretrained=False, saved=pathlib.Path()))
assert not {"torchvision", "torch._dynamo", "onnxruntime"} & set(sys.modules)
assert pathlib.Path(inspect.getfile(type(encoder.trunk.layer1[0]))).match("torchvision/models/resnet.py")
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(
    "options", [{"size": 33}, {"size": 65, "drop_blocks": 3}, {"size": 32, "grid": 3, "blocks": 2}]
)
def test_the_encoder_states_the_shape_that_it_gives(options):
    encoder = TorchvisionEncoder(setup(), weights="none", **options)
    values = encoder(torch.zeros(1, 1, options["size"], options["size"])).values
    assert values.shape[1:] == (encoder.output.positions, encoder.output.width)
