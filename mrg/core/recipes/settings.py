"""The sections of a recipe that configure the core rather than a plugin."""

from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_serializer,
)

from mrg.core.defaults import DEFAULTS
from mrg.core.optim.schedules import SCHEDULES

Share = Annotated[float, Field(ge=0, lt=1)]


def _list_optimizers(schema: dict[str, Any]) -> None:
    from mrg.core.optim.optimizers import OPTIMIZERS  # It imports torch, which reading these settings does not need.

    schema["enum"] = [*OPTIMIZERS]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class VocabularySettings(_Section):
    """The tokenizer that is fitted on the training texts."""

    kind: Literal["words", "phrases", "unigram"] = "words"
    """Common words whole; those and, in formulaic reports, phrases; or the pieces of a unigram language model."""
    size: PositiveInt = 8000
    """The most tokens."""
    min_count: PositiveInt = 2
    """A rarer word is spelled from pieces."""


class SearchSettings(_Section):
    """How the decoder's hypotheses are found."""

    beams: PositiveInt = 3
    """The hypotheses of the beam search; 1 is greedy."""
    length_penalty: NonNegativeFloat | Literal["auto"] = 1.0
    """A hypothesis's log-probability is divided by its length to this power. `auto` tunes it, for a beam search."""
    min_tokens: PositiveInt = 1
    """The shortest draft."""
    max_tokens: PositiveInt | Literal["auto"] = "auto"
    """The longest draft, and where training reports are cut."""
    no_repeat: NonNegativeInt = 0
    """No run of this many tokens occurs twice in a draft; 0 for no limit."""
    repeats: bool = False
    """Whether a draft may have a sentence twice."""
    samples: NonNegativeInt = 0
    """Draw this many hypotheses in place of the beam search."""
    temperature: PositiveFloat = 1.0
    """Below 1, samples keep closer to the likeliest tokens."""
    top_p: Annotated[float, Field(gt=0, le=1)] = 1.0
    """Sample among the likeliest tokens that together have this probability."""
    tune: dict[str, Annotated[list[int | float], Field(min_length=1)]] = {}
    """Keys of this section or options of a reranker, with values to try. The best on validation are kept."""
    batch_size: PositiveInt = 64
    """The studies drafted at once; proportionally fewer with more than 8 samples."""

    def for_validation(self) -> "SearchSettings":
        """Return the settings of the beam search, with which checkpoints are validated."""
        return self.model_copy(update={"samples": 0})


class Stage(_Section):
    """One stage of training."""

    losses: Annotated[dict[str, PositiveFloat], Field(min_length=1)]
    """Each loss and its weight."""
    frozen: list[str] = []
    """Components that do not train in this stage. The gradient still passes through them."""
    epochs: PositiveInt = 30
    """The most passes over the training split."""
    patience: PositiveInt = 10
    """Stop after this many epochs without a better checkpoint."""
    min_epochs: NonNegativeInt = 0
    """Earlier checkpoints are not kept: they can score well by writing one report for everyone."""
    average: bool = False
    """Keep the mean of the weights from `min_epochs` to the last epoch, rather than the best checkpoint."""
    monitor: str = DEFAULTS["monitor"]
    """The score that picks the checkpoint, or `auc`. Without `auc`, a stage that runs no decoder goes by its loss."""
    batch_size: PositiveInt = 32
    """The studies of one step, over all processes."""
    micro_batch_size: PositiveInt | None = None
    """The most studies in memory at once. The gradients of a step's passes add up."""
    log_steps: PositiveInt = 100
    """Within an epoch, log the mean losses after every so many steps."""
    checkpoint_steps: PositiveInt = 1000
    """Within an epoch, save a checkpoint after every so many steps. One is also saved after each epoch."""
    optimizer: Annotated[str, Field(json_schema_extra=_list_optimizers)] = "adam"
    """An optimiser of `torch.optim`, in lower case."""
    optimizer_options: dict[str, Any] = {}
    """Its arguments other than `lr`, `betas` and `weight_decay`, such as `{momentum: 0.9}`."""
    lr: PositiveFloat = 5e-4
    """The highest learning rate."""
    schedule: Annotated[str, Field(json_schema_extra={"enum": [*SCHEDULES]})] = "constant"
    """How the learning rate changes over the stage."""
    schedule_options: dict[str, Any] = {}
    """The schedule's own settings, such as `{step_size: 10, gamma: 0.5}`."""
    warmup: Share | None = None
    """The share of the stage over which the rate rises. Each schedule has a default."""
    lr_factors: dict[str, PositiveFloat] = {}
    """Components whose learning rate is `lr` times a factor, such as 0.1 for pretrained ones."""
    betas: Annotated[list[Share], Field(min_length=2, max_length=2)] = [0.9, 0.999]
    """The two decay rates of Adam and its relatives."""
    weight_decay: NonNegativeFloat = 0.0
    """Weight decay, passed to the optimiser."""
    clip: NonNegativeFloat = 0.0
    """The largest gradient norm; 0 for no limit."""
    label_smoothing: Share = 0.0
    """The label smoothing of `decoder.words`."""
    augment: NonNegativeInt | Literal["fresh"] = 0
    """Each epoch takes an image or one of this many altered copies. `fresh` alters it anew, for encoders that train."""
    drop_views: Share = 0.0
    """The share of studies that lose some of their images in each epoch, so that the model can draft from fewer."""
    reward: dict[str, PositiveFloat] = {}
    """For `decoder.reward`: scores and their weights."""
    reward_samples: Annotated[int, Field(ge=2)] = 4
    """For `decoder.reward`: the reports drawn for each study."""

    @property
    def copies(self) -> int:
        """The number of fixed, altered copies of each training image."""
        return 0 if self.augment == "fresh" else self.augment

    @property
    def ignored(self) -> list[str]:
        """The keys for which the optimiser has no argument."""
        from mrg.core.optim.optimizers import OPTIMIZERS, STAGE_KEYS, arguments_of

        return [key for key in STAGE_KEYS if self.optimizer in OPTIMIZERS and key not in arguments_of(self.optimizer)]

    @model_serializer(mode="wrap")
    def _without_ignored(self, serialise: Any) -> dict[str, Any]:
        ignored = self.ignored
        return {key: value for key, value in serialise(self).items() if key not in ignored}


class FineTuning(_Section):
    """How an image encoder's last blocks learn the training reports' findings, before any stage."""

    blocks: PositiveInt = 3
    """How many of its last blocks train. The rest keep their weights."""
    epochs: PositiveInt | Literal["auto"] = "auto"
    """The passes over the training split. `auto` is one for every 400 training studies, and at most 6."""
    lr: PositiveFloat = 3.5e-3
    """The highest learning rate of AdamW, on a one-cycle schedule."""
    batch_size: PositiveInt = 16
    """The studies of one step, over all processes."""
    micro_batch_size: PositiveInt | None = None
    """The most studies in memory at once. By default, as many as have about 128 images, and at least 4."""
