"""DeltaNet-3C at the paper's sizes, through the trainer's own epoch. Weights are untrained and studies invented."""

import random
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from PIL import Image
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from mrg.core.contracts.components import Setup
from mrg.core.contracts.study import Study
from mrg.core.data.feature_store import TensorCache
from mrg.core.data.features import Source
from mrg.core.data.samples import ImageRef, Sample
from mrg.core.distributed import SINGLE_PROCESS
from mrg.core.modeling.model import Model
from mrg.core.recipes.loading import load_recipe
from mrg.core.runs.cost import peak_memory
from mrg.core.training.epoch import train_epoch
from mrg.core.training.freezing import set_modes
from mrg.core.training.losses import Example
from mrg.core.training.step import TrainingStep
from speed_cases.common import BATCH, PRIORS, TOKENS, WORDS, Result, compared, in_turns, ours, seconds, vocabulary

USUAL = 4 * BATCH


class _Training:
    def __init__(self, folder: Path, studies: int, device: torch.device, cached: bool) -> None:
        recipe = load_recipe("paper/deltanet-3c", {"encoders.image.weights": "none", "cache": cached})
        self.model, self.stage = Model(recipe, Setup(vocabulary(), priors=PRIORS)), recipe.stages["write"]
        self.model.connect(device, disk=False)
        Image.radial_gradient("L").resize((224, 224)).save(folder / "film.png")
        self._random, self._film, self._count = random.Random(0), folder / "film.png", 0
        # No image or report is shared, so that encoding each only once cannot flatter the result.
        self.examples = [self._example() for _ in range(studies)]
        if cached:
            cache, shape = TensorCache(folder), self.model.parts["image"].output
            features = torch.rand(shape.positions, shape.width)
            for number in range(self._count):
                cache.put(f"{number}-film", features)
            self.model.sources["image"] = Source(self.model.parts["image"], device, TensorCache(folder))
        set_modes(self.model, recipe.trained(self.stage))
        self._stepper = TrainingStep(self.model, self.stage, SINGLE_PROCESS)

    def _case(self) -> Sample:
        report = " ".join(str(self._random.randrange(4, WORDS)) for _ in range(TOKENS - 1))
        self._count += 1
        return Sample(Study("", str(self._count), report=report), (ImageRef(f"{self._count - 1}-film", self._film),))

    def _example(self) -> Example:
        sample, words = self._case(), self.model.vocabulary
        sample.priors = tuple(self._case() for _ in range(PRIORS))
        return Example(sample, torch.tensor([*words.encode(sample.study.report), words.end]), np.zeros(0, np.int8))

    def epoch(self, studies: int | None = None) -> None:
        train_epoch(self._stepper, self.examples[:studies], self.stage, 1, "", SINGLE_PROCESS, lambda _: None)

    def seconds_a_study(self, epochs: int = 1) -> float:
        return fmean(seconds(self.epoch, self.model.device) for _ in range(epochs)) / len(self.examples)


@contextmanager
def _training(studies: int, device: torch.device, cached: bool = True) -> Iterator[_Training]:
    with tempfile.TemporaryDirectory() as folder:
        yield _Training(Path(folder), studies, device, cached)


def train_cached(device: torch.device) -> Result:
    with _training(USUAL, device) as training:
        _, memory = ours(training.epoch, device)
        with _training(BATCH, device, cached=False) as encoding:
            encoding.epoch(2)
            time, baseline = in_turns(training.seconds_a_study, encoding.seconds_a_study, rounds=2)
    return compared(1 / time, 1 / baseline, "studies/s", memory)


def _flops_of_a_study(training: _Training) -> float:
    """The counter misses fused LSTMs, which come by formula: forward, and twice that backward."""
    lstms = [module for module in training.model.modules() if isinstance(module, nn.LSTM)]
    by_formula = 0

    def count(lstm: nn.Module, inputs: tuple[torch.Tensor, ...]) -> None:
        nonlocal by_formula
        assert isinstance(lstm, nn.LSTM)
        hidden = lstm.hidden_size
        by_formula += 3 * 2 * inputs[0].shape[:2].numel() * 4 * hidden * (lstm.input_size + hidden)

    probe = torch.zeros(1, 1, lstms[0].input_size, device=training.model.device, requires_grad=True)
    with FlopCounterMode(display=False) as counter:
        lstms[0](probe)[0].sum().backward()
    hooks = [] if counter.get_total_flops() else [lstm.register_forward_pre_hook(count) for lstm in lstms]
    with FlopCounterMode(display=False) as counter:
        training.epoch(BATCH)
    for hook in hooks:
        hook.remove()
    return float(counter.get_total_flops() + by_formula) / BATCH


def train_efficiency(device: torch.device) -> Result:
    a, b, product = torch.rand(3, 2048, 2048, device=device)

    def best_product() -> float:
        return min(seconds(lambda: torch.mm(a, b, out=product), device) for _ in range(10))

    with _training(USUAL, device) as training:
        _, memory = ours(training.epoch, device)
        best, time = in_turns(best_product, training.seconds_a_study, rounds=4)
        flops = _flops_of_a_study(training)
    return compared(flops / time / 1e9, 2 * 2048**3 / best / 1e9, "GFLOP/s", memory)


def scale(device: torch.device) -> Result:
    """The larger set's features, 2 GB, do not fit in the cache's memory, and are read from disk.

    The peak memory is that of both sides together.
    """
    memory: Result = {}
    with _training(USUAL, device) as usual, _training(10 * USUAL, device) as large, peak_memory(memory, device):
        usual.epoch()
        large.epoch(BATCH)
        baseline, time = in_turns(lambda: usual.seconds_a_study(epochs=3), large.seconds_a_study, rounds=1)
    return compared(1 / time, 1 / baseline, "studies/s", memory)
