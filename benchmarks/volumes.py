"""Does a whole volume give what its middle slice misses? Builds volume.yaml on the synthetic CT phantom, twice.

    python benchmarks/volumes.py findings --out DIR [--split val|test] [--json]
    python benchmarks/volumes.py memory --out DIR [--json]

`findings` checks the drafts against the phantom's truth. The control is the same recipe on the middle slice alone.
`memory` builds for one epoch on 100 and on 400 of the phantom's patients, each in its own process, on Linux.
The phantom, and finished runs, in DIR are reused.
"""

import argparse
import json
import multiprocessing
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

import mrg
from mrg.cli.common import print_json, print_table
from mrg.core.findings.reading import fitted_extractor
from mrg.core.registry.events import Events
from mrg.progress import Display
from mrg.sdk import Finding
from mrg.testing.phantom import write_phantom
from mrg.testing.phantom.ct_truth import FINDINGS

SYSTEMS: dict[str, dict[str, Any]] = {"volume": {}, "middle-slice": {"data.max_images": 1}}
PATIENTS = (100, 400)

Case = tuple[dict[str, Any] | None, Finding | None]
"""A true finding and the draft's finding of that name. One of them may be missing."""


def read_rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def cases_of(drafts: Mapping[str, str], truths: Sequence[dict[str, Any]]) -> dict[str, list[Case]]:
    """Pair true and drafted findings, by name. True ones that the middle slice cuts are left out."""
    cases: dict[str, list[Case]] = {name: [] for name in FINDINGS}
    read = fitted_extractor(None).extract([drafts[truth["study_id"]] for truth in truths])
    for truth, findings in zip(truths, read, strict=True):
        true, said = {each["name"]: each for each in truth["findings"]}, {f.name: f for f in findings if f.stated}
        for name in true.keys() | said.keys():
            if not (name in true and true[name]["on_middle_slice"]):
                cases.setdefault(name, []).append((true.get(name), said.get(name)))
    return cases


def f1(cases: Sequence[Case]) -> float:
    hits = sum(map(all, cases))
    return 2 * hits / max(1, hits + len(cases))


def measure(drafts: Mapping[str, str], truths: Sequence[dict[str, Any]]) -> dict[str, float]:
    by_name = cases_of(drafts, truths)
    cases = [case for own in by_name.values() for case in own]
    found = [(true, said) for true, said in cases if true and said]
    zoned = [(true, said) for true, said in found if true["zone"]]
    return {
        "findings off the middle slice": sum(true is not None for true, _ in cases),
        "found": len(found),
        "invented": sum(true is None for true, _ in cases),
        "F1": f1(cases),
        **{f"F1, {name}": f1(by_name[name]) for name in FINDINGS},
        "found, side right": sum(said.side == true["side"] for true, said in found),
        "found in a lobe": len(zoned),
        "found, lobe right": sum(f"{true['zone']} lobe" in (said.place or "") for true, said in zoned),
    }


def findings(manifest: Path, out: Path, split: str) -> dict[str, dict[str, float]]:
    truths = [truth for truth in read_rows(manifest.with_name("truth.jsonl")) if truth["split"] == split]
    results = {}
    for name, overrides in SYSTEMS.items():
        run = mrg.build("volume", manifest, out / "runs" / name, overrides=overrides, resume=True)
        if split == "test":
            drafts = {row["study_id"]: row["report"] for row in read_rows(run.path / "predictions.jsonl")}
        else:
            drafts = {draft.study_id: draft.report for draft in run.generate_many(manifest, split=split)}
        results[name] = measure(drafts, truths)
    return results


def _one_epoch(manifest: Path) -> None:
    with TemporaryDirectory() as scratch:
        mrg.build("volume", manifest, Path(scratch, "run"), overrides={"stages.write": {"epochs": 1, "min_epochs": 0}})


def memory(manifest: Path) -> dict[str, dict[str, float]]:
    """Sample the resident memory. Mapped files, such as the cache's, count apart: the system takes them back."""
    lines, results = manifest.read_text(encoding="utf-8").splitlines(keepends=True), {}
    for patients in PATIENTS:
        part = manifest.with_name(f"first-{patients}.csv")
        part.write_text("".join(lines[: 1 + patients]), encoding="utf-8")
        child = multiprocessing.get_context("spawn").Process(target=_one_epoch, args=(part,))
        child.start()
        process, samples = psutil.Process(child.pid), []
        while child.is_alive():
            samples.append(process.memory_info())
            child.join(0.02)
        if child.exitcode:
            raise SystemExit(f"The build on {patients} patients failed.")
        results[f"{patients} patients"] = {
            "peak MB, own": max(each.rss - each.shared for each in samples) // 2**20,
            "peak MB, with mapped files": max(each.rss for each in samples) // 2**20,
        }
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("benchmark", choices=("findings", "memory"))
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--split", choices=("val", "test"), default="test")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()

    manifest = arguments.out / "phantom" / "studies.csv"
    if not manifest.exists():
        write_phantom(manifest.parent, Events(Display()), ct=True)
    is_memory = arguments.benchmark == "memory"
    results = memory(manifest) if is_memory else findings(manifest, arguments.out, arguments.split)
    if arguments.json:
        print_json({"synthetic": True, **({} if is_memory else {"split": arguments.split}), "results": results})
    else:
        print("SYNTHETIC: the CT phantom" + ("." if is_memory else f"'s {arguments.split} studies."))
        keys = next(iter(results.values()))
        print_table(["", *results], ([key, *(round(each[key], 3) for each in results.values())] for key in keys))


if __name__ == "__main__":
    main()
