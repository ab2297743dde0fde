"""The errors that matter to a reader: findings missed or invented, the wrong side, and invented comparisons."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mrg.plugins.labelers.statements import statements
from mrg.plugins.metrics.clinical import FindingsMetric, confusion_counts
from mrg.sdk import HAN, Scale, Study

_VERSION = "1"
"""Of the rules for sides and comparisons in this file."""

_LEFT, _RIGHT = 1, 2
_BOTH_SIDES = re.compile(
    r"\b(?:(?:left|right)(?: sided)? ?(?:and|or|/|>|(?:\w+ )?than) ?(?:on )?(?:the )?(?:left|right)"
    r"|bilateral(?:ly)?|both|bi(?:basilar|basal|apical))\b|左、?右|双|两(?=[侧肺乳肾])"
)
# The heart's chambers and the midline say nothing of the side that a finding is on.
_NO_SIDE = re.compile(
    r"\b(?:left|right) (?:atri|ventric|heart)|\bto the (?:left|right)\b|[左右](?:心|房|室|移)|向[左右]"
)
_LEFT_SIDE, _RIGHT_SIDE = re.compile(r"\b(?:left|lt|l[ul]l|lingular?)\b|左"), re.compile(r"\b(?:right|rt|r[uml]l)\b|右")
_CLAUSE_END = re.compile(r"[,、]|\b(?:and|with|but|while)\b")
_MIDLINE = ("Cardiomegaly", "Enlarged Cardiomediastinum")
_NORMAL = ("no finding", "normal")

_COMPARES = re.compile(
    r"""\b(?:unchanged|stable|interval(?!\ (?:follow|imaging|ct))|again|redemonstrat\w+|persist(?:s|ent|ing)
    (?!\ (?:left\ (?:svc|superior)|symptom|pain|cough))|no\ longer|resol(?:ved|ving)|(?:partial|complete)\ resolution
    |improv(?:ed|ing|ement)|worsen(?:ed|ing)|progress(?:ed|ion)|new(?:ly)?
    |(?:no|without)\ (?:significant\ |appreciable\ )?change
    |not\ (?:\w+\ )?changed|(?:in|de)creased\ in\ size
    |ha(?:s|ve)\ (?:\w+\ )?(?:increased|decreased|grown|enlarged|cleared)
    |been\ (?:removed|advanced|withdrawn)|previously\ (?:seen|noted|described|identified|visualized|demonstrated)
    |(?:prior|previous|earlier|last|preceding|comparison)\ (?:\w+\ )?
    (?:stud|exam|film|radiograph|x.?ray|imag|ct|scan)\w*
    |(?:than|since|from|to|with|on|as)\ (?:the\ )?(?:prior|previous|before|yesterday)(?=\ *(?:$|,)))\b
    |较前|同前|如前|前片|老片|旧片|前次|上次|新发|新增|新见|好转|有所(?:吸收|进展|增|减|缩)|(?:无|未见)(?:明显)?变化""",
    re.VERBOSE,
)
# Advice for the future, and the remark that there is nothing to compare with.
_COMPARES_NOTHING = re.compile(
    r"\b(?:recommend|if\b|would|helpful|suggest(?:ed)? (?:compar|follow)|to (?:ensure|document|confirm))"
    r"|\b(?:no|without|absence of|lack of) (?:\w+ )?(?:prior|previous|earlier|comparison)|\b(?:not |un)available"
    r"|建议|请结合|无(?:前片|老片|旧片)"
)

_KINDS = ("missed", "invented", "wrong-side", "false-comparison", "total")
_MOST_ERRORS = 1000.0
"""Counts have no upper bound, but JSON has no infinity."""


class _Reading(NamedTuple):
    present: NDArray[np.bool_]
    sides: NDArray[np.int64]
    """For each finding, the sum of `_LEFT` and `_RIGHT` as far as the report names them."""
    compares: bool


def _sentences(report: str) -> Iterator[str]:
    for statement in statements(unicodedata.normalize("NFKC", report)):
        # Chinese may have been cut into words or characters.
        yield from re.sub(f"(?<=[{HAN}]) +", "", statement.lower().replace("-", " ")).split("。")


def compares_with_prior(report: str) -> bool:
    """Whether a report says how anything has changed, or not, since an earlier study."""
    clauses = (clause for sentence in _sentences(report) for clause in sentence.split(","))
    return any(_COMPARES.search(clause) and not _COMPARES_NOTHING.search(clause) for clause in clauses)


def _sides(clause: str) -> int:
    named = _NO_SIDE.sub("", clause)
    if _BOTH_SIDES.search(named):
        return _LEFT | _RIGHT
    return _LEFT * bool(_LEFT_SIDE.search(named)) | _RIGHT * bool(_RIGHT_SIDE.search(named))


def _clauses_with_sides(report: str) -> Iterator[tuple[str, int]]:
    """Yield each clause that has a side: its own, or the last that its sentence named before it."""
    for sentence in _sentences(report):
        # "Left and right" must not be cut at "and", nor "effusion, left" at its comma.
        sentence = _BOTH_SIDES.sub(lambda found: "bilateral" if "and" in found.group() else found.group(), sentence)
        sentence = re.sub(r", (?=(?:\w+ ){0,3}(?:left|right|bilateral)(?: side[d]?)?$)", " ", sentence)
        sides = 0
        for clause in _CLAUSE_END.split(sentence):
            if sides := _sides(clause) or sides:
                yield clause.strip(), sides


class Errors(FindingsMetric):
    """Errors per study: findings missed, invented or on the wrong side, and comparisons with a prior that is not there.

    A finding is on the wrong side if both reports give it a side and they share none. A comparison is false if the
    draft makes one and the reference makes none. Sides and comparisons are read in English and Chinese.

    labeler: its name, or a mapping of `use` and its options.
    uncertain: whether an uncertain finding counts as positive or as negative.
    name: begins the scores' names, to tell two uses apart.
    """

    def __init__(
        self,
        *,
        labeler: str | dict[str, Any] = "chexpert",
        uncertain: Literal["positive", "negative"] = "positive",
        name: str = "errors",
    ) -> None:
        super().__init__(labeler, uncertain)
        self._name = name
        self.scores = {f"{name}/{kind}": Scale(0.0, _MOST_ERRORS, higher_is_better=False) for kind in _KINDS}
        self._known: dict[str, _Reading] = {}

    @property
    def rules_versions(self) -> Mapping[str, str]:
        return {"errors": _VERSION, **super().rules_versions}

    def fit(self, train: Sequence[Study]) -> None:
        topics = self._fit_labeler(train, self._name)
        self._columns = [i for i, topic in enumerate(topics) if topic.lower() not in _NORMAL]
        self._findings, self._known = [topics[i] for i in self._columns], {}
        self._has_side = ~np.isin(self._findings, _MIDLINE)

    def _read(self, texts: Sequence[str]) -> list[_Reading]:
        """Read each distinct text once. The latest are kept, for the shuffled control."""
        self._known = {text: self._known[text] for text in texts if text in self._known}
        clauses = {text: list(_clauses_with_sides(text)) for text in dict.fromkeys(texts) if text not in self._known}
        if pieces := list(dict.fromkeys([*clauses, *(clause for sided in clauses.values() for clause, _ in sided)])):
            states = np.asarray(self._labeler.label(pieces))[:, self._columns]
            present = dict(zip(pieces, np.isin(states, self._present), strict=True))
            for text, sided in clauses.items():
                sides = np.zeros(len(self._columns), dtype=np.int64)
                for clause, side in sided:
                    sides |= side * (present[clause] & present[text] & self._has_side)
                self._known[text] = _Reading(present[text], sides, compares_with_prior(text))
        return [self._known[text] for text in texts]

    def statistics(self, reports: Sequence[str], references: Sequence[str]) -> NDArray[np.float64]:
        """Return for each study the five counts, then by finding what is wanted, given, and on the wrong side."""
        readings, rows = self._read([*reports, *references]), []
        for given, wanted in zip(readings[: len(reports)], readings[len(reports) :], strict=True):
            wrong_side = (given.sides > 0) & (wanted.sides > 0) & (given.sides & wanted.sides == 0)
            missed, invented = wanted.present & ~given.present, given.present & ~wanted.present
            counts = [missed.sum(), invented.sum(), wrong_side.sum(), given.compares and not wanted.compares]
            rows.append(np.concatenate([counts, [sum(counts)], wanted.present, given.present, wrong_side]))
        return np.array(rows, dtype=float)

    def reduce(self, statistics: NDArray[np.float64]) -> dict[str, float]:
        return super().reduce(statistics[:, : len(_KINDS)])

    def findings(self, statistics: NDArray[np.float64]) -> dict[str, dict[str, dict[str, float | None]]]:
        layers = (layer.T for layer in np.hsplit(statistics[:, len(_KINDS) :], 3))
        return {
            self._name: {
                finding: confusion_counts(wanted, given) | {"wrong_side": int(wrong_side.sum())}
                for finding, wanted, given, wrong_side in zip(self._findings, *layers, strict=True)
            }
        }
