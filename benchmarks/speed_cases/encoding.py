"""Encoding images with ResNet-50 up to its third block, frozen and fine-tuned, in the precision that `auto` chooses."""

import io
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import timm
import torch
from torch import Tensor, nn

import mrg
from mrg.core.device import cpu_has_bf16
from mrg.core.registry.events import Events
from mrg.plugins.encoders.cnn import TorchvisionEncoder
from mrg.plugins.encoders.onnx_runtime import import_onnxruntime
from mrg.sdk import Setup
from mrg.testing.phantom import write_phantom
from speed_cases.common import Result, compared, in_turns, seconds, vocabulary

RESNET: dict[str, Any] = {"name": "resnet50", "weights": "none", "drop_blocks": 1}
IMAGES = 16


def has_bf16(device: torch.device) -> bool:
    """Tell whether `precision: auto` is bf16 on this device."""
    return device.type == "cpu" and cpu_has_bf16()


def timm_resnet(encoder: Any) -> nn.Module:
    """Make timm's network with the encoder's weights, channels-last. It gives a list of one feature map."""
    network: Any = timm.create_model("resnet50", features_only=True, out_indices=[3])
    network.load_state_dict(encoder.trunk.state_dict())
    return network.to(encoder.mean.device, memory_format=torch.channels_last).train(encoder.training)


def require_same(ours: Tensor, theirs: Tensor, bf16: bool) -> None:
    """Stop unless our patches, [images, patch, width], are the peer's feature maps to within rounding."""
    expected = theirs.flatten(2).mT.float()
    assert torch.dist(ours, expected) < (3e-2 if bf16 else 1e-2 if ours.is_cuda else 1e-4) * expected.norm(), (
        "The features differ."
    )


@torch.no_grad()
def _frozen(device: torch.device, make_peer: Callable[[nn.Module, Tensor], Callable[[], list[Tensor]]]) -> Result:
    encoder, bf16 = TorchvisionEncoder(Setup(vocabulary()), **RESNET).to(device), has_bf16(device)
    pixels = torch.randint(256, (IMAGES, 1, 224, 224), dtype=torch.uint8, device=device)
    engine = "bf16" if bf16 else encoder.choose_engine(10_000) if device.type == "cpu" else "fp32"
    peer = make_peer(timm_resnet(encoder), encoder.scaled(pixels))

    def encode() -> Tensor:
        with torch.autocast(device.type, torch.bfloat16, bf16):
            return encoder(pixels).values

    require_same(encode(), torch.cat(peer()), bf16)
    time, baseline = in_turns(partial(seconds, encode, device), partial(seconds, peer, device), rounds=8)
    return compared(IMAGES / time, IMAGES / baseline, "images/s", {"engine": engine})


def frozen_vs_timm(device: torch.device) -> Result:
    """Time frozen encoding against timm, channels-last and under autocast where bf16 is native, in batches of four."""

    def make_peer(network: nn.Module, inputs: Tensor) -> Callable[[], list[Tensor]]:
        def encode() -> list[Tensor]:
            with torch.autocast(device.type, torch.bfloat16, has_bf16(device)):
                return [network(batch)[0] for batch in inputs.split(4 if device.type == "cpu" else IMAGES)]

        return encode

    return _frozen(device, make_peer)


def frozen_vs_onnxruntime(_device: torch.device) -> Result:
    """Time frozen encoding against timm's network in ONNX Runtime, in fp32 and batches of four. Both use the CPU."""

    def make_peer(network: nn.Module, inputs: Tensor) -> Callable[[], list[Tensor]]:
        runtime, batches = import_onnxruntime(), inputs.contiguous().split(4)
        graph: Any = io.BytesIO()
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(network, (batches[0],), graph, input_names=["inputs"], dynamo=False)
        options = runtime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        session = runtime.InferenceSession(graph.getvalue(), options, ["CPUExecutionProvider"])
        return lambda: [torch.from_numpy(session.run(None, {"inputs": batch.numpy()})[0]) for batch in batches]

    return _frozen(torch.device("cpu"), make_peer)


@contextmanager
def _classifier(device: torch.device) -> Iterator[mrg.Experiment]:
    with tempfile.TemporaryDirectory() as name:
        write_phantom(data := Path(name, "data"), Events(), patients=20)
        image = {"use": "torchvision", **RESNET, "frozen": False, "reads": ["images"]}
        overrides = {"data.views": ["frontal"], "encoders.image": image, "fusions.classifier.grid": 1}
        yield mrg.assemble("classifier", data, overrides=overrides, device=device.type, quiet=True)


def _fine_tuning(device: torch.device, peer_in_bf16: bool) -> Result:
    with _classifier(device) as experiment:
        stage, encoder = experiment.stage("classify"), experiment.model.parts["image"]
        batch = next(stage.batches(IMAGES))
    pixels = batch.inputs.encoders["image"].values
    assert pixels is not None
    network, inputs = timm_resnet(encoder), encoder.scaled(pixels)
    with torch.no_grad():
        require_same(experiment.model.encode("image", pixels, None).values, network(inputs)[0], has_bf16(device))
    head = nn.Linear(1024, len(experiment.model.topics), device=device)
    optimizer = torch.optim.Adam([*network.train().parameters(), *head.parameters()], 1e-5, fused=True)

    def plain_step() -> None:
        with torch.autocast(device.type, torch.bfloat16, peer_in_bf16):
            logits = head(network(inputs)[0].mean((2, 3))).float()
        nn.functional.binary_cross_entropy_with_logits(logits, torch.zeros_like(logits)).backward()
        optimizer.step()
        optimizer.zero_grad()

    step = partial(stage.step, batch, 1e-5)
    step()
    plain_step()
    time, baseline = in_turns(partial(seconds, step, device), partial(seconds, plain_step, device), rounds=3)
    return compared(len(pixels) / time, len(pixels) / baseline, "images/s", {})


def fine_tuning_vs_timm(device: torch.device) -> Result:
    """Time a step of `classifier.yaml` that trains the encoder, against a channels-last timm loop in its precision."""
    return _fine_tuning(device, has_bf16(device))


def fine_tuning_vs_fp32(device: torch.device) -> Result:
    """Time the same step against that loop in fp32."""
    return _fine_tuning(device, peer_in_bf16=False)
