"""The sections of a recipe that configure the core rather than a plugin."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from mrg.core.defaults import DEFAULTS

Share = Annotated[float, Field(ge=0, lt=1)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class VocabularySettings(_Section):
    kind: Literal["words", "unigram"] = "words"
    size: PositiveInt = 8000
    min_count: PositiveInt = 2
    """A rarer word is spelled from pieces."""


class SearchSettings(_Section):
    beams: PositiveInt = 3
    length_penalty: NonNegativeFloat = 1.0
    """A hypothesis's log-probability is divided by its length to this power."""
    max_tokens: PositiveInt | Literal["auto"] = "auto"
    batch_size: PositiveInt = 64


class Stage(_Section):
    losses: Annotated[dict[str, PositiveFloat], Field(min_length=1)]
    frozen: list[str] = []
    epochs: PositiveInt = 30
    patience: PositiveInt = 10
    """Stop after this many epochs without a better checkpoint."""
    min_epochs: NonNegativeInt = 0
    """Earlier checkpoints are not kept: they can score well by writing one report for everyone."""
    monitor: str = DEFAULTS["monitor"]
    batch_size: PositiveInt = 32
    """The studies of one step, over all processes."""
    micro_batch_size: PositiveInt | None = None
    """The most studies in memory at once. The gradients of a step's passes add up."""
    optimizer: Literal["adam", "adamw"] = "adam"
    lr: PositiveFloat = 5e-4
    schedule: Literal["constant", "cosine"] = "constant"
    betas: Annotated[list[Share], Field(min_length=2, max_length=2)] = [0.9, 0.999]
    weight_decay: NonNegativeFloat = 0.0
    clip: NonNegativeFloat = 0.0
    """The largest gradient norm; 0 for no limit."""
    label_smoothing: Share = 0.0
