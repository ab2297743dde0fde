"""How often the paired test of `mrg compare` errs, and its intervals cover, in three simulations.

    python benchmarks/calibration.py [--trials 10000] [--patients 10 20 100] [--resamples 200]

Reports: a simulated draft is its reference with words replaced at random. A patient has one or more studies, and how
well a system does varies from patient to patient, so that a patient's studies are alike. Each trial draws a test set
from a large population, whose own difference is the truth. The last rows, of a tenth as many trials, show what
resampling studies would give instead.

Skew: each patient's difference is drawn from a distribution with a mean of 0.

Seeds: the patients' differences are normal, and each seed moves a system's score by a normal amount of its own.
"""

import argparse
from collections.abc import Callable, Sequence
from itertools import product

import numpy as np
from scipy.special import stdtrit

from mrg.core.registry.options import make
from mrg.scoring.intervals import Rows
from mrg.scoring.significance import LEVEL, paired_test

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

    def scores(self, means: Rows) -> Rows:
        """Compute the scores of many resamples at once, [resamples, score], from their mean statistics."""
        bleu, rouge, cider = (means[:, columns] for columns in self.columns)
        brevity = np.exp(np.minimum(0, 1 - bleu[:, 1] / bleu[:, 0]))
        return np.column_stack([brevity * (bleu[:, 2:6] / bleu[:, 6:]).prod(axis=1) ** 0.25, rouge, cider])


def simulate(
    population: Population, patients: int, trials: int, *, by_patient: bool = True, resamples: int
) -> dict[str, tuple[float, float]]:
    """For each score: the share of false positives, and the share of intervals that cover a true difference."""
    random = np.random.default_rng(patients)
    one, twin, better = population.systems
    truth = np.subtract(*population.scores(np.stack([better.mean(axis=0), one.mean(axis=0)])))
    counts = np.zeros((len(KEYS), 2))
    for _ in range(trials):
        drawn = [population.studies[each] for each in random.integers(len(population.studies), size=patients)]
        sizes, studies = [len(each) for each in drawn], np.concatenate(drawn)
        # Exchanging the twins for some patients removes the small difference that a finite population has.
        exchanged = (random.random(patients) < 0.5).repeat(sizes)[:, None]
        twins = np.where(exchanged, twin[studies], one[studies]), np.where(exchanged, one[studies], twin[studies])
        units = np.array(sizes if by_patient else [1] * len(studies))
        draws = random.integers(len(units), size=(resamples, len(units))) + len(units) * np.arange(resamples)[:, None]
        # How often each resample has each unit, after a first row that is the test set itself.
        times = np.vstack([np.ones(len(units)), np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape)])
        first, second, plain, best = (
            population.scores(times @ np.add.reduceat(rows, units.cumsum() - units) / (times @ units)[:, None])
            for rows in (*twins, one[studies], better[studies])
        )
        for count, true, null, gains in zip(counts, truth, (first - second).T, (best - plain).T, strict=True):
            same, gain = (paired_test(each[0], each[1:], units.tolist()) for each in (null, gains))
            count += [same["p"] < LEVEL, gain["low"] <= true <= gain["high"]]
    return {key: (false, covered) for key, (false, covered) in zip(KEYS, (counts / trials).tolist(), strict=True)}


DIFFERENCES: dict[str, Callable[[np.random.Generator, int], Rows]] = {
    "normal": lambda random, size: random.normal(size=size),
    "exponential": lambda random, size: random.exponential(size=size) - 1,
    "log-normal": lambda random, size: random.lognormal(size=size) - np.exp(0.5),
    "rare and large": lambda random, size: (
        (random.random(size) < 0.1) * random.exponential(size=size) - 0.1 + 0.1 * random.normal(size=size)
    ),
}


def false_positives(
    kind: str, patients: int, trials: int, resamples: int, seeds: int = 1, spreads: Sequence[float] = (0, 0)
) -> tuple[float, float]:
    """Return how often our test finds a difference that is not there, and how often a plain t-test over patients does.

    spreads: each system's standard deviation over seeds, in standard errors of the patients' mean difference.
    """
    random, errors = np.random.default_rng(patients), np.zeros(2)
    critical = stdtrit(patients - 1, 1 - LEVEL / 2)
    for _ in range(trials):
        luck = [spread / patients**0.5 * random.normal(size=seeds) for spread in spreads]
        differences = DIFFERENCES[kind](random, patients) + luck[0].mean() - luck[1].mean()
        resampled = differences[random.integers(patients, size=(resamples, patients))].mean(1)
        tested = paired_test(differences.mean(), resampled, [1] * patients, [scores.tolist() for scores in luck])
        errors += [tested["p"] < LEVEL, abs(differences.mean()) * patients**0.5 > critical * differences.std(ddof=1)]
    ours, plain = (errors / trials).tolist()
    return ours, plain


def main(trials: int, sizes: Sequence[int], resamples: int) -> None:
    """Print the rates of false positives and of coverage, for test sets of these sizes."""
    population = Population(2000)
    noise = 1.96 * (LEVEL * (1 - LEVEL) / trials) ** 0.5
    print(f"{trials} trials, which know a rate near 5% or 95% to ±{noise:.1%}; {resamples} resamples")
    print("patients  resampling  score    false positives  coverage")
    for patients, by_patient in [*((size, True) for size in sizes), (sizes[len(sizes) // 2], False)]:
        rates = simulate(
            population, patients, trials if by_patient else trials // 10, by_patient=by_patient, resamples=resamples
        )
        for key, (false, covered) in rates.items():
            unit = "patients" if by_patient else "studies"
            print(f"{patients:>8}  {unit:<10}  {key:<7}  {false:>15.1%}  {covered:>8.1%}", flush=True)
    print("\ndifferences     patients  false positives  of a plain t-test")
    for kind, patients in product(DIFFERENCES, sizes):
        ours, plain = false_positives(kind, patients, trials, resamples)
        print(f"{kind:<14}  {patients:>8}  {ours:>15.1%}  {plain:>17.1%}", flush=True)
    print(f"\nseeds  spreads  false positives  without the seeds ({sizes[-1]} patients)")
    for seeds, spreads in product((2, 3, 5), ((1, 1), (3, 3), (3, 0))):
        ours, plain = false_positives("normal", sizes[-1], trials, resamples, seeds, spreads)
        print(f"{seeds:>5}  {spreads!s:<7}  {ours:>15.1%}  {plain:>17.1%}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--trials", type=int, default=10000)
    parser.add_argument("--patients", type=int, nargs="+", default=[10, 20, 100])
    parser.add_argument("--resamples", type=int, default=200, help="Fewer than in a comparison, to save time.")
    given = parser.parse_args()
    main(given.trials, given.patients, given.resamples)
