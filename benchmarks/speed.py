"""Sets each stage beside its fastest peer, as a ratio within one run, on a GPU if there is one.

    python benchmarks/speed.py [--json] [NAME ...]

Each case's function in `speed_cases/` says what it times. All of them take about half an hour, and those of scoring
need Unix. To measure a processor without its bf16, set ONEDNN_MAX_CPU_ISA=AVX512_CORE_VNNI.
"""

import argparse
import multiprocessing
import platform
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import torch
from speed_cases import decoding, encoding, scoring, serving, training
from speed_cases.common import Result

from mrg.cli.common import print_json, print_table
from mrg.core.device import choose_device, cpu_has_bf16
from mrg.core.text import counted

CASES = {
    "frozen-resnet": encoding.frozen_vs_timm,
    "frozen-vs-onnxruntime": encoding.frozen_vs_onnxruntime,
    "fine-tuning": encoding.fine_tuning_vs_timm,
    "fine-tuning-vs-fp32": encoding.fine_tuning_vs_fp32,
    "many-drafts": serving.many_drafts,
    "search-vs-transformers": decoding.search_vs_transformers,
    "score-600": scoring.score_600,
    "score-6000": scoring.score_6000,
    "score-growth": scoring.score_growth,
    "train-cached": training.train_cached,
    "train-efficiency": training.train_efficiency,
    "loader": training.loader,
    "scale": training.scale,
    "decode-cached": decoding.decode_cached,
    "two-builds": serving.two_builds,
    "first-draft": serving.first_draft,
    "retrieval": serving.retrieval,
}


def describe(device: torch.device) -> str:
    """Name the GPU, or the processor with its threads and whether it computes bf16."""
    if device.type == "cuda":
        return torch.cuda.get_device_name()
    listing = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", listing.read_text()) if listing.exists() else None
    name = model[1] if model else platform.processor() or platform.machine()
    return f"{name} {'with' if cpu_has_bf16() else 'without'} bf16, {counted(torch.get_num_threads(), 'thread')}"


def measure(name: str) -> Result:
    """Run one case, and name the device."""
    torch.manual_seed(0)
    device = choose_device("auto")
    return CASES[name](device) | {"device": describe(device)}


def main() -> None:
    """Run the cases that are named, or all, and print their results."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(CASES))
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(CASES):
        parser.error(f"unknown: {', '.join(sorted(unknown))}")
    results = {}
    for name in arguments.names or CASES:
        print(f"Measuring {name}", file=sys.stderr)
        # A process each, so that one's memory does not count towards the next's peak.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            results[name] = process.submit(measure, name).result()
    if arguments.json:
        print_json(results)
        return
    keys = ("ratio", "ours", "baseline", "unit", "seconds", "peak_memory_mb")
    cells = ([name, *(result.get(key, "") for key in keys)] for name, result in results.items())
    print(next(iter(results.values()))["device"])
    print_table(["", *keys], ([f"{cell:.2f}" if isinstance(cell, float) else cell for cell in row] for row in cells))


if __name__ == "__main__":
    main()
