"""Kill a build of MIMIC-CXR's size in mid-epoch, and measure how soon `--resume` takes its next step.

    python benchmarks/scale.py [--studies N] [--folder KEPT]

The recipe is recommended.yaml with a tiny untrained image encoder. The studies are invented, with images of 8 by 8
pixels. With a folder that an earlier call has kept, only the resume is measured again. The exit status is 1 if it
misses either limit.
"""

import argparse
import csv
import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from datetime import date, timedelta
from itertools import accumulate
from pathlib import Path
from string import ascii_lowercase
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil
from PIL import Image

MOST_SECONDS, MOST_GB = 120, 6
LABELS = 14
MRG = Path(__file__).with_name("tiny_encoder.py")
SETTINGS = {
    "encoders.image": {"use": "tiny", "frozen": True, "reads": ["images", "prior.images"]},
    "stages.write": {"log_steps": 1, "checkpoint_steps": 5},
}


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_gb: float


def invented_rows(studies: int, rng: random.Random) -> Iterator[dict[str, object]]:
    """Yield a manifest's rows in MIMIC-CXR's proportions: 3.5 studies a patient, 1.65 images and 60 words a study."""
    words = ["".join(rng.choices(ascii_lowercase, k=rng.randint(2, 9))) for _ in range(4000)]
    zipf = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def sentence() -> str:
        return " ".join(rng.choices(words, cum_weights=zipf, k=rng.randint(5, 15))).capitalize() + "."

    stock = [sentence() for _ in range(2000)]
    for number in range(studies):
        patient, views = int(number / 3.5), ["frontal", "lateral"] if rng.random() < 0.65 else ["frontal"]
        labels = rng.choices(["", "1", "0", "-1"], [80, 12, 5, 3], k=LABELS)
        yield {
            "study_id": f"s{number}",
            "patient_id": f"p{patient}",
            "split": {0: "test", 1: "val"}.get(patient % 100, "train"),
            "time": date(2000, 1, 1) + timedelta(rng.randrange(8000)),
            "images": "|".join(f"images/{number // 1000}/{number}-{view}.png" for view in views),
            "views": "|".join(views),
            "indication": sentence(),
            "report": " ".join([*rng.choices(stock, k=rng.randint(2, 8)), sentence()]),
            **{f"label:finding {n}": label for n, label in enumerate(labels)},
        }


def write_data(manifest: Path, studies: int) -> None:
    """Write the images, and then the manifest, so that its presence means that the data is whole."""
    rng = random.Random(0)
    rows = list(invented_rows(studies, rng))
    for row in rows:
        paths = [manifest.parent / name for name in str(row["images"]).split("|")]
        paths[0].parent.mkdir(parents=True, exist_ok=True)
        for path in paths:
            Image.frombytes("L", (8, 8), rng.randbytes(64)).save(path, compress_level=0)
    with manifest.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def logged_steps(run: Path) -> list[int]:
    lines = (run / "log.jsonl").read_bytes().splitlines() if (run / "log.jsonl").exists() else []
    return [json.loads(line)["step"] for line in lines if b'"step_end"' in line and line.endswith(b"}")]


def build_until(manifest: Path, run: Path, reached: Callable[[], bool]) -> Cost:
    """Run `mrg build --resume`, and kill it once `reached`. Memory is the sum over its processes, sampled."""
    command = [sys.executable, MRG, "build", "--recipe", "recommended.yaml", "--data", manifest, "--out", run]
    flags = [word for key, value in SETTINGS.items() for word in ("--set", f"{key}={json.dumps(value)}")]
    environment = os.environ | {"MRG_CACHE": str(run.with_name("cache"))}
    began, peak = time.monotonic(), 0
    with psutil.Popen([*command, *flags, "--resume"], env=environment, stdout=subprocess.DEVNULL) as build:
        try:
            while not reached():
                if build.poll() is not None:
                    sys.exit(f"The build ended, with status {build.returncode}, before it could be killed.")
                with suppress(psutil.NoSuchProcess):
                    peak = max(peak, sum(each.memory_info().rss for each in (build, *build.children(recursive=True))))
                time.sleep(0.2)
            return Cost(time.monotonic() - began, sum(build.cpu_times()[:4]), peak / 1e9)
        finally:
            with suppress(psutil.NoSuchProcess):
                build.kill()


def show(name: str, cost: Cost) -> None:
    print(f"{name}: {cost.seconds:.0f} s ({cost.cpu_seconds:.0f} s of CPU), {cost.peak_gb:.2f} GB", flush=True)


def measure(folder: Path, studies: int) -> Cost:
    manifest, run = folder / "data" / "studies.csv", folder / "run"
    if not manifest.exists():
        print(f"Inventing {studies:,} studies", file=sys.stderr)
        write_data(manifest, studies)
    if not (checkpoint := run / "checkpoint.safetensors").exists():
        show("To the first checkpoint", build_until(manifest, run, checkpoint.exists))
    before = len(logged_steps(run))
    cost = build_until(manifest, run, lambda: len(logged_steps(run)) > before)
    if (step := logged_steps(run)[before]) == 1:
        sys.exit("The build began again at step 1, and not from its checkpoint.")
    show(f"Resumed, to the end of step {step}", cost)
    return cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--studies", type=int, default=228_000)
    parser.add_argument("--folder", type=Path, help="keep the data, the cache and the run here")
    arguments = parser.parse_args()
    with nullcontext(arguments.folder) if arguments.folder else TemporaryDirectory() as folder:
        cost = measure(Path(folder, str(arguments.studies)), arguments.studies)
    met = cost.seconds <= MOST_SECONDS and cost.peak_gb <= MOST_GB
    print(f"Within {MOST_SECONDS} s and {MOST_GB} GB: {'met' if met else 'MISSED'}")
    sys.exit(not met)


if __name__ == "__main__":
    main()
