"""A frozen ResNet, the wait for one draft, and builds that share the cores. All run on the CPU, on invented images."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, cast

from speedup_cases import Case, Side, Turn, run_mrg, timed


def frozen_resnet(side: Side) -> Iterator[Turn]:
    """ResNet-50 on 224-pixel images, in the batches of four that fill the feature cache."""
    import torch

    from mrg.plugins.encoders.cnn import TorchvisionEncoder
    from mrg.sdk import Setup

    torch.manual_seed(0)
    encoder = TorchvisionEncoder(Setup(cast(Any, None)), name="resnet50", weights="timm/resnet50.a1_in1k").eval()
    batches = torch.randint(256, (4, 4, 1, 224, 224), dtype=torch.uint8)
    with torch.no_grad():
        expected = side.shared / "features.pt"
        features = encoder(batches[0]).values
        if side.is_release_1:
            torch.save(features, expected)
        assert torch.dist(features, torch.load(expected)) < 1e-5 * features.norm(), "The features differ."
        while True:
            yield timed(lambda: [encoder(batch).values.shape for batch in batches], per=4 * len(batches))


def _phantom(side: Side) -> Path:
    if not (data := side.shared / "data").exists():
        run_mrg("data", "phantom", "--out", data, "--patients", 10)
    return data


def _build(data: Path, out: Path) -> None:
    run_mrg("build", "--recipe", "deltanet", "--data", data, "--out", out, "--overwrite", "--device", "cpu")


def first_draft(side: Side) -> Iterator[Turn]:
    """From the command to one draft. Both sides open the same run of `deltanet.yaml`, which release 1 built."""
    data, run = _phantom(side), side.shared / "run"
    if side.is_release_1:
        _build(data, run)
    image = min((data / "images").glob("*-frontal.png"))
    while True:
        yield timed(lambda: run_mrg("generate", run, image, "--device", "cpu"))


def _seconds_to_build(side: Side, at_once: int) -> float:
    data, folders = _phantom(side), [side.folder / f"run-{number}" for number in range(at_once)]
    with ThreadPoolExecutor(at_once) as pool:
        return timed(lambda: list(pool.map(lambda out: _build(data, out), folders))).figure


def one_build(side: Side) -> Iterator[Turn]:
    """A small build of `deltanet.yaml` with default threads, from cached features."""
    _seconds_to_build(side, 1)
    while True:
        yield Turn(_seconds_to_build(side, 1))


def two_builds(side: Side) -> Iterator[Turn]:
    """Two such builds at once, over one alone. The target is for two cores: on more, use `taskset -c 0,1`."""
    for alone in one_build(side):
        yield Turn(_seconds_to_build(side, 2) / alone.figure)


CASES = {
    "frozen-resnet": Case(frozen_resnet, "s an image", speedup=1.3, turns=5),
    "first-draft": Case(first_draft, "s", speedup=1.5, turns=5),
    "one-build": Case(one_build, "s"),
    "two-builds": Case(two_builds, "times one alone", limit=2.5, turns=1),
}
