"""Clinical efficacy: whether a draft states the findings that its reference states, as one labeler reads both."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from mrg.sdk import Extractor, Labeler, Metric, MrgError, Scale, State, Study, Sums, auc, make_plugin

_FIVE = ("Cardiomegaly", "Edema", "Consolidation", "Atelectasis", "Pleural Effusion")
_FOURTEEN = (
    *("No Finding", "Enlarged Cardiomediastinum", "Lung Lesion", "Lung Opacity", "Pneumonia", "Pneumothorax"),
    *("Pleural Other", "Fracture", "Support Devices", *_FIVE),
)

Table = NDArray[np.float64]
"""[study, finding]. `wanted` holds the references' findings as 0 and 1, and `given` the drafts'."""

_AVERAGES = ("micro", "macro", "study")
_RATES = ("precision", "recall", "f1")
_SCORES = ("accuracy", "exact-match", *(f"{average}-{rate}" for average in _AVERAGES for rate in _RATES))
_AUCS = ("micro-auc", "macro-auc")


def _rates(hits: Table, stated: Table, true: Table) -> list[Table]:
    return [hits / np.maximum(total, 0.5) for total in (stated, true, (stated + true) / 2)]


def _agreement_terms(wanted: Table, given: Table) -> Table:
    """Return for each study a 1, its own five scores, and its hits, stated and true findings."""
    equal, counts = wanted == given, [wanted * given, given, wanted]
    own = [equal.mean(axis=1), equal.all(axis=1), *_rates(*(count.sum(axis=1) for count in counts))]
    return np.column_stack([np.ones(len(wanted)), *own, *counts])


def _agreement_scores(totals: Table) -> dict[str, Table]:
    """Compute accuracy, exact match, precision, recall and F1 from sums of `_agreement_terms`: [resample, term].

    The values are scikit-learn's. A rate with nothing to count is 0.
    """
    (accuracy, exact, *by_study), counts = totals.T[1:6] / totals.T[0], np.hsplit(totals[:, 6:], 3)
    micro, macro = _rates(*(count.sum(axis=1) for count in counts)), (rate.mean(axis=1) for rate in _rates(*counts))
    return dict(zip(_SCORES, (accuracy, exact, *micro, *macro, *by_study), strict=True))


def agreement_aucs(wanted: Table, probabilities: Table) -> dict[str, float]:
    """Compute micro and macro AUC. The latter averages the findings that some references have and others lack."""
    aucs = np.array([auc(column, truth > 0) for column, truth in zip(probabilities.T, wanted.T, strict=True)])
    macro = np.nan if np.isnan(aucs).all() else float(np.nanmean(aucs))
    return dict(zip(_AUCS, (auc(probabilities.ravel(), wanted.ravel() > 0), macro), strict=True))


def confusion_counts(wanted: Table, given: Table, probabilities: Table | None = None) -> dict[str, float | None]:
    """Return one finding's confusion matrix, F1 and, given probabilities, AUC. What is undefined is None."""
    tn, fp, fn, tp = np.bincount((2 * wanted + given).astype(int), minlength=4).tolist()
    numbers = {"tp": tp, "fp": fp, "fn": fn, "tn": tn, "f1": 2 * tp / (2 * tp + fp + fn) if tp + fp + fn else None}
    if probabilities is not None:
        numbers["auc"] = auc(probabilities, wanted > 0) if tp + fn and tn + fp else None
    return numbers


def fit_for_scoring(extractor: Extractor, train: Sequence[Study], name: str) -> None:
    """Fit an extractor, and check that it can score texts, before any training. `name` is the metric's."""
    extractor.fit(train)
    extractor.extract([""])  # One that cannot read text raises.
    if isinstance(extractor, Labeler) and not extractor.topics:
        raise MrgError(f"{name}: the labeler found no topics in {len(train)} training studies. Use another.")


class Clinical(Metric):
    """Accuracy, precision, recall and F1 of findings, and AUC if the labeler gives probabilities.

    labeler: its name, or a mapping of `use` and its options.
    uncertain: whether an uncertain finding counts as positive or as negative.
    topics: `all` of the labeler's, the 14 `chexpert` findings, or a list. The 14 are also scored on the usual 5.
    name: stands for the labeler in the scores' names, to tell two uses of one labeler apart.
    """

    raw = True

    def __init__(
        self,
        *,
        labeler: str | dict[str, Any] = "chexpert",
        uncertain: Literal["positive", "negative"] = "positive",
        topics: Literal["all", "chexpert"] | Annotated[list[str], Field(min_length=1)] = "all",
        name: str | None = None,
    ) -> None:
        self._labeler: Labeler = make_plugin("labeler", labeler)
        self._labeler_name = labeler if isinstance(labeler, str) else labeler["use"]
        self._present = [State.POSITIVE, State.UNCERTAIN] if uncertain == "positive" else [State.POSITIVE]
        self._name = f"{name or self._labeler_name}/u-{uncertain[:3]}"
        self._ranks = self._labeler.gives_probabilities()
        if self._ranks and uncertain == "negative":
            raise MrgError("A labeler's probabilities count uncertain as positive. Leave out 'uncertain: negative'.")
        self._topics = self._labeler.topics if topics == "all" else _FOURTEEN if topics == "chexpert" else tuple(topics)
        # A group's suffix, and its findings. Those of a labeler that learns them are unknown until it is fitted.
        self._groups: dict[str, Sequence[str]] = {"" if topics == "all" else f"-{len(set(self._topics))}": ()}
        if set(self._topics) == set(_FOURTEEN):
            self._groups = {"-14": (), "-5": _FIVE}
        keys = [*_SCORES, *(_AUCS if self._ranks else ())]
        self.scores = {f"{self._name}/{key}{suffix}": Scale() for suffix in self._groups for key in keys}
        self._known: dict[str, NDArray[np.float64]] = {}

    @property
    def headline(self) -> str:
        """Macro-F1, because micro-F1 would reward writing "normal" for everyone."""
        return f"{self._name}/macro-f1{next(iter(self._groups))}"

    @property
    def rules_versions(self) -> Mapping[str, str]:
        version = self._labeler.rules_version
        return {self._labeler_name: version} if version else {}

    def begin_job(self, studies: Sequence[Study]) -> None:
        self._labeler.begin_job(studies)

    def fit(self, train: Sequence[Study]) -> None:
        fit_for_scoring(self._labeler, train, self._name)
        has = self._labeler.topics
        if absent := [topic for topic in self._topics if topic not in has]:
            raise MrgError(f"{self._name}: the labeler has no topic '{absent[0]}'. It has: {', '.join(has)}.")
        self._columns = [i for i, topic in enumerate(has) if topic in self._topics or not self._topics]
        self._findings, self._known = [has[i] for i in self._columns], {}

    def _read(self, texts: Sequence[str]) -> NDArray[np.float64]:
        """Label texts: [text, presence and any probability, finding]. The latest are kept, for the shuffled control."""
        self._known = {text: self._known[text] for text in texts if text in self._known}
        if new := [text for text in dict.fromkeys(texts) if text not in self._known]:
            layers = [np.isin(self._labeler.label(new), self._present).astype(float)]
            layers += [self._labeler.probabilities(new)] if self._ranks else []
            self._known |= zip(new, np.stack(layers, axis=1)[..., self._columns], strict=True)
        return np.stack([self._known[text] for text in texts])

    def statistics(self, reports: Sequence[str], references: Sequence[str]) -> NDArray[np.float64]:
        """Return for each study the reference's findings, the draft's, and perhaps the draft's probabilities."""
        given, wanted = np.split(self._read([*reports, *references]), 2)
        return np.concatenate([wanted[:, :1], given], axis=1).reshape(len(reports), -1)

    def _layers(self, statistics: NDArray[np.float64]) -> list[NDArray[np.float64]]:
        return np.hsplit(statistics, 2 + self._ranks)

    def _by_group(self, statistics: NDArray[np.float64]) -> Iterator[tuple[str, list[Table]]]:
        for suffix, names in self._groups.items():
            columns = [self._findings.index(name) for name in names] or slice(None)
            yield suffix, [layer[:, columns] for layer in self._layers(statistics)]

    def _agreement(self, statistics: NDArray[np.float64]) -> Sums:
        terms = {suffix: _agreement_terms(*layers[:2]) for suffix, layers in self._by_group(statistics)}
        ends = np.cumsum([table.shape[1] for table in terms.values()])

        def scores(totals: Table) -> dict[str, Table]:
            groups = zip(terms, map(_agreement_scores, np.hsplit(totals, ends[:-1])), strict=True)
            return {f"{self._name}/{key}{suffix}": values for suffix, group in groups for key, values in group.items()}

        return Sums(np.hstack(list(terms.values())), scores)

    def sums(self, statistics: NDArray[np.float64]) -> Sums | None:
        return None if self._ranks else self._agreement(statistics)  # An AUC is no function of sums.

    def reduce(self, statistics: NDArray[np.float64]) -> dict[str, float]:
        scores = self._agreement(statistics).reduce()
        for suffix, (wanted, _, *probabilities) in self._by_group(statistics) if self._ranks else ():
            aucs = agreement_aucs(wanted, *probabilities)
            scores |= {f"{self._name}/{key}{suffix}": value for key, value in aucs.items()}
        return {key: scores[key] for key in self.scores}

    def findings(self, statistics: NDArray[np.float64]) -> dict[str, dict[str, dict[str, float | None]]]:
        columns = zip(self._findings, *(layer.T for layer in self._layers(statistics)), strict=True)
        return {self._name: {finding: confusion_counts(*layers) for finding, *layers in columns}}
