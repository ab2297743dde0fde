"""Whole commands, and retrieval in a large bank."""

import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, cast

import torch
from torch import Tensor

import mrg
from mrg.core.batching.samples import ImageRef, Sample
from mrg.core.contracts.study import Study
from mrg.core.modeling.retrieval import Bank, RetrievalIndex
from mrg.core.registry.events import Events
from mrg.plugins.retrievers.priors import Similar
from mrg.testing.phantom import write_phantom
from speed_cases.common import PRIORS, Result, compared, in_turns, ours, seconds
from speed_cases.encoding import require_same, timm_resnet

STUDIES, WIDTH = 25_000, 2048


def first_draft(device: torch.device) -> Result:
    """Time `mrg generate` from the command to one report, with `deltanet.yaml` briefly trained on a small phantom."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_phantom(folder / "data", Events(), patients=10)
        run = mrg.build("deltanet", folder / "data", folder / "run", device=device.type, quiet=True)
        image = next((folder / "data" / "images").glob("*-frontal.png"))
        command = [sys.executable, "-m", "mrg", "generate", str(run.path), str(image), "--device", device.type]
        times = [seconds(lambda: subprocess.run(command, check=True, capture_output=True), device) for _ in range(3)]
    return {"seconds": sorted(times)[1]}


def many_drafts(device: torch.device) -> Result:
    """Time drafting a phantom with `deltanet.yaml`, against one plain fp32 pass of timm's encoder for each study."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_phantom(folder / "seen", Events(), patients=20)
        write_phantom(folder / "new", Events(), patients=30, seed=1)
        image = {"name": "resnet50", "weights": "none", "size": 224, "blocks": None, "finetune": None}
        overrides = {"data.views": ["frontal"], "encoders.image": image, "stages.write": {"epochs": 6, "min_epochs": 6}}
        built = mrg.build(
            "deltanet", folder / "seen", folder / "run", overrides=overrides, device=device.type, quiet=True
        )
        encoded: list[int] = []

        def draft() -> float:
            run = mrg.load(built.path, device=device.type, quiet=True)  # A new one remembers no image.
            run._predictor.ensemble.model.parts["image"].register_forward_pre_hook(
                lambda _, args: encoded.append(len(args[0]))
            )
            encoded.clear()
            return seconds(lambda: list(run.generate_many(folder / "new")), device)

        encoder, studies = (
            built._predictor.ensemble.model.parts["image"],
            len(list(built.generate_many(folder / "new"))),
        )
        network = timm_resnet(encoder).to(memory_format=torch.contiguous_format)
        pixels = torch.randint(256, (studies, 1, 224, 224), dtype=torch.uint8, device=device)
        batches = encoder.scaled(pixels).contiguous().split(4)
        with torch.no_grad():
            require_same(encoder.feature_maps(batches[0])[0].flatten(2).mT, network(batches[0])[0], bf16=False)
            time, baseline = in_turns(draft, lambda: seconds(lambda: list(map(network, batches)), device), rounds=1)
    return compared(
        studies / time, studies / baseline, "studies/s", {"images_encoded_per_study": sum(encoded) / studies}
    )


def two_builds(device: torch.device) -> Result:
    """Time two small builds at once against one after the other. On more than two cores, use `taskset -c 0,1`."""
    with tempfile.TemporaryDirectory() as name:
        write_phantom(data := Path(name, "data"), Events(), patients=10)

        def build(out: str) -> None:
            options = ["--data", str(data), "--out", str(Path(name, out)), "--overwrite", "--device", device.type]
            command = [sys.executable, "-m", "mrg", "build", "--recipe", "deltanet", *options]
            subprocess.run(command, check=True, capture_output=True)

        def both(at_once: int) -> float:
            with ThreadPoolExecutor(at_once) as pool:
                return seconds(lambda: list(pool.map(build, "ab")), device)

        build("a")  # It fills the cache.
        time, baseline = in_turns(lambda: both(2), lambda: both(1), rounds=1)
    return compared(120 / time, 120 / baseline, "builds/min", {})


class _Features:
    def __init__(self, embeddings: Tensor) -> None:
        self._embeddings = embeddings

    def features(self, images: list[ImageRef]) -> list[Tensor]:
        return [self._embeddings[int(image.digest)].unsqueeze(0) for image in images]


def retrieval(device: torch.device) -> Result:
    """Time three similar cases for each study of the bank, from random embeddings of ResNet-152's width."""
    embeddings = torch.randn(STUDIES, WIDTH)
    samples = [Sample(Study(str(n), str(n // 3), split="train"), (ImageRef(str(n)),)) for n in range(STUDIES)]
    index = RetrievalIndex(samples, Bank(samples, embeddings.to(device), None, cast(Any, _Features(embeddings))))
    time, memory = ours(lambda: index.with_priors(Similar(k=PRIORS), samples), device)
    return {"seconds": time, "studies": STUDIES, **memory}
