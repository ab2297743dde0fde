"""How often the paired test of `mrg compare` errs, and its intervals cover, on simulated reports.

    python benchmarks/calibration.py [--trials 4000] [--patients 20 100] [--resamples 200]

A simulated draft is its reference with words replaced at random. A patient has one or more studies, and how well a
system does varies from patient to patient, so that a patient's studies are alike. Each trial draws a test set from a
large population, whose own difference is the truth. The last rows, of a tenth as many trials, show what
resampling studies would give instead.
"""

import argparse
from collections.abc import Sequence
from unittest.mock import patch

import numpy as np

from mrg.comparison.paired import Rows, difference, estimate
from mrg.core.evaluation import intervals
from mrg.core.evaluation.significance import LEVEL
from mrg.core.registry.options import make

KEYS = ("bleu-4", "rouge-l", "cider")


class Population:
    """Three systems on many patients: the first two equally good, the third better."""

    def __init__(self, patients: int) -> None:
        random = np.random.default_rng(0)
        self.metrics = [make("metric", name) for name in ("bleu", "rouge-l", "cider")]
        owner = np.arange(patients).repeat(random.geometric(0.4, patients))
        self.studies = np.split(np.arange(len(owner)), np.flatnonzero(np.diff(owner)) + 1)
        references = [random.integers(200, size=random.integers(12, 40)) for _ in owner]
        texts = [" ".join(map(str, words)) for words in references]
        self.systems: list[Rows] = []
        for right in (4, 4, 5):
            skill = random.beta(right, 4, patients)[owner]
            drafts = [
                " ".join(map(str, np.where(random.random(len(words)) < share, words, -1)))
                for words, share in zip(references, skill, strict=True)
            ]
            blocks = [metric.statistics(drafts, texts) for metric in self.metrics]
            self.systems.append(np.hstack(blocks))
        ends = np.cumsum([block.shape[1] for block in blocks])
        self.columns = [slice(end - block.shape[1], end) for end, block in zip(ends, blocks, strict=True)]

    def reduce(self, rows: Rows) -> dict[str, float]:
        parts = zip(self.metrics, self.columns, strict=True)
        return {key: value for metric, columns in parts for key, value in metric.reduce(rows[:, columns]).items()}


def simulate(
    population: Population, patients: int, trials: int, *, by_patient: bool = True, resamples: int
) -> dict[str, tuple[float, float]]:
    """For each score: the share of false positives, and the share of intervals that cover a true difference."""
    random = np.random.default_rng(patients)
    one, twin, better = population.systems
    truth = {key: population.reduce(better)[key] - population.reduce(one)[key] for key in KEYS}
    counts = np.zeros((len(KEYS), 2))
    for _ in range(trials):
        drawn = [population.studies[each] for each in random.integers(len(population.studies), size=patients)]
        sizes, studies = [len(each) for each in drawn], np.concatenate(drawn)
        units = np.arange(patients).repeat(sizes) if by_patient else np.arange(len(studies))
        # Exchanging the twins for some patients removes the small difference that a finite population has.
        exchanged = (random.random(patients) < 0.5).repeat(sizes)[:, None]
        twins = np.where(exchanged, twin[studies], one[studies]), np.where(exchanged, one[studies], twin[studies])
        with patch.object(intervals, "RESAMPLES", resamples):
            first, second, plain, best = (
                estimate(population.reduce, [rows], list(map(str, units)))
                for rows in (*twins, one[studies], better[studies])
            )
        for count, key in zip(counts, KEYS, strict=True):
            gain = difference(best, plain, key)
            count += [difference(first, second, key)["p"] < LEVEL, gain["low"] <= truth[key] <= gain["high"]]
    return {key: (false, covered) for key, (false, covered) in zip(KEYS, (counts / trials).tolist(), strict=True)}


def main(trials: int, sizes: Sequence[int], resamples: int) -> None:
    population = Population(2000)
    noise = 1.96 * (LEVEL * (1 - LEVEL) / trials) ** 0.5
    print(f"{trials} trials, which know a rate near 5% or 95% to ±{noise:.1%}; {resamples} resamples")
    print("patients  resampling  score    false positives  coverage")
    for patients, by_patient in [*((size, True) for size in sizes), (sizes[0], False)]:
        rates = simulate(
            population, patients, trials if by_patient else trials // 10, by_patient=by_patient, resamples=resamples
        )
        for key, (false, covered) in rates.items():
            unit = "patients" if by_patient else "studies"
            print(f"{patients:>8}  {unit:<10}  {key:<7}  {false:>15.1%}  {covered:>8.1%}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--trials", type=int, default=4000)
    parser.add_argument("--patients", type=int, nargs="+", default=[20, 100])
    parser.add_argument("--resamples", type=int, default=200, help="Fewer than in a comparison, to save time.")
    given = parser.parse_args()
    main(given.trials, given.patients, given.resamples)
