"""What intervals and controls cost, in CPU time, beside one plain pycocoevalcap scoring of the same prepared text."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import click
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge

from mrg.core.data.loading import load_data
from mrg.core.data.settings import DataSettings
from mrg.core.evaluation.protocol import make_protocol
from mrg.scoring.alignment import align, train_and_val
from mrg.scoring.intervals import RESAMPLES, with_intervals
from mrg.scoring.metric_specs import make_metrics
from mrg.scoring.predictions import read_predictions
from mrg.scoring.scorer import Scorer

JOBS = ("Plain pycocoevalcap", f"Preparation, scores and {RESAMPLES:,} resamples", "The same, with both controls")


def _seconds(job: str, predictions: Path, path: Path, protocol: str) -> float:
    data, drafts = load_data(path, DataSettings(), images=False), read_predictions(predictions)
    studies = align(drafts, data)
    train, val = train_and_val(data, studies)
    reports = [drafts[study.id] for study in studies]
    prepare = make_protocol(protocol, [study.report for study in train])
    wanted = {study.id: [prepare.reference(study.report)] for study in studies}
    given = {study.id: [prepare.report(drafts[study.id])] for study in studies}

    def plain() -> object:
        bleu = Bleu(4).compute_score(wanted, given, verbose=0)
        return bleu, Rouge().compute_score(wanted, given), Cider().compute_score(wanted, given)

    def scorer() -> Scorer:
        return Scorer(make_metrics(["bleu", "rouge-l", "cider"]), protocol, studies, train=train, val=val)

    def resampled() -> object:
        made = scorer()
        return with_intervals(made.reduce, made.statistics(reports), made.patients)

    run = dict(zip(JOBS, (plain, resampled, lambda: scorer().evaluate(reports)), strict=True))[job]
    began = time.process_time()
    run()
    return time.process_time() - began


@click.command(help=__doc__)
@click.argument("predictions", type=Path)
@click.argument("path", metavar="DATA", type=Path)
@click.option("--protocol", default="r2gen", show_default=True)
@click.option("--repeats", default=3, show_default=True, help="The quickest counts.")
def main(predictions: Path, path: Path, protocol: str, repeats: int) -> None:
    # A process for each scoring, because a user's finds the caches of n-grams empty.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        seconds = {
            job: min(pool.submit(_seconds, job, predictions, path, protocol).result() for _ in range(repeats))
            for job in JOBS
        }
    for job, taken in seconds.items():
        click.echo(f"{job}: {taken:.2f} s, {taken / seconds[JOBS[0]]:.1f} times")


if __name__ == "__main__":
    main()
