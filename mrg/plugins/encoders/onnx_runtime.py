"""Running a network in ONNX Runtime. It is exported in memory, from its own code and weights."""

import io
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

_NO_TELEMETRY = "ORT_DISABLE_TELEMETRY"
_MOST_BYTES = 1 << 30
"""A graph with its weights must stay well within protobuf's limit of 2 GB."""
_TOLERANCE = 1e-4


def import_onnxruntime() -> Any:
    """Import ONNX Runtime with its telemetry off. It reads that switch once, as it loads."""
    if "onnxruntime" in sys.modules and os.environ.get(_NO_TELEMETRY) != "1":
        raise RuntimeError(f"the program has loaded it with telemetry on. Set {_NO_TELEMETRY}=1 first.")
    os.environ[_NO_TELEMETRY] = "1"
    runtime = import_module("onnxruntime")
    runtime.disable_telemetry_events()  # Windows has a channel that the variable does not close.
    return runtime


@contextmanager
def _quietly() -> Iterator[None]:
    """Silence the exporter. When it fails, its C++ prints the whole graph on stdout, which would spoil `--json`."""
    stdout = os.dup(1)
    try:
        with Path(os.devnull).open("wb") as nowhere, warnings.catch_warnings(action="ignore"):
            os.dup2(nowhere.fileno(), 1)
            yield
    finally:
        os.dup2(stdout, 1)
        os.close(stdout)


def onnx_session(network: nn.Module, example: Tensor) -> Callable[[Tensor], list[Tensor]]:
    """Return a function that does what `network` does, for inputs of the example's shape. It is checked on that."""
    if sum(weight.nbytes for weight in network.parameters()) > _MOST_BYTES:
        raise ValueError("the network is too large to export.")
    runtime, graph, expected = import_onnxruntime(), io.BytesIO(), network(example)
    with _quietly():
        # The tracing exporter, since the newer one takes several times as long.
        torch.onnx.export(network, (example,), graph, input_names=["inputs"], dynamo=False)  # type: ignore[arg-type]
    options = runtime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = torch.get_num_threads(), 4
    options.add_session_config_entry("session.force_spinning_stop", "1")  # Between runs, torch needs the cores.
    session = runtime.InferenceSession(graph.getvalue(), options, ["CPUExecutionProvider"])

    def run(inputs: Tensor) -> list[Tensor]:
        return list(map(torch.from_numpy, session.run(None, {"inputs": inputs.detach().contiguous().numpy()})))

    if any(torch.dist(ours, its) > _TOLERANCE * ours.norm() for ours, its in zip(expected, run(example), strict=True)):
        raise ValueError("it gives other features.")
    return run
