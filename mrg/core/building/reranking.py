"""Drafting the training studies for a reranker to learn from."""

import random
from collections import abc

from mrg.core.building.experiment import Experiment
from mrg.core.contracts.reranker import NBest, Reference
from mrg.core.evaluation.topics import is_present
from mrg.core.generation.generator import Generator
from mrg.core.modeling.retrieval import Bank, RetrievalIndex
from mrg.core.registry.events import Events

_BLOCK = 64


def reranker_examples(
    experiment: Experiment, generator: Generator, bank: Bank | None, events: Events
) -> abc.Generator[tuple[NBest, Reference], None, None]:
    """Draft the training studies in a random order, and only as far as they are asked for."""
    train, index = experiment.train, RetrievalIndex(experiment.splits.samples, bank)
    order = random.Random(experiment.seed).sample(range(len(train)), len(train))
    with events.task("Drafting for the reranker", len(order)) as advance:
        for begin in range(0, len(order), _BLOCK):
            rows = order[begin : begin + _BLOCK]
            samples = index.with_priors(experiment.retriever, [train[row] for row in rows], generator.search.neighbours)
            for row, n_best in zip(rows, generator.n_best(samples), strict=True):
                topics = dict(zip(experiment.topics, is_present(experiment.labels[row]).tolist(), strict=True))
                advance(1)
                yield n_best, Reference(report=train[row].study.report, topics=topics)
