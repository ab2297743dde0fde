"""Loading cached features for DeltaNet-3C at the paper's sizes, on a CPU. Features and reports are invented.

No image or report occurs twice. In fp32 the features take 2 GB, twice what release 1 keeps in memory. The files are
newly written, so both sides read them from the system's page cache.
"""

import random
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from importlib import import_module
from string import ascii_lowercase
from typing import Any

from speedup_cases import Case, Side, Turn, timed

STUDIES, BATCH, PRIORS, WORDS = 1280, 32, 3, 40
IMAGES = STUDIES * (1 + PRIORS)
STEPS_TIMED = 2
RECIPE = "paper/deltanet-3c", {"encoders.image.weights": "none"}

Steps = Callable[[list[list[int]], bool], float]
"""Loads batches of study numbers, trains on them if told to, and returns the seconds spent on loading."""


def _studies() -> list[Any]:
    from mrg.sdk import Study

    rng = random.Random(0)
    words = ["".join(rng.choices(ascii_lowercase, k=rng.randint(2, 9))) for _ in range(760)]
    return [Study(str(n), str(n), report=" ".join(rng.choices(words, k=WORDS - 1)) + ".") for n in range(IMAGES)]


def _features(encoder: Any) -> Any:
    import torch

    return torch.rand(encoder.output.positions, encoder.output.width).half()


def _working_tree(side: Side) -> Steps:
    import numpy as np
    import torch

    from mrg.core.batching.loader import StepLoader, StudyDataset, worker_count
    from mrg.core.batching.samples import ImageRef, Sample
    from mrg.core.modeling.model import Model
    from mrg.core.modeling.tokenizer import FittedTokenizer
    from mrg.core.recipes.loading import load_recipe
    from mrg.core.runs.predictor import make_generator
    from mrg.core.training.losses import StageLosses
    from mrg.core.training.step import TrainingStep, set_modes
    from mrg.sdk import Setup

    recipe, studies, cpu = load_recipe(*RECIPE), _studies(), torch.device("cpu")
    stage, tokenizer = recipe.stages["write"], FittedTokenizer.fit([each.report for each in studies], recipe.vocabulary)
    model = Model(recipe, Setup(tokenizer, priors=PRIORS))
    generator = make_generator([model], cpu, recipe.search, WORDS, [], store=True)
    store, features = generator.collator.providers["image"].store, _features(model.parts["image"])
    assert store is not None
    store.add((f"{study.id}-film", features) for study in studies)
    every = [Sample(study, (ImageRef(f"{study.id}-film"),)) for study in studies]
    samples = [replace(every[n], priors=tuple(every[n + STUDIES :: STUDIES])) for n in range(STUDIES)]
    tokens = [np.array([*tokenizer.encode(each.study.report), tokenizer.end], np.int32) for each in samples]
    set_modes(model, recipe.trained(stage))
    losses, dataset = StageLosses(generator, stage), StudyDataset(samples, tokens, np.zeros((STUDIES, 0), np.int8))
    loader, step = StepLoader(dataset, losses.collator(), cpu, worker_count(cpu)), TrainingStep(losses, cpu)

    def steps(batches: list[list[int]], train: bool) -> float:
        loaded, waited = loader.load([[(n, 0) for n in batch] for batch in batches]), 0.0
        for _ in batches:
            seconds, micro_batches = timed(partial(next, loaded))
            waited += seconds
            if train:
                step(micro_batches, stage.lr)
        return waited

    return steps


def _release_1(side: Side) -> Steps:
    """Release 1 loads within its forward pass, so the two calls that do so are timed where they are made."""
    import numpy as np
    import torch

    from mrg.core.recipes.loading import load_recipe
    from mrg.sdk import Setup

    def old(module: str) -> Any:
        return import_module(f"mrg.core.{module}")

    recipe, studies, cases = load_recipe(*RECIPE), _studies(), old("model.cases")
    stage = recipe.stages["write"]
    tokenizer = old("model.vocabulary").FittedVocabulary.fit([each.report for each in studies], recipe.vocabulary)
    model = old("model.network").Model(recipe, Setup(tokenizer, priors=PRIORS))
    model.connect(torch.device("cpu"), disk=True)
    images, texts, features = model.sources["image"], model.sources["report"], _features(model.parts["image"])
    for study in studies:
        images._features.put(f"{study.id}-film", features.float())
    every = [cases.Case(study, (cases.Picture(f"{study.id}-film"),)) for study in studies]
    examples = []
    for n, case in enumerate(every[:STUDIES]):
        case.priors = tuple(every[n + STUDIES :: STUDIES])
        tokens = torch.tensor([*tokenizer.encode(case.study.report), tokenizer.end])
        examples.append(old("training.losses").Example(case, tokens, np.zeros(0, np.int8)))
    old("training.freezing").set_modes(model, recipe.trained(stage))
    stepper, waits = old("training.stepping").Stepper(model, stage, old("team").ALONE), []

    def clocked(load: Callable[..., Any], *arguments: Any) -> Any:
        seconds, loaded = timed(partial(load, *arguments))
        waits.append(seconds)
        return loaded

    images.encode, texts._through = partial(clocked, images.encode), partial(clocked, texts._through)

    def steps(batches: list[list[int]], train: bool) -> float:
        waits.clear()
        for batch in batches:
            if train:
                stepper.step([examples[n] for n in batch], stage.lr)
            else:
                images.encode([case.pictures[0] for n in batch for case in every[n::STUDIES]])
                reports = [prior.study.report for n in batch for prior in every[n].priors]
                texts._through(texts._prepared, reports, texts.prepare)
        return sum(waits)

    return steps


def _epochs(side: Side) -> Iterator[tuple[Steps, list[list[int]]]]:
    """Yield the shuffled batches of the second epoch and of each later one. The first tokenises the priors' reports."""
    steps, rng = (_release_1 if side.is_release_1 else _working_tree)(side), random.Random(0)

    def shuffled() -> list[list[int]]:
        order = rng.sample(range(STUDIES), STUDIES)
        return [order[begin : begin + BATCH] for begin in range(0, STUDIES, BATCH)]

    print(f"The first epoch loaded {STUDIES / steps(shuffled(), False):,.0f} studies a second.")
    while True:
        yield steps, shuffled()


def waiting(side: Side) -> Iterator[Turn]:
    for steps, batches in _epochs(side):
        began = time.perf_counter()
        waited = steps(batches[:STEPS_TIMED], True)
        yield Turn(100 * waited / (time.perf_counter() - began))


def loader_alone(side: Side) -> Iterator[Turn]:
    for steps, batches in _epochs(side):
        yield Turn(STUDIES / steps(batches, False))


CASES = {
    "loader-wait": Case(waiting, "% of a step", limit=3),
    "loader-alone": Case(loader_alone, "studies/s", limit=2000, higher_is_better=True),
}
