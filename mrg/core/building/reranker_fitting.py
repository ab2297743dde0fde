"""Fitting a trained model's rerankers, tuning them with the search, and saving their states."""

import random
from collections import abc
from contextlib import closing
from functools import partial
from typing import Any

from mrg.core.building.assembled_model import AssembledModel
from mrg.core.building.experiment import Experiment
from mrg.core.contracts.reranker import NBest, Reference, Reranker
from mrg.core.distributed import DistributedContext
from mrg.core.evaluation.topics import is_present
from mrg.core.findings.topics import split_topic
from mrg.core.generation.generator import Generator
from mrg.core.generation.reranking import contradictions_in, make_reranker, reranker_context, without_repeats
from mrg.core.modeling.retrieval import RetrievalIndex
from mrg.core.registry.events import Events
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.plugin_state import fit_once, read_state, save_state
from mrg.core.training.tuning import tune

_BLOCK = 64


def fit_rerankers(
    assembled: AssembledModel,
    experiment: Experiment,
    folder: RunFolder,
    seed: int,
    events: Events,
    distributed: DistributedContext,
) -> dict[str, Any]:
    """Fit each reranker on the drafts of those before it, then tune. Return what `run.json` says of that."""
    data, ensemble, bank, retriever = assembled.data, experiment.ensemble, experiment.bank, assembled.retriever
    recipe, rerankers = data.recipe, dict[str, Reranker]()
    context = reranker_context(ensemble, data.findings, data.wording.own(), data.utility, retriever, bank)

    def examples() -> abc.Generator[tuple[NBest, Reference], None, None]:
        """Draft the training studies in a random order, and only as far as they are asked for."""
        generator = Generator(ensemble, recipe.search, list(rerankers.values()), all_beams=True)
        index, order = (
            RetrievalIndex(data.history, bank),
            random.Random(seed).sample(range(len(data.train)), len(data.train)),
        )
        with events.task("Drafting for the reranker", len(order)) as advance:
            for rows in (order[begin : begin + _BLOCK] for begin in range(0, len(order), _BLOCK)):
                samples = index.with_priors(retriever, [data.train[row] for row in rows], recipe.neighbours)
                drafts = (draft for batch in generator.generate(samples) for draft in batch)
                for row, draft in zip(rows, drafts, strict=True):
                    topics = dict(zip(data.topics, is_present(data.labels[row]).tolist(), strict=True))
                    advance(1)
                    yield draft.n_best, Reference(report=draft.sample.study.report, topics=topics)

    for name, part in recipe.rerankers.items():
        with closing(examples()) as train, events.task(f"Fitting the reranker '{name}'", 1):
            fit_once(make_reranker(part, context), lambda: train, part.where, folder.state_of(name), seed, distributed)
        rerankers[name] = make_reranker(part, context, read_state(folder.state_of(name), ensemble.device))

    contradicts = partial(contradictions_in, extractor=data.findings, boundary=data.boundary)
    tidied = partial(without_repeats, extractor=data.findings, boundary=data.boundary)
    generator = Generator(ensemble, recipe.search, list(rerankers.values()), contradicts, tidied)
    trials, calibration = tune(generator, experiment.val.samples, data.utility, data.findings, events, distributed)
    at_chance = None
    if calibration and (rater := generator.rater):
        path = next(folder.state_of(name) for name, reranker in rerankers.items() if reranker is rater)
        state = read_state(path, ensemble.device) | calibration
        distributed.run_on_main(lambda: save_state(state, path))
        rater.load_state(state)
        at_chance = list(rater.at_chance)
        if names := [topic for topic in at_chance if split_topic(topic)[1] is None]:
            events.say(f"No better than chance on validation: {', '.join(names)}.")
    return {"tuning": trials, "findings": data.findings.as_record() | {"unknowable": at_chance}}
