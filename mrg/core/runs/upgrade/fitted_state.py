"""Upgrading what a run has fitted, one format at a time, so that it drafts as it did."""

import re
from dataclasses import replace

import torch

from mrg.core.batching.samples import Sample
from mrg.core.contracts.guard import DraftContext, Guard, Guarded
from mrg.core.contracts.study import Study
from mrg.core.contracts.wording import SHARED_BY
from mrg.core.data.identifiers import Redactor
from mrg.core.findings.topics import WORDING, topic_of
from mrg.core.generation.guarding import guarded_topics
from mrg.core.modeling.wording_index import TrainingWording, WordingIndex
from mrg.core.runs.bank import BankFolder
from mrg.core.runs.plugin_state import read_state
from mrg.core.runs.shared import SHARED
from mrg.core.runs.stored_run import StoredRun, redacted, tuned_settings
from mrg.core.runs.upgrade.record import FORMAT, STORED_FORMAT
from mrg.core.runs.upgrade.wrapped_pixels import refuse_wrapped_pixels
from mrg.core.segmenter import split_clauses
from mrg.core.text import BLANK

_REPORTS_SEARCHED = 500


class _AllShared:
    """Lets a run of format 1 borrow any wording of its similar cases."""

    complete = True

    def patients_with(self, text: str) -> int:
        return SHARED_BY

    def is_copy(self, text: str) -> bool:
        return False


class _RareBorrowing(Guard):
    """Warns where such a run has borrowed a clause that few patients share."""

    def check(self, text: str, context: DraftContext) -> Guarded:
        rare = [
            clause.strip() for clause in split_clauses(text) if 0 < context.wording.patients_with(clause) < SHARED_BY
        ]
        if any(clause in report for clause in rare for report in context.similar_reports):
            return Guarded(text, {"borrowed": "This draft takes wording that few patients share from a similar case."})
        return Guarded(text, {})


def _with_similar_cases_redacted(sample: Sample, redactor: Redactor) -> Sample:
    """Redact what comes from the bank, which has identifiers. The patient's own texts were learnt as they are."""
    return redacted(sample, [prior for prior in sample.priors if not sample.owns(prior)], redactor)


def _topics_without_names(run: StoredRun, reports: list[str]) -> tuple[str, ...]:
    """Blank the topics that name anybody, as they were mined from texts with identifiers."""
    ordinary = run.vocabulary.words()
    if not run.recipe.labelers or all(ordinary.issuperset(topic.split()) for topic in run.topics):
        return run.topics
    texts = [*reports[:_REPORTS_SEARCHED], *run.topics]
    found = Redactor([part.make() for part in run.recipe.deidentifiers], ordinary).find(texts)
    spans = (texts[number][span.start : span.end] for number, in_text in found.items() for span in in_text)
    named = {word for span in spans for word in re.findall(r"\w+", span.lower())} - ordinary
    return tuple(
        f"{BLANK} {number}" if named.intersection(re.findall(r"\w+", topic.lower())) else topic
        for number, topic in enumerate(run.topics, 1)
    )


def _from_format_1(run: StoredRun) -> StoredRun:
    for encoder in run.recipe.encoders.values():
        encoder.feature_precision = "fp32"
    run = replace(run, prepare_sample=_with_similar_cases_redacted)
    if SHARED in run.record:
        return run
    reports, banked = run.training_reports(), BankFolder(run.folder.bank).studies()
    studies = banked or [Study(str(number), str(number), report=report) for number, report in enumerate(reports)]
    borrows = (run.recipe.rerankers["mbr"].options | dict(tuned_settings(run.record)))["borrow"]
    return replace(
        run,
        topics=_topics_without_names(run, reports or [study.report for study in banked]),
        wording=TrainingWording(
            [WordingIndex.fit(studies)] if studies else [], bool(studies) and not run.recipe.init_from
        ),
        lent_wording=_AllShared(),
        further_guards=[_RareBorrowing()] if borrows else [],
    )


def _from_format_2(run: StoredRun) -> StoredRun:
    if run.record[STORED_FORMAT] == 2 and SHARED not in run.record:
        indexes = [WordingIndex.load(run.folder.wording)] if run.recipe.decoder else []
        wording = TrainingWording(indexes, not run.recipe.init_from)
        run = replace(run, wording=wording, lent_wording=wording.own())
    # These had the copy guard off wherever it would have cost scores, and mined their topics without it.
    run.recipe.guards["copies"].options["blank"] = True
    refuse_wrapped_pixels(run)
    return replace(run, topics=guarded_topics(run.topics, run.recipe, lambda: run.wording))


def _from_format_3(run: StoredRun) -> StoredRun:
    if "findings" not in run.record:
        return run
    state = read_state(run.folder.state_of("findings"), torch.device("cpu"))
    return replace(run, states={**run.states, "mbr": state | state["findings"]})


def _from_format_4(run: StoredRun) -> StoredRun:
    if not (findings := run.record.get("findings")):
        return run
    rare = [topic_of(WORDING, each) for each in findings["wording"] if run.lent_wording.patients_with(each) < SHARED_BY]
    state = dict(run.states["mbr"])
    if fitted := state.get("confidence"):
        topics = [[*weights, 0.0] for weights in fitted["findings"]]  # No classifier had a say.
        state["confidence"] = fitted | {"topics": topics, "claims": None, "unknowable": findings["unknowable"]}
    return replace(
        run, record={**run.record, "findings": findings | {"rare": rare}}, states={**run.states, "mbr": state}
    )


_STEPS = {1: _from_format_1, 2: _from_format_2, 3: _from_format_3, 4: _from_format_4}


def upgraded_run(run: StoredRun) -> StoredRun:
    """Bring a run that has just been read to the present format."""
    for stored in range(run.record.get(STORED_FORMAT, FORMAT), FORMAT):
        run = _STEPS[stored](run)
    return run
