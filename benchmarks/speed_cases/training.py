"""DeltaNet-3C at the paper's sizes, through the trainer's loader and step. All inputs are invented."""

import random
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from mrg.core.batching.batches import Collator
from mrg.core.batching.feature_store import FeatureStore
from mrg.core.batching.features import FeatureProvider
from mrg.core.batching.loader import StepLoader, StudyDataset, TrainingBatch, worker_count
from mrg.core.batching.samples import ImageRef, Sample
from mrg.core.building.peak_memory import peak_memory
from mrg.core.contracts.components import Setup
from mrg.core.contracts.study import Study
from mrg.core.generation.utility import Utility
from mrg.core.modeling.ensemble import Ensemble
from mrg.core.modeling.model import Model
from mrg.core.recipes.loading import load_recipe
from mrg.core.training.losses import StageLosses
from mrg.core.training.step import TrainingStep, set_modes
from speed_cases.common import BATCH, PRIORS, TOKENS, WORDS, Result, compared, in_turns, ours, seconds, vocabulary

USUAL = 4 * BATCH


class _Training:
    def __init__(self, folder: Path, studies: int, device: torch.device, cached: bool) -> None:
        recipe = load_recipe("paper/deltanet-3c", {"encoders.image.weights": "none", "cache": cached})
        model, self.stage, self.device = (
            Model(recipe, Setup(vocabulary(), priors=PRIORS)),
            recipe.stages["write"],
            device,
        )
        self.model, ensemble = model, Ensemble.on_device([model], device, TOKENS)
        Image.radial_gradient("L").resize((224, 224)).save(folder / "film.png")
        self._random, self._film, self._count = random.Random(0), folder / "film.png", 0
        # No image or report is shared, so that encoding each only once cannot flatter the result.
        samples = [self._sample(tuple(self._sample() for _ in range(PRIORS))) for _ in range(studies)]
        tokens = [np.array([*model.vocabulary.encode(each.study.report), model.vocabulary.end]) for each in samples]
        self.dataset = StudyDataset(samples, tokens, np.zeros((studies, 0), np.int8))
        if cached:
            store, encoder = FeatureStore(folder), model.parts["image"]
            features = torch.rand(encoder.output.positions, encoder.output.width).half()
            store.add((f"{number}-film", features) for number in range(self._count))
            provider = FeatureProvider(encoder, partial(model.encode, "image"), device, cached=True, store=store)
            ensemble = replace(ensemble, collator=Collator({**ensemble.collator.providers, "image": provider}))
        set_modes(model, recipe.trained(self.stage))
        losses = StageLosses(ensemble, self.stage, Utility([], []))
        self._loader = StepLoader(self.dataset, losses.collator(), device, worker_count(device))
        self._step = TrainingStep(losses, device)

    def _sample(self, priors: tuple[Sample, ...] = ()) -> Sample:
        report = " ".join(str(self._random.randrange(4, WORDS)) for _ in range(TOKENS - 1))
        self._count += 1
        return Sample(
            Study("", str(self._count), report=report), (ImageRef(f"{self._count - 1}-film", self._film),), priors
        )

    def load(self, studies: int | None = None) -> Iterable[Sequence[TrainingBatch]]:
        part = replace(self.dataset, samples=self.dataset.samples[:studies])
        return self._loader.load(part.shuffled(BATCH, 0, random.Random(0)))

    def train(self, steps: Iterable[Sequence[TrainingBatch]]) -> None:
        for batches in steps:
            self._step(batches, self.stage.lr)

    def epoch(self, studies: int | None = None) -> None:
        self.train(self.load(studies))

    def seconds_a_study(self) -> float:
        return seconds(self.epoch, self.device) / len(self.dataset)


@contextmanager
def _training(studies: int, device: torch.device, cached: bool = True) -> Iterator[_Training]:
    with tempfile.TemporaryDirectory() as folder:
        yield _Training(Path(folder), studies, device, cached)


def train_cached(device: torch.device) -> Result:
    """Time training on cached features against encoding the images in every step."""
    with _training(USUAL, device) as training:
        _, memory = ours(training.epoch, device)
        with _training(BATCH, device, cached=False) as encoding:
            encoding.epoch(2)
            time, baseline = in_turns(training.seconds_a_study, encoding.seconds_a_study, rounds=2)
    return compared(1 / time, 1 / baseline, "studies/s", memory)


def loader(device: torch.device) -> Result:
    """Time training through the loader against training on batches that are in memory already."""
    with _training(USUAL, device) as training:
        _, memory = ours(training.epoch, device)
        loaded = list(training.load())
        time, baseline = in_turns(
            lambda: seconds(training.epoch, device), lambda: seconds(lambda: training.train(loaded), device), rounds=2
        )
    return compared(USUAL / time, USUAL / baseline, "studies/s", memory)


def _flops_of_a_study(training: _Training) -> float:
    """Count a study's operations. The counter misses fused LSTMs: forward, and twice that backward."""
    lstms = [module for module in training.model.modules() if isinstance(module, nn.LSTM)]
    by_formula = 0

    def count(lstm: nn.Module, inputs: tuple[torch.Tensor, ...]) -> None:
        nonlocal by_formula
        assert isinstance(lstm, nn.LSTM)
        hidden = lstm.hidden_size
        by_formula += 3 * 2 * inputs[0].shape[:2].numel() * 4 * hidden * (lstm.input_size + hidden)

    probe = torch.zeros(1, 1, lstms[0].input_size, device=training.device, requires_grad=True)
    with FlopCounterMode(display=False) as counter:
        lstms[0](probe)[0].sum().backward()
    hooks = [] if counter.get_total_flops() else [lstm.register_forward_pre_hook(count) for lstm in lstms]
    with FlopCounterMode(display=False) as counter:
        training.epoch(BATCH)
    for hook in hooks:
        hook.remove()
    return float(counter.get_total_flops() + by_formula) / BATCH


def train_efficiency(device: torch.device) -> Result:
    """Set a training step's GFLOP/s against a large matrix product's."""
    a, b, product = torch.rand(3, 2048, 2048, device=device)

    def best_product() -> float:
        return min(seconds(lambda: torch.mm(a, b, out=product), device) for _ in range(10))

    with _training(USUAL, device) as training:
        _, memory = ours(training.epoch, device)
        best, time = in_turns(best_product, training.seconds_a_study, rounds=4)
        flops = _flops_of_a_study(training)
    return compared(flops / time / 1e9, 2 * 2048**3 / best / 1e9, "GFLOP/s", memory)


def scale(device: torch.device) -> Result:
    """Time an epoch of ten times as many studies, with 1 GB of features, against the usual one.

    The large epoch is timed in five parts, each between two usual ones. The peak memory is that of both sides together.
    """
    memory: Result = {}
    with _training(USUAL, device) as usual, _training(10 * USUAL, device) as large, peak_memory(memory, device):
        usual.epoch()
        large.epoch(BATCH)
        steps = iter(large.load())

        def part() -> float:
            return seconds(lambda: large.train(islice(steps, 2 * USUAL // BATCH)), device) / (2 * USUAL)

        baseline, time = in_turns(usual.seconds_a_study, part, rounds=5)
    return compared(1 / time, 1 / baseline, "studies/s", memory)
