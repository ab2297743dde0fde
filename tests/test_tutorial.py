"""Follows docs/tutorial.md block by block, in an environment of its own and without a network."""

import json
import os
import shlex
import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from tests.manual import DOCS, blocks, shows

pytestmark = pytest.mark.skipif(not (shutil.which("bash") and shutil.which("git")), reason="needs bash and git")


def make_environment(folder):
    """It can import our packages, but pip installs into it and not among them."""
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/python*/site-packages")
    (packages / "ours.pth").write_text(
        "".join(f"import site; site.addsitedir({p!r})\n" for p in site.getsitepackages())
    )
    for tool in ("mrg", "pip", "pytest"):
        script = folder / "bin" / tool
        script.write_text(f'#!/bin/sh\nexec {shlex.quote(str(folder / "bin" / "python"))} -P -m {tool} "$@"\n')
        script.chmod(0o755)
    return packages


def variables(environment, repository):
    inherited = {key: value for key, value in os.environ.items() if not key.startswith(("GIT_", "PYTEST_"))}
    author = {f"GIT_{role}_{key}": "test" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}
    return (
        inherited
        | author
        | {
            "PATH": f"{environment / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "REPOSITORY": repository.as_uri(),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "PIP_NO_INDEX": "1",
            "PIP_NO_DEPS": "1",  # They are all there, and finding that out takes pip many seconds.
            "PIP_NO_BUILD_ISOLATION": "0",  # pip takes this as the value of build isolation itself.
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        }
    )


def run(commands, folder, env, note):
    """Returns what they printed, and the folder in which they ended."""
    # An isolated build would download its backend.
    script = commands.replace("python -m build", "python -m build --no-isolation") + f"pwd > {shlex.quote(str(note))}"
    done = subprocess.run(["bash", "-euc", script], cwd=folder, env=env, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, f"{commands}\n{done.stdout}\n{done.stderr}"
    return done.stdout, Path(note.read_text().strip())


def test_the_tutorial_leads_to_a_published_plugin(tmp_path):
    environment, repository, folder = tmp_path / "venv", tmp_path / "published.git", tmp_path / "empty"
    packages, env = make_environment(environment), variables(environment, repository)
    subprocess.run(["git", "init", "--quiet", "--bare", repository], env=env, check=True)
    folder.mkdir()

    printed = ""
    for language, title, body in blocks((DOCS / "tutorial.md").read_text(encoding="utf-8")):
        if title:
            assert (folder / title).is_file(), f"The package has no {title} to replace."
            (folder / title).write_text(body, encoding="utf-8")
        elif language == "sh":
            printed, folder = run(body, folder, env, tmp_path / "cwd")
        else:
            assert [line for line in body.splitlines() if not shows(printed, line)] == [], printed

    origin = json.loads(next(packages.glob("mrg_laterality-*.dist-info/direct_url.json")).read_text())
    assert origin["url"] == repository.as_uri()
    assert "def named" in (packages / "mrg_laterality" / "plugin.py").read_text()
    score = json.loads((folder / "runs" / "laterality" / "metrics.json").read_text())["scores"]["laterality"]
    assert 0 < score["value"] < 1
    # The run was made before the archive and the commit, and a real one would hold patient data.
    for listing in ([sys.executable, "-m", "tarfile", "-l", *folder.glob("dist/*.tar.gz")], ["git", "ls-files"]):
        names = subprocess.run(listing, cwd=folder, env=env, capture_output=True, text=True, check=True).stdout
        assert "registry.yaml" in names and "runs/" not in names
