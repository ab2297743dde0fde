"""Building a run: prepare the data, assemble the model, train it, save it, and test what was saved."""

import gc
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import torch
from filelock import FileLock

from mrg.core import provenance
from mrg.core.batching.samples import Sample
from mrg.core.building.assembled_model import AssembledModel
from mrg.core.building.box_learning import judge_boxes
from mrg.core.building.experiment import Experiment
from mrg.core.building.peak_memory import peak_memory
from mrg.core.building.prepared_data import PreparedData
from mrg.core.building.record import claim_folder, first_record
from mrg.core.building.reranker_fitting import fit_rerankers
from mrg.core.contracts.components import Corpus, TextDecoder
from mrg.core.contracts.jobs import naming_studies
from mrg.core.contracts.reranker import FINDINGS_F1
from mrg.core.device import check_precision, memory_advice
from mrg.core.distributed import SINGLE_PROCESS, DistributedContext
from mrg.core.errors import MrgError
from mrg.core.evaluation.boxes import Attempt, hits_by_finding
from mrg.core.files import make_private_folder, write_json, write_jsonl
from mrg.core.generation.generator import undrafted
from mrg.core.io.tensors import save_weights
from mrg.core.messages import setting
from mrg.core.modeling.ensemble import Ensemble
from mrg.core.modeling.ood import OodDetector
from mrg.core.modeling.precision import EARLIER_PRECISION
from mrg.core.prediction.draft import Draft
from mrg.core.prediction.predictor import Prediction, Predictor
from mrg.core.recipes.recipe import Recipe
from mrg.core.registry.events import Events
from mrg.core.runs.checksums import with_checksums
from mrg.core.runs.folder import UNTESTED, RunFolder
from mrg.core.runs.loading import open_run
from mrg.core.runs.log import Log
from mrg.core.training.trainer import Trainer, Watch
from mrg.core.training.validation import Validator

_ADVICE = (
    "Set stages.NAME.micro_batch_size or encoders.NAME.finetune.micro_batch_size (to 4, say), or lower "
    "search.batch_size, and continue with --resume. "
    "Freezing the image encoder, or bf16 on a GPU, saves more, in a new run."
)


class BuildScorer(Protocol):
    """What a build needs of scoring. `mrg.scoring.final_scores` has it."""

    def constant_report(self) -> str:
        """Return the training report of the constant control, without its identifiers."""

    def score(self, drafts: Sequence[Draft], sections: bool, failed: Mapping[str, str]) -> dict[str, Any]:
        """Score the test drafts, and return the content of `metrics.json`. `failed` says why others are missing."""

    def score_boxes(self, attempts: Sequence[Attempt], learnt: Mapping[str, Any]) -> dict[str, Any]:
        """Score the test studies' boxes."""


class BuildResult(NamedTuple):
    """What a build's page is made from."""

    predictor: Predictor
    record: Mapping[str, Any]
    metrics: Mapping[str, Any] | None
    predictions: Sequence[Prediction]


class Trial(NamedTuple):
    """What makes a build a trial of a search: it never reads the test split, and can be stopped early."""

    trained: RunFolder
    """Keeps its checkpoints, for other trials that differ only in decoding."""
    watch: Watch
    original: Recipe
    """Its decoding chooses the checkpoints, so that they are the same whichever of those trials trains."""


@dataclass
class _Build:
    """The steps of a build that has its folder. Each adds to `record`."""

    data: PreparedData
    scorer: BuildScorer
    record: dict[str, Any]
    folder: RunFolder
    device: torch.device
    events: Events
    distributed: DistributedContext
    hide_similar: bool
    trial: Trial | None

    @contextmanager
    def timed(self, name: str) -> Iterator[None]:
        began = time.monotonic()
        yield
        self.record["timings"][name] = round(time.monotonic() - began, 1)

    def announce(self) -> None:
        """Say where and how the model is about to train."""
        processes, precision = self.distributed.size, self.record["precision"]
        where = self.device.type + f" in {processes} processes" * (processes > 1)
        where += f", in {precision}" * (precision != "fp32") + ", from synthetic data" * self.data.splits.data.synthetic
        self.events.say(f"Building {self.folder.path} on {where}.")
        if earlier := self.record.get(EARLIER_PRECISION):
            self.events.warn(f"The build was begun in {earlier}, and continues in {precision}.")

    def train_and_save(self, assembled: AssembledModel) -> None:
        context = self.folder, self.record["seed"]
        with self.timed("encode"):
            precision = self.record["precision"]
            experiment = Experiment(assembled, *context, self.device, precision, self.events, self.distributed)
            self.record |= {"fine_tuned": experiment.fine_tuned} if experiment.fine_tuned else {}
        with self.timed("train"):
            self._train(experiment)
            if self.data.recipe.decoder:
                self.record |= fit_rerankers(assembled, experiment, *context, self.events, self.distributed)
            if self.data.located:
                data = self.data
                val = data.val if data.overfit else data.splits.val  # A sample of it may have too few boxes.
                judge = partial(judge_boxes, experiment.ensemble, data.splits.train, val, data.findings, self.events)
                self.record["boxes"] = self.distributed.run_on_main(judge)
            self.record["wording"] = {"indexes": len(self.data.wording.indexes), "complete": self.data.wording.has_all}
            self.distributed.run_on_main(lambda: self._save(experiment.ensemble))

    def _train(self, experiment: Experiment) -> None:
        data, recipe, folder = self.data, self.data.recipe, self.folder
        if isinstance(decoder := experiment.model.parts.get("decoder"), TextDecoder):
            decoder.begin_job([sample.study for sample in data.history])
            decoder.fit(Corpus([sample.study.report for sample in data.train], self.scorer.constant_report))
        trained, watch, original = self.trial or (folder, None, recipe)
        weight = sum(part.make().tuning_objective.get(FINDINGS_F1, 0.0) for part in original.rerankers.values())
        validator = Validator(
            experiment.val,
            data.metrics,
            data.utility,
            data.findings,
            weight,
            self.events,
            self.distributed,
            original.search,
        )
        with FileLock(trained.path / ".training") if self.trial else nullcontext():
            records = [
                Trainer(
                    experiment.ensemble.member(number),
                    experiment.train,
                    validator,
                    trained.of_member(trained.checkpoint, number),
                    seed=self.record["seed"],
                    member=number,
                    watch=None if number else watch,
                ).fit()
                for number in range(recipe.ensemble)
            ]
        self.record |= {"stages": records[0], "other_members": records[1:], "tuning": []}

    def _save(self, ensemble: Ensemble) -> None:
        data, folder = self.data, self.folder
        for number, member in enumerate(ensemble.members):
            save_weights(member, folder.of_member(folder.weights, number))
        for number, index in enumerate(data.wording.indexes):
            index.save(folder.of_member(folder.wording, number))
        if data.boundary:
            data.boundary.save(folder.sections)
        if data.recipe.scores_needed:
            write_json(folder.reports, data.utility.reports)
        make_private_folder(folder.components)  # Plugins write here, with whatever permissions they like.
        for name, component in ensemble.model.parts.items():
            component.save(folder.components / name)
        providers = [ensemble.collator.providers[name] for name in data.recipe.image_encoders]
        if providers and (detector := OodDetector.fit(providers[0], data.train)):
            detector.save(folder.ood_detector)
            self.record["unfamiliar"] = check = detector.check(providers[0], data.val)
            if missed := check["patterns"] - check["caught"]:
                self.events.warn(
                    f"The warning of an unfamiliar image let {missed} of {check['patterns']} test patterns pass, such "
                    "as noise. Do not rely on it in this run: its training images are too few or too varied."
                )
        write_json(folder.record, self.record)

    def _predictor(self) -> Predictor:
        """Open the saved run as a user would."""
        predictor = Predictor(open_run(self.folder, self.folder.read_record()), self.device, store=True)
        predictor.begin_job([sample.study for sample in self.data.history])
        return predictor

    def _predict(
        self, predictor: Predictor, samples: Sequence[Sample], task: str
    ) -> tuple[list[Prediction], dict[str, str]]:
        """Return the predictions, and for each study that has none the reason."""
        failed: dict[str, str] = {}

        def predict(part: Sequence[Sample]) -> Iterator[Prediction]:
            for each in predictor.predict(part, self.data.history, self.events, task, failed=failed):
                yield each._replace(sample=replace(each.sample, neighbours=(), votes=None))  # Hundreds for each study.

        predictions = self.distributed.map(predict, samples)
        return predictions, {study: why for part in self.distributed.gather(failed) for study, why in part.items()}

    def validate(self) -> None:
        """Draft the validation studies with the saved run, for choosing among runs."""
        predictions, failed = self._predict(self._predictor(), self.data.val, "Drafting the validation split")
        if failed:
            raise undrafted(failed)
        if self.distributed.is_main:
            write_jsonl(self.folder.validation, (prediction.draft.as_json() for prediction in predictions))

    def test(self) -> BuildResult:
        """Draft and score the test split with the saved run."""
        data, folder, predictor = self.data, self.folder, self._predictor()
        self.record.pop(UNTESTED, None)
        if not data.test:
            self.events.warn("The data has no test study, so the run has no scores.")
            return BuildResult(predictor, self.record, None, [])
        task = "Drafting the training studies" if data.overfit else "Drafting the test split"
        (predictions, failed), metrics = self._predict(predictor, data.test, task), None
        if not predictions:
            raise undrafted(failed)
        if self.distributed.is_main:
            drafts = [prediction.shown(self.hide_similar) for prediction in predictions]
            write_jsonl(folder.predictions, (draft.as_json() for draft in drafts))
            metrics = self.scorer.score(drafts, "sections" in self.record, failed)
            if predictor.locating and (attempts := list(predictor.locating.attempts(data.test))):
                metrics["boxes"] = self.scorer.score_boxes(attempts, self.record["boxes"])
                if not data.overfit:  # The page's explanations read the predictor's copy of the record.
                    hits = hits_by_finding(attempts, predictor.ensemble.model.located)
                    self.record["boxes"]["test"] = predictor.record["boxes"]["test"] = hits
            metrics["provenance"] = provenance.of_run(self.record, data.recipe.as_tree())
            write_json(folder.metrics, metrics)
            self.events.send.evaluation_end(metrics=metrics)
        return BuildResult(predictor, self.record, metrics, predictions)

    def finish(self) -> None:
        """Mark the run as finished, and delete what only a resume would need."""
        folder = self.folder
        write_json(folder.record, with_checksums(folder, self.record) | {"finished": True})
        folder.resume_cache.unlink(missing_ok=True)
        for checkpoint in folder.checkpoints():
            checkpoint.unlink()


def build_run(
    recipe: Recipe,
    path: Path,
    folder: RunFolder,
    events: Events,
    make_scorer: Callable[[PreparedData, Events], BuildScorer],
    write_report: Callable[[BuildResult], Mapping[str, Any]] | None,
    *,
    seed: int,
    device: torch.device,
    resume: bool,
    overwrite: bool,
    hide_similar: bool = True,
    overfit: int | None = None,
    distributed: DistributedContext = SINGLE_PROCESS,
    trial: Trial | None = None,
    command: str | None = None,
) -> bool:
    """Build `recipe` on the data at `path`, in `folder`. Returns False if the run there was complete already.

    write_report: writes the page of the test. With None there is no test, and the validation split is drafted instead.
        A finished run that lacks the drafts that are asked for gets them, without training.
    command: the one to record, if it is not that of this process.
    """
    check_precision(recipe.precision, device, "Use --set precision=auto, or fp16 on an older GPU.")
    if recipe.init_from and Path(recipe.init_from).resolve() == folder.path.resolve():
        raise MrgError("init_from: a run cannot begin from itself. Choose another " + setting("out") + ".")
    began, log, tested = time.monotonic(), Log(), write_report is not None
    with events.with_listener(log):
        resumed = folder if resume else None
        data = PreparedData(
            recipe, path, events, resumed=resumed, overfit=overfit, test=not trial, distributed=distributed
        )
        assembled = AssembledModel(data, seed, events, distributed=distributed)
    record = first_record(assembled, seed, device, distributed, hide_similar, command or provenance.command())
    record |= {} if tested else {UNTESTED: True}
    build = _Build(data, make_scorer(data, events), record, folder, device, events, distributed, hide_similar, trial)
    record["timings"]["check"] = round(time.monotonic() - began, 1)
    naming = naming_studies(sample.study for sample in data.history)
    with folder.locked() if distributed.is_main else nullcontext(), memory_advice(_ADVICE), naming:
        if is_trained := not distributed.run_on_main(lambda: claim_folder(folder, data, record, resume, overwrite)):
            build.record = record = folder.read_record()
            if distributed.run_on_main(lambda: folder.has_drafts(tested)):
                events.say(f"{folder.path} is already finished.")
                return False
            if not tested:
                build.validate()
                return True
        if not all(distributed.gather(folder.record.exists())):
            raise MrgError(f"{folder.path} must be on a disk that all the machines share.")
        record["precision"] = distributed.run_on_main(lambda: record["precision"])  # Resuming may have changed it.
        if distributed.is_main:
            log.write_to(folder.log)
        with events.building(folder.path, recipe.as_tree(), seed, resumed=is_trained or any(folder.checkpoints())):
            with events.with_listener(log), nullcontext() if is_trained else peak_memory(record, device):
                if not is_trained:
                    build.announce()
                    build.train_and_save(assembled)
                del assembled  # Two language models may not fit in memory.
                gc.collect()
                with build.timed("test" if tested else "validate"):
                    if not (result := build.test() if tested else None):
                        build.validate()
            if result and write_report:
                record |= distributed.run_on_main(lambda: write_report(result))
            distributed.run_on_main(build.finish)
    return True
