"""The options that say where the jobs of `mrg bench` and `mrg tune` run."""

import functools
from collections.abc import Callable
from typing import Any

import click

_OF_SLURM = ("partition", "time", "gpus", "memory", "cpus")


def job_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add `--jobs` and Slurm's options. The command gets `jobs`, `debug`, and `slurm`, which is None without it."""

    @click.option(
        "--jobs",
        type=click.IntRange(1),
        default=1,
        metavar="N",
        help="Run N jobs at once. A bench on Slurm submits them all, unless N is above 1.",
    )
    @click.option("--slurm", is_flag=True, help="Run the jobs on Slurm, rather than on this machine.")
    @click.option("--partition", metavar="NAME", help="Slurm's partition. Default: the cluster's.")
    @click.option("--time", metavar="LIMIT", help="Such as 90m. A job that reaches it is queued again. Default: 4h.")
    @click.option("--gpus", type=click.IntRange(0), metavar="N", help="Each job's GPUs. A build uses one.")
    @click.option("--memory", metavar="SIZE", help="Each job's memory, such as 32G.")
    @click.option("--cpus", type=click.IntRange(1), metavar="N", help="Each job's CPUs.")
    @functools.wraps(command)
    def with_jobs(*arguments: Any, slurm: bool, **options: Any) -> Any:
        from mrg.jobs.slurm import SlurmSettings

        given = {name: value for name in _OF_SLURM if (value := options.pop(name)) is not None}
        if given and not slurm:
            raise click.UsageError(f"--{next(iter(given))} is an option of --slurm. Add that.")
        debug = click.get_current_context().meta.get("debug", False)
        return command(*arguments, slurm=SlurmSettings(**given) if slurm else None, debug=debug, **options)

    return with_jobs
