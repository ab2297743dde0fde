"""The assembled model: studies in, memories out."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from mrg.core.contracts.components import Setup, TokenDecoder
from mrg.core.contracts.memory import Memory
from mrg.core.contracts.vocabulary import Vocabulary
from mrg.core.data.batches import gather, own_history
from mrg.core.data.feature_store import TensorCache, folder_for
from mrg.core.data.features import Source, prepared_probe
from mrg.core.data.samples import Sample
from mrg.core.evaluation.utility import Utility
from mrg.core.modeling.assembly import assemble
from mrg.core.recipes.recipe import Recipe
from mrg.core.recipes.wiring import OWN, owner


@dataclass
class ModelOutput:
    """What the encoders and fusions gave for one batch, by full name."""

    memories: dict[str, Memory] = field(default_factory=dict)
    losses: dict[str, Tensor] = field(default_factory=dict)
    shown: dict[str, Memory] = field(default_factory=dict)
    checklist: Tensor | None = None
    threshold: float | Tensor = 0.5


class Model(nn.Module):
    parts: dict[str, Any]

    def __init__(
        self, recipe: Recipe, setup: Setup, saved: Mapping[str, Path] | None = None, first: "Model | None" = None
    ) -> None:
        """The first member of an ensemble makes the others, which share its frozen encoders."""
        super().__init__()
        self.recipe = recipe
        self.topics = setup.topics
        shared = {name: first.parts[name] for name, part in recipe.encoders.items() if part.frozen} if first else {}
        self.parts, self.shapes = assemble(recipe, setup, saved or {}, shared)
        for name, component in self.parts.items():
            if name not in shared:
                # The prefix keeps a user's name from colliding with an attribute of a module.
                self.add_module(f"part-{name}", component)
        decoder = self.parts["decoder"]
        self.vocabulary: Vocabulary = decoder.vocabulary if isinstance(decoder, TokenDecoder) else setup.vocabulary
        self.max_tokens = 0
        self.device = torch.device("cpu")
        self.sources: dict[str, Source] = {}
        self.reads_indications = True
        """False if training met none: its untrained weights would only add noise."""
        self.search = recipe.search
        """Training makes it plain, and tuning settles it."""
        self.judge = Utility(recipe.metrics, ())
        self._fellows = [] if first else [Model(recipe, setup, saved, self) for _ in range(recipe.ensemble - 1)]
        self.eval()

    @property
    def members(self) -> list["Model"]:
        return [self, *self._fellows]

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Without the other members, which may be untrained still."""
        fellows, self._fellows = self._fellows, []
        try:
            yield
        finally:
            self._fellows = fellows

    def settle(self, max_tokens: int, reports: Sequence[str], indications: bool) -> None:
        """Set what follows from the training split, and so is not known when the model is made."""
        judge = Utility(self.recipe.metrics, reports)
        for member in self.members:
            member.max_tokens, member.judge, member.reads_indications = max_tokens, judge, indications

    def connect(self, device: torch.device, disk: bool, banked: Callable[[str, str], Tensor] | None = None) -> None:
        """Move to `device`, and give each encoder its source. With `disk`, features outlive the process."""
        for member in self.members:
            member.device = device
            member.to(device)
        for name, part in self.recipe.encoders.items():
            cache, pixels = None, partial(banked, name) if banked else None
            if part.frozen and self.recipe.cache:
                assert part.plugin is not None
                options: dict[str, Any] = part.as_tree() | {"reads": None}
                identity = [part.plugin.full_name, part.plugin.version, options, device.type]
                encoder = self.parts[name]
                cache = TensorCache(folder_for(encoder, prepared_probe(encoder), identity) if disk else None)
            first = self.sources[name] = Source(self.parts[name], device, cache, pixels)
            for fellow in self._fellows:
                fellow.sources[name] = first if part.frozen else Source(fellow.parts[name], device, None, pixels)

    def flow(self, samples: Sequence[Sample], ends: Collection[str], labels: Tensor | None = None) -> ModelOutput:
        """Run what the components `ends` read, and those of them that are fusions. Nothing else runs."""
        wiring, flow = self.recipe.wiring, ModelOutput()
        if not self.reads_indications:
            samples = [replace(sample, study=replace(sample.study, indication="")) for sample in samples]
        for name, inputs in wiring.inputs(ends).items():
            gathered = gather(self.sources[name], inputs, samples, self.device)
            flow.memories |= {f"{name}.{result}": memory for result, memory in gathered.items()}
        needed = wiring.needs(ends)
        if OWN in needed:
            flow.memories[OWN] = own_history(samples, self.device)
        running = {*ends, *map(owner, needed)}
        for name in wiring.order:
            if name in running:
                fused = self.parts[name](self.read_by(name, flow), labels)
                flow.memories |= {f"{name}.{result}": memory for result, memory in fused.memories.items()}
                flow.losses |= {f"{name}.{result}": loss for result, loss in fused.losses.items()}
                flow.shown |= {f"{name}.{result}": memory for result, memory in fused.shown.items()}
                if fused.checklist is not None:
                    flow.checklist, flow.threshold = fused.checklist, fused.threshold
        return flow

    def read_by(self, name: str, flow: ModelOutput) -> dict[str, Memory]:
        return {slot: flow.memories[memory] for slot, memory in self.recipe.wiring.reads[name].items()}
