"""The losses of one micro-batch."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from mrg.core.batching.augmentation import randomly_cropped
from mrg.core.batching.batches import Batch
from mrg.core.batching.box_placement import BoxPlacer, within_crops
from mrg.core.batching.features import padded
from mrg.core.batching.loader import StepCollator, TrainingBatch
from mrg.core.contracts.components import ImageEncoder, Targets
from mrg.core.contracts.locator import TrueBoxes
from mrg.core.contracts.memory import Memory
from mrg.core.device import to_device
from mrg.core.distributed import SINGLE_PROCESS, DistributedContext
from mrg.core.errors import MrgError
from mrg.core.generation.logits import LogitsProcessor
from mrg.core.generation.sampling import sample_hypotheses
from mrg.core.generation.utility import Utility
from mrg.core.modeling.ensemble import Ensemble
from mrg.core.modeling.model import ModelOutput
from mrg.core.recipes.recipe import INTERPRET_DRAFTS, REWARD, WORDS
from mrg.core.recipes.settings import Stage
from mrg.core.recipes.wiring import owner

_IGNORED = -100


class StageLosses(nn.Module):
    """Computes a stage's losses for a single model, running only the components that they depend on.

    utility: gives the rewards of `decoder.reward`.
    """

    def __init__(self, ensemble: Ensemble, stage: Stage, utility: Utility) -> None:
        super().__init__()
        self.model, self.stage, self._ensemble, self._utility = ensemble.model, stage, ensemble, utility
        self._running: Collection[str] = self.model.recipe.running(stage.losses.keys() - {REWARD})

    def collator(self, distributed: DistributedContext = SINGLE_PROCESS) -> StepCollator:
        """Return a collator that loads only what these losses read."""
        recipe, pad = self.model.recipe, self.model.vocabulary.pad
        inputs = recipe.wiring.batch_inputs(recipe.running(self.stage.losses))
        encoder = recipe.wiring.box_encoder if recipe.wiring.locator in self._running else None
        placer = BoxPlacer(self.model.parts[encoder], self.model.located) if encoder else None
        return StepCollator(self._ensemble.collator, inputs, pad, self.stage.micro_batch_size, distributed, placer)

    def forward(self, batch: TrainingBatch) -> dict[str, Tensor]:
        """Return each of the stage's losses, unweighted."""
        return self.run(batch).losses

    def run(self, batch: TrainingBatch) -> ModelOutput:
        """Run the model with teacher forcing, and return all that it gave, with the stage's losses."""
        model, wanted, previous = self.model, self.stage.losses, None
        (inputs, boxes), targets = self._augmented(batch.inputs, batch.boxes), batch.targets
        if WORDS in wanted or INTERPRET_DRAFTS in wanted:
            start = torch.full_like(targets.tokens[:, :1], model.vocabulary.start)
            previous = torch.cat([start, targets.tokens[:, :-1]], dim=1)
        output = model(inputs, self._running, targets.labels, previous, batch.encoded)
        losses = output.losses | ({REWARD: self._reward(inputs, targets)} if REWARD in wanted else {})
        if WORDS in wanted:
            losses[WORDS] = cross_entropy(
                output.logits.flatten(0, 1),
                targets.tokens.masked_fill(~targets.mask, _IGNORED).flatten(),
                ignore_index=_IGNORED,
                label_smoothing=self.stage.label_smoothing,
            )
        if any(owner(name) == "decoder" for name in wanted.keys() - losses.keys()):
            of_decoder = model.parts["decoder"].compute_losses(model.read_by("decoder", output), targets)
            losses = {f"decoder.{name}": loss for name, loss in of_decoder.items()} | losses
        if names := [name.partition(".")[2] for name in wanted if owner(name) == "interpreter"]:
            of_interpreter = model.parts["interpreter"].compute_losses(names, targets, output.logits)
            losses |= {f"interpreter.{name}": loss for name, loss in of_interpreter.items()}
        if boxes is not None and (locator := model.recipe.wiring.locator):
            losses[f"{locator}.boxes"] = model.parts[locator].box_loss(model.read_by(locator, output), boxes)
        if lacking := [name for name in wanted if name not in losses]:
            raise MrgError(f"The loss '{lacking[0]}' is declared by its plugin, which did not give it.")
        return replace(output, losses={name: losses[name] for name in wanted})

    def _augmented(self, inputs: Batch, boxes: TrueBoxes | None) -> tuple[Batch, TrueBoxes | None]:
        """Crop the images of the encoders that are training, and their boxes, if the stage wants fresh augmentation."""
        encoders = dict(inputs.encoders)
        for name, batch in inputs.encoders.items() if self.stage.augment == "fresh" else ():
            encoder = self.model.parts[name]
            if isinstance(encoder, ImageEncoder) and encoder.training and batch.values is not None:
                pixels, crops = randomly_cropped(batch.values, not encoder.takes_any_size)
                encoders[name] = batch._replace(values=pixels)
                if boxes is not None and name == self.model.recipe.wiring.box_encoder:
                    boxes = within_crops(boxes, crops.to(pixels.device)[batch.rows["images"][boxes.study, boxes.view]])
        return inputs._replace(encoders=encoders), boxes

    def _reward(self, inputs: Batch, targets: Targets) -> Tensor:
        """Return a loss whose value is minus the mean reward, and whose gradient is the policy gradient.

        This is self-critical training (Rennie et al., 2017), with a study's other samples as each one's baseline.
        """
        model, count, device, limit = (
            self.model,
            self.stage.reward_samples,
            self._ensemble.device,
            self._ensemble.max_tokens,
        )
        decoder, vocabulary = model.parts["decoder"], model.vocabulary
        # Without labels, as when drafting: a reward must not be earned by reading the answer.
        memories = model.read_by("decoder", model(inputs, ["decoder"]))
        noise = torch.rand(limit + 1, len(targets.reports), count, device=device)
        drawn = sample_hypotheses(decoder, memories, noise, LogitsProcessor(vocabulary, device, limit))
        # Up to torch 2.10, autocast reuses the weights that it cast for sampling, through which no gradient flows.
        torch.clear_autocast_cache()
        if any(len(own) < count for own in drawn):  # The decoder has diverged.
            return sum(parameter.sum() for parameter in decoder.parameters()) * torch.tensor(torch.nan)

        texts = [[vocabulary.decode(hypothesis.tokens) for hypothesis in own] for own in drawn]
        pairs = zip(texts, targets.reports, strict=True)
        rewards = np.stack([self._utility.expected(self.stage.reward, own, [report], [1]) for own, report in pairs])
        advantages = (rewards - rewards.mean(1, keepdims=True)) * count / (count - 1)

        ids = [[vocabulary.start, *each.tokens, vocabulary.end] for own in drawn for each in own]
        # An end at the length limit was forced, not drawn.
        tokens, mask = to_device(padded([torch.tensor(each[: limit + 1]) for each in ids], vocabulary.pad), device)
        repeated = {
            name: Memory(each.values.repeat_interleave(count, 0), each.mask.repeat_interleave(count, 0), each.axes)
            for name, each in memories.items()
        }
        scores = decoder(repeated, tokens[:, :-1]).float().log_softmax(-1).gather(-1, tokens[:, 1:, None]).squeeze(-1)
        likelihoods = scores.masked_fill(~mask[:, 1:], 0).sum(1)
        surrogate = -(to_device(torch.from_numpy(advantages).float().flatten(), device) * likelihoods).mean()
        return surrogate - surrogate.detach() - float(rewards.mean())
