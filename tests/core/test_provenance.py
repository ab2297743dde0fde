import json
import subprocess

import pytest

from mrg.core import provenance
from mrg.core.registry.discovery import Plugin


@pytest.mark.parametrize("editable", [True, False])
def test_a_plugin_from_a_checkout_has_its_commit_and_a_mark_for_changes(editable, tmp_path, monkeypatch):
    def git(*words):
        words = ["git", "-C", checkout, "-c", "user.name=a", "-c", "user.email=a@example.org", *words]
        return subprocess.run(words, check=True, capture_output=True, text=True).stdout.strip()

    def described():
        provenance._checkout.cache_clear()
        return provenance.software([Plugin("metric", "m", "", "", "mrg-mine", "1.2")])["mrg-mine"]

    checkout, site = tmp_path / "my checkout", tmp_path / "site"
    files = {
        checkout / "src/mine.py": "x = 1",
        site / "mine.py": "x = 1",
        site / "mrg_mine-1.2.dist-info/METADATA": "Name: mrg-mine\nVersion: 1.2",
        site / "mrg_mine-1.2.dist-info/RECORD": "mine.py,,",
        site / "mrg_mine-1.2.dist-info/direct_url.json": json.dumps(
            {"url": checkout.as_uri(), "dir_info": {"editable": editable}}
        ),
    }
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    monkeypatch.syspath_prepend(site)
    assert described() == {"version": "1.2"}
    for words in (["init"], ["add", "."], ["commit", "-m", "Begin"]):
        git(*words)
    (checkout / "notes.txt").touch()
    assert described() == {"version": "1.2", "commit": git("rev-parse", "HEAD"), "uncommitted": False}
    (checkout / "src/mine.py").write_text("x = 2")
    assert described()["uncommitted"]
    git("commit", "-am", "Change")
    assert described()["uncommitted"] is not editable  # A copy still has the earlier code.


def test_a_run_s_scores_say_what_reproduces_them(deltanet_run):
    record, said = json.loads((deltanet_run.path / "run.json").read_bytes()), deltanet_run.metrics["provenance"]
    assert said["data"]["fingerprint"] == record["data"]["fingerprint"] and said["protocol"] == "default-v1"
    assert said["recipe"]["decoder"]["width"] == 32 and said["command"].startswith("Python: ")
    assert said["software"]["torch"]["version"] == record["versions"]["torch"]
