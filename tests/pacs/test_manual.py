"""Follows docs/hospital.md in one shell, with a smaller phantom, a tiny model and free ports."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pydicom
import pytest

from mrg.pacs.reports import is_machine_draft
from tests.manual import DOCS, blocks, shows
from tests.pacs.files import narrative
from tests.pacs.orthanc import PLUGIN, free_port
from tests.squares import TINY
from tests.support import read_rows

pytestmark = [
    pytest.mark.pacs,
    pytest.mark.skipif(
        not (PLUGIN.exists() and all(map(shutil.which, ["bash", "curl", "jq", "dsrdump"]))),
        reason="needs Debian's orthanc, orthanc-dicomweb, dcmtk, curl and jq",
    ),
]
SMALLER = {
    "--patients 150": "--patients 12",
    "351": "28",
    "--out run": "--out run " + shlex.join(f"--set={key}={json.dumps(value)}" for key, value in TINY.items()),
}


def follow(folder, changes, timeout):
    """Runs the page's commands, and checks what it says that they print."""
    text = (DOCS / "hospital.md").read_text(encoding="utf-8")
    ports = {"8043": str(free_port()), "8000": str(free_port())}
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, new)
    text = re.sub("|".join(ports), lambda found: ports[found[0]], text)
    script, expected = [], []
    for language, title, body in blocks(text):
        if title:
            (folder / title).write_text(body, encoding="utf-8")
        elif language == "sh":
            script.append(f"{{\n{body}}} > printed-{len(script)} 2>&1")
        else:
            expected += [(f"printed-{len(script) - 1}", line) for line in body.splitlines()]
    env = {key: value for key, value in os.environ.items() if not key.startswith(("MRG_PACS", "MRG_TOKEN"))}
    env |= {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}", "no_proxy": "*"}
    command = ["bash", "-euo", "pipefail", "-c", "\n".join(script)]
    with subprocess.Popen(command, cwd=folder, env=env, start_new_session=True) as shell:
        try:
            status = shell.wait(timeout)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)  # The shell's own group, with the two servers.
    printed = {path.name: path.read_text(errors="replace") for path in sorted(folder.glob("printed-*"))}
    assert status == 0, "\n".join(printed.values())
    assert [line for name, line in expected if not shows(printed[name], line)] == [], "\n".join(printed.values())


def test_the_manual_leads_from_a_hospitals_exports_to_a_stored_and_logged_review(tmp_path):
    follow(tmp_path, SMALLER, timeout=1200)
    draft, sr = json.loads((tmp_path / "draft.json").read_text()), pydicom.dcmread(tmp_path / "report.dcm")
    assert draft["priors"][:2] == ["prior-1", "prior-2"] and "signed" not in draft["report"]
    assert (sr.AccessionNumber, sr.PatientID, is_machine_draft(sr)) == ("SYN00005", "synthetic-0001", True)
    assert [narrative(sr, name) for name in draft["sections"]] == [draft["sections"]["findings"], "Left pneumothorax."]
    assert "SUPERSEDED" in sr.ContentSequence[-2].TextValue
    assert "Left pneumothorax." in [row["impression"] for row in read_rows(tmp_path / "reviewed.csv")]
