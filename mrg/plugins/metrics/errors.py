"""The errors that matter to a reader: findings missed or invented, wrong details, and invented comparisons."""

import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mrg.plugins.metrics.clinical import fit_for_scoring
from mrg.plugins.metrics.tally import FOUND, Tally, f1
from mrg.sdk import (
    ERRORS,
    Finding,
    Labeler,
    Metric,
    Resampler,
    Scale,
    Statistics,
    Study,
    compare_findings,
    coverage_of,
    extractor_name,
    make_extractor,
    read_findings,
)

_VERSION = "2"
"""Of the rules by which findings are compared and counted."""

_FALSE_COMPARISON = "false-comparison"
_KINDS = (*ERRORS, _FALSE_COMPARISON, "total")
_DETAILS = (*ERRORS[2:], _FALSE_COMPARISON)
_MOST_ERRORS = 1000.0
"""Counts have no upper bound, but JSON has no infinity."""
_MOST_UNREAD = 0.5
"""The share of the references, or of their text, beyond which counting the rest would mislead."""
_CACHED_TEXTS, _SAMPLE = 200_000, 1000


class _Reading(NamedTuple):
    stated: tuple[Finding, ...]
    compares: bool
    """Whether the text compares with a prior."""
    silent: bool
    """Whether it gave no finding, not even an absent one."""
    unreadable: bool
    """Whether it is silent although it may state findings."""


class _Doubts(NamedTuple):
    """How far an extractor's reading of some references can be trusted."""

    blind: str | None
    """Why nothing can be counted."""
    warnings: list[str]


class Errors(Metric):
    """Errors per study: findings missed or invented, with the wrong side, size or change, and false comparisons.

    Also the F1 of findings, by name. A comparison with a prior is false if the draft makes one and the reference none.

    labeler: an extractor's or a labeler's name, or a mapping of `use` and its options. By default, the recipe's.
    uncertain: whether an uncertain finding counts as positive or as negative.
    name: begins the scores' names, to tell two uses apart. Under the default, the F1s begin with `findings`.
    """

    raw = True

    def __init__(
        self,
        *,
        labeler: str | dict[str, Any] | None = None,
        uncertain: Literal["positive", "negative"] = "positive",
        name: str = "errors",
    ) -> None:
        self._extractor = make_extractor(labeler)
        self._extractor_name, self._name = extractor_name(labeler), name
        self._states = ("present", "uncertain") if uncertain == "positive" else ("present",)
        self._f1_keys = [f"{'findings' if name == 'errors' else name}/{mean}-f1" for mean in ("micro", "macro")]
        counts = {f"{name}/{kind}": Scale(0.0, _MOST_ERRORS, higher_is_better=False) for kind in _KINDS}
        self.scores = dict.fromkeys(self._f1_keys, Scale()) | counts
        self._unseen = _DETAILS if isinstance(self._extractor, Labeler) else ()
        self._known: dict[str, _Reading] = {}
        self._doubted: dict[tuple[str, ...], _Doubts] = {}

    @property
    def rules_versions(self) -> Mapping[str, str]:
        version = self._extractor.rules_version
        return {"errors": _VERSION} | ({self._extractor_name: version} if version else {})

    def fit(self, train: Sequence[Study]) -> None:
        fit_for_scoring(self._extractor, train, self._name)
        self._known, self._doubted = {}, {}

    def _read(self, texts: Sequence[str]) -> list[_Reading]:
        """Read each distinct text once. Readings are kept for the controls and for other systems, up to a limit."""
        if len(self._known) > _CACHED_TEXTS:
            self._known = {text: self._known[text] for text in texts if text in self._known}
        new, shared = [text for text in dict.fromkeys(texts) if text not in self._known], dict[Finding, Finding]()
        for text, findings in zip(new, read_findings(self._extractor, new), strict=True):
            # Without their spans, most findings are equal to others, and one object serves them all.
            bare = (replace(finding, span=None) for finding in findings if finding.state in self._states)
            self._known[text] = _Reading(
                stated=tuple(shared.setdefault(finding, finding) for finding in bare),
                compares=any(finding.change for finding in findings),
                silent=not findings,
                unreadable=not findings and bool(self._extractor.unread(text)),
            )
        return [self._known[text] for text in texts]

    def statistics(self, reports: Sequence[str], references: Sequence[str]) -> Statistics:
        """Return for each study whether it counts, whether its comparison is false, and its findings' outcomes."""
        readings, shared = self._read([*reports, *references]), dict[tuple[str, str], tuple[str, str]]()
        rows = np.empty((len(reports), 3), dtype=object)
        for row, draft, reference in zip(rows, readings, readings[len(reports) :], strict=False):
            counts = not reference.unreadable
            row[0], row[1] = counts, counts and draft.compares and not reference.compares
            row[2] = tuple(shared.setdefault(pair, pair) for pair in _outcomes(draft, reference)) if counts else ()
        return rows

    def resampler(self, statistics: Statistics) -> Resampler:
        tally, flags = Tally(statistics[:, 2]), statistics[:, :2].T.astype(float)
        whole = tally.counts(np.ones(len(statistics), dtype=np.int64))
        in_references = whole[FOUND] + whole["missed"] > 0
        whole_f1s = f1(whole[FOUND], whole["missed"], whole["invented"])

        def scores(times: NDArray[np.int64]) -> dict[str, float]:
            counts, (studies, false_comparisons) = tally.counts(times), flags @ times
            found, missed, invented = counts[FOUND], counts["missed"], counts["invented"]
            # A rare finding keeps its F1 where none of its cases is drawn. Leaving it out would raise the interval.
            f1s = np.where(found + missed > 0, f1(found, missed, invented), whole_f1s)[in_references]
            errors = [*(counts[kind].sum() for kind in ERRORS), false_comparisons]
            values = [f1(found.sum(), missed.sum(), invented.sum()), f1s.mean() if len(f1s) else np.nan]
            values += [count / studies if studies else np.nan for count in (*errors, sum(errors))]
            return dict(zip(self.scores, map(float, values), strict=True))

        return scores

    def reduce(self, statistics: Statistics) -> dict[str, float]:
        return self.resampler(statistics)(np.ones(len(statistics), dtype=np.int64))

    def findings(self, statistics: Statistics) -> dict[str, dict[str, dict[str, float | None]]]:
        counts, studies = Counter(chain.from_iterable(statistics[:, 2])), sum(statistics[:, 0])
        table: dict[str, dict[str, float | None]] = {}
        for name in sorted({name for name, _ in counts}):
            tp, fp, fn = (counts[name, kind] for kind in (FOUND, "invented", "missed"))
            table[name] = {
                "tp": tp,
                "fp": fp,
                "fn": fn,
                "tn": studies - tp - fp - fn,
                "f1": 2 * tp / (2 * tp + fp + fn),
            }
            for kind in ERRORS[2:]:
                table[name][kind.replace("-", "_")] = None if kind in self._unseen else counts[name, kind]
        return {self._name: table}

    def finding_resamplers(self, statistics: Statistics) -> Mapping[str, Resampler]:
        tally = Tally(statistics[:, 2])

        def f1s(times: NDArray[np.int64]) -> dict[str, float]:
            counts = tally.counts(times)
            return dict(zip(tally.names, f1(counts[FOUND], counts["missed"], counts["invented"]).tolist(), strict=True))

        return {self._name: f1s}

    def _doubts(self, references: Sequence[str]) -> _Doubts:
        """Judge how well the references were read. The latest judgement is kept, as every system asks for it."""
        if (key := tuple(references)) not in self._doubted:
            readings, name = self._read(references), f"The extractor '{self._extractor_name}'"
            sample = random.Random(0).sample(sorted(references), min(len(references), _SAMPLE))
            coverage = coverage_of([Study("", "", report=text) for text in sample], map(self._extractor.unread, sample))
            unreadable, blind = sum(reading.unreadable for reading in readings), None
            warnings = [f"In the references: {text}" for text in self._extractor.warnings_for(references)]
            if all(reading.silent for reading in readings):
                blind = f"{name} reads no finding in any reference, present or absent."
            elif unreadable > _MOST_UNREAD * len(readings) or coverage.unread > _MOST_UNREAD:
                blind = f"{name} cannot read most of the references."
            else:
                if unreadable:
                    warnings.append(
                        f"{name} reads nothing in {unreadable:,} of the {len(readings):,} references. Their studies "
                        "are left out of the errors and the F1 of findings."
                    )
                if coverage.misses_much:
                    warnings.append(
                        f"{name} cannot read {coverage.unread:.0%} of the references' text. Errors in that part are "
                        "not counted."
                    )
            self._doubted = {key: _Doubts(blind, warnings)}
        return self._doubted[key]

    def undefined_scores(self, references: Sequence[str]) -> Mapping[str, str]:
        if blind := self._doubts(references).blind:
            return dict.fromkeys(self.scores, f"{blind} It may not know their language or organ: add terms to it.")
        reason = f"The labeler '{self._extractor_name}' reads the names of findings alone."
        return {f"{self._name}/{kind}": reason for kind in self._unseen}

    def warnings_for(self, reports: Sequence[str], references: Sequence[str]) -> Sequence[str]:
        doubts = self._doubts(references)
        of_drafts = () if doubts.blind else self._extractor.warnings_for(reports)
        return [*doubts.warnings, *(f"In the drafts: {text}" for text in of_drafts)]


def _outcomes(draft: _Reading, reference: _Reading) -> Iterator[tuple[str, str]]:
    for outcome in compare_findings(draft.stated, reference.stated):
        if outcome.drafted and outcome.reference:
            yield outcome.name, FOUND
        yield from ((outcome.name, error) for error in outcome.errors)
