"""How many of the machine's cores this process may use."""

import os


def usable_cpus() -> int:
    """Count this process's share of the cores, which `torchrun`'s processes on one machine divide."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, cores // int(os.environ.get("LOCAL_WORLD_SIZE", 1)))
