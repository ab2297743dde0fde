import sys
from types import SimpleNamespace

import pytest
import torch

from mrg.comparison.bench import processes
from mrg.core.recipes.loading import load_recipe
from mrg.core.registry.events import Events

# It notes its GPU. The job of seed 0 then runs until that of seed 3 has started.
WORKER = """
import json, os, pathlib, time
request = json.loads(input())
out = pathlib.Path(request["out"])
(out / str(request["seed"])).write_text(os.environ.get("CUDA_VISIBLE_DEVICES", "unset"))
for _ in range(3000):
    if (out / ("3" if request["seed"] == 0 else "0")).exists():
        break
    time.sleep(0.01)
"""


@pytest.mark.parametrize(
    ("device", "visible", "expected"),
    [("cuda", None, {"0", "1"}), ("cuda", "5, GPU-8f2e,-1,3", {"5", "GPU-8f2e"}), ("cpu", None, {"unset"})],
)
def test_each_job_gets_the_least_busy_visible_gpu(device, visible, expected, tmp_path, monkeypatch):
    monkeypatch.setattr(processes, "_COMMAND", (sys.executable, "-c", WORKER))
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    if visible:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    entry, folder = SimpleNamespace(name="", recipe=load_recipe("baselines/constant")), SimpleNamespace(path=tmp_path)
    jobs = [SimpleNamespace(entry=entry, folder=folder, seed=seed, label="", overwrite=False) for seed in range(4)]
    processes.Builder(tmp_path, device, 2, False, Events()).build(jobs)
    long, *short = ((tmp_path / str(seed)).read_text() for seed in range(4))
    assert all(job.finished for job in jobs)
    assert len(set(short)) == 1 and {long, *short} == expected
