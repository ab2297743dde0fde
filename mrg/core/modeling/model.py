"""The model: a recipe's components as one network, from a batch of tensors to memories and logits."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from math import isqrt
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import adaptive_avg_pool2d

from mrg.core.batching.batches import Batch, EncoderBatch
from mrg.core.batching.samples import TARGET, input_axes
from mrg.core.contracts.components import Fused, ImageEncoder, Setup, TokenDecoder
from mrg.core.contracts.memory import Memory
from mrg.core.contracts.vocabulary import Vocabulary
from mrg.core.device import keep_rnns_in_fp32
from mrg.core.errors import MrgError
from mrg.core.modeling.assembly import assemble, encoder_shape
from mrg.core.recipes.recipe import Recipe
from mrg.core.recipes.wiring import CHECKLIST, OWN, POSITION, owner

_HALF_RANGE = (2.0**-6, 65504.0)
"""Where the largest of an item's features must lie for half precision to keep three digits of those that matter."""


@dataclass
class ModelOutput:
    """What the components gave for one batch. Memories and losses have their full names, such as `image.images`."""

    memories: dict[str, Memory] = field(default_factory=dict)
    prompt: dict[str, Memory] = field(default_factory=dict)
    losses: dict[str, Tensor] = field(default_factory=dict)
    shown: dict[str, Memory] = field(default_factory=dict)
    checklist: Tensor | None = None
    threshold: float | Tensor = 0.5
    plan: Tensor | None = None
    logits: Tensor | None = None
    """[batch, time, vocabulary], if the decoder was given tokens."""


def _pooled(memory: Memory, grid: int) -> Memory:
    """Average a square of patches down to `grid` by `grid`."""
    side = isqrt(memory.values.shape[1])
    maps = adaptive_avg_pool2d(memory.values.mT.unflatten(-1, (side, side)), grid)
    return Memory.full(maps.flatten(2).mT, memory.axes)


def _rounded_to_half(memory: Memory) -> Memory:
    """Round the features of each item whose range allows it. Their type stays fp32."""
    values = memory.zero_padded().float()
    largest = values.abs().amax((1, 2), keepdim=True)
    fits = (largest >= _HALF_RANGE[0]) & (largest <= _HALF_RANGE[1])
    return memory.with_values(torch.where(fits, values.half().float(), values))


def _in_fp32(result: Tensor | Memory | Fused) -> Tensor | Memory | Fused:
    """Convert what a component gives to others."""
    if isinstance(result, Fused):
        memories = {name: memory.with_values(memory.values.float()) for name, memory in result.memories.items()}
        return replace(result, memories=memories)
    return result.with_values(result.values.float()) if isinstance(result, Memory) else result.float()


class Model(nn.Module):
    """Runs encoders, fusions and the decoder as the recipe wires them.

    saved: the folders of the components that a run holds.
    shared: frozen encoders that another member of the ensemble owns.
    """

    parts: dict[str, Any]

    def __init__(
        self,
        recipe: Recipe,
        setup: Setup,
        saved: Mapping[str, Path] | None = None,
        shared: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__()
        self.recipe, self.topics, self.located = recipe, setup.topics, setup.located
        self.parts, self.shapes = assemble(recipe, setup, saved or {}, shared or {})
        for name, component in self.parts.items():
            if name not in (shared or {}):
                # The prefix keeps a user's name from colliding with an attribute of a module.
                self.add_module(f"part-{name}", component)
        decoder = self.parts.get("decoder")
        self.vocabulary: Vocabulary = decoder.vocabulary if isinstance(decoder, TokenDecoder) else setup.vocabulary
        self.precision = "fp32"
        """That of a whole pass. On a CPU it is fp32, and only the components named below depart from it."""
        self.bf16_encoders: Collection[str] = ()
        self._trained_in_bf16: Collection[str] = ()
        self.eval()

    def set_precision(self, precision: str, device: torch.device) -> None:
        """Compute in `precision`: throughout on a GPU, and on a CPU in the components that gain from it."""
        self.precision = precision if device.type == "cuda" else "fp32"
        if self.precision == "bf16":
            keep_rnns_in_fp32(self)
        reduced = device.type == "cpu" and precision == "bf16"
        self.bf16_encoders = [name for name in self.recipe.encoders if reduced and self.parts[name].supports_bf16]
        self._trained_in_bf16 = [name for name, part in self.parts.items() if reduced and part.trains_in_bf16]

    def _call(self, name: str, *inputs: Any) -> Any:
        """Run a component. If that is in bf16 on a CPU, the others are given its result in fp32."""
        part = self.parts[name]
        if not (name in self.bf16_encoders or (name in self._trained_in_bf16 and part.training)):
            return part(*inputs)
        with torch.autocast("cpu", torch.bfloat16):
            return _in_fp32(part(*inputs))

    @property
    def grey_encoders(self) -> list[str]:
        """The image encoders that do not read colour."""
        return [name for name, part in self.parts.items() if isinstance(part, ImageEncoder) and not part.wants_colour]

    def forward(
        self,
        batch: Batch,
        components: Collection[str],
        labels: Tensor | None = None,
        tokens: Tensor | None = None,
        targets: Mapping[str, EncoderBatch] | None = None,
    ) -> ModelOutput:
        """Run what `components` read, and those of them that are fusions. With `tokens`, run the decoder on them.

        Only a loss pass has `labels`, and `targets`: the target reports, for the encoders that read them.
        """
        wiring = self.recipe.wiring
        output = ModelOutput(prompt={f"prompt.{key}": Memory(*each, ("token",)) for key, each in batch.prompt.items()})
        for name, inputs in wiring.inputs(components).items():
            memories = self._gather(name, batch.encoders[name], [read for read in inputs if read != TARGET])
            if TARGET in inputs:
                memories |= self._gather(name, (targets or {})[name], [TARGET])
            output.memories |= {f"{name}.{result}": memory for result, memory in memories.items()}
        needed = wiring.needs(components)
        if OWN in needed:
            output.memories[OWN] = Memory(
                (batch.same_patient > 0).float().unsqueeze(-1), batch.same_patient >= 0, ("prior",)
            )
        if POSITION in needed:
            output.memories[POSITION] = Memory(
                batch.positions.nan_to_num(), ~batch.positions[..., 0].isnan(), ("view",)
            )
        running = {*components, *map(owner, needed)}
        for name in wiring.order:
            if name in running:
                fused = self._call(name, self.read_by(name, output), labels)
                output.memories |= {f"{name}.{result}": memory for result, memory in fused.memories.items()}
                output.losses |= {f"{name}.{result}": loss for result, loss in fused.losses.items()}
                output.shown |= {f"{name}.{result}": memory for result, memory in fused.shown.items()}
                if fused.checklist is not None and name in wiring.drafting and output.plan is None:
                    output.checklist, output.threshold, output.plan = fused.checklist, fused.threshold, fused.plan
                if (checklist := f"{name}.{CHECKLIST}") in needed:
                    if fused.checklist is None:
                        raise MrgError(f"The recipe reads {checklist}, and the fusion '{name}' gave no checklist.")
                    output.memories[checklist] = Memory.full(fused.checklist.unsqueeze(-1), ("topic",))
        if tokens is not None:
            output.logits = self._call("decoder", self.read_by("decoder", output), tokens)
        return output

    def read_by(self, name: str, output: ModelOutput) -> dict[str, Memory]:
        """Return the memories that a component reads, by its slots."""
        memories = {slot: output.memories[memory] for slot, memory in self.recipe.wiring.reads[name].items()}
        return memories | output.prompt if name == "decoder" else memories

    def encode(self, name: str, values: Tensor, mask: Tensor | None) -> Memory:
        """Run one encoder on stacked images, or on token ids and their mask."""
        part = self.recipe.encoders[name]
        memory: Memory = self._call(name, values) if mask is None else self._call(name, values, mask)
        if part.grid:
            memory = _pooled(memory, part.grid)
        return _rounded_to_half(memory) if part.frozen and part.feature_precision == "fp16" else memory

    def _gather(self, name: str, batch: EncoderBatch, inputs: Collection[str]) -> dict[str, Memory]:
        """Encode each distinct item once, and lay the results out as [batch, *axes of the input, positions, width]."""
        if not inputs:
            return {}
        shape = encoder_shape(self.recipe.encoders[name], self.parts[name])
        if batch.values is None:
            device = next(iter(batch.rows.values())).device
            flat = Memory.full(torch.zeros(1, shape.positions or 1, shape.width, device=device), shape.axes)
        elif batch.encoded:
            assert batch.mask is not None
            flat = Memory(batch.values, batch.mask, shape.axes)
        else:
            flat = self.encode(name, batch.values, batch.mask)
        memories = {}
        for read in inputs:
            rows = batch.rows[read]
            # `index_select`, unlike indexing, sums its gradient in a fixed order on a CPU.
            picked = rows.clamp(min=0).flatten()
            values = flat.values.index_select(0, picked).unflatten(0, rows.shape)
            mask = flat.mask.index_select(0, picked).unflatten(0, rows.shape) & (rows >= 0).unsqueeze(-1)
            memories[read] = Memory(
                values.float() if batch.encoded else values, mask, (*(input_axes(read) or ()), *flat.axes)
            )
        return memories


def make_members(recipe: Recipe, setup: Setup, saved: Mapping[str, Path] | None = None) -> list[Model]:
    """Make the members of the recipe's ensemble, which share the first one's frozen encoders."""
    first = Model(recipe, setup, saved)
    shared = {name: first.parts[name] for name, part in recipe.encoders.items() if part.frozen}
    return [first, *(Model(recipe, setup, saved, shared) for _ in range(recipe.ensemble - 1))]
