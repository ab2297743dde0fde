"""Follows docs/experiments.md block by block."""

import shlex
from pathlib import Path

from click.testing import CliRunner

from mrg.cli import main
from mrg.scoring import intervals
from tests.jobs.inline import run_inline
from tests.manual import DOCS, blocks, shows


def run(command):
    program, *words = shlex.split(command)
    if program == "cat":
        return Path(*words).read_text("utf-8")
    result = CliRunner().invoke(main, words)
    assert (program, result.exit_code) == ("mrg", 0), f"{command}\n{result.output}"
    return result.stdout


def test_the_how_to_leads_from_an_idea_to_a_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(intervals, "RESAMPLES", 50)
    run_inline(monkeypatch)
    for language, title, body in blocks((DOCS / "experiments.md").read_text(encoding="utf-8")):
        if title:
            Path(title).write_text(body, encoding="utf-8")
        elif language == "sh":
            printed = "".join(map(run, body.replace("\\\n", "").splitlines()))
        else:
            assert [line for line in body.splitlines() if not shows(printed, line)] == [], printed
    assert "no-gate &" in printed and r"$\pm$" in printed and Path("decoding/index.html").exists()
