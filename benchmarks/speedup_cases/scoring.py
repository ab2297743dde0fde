"""Scoring with its controls, and consensus (minimum Bayes risk) drafting, on real reports."""

import csv
import json
import random
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from types import SimpleNamespace

import numpy as np

from speedup_cases import Case, Side, Turn, real_data, run_mrg, timed

MIX = {"bleu-4": 1, "cider": 0.05}
SAMPLES, NEIGHBOURS, STUDIES = 32, 400, 20
NOT_COMPARED = ("protocol_plugin", "against_controls", "headlines", "warnings")
"""The keys of `mrg score --json` that release 1 lacks, and the warnings, which it words differently."""


def score(side: Side, *, options: tuple[str, ...]) -> Iterator[Turn]:
    """The whole command, on published drafts of Open-I's test split. The output is its result, to nine decimals."""
    drafts, data = real_data("scored/cvt2distilgpt2-predictions.csv"), real_data("open-i/r2gen")
    while True:
        seconds, printed = timed(
            lambda: run_mrg("score", drafts, "--data", data, "--protocol=r2gen", "--json", *options)
        )
        result = json.loads(printed, parse_float=lambda number: round(float(number), 9))
        del result["controls"]["constant"]  # Release 1 seeks it among fewer reports, and finds a weaker one.
        yield Turn(seconds, {key: value for key, value in result.items() if key not in NOT_COMPARED})


def _spliced(reports: list[str], generator: random.Random) -> str:
    """The start of one report and the end of another: like a sampled draft, it is new text in familiar wording."""
    first, second = generator.sample(reports, 2)
    share = generator.random()
    return first[: int(share * len(first))] + second[int(share * len(second)) :]


def consensus(side: Side, *, manifest: str) -> Iterator[Turn]:
    """The time to choose among one study's samples, after a turn that is not timed. The output is the choices.

    The neighbours are training reports drawn at random, and the samples are spliced from the first few.
    """
    from mrg.sdk import make_plugin

    module, name = (
        ("mrg.core.model.judge", "Judge") if side.is_release_1 else ("mrg.core.generation.utility", "Utility")
    )
    with real_data(manifest).open(encoding="utf-8") as file:
        train = [row["report"] for row in csv.DictReader(file) if row["split"] == "train"]
    parts = [SimpleNamespace(make=partial(make_plugin, "metric", metric)) for metric in ("bleu", "cider")]
    utility, generator = getattr(import_module(module), name)(parts, train), random.Random(0)

    def study() -> tuple[list[str], list[str], list[float]]:
        neighbours = generator.choices(train, k=NEIGHBOURS)
        samples = list(dict.fromkeys(_spliced(neighbours[:8], generator) for _ in range(SAMPLES)))
        weights = [0.5 / len(samples)] * len(samples) + [generator.random() / NEIGHBOURS for _ in neighbours]
        return samples, samples + neighbours, weights

    def turn() -> Turn:
        studies = [study() for _ in range(STUDIES)]
        return timed(lambda: [int(np.argmax(utility.expected(MIX, *each))) for each in studies], per=STUDIES)

    turn()
    while True:
        yield turn()


def consensus_drafting(side: Side) -> Iterator[Turn]:
    """The time for a study in `generate_many`, with 32 samples, 400 neighbours and `borrow`. The output is the drafts.

    Release 1 builds the run: `deltanet.yaml` with a tiny untrained image encoder, for two epochs on real reports.
    """
    import mrg

    source, manifest, folder = real_data("ultrasound/breast/studies.csv"), side.shared / "data.csv", side.shared / "run"
    if side.is_release_1:
        with source.open(encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        with manifest.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["study_id", "split", "images", "report"])
            for split, count in (("train", NEIGHBOURS + 20), ("val", 4), ("test", 16)):
                for row in [row for row in rows if row["split"] == split][:count]:
                    writer.writerow(
                        [row["study_id"], split, source.parent / row["images"].split("|")[0], row["report"]]
                    )
        overrides = {
            "encoders.image": {"name": "resnet18", "weights": "none", "size": 64, "drop_blocks": 3},
            "retriever.standardise": True,
            "stages.write": {"epochs": 2, "min_epochs": 0},
            "search": {"samples": SAMPLES, "temperature": 0.5, "consensus": MIX, "neighbours": NEIGHBOURS}
            | {"neighbour_share": 0.5, "borrow": 0.5},
        }
        mrg.build("deltanet", manifest, folder, overrides=overrides, device="cpu", quiet=True)
    run = mrg.load(folder, device="cpu", quiet=True)

    def draft() -> list[str]:
        return [each.report for each in run.generate_many(manifest, split="test")]

    count = len(draft())
    while True:
        yield timed(draft, per=count)


CASES = {
    "score": Case(partial(score, options=("--metric=bleu", "--metric=rouge-l", "--metric=cider")), "s", speedup=5),
    "score-with-meteor": Case(partial(score, options=()), "s", turns=1),
    "consensus-chinese": Case(partial(consensus, manifest="ultrasound/breast/studies.csv"), "s a study", speedup=4),
    "consensus-english": Case(partial(consensus, manifest="cov-ctr/studies.csv"), "s a study", speedup=4),
    "consensus-drafting": Case(consensus_drafting, "s a study"),
}
