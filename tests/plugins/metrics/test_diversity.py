import numpy as np
import pytest

from mrg.scoring.scorer import Scorer
from mrg.sdk import Study, make_plugin
from tests.support import TEXTS

STUDIES = [Study(str(i), str(i), report=text) for i, text in enumerate(TEXTS)]


def scores(spec, reports, train=()):
    scorer = Scorer([make_plugin("metric", spec)], "default", STUDIES, train=train)
    return scorer.reduce(scorer.statistics(reports))


def test_diversity_counts_distinct_and_copied_reports():
    reports = ["the heart is normal", "The heart is normal!", "Something new."]
    assert scores("diversity", reports, STUDIES) == pytest.approx({"distinct-share": 2 / 3, "copied-share": 2 / 3})
    assert np.isnan(scores("diversity", reports)["copied-share"])
