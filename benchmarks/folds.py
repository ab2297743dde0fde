"""Cross-validates a recipe by patient within the training and validation studies. The test split is left out.

    python benchmarks/folds.py RECIPE --data D --out DIR [--set KEY=VALUE] [--search '{KEY: VALUE}'] [--metric M]

Each --search is a row: the same four models, with these keys of `search` changed. Finished runs in DIR are reused.
The held-out fold is a run's validation split, so each stage keeps its last or its averaged weights, and the search is
not tuned. Do not use a component that calibrates itself on that split, such as `threshold: tuned`.
"""

import argparse
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import mrg
from mrg.cli.common import print_json, print_table
from mrg.core.contracts.dataset import Data
from mrg.core.contracts.study import Study
from mrg.core.data.check import check_data
from mrg.core.data.loading import load_data
from mrg.core.data.manifest import write_manifest
from mrg.core.data.samples import Sample, make_samples
from mrg.core.evaluation.controls import constant_report
from mrg.core.evaluation.intervals import intervals, resample
from mrg.core.evaluation.scorer import Scorer
from mrg.core.evaluation.specs import make_metrics
from mrg.core.generation.utility import Utility, sample_reports
from mrg.core.io.yaml import parse
from mrg.core.modeling.retrieval import RetrievalIndex
from mrg.core.recipes.layers import parse_overrides
from mrg.core.recipes.loading import load_recipe, read_section
from mrg.core.recipes.settings import SearchSettings
from mrg.core.registry.events import Events

FOLDS, CONSTANT = 4, "constant report"


def holding_out(data: Data, fold: int) -> Data:
    def split(study: Study) -> Study:
        return replace(study, split="val" if zlib.crc32(study.patient.encode()) % FOLDS == fold else "train")

    return replace(data, studies=[split(study) for study in data.studies if study.split != "test"])


def likeness(sample: Sample) -> float:
    """To the most similar training study, if the retriever looked for one."""
    return max((score for score in sample.scores if score is not None), default=np.nan)


def measure(scorer: Scorer, rows: dict[str, list[str]], chosen: Sequence[int]) -> dict[str, Any]:
    """Each row's main scores on the `chosen` studies, and its paired leads over the constant report."""
    patients, results = [scorer.patients[n] for n in chosen], {}
    statistics = {name: scorer.statistics(reports)[list(chosen)] for name, reports in rows.items()}
    values = {name: scorer.reduce(each) for name, each in statistics.items()}
    samples = {name: resample(scorer.reduce, each, patients) for name, each in statistics.items()}
    for name in rows:
        leads = {key: values[name][key] - values[CONSTANT][key] for key in scorer.headlines}
        found = intervals(leads, {key: samples[name][key] - samples[CONSTANT][key] for key in leads})
        results[name] = {key: {"value": values[name][key], "lead": lead} for key, lead in found.items()}
    return results


def cross_validate(
    recipe: str, path: Path, out: Path, changes: Sequence[str], searches: Sequence[str], metrics: Sequence[str]
) -> dict[str, Any]:
    overrides = parse_overrides(changes) | {"search.tune": None}
    checked = load_recipe(recipe, overrides)
    overrides |= {f"stages.{name}.min_epochs": s.epochs for name, s in checked.stages.items() if not s.average}
    settings = {
        text: read_section(SearchSettings, checked.search.model_dump() | parse(text, "--search"), "--search")
        for text in searches or ["{}"]
    }
    data, held = load_data(path, checked.data), list[Sample]()
    examined = check_data(data, Events(), images=checked.reads_images, settings=checked.data)
    rows: dict[str, list[str]] = {name: [] for name in (CONSTANT, *settings)}
    out.mkdir(parents=True, exist_ok=True)
    for fold in range(FOLDS):
        part, manifest = holding_out(data, fold), out / f"fold-{fold}.csv"
        write_manifest(manifest, part)
        predictor = mrg.build(recipe, manifest, out / f"fold-{fold}", overrides=overrides, resume=True)._predictor
        samples = make_samples(part.studies, examined.images)
        own = [sample for sample in samples if sample.study.split == "val" and sample.study.scored]
        train = [study.report for study in part.studies if study.split == "train"]
        index = RetrievalIndex(samples, predictor.bank)
        held += index.with_priors(predictor.retriever, own)
        rows[CONSTANT] += [constant_report(train, train)] * len(own)
        utility = Utility(checked.metrics, sample_reports(train))  # A run without consensus saves no reports.
        for name, search in settings.items():
            generator = replace(predictor.generator, search=search, utility=utility)
            drafts = generator.generate(index.with_priors(predictor.retriever, own, search.neighbours))
            rows[name] += [draft.report for draft in drafts]

    scorer = Scorer(make_metrics(metrics), checked.protocol, [sample.study for sample in held])
    groups = {"all": list(range(len(held)))}
    if not np.isnan(alike := [likeness(sample) for sample in held]).any():
        order = np.argsort(alike).tolist()
        groups["the quarter most like a training image"] = order[3 * len(held) // 4 :]
        groups["the rest"] = order[: 3 * len(held) // 4]
    return {name: {"studies": len(each), "rows": measure(scorer, rows, each)} for name, each in groups.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("recipe")
    for name in ("--data", "--out"):
        parser.add_argument(name, type=Path, required=True)
    for name in ("--set", "--search", "--metric"):
        parser.add_argument(name, action="append", default=[])
    parser.add_argument("--json", action="store_true")
    given = parser.parse_args()

    results = cross_validate(given.recipe, given.data, given.out, given.set, given.search, given.metric)
    if given.json:
        print_json(results)
        return
    cell = "{value:.3f}, {lead[value]:+.3f} ({lead[low]:.3f} to {lead[high]:.3f})".format_map
    for name, group in results.items():
        print(f"\n{group['studies']} held-out studies, {name}: each score, and its lead over the constant report.")
        keys = list(group["rows"][CONSTANT])
        print_table(["", *keys], ([row, *(cell(each[key]) for key in keys)] for row, each in group["rows"].items()))


if __name__ == "__main__":
    main()
