"""Having the C library's allocator keep the memory that a training step frees."""

import ctypes
import os
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_MOST_KEPT = 1 << 30
_LARGEST_BLOCKS = (32 << 20, 256 << 20)
"""Older releases of glibc accept only the first."""


def keep_freed_memory() -> None:
    """Keep up to a gigabyte of freed memory for reuse, for the rest of the process.

    glibc otherwise hands large tensors back to the system, and each step on a CPU spends up to a tenth of its time on
    page faults. Other allocators, and a glibc that the user has tuned, are left alone.
    """
    tuned = "glibc.malloc" in os.environ.get("GLIBC_TUNABLES", "") or any(
        name in os.environ for name in ("MALLOC_TRIM_THRESHOLD_", "MALLOC_MMAP_THRESHOLD_")
    )
    if platform.libc_ver()[0] == "glibc" and not tuned:
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_TRIM_THRESHOLD, _MOST_KEPT)
        for size in _LARGEST_BLOCKS:
            mallopt(_M_MMAP_THRESHOLD, size)
