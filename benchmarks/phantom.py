"""Does each mechanism work? Builds recipes on the synthetic phantom, and checks their drafts against its truth.

    python benchmarks/phantom.py change|views|interpreter|recommended --out DIR [--split val|test] [--json]

Finished runs in DIR are reused, those of `mrg bench` too.
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import mrg
from mrg.cli.common import print_json, print_table
from mrg.core.registry.events import Events
from mrg.progress import Display
from mrg.testing.phantom import default_phantom
from mrg.testing.phantom.truth import INDICATION_ONLY, LATERAL_ONLY, SIZES
from mrg.testing.phantom.wording import Statements, read_statements

Pair = tuple[dict[str, Any], Statements]

DELTANET, THREE_MODULE = {"sizes": "deltanet"}, {"sizes": "three-module"}
# The last stage of MV+T+I, as long and as fast, without the interpreter's loss.
CONTROL = {"stages.refine.losses.interpreter.drafts": None}
BENCHMARKS: dict[str, dict[str, tuple[str, dict[str, Any]]]] = {
    "change": {
        "basic": ("paper/deltanet-basic", DELTANET),
        "own-history": ("paper/deltanet-self", DELTANET),
        "deltanet": ("deltanet", {}),
    },
    "views": {
        "sv": ("paper/three-module-sv", THREE_MODULE),
        "mv": ("paper/three-module-mv", THREE_MODULE),
        "mv-t": ("paper/three-module-mv-t", THREE_MODULE),
    },
    "interpreter": {
        "mv-t-i": ("paper/three-module-mv-t-i", THREE_MODULE),
        "mv-t-longer": ("paper/three-module-mv-t-i", THREE_MODULE | CONTROL),
    },
    "recommended": {
        "deltanet": ("deltanet", {}),
        "mv-t-i": ("paper/three-module-mv-t-i", THREE_MODULE),
        "recommended": ("recommended", {}),
    },
}


def read_rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def f1(pairs: Sequence[Pair], topics: Sequence[str]) -> float:
    sets = [(set(truth["facts"]) & set(topics), said.facts & set(topics)) for truth, said in pairs]
    return 2 * sum(len(true & said) for true, said in sets) / sum(len(true) + len(said) for true, said in sets)


def share_right(pairs: Sequence[Pair], detail: str) -> float:
    """Of the true statements of one kind, the share that the drafts make too, of the same finding."""
    right = [getattr(said, detail).get(kind) == value for truth, said in pairs for kind, value in truth[detail].items()]
    return sum(right) / len(right)


def measure(drafts: dict[str, str], truths: Sequence[dict[str, Any]]) -> dict[str, float]:
    pairs = [(truth, read_statements(drafts[truth["study_id"]])) for truth in truths]
    return {
        "changes": sum(len(truth["changes"]) for truth in truths),
        "changes right": share_right(pairs, "changes"),
        "changes invented": sum(len(said.changes.keys() - truth["changes"].keys()) for truth, said in pairs),
        "sides right": share_right(pairs, "sides"),
        "sizes right": share_right(pairs, "sizes"),
        "frontal F1": f1(pairs, [*SIZES, "cardiomegaly"]),
        "lateral-only F1": f1(pairs, LATERAL_ONLY),
        "indication-only F1": f1(pairs, INDICATION_ONLY),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("benchmark", choices=BENCHMARKS)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--split", choices=("val", "test"), default="test")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()

    manifest = default_phantom(Events(Display()))
    truths = [truth for truth in read_rows(manifest.with_name("truth.jsonl")) if truth["split"] == arguments.split]
    results = {}
    for name, (recipe, overrides) in BENCHMARKS[arguments.benchmark].items():
        folder = recipe.replace("/", "-") + ("-control" if CONTROL.keys() <= overrides.keys() else "")
        run = mrg.build(recipe, manifest, arguments.out / "runs" / folder / "seed-0", overrides=overrides, resume=True)
        if arguments.split == "test":
            drafts = {row["study_id"]: row["report"] for row in read_rows(run.path / "predictions.jsonl")}
        else:
            drafts = {draft.study_id: draft.report for draft in run.generate_many(manifest, split="val")}
        results[name] = measure(drafts, truths)
    if arguments.json:
        print_json({"synthetic": True, "split": arguments.split, "results": results})
    else:
        print(f"SYNTHETIC: the phantom's {len(truths)} {arguments.split} studies.")
        keys = next(iter(results.values()))
        print_table(["", *results], ([key, *(round(each[key], 3) for each in results.values())] for key in keys))


if __name__ == "__main__":
    main()
