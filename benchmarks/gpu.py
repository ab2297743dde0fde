"""Try a GPU in under eight minutes: both papers' models in fp32 and bf16, the CUDA tests, and torch.compile.

    python benchmarks/gpu.py
    python benchmarks/gpu.py --device cpu --tiny    # a rehearsal of this script, whose figures mean nothing

Nothing is downloaded: weights are untrained, and the data is the synthetic phantom. Each part runs in a process of its
own under a time limit, so one that fails or hangs costs only its own figures. The exit status is then 1.
"""

import argparse
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import psutil
import torch

import mrg
from mrg.core.batching.loader import StepLoader, worker_count
from mrg.core.device import check_precision, choose_device
from mrg.core.io.tensors import save_tensors
from mrg.core.recipes.loading import load_recipe
from mrg.core.registry.events import Events
from mrg.core.runs.folder import RunFolder
from mrg.testing.phantom import write_phantom

SCRIPT = Path(__file__).resolve()
DELTANET, THREE_MODULE = "paper/deltanet-3c", "paper/three-module-mv-t-i"
MINUTES = 7.5
LIMITS = {"build": 75, "tests": 180, "compile": 120}
"""The most seconds for one part of each kind. All parts together get `MINUTES`."""
FIGURES = "Figures: "
TINY = {
    DELTANET: {
        "encoders.report": {"width": 16, "layers": 1},
        "fusions.delta.width": 16,
        "decoder": {"width": 16, "heads": 2},
        "stages.write.batch_size": 4,
    },
    THREE_MODULE: {
        "encoders.history.width": 16,
        "fusions.disease.width": 16,
        "decoder": {"width": 16, "layers": 1},
        "interpreter.width": 16,
    },
}


class Part(NamedTuple):
    kind: str
    recipe: str = ""
    precision: str = ""


@dataclass(frozen=True)
class Trial:
    """What all parts share."""

    folder: Path
    device: torch.device
    tiny: bool

    @property
    def data(self) -> Path:
        return self.folder / "phantom"

    def overrides(self, part: Part) -> dict[str, Any]:
        """Return the changes to the paper's recipe: untrained weights, and one epoch of each stage."""
        changes: dict[str, Any] = {f"stages.{name}.epochs": 1 for name in load_recipe(part.recipe).stages}
        changes |= {"precision": part.precision, "encoders.image.weights": "none"}
        if self.tiny:
            changes |= {"encoders.image.name": "resnet18", "encoders.image.size": 32, "encoders.image.drop_blocks": 3}
            changes |= TINY[part.recipe] | {"search.max_tokens": 12}
        if part.recipe == DELTANET:
            changes["encoders.image.weights"] = str(self._resnet("resnet18" if self.tiny else "resnet152"))
        return changes

    def _resnet(self, name: str) -> Path:
        """Write untrained weights with silent residual branches. The usual ones give features beyond fp16's range."""
        from torchvision.models import get_model

        if not (path := self.folder / f"{name}.safetensors").exists():
            save_tensors(get_model(name, zero_init_residual=True).state_dict(), path)
        return path


class Training:
    """The steps of a recipe's stage `write`, through the trainer's loader."""

    def __init__(self, trial: Trial, part: Part) -> None:
        experiment = mrg.assemble(
            part.recipe, trial.data, overrides=trial.overrides(part), device=trial.device.type, quiet=True
        )
        stage, dataset, self.model, self._device = (
            experiment.stage("write"),
            experiment.train,
            experiment.model,
            trial.device,
        )
        self._stage, self._step, size = stage.settings, stage.update, stage.settings.batch_size
        stage.set_modes()
        # A rehearsal must pass through the workers too.
        self._loader = StepLoader(dataset, stage.collator(), trial.device, max(1, worker_count(trial.device)))
        self._warm_up, timed = (1, 2) if trial.tiny else (10, 40)
        epochs = (dataset.shuffled(size, 0, random.Random(seed)) for seed in range(self._warm_up + timed))
        self._steps = [keys for epoch in epochs for keys in epoch if len(keys) == size][: self._warm_up + timed]

    def _now(self) -> float:
        if self._device.type == "cuda":
            torch.cuda.synchronize()
        return time.perf_counter()

    def measure(self) -> tuple[float, float, float]:
        """Return the warm-up's seconds, the studies a second after it, and the share of time spent waiting for data.

        The wait is the host's. The GPU may be busy meanwhile, so it idles for no longer than that.
        """
        loaded, began, waited = self._loader.load(self._steps), self._now(), 0.0
        for _ in range(self._warm_up):
            self._step(next(loaded), self._stage.lr)
        warm, timed = self._now(), self._steps[self._warm_up :]
        for _ in timed:
            asked = time.perf_counter()
            batches = next(loaded)
            waited += time.perf_counter() - asked
            losses = self._step(batches, self._stage.lr)
        seconds = self._now() - warm
        if not losses.isfinite().all():
            raise ArithmeticError("The loss is not finite.")
        return warm - began, sum(map(len, timed)) / seconds, waited / seconds


def build(trial: Trial, part: Part) -> Iterator[str]:
    out, changes, began = trial.folder / f"run-{os.getpid()}", trial.overrides(part), time.perf_counter()
    mrg.build(part.recipe, trial.data, out, overrides=changes, device=trial.device.type, quiet=True)
    peak = RunFolder(out).finished_record().get("peak_gpu_memory_mb")
    yield f"built and scored in {time.perf_counter() - began:.0f} s" + (f", in {peak:,} MB of the GPU" if peak else "")
    _, rate, waiting = Training(trial, part).measure()
    yield f"trains on {rate:,.0f} studies/s, and waits for data {waiting:.1%} of the time"


def compile_components(trial: Trial, part: Part) -> Iterator[str]:
    """Compile all but the image encoder, which would take minutes. Reports differ in length, so shapes are dynamic."""
    training = Training(trial, part)
    _, eager, _ = training.measure()
    yield f"eager: {eager:,.0f} studies/s"
    backend = "aot_eager" if trial.tiny else "inductor"
    for name, component in training.model.parts.items():
        if name not in training.model.recipe.image_encoders:
            component.compile(backend=backend, dynamic=True)
    warm_up, compiled, _ = training.measure()
    yield f"{backend}: {compiled:,.0f} studies/s, {compiled / eager:.2f} times eager, after {warm_up:.0f} s of warm-up"


def run_limited(command: list[str], folder: Path, seconds: float) -> tuple[int | None, list[str]]:
    """Return the exit status, None if the time ran out, and the lines of output."""
    environment = os.environ | {"MRG_CACHE": str(folder / "cache"), "HF_HUB_OFFLINE": "1", "PYTHONUNBUFFERED": "1"}
    log, status = folder / "output.txt", None
    with log.open("wb") as file:
        process = psutil.Popen(command, cwd=SCRIPT.parents[1], env=environment, stdout=file, stderr=file)
        try:
            with suppress(subprocess.TimeoutExpired, psutil.TimeoutExpired):
                status = process.wait(seconds)
        finally:
            if status is None:
                for each in (*process.children(recursive=True), process):
                    with suppress(psutil.NoSuchProcess):
                        each.kill()
    return status, log.read_text(encoding="utf-8", errors="replace").splitlines()


def run_part(trial: Trial, part: Part, seconds: float) -> bool:
    """Run a part, print what it measured and any failure, and return whether it succeeded."""
    if seconds < 1:
        print("  FAILED: no time was left.")
        return False
    if part.kind == "tests":
        # Collecting the whole suite would take much of the time.
        files = [path for path in SCRIPT.parents[1].glob("tests/**/test_*.py") if b"cuda" in path.read_bytes()]
        arguments = ["-m", "pytest", "-m", "cuda", "-q", "--tb=short", "-rfE", *map(str, sorted(files))]
    else:
        arguments = [str(SCRIPT), "--device", trial.device.type, *["--tiny"] * trial.tiny]
        arguments += ["--part", str(trial.folder), *part]
    status, lines = run_limited([sys.executable, *arguments], trial.folder, seconds)
    shown = [line.removeprefix(FIGURES) for line in lines if line.startswith(FIGURES)]
    if status != 0:
        cause = f"stopped after {seconds:.0f} s" if status is None else f"exit status {status}"
        shown += [f"FAILED: {cause}. The output ends:", *(f"| {line}" for line in lines[-60:])]
    elif part.kind == "tests":
        shown += lines[-1:]
    print("\n".join(f"  {line}" for line in shown))
    return status == 0


def run_all(trial: Trial, minutes: float) -> bool:
    deadline, device = time.monotonic() + 60 * minutes, trial.device
    where = torch.cuda.get_device_name() if device.type == "cuda" else "CPU"
    label = "REHEARSAL at tiny sizes, whose figures mean nothing. " * trial.tiny
    print(f"{label}{where}, torch {torch.__version__}. Synthetic data and untrained weights.")
    precisions = ["fp32", "bf16"]
    try:
        check_precision("bf16", device, "Its parts are left out.")
    except mrg.MrgError as error:
        print(error)
        precisions.remove("bf16")
    write_phantom(trial.data, Events(), patients=10 if trial.tiny else 100)
    parts = [
        *(Part("build", recipe, precision) for precision in precisions for recipe in (DELTANET, THREE_MODULE)),
        Part("tests"),
        *(Part("compile", recipe, precisions[-1]) for recipe in (DELTANET, THREE_MODULE)),
    ]
    succeeded = []
    for part in parts:
        print(" ".join(part).strip(), flush=True)
        succeeded.append(run_part(trial, part, min(LIMITS[part.kind] * minutes / MINUTES, deadline - time.monotonic())))
    print(f"{label}{sum(succeeded)} of {len(parts)} parts succeeded.")
    return all(succeeded)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--tiny", action="store_true", help="rehearse with tiny models")
    parser.add_argument("--minutes", type=float, default=MINUTES, help="the time for all parts together")
    parser.add_argument("--part", nargs=4, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if not (torch.cuda.is_available() if arguments.device == "cuda" else arguments.tiny):
        sys.exit("This needs a GPU and a CUDA build of torch. Without them, --device cpu --tiny rehearses the script.")
    device = choose_device(arguments.device)
    if arguments.part:
        trial, part = Trial(Path(arguments.part[0]), device, arguments.tiny), Part(*arguments.part[1:])
        for figures in (build if part.kind == "build" else compile_components)(trial, part):
            print(FIGURES + figures)
        return
    with TemporaryDirectory() as folder:
        sys.exit(not run_all(Trial(Path(folder).resolve(), device, arguments.tiny), arguments.minutes))


if __name__ == "__main__":
    main()
