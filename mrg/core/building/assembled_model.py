"""A recipe's untrained model for some prepared data, with the targets in its own tokens."""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from mrg.core.batching.loader import StudyDataset
from mrg.core.batching.samples import COLUMN, INPUT_AXES, Sample
from mrg.core.batching.text_limit import CutTexts, cut_warning
from mrg.core.building.prepared_data import BLOCK, PreparedData
from mrg.core.contracts.components import Setup, TextDecoder, TokenDecoder
from mrg.core.data.check_messages import made_grey, unread_images
from mrg.core.distributed import SINGLE_PROCESS, DistributedContext
from mrg.core.modeling.ensemble import Ensemble
from mrg.core.modeling.model import make_members
from mrg.core.modeling.tokenizer import length_limit
from mrg.core.registry.events import Events

_OVERFIT_STEPS = 200
"""To overfit, each epoch goes over the studies so often that the longest stage has this many steps."""


class AssembledModel:
    """The retriever and the members of a recipe's ensemble, made from `seed` or from the run that it begins from.

    It warns of whatever in the data the model cannot read whole. Without `pretrained`, no weights are fetched.
    """

    def __init__(
        self,
        data: PreparedData,
        seed: int,
        events: Events,
        *,
        pretrained: bool = True,
        distributed: DistributedContext = SINGLE_PROCESS,
    ) -> None:
        self.data, recipe = data, data.recipe
        self.retriever = recipe.retriever.make() if recipe.retriever else None
        torch.manual_seed(seed)
        priors = self.retriever.k if self.retriever else 0
        setup = Setup(data.vocabulary, topics=data.topics, priors=priors, pretrained=pretrained, located=data.located)
        self.members = make_members(recipe, setup, data.start.saved if data.start else None)
        self.model = self.members[0]
        self._made_grey = self._warn_of_images(events)
        self._cut_texts = CutTexts(self.model.parts, recipe.readers).count(data.history)
        if self._cut_texts:
            events.warn(
                cut_warning(", ".join(f"{name} in {n:,} of the studies" for name, n in self._cut_texts.items()))
            )
        if data.start:
            data.start.adopt(self.members, [sample.study for sample in (*data.splits.val, *data.splits.test)], events)

        samples = [*data.train, *data.val]
        self.tokens = (
            data.cache.tokens
            if data.cache
            else distributed.map_blocks("Tokenising", self._tokenise, samples, BLOCK, events)
        )
        """The whole report of each training study, and then of each validation study, closed by `end`."""
        lengths = [len(ids) - 1 for ids in self.tokens[: len(data.train)]]
        self.max_tokens = self._length_limit(lengths)
        self._truncated = sum(length > self.max_tokens for length in lengths) if recipe.stages and recipe.decoder else 0
        if self._truncated:
            events.warn(
                f"{self._truncated} of {len(lengths)} training reports are longer than {self.max_tokens} tokens, and "
                "are cut for training. search.max_tokens sets the limit."
            )

    def _warn_of_images(self, events: Events) -> int:
        """Warn of images that go unread or lose their colour, and return the count of the latter."""
        recipe, counts, encoders = self.data.recipe, self.data.splits.image_counts, self.model.grey_encoders
        if counts["unread"] and recipe.reads_images:
            events.warn(unread_images(counts["unread"], counts["read"] + counts["unread"], recipe.data))
        if counts["colour"] and encoders:
            events.warn(made_grey(counts["colour"], counts["read"], encoders))
        return counts["colour"] if encoders else 0

    def _tokenise(self, samples: Sequence[Sample]) -> Iterator[NDArray[np.int32]]:
        vocabulary = self.model.vocabulary
        return (np.array([*vocabulary.encode(sample.study.report), vocabulary.end], np.int32) for sample in samples)

    def _length_limit(self, lengths: Sequence[int]) -> int:
        wanted, decoder = self.data.recipe.search.max_tokens, self.model.parts.get("decoder")
        limit = length_limit(lengths) if wanted == "auto" else wanted
        return min(limit, decoder.max_tokens or limit) if isinstance(decoder, TokenDecoder) else limit

    def on_device(self, device: torch.device, precision: str = "fp32", store: bool = True) -> Ensemble:
        """Move the members to `device`. With `store`, frozen encoders' features outlive the process."""
        blanked = () if self.data.reads_indications else ("indication",)
        images = self.data.splits.image_counts["read"]
        return Ensemble.on_device(
            self.members, device, self.max_tokens, blanked, precision=precision, store=store, images=images
        )

    def datasets(self, train: list[Sample], val: list[Sample]) -> tuple[StudyDataset, StudyDataset]:
        """Join the training and the validation samples, which may have got their priors, with their targets."""
        data, limit, count = self.data, self.max_tokens, len(train)
        # A cut report gets no end, or the decoder would learn to stop in mid-sentence.
        tokens = [ids if len(ids) <= limit + 1 else ids[:limit] for ids in self.tokens]
        steps = [stage.epochs * count / stage.batch_size for stage in data.recipe.stages.values() if data.overfit]
        passes = ceil(_OVERFIT_STEPS / max(steps)) if steps else 1
        labels, named_views = np.tile(data.labels[:count], (passes, 1)), data.recipe.data.views != "all"
        return (
            StudyDataset(train * passes, tokens[:count] * passes, labels, named_views),
            StudyDataset(val, tokens[count:], data.labels[count : len(tokens)]),
        )

    def inputs(self) -> list[str]:
        """List what the drafts can depend on: through an encoder, through retrieval, or as a prior's text."""
        recipe = self.data.recipe
        otherwise = {
            "images": recipe.wiring.retrieval_encoder is not None,
            "prior.report": recipe.retriever is not None and recipe.decoder_is(TextDecoder),
        }
        read = [name for name in INPUT_AXES if recipe.reads(name) or otherwise.get(name)]
        read += [COLUMN + name for name in recipe.text_columns]
        return [name for name in read if name != "indication" or self.data.reads_indications]

    def data_record(self) -> dict[str, Any]:
        """Describe the data, and what the model could not read of it, as `run.json` does."""
        data, splits = self.data, self.data.splits
        return {
            "path": str(data.path.resolve()),
            "fingerprint": splits.fingerprint,
            "synthetic": splits.data.synthetic,
            "cohort": splits.data.cohort,
            "splits": {"train": len(splits.train), "val": len(splits.val), "test": len(splits.test)},
            "validated": len(data.val),
            "excluded": splits.data.excluded_counts(),
            "truncated": self._truncated,
            "cut_texts": self._cut_texts,
            "image_counts": splits.image_counts | {"made_grey": self._made_grey},
            "least_images": sorted(len(sample.images_read) for sample in data.train)[len(data.train) // 20],
            "identifiers": data.identifier_counts,
        }

    def describe(self) -> dict[str, Any]:
        """Describe the components, their wiring and their sizes, as a dry run prints them."""
        recipe, model, components = self.data.recipe, self.model, []
        for name, part in recipe.components.items():
            parameters = list(model.parts[name].parameters())
            components.append(
                {
                    "name": name,
                    "use": part.use,
                    "reads": list(recipe.wiring.reads.get(name, {}).values()) or part.reads or [],
                    "gives": {key: str(shape) for key, shape in model.shapes.items() if key.startswith(f"{name}.")},
                    "parameters": sum(p.numel() for p in parameters),
                    "trainable": sum(p.numel() for p in parameters if p.requires_grad),
                }
            )
        return {
            "components": components,
            "vocabulary": model.vocabulary.size,
            "max_tokens": self.max_tokens,
            "topics": self.data.topics,
            "data": self.data_record(),
            "recipe": recipe.as_tree(),
        }
