import pytest
import torch
from safetensors.torch import save_file
from torch.testing import assert_close
from torchvision.models import resnet18

from mrg.plugins.encoders.cnn import TorchvisionEncoder
from mrg.plugins.fusions.blocks import Blocks
from mrg.sdk import Memory, MrgError, Shape
from tests.support import memory, setup

VIEWS = ("view", "patch")


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    torch.manual_seed(0)
    network, path = resnet18(), tmp_path_factory.mktemp("blocks") / "resnet18.safetensors"
    network(torch.randn(4, 3, 32, 32))  # Gives batch normalisation statistics of its own.
    save_file(network.state_dict(), path)
    return str(path)


@pytest.mark.parametrize(("first", "last", "grid"), [(4, 4, None), (2, 3, 2)])
@torch.no_grad()
def test_it_begins_as_the_rest_of_the_network(weights, first, last, grid):
    early = TorchvisionEncoder(setup(), weights=weights, size=64, drop_blocks=5 - first)
    whole = TorchvisionEncoder(setup(), weights=weights, size=64, drop_blocks=4 - last, grid=grid)
    blocks = Blocks(setup({"images": early.output}), weights=weights, first=first, last=last, grid=grid).train()
    pixels = 255 * torch.rand(2, 1, 64, 64)
    assert blocks.outputs == {"images": whole.output}
    assert_close(
        blocks({"images": early(pixels)}).memories["images"].values, whole(pixels).values, atol=1e-3, rtol=1e-3
    )


def test_it_trains_its_weights_but_not_its_statistics_and_leaves_a_missing_view_masked():
    blocks = Blocks(setup({"images": Shape(64, VIEWS, 16)}), weights="none", first=2, last=2).train()
    before = [buffer.clone() for buffer in blocks.buffers()]
    given = memory(VIEWS, 2, 2, 16, 64, holes=[(0, 1)])
    result = blocks({"images": given}).memories["images"]
    assert result.mask.tolist() == [[[True] * 4, [False] * 4], [[True] * 4] * 2]
    alone = blocks({"images": Memory.full(given.values[:1, :1], VIEWS)}).memories["images"]
    assert_close(result.values[0, 0], alone.values[0, 0], atol=1e-4, rtol=1e-4)
    result.values[result.mask].sum().backward()
    assert all(parameter.grad.any() for parameter in blocks.parameters())
    assert_close(list(blocks.buffers()), before)


@pytest.mark.parametrize(
    ("shape", "options", "message"),
    [
        (Shape(128, VIEWS, 16), {}, "Block 4 of resnet18 reads a square of patches of width 256"),
        (Shape(256, VIEWS, 12), {}, "a square of patches"),
        (Shape(256, ("token",)), {}, "a square of patches"),
        (Shape(256, VIEWS, 16), {"last": 3}, "must not come after"),
        (Shape(256, VIEWS, 16), {"name": "mobilenet_v3_small"}, "needs a ResNet"),
    ],
)
def test_what_it_cannot_read_is_refused(shape, options, message):
    with pytest.raises(MrgError, match=message):
        Blocks(setup({"images": shape}), weights="none", **options)
