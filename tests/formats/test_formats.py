"""Each folder here holds runs and a manifest as a release wrote them, from the synthetic phantom. Never edit one."""

from itertools import product
from pathlib import Path

import pytest

import mrg
from mrg.core.runs.folder import FORMAT
from tests.support import predictions


@pytest.mark.parametrize(("version", "name"), [*product(range(1, FORMAT + 1), ["run", "ensemble"]), (5, "planned")])
def test_a_run_of_every_format_drafts_what_it_drafted(version, name):
    """The ensemble also has a tuned consensus search, tuned thresholds and a record of familiar images."""
    folder = Path(__file__).parent / str(version)
    run = mrg.load(folder / name, device="cpu")
    then = {row["study_id"]: row for row in predictions(run)}
    drafts = list(run.generate_many(folder / "studies.csv", hide_similar=False))
    assert len(drafts) == 2 and run.metrics["studies"] == len(then)
    for draft in drafts:
        row = then[draft.study_id]
        assert (draft.report, draft.priors, draft.disagreements) == (
            row["report"],
            row["priors"],
            row.get("disagreements"),
        )
        assert draft.plan == row.get("plan")
        assert draft.checklist == pytest.approx(row["checklist"], abs=1e-3)
        assert draft.confidence == pytest.approx(row.get("confidence"), abs=1e-2)
        if "findings" in row:
            probabilities = [finding["probability"] for finding in row["findings"]]
            assert [finding.probability for finding in draft.findings] == pytest.approx(probabilities, abs=1e-2)
