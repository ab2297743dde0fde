"""`mrg build`: check, assemble, train, save and test."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from importlib.metadata import version
from pathlib import Path
from typing import Any, cast

import numpy as np
import torch

from mrg.core.contracts.components import Corpus, TextDecoder
from mrg.core.data.samples import Sample
from mrg.core.device import check_precision, memory_advice
from mrg.core.distributed import SINGLE_PROCESS, DistributedContext
from mrg.core.errors import MrgError
from mrg.core.evaluation.topics import is_present, topic_aucs
from mrg.core.files import write_json, write_jsonl, write_text
from mrg.core.generation.generator import draft
from mrg.core.io.tensors import save_weights
from mrg.core.io.yaml import dump
from mrg.core.modeling.retrieval import RetrievalIndex, embed
from mrg.core.recipes.recipe import Recipe
from mrg.core.registry.events import Events
from mrg.core.runs.bank import write_bank
from mrg.core.runs.cost import peak_memory
from mrg.core.runs.draft_checks import CheckedDraft, DraftChecker
from mrg.core.runs.experiment import Experiment
from mrg.core.runs.folder import FORMAT, RunFolder
from mrg.core.runs.log import Log
from mrg.core.runs.ood import OodDetector
from mrg.core.runs.resuming import check_same_run
from mrg.core.training.trainer import Trainer
from mrg.core.training.tuning import tune_search
from mrg.explain.report import write_report

_ADVICE = (
    "Set stages.NAME.micro_batch_size (to 4, say) or lower search.batch_size, and continue with --resume. "
    "Freezing the image encoder or setting precision to bf16 saves more, in a new run."
)


class _Build:
    def __init__(
        self,
        plan: Experiment,
        folder: RunFolder,
        seed: int,
        device: torch.device,
        events: Events,
        team: DistributedContext,
    ) -> None:
        self.team = team
        self.plan, self.folder, self.seed, self.device, self.events = plan, folder, seed, device, events
        self.model, self.recipe = plan.model, plan.recipe
        parameters = [parameter for member in self.model.members for parameter in member.parameters()]
        self.timings: dict[str, float] = {}
        self.record: dict[str, Any] = {
            "format": FORMAT,
            "finished": False,
            "versions": {name: version(name) for name in ("mrg-toolkit", "torch")},
            "plugins": {plugin.full_name: plugin.version for plugin in plan.plugins},
            "seed": seed,
            "device": device.type,
            "processes": team.size,
            "data": plan.data_record(),
            "topics": plan.topics.names,
            "max_tokens": self.model.max_tokens,
            "inputs": plan.inputs(),
            "parameters": {
                "total": sum(p.numel() for p in parameters),
                "trainable": sum(p.numel() for p in parameters if p.requires_grad),
            },
            "timings": self.timings,
        }
        self.metrics: dict[str, Any] | None = None
        self.drafted: list[tuple[Sample, CheckedDraft]] = []
        self.scorer = plan.scorer()
        self.corpus = Corpus([sample.study.report for sample in plan.train], lambda: cast(str, self.scorer.constant))

    @contextmanager
    def timed(self, name: str) -> Iterator[None]:
        began = time.monotonic()
        yield
        self.timings[name] = round(time.monotonic() - began, 1)

    def claim(self, resume: bool, overwrite: bool) -> bool:
        """Make the folder this build's. Returns whether there is anything left to do."""
        # Another build may have finished here while this one was checking.
        self.folder.check_free(may_hold_a_run=resume or overwrite)
        if overwrite:
            self.folder.clear()
        if self.folder.record.exists():
            check_same_run(self.folder, self.recipe, self.record)
            if self.folder.read_record()["finished"]:
                return False
        self._begin()
        return True

    def _begin(self) -> None:
        write_json(self.folder.record, self.record)
        write_text(self.folder.recipe, dump(self.recipe.as_tree()))
        self.plan.vocabulary.save(self.folder.vocabulary)
        rows = (
            {"study_id": study.id, "patient_id": study.patient, "split": study.split, "scored": study.scored}
            for study in self.plan.data.studies
        )
        write_jsonl(self.folder.splits, rows)

    def encode_and_retrieve(self) -> None:
        plan, model, finder = self.plan, self.model, self.recipe.wiring.finder
        model.connect(self.device, disk=True)
        copies = range(1, 1 + max((stage.augment for stage in self.recipe.stages.values()), default=0))
        for name, part in self.recipe.encoders.items():
            if name == finder or {"images", "prior.images"} & set(part.reads):
                samples = plan.samples + [
                    sample.augmented(n) for n in copies if "images" in part.reads for sample in plan.train
                ]
                images = dict.fromkeys(image for sample in samples for image in sample.images if image)
                model.sources[name].fill(name, self.team.shard(list(images)), self.events)
        self.team.wait()
        if plan.retriever is None:
            return
        library = RetrievalIndex(plan.samples, [], None, None)
        if finder:
            embeddings = embed(model.sources[finder], plan.train)
            topics = torch.from_numpy(is_present(plan.topics.label([sample.study for sample in plan.train])))
            self.team.run_on_main(
                lambda: write_bank(self.folder.bank, plan.train, embeddings, topics, model, self.events)
            )
            library = RetrievalIndex(
                plan.samples, plan.train, model.sources[finder], embeddings.to(self.device), topics
            )
        library.give_priors(plan.retriever, plan.train)
        library.give_priors(plan.retriever, [*plan.val, *plan.test], self.recipe.search.neighbours)
        if not any(sample.priors for sample in plan.train):
            self.events.warn(
                "No training study has a prior. A patient's history needs the columns patient_id and time."
            )

    def train(self) -> None:
        plan, model, folder = self.plan, self.model, self.folder
        if isinstance(model.parts["decoder"], TextDecoder):
            model.parts["decoder"].fit(self.corpus)
        train, val = plan.examples(plan.train), plan.examples(plan.val)
        records = []
        for number, member in enumerate(model.members):
            checkpoint = folder.of_member(folder.checkpoint, number)
            records.append(
                Trainer(member, train, val, plan.metrics, self.seed, self.events, checkpoint, self.team, number).run()
            )
        self.record["stages"], self.record["other_members"] = records[0], records[1:]
        self.record["tuning"] = tune_search(model, val, self.events, self.team)
        self.team.run_on_main(self._save)

    def _save(self) -> None:
        for number, member in enumerate(self.model.members):
            save_weights(member, self.folder.of_member(self.folder.weights, number))
        if self.recipe.search.consensus:
            write_json(self.folder.reports, self.model.judge.reports)
        for name, component in self.model.parts.items():
            component.save(self.folder.components / name)
        if familiarity := OodDetector.fit(self.model, self.plan.train):
            familiarity.save(self.folder.familiarity)

    def _draft(self, samples: Sequence[Sample]) -> Iterator[CheckedDraft]:
        warner = DraftChecker(self.model, OodDetector.load(self.folder.familiarity), self.folder.components)
        with self.events.task("Drafting the test split", len(samples)) as advance:
            yield from warner.warned(samples, draft(self.model, samples, self.plan.data.synthetic, advance))

    def test(self) -> None:
        plan, synthetic = self.plan, self.plan.data.synthetic
        if not plan.test:
            self.events.warn("The data has no test study, so the run has no scores.")
            return
        warned = self.team.map(self._draft, plan.test)
        if not self.team.is_main:
            return
        drafts = [each.draft for each in warned]
        write_jsonl(self.folder.predictions, (each.as_json() for each in drafts))
        studies = [sample.study for sample in plan.test]
        metrics = self.scorer.evaluate([each.report for each in drafts])
        metrics |= {"truncated": sum(each.truncated for each in drafts), "synthetic": synthetic}
        if drafts[0].checklist:
            scores = np.array([list(each.checklist.values()) for each in drafts])
            patients = [study.patient for study in studies]
            metrics["classifier"] = {"auc": topic_aucs(plan.topics.names, scores, plan.topics.label(studies), patients)}
        write_json(self.folder.metrics, metrics)
        self.events.send.evaluation_end(metrics=metrics)
        self.metrics, self.drafted = metrics, list(zip(plan.test, warned, strict=True))

    def finish(self, hide_similar: bool) -> None:
        try:
            write_report(self.folder, self.model, self.record, self.metrics, self.drafted, hide_similar)
        except Exception as error:  # A plugin's fault in showing must not cost the training.
            self.events.warn(f"The studies of {self.folder.report} cannot be explained, and are left out: {error}")
            write_report(self.folder, self.model, self.record, self.metrics, [], hide_similar)
        write_json(self.folder.record, self.record | {"finished": True})
        for number in range(self.recipe.ensemble):
            self.folder.of_member(self.folder.checkpoint, number).unlink(missing_ok=True)


def build_run(
    recipe: Recipe,
    data: Path,
    folder: RunFolder,
    events: Events,
    *,
    seed: int,
    device: torch.device,
    resume: bool,
    overwrite: bool,
    hide_similar: bool = False,
    team: DistributedContext = SINGLE_PROCESS,
) -> None:
    check_precision(recipe.precision, device)
    if recipe.init_from and Path(recipe.init_from).resolve() == folder.path.resolve():
        raise MrgError("init_from: a run cannot begin from itself. Choose another --out.")
    began = time.monotonic()
    vocabulary = folder.vocabulary if resume and folder.vocabulary.exists() else None
    log = Log()
    with events.heard_by(log):
        plan = Experiment(recipe, data, seed, events, pretrained=True, vocabulary=vocabulary, team=team)
    build = _Build(plan, folder, seed, device, events, team)
    build.timings["check"] = round(time.monotonic() - began, 1)
    with folder.locked() if team.is_main else nullcontext(), memory_advice(_ADVICE):
        if not team.run_on_main(lambda: build.claim(resume, overwrite)):
            events.say(f"{folder.path} is already finished.")
            if hide_similar:
                events.warn(f"{folder.report} is left as it was written, and may show similar cases.")
            return
        if not all(team.gather(folder.record.exists())):
            raise MrgError(f"{folder.path} must be on a disk that all the machines share.")
        if team.is_main:
            log.write_to(folder.log)
        with events.building(folder.path, recipe.as_tree(), seed, resumed=folder.checkpoint.exists()):
            with events.heard_by(log), peak_memory(build.record, device):
                where = device.type + (f" in {team.size} processes" if team.size > 1 else "")
                events.say(f"Building {folder.path} on {where}{', from synthetic data' * plan.data.synthetic}.")
                for name, step in (("encode", build.encode_and_retrieve), ("train", build.train), ("test", build.test)):
                    with build.timed(name):
                        step()
            team.run_on_main(lambda: build.finish(hide_similar))
