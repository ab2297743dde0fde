"""An experiment: an assembled model on its device, with its batches ready, for a build or a notebook."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

import torch

from mrg.core.batching.samples import Sample
from mrg.core.building.assembled_model import AssembledModel
from mrg.core.building.fine_tuning import FineTuner
from mrg.core.building.precomputing import Precomputation
from mrg.core.distributed import SINGLE_PROCESS, DistributedContext
from mrg.core.errors import MrgError, suggest
from mrg.core.generation.generator import Generator
from mrg.core.registry.events import Events
from mrg.core.runs.folder import RunFolder
from mrg.core.training.stage import TrainingStage


class TrialDraft(NamedTuple):
    """What the model as it stands writes for a study, beside the radiologist's report."""

    study_id: str
    report: str
    reference: str


class Experiment:
    """A recipe assembled on data, to train step by step and to look inside. Get one from `mrg.assemble`."""

    def __init__(
        self,
        assembled: AssembledModel,
        folder: RunFolder | None,
        seed: int,
        device: torch.device,
        precision: str,
        events: Events,
        distributed: DistributedContext = SINGLE_PROCESS,
    ) -> None:
        """Fine-tune and cache the frozen encoders, and retrieve the priors. A build keeps that work in its `folder`."""
        self._data, self._distributed = assembled.data, distributed
        self._stage: TrainingStage | None = None
        self.model = assembled.model
        """The `torch.nn.Module`. Its `parts` are the components, by name. A stage's `forward` runs it on a batch."""
        self.stages = list(assembled.data.recipe.stages)
        """The names of the recipe's stages, in order."""
        with nullcontext() if folder else TemporaryDirectory() as scratch:
            kept = folder or RunFolder(Path(str(scratch)))
            self.fine_tuned = FineTuner(assembled, kept, seed, device, precision, events, distributed).run()
            """The record of each encoder that was fine-tuned."""
        self.ensemble = assembled.on_device(device, precision)
        train, val, self.bank = Precomputation(assembled, self.ensemble, folder, seed, events, distributed).run()
        self.train, self.val = assembled.datasets(train, val)
        self.ensemble.fit_fusions(self._data.labels[: len(train)])

    def stage(self, name: str, member: int = 0) -> TrainingStage:
        """Begin a stage of the recipe with a new optimiser, for one member of an ensemble. The last stage is closed."""
        if name not in self.stages:
            raise MrgError(f"The recipe has no stage '{name}'. {suggest(name, self.stages)}")
        if self._stage:
            self._stage.close()
        self._stage = TrainingStage(
            self.ensemble.member(member), name, self.train, self._data.utility, self._distributed
        )
        return self._stage

    def draft(self, split: Literal["train", "val"] = "val", studies: int = 4) -> list[TrialDraft]:
        """Draft the first studies of a split as validation does: by beam search, with no reranker and no guard."""
        splits: dict[str, Sequence[Sample]] = {"train": self.train.samples, "val": self.val.samples}
        if split not in splits:
            raise MrgError(f"An experiment does not draft the split '{split}'. {suggest(split, splits)}")
        if not self._data.recipe.decoder:
            raise MrgError("The recipe has no decoder. A stage's `forward` gives its `checklist`.")
        generator = Generator(self.ensemble, self._data.recipe.search.for_validation())
        return [
            TrialDraft(written.sample.study.id, written.report, written.sample.study.report)
            for batch in generator.generate(splits[split][:studies])
            for written in batch
        ]
