"""Follows docs/notebook.md, with fewer patients and a tiny model, whose numbers and sentences are its own."""

import json
import re
import shlex
from statistics import fmean

from click.testing import CliRunner

from mrg.cli import main
from tests.manual import DOCS, blocks, shows
from tests.support import TINY_DELTANET

SMALLER = {
    "--patients 60": "--patients 20",
    "overrides={": "overrides=tiny | {",
    "--overfit 8": "--overfit 2 " + shlex.join(f"--set={k}={json.dumps(v)}" for k, v in TINY_DELTANET.items()),
}


def outline(text):
    """Keeps the names and the shape of what is printed, without the numbers and the reports."""
    return re.sub(r"\d+", "0", re.sub(r"^(draft|reference): \w.*", r"\1", text, flags=re.M))


def test_the_page_leads_from_a_recipe_to_a_training_step_and_a_draft(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    page, names, printed = (DOCS / "notebook.md").read_text(encoding="utf-8"), {"tiny": TINY_DELTANET}, ""
    for old, new in SMALLER.items():
        assert old in page
        page = page.replace(old, new)
    for language, _, body in blocks(page, untitled=("sh", "text", "python")):
        if language == "python":
            exec(body, names)
            printed = capsys.readouterr().out
        elif language == "sh":
            result = CliRunner().invoke(main, shlex.split(body)[1:])
            assert result.exit_code == 0, result.output
            printed = result.stdout
        else:
            assert [line for line in outline(body).splitlines() if not shows(outline(printed), line)] == [], printed

    stage = names["stage"]
    trained = fmean(stage.forward(batch).losses["decoder.words"].item() for batch in stage.batches())
    assert trained < 0.7 * names["output"].losses["decoder.words"].item()
    assert [path.name for path in (tmp_path / "runs").iterdir()] == ["deltanet-overfit"]
