"""Judging a checkpoint on the validation split."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray

from mrg.core.contracts.metric import Metric
from mrg.core.distributed import DistributedContext
from mrg.core.evaluation.controls import shuffles
from mrg.core.evaluation.protocol import prepare
from mrg.core.evaluation.topics import is_present, micro_f1
from mrg.core.generation.generator import draft, interpret
from mrg.core.modeling.model import Model
from mrg.core.recipes.recipe import INTERPRET_REPORTS
from mrg.core.recipes.settings import Stage
from mrg.core.training.losses import Example, compute_losses


def _on_drafts(
    model: Model, examples: Sequence[Example], metric: Metric, key: str, team: DistributedContext
) -> dict[str, float]:
    reports = [each.report for each in team.map(partial(draft, model), [example.sample for example in examples])]
    references = [example.sample.study.report for example in examples]
    distinct = len(set(map(prepare, reports)))
    if not metric.raw:
        reports, references = list(map(prepare, reports)), list(map(prepare, references))

    def score(rounds: Sequence[Sequence[str]]) -> float:
        return metric.reduce(np.concatenate([metric.statistics(each, references) for each in rounds]))[key]

    return {key: score([reports]), "shuffled": score(shuffles(reports, 3)), "distinct": distinct}


def _on_losses(model: Model, examples: Sequence[Example], stage: Stage, team: DistributedContext) -> dict[str, float]:
    size = stage.micro_batch_size or stage.batch_size
    batches = [examples[begin : begin + size] for begin in range(0, len(examples), size)]

    def loss(batch: Sequence[Example]) -> float:
        return sum(
            stage.losses[k] * each.item() * len(batch) for k, each in compute_losses(model, batch, stage).items()
        )

    def reading(batch: Sequence[Example]) -> NDArray[np.bool_]:
        return (interpret(model, [example.sample.study.report for example in batch]) > 0.5).cpu().numpy()

    results = {"loss": sum(team.map(partial(map, loss), batches)) / len(examples)}
    if INTERPRET_REPORTS in stage.losses:
        present = is_present(np.stack([example.labels for example in examples]))
        results["interpreter-f1"] = micro_f1(np.concatenate(team.map(partial(map, reading), batches)), present)
    return results


@torch.no_grad()
def validate(
    model: Model, examples: Sequence[Example], stage: Stage, metrics: Sequence[Metric], team: DistributedContext
) -> tuple[float, dict[str, float]]:
    """A merit, for which higher is better, and the figures to show.

    A stage that runs the decoder is judged on generated text, and any other on its losses.
    """
    model.eval()
    if "decoder" not in model.recipe.running(stage.losses):
        results = _on_losses(model, examples, stage, team)
        return -results["loss"], results
    metric = next(metric for metric in metrics if stage.monitor in metric.scores)
    results = _on_drafts(model, examples, metric, stage.monitor, team)
    return results[stage.monitor] * (1 if metric.scores[stage.monitor].higher_is_better else -1), results
