"""A recipe's models on a device, with the collator that feeds them."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from mrg.core.batching.batches import Collator
from mrg.core.batching.feature_store import FeatureStore, folder_for
from mrg.core.batching.features import FeatureProvider, padded, prepared_probe
from mrg.core.batching.samples import Sample
from mrg.core.contracts.states import presence
from mrg.core.device import computing_in, to_device, without_tf32
from mrg.core.evaluation.topics import is_present
from mrg.core.modeling.model import Model, ModelOutput


class BankedImages(Protocol):
    """The images of a run's bank, by encoder and key."""

    def pixels(self, encoder: str, key: str) -> Tensor: ...

    def features(self, encoder: str, key: str) -> Tensor | None: ...


def _choose_engines(members: Sequence[Model], device: torch.device, images: int) -> dict[str, str | None]:
    """Tell the image encoders that run in fp32 on a CPU how many images are to come. Returns their engines."""
    if device.type != "cpu" or not images:
        return {}
    names = [name for name in members[0].recipe.image_encoders if name not in members[0].bf16_encoders]
    return {name: member.parts[name].choose_engine(images) for member in members for name in names}


@dataclass(frozen=True)
class Ensemble:
    """Runs its members on samples. Most recipes have one member."""

    members: Sequence[Model]
    collator: Collator
    device: torch.device
    max_tokens: int
    """The length limit of a draft."""

    @classmethod
    def on_device(
        cls,
        members: Sequence[Model],
        device: torch.device,
        max_tokens: int,
        blanked: Collection[str] = (),
        *,
        precision: str = "fp32",
        store: bool = False,
        images: int = 0,
        bank: BankedImages | None = None,
    ) -> "Ensemble":
        """Move the members to `device`, and make a feature provider for each encoder.

        blanked: the inputs that are left empty.
        precision: a settled one, and so never `auto`.
        store: keep frozen encoders' features on disk rather than in memory.
        images: how many a build encodes in all. Its engines depend on this, and not on what the store holds already.
        bank: that of a stored run. Its weights are final, so a fine-tuned image encoder's features are kept too.
        """
        for member in members:
            member.set_precision(precision, device)
        engines = _choose_engines(members, device, images)
        model, providers = members[0], {}
        for name, part in model.recipe.encoders.items():
            encoder, cached, features = model.parts[name], part.frozen and model.recipe.cache, None
            if cached and store:
                assert part.plugin is not None
                identity = [part.plugin.full_name, part.plugin.version, part.as_tree() | {"reads": None}, device.type]
                if engine := "bf16" if name in model.bf16_encoders else engines.get(name):
                    identity.append(engine)
                features = FeatureStore(folder_for(encoder, prepared_probe(encoder), identity))
            banked: dict[str, Any] = {}
            if bank and name in model.recipe.image_encoders:
                cached = part.frozen or len(members) == 1  # Otherwise each member has features of its own.
                banked = {"banked": partial(bank.pixels, name), "banked_features": partial(bank.features, name)}
            encode = partial(model.encode, name)
            providers[name] = FeatureProvider(encoder, encode, device, cached=cached, store=features, **banked)
        for member in members:
            member.to(device)
        prompted = model.parts["decoder"] if model.recipe.wiring.prompt is not None else None
        return cls(members, Collator(providers, blanked, prompted), device, max_tokens)

    @property
    def model(self) -> Model:
        """The first member."""
        return self.members[0]

    def member(self, number: int) -> "Ensemble":
        """Return one member alone, as it is trained."""
        return replace(self, members=[self.members[number]])

    def fit_fusions(self, labels: NDArray[np.int8]) -> None:
        """Show the fusions that have topics the training studies' `State` values, [studies, topic]."""
        present = torch.from_numpy(is_present(labels)).to(self.device)
        for member in self.members:
            for name, part in member.recipe.fusions.items():
                if part.cls.needs_topics:
                    member.parts[name].fit(present)

    def expect(self, images: int) -> None:
        """Let the image encoders prepare for about this many images."""
        _choose_engines(self.members, self.device, images)

    @contextmanager
    def inference(self) -> Iterator[None]:
        """Set the modes and the precision of drafting."""
        for member in self.members:
            member.eval()
        with torch.no_grad(), computing_in(self.model.precision, self.device), without_tf32():
            yield

    def forward(self, samples: Sequence[Sample], components: Sequence[str] = ()) -> list[ModelOutput]:
        """Run each member as far as `components`: by default what the decoder reads, and any other classifier."""
        wiring = self.model.recipe.wiring
        components = components or wiring.drafting
        batch = to_device(self.collator(samples, wiring.batch_inputs(components)), self.device)
        return [member(batch, components) for member in self.members]

    @torch.no_grad()
    def interpret(self, reports: Sequence[str]) -> Tensor:
        """Return the interpreter's probability that each report states each topic, [reports, topic]."""
        vocabulary = self.model.vocabulary
        rows = [torch.tensor([*vocabulary.encode(text), vocabulary.end]) for text in reports]
        logits = self.model.parts["interpreter"](*to_device(padded(rows, vocabulary.pad), self.device))
        return presence(logits.softmax(-1))
