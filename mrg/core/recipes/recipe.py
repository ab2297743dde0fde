"""A whole recipe, with every default filled in."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic import PositiveInt

from mrg.core.batching.samples import COLUMN, TARGET
from mrg.core.contracts.components import ImageEncoder
from mrg.core.data.settings import DataSettings
from mrg.core.evaluation.protocol import ProtocolSpec, name_of
from mrg.core.recipes.parts import Part
from mrg.core.recipes.settings import SearchSettings, Stage, VocabularySettings
from mrg.core.recipes.wiring import CORE_SHAPES, Wiring, owner

WORDS = "decoder.words"
REWARD = "decoder.reward"
INTERPRET_REPORTS = "interpreter.reports"
INTERPRET_DRAFTS = "interpreter.drafts"
AUC = "auc"
"""The `monitor` that is no metric's: the mean AUC of the checklist."""


@dataclass
class Recipe:
    """A checked recipe. Its fields are the keys of the YAML file."""

    data: DataSettings
    vocabulary: VocabularySettings
    deidentifiers: list[Part]
    """The plugins that find identifiers, which are replaced in the data and in drafts. With `[]`, none is."""
    extractor: Part
    """The plugin that reads findings: for topics, the choice of a draft, its confidence, scores, guards and pages."""
    labelers: list[Part]
    retriever: Part | None
    encoders: dict[str, Part]
    fusions: dict[str, Part]
    decoder: Part | None
    interpreter: Part | None
    stages: dict[str, Stage]
    search: SearchSettings
    rerankers: dict[str, Part]
    """The plugins that choose each draft among the search's hypotheses, in order. `mbr` is always the first."""
    guards: dict[str, Part]
    """The plugins that check each chosen draft, in order. `copies` and `statements` are always the first."""
    metrics: list[Part]
    protocol: ProtocolSpec
    cache: bool
    precision: str
    ensemble: PositiveInt
    """How many models are trained, each with a seed of its own, to draft together."""
    init_from: str | None
    """A finished run whose weights this one begins from: a folder, or hf://OWNER/NAME."""
    init_components: dict[str, str]
    """The only components that begin from that run, each with its name there. By default, all of the same name."""
    val_studies: PositiveInt
    """The most validation studies on which anything is chosen. Of a larger split, a fixed sample is taken."""
    wiring: Wiring

    @property
    def components(self) -> dict[str, Part]:
        """The parts of the model, each after those that it reads."""
        last = {"decoder": self.decoder, "interpreter": self.interpreter}
        parts = self.encoders | {name: self.fusions[name] for name in self.wiring.order}
        return parts | {name: part for name, part in last.items() if part}

    def decoder_is(self, contract: type) -> bool:
        """Tell whether there is a decoder, and it has this contract."""
        return self.decoder is not None and self.decoder.is_a(contract)

    @property
    def parts(self) -> list[Part]:
        """Every plugin that the recipe names."""
        return [
            *self.deidentifiers,
            self.extractor,
            *self.labelers,
            *filter(None, [self.retriever]),
            *self.rerankers.values(),
            *self.guards.values(),
            *self.components.values(),
            *self.metrics,
        ]

    @property
    def image_encoders(self) -> list[str]:
        return [name for name, part in self.encoders.items() if part.is_a(ImageEncoder)]

    @property
    def reads_images(self) -> bool:
        return bool(self.image_encoders) or self.reads("images")

    @property
    def inputs(self) -> list[str]:
        """All that some encoder, or the decoder's prompt, reads."""
        names = [name for part in self.encoders.values() for name in part.reads]
        return list(dict.fromkeys([*names, *(self.wiring.prompt or ())]))

    @property
    def readers(self) -> dict[str, list[str]]:
        """The inputs of each encoder and, under `decoder`, those of a prompt."""
        prompt = {"decoder": list(self.wiring.prompt)} if self.wiring.prompt else {}
        return {name: list(part.reads) for name, part in self.encoders.items()} | prompt

    def reads(self, name: str) -> bool:
        """Tell whether the model reads this input."""
        return name in self.inputs

    @property
    def text_columns(self) -> list[str]:
        return [name.removeprefix(COLUMN) for name in self.inputs if name.startswith(COLUMN)]

    @property
    def needs_reports(self) -> bool:
        """Whether training needs reports. A classifier of the data's own labels does not."""
        reading = any(part.cls.needs_reports for part in self.labelers)
        return bool(self.decoder or self.interpreter or reading or self.reads(TARGET) or self.reads("prior.report"))

    @cached_property
    def neighbours(self) -> int:
        """How many similar cases the rerankers consult."""
        return max((part.make().wants_similar for part in self.rerankers.values()), default=0)

    @cached_property
    def scores_needed(self) -> set[str]:
        """The scores that the rerankers compute while drafting."""
        return {score for part in self.rerankers.values() for score in part.make().scores_needed}

    def running(self, losses: Collection[str]) -> set[str]:
        """Return the components that must run to compute these losses."""
        ends = {owner(loss) for loss in losses} | ({"decoder"} if INTERPRET_DRAFTS in losses else set())
        return ends | {owner(memory) for memory in self.wiring.needs(ends) - CORE_SHAPES.keys()}

    def learns_boxes_alone(self, stage: Stage) -> bool:
        """Tell whether all of a stage's losses are the locator's, so that only studies with boxes matter to it."""
        return {owner(loss) for loss in stage.losses} == {self.wiring.locator}

    def trained(self, stage: Stage) -> set[str]:
        """Return the components whose weights a stage changes."""
        frozen = {name for name, part in self.encoders.items() if part.frozen}
        return self.running(stage.losses) - frozen - set(stage.frozen)

    def as_tree(self) -> dict[str, Any]:
        """Return the recipe as plain data, which reads back as the same recipe."""
        return {
            "data": self.data.model_dump(),
            "vocabulary": self.vocabulary.model_dump(),
            "deidentifiers": [part.as_tree() for part in self.deidentifiers],
            "extractor": self.extractor.as_tree(),
            "labelers": [part.as_tree() for part in self.labelers],
            "retriever": self.retriever.as_tree() if self.retriever else None,
            "encoders": {name: part.as_tree() for name, part in self.encoders.items()},
            "fusions": {name: part.as_tree() for name, part in self.fusions.items()},
            "decoder": self.decoder.as_tree() if self.decoder else None,
            "interpreter": self.interpreter.as_tree() if self.interpreter else None,
            "stages": {name: stage.model_dump() for name, stage in self.stages.items()},
            "search": self.search.model_dump(),
            "rerankers": {name: part.as_tree() for name, part in self.rerankers.items()},
            "guards": {name: part.as_tree() for name, part in self.guards.items()},
            "metrics": [part.as_tree() for part in self.metrics],
            "protocol": self.protocol,
            "cache": self.cache,
            "precision": self.precision,
            "ensemble": self.ensemble,
            "init_from": self.init_from,
            **({"init_components": self.init_components} if self.init_components else {}),
            "val_studies": self.val_studies,
        }

    def comparable_tree(self) -> dict[str, Any]:
        """Return the tree with `auto` precision as fp32, and the protocol as its full name.

        A run's record says which precision it came to. The protocol's name covers its options, wherever its files lie.
        """
        precision = "fp32" if self.precision == "auto" else self.precision
        return self.as_tree() | {"precision": precision, "protocol": name_of(self.protocol)}

    def fingerprint(self) -> dict[str, Any]:
        """Return the tree without the keys that do not change what is learnt, and so may differ on resuming."""
        tree = self.comparable_tree()
        del tree["search"]["batch_size"], tree["search"]["repeats"]
        # Where these change a report or a picture, they change the data's fingerprint.
        del tree["data"]["split_reports"], tree["data"]["orientation"]
        for stage in tree["stages"].values():
            del stage["micro_batch_size"], stage["log_steps"], stage["checkpoint_steps"]
        for encoder in tree["encoders"].values():
            encoder.get("finetune", {}).pop("micro_batch_size", None)
        return tree
