"""The errors that matter to a reader: findings missed or invented, wrong details, and invented comparisons."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain, starmap
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mrg.plugins.metrics.clinical import fit_for_scoring
from mrg.plugins.metrics.tally import FOUND, Tally, f1
from mrg.sdk import (
    ERRORS,
    Failure,
    Finding,
    Labeler,
    Metric,
    Scale,
    Statistics,
    Study,
    Sums,
    compare_findings,
    coverage_of,
    extractor_name,
    make_extractor,
    try_read_findings,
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
_CACHED_TEXTS, _SAMPLE, _BLOCK = 200_000, 1000, 1000
_CACHED_COMPARISONS = 65_536

_COMPARED = ("side", "size", "change")
_Details = frozenset[tuple[str, Any]]
"""Each value of a `_COMPARED` field among a text's findings of one name. A comparison pools them so."""
_Outcomes = tuple[tuple[str, str], ...]
"""Pairs of a finding's name and one of the `OUTCOMES`."""


class _Reading(NamedTuple):
    stated: dict[str, _Details]
    compares: bool
    """Whether the text compares with a prior."""
    silent: bool
    """Whether it gave no finding, not even an absent one."""
    unreadable: bool
    """Whether it is silent although it may state findings."""
    failure: Failure | None = None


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

    def begin_job(self, studies: Sequence[Study]) -> None:
        self._extractor.begin_job(studies)

    def fit(self, train: Sequence[Study]) -> None:
        fit_for_scoring(self._extractor, train, self._name)
        self._known, self._doubted = {}, {}

    def _read(self, texts: Sequence[str]) -> list[_Reading]:
        """Read each distinct text once. Readings are kept for the controls and for other systems, up to a limit."""
        if len(self._known) > _CACHED_TEXTS:
            self._known = {text: self._known[text] for text in texts if text in self._known}
        new, shared = [text for text in dict.fromkeys(texts) if text not in self._known], dict[_Details, _Details]()
        blocks = (new[begin : begin + _BLOCK] for begin in range(0, len(new), _BLOCK))
        read = chain.from_iterable(try_read_findings(self._extractor, block) for block in blocks)
        for text, findings in zip(new, read, strict=True):
            if isinstance(findings, Failure):
                self._known[text] = _Reading({}, compares=False, silent=False, unreadable=False, failure=findings)
                continue
            stated: dict[str, _Details] = {}
            for finding in findings:
                if finding.state in self._states:
                    details = _details(finding.side, finding.size, finding.change)
                    if finding.name in stated:
                        details |= stated[finding.name]
                    stated[finding.name] = shared.setdefault(details, details)  # Most are equal to others.
            self._known[text] = _Reading(
                stated=stated,
                compares=any(finding.change for finding in findings),
                silent=not findings,
                unreadable=not findings and bool(self._extractor.unread(text)),
            )
        return [self._known[text] for text in texts]

    def statistics(self, reports: Sequence[str], references: Sequence[str]) -> Statistics:
        """Return for each study whether it counts, whether its comparison is false, its outcomes, and any failure."""
        readings = self._read([*reports, *references])
        pairs = list(zip(readings, readings[len(reports) :], strict=False))
        rows = np.empty((len(reports), 4), dtype=object)
        rows[:, 0] = list(starmap(_counts, pairs))
        rows[:, 1] = [
            draft.compares and not reference.compares and _counts(draft, reference) for draft, reference in pairs
        ]
        rows[:, 2] = np.fromiter(starmap(_outcomes, pairs), object, len(pairs))
        rows[:, 3] = [draft.failure or reference.failure for draft, reference in pairs]
        return rows

    def failures(self, statistics: Statistics) -> Mapping[int, Failure]:
        return {row: failure for row, failure in enumerate(statistics[:, 3]) if failure}

    def sums(self, statistics: Statistics) -> Sums:
        from scipy.sparse import csr_array, hstack

        tally = Tally(statistics[:, 2])
        whole = tally.counts(tally.matrix.sum(axis=0))
        in_references = whole[FOUND] + whole["missed"] > 0
        whole_f1s = f1(whole[FOUND], whole["missed"], whole["invented"])

        def scores(totals: NDArray[np.float64]) -> dict[str, NDArray[np.float64]]:
            counts, studies, false_comparisons = tally.counts(totals[:, 2:]), totals[:, 0], totals[:, 1]
            found, missed, invented = counts[FOUND], counts["missed"], counts["invented"]
            # A rare finding keeps its F1 where none of its cases is drawn. Leaving it out would raise the interval.
            f1s = np.where(found + missed > 0, f1(found, missed, invented), whole_f1s)[:, in_references]
            errors = [*(counts[kind].sum(1) for kind in ERRORS), false_comparisons]
            with np.errstate(invalid="ignore"):  # With nothing to count, a score is NaN.
                values = [f1(found.sum(1), missed.sum(1), invented.sum(1)), f1s.sum(1) / f1s.shape[1]]
                values += [count / studies for count in (*errors, sum(errors))]
            return dict(zip(self.scores, values, strict=True))

        return Sums(hstack([csr_array(statistics[:, :2].astype(float)), tally.matrix], "csr"), scores)

    def reduce(self, statistics: Statistics) -> dict[str, float]:
        return self.sums(statistics).reduce()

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

    def finding_sums(self, statistics: Statistics) -> Mapping[str, Sums]:
        tally = Tally(statistics[:, 2])

        def f1s(totals: NDArray[np.float64]) -> dict[str, NDArray[np.float64]]:
            counts = tally.counts(totals)
            return dict(zip(tally.names, f1(counts[FOUND], counts["missed"], counts["invented"]).T, strict=True))

        return {self._name: Sums(tally.matrix, f1s)}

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


@lru_cache(_CACHED_COMPARISONS)
def _details(*values: str | None) -> _Details:
    return frozenset(pair for pair in zip(_COMPARED, values, strict=True) if pair[1])


@lru_cache(_CACHED_COMPARISONS)
def _wrong_details(drafted: _Details, true: _Details) -> Sequence[str]:
    sides = ([Finding(name="", **dict([pair])) for pair in details] for details in (drafted, true))
    return compare_findings(*sides)[0].errors if drafted and true else ()


@lru_cache(_CACHED_COMPARISONS)
def _compared(name: str, drafted: _Details | None, true: _Details | None) -> _Outcomes:
    """Return the outcomes of the findings of one name, which the draft, the reference or both state."""
    if drafted is None or true is None:
        return ((name, "missed" if drafted is None else "invented"),)
    return tuple((name, kind) for kind in (FOUND, *_wrong_details(drafted, true)))


def _counts(draft: _Reading, reference: _Reading) -> bool:
    return not (reference.unreadable or reference.failure or draft.failure)


def _outcomes(draft: _Reading, reference: _Reading) -> _Outcomes:
    drafted, true = draft.stated, reference.stated
    outcomes: list[tuple[str, str]] = []
    for name in true | drafted if _counts(draft, reference) else ():
        outcomes += _compared(name, drafted.get(name), true.get(name))
    return tuple(outcomes)
