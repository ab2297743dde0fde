"""`mrg build`: check, assemble, train, save and test."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any, cast

import numpy as np
import torch

from mrg.core.contracts.components import Corpus, TextDecoder
from mrg.core.errors import MrgError
from mrg.core.evaluation.cost import peak_memory
from mrg.core.evaluation.topics import topic_aucs
from mrg.core.files import write_json, write_jsonl, write_text
from mrg.core.model.drafting import draft
from mrg.core.model.retrieval import Library, embed
from mrg.core.recipes.recipe import Recipe
from mrg.core.recipes.syntax import dump
from mrg.core.registry.events import Events
from mrg.core.runs.bank import write_bank
from mrg.core.runs.folder import FORMAT, RunFolder
from mrg.core.runs.log import Log
from mrg.core.runs.opening import saved_recipe
from mrg.core.runs.plan import Plan
from mrg.core.runs.weights import save_weights
from mrg.core.training.trainer import Trainer


class _Build:
    def __init__(self, plan: Plan, folder: RunFolder, seed: int, device: torch.device, events: Events) -> None:
        self.plan, self.folder, self.seed, self.device, self.events = plan, folder, seed, device, events
        self.model, self.recipe = plan.model, plan.recipe
        self.timings: dict[str, float] = {}
        self.record: dict[str, Any] = {
            "format": FORMAT,
            "finished": False,
            "versions": {name: version(name) for name in ("mrg-toolkit", "torch")},
            "plugins": {part.plugin.full_name: part.plugin.version for part in self.recipe.parts if part.plugin},
            "seed": seed,
            "device": device.type,
            "data": plan.data_record(),
            "topics": plan.topics.names,
            "max_tokens": self.model.max_tokens,
            "inputs": plan.inputs(),
            "parameters": {
                "total": sum(p.numel() for p in self.model.parameters()),
                "trainable": sum(p.numel() for p in self.model.parameters() if p.requires_grad),
            },
            "timings": self.timings,
        }
        self.scorer = plan.scorer()
        self.corpus = Corpus([case.study.report for case in plan.train], lambda: cast(str, self.scorer.constant))

    @contextmanager
    def timed(self, name: str) -> Iterator[None]:
        began = time.monotonic()
        yield
        self.timings[name] = round(time.monotonic() - began, 1)

    def check_same_run(self) -> bool:
        """Refuse to resume another build's folder. Returns whether it is finished."""
        saved = self.folder.read_record()
        differences = {
            "another seed": saved["seed"] != self.seed,
            "other data": saved["data"]["fingerprint"] != self.record["data"]["fingerprint"],
            "another recipe": self.folder.recipe.exists()
            and saved_recipe(self.folder).as_tree() != self.recipe.as_tree(),
        }
        if other := [name for name, differs in differences.items() if differs]:
            raise MrgError(
                f"{self.folder.path} was begun with {' and '.join(other)}. Resume it with the same command, "
                "or choose another --out."
            )
        return bool(saved["finished"])

    def begin(self) -> None:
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
        for name, part in self.recipe.encoders.items():
            if name == finder or {"images", "prior.images"} & set(part.reads):
                pictures = (picture for case in plan.cases for picture in case.pictures if picture)
                model.sources[name].fill(name, pictures, self.events)
        if plan.retriever is None:
            return
        library = Library(plan.cases, [], None, None)
        if finder:
            embeddings = embed(model.sources[finder], plan.train)
            write_bank(self.folder.bank, plan.train, embeddings, model, self.events)
            library = Library(plan.cases, plan.train, model.sources[finder], embeddings.to(self.device))
        library.give_priors(plan.retriever, [*plan.train, *plan.val, *plan.test])
        if not any(case.priors for case in plan.train):
            self.events.warn(
                "No training study has a prior. A patient's history needs the columns patient_id and time."
            )

    def train(self) -> None:
        plan, model, folder = self.plan, self.model, self.folder
        if isinstance(model.parts["decoder"], TextDecoder):
            model.parts["decoder"].fit(self.corpus)
        train, val = plan.examples(plan.train), plan.examples(plan.val)
        self.record["stages"] = Trainer(
            model, train, val, plan.metrics, self.seed, self.events, folder.checkpoint
        ).run()
        save_weights(model, folder.weights)
        for name, component in model.parts.items():
            component.save(folder.components / name)

    def test(self) -> None:
        plan, synthetic = self.plan, self.plan.data.synthetic
        if not plan.test:
            self.events.warn("The data has no test study, so the run has no scores.")
            return
        drafts = []
        with self.events.task("Drafting the test split", len(plan.test)) as advance:
            for each in draft(self.model, plan.test, synthetic):
                drafts.append(each)
                advance(1)
        write_jsonl(self.folder.predictions, (each.as_json() for each in drafts))
        studies = [case.study for case in plan.test]
        metrics = self.scorer.evaluate([each.report for each in drafts])
        metrics |= {"truncated": sum(each.truncated for each in drafts), "synthetic": synthetic}
        if drafts[0].checklist:
            scores = np.array([list(each.checklist.values()) for each in drafts])
            patients = [study.patient for study in studies]
            metrics["classifier"] = {"auc": topic_aucs(plan.topics.names, scores, plan.topics.label(studies), patients)}
        write_json(self.folder.metrics, metrics)
        self.events.send.evaluation_end(metrics=metrics)

    def finish(self) -> None:
        write_json(self.folder.record, self.record | {"finished": True})
        self.folder.checkpoint.unlink(missing_ok=True)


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
) -> None:
    began = time.monotonic()
    vocabulary = folder.vocabulary if resume and folder.vocabulary.exists() else None
    log = Log()
    with events.heard_by(log):
        plan = Plan(recipe, data, seed, events, pretrained=True, vocabulary=vocabulary)
    build = _Build(plan, folder, seed, device, events)
    build.timings["check"] = round(time.monotonic() - began, 1)
    with folder.locked():
        # Another build may have finished here while this one was checking.
        folder.check_free(may_hold_a_run=resume or overwrite)
        if overwrite:
            folder.clear()
        if folder.record.exists() and build.check_same_run():
            events.say(f"{folder.path} is already finished.")
            return
        build.begin()
        log.write_to(folder.log)
        with events.heard_by(log), peak_memory(build.record, device):
            events.say(f"Building {folder.path} on {device.type}{', from synthetic data' * plan.data.synthetic}.")
            for name, step in (("encode", build.encode_and_retrieve), ("train", build.train), ("test", build.test)):
                with build.timed(name):
                    step()
        build.finish()
