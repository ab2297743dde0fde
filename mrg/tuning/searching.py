"""The steps of a search: check everything, draw trials and run them as jobs, and write the best recipe.

The first trial has the recipe's own values. TPE takes over from random draws after a quarter of the trials, and a space
with no more points than trials is searched whole. A failed trial counts towards the budget, and stops nothing.
"""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import optuna
from optuna.distributions import distribution_to_json
from optuna.trial import FrozenTrial, TrialState

from mrg.core import provenance
from mrg.core.building.splits import Splits
from mrg.core.errors import MrgError, suggest, together
from mrg.core.evaluation.protocol import ProtocolSpec
from mrg.core.files import write_json, write_text
from mrg.core.io.yaml import dump
from mrg.core.messages import setting
from mrg.core.recipes.catalog import locate, shipped
from mrg.core.recipes.layers import override
from mrg.core.recipes.loading import load_recipe
from mrg.core.recipes.recipe import Recipe
from mrg.core.registry.events import Events
from mrg.jobs.queue import Job, JobQueue, make_scheduler
from mrg.jobs.slurm import SlurmSettings
from mrg.tuning.space import Load, Space
from mrg.tuning.study import StudyFolder, completed
from mrg.tuning.summary import render, summarise
from mrg.tuning.trial import run_trial, scorer_for

SAMPLERS = ("tpe", "random")


@dataclass
class _Search:
    """Draws a study's trials, up to a budget that counts those of every command."""

    folder: StudyFolder
    study: optuna.Study
    space: Space
    load: Load
    budget: int
    sampler: str
    arguments: Mapping[str, Any]
    """Those of `run_trial` that all trials share."""
    events: Events

    def __post_init__(self) -> None:
        self._start, self._grid = self.space.start(self.load({})), self.space.grid(self.budget)
        self._jobs: dict[int, Job] = {}
        self._failed_before = {trial.number for trial in self.study.get_trials(states=[TrialState.FAIL])}

    def _draw(self) -> bool:
        """Begin another trial, if any is left. The first has the recipe's own values, where the space has them."""
        trials = self.study.get_trials(deepcopy=False)
        # An earlier command's failure may have been a cancelled job.
        tried = [trial.params for trial in trials if trial.number not in self._failed_before]
        untried = [point for point in self._grid or () if point not in tried]
        if sum(trial.state != TrialState.WAITING for trial in trials) >= self.budget or (self._grid and not untried):
            return False
        if untried or not trials:
            self.study.enqueue_trial(min(untried, key=lambda point: point != self._start) if untried else self._start)
        # A seed for each trial, or a resumed search would draw its first trials again.
        seed = (self.arguments["seed"] * 1_000_003 + len(trials)) % 2**32
        tpe = optuna.samplers.TPESampler(seed=seed, n_startup_trials=min(10, max(4, self.budget // 4)))
        self.study.sampler = tpe if self.sampler == "tpe" else optuna.samplers.RandomSampler(seed)
        self.study.ask(self.space.distributions)
        return True

    def _job(self, trial: FrozenTrial) -> Job | None:
        """Return a running trial's job. One that needs none, as it is faulty or a repeat, is ended here."""
        overrides, number = self.space.overrides(trial.params), trial.number
        if same := next((t for t in completed(self.study) if self.space.overrides(t.params) == overrides), None):
            running = self.folder.trial(self.study, number)
            for key, value in (same.user_attrs | {"repeats": same.number, "seconds": 0, "trained": False}).items():
                running.set_user_attr(key, value)
            self.study.tell(number, same.value)
            return None
        try:
            if len(overrides) < len(self.space.distributions):
                raise MrgError("The command that was drawing it died.")
            arguments = {**self.arguments, "number": number, "recipe": dump(self.load(overrides).as_tree())}
        except MrgError as error:
            self.events.say(f"[trial {number}] Failed: {error}")
            self.folder.fail(self.study, number, str(error))
            return None
        return Job(str(number), f"trial {number}", f"{run_trial.__module__}:{run_trial.__name__}", arguments)

    def _running(self) -> list[Job]:
        running = self.study.get_trials(states=[TrialState.RUNNING])
        for trial in running:
            if trial.number not in self._jobs and (job := self._job(trial)):
                self._jobs[trial.number] = job
        return [self._jobs[trial.number] for trial in running if trial.number in self._jobs]

    def wanted(self) -> Iterator[Job]:
        """Yield the jobs of the trials that have not ended, and then of new ones."""
        offered: list[Job] = []
        while True:
            with self.folder.lock:
                while not (new := [job for job in self._running() if job not in offered]):
                    if not self._draw():
                        return
            offered += new
            yield from new


def _named_from(out: Path, name: str, sizes: bool = False) -> str:
    """Name a recipe, or a set of sizes, as a file in the folder `out` must."""
    path, known = locate(name, sizes=sizes).resolve(), shipped(sizes)
    for recipe in known:
        if recipe.path.resolve() == path:
            return recipe.name if sum(other.name == recipe.name for other in known) == 1 else recipe.full_name
    return os.path.relpath(path, out.resolve())


def _best_recipe(name: str, overrides: Mapping[str, Any], out: Path, heading: str) -> str:
    """Write out a recipe that extends the one of this name by these overrides."""
    sizes = {"sizes": _named_from(out, overrides["sizes"], sizes=True)} if "sizes" in overrides else {}
    changes = override({}, {key: value for key, value in overrides.items() if key != "sizes"})
    return f"# {heading}\n" + dump({"extends": _named_from(out, name)} | sizes | changes)


def _setup(recipe: Recipe, space: Space, fingerprint: str, scoring: Mapping[str, Any], seed: int) -> dict[str, Any]:
    """Return all on which commands must agree to share a study, as it reads back from JSON."""
    searched = {key: distribution_to_json(distribution) for key, distribution in space.distributions.items()}
    setup = {"recipe": recipe.fingerprint(), "space": searched, "data": fingerprint, "score": scoring, "seed": seed}
    plain: dict[str, Any] = json.loads(json.dumps(setup))
    return plain


def run_search(
    name: str,
    data: Path,
    out: Path,
    space: object,
    events: Events,
    *,
    overrides: Mapping[str, Any],
    trials: int,
    score: str | None,
    protocol: ProtocolSpec | None,
    metrics: Sequence[str | Mapping[str, Any]],
    sampler: str,
    seed: int,
    jobs: int,
    slurm: SlurmSettings | None,
    device: str,
    overwrite: bool,
    debug: bool = False,
) -> dict[str, Any]:
    """Search until the study in `out` has so many trials, and return the content of `tuning.json`."""
    if sampler not in SAMPLERS:
        raise MrgError(setting("sampler") + f" cannot be '{sampler}'. {suggest(sampler, SAMPLERS)}")
    (folder := StudyFolder(out)).check_free()

    def load(point: Mapping[str, Any]) -> Recipe:
        return load_recipe(name, {**overrides, **point})

    with events.task("Checking the search space", 1):
        recipe, checked = load({}), Space.read(space, load)
    if not recipe.decoder:
        raise MrgError(f"The recipe {name} writes no reports, and a search chooses by their scores.")
    if twice := sorted(overrides.keys() & checked.distributions.keys()):
        raise MrgError(f"'{twice[0]}' is both set and searched. Keep one.")
    scheduler = make_scheduler(slurm, device, jobs, events)
    splits = Splits(recipe, data, events, test=False)
    scoring = {"protocol": protocol or recipe.protocol, "metrics": list(metrics) or recipe.as_tree()["metrics"]}
    scorer = scorer_for(recipe, data, scoring | {"score": score})
    scoring["score"] = scorer.key
    study = folder.claim(_setup(recipe, checked, splits.fingerprint, scoring, seed), overwrite)

    def check_best() -> None:
        if folder.best.exists() and folder.best.read_text("utf-8") != study.user_attrs.get("best") and not overwrite:
            raise MrgError(
                f"{folder.best} has been edited. Move it, or replace it with " + setting("overwrite", True) + "."
            )

    with folder.lock:
        check_best()
    arguments = {"out": str(out.absolute()), "data": str(data.absolute()), "seed": seed, "scoring": scoring}
    arguments["original"] = dump(recipe.as_tree())
    search = _Search(folder, study, checked, load, trials, sampler, arguments, events)
    for job, error in JobQueue(folder.jobs, scheduler, events, debug).run(search.wanted):
        folder.fail(study, int(job.key), error or "Its job ended without a score.")
        if (trial := study.trials[int(job.key)]).state == TrialState.COMPLETE:
            best = completed(study)[0].user_attrs["score"]
            events.say(
                f"[{job.label}] Validation {scorer.key} {trial.user_attrs['score']:.3f}. The best is {best:.3f}."
            )

    with folder.lock:
        summary: dict[str, Any] = summarise(study, checked) | {
            "recipe": name,
            "score": scorer.key,
            "higher_is_better": scorer.higher_is_better,
            "split": "val",
            "studies": min(len(splits.val), recipe.val_studies),
            "cohort": splits.data.cohort or None,
            "synthetic": splits.data.synthetic,
            "provenance": {
                "command": provenance.command(),
                "recipe": recipe.as_tree(),
                "seed": seed,
                "data": {"fingerprint": splits.fingerprint},
                "protocol": scorer.identity["protocol"],
                "software": provenance.software([*scorer.plugins, *(p.plugin for p in recipe.parts if p.plugin)]),
            },
        }
        write_json(folder.summary, summary)
        write_text(folder.page, render(summary))
        if not (best := summary["best"]):
            errors = [f"trial {trial['number']}: {trial['error']}" for trial in summary["trials"]]
            raise together("Every trial failed", errors)
        check_best()
        heading = f"The best of {len(summary['trials'])} trials by {scorer.key} on validation."
        write_text(folder.best, text := _best_recipe(name, {**overrides, **best["overrides"]}, out, heading))
        study.set_user_attr("best", text)
    return summary
