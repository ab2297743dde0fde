"""Self-critical training (Rennie et al., 2017), with the study's other samples as each sample's baseline."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from mrg.core.contracts.memory import Memory
from mrg.core.data.features import padded
from mrg.core.data.samples import Sample
from mrg.core.device import send
from mrg.core.generation.logits import LogitsProcessor
from mrg.core.generation.sampling import sample_hypotheses
from mrg.core.modeling.model import Model
from mrg.core.recipes.settings import Stage


def reward_loss(model: Model, samples: Sequence[Sample], stage: Stage) -> Tensor:
    """Its value is minus the mean reward, and its gradient is the policy gradient."""
    decoder, vocabulary, device, count = model.parts["decoder"], model.vocabulary, model.device, stage.reward_samples
    # Without labels, as when drafting: a reward must not be earned by reading the answer.
    memories = model.read_by("decoder", model.flow(samples, ["decoder"]))
    noise = torch.rand(model.max_tokens + 1, len(samples), count, device=device)
    drawn = sample_hypotheses(decoder, memories, noise, LogitsProcessor(vocabulary, device, model.max_tokens))
    if any(len(own) < count for own in drawn):
        return sum(parameter.sum() for parameter in decoder.parameters()) * torch.tensor(torch.nan)  # It has diverged.

    texts = [[vocabulary.decode(hypothesis.tokens) for hypothesis in own] for own in drawn]
    rewards = np.stack(
        [
            model.judge.expected(stage.reward, own, [sample.study.report], [1])
            for own, sample in zip(texts, samples, strict=True)
        ]
    )
    advantages = (rewards - rewards.mean(1, keepdims=True)) * count / (count - 1)

    ids = [[vocabulary.start, *each.tokens, vocabulary.end] for own in drawn for each in own]
    # An end at the length limit was forced, not drawn.
    rows = [torch.tensor(each[: model.max_tokens + 1]) for each in ids]
    tokens, mask = (send(tensor, device) for tensor in padded(rows, vocabulary.pad))
    repeated = {
        name: Memory(memory.values.repeat_interleave(count, 0), memory.mask.repeat_interleave(count, 0), memory.axes)
        for name, memory in memories.items()
    }
    scores = decoder(repeated, tokens[:, :-1]).float().log_softmax(-1).gather(-1, tokens[:, 1:, None]).squeeze(-1)
    likelihoods = scores.masked_fill(~mask[:, 1:], 0).sum(1)
    surrogate = -(send(torch.from_numpy(advantages).float().flatten(), device) * likelihoods).mean()
    return surrogate - surrogate.detach() - float(rewards.mean())
