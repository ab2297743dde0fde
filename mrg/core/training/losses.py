"""The losses of one batch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import cross_entropy

from mrg.core.contracts.states import state_loss
from mrg.core.data.features import padded
from mrg.core.data.samples import Sample
from mrg.core.device import send
from mrg.core.modeling.model import Model
from mrg.core.recipes.recipe import INTERPRET_DRAFTS, INTERPRET_REPORTS, REWARD, WORDS
from mrg.core.recipes.settings import Stage
from mrg.core.training.reward import reward_loss

_IGNORED = -100


@dataclass(frozen=True)
class Example:
    """A case with its targets, which only a loss pass is given."""

    sample: Sample
    tokens: Tensor
    """The report, closed by `end` unless the length limit cut it."""
    labels: NDArray[np.int8]


def compute_losses(model: Model, examples: Sequence[Example], stage: Stage) -> Mapping[str, Tensor]:
    """The stage's losses, running only the components that they depend on."""
    wanted, vocabulary = stage.losses, model.vocabulary
    running = model.recipe.running(wanted.keys() - {REWARD})
    labels = send(torch.from_numpy(np.stack([e.labels for e in examples])), model.device) if model.topics else None
    words, mask = (send(tensor, model.device) for tensor in padded([e.tokens for e in examples], vocabulary.pad))

    samples = [example.sample for example in examples]
    flow = model.flow(samples, running, labels)
    losses = flow.losses | ({REWARD: reward_loss(model, samples, stage)} if REWARD in wanted else {})
    if "decoder" in running:
        previous = torch.cat([torch.full_like(words[:, :1], vocabulary.start), words[:, :-1]], dim=1)
        logits = model.parts["decoder"](model.read_by("decoder", flow), previous)  # [batch, time, vocabulary]
        if WORDS in wanted:
            targets = words.masked_fill(~mask, _IGNORED).flatten()
            losses[WORDS] = cross_entropy(
                logits.flatten(0, 1), targets, ignore_index=_IGNORED, label_smoothing=stage.label_smoothing
            )
    for name in (INTERPRET_REPORTS, INTERPRET_DRAFTS):
        if name in wanted:
            assert labels is not None
            # The interpreter gets word probabilities and nothing else, so only a change of words can satisfy it.
            read = words if name == INTERPRET_REPORTS else logits.softmax(-1)
            losses[name] = state_loss(model.parts["interpreter"](read, mask), labels)
    return {name: losses[name] for name in wanted}
