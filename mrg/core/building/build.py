"""Building a run: check, prepare, train, save and test."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import replace
from importlib.metadata import version
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np
import torch

from mrg.core.batching.features import FeatureProvider
from mrg.core.batching.loader import StudyDataset
from mrg.core.batching.samples import Sample
from mrg.core.building.experiment import Experiment
from mrg.core.building.peak_memory import peak_memory
from mrg.core.building.precomputing import Preparation
from mrg.core.building.reranking import reranker_examples
from mrg.core.contracts.components import Corpus, TextDecoder
from mrg.core.contracts.splitter import SECTIONS
from mrg.core.device import check_precision, memory_advice
from mrg.core.distributed import SINGLE_PROCESS, DistributedContext
from mrg.core.errors import MrgError
from mrg.core.evaluation.coverage import by_confidence
from mrg.core.evaluation.topics import classifier_scores
from mrg.core.files import make_private_folder, write_json, write_jsonl, write_text
from mrg.core.generation.findings import Findings
from mrg.core.generation.generator import Generator
from mrg.core.generation.voters import Voters
from mrg.core.generation.wording import WordingIndex
from mrg.core.io.tensors import save_weights
from mrg.core.io.yaml import dump
from mrg.core.modeling.retrieval import Bank
from mrg.core.modeling.sections import ImpressionBoundary, has_sections
from mrg.core.recipes.recipe import Recipe
from mrg.core.registry.events import Events
from mrg.core.runs.checksums import with_checksums
from mrg.core.runs.findings_file import save_findings, voters_reports
from mrg.core.runs.fitted import fit_once, with_reranker
from mrg.core.runs.folder import FORMAT, RunFolder
from mrg.core.runs.guard_files import guard_record, save_guard
from mrg.core.runs.log import Log
from mrg.core.runs.ood import OodDetector
from mrg.core.runs.predictor import Prediction, Predictor
from mrg.core.runs.saved_recipe import saved_recipe
from mrg.core.runs.wrapped_pixels import suspect_encoders
from mrg.core.training.trainer import Trainer
from mrg.core.training.validation import Validator

_ADVICE = (
    "Set stages.NAME.micro_batch_size (to 4, say) or lower search.batch_size, and continue with --resume. "
    "Freezing the image encoder or setting precision to bf16 saves more, in a new run."
)


class BuildResult(NamedTuple):
    """What a build's page is made from."""

    predictor: Predictor
    record: Mapping[str, Any]
    metrics: Mapping[str, Any] | None
    predictions: Sequence[Prediction]


class _Build:
    def __init__(
        self,
        experiment: Experiment,
        folder: RunFolder,
        seed: int,
        device: torch.device,
        events: Events,
        distributed: DistributedContext,
        hide_similar: bool,
    ) -> None:
        self.hide_similar = hide_similar
        self.experiment, self.recipe, self.folder = experiment, experiment.recipe, folder
        self.seed, self.device, self.events, self.distributed = seed, device, events, distributed
        parameters = [parameter for member in experiment.members for parameter in member.parameters()]
        self.timings: dict[str, float] = {}
        self.record: dict[str, Any] = {
            "format": FORMAT,
            "finished": False,
            "versions": {name: version(name) for name in ("mrg-toolkit", "torch")},
            "plugins": {plugin.full_name: plugin.version for plugin in experiment.plugins},
            "seed": seed,
            "device": device.type,
            "processes": distributed.size,
            "data": experiment.data_record(),
            "topics": experiment.topics,
            "max_tokens": experiment.max_tokens,
            "inputs": experiment.inputs(),
            "parameters": {
                "total": sum(p.numel() for p in parameters),
                "trainable": sum(p.numel() for p in parameters if p.requires_grad),
            },
            "timings": self.timings,
            "similar_shown": not hide_similar,
        }
        if origins := {name: dict(o) for name, part in experiment.model.parts.items() if (o := part.weights_origin())}:
            self.record["pretrained"] = origins
        if self.recipe.decoder and has_sections(
            [each for each in experiment.splits.data.studies if each.split == "train"]
        ):
            self.record["sections"] = list(SECTIONS)
        self.scorer = experiment.scorer()

    @contextmanager
    def _timed(self, name: str) -> Iterator[None]:
        began = time.monotonic()
        yield
        self.timings[name] = round(time.monotonic() - began, 1)

    def claim(self, resume: bool, overwrite: bool) -> bool:
        """Make the folder this build's. Returns whether there is anything left to do."""
        folder = self.folder
        # Another build may have finished here while this one was checking.
        folder.check_free(may_hold_a_run=resume or overwrite)
        if overwrite:
            folder.clear()
        if folder.record.exists():
            self._require_same_run(saved := folder.read_record())
            if saved["finished"]:
                return False
        write_json(folder.record, self.record)
        write_text(folder.recipe, dump(self.recipe.as_tree()))
        if not self.experiment.prepared:
            self.experiment.vocabulary.save(folder.vocabulary)
            rows = (
                {"study_id": study.id, "patient_id": study.patient, "split": study.split, "scored": study.scored}
                | ({"near_duplicate": True} if study.id in self.experiment.splits.near_duplicates else {})
                for study in self.experiment.splits.data.studies
            )
            write_jsonl(folder.splits, rows)
        return True

    def _require_same_run(self, saved: Mapping[str, Any]) -> None:
        folder = self.folder
        differences = {
            "another seed": saved["seed"] != self.seed,
            "other data": saved["data"]["fingerprint"] != self.record["data"]["fingerprint"],
            "other pretrained weights": any(
                origin.get("sha256") != saved.get("pretrained", {}).get(name, origin).get("sha256")
                for name, origin in self.record.get("pretrained", {}).items()
            ),
            "another recipe": folder.recipe.exists() and saved_recipe(folder).essence() != self.recipe.essence(),
        }
        if not saved["finished"] and suspect_encoders(self.recipe, saved):
            raise MrgError(
                f"{folder.path} was begun by a release that could give an open-clip encoder wrong pixel values, so it "
                "cannot be resumed. Build it again with --overwrite."
            )
        if other := [name for name, differs in differences.items() if differs]:
            if other == ["other data"] and saved["format"] < FORMAT:
                raise MrgError(
                    f"{folder.path} was begun with other data, or by a release that read its reports or images "
                    "otherwise. Build it again with --overwrite, or choose another --out."
                )
            raise MrgError(
                f"{folder.path} was begun with {' and '.join(other)}. Resume it with the same command, "
                "or choose another --out."
            )

    def run(self) -> BuildResult:
        with self._timed("encode"):
            generator = self.experiment.generator(self.device)
            train, val, bank = Preparation(self.experiment, generator, self.folder, self.events, self.distributed).run()
        with self._timed("train"):
            generator = self._fit_reranker(self._train(generator, train, val, bank), bank)
            self.distributed.run_on_main(lambda: self._save(generator))
        with self._timed("test"):
            return self._test(generator, bank)

    def _train(self, generator: Generator, train: StudyDataset, val: StudyDataset, bank: Bank | None) -> Generator:
        if isinstance(decoder := generator.model.parts.get("decoder"), TextDecoder):
            reports = [sample.study.report for sample in train.samples]
            decoder.fit(Corpus(reports, lambda: self.experiment.redacted_report(cast(str, self.scorer.constant))))
        findings = self.experiment.findings
        validator = Validator(val, self.experiment.metrics, self.events, self.distributed, findings)
        records = [
            Trainer(
                generator,
                train,
                validator,
                self.folder.of_member(self.folder.checkpoint, number),
                seed=self.seed,
                events=self.events,
                distributed=self.distributed,
                member=number,
            ).fit()
            for number in range(len(generator.members))
        ]
        if findings:
            wording = self.experiment.guard.indexes[0]
            generator = replace(
                generator, wording=wording, findings=findings, voters=self._voters(bank, findings, wording)
            )
        tuned, trials = validator.tune(generator)
        self.record |= {"stages": records[0], "other_members": records[1:], "tuning": trials}
        if findings:
            unknowable = tuned.confidence.unknowable if tuned.confidence else None
            self.record["findings"] = {"topics": findings.topics, "unknowable": unknowable}
        return tuned

    def _voters(self, bank: Bank | None, findings: Findings, wording: WordingIndex) -> Voters | None:
        if not (self.recipe.search.neighbours and (reports := voters_reports(self.experiment.retriever, bank))):
            return None
        with self.events.task("Finding shared wording", len(set(reports))) as advance:
            return Voters.fit(reports, findings, wording, advance)

    def _fit_reranker(self, generator: Generator, bank: Bank | None) -> Generator:
        if self.recipe.reranker:
            with closing(reranker_examples(self.experiment, generator, bank, self.events)) as examples:
                fit_once(self.recipe.reranker, lambda: examples, self.folder.reranker, self.seed, self.distributed)
        return with_reranker(generator, self.folder.reranker)

    def _save(self, generator: Generator) -> None:
        folder = self.folder
        for number, member in enumerate(generator.members):
            save_weights(member, folder.of_member(folder.weights, number))
        save_guard(self.experiment.guard, folder)
        self.record |= guard_record(self.experiment.guard)
        if "sections" in self.record:
            ImpressionBoundary.fit([sample.study for sample in self.experiment.train]).save(folder.sections)
        if generator.findings:
            save_findings(generator, folder.findings)
        if self.recipe.search.consensus:
            write_json(folder.reports, generator.utility.reports)
        make_private_folder(folder.components)  # Plugins write here, with whatever permissions they like.
        for name, component in generator.model.parts.items():
            component.save(folder.components / name)
        if self.recipe.image_encoders:
            self._save_detector(generator.collator.providers[self.recipe.image_encoders[0]])

    def _save_detector(self, provider: FeatureProvider) -> None:
        """Fit the detector of unfamiliar images, and warn if it fails its check."""
        if not (detector := OodDetector.fit(provider, self.experiment.train)):
            return
        detector.save(self.folder.familiarity)
        self.record["unfamiliar"] = check = detector.check(provider, self.experiment.val)
        if missed := check["patterns"] - check["caught"]:
            self.events.warn(
                f"The warning of an unfamiliar image let {missed} of {check['patterns']} test patterns pass, such as "
                "noise. Do not rely on it in this run: its training images are too few or too varied."
            )

    def _test(self, generator: Generator, bank: Bank | None) -> BuildResult:
        experiment, synthetic = self.experiment, self.experiment.splits.data.synthetic
        predictor = Predictor(self.folder, generator, experiment.guard, experiment.retriever, bank, synthetic)
        if not experiment.test:
            self.events.warn("The data has no test study, so the run has no scores.")
            return BuildResult(predictor, self.record, None, [])

        def predict(samples: Sequence[Sample]) -> Iterator[Prediction]:
            for each in predictor.predict(samples, experiment.splits.samples, self.events, "Drafting the test split"):
                yield each._replace(sample=replace(each.sample, neighbours=(), votes=None))  # Hundreds for each study.

        predictions = self.distributed.map(predict, experiment.test)
        return BuildResult(
            predictor, self.record, self._score(predictions) if self.distributed.is_main else None, predictions
        )

    def _score(self, predictions: Sequence[Prediction]) -> dict[str, Any]:
        experiment, drafts = self.experiment, [each.shown(self.hide_similar) for each in predictions]
        write_jsonl(self.folder.predictions, (each.as_json() for each in drafts))
        if self.recipe.decoder:
            confidences = [each.confidence for each in drafts if each.confidence is not None]
            kept = confidences and by_confidence(self.scorer, [each.report for each in drafts], confidences)
            metrics = self.scorer.evaluate(
                [each.report for each in drafts], self.events, near_duplicates=experiment.splits.near_duplicates
            )
            metrics |= {"by_confidence": kept} if kept else {}
        else:
            metrics = {"split": "test", "studies": len(drafts), "scores": {}, "warnings": []}
        if "sections" in self.record:
            metrics["sections"] = experiment.section_scores([each.sections for each in drafts])
        metrics |= {"truncated": sum(each.truncated for each in drafts), "synthetic": experiment.splits.data.synthetic}
        if drafts[0].checklist:
            scores = np.array([list(each.checklist.values()) for each in drafts])
            labels, patients = experiment.labels[-len(drafts) :], [sample.study.patient for sample in experiment.test]
            metrics["classifier"] = classifier_scores(experiment.topics, scores, labels, patients)
            novel = np.array([each.study.id not in experiment.splits.near_duplicates for each in experiment.test])
            if 0 < novel.sum() < len(novel):
                rest = metrics.setdefault("without_near_duplicates", {"studies": int(novel.sum())})
                rest["classifier"] = classifier_scores(
                    experiment.topics, scores[novel], labels[novel], list(compress(patients, novel))
                )
        write_json(self.folder.metrics, metrics)
        self.events.send.evaluation_end(metrics=metrics)
        return metrics

    def finish(self) -> None:
        """Mark the run as finished, and delete what only a resume would need."""
        write_json(self.folder.record, with_checksums(self.folder, self.record) | {"finished": True})
        self.folder.prepared.unlink(missing_ok=True)
        for number in range(self.recipe.ensemble):
            self.folder.of_member(self.folder.checkpoint, number).unlink(missing_ok=True)


def build_run(
    recipe: Recipe,
    data: Path,
    folder: RunFolder,
    events: Events,
    write_report: Callable[[BuildResult], None],
    *,
    seed: int,
    device: torch.device,
    resume: bool,
    overwrite: bool,
    hide_similar: bool = True,
    distributed: DistributedContext = SINGLE_PROCESS,
) -> bool:
    """Build `recipe` in `folder`. Returns False if the run there was finished already."""
    check_precision(recipe.precision, device, "Use --set precision=fp32, or fp16 on an older GPU.")
    if recipe.init_from and Path(recipe.init_from).resolve() == folder.path.resolve():
        raise MrgError("init_from: a run cannot begin from itself. Choose another --out.")
    began, log = time.monotonic(), Log()
    with events.with_listener(log):
        experiment = Experiment(recipe, data, seed, events, resumed=folder if resume else None, distributed=distributed)
    build = _Build(experiment, folder, seed, device, events, distributed, hide_similar)
    build.timings["check"] = round(time.monotonic() - began, 1)
    with folder.locked() if distributed.is_main else nullcontext(), memory_advice(_ADVICE):
        if not distributed.run_on_main(lambda: build.claim(resume, overwrite)):
            events.say(f"{folder.path} is already finished.")
            return False
        if not all(distributed.gather(folder.record.exists())):
            raise MrgError(f"{folder.path} must be on a disk that all the machines share.")
        if distributed.is_main:
            log.write_to(folder.log)
        with events.building(folder.path, recipe.as_tree(), seed, resumed=folder.checkpoint.exists()):
            with events.with_listener(log), peak_memory(build.record, device):
                where = device.type + (f" in {distributed.size} processes" if distributed.size > 1 else "")
                synthetic = ", from synthetic data" * experiment.splits.data.synthetic
                events.say(f"Building {folder.path} on {where}{synthetic}.")
                result = build.run()
            distributed.run_on_main(lambda: write_report(result))
            distributed.run_on_main(build.finish)
    return True
