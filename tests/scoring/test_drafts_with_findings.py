"""The list under a draft's `findings` is never taken for the section of that name."""

import json

import pytest

import mrg
from mrg.core.contracts.reranker import RatedFinding
from mrg.core.files import write_jsonl
from mrg.core.io.tables import write_table

REPORTS = ["The lungs are clear today.", "There is a small left effusion.", "The heart is enlarged again."]
FINDING = RatedFinding(name="small left pleural effusion", attributes=("a few more words",), probability=0.4)
DRAFTS = [
    mrg.Draft(study_id=f"s{n}", report=report, priors=[], findings=[FINDING] * n, omitted=[FINDING] * n).as_json()
    for n, report in enumerate(REPORTS)
]


@pytest.fixture(params=["jsonl", "json", "csv", "list"])
def drafts(request, tmp_path):
    write_jsonl(tmp_path / "drafts.jsonl", DRAFTS)
    (tmp_path / "drafts.json").write_text(json.dumps(DRAFTS))
    write_table(tmp_path / "drafts.csv", list(DRAFTS[-1]), DRAFTS)  # Each list as Python prints it, as pandas does.
    return DRAFTS if request.param == "list" else tmp_path / f"drafts.{request.param}"


def test_they_are_read_as_drafts_and_as_references(drafts):
    plain = {draft["study_id"]: draft["report"] for draft in DRAFTS}
    expected = mrg.score(plain, plain, metrics="bleu", quiet=True)
    for sides in ((drafts, plain), (plain, drafts)):
        result = mrg.score(*sides, metrics="bleu", quiet=True)
        assert result["scores"] == expected["scores"] and not any("column" in text for text in result["warnings"])


def test_their_findings_are_read_from_their_reports(drafts):
    assert [study.report for study in mrg.findings(drafts, extractor="chexpert", quiet=True)] == REPORTS
