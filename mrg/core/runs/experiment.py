"""All that a build checks and fits before it writes or trains anything."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from mrg.core.contracts.components import Setup, TextDecoder, TokenDecoder
from mrg.core.data.check import usable
from mrg.core.data.loading import load_data
from mrg.core.data.samples import Sample, make_samples
from mrg.core.distributed import SINGLE_PROCESS, DistributedContext
from mrg.core.errors import MrgError
from mrg.core.evaluation.scorer import Scorer
from mrg.core.evaluation.utility import sample_reports
from mrg.core.labelling import Topics
from mrg.core.modeling.model import Model
from mrg.core.modeling.tokenizer import FittedTokenizer, length_limit
from mrg.core.recipes.recipe import Recipe
from mrg.core.recipes.wiring import INPUT_AXES
from mrg.core.registry.events import Events
from mrg.core.registry.options import noting_made
from mrg.core.runs.warm_start import WarmStart
from mrg.core.training.losses import Example


class Experiment:
    """Everything fitted here is fitted on the training split."""

    def __init__(
        self,
        recipe: Recipe,
        path: Path,
        seed: int,
        events: Events,
        pretrained: bool,
        vocabulary: Path | None = None,
        team: DistributedContext = SINGLE_PROCESS,
    ) -> None:
        """`vocabulary` is the file of a run that is being resumed."""
        self.recipe, self.path = recipe, path
        self.retriever = recipe.retriever.make() if recipe.retriever else None
        images = recipe.reads_images
        with noting_made() as made:
            self.metrics = [part.make() for part in recipe.metrics]
            labelers = [(part.use, part.make()) for part in recipe.labelers]
            found = load_data(path, recipe.data, images=images)
        self.plugins = [*(part.plugin for part in recipe.parts if part.plugin), *made]
        """The recipe's own, those that they build on, and the reader of the data."""

        self.data = usable(found, recipe.data, events, images=images)
        self.samples = make_samples(self.data.studies, recipe)
        self.train = [sample for sample in self.samples if sample.study.split == "train"]
        self.val, self.test = (
            [sample for sample in self.samples if sample.study.split == split and sample.study.scored]
            for split in ("val", "test")
        )
        for split, samples in (("train", self.train), ("val", self.val)):
            if not samples:
                raise MrgError(
                    f"{path} has no usable '{split}' study. A build needs both 'train' and 'val' studies: "
                    "give some of each, or leave out the split column to have the data split by patient."
                )

        studies = [sample.study for sample in self.train]
        self.topics = Topics(labelers, studies)
        texts = [study.report for study in studies]
        indications = recipe.init_from is not None or any(study.indication for study in studies)
        if recipe.reads("indication"):
            texts += [study.indication for study in studies]
            if not indications:
                events.warn("The recipe reads indications, but no training study has one, so the run will ignore them.")
        start = WarmStart(Path(recipe.init_from), recipe) if recipe.init_from else None
        self.vocabulary = team.run_on_main(
            lambda: FittedTokenizer.load(vocabulary) if vocabulary else FittedTokenizer.fit(texts, recipe.vocabulary)
        )
        if start:
            self.vocabulary = start.vocabulary.extended(self.vocabulary)
        torch.manual_seed(seed)
        priors = self.retriever.k if self.retriever else 0
        setup = Setup(self.vocabulary, topics=self.topics.names, priors=priors, pretrained=pretrained)
        self.model = Model(recipe, setup, start.saved if start else None)
        if start:
            start.adopt(self.model, [sample.study for sample in (*self.val, *self.test)], events)

        lengths = [len(self.model.vocabulary.encode(study.report)) for study in studies]
        limit = length_limit(lengths) if recipe.search.max_tokens == "auto" else recipe.search.max_tokens
        decoder = self.model.parts["decoder"]
        if isinstance(decoder, TokenDecoder) and decoder.max_tokens is not None:
            limit = min(limit, decoder.max_tokens)
        self.model.settle(limit, sample_reports([study.report for study in studies]), indications)
        self.truncated = sum(length > limit for length in lengths) if recipe.stages else 0
        if self.truncated:
            events.warn(
                f"{self.truncated} of {len(lengths)} training reports are longer than {limit} tokens, and are cut "
                "for training. search.max_tokens sets the limit."
            )

    def examples(self, samples: Sequence[Sample]) -> list[Example]:
        vocabulary, limit = self.model.vocabulary, self.model.max_tokens
        examples = []
        for sample, labels in zip(samples, self.topics.label([sample.study for sample in samples]), strict=True):
            ids = vocabulary.encode(sample.study.report)
            # A cut report gets no end, or the decoder would learn to stop in mid-sentence.
            tokens = [*ids, vocabulary.end] if len(ids) <= limit else ids[:limit]
            examples.append(Example(sample, torch.tensor(tokens), labels))
        return examples

    def scorer(self) -> Scorer:
        """For the test split. It fits the metrics, which may fetch weights, so a dry run makes none."""
        train, val, test = ([sample.study for sample in samples] for samples in (self.train, self.val, self.test))
        return Scorer(self.metrics, self.recipe.protocol, test, train=train, val=val, target=self.recipe.data.target)

    def inputs(self) -> list[str]:
        """What the drafts can depend on: through an encoder, through retrieval, or as a prior's text."""
        recipe = self.recipe
        other = {
            "images": recipe.wiring.finder is not None,
            "prior.report": recipe.retriever is not None and recipe.decoder.is_a(TextDecoder),
        }
        read = [name for name in INPUT_AXES if recipe.reads(name) or other.get(name)]
        return [name for name in read if name != "indication" or self.model.reads_indications]

    def data_record(self) -> dict[str, Any]:
        fingerprint = hashlib.sha256()
        for sample in self.samples:
            study = sample.study
            facts = [study.id, study.patient, study.split, study.scored, study.time, study.report, study.indication]
            images = [image and image.digest for image in sample.images]
            fingerprint.update(json.dumps([facts, images, study.labels], sort_keys=True, default=str).encode())
        return {
            "path": str(self.path.resolve()),
            "fingerprint": fingerprint.hexdigest(),
            "synthetic": self.data.synthetic,
            "splits": {"train": len(self.train), "val": len(self.val), "test": len(self.test)},
            "excluded": dict(Counter(each.reason for each in self.data.excluded)),
            "truncated": self.truncated,
        }

    def describe(self) -> dict[str, Any]:
        """The assembled model, for a dry run."""
        components = []
        for name, part in self.recipe.components.items():
            parameters = list(self.model.parts[name].parameters())
            components.append(
                {
                    "name": name,
                    "use": part.use,
                    "reads": list(self.recipe.wiring.reads.get(name, {}).values()) or part.reads or [],
                    "gives": {
                        key: str(shape) for key, shape in self.model.shapes.items() if key.startswith(f"{name}.")
                    },
                    "parameters": sum(p.numel() for p in parameters),
                    "trainable": sum(p.numel() for p in parameters if p.requires_grad),
                }
            )
        return {
            "components": components,
            "vocabulary": self.model.vocabulary.size,
            "max_tokens": self.model.max_tokens,
            "topics": self.topics.names,
            "data": self.data_record(),
            "recipe": self.recipe.as_tree(),
        }
