"""Drafts whose findings the lexicon reads, with the probabilities that a test chooses."""

from dataclasses import asdict
from functools import cache

from mrg.core.findings.reading import fitted_extractor
from mrg.core.prediction.draft import Draft
from mrg.explain.error_cases import Case
from mrg.sdk import RatedFinding

lexicon = cache(fitted_extractor)


def read(text):
    return lexicon().extract([text])[0]


def drafted(report, levels=None, at_chance=(), study_id="s", **fields):
    findings = [
        RatedFinding(**asdict(each), probability=(levels or {}).get(each.name), at_chance=each.name in at_chance)
        for each in read(report)
    ]
    return Draft(study_id=study_id, report=report, priors=[], findings=findings, **fields)


def case(report, reference, levels=None, **fields):
    return Case(drafted(report, levels, **fields), reference, read(reference))
