"""What reproduces a result: the command that made it, and the exact software that ran."""

import json
import platform
import shlex
import subprocess
import sys
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.metadata import Distribution, distributions, version
from pathlib import Path
from typing import Any
from urllib.parse import urlparse
from urllib.request import url2pathname

import click

from mrg.core.registry.discovery import Plugin

COMMAND = "mrg.command"
"""The key under which the command line keeps its words in click's context."""
_CODE = (".py", ".yaml", ".toml")


def command() -> str:
    """Return the running `mrg` command. Of a Python program it gives only the name, as its arguments may be secret."""
    context = click.get_current_context(silent=True)
    if context and COMMAND in context.meta:
        return shlex.join(["mrg", *context.meta[COMMAND]])
    return f"Python: {Path(sys.argv[0]).name or 'interactive'}"


def _git(folder: Path, *words: str) -> str | None:
    """Return git's output, or None if git is missing or the folder is no checkout."""
    try:
        arguments = ["git", "--no-optional-locks", "-c", "core.quotePath=false", "-C", str(folder), *words]
        return subprocess.run(arguments, capture_output=True, check=True, encoding="utf-8", errors="replace").stdout
    except (OSError, subprocess.CalledProcessError):
        return None


def _is_a_copy(installed: Distribution, folder: Path) -> bool:
    """Tell whether the installed code is still that of the folder from which it was installed."""
    files = [file for file in installed.files or () if file.suffix in _CODE and file.parts[0] != ".."]
    sources = [[path for path in (folder / file, folder / "src" / file) if path.is_file()] for file in files]
    pairs = zip(files, sources, strict=True)
    return all(file.read_binary() in map(Path.read_bytes, paths) for file, paths in pairs)


@cache
def _checkout(name: str) -> dict[str, Any]:
    """Return the commit from which a distribution was installed, and whether its code differs from that commit."""
    installed = next(iter(distributions(name=name)), None)
    origin = json.loads((installed and installed.read_text("direct_url.json")) or "{}")  # PEP 610
    if "vcs_info" in origin:
        return {"commit": origin["vcs_info"]["commit_id"], "uncommitted": False}
    if not installed or "dir_info" not in origin:
        return {}
    folder = Path(url2pathname(urlparse(origin["url"]).path))
    if not (_git(folder, "ls-files") and (commit := _git(folder, "rev-parse", "HEAD"))):
        return {}
    lines = (_git(folder, "status", "--porcelain", "--untracked-files=all", ".") or "").splitlines()
    # Of untracked files only modules count: runs and recipes often lie in a checkout.
    changed = any(not line.startswith("??") or line.rstrip('"').endswith(".py") for line in lines)
    is_current = origin["dir_info"].get("editable") or _is_a_copy(installed, folder)
    return {"commit": commit.strip(), "uncommitted": changed or not is_current}


def software(plugins: Iterable[Plugin] = ()) -> dict[str, dict[str, Any]]:
    """Return the versions of Python, torch, mrg and the plugins' distributions, with any checkout's commit."""
    versions = {name: version(name) for name in ("mrg-toolkit", "torch")}
    versions |= sorted({plugin.distribution: plugin.version for plugin in plugins}.items())
    exact = {name: {"version": number, **_checkout(name)} for name, number in versions.items()}
    return {"python": {"version": platform.python_version()}} | exact


def of_scores(plugins: Iterable[Plugin], identity: Mapping[str, str]) -> dict[str, Any]:
    """Return what reproduces scores, from the scorer's plugins and its `identity`."""
    data = {"fingerprint": identity["fingerprint"]}
    return {"command": command(), "data": data, "protocol": identity["protocol"], "software": software(plugins)}


def of_run(record: Mapping[str, Any], recipe: Mapping[str, Any]) -> dict[str, Any]:
    """Return what reproduces a run, from its `run.json` and its whole recipe. An older run has no `command`."""
    versions = record.get("versions", {}) | {name.partition(":")[0]: v for name, v in record["plugins"].items()}
    return {
        "command": record.get("command"),
        "recipe": recipe,
        "seed": record["seed"],
        "data": {"fingerprint": record["data"].get("fingerprint")},
        "protocol": recipe["protocol"],
        "software": record.get("software") or {name: {"version": number} for name, number in versions.items()},
    }
