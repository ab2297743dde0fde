"""What is settled on the validation split once the weights are: thresholds, and the search's open keys."""

from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import torch

from mrg.core.contracts.components import Fusion
from mrg.core.defaults import DEFAULTS
from mrg.core.distributed import DistributedContext
from mrg.core.evaluation.topics import is_present
from mrg.core.generation.generator import draft
from mrg.core.modeling.model import Model
from mrg.core.registry.events import Events
from mrg.core.training.losses import Example


@torch.no_grad()
def calibrate_fusions(model: Model, val: Sequence[Example]) -> None:
    size = model.recipe.search.batch_size
    for name in model.recipe.wiring.order:
        fusion = model.parts[name]
        if not model.topics or type(fusion).calibrate is Fusion.calibrate:
            continue
        batches = ([example.sample for example in val[begin : begin + size]] for begin in range(0, len(val), size))
        if checklists := [each for cases in batches if (each := model.flow(cases, [name]).checklist) is not None]:
            present = torch.from_numpy(is_present(np.stack([example.labels for example in val])))
            fusion.calibrate(torch.cat(checklists), present.to(model.device))


def tune_search(model: Model, val: Sequence[Example], events: Events, team: DistributedContext) -> list[dict[str, Any]]:
    """Give the model the best of `search.tune`. Returns each choice with its merit, the best first."""
    search = model.recipe.search
    trials: list[dict[str, Any]] = []
    mix = search.consensus or {DEFAULTS["monitor"]: 1.0}
    cases = [example.sample for example in val]
    choices = [dict(zip(search.tune, values, strict=True)) for values in product(*search.tune.values())]
    references = [sample.study.report for sample in cases]
    if search.tune:
        with events.task("Tuning the search", len(choices) * len(team.shard(cases))) as advance:
            for choice in choices:
                model.search = search.model_copy(update=choice)
                reports = [each.report for each in team.map(partial(draft, model, advance=advance), cases)]
                trials.append({"search": choice, "merit": model.judge.score(mix, reports, references)})
    trials.sort(key=lambda trial: -trial["merit"])
    model.search = search.model_copy(update=trials[0]["search"] if trials else {})
    if trials:
        events.say(f"Chosen on validation: {', '.join(f'{k} {v}' for k, v in trials[0]['search'].items())}.")
    return trials
