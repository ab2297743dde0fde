"""The state of training, in one safetensors file that is replaced atomically."""

import json
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from torch import Tensor

from mrg.core.errors import MrgError
from mrg.core.io.tensors import checksum_of, save_tensors
from mrg.core.runs.upgrade.record import with_scores

_GROUPS = ("weights", "best", "random")


@dataclass
class StageRecord:
    """How far a stage has come, as `run.json` gives it."""

    epochs: int = 0
    best_epoch: int = 0
    score: float | None = None
    """The validation score of the best epoch, negated where lower is better."""
    validation: dict[str, float] = field(default_factory=dict)
    """The figures of the best epoch."""
    done: bool = False


@dataclass
class EpochProgress:
    """The steps taken of an unfinished epoch, and the sum of each of their losses."""

    steps: int = 0
    sums: list[float] = field(default_factory=list)


@dataclass
class Checkpoint:
    """All that resuming needs of one model's training."""

    stages: dict[str, StageRecord] = field(default_factory=dict)
    weights: dict[str, Tensor] = field(default_factory=dict)
    best: dict[str, Tensor] = field(default_factory=dict)
    random: dict[str, Tensor] = field(default_factory=dict)
    """Within an epoch, the state of each process's random generator, by rank and kind of device."""
    optimizer: dict[int, dict[str, Any]] = field(default_factory=dict)
    """The state of each parameter: tensors, and values that JSON can hold."""
    scaler: dict[str, Any] = field(default_factory=dict)
    """The state of fp16's loss scaling."""
    progress: EpochProgress = field(default_factory=EpochProgress)
    scores: list[float] = field(default_factory=list)
    """The validation scores of the unfinished stage, which its schedule may follow."""

    def records(self) -> dict[str, Any]:
        """Return each stage's record as JSON."""
        return {name: asdict(record) for name, record in self.stages.items()}

    def save(self, path: Path) -> None:
        """Write the checkpoint with a checksum."""
        groups = {name: getattr(self, name) for name in _GROUPS} | {str(n): s for n, s in self.optimizer.items()}
        tensors = {
            f"{group}/{k}": v for group, held in groups.items() for k, v in held.items() if isinstance(v, Tensor)
        }
        plain = {n: {k: v for k, v in s.items() if not isinstance(v, Tensor)} for n, s in self.optimizer.items()}
        facts = {
            "stages": self.records(),
            "scaler": self.scaler,
            "progress": asdict(self.progress),
            "scores": self.scores,
            "optimizer": plain,
            "checksum": checksum_of(tensors),
        }
        save_tensors(tensors, path, {key: json.dumps(value) for key, value in facts.items()})

    @classmethod
    def load(cls, path: Path) -> "Checkpoint":
        """Read a checkpoint, or return an empty one if there is no file yet."""
        if not path.exists():
            return cls()
        groups: dict[str, dict[str, Any]] = defaultdict(dict)
        try:
            with safe_open(path, "pt") as file:
                facts = {key: json.loads(value) for key, value in (file.metadata() or {}).items()}
                tensors = {key: file.get_tensor(key).clone() for key in file.keys()}  # noqa: SIM118
            if "checksum" in facts and facts["checksum"] != checksum_of(tensors):
                raise ValueError("it does not match its checksum")
            for key, tensor in tensors.items():
                group, _, name = key.partition("/")
                groups[group][name] = tensor
            for number, plain in facts.get("optimizer", {}).items():
                groups[number] |= plain
            weights, best, random = (groups.pop(name, {}) for name in _GROUPS)
            return cls(
                {name: StageRecord(**record) for name, record in with_scores(facts["stages"]).items()},
                weights,
                best,
                random,
                optimizer={int(number): state for number, state in groups.items()},
                scaler=facts.get("scaler", {}),
                progress=EpochProgress(**facts.get("progress", {})),
                scores=facts.get("scores", []),
            )
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise MrgError(f"{path} is damaged ({error}). Delete it to train from the beginning.") from error
