"""Scoring drafts of the validation split, on which a sweep or a search chooses."""

from collections.abc import Mapping, Sequence
from math import isnan
from statistics import fmean

from mrg.comparison.comparing import ComparisonSettings, ranking_score
from mrg.core.contracts.dataset import Data
from mrg.core.data.settings import DataSettings
from mrg.core.errors import MrgError
from mrg.core.findings.reading import ExtractorSpec
from mrg.scoring.metric_specs import make_metrics, with_findings
from mrg.scoring.scorer import Scorer


class ValidationScorer:
    """Gives the ranking score of drafts of the validation studies, or of those among them whose ids are `drafted`."""

    def __init__(
        self,
        data: Data,
        settings: DataSettings,
        method: ComparisonSettings,
        extractor: ExtractorSpec,
        drafted: set[str] | None = None,
    ) -> None:
        val = [study for study in data.studies if study.split == "val" and study.scored]
        self.studies = [study for study in val if drafted is None or study.id in drafted]
        if not self.studies:
            raise MrgError("There is no validation study to choose on.")
        metrics = with_findings(make_metrics(method.metrics, extractor), extractor)
        self.key = ranking_score(metrics, method.rank_by, "score")
        self._scorer = Scorer(
            [metric for metric in metrics if self.key in metric.scores],
            method.protocol,
            self.studies,
            train=[study for study in data.studies if study.split == "train"],
            target=settings.target,
            split_reports=settings.split_reports,
        )
        self.higher_is_better = self._scorer.scales[self.key].higher_is_better
        self.identity, self.plugins = self._scorer.identity, self._scorer.plugins

    def score(self, seeds: Sequence[Mapping[str, str]]) -> float:
        """Return the mean score of each seed's drafts, which are by study id."""
        rows = (self._scorer.statistics([drafts[study.id] for study in self.studies]) for drafts in seeds)
        if isnan(mean := fmean(self._scorer.reduce(each)[self.key] for each in rows)):
            raise MrgError(f"The score '{self.key}' is undefined on the validation studies. Choose by another.")
        return mean
