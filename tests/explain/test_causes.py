import pytest

from mrg.explain.causes import causes
from mrg.scoring.finding_rows import rows_of
from mrg.sdk import RatedFinding
from tests.explain.drafts import case

LEFT_OUT = case("Clear.", "A nodule.", omitted=[RatedFinding(name="nodule", probability=0.6)])
DOUBTED = case("A nodule.", "Clear.", {"nodule": 0.2})


def briefs(counts, trained=500, auc=None, wrong=None, unknowable=(), unread=0):
    (row,) = rows_of({"nodule": {"tp": 20, "fn": 0, "fp": 0, "lead_low": 0.1} | counts})
    aucs = {"nodule": dict(zip(("value", "low", "high"), auc, strict=True))} if auc else {}
    record = {"findings": {"cases": {"nodule": trained}, "unknowable": unknowable}}
    record |= {"inputs": ["images"], "data": {"image_counts": {"unread": unread}}}
    return [cause.brief for cause in causes(row, wrong or {}, record, {"classifier": {"auc": aucs}})]


@pytest.mark.parametrize(
    ("counts", "evidence", "expected"),
    [
        ({"fn": 1}, {"trained": 12}, []),
        ({"fp": 2, "f1_shuffled": 0.94}, {}, ["in most studies, so F1 says little"]),
        ({"fn": 3, "fp": 3, "wrong_side": 12}, {"trained": 12}, ["wrong side", "12 training cases"]),
        ({"wrong_side": 9, "wrong_size": 1}, {}, ["wrong side"]),
        ({"tp": 0, "fn": 8}, {"trained": 12}, ["12 training cases", "never stated"]),
        ({"fn": 20, "fp": 20, "lead_low": -0.1}, {}, ["no better than shuffled"]),
        ({"fn": 9, "fp": 9, "lead_low": 0}, {"unknowable": ["nodule"]}, ["no better than shuffled", "at chance"]),
        ({"fn": 9, "fp": 9}, {"unknowable": ["nodule"], "unread": 9}, []),
        ({"fn": 9, "fp": 9, "lead_low": 0}, {"unread": 9}, ["no better than shuffled", "some images are not read"]),
        ({"fn": 9, "fp": 9}, {"auc": (0.55, 0.4, 0.7)}, ["classifier cannot see it"]),
        ({"fn": 9, "fp": 9}, {"auc": (0.7, 0.6, 0.8)}, ["classifier is weak (AUC 0.70)"]),
        ({"tp": 3, "fn": 17}, {"auc": (0.95, 0.9, 1)}, ["stated too seldom", "classifier sees it, drafts do not"]),
        ({"fn": 4, "fp": 4}, {"wrong": {"missed": [LEFT_OUT] * 4}}, ["known, but left out"]),
        ({"fp": 9}, {"wrong": {"invented": [DOUBTED] * 9}}, ["stated too often", "stated though unlikely"]),
        ({"tp": 1, "fn": 1, "lead_low": -0.5}, {"auc": (0.5, 0, 1)}, ["too few test cases"]),
    ],
)
def test_a_cause_is_named_only_on_its_evidence(counts, evidence, expected):
    assert briefs(counts, **evidence) == expected
