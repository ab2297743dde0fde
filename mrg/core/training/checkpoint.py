"""The state of training after an epoch, in one safetensors file that is replaced atomically."""

import json
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from torch import Tensor

from mrg.core.errors import MrgError
from mrg.core.io.tensors import save_tensors


@dataclass
class StageRecord:
    epochs: int = 0
    best_epoch: int = 0
    merit: float | None = None
    validation: dict[str, float] = field(default_factory=dict)
    """The figures of the best epoch."""
    done: bool = False


@dataclass
class Checkpoint:
    stages: dict[str, StageRecord] = field(default_factory=dict)
    weights: dict[str, Tensor] = field(default_factory=dict)
    best: dict[str, Tensor] = field(default_factory=dict)
    optimizer: dict[int, dict[str, Tensor]] = field(default_factory=dict)

    def records(self) -> dict[str, Any]:
        return {name: asdict(record) for name, record in self.stages.items()}

    def save(self, path: Path) -> None:
        groups = {"weights": self.weights, "best": self.best} | {str(n): s for n, s in self.optimizer.items()}
        tensors = {f"{group}/{k}": v for group, held in groups.items() for k, v in held.items()}
        save_tensors(tensors, path, {"stages": json.dumps(self.records())})

    @classmethod
    def load(cls, path: Path) -> "Checkpoint":
        """An empty checkpoint if there is no file yet."""
        if not path.exists():
            return cls()
        groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
        try:
            with safe_open(path, "pt") as file:
                stages = {name: StageRecord(**record) for name, record in json.loads(file.metadata()["stages"]).items()}
                for key in file.keys():  # noqa: SIM118
                    group, _, name = key.partition("/")
                    groups[group][name] = file.get_tensor(key).clone()
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise MrgError(f"{path} is damaged ({error}). Delete it to train from the beginning.") from error
        return cls(stages, groups.pop("weights", {}), groups.pop("best", {}), {int(n): s for n, s in groups.items()})
