"""Applying a splitter that another distribution offers."""

import sys
from types import SimpleNamespace

import pytest

import mrg
from mrg.core.data.loading import load_data
from mrg.core.data.report_text import split_report, target_text
from mrg.core.data.settings import DataSettings
from mrg.core.registry.discovery import Plugin, installed
from mrg.sdk import Splitter
from tests.support import write_rows


class Bars(Splitter):
    def split(self, report):
        return dict(part.split("=") for part in report.split("|")) if "=" in report else {}


@pytest.fixture(autouse=True)
def bars(monkeypatch):
    monkeypatch.setitem(sys.modules, "bars", SimpleNamespace(Bars=Bars))
    with installed().including([Plugin("splitter", "bars", "bars:Bars", "", "somebody", "1.0")]):
        yield


@pytest.mark.parametrize(
    ("splitter", "expected"),
    [("bars", "Kirkas."), (True, "indication=Yskä.|findings=Kirkas."), (False, "indication=Yskä.|findings=Kirkas.")],
)
def test_only_the_named_splitter_is_asked_and_it_sees_no_markup(splitter, expected):
    assert target_text("<p>indication=Yskä.|findings=Kirkas.</p>", "auto", splitter) == expected


def test_the_data_and_the_drafts_are_split_by_the_named_splitter(tmp_path):
    reports = [f"indication=Yskä.|findings=Keuhkot ovat nyt {word}." for word in ("kirkkaat", "sameat")]
    rows = [{"study_id": f"s{n}", "split": "test", "report": report} for n, report in enumerate(reports)]
    rows[0]["addendum"], rows[1]["addendum"] = "findings=Kyhmy.|signature=Aino", ""
    study = load_data(write_rows(tmp_path / "m.csv", rows), DataSettings(split_reports="bars"), images=False).studies[0]
    assert (study.report, study.indication) == ("Keuhkot ovat nyt kirkkaat. Kyhmy.", "Yskä.")
    drafts = {"s0": "indication=Kuume.|findings=Keuhkot ovat nyt kirkkaat. Kyhmy.", "s1": "Keuhkot ovat nyt sameat."}
    result = mrg.score(drafts, tmp_path / "m.csv", metrics=["rouge-l"], settings={"split_reports": "bars"}, quiet=True)
    assert result.table()[0]["value"] == pytest.approx(1)


@pytest.mark.parametrize("report", ["indication=Yskä.", "findings=Kirkas.|löydös=Kyhmy."])
def test_a_split_that_would_lose_the_findings_is_refused(report):
    with pytest.raises(mrg.MrgError, match="The splitter 'bars' gave the sections"):
        split_report(report, "bars")


def test_an_unknown_splitter_is_named():
    with pytest.raises(mrg.MrgError, match=r"No splitter is called 'heading'\. Did you mean 'headings'"):
        split_report("Clear.", "heading")
