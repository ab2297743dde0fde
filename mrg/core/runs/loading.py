"""Opening a finished run from its folder, and any base model that it refers to: no training data, and no code."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError

from mrg.core.contracts.components import Setup
from mrg.core.contracts.retriever import FittedRetriever
from mrg.core.data.identifiers import Redactor
from mrg.core.device import check_precision
from mrg.core.errors import MrgError
from mrg.core.io.tensors import load_weights
from mrg.core.modeling.model import make_ensemble
from mrg.core.modeling.tokenizer import FittedTokenizer
from mrg.core.recipes.recipe import Recipe
from mrg.core.recipes.settings import SearchSettings
from mrg.core.runs.bank import BankFolder
from mrg.core.runs.checksums import verify_checksums
from mrg.core.runs.download import locate_run
from mrg.core.runs.draft_checks import mines_topics
from mrg.core.runs.findings_file import voters_reports, with_findings
from mrg.core.runs.fitted import read_state, with_reranker
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.guard_files import load_guard
from mrg.core.runs.predictor import Predictor, make_generator
from mrg.core.runs.saved_recipe import saved_recipe
from mrg.core.runs.shared import SHARED
from mrg.core.runs.wrapped_pixels import refuse_wrapped_pixels
from mrg.core.text import BLANK

_BATCH, _REPORTS_SEARCHED, _LONG_REPORT = 32, 500, 2000


def _topics(
    folder: RunFolder, record: Mapping[str, Any], recipe: Recipe, vocabulary: FittedTokenizer
) -> tuple[str, ...]:
    """Return the run's topics. Those of format 1 were mined from raw texts, so one that names anybody is blanked."""
    topics, ordinary = tuple(record["topics"]), vocabulary.words()
    doubtful = [topic for topic in topics if not ordinary.issuperset(topic.split())]
    if record["format"] > 1 or SHARED in record or not doubtful or not recipe.labelers:
        return topics
    if folder.reports.exists():
        reports = json.loads(folder.reports.read_bytes())
    else:
        reports = [study.report for study in BankFolder(folder.bank).studies()]
    texts = [*reports[:_REPORTS_SEARCHED], *topics]
    found = Redactor([part.make() for part in recipe.deidentifiers], ordinary).find(texts)
    spans = (texts[n][each.start : each.end] for n, own in found.items() for each in own)
    named = {word for span in spans for word in re.findall(r"\w+", span.lower())} - ordinary
    return tuple(
        f"{BLANK} {number}" if named.intersection(re.findall(r"\w+", topic.lower())) else topic
        for number, topic in enumerate(topics, 1)
    )


def load_predictor(
    folder: RunFolder, record: Mapping[str, Any], device: torch.device, min_confidence: float = 0.0
) -> Predictor:
    """Open the run whose `run.json` is `record`. It stores no features, so drafting leaves no trace on disk."""
    verify_checksums(folder, record)
    recipe, bank = saved_recipe(folder), BankFolder(folder.bank)
    if device.type == "cuda":
        check_precision(recipe.precision, device, f"Use --device cpu, or set precision to fp32 in {folder.recipe}.")
    retriever = recipe.retriever.make() if recipe.retriever else None
    try:
        vocabulary, priors = FittedTokenizer.load(folder.vocabulary), retriever.k if retriever else 0
        guard, topics = load_guard(folder, record, recipe), _topics(folder, record, recipe, vocabulary)
        if record["format"] < 3:
            # These had the guard off wherever it would have cost scores, and mined their topics without it.
            recipe.search = recipe.search.model_copy(update={"copy_guard": True})
            topics = guard.topics(topics) if mines_topics(recipe) else topics
        setup = Setup(vocabulary, topics=topics, priors=priors, pretrained=False)
        saved = {name: folder.components / name for name in recipe.components}
        members = make_ensemble(recipe, setup, saved, half_features=record["format"] > 1)
        for number, member in enumerate(members):
            load_weights(member, folder.of_member(folder.weights, number))
        reports = json.loads(folder.reports.read_bytes()) if recipe.search.consensus and SHARED not in record else ()
        tuned = trials[0]["search"] if (trials := record.get("tuning")) else {}
        search = SearchSettings.model_validate(recipe.search.model_dump() | tuned)
        blanked = () if "indication" in record.get("inputs", ["indication"]) else ("indication",)
        generator = make_generator(members, device, search, record["max_tokens"], reports, blanked, banked=bank.pixels)
        refuse_wrapped_pixels(folder, record, recipe, generator.collator.providers)
        generator = with_reranker(generator, folder.reranker)
        if record["format"] > 1 and recipe.decoder and SHARED not in record:
            generator = replace(generator, wording=guard.indexes[0])
        if isinstance(retriever, FittedRetriever):
            retriever.load_state(read_state(folder.retriever, device))
        finder = recipe.wiring.finder
        maxima = retriever is not None and retriever.embeds_maxima
        similar = bank.read(generator.collator.providers[finder], device, maxima) if finder else None
        if "findings" in record:
            generator = with_findings(generator, folder.findings, voters_reports(retriever, similar))
        synthetic = record["data"]["synthetic"]
        return Predictor(folder, generator, guard, retriever, similar, synthetic, record["format"] > 1, min_confidence)
    except torch.OutOfMemoryError as error:
        raise MrgError(f"The run {folder.path} does not fit in the GPU's memory. Use --device cpu.") from error
    except (OSError, SafetensorError, RuntimeError, ValueError, KeyError, TypeError) as error:
        raise MrgError(f"The run {folder.path} is incomplete or damaged: {error}") from error


def load_interpreter(run: Path) -> tuple[tuple[str, ...], Callable[[Sequence[str]], NDArray[np.float64]]]:
    """Return a run's topics, and a function that gives the probability that reports state them, [reports, topics]."""
    folder = RunFolder(locate_run(run.expanduser()))
    generator = load_predictor(folder, folder.finished_record(), torch.device("cpu")).generator
    topics = tuple(generator.model.topics)
    if not generator.model.recipe.interpreter:
        raise MrgError(f"The run {run} has no interpreter. Give a run whose recipe trains one.")

    def read(reports: Sequence[str]) -> NDArray[np.float64]:
        batches = []
        for begin in range(0, len(reports), _BATCH):
            batch = reports[begin : begin + _BATCH]
            # One long report would pad all the others to its length.
            alone = max(map(len, batch)) > _LONG_REPORT
            batches += [generator.interpret([each]) for each in batch] if alone else [generator.interpret(batch)]
        return torch.cat([torch.empty(0, len(topics)), *batches]).double().numpy()

    return topics, read
