"""The working tree's speed against release 1's, on the same machine in one run.

    python benchmarks/speedup.py [--json] [NAME ...]

Release 1 comes from git. Each side runs in a process of its own, and the two take turns.
The exit status is 1 if a case fails or misses its target.
"""

import argparse
import json
import os
import pkgutil
import shutil
import subprocess
import sys
from collections.abc import Generator, Iterator
from contextlib import closing
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import speedup_cases
from speedup_cases import Case, Side, Turn

RELEASE_1 = "f941f4b"
RELEASE_1_NEEDS = {"yaml": "pyyaml", "charset_normalizer": "charset-normalizer"}
SCRIPT = Path(__file__).resolve()
WORKING_TREE = SCRIPT.parents[1]


class CaseError(Exception):
    """A case gave no figures that can be compared."""


def find_cases() -> dict[str, Case]:
    modules = (import_module(f"speedup_cases.{module.name}") for module in pkgutil.iter_modules(speedup_cases.__path__))
    return {name: case for module in modules for name, case in getattr(module, "CASES", {}).items()}


def extract_release_1(folder: Path) -> Path:
    """Write release 1's files into `folder`, and return their root."""
    if missing := [package for module, package in RELEASE_1_NEEDS.items() if not find_spec(module)]:
        raise SystemExit(f"Release 1 needs packages that are not installed. Run: pip install {' '.join(missing)}")
    archive, tree = folder / "release-1.zip", folder / "release-1"
    try:
        subprocess.run(["git", "archive", "--output", archive, RELEASE_1], cwd=WORKING_TREE, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise SystemExit(f"Release 1 is commit {RELEASE_1}, so this needs git and a full clone. {error}") from None
    shutil.unpack_archive(archive, tree)
    return tree


def serve_turns(name: str, tree: Path, shared: Path) -> None:
    """In a side's process: answer each line of input with one turn of the case, as a line of JSON."""
    # Whatever the case prints goes to stderr, so that it is not taken for an answer.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    import mrg

    assert Path(mrg.__file__).resolve().parents[1] == tree, f"mrg came from {mrg.__file__}, not from {tree}."
    turns = find_cases()[name].measure(Side(tree != WORKING_TREE, Path.cwd(), shared))
    for _ in sys.stdin:
        print(json.dumps(next(turns)), file=answers, flush=True)


def request_turns(name: str, tree: Path, folder: Path, shared: Path) -> Generator[Turn, None, None]:
    """Start a side's process, and yield its turns. It is idle between them, and ends when the generator is closed."""
    folder.mkdir()
    environment = os.environ | {"PYTHONPATH": str(tree), "MRG_CACHE": str(folder / "cache")}
    if data := os.environ.get("MRG_TEST_DATA"):
        environment["MRG_TEST_DATA"] = str(Path(data).resolve())
    command = [sys.executable, str(SCRIPT), name, "--side", str(tree), str(shared)]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=folder, env=environment, stdin=pipe, stdout=pipe, text=True) as process:
        assert process.stdin and process.stdout
        while True:
            print(file=process.stdin, flush=True)
            if not (answer := process.stdout.readline()):
                raise CaseError(f"It stopped on {'the working tree' if tree == WORKING_TREE else 'release 1'}.")
            yield Turn(*json.loads(answer))


def compare(name: str, case: Case, release_1: Path) -> dict[str, Any]:
    """Measure one case on both sides."""
    with TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve()
        (shared := folder / "shared").mkdir()
        with (
            closing(request_turns(name, release_1, folder / "release-1", shared)) as old,
            closing(request_turns(name, WORKING_TREE, folder / "working-tree", shared)) as new,
        ):
            pairs = [(next(old), next(new)) for _ in range(case.turns)]
    if any(first.output != second.output for first, second in pairs):
        raise CaseError("The two sides computed different results.")
    before, now = (median(turn.figure for turn in turns) for turns in zip(*pairs, strict=True))
    more, less = (now, before) if case.higher_is_better else (before, now)
    ratio = more / less if less else float("inf")
    targets = {}
    if case.speedup is not None:
        targets[f"{case.speedup:g} times"] = ratio >= case.speedup
    if case.limit is not None and case.higher_is_better:
        targets[f"at least {case.limit:g}"] = now >= case.limit
    elif case.limit is not None:
        targets[f"at most {case.limit:g}"] = now <= case.limit
    figures = {"release_1": before, "now": now, "unit": case.unit, "ratio": ratio}
    return figures | {"target": ", ".join(targets), "met": all(targets.values())}


def table_rows(results: dict[str, dict[str, Any]]) -> Iterator[list[str]]:
    for name, result in results.items():
        if "error" in result:
            yield [name, "", "", "", "", result["error"]]
        else:
            target = result["target"] and f"{result['target']}: {'met' if result['met'] else 'MISSED'}"
            before, now, ratio = (f"{result[key]:.4g}" for key in ("release_1", "now", "ratio"))
            yield [name, before, now, result["unit"], ratio, target]


def main() -> None:
    cases = find_cases()
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(cases))
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--side", nargs=2, type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(cases):
        parser.error(f"unknown: {', '.join(sorted(unknown))}. The cases are: {', '.join(cases)}")
    if arguments.side:
        serve_turns(arguments.names[0], *arguments.side)
        return
    results: dict[str, dict[str, Any]] = {}
    with TemporaryDirectory() as temporary:
        release_1 = extract_release_1(Path(temporary).resolve())
        for name in arguments.names or cases:
            print(f"Measuring {name}", file=sys.stderr)
            try:
                results[name] = compare(name, cases[name], release_1)
            except CaseError as error:
                results[name] = {"error": str(error), "met": False}
    # Only now, because importing mrg sets an OpenMP variable that release 1's side must not inherit.
    from mrg.cli.common import print_json, print_table

    if arguments.json:
        print_json(results)
    else:
        print_table(["", "release 1", "now", "unit", "ratio", "target"], table_rows(results))
    sys.exit(not all(result["met"] for result in results.values()))


if __name__ == "__main__":
    main()
