"""The contracts of the parts of a model: encoders, fusions, decoders and interpreters.

A constructor takes a `Setup`, then its options as keyword-only parameters.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

import torch
from PIL.Image import Image
from torch import Tensor, nn

from mrg.core.contracts.jobs import Failure, JobAware
from mrg.core.contracts.memory import Memory, Shape
from mrg.core.contracts.states import state_loss
from mrg.core.contracts.vocabulary import Vocabulary

Memories = Mapping[str, Memory]


@dataclass(frozen=True)
class Setup:
    """What the core knows when it makes a component."""

    vocabulary: Vocabulary
    """Fitted on the training split. An interpreter gets the decoder's."""
    inputs: Mapping[str, Shape] = field(default_factory=dict)
    """The memories that a fusion or a decoder will be given."""
    topics: tuple[str, ...] = ()
    priors: int = 0
    """The most priors that a study can have."""
    pretrained: bool = True
    """False when no weights may be fetched: in a dry run, and when a run's own weights are about to be loaded."""
    saved: Path | None = None
    """When a run is being opened, the folder that `Component.save` was given."""
    located: tuple[str, ...] = ()
    """The findings that a `Locator` is to point at: those of which the training split has enough boxes."""


class Component(nn.Module, ABC):
    """A part of a model. Its constructor takes a `Setup`, and then its options."""

    needs_topics: ClassVar[bool] = False
    """Whether the recipe must name labelers."""
    bears_no_topics: ClassVar[bool] = False
    """Whether it still works, in a recipe with a decoder, if those labelers find no topic in the data."""
    needs_training: ClassVar[bool] = False
    """Whether its weights begin random, so that a recipe which never trains them is refused."""
    supports_bf16: bool = False
    """Whether an encoder gains from bf16 on a CPU, and so is run under autocast there. Its result is made fp32."""
    trains_in_bf16: bool = False
    """The same for training alone, and for a fusion or a decoder's `forward` too. It still drafts in fp32."""
    captions: ClassVar[Mapping[str, str]] = {}
    """What a page calls the memories that it gives or shows, by their names."""

    def save(self, folder: Path) -> None:
        """Write what the constructor needs, apart from weights, to work offline. Create `folder` if you use it."""

    def unstored_weights(self) -> Collection[str]:
        """List the state-dict keys that a run leaves out, as the constructor loads them from elsewhere. Optional.

        It must do so even when `setup.saved` is given, and make sure that they are the same weights.
        """
        return ()

    def weights_origin(self) -> Mapping[str, Any]:
        """Say where its pretrained weights came from, as JSON for `run.json`, with their `sha256`. Optional."""
        return {}


class Encoder(Component):
    """Encodes a flat batch of images or texts. The core gathers views and priors."""

    output: Shape
    """With one axis, `patch` or `token`."""


class ImageEncoder(Encoder):
    """Turns each image into a memory of patches."""

    least_side: int | None = None
    """If `prepare` shrinks images to this many pixels a side or fewer, a large JPEG is decoded at a reduced size."""
    wants_colour: bool = False
    """Whether `prepare` is given mode `RGB`, for grey files too. Otherwise colour images are made grey."""
    wants_bits: Literal[8, 16] = 8
    """With 16, `prepare` is given mode `I;16`, from 0 (black) to 65535. Colour has 8 bits only."""
    takes_any_size: bool = False
    """Whether smaller pixels than `prepare` gives have the same `output`. Training then saves time on crops."""
    cpu_batch_size: int = 4
    """How many images it is given at once on a CPU, when only their features are wanted. A multiple of 4."""

    def choose_engine(self, images: int) -> str | None:
        """Prepare to encode about this many images in fp32 on a CPU. Optional.

        If another engine than torch is to run them, return its name, which becomes part of the cache's key.
        """
        return None

    @abstractmethod
    def prepare(self, image: Image) -> Tensor:
        """Turn an image, by default in mode `L`, into a tensor of fixed shape. The bank stores it, so prefer uint8."""

    @abstractmethod
    def forward(self, pixels: Tensor) -> Memory:
        """Encode stacked results of `prepare` as [images, patch, width]."""


class TextEncoder(Encoder):
    """Turns each text into a memory of tokens."""

    @abstractmethod
    def prepare(self, text: str) -> Tensor:
        """Turn a text, which is never blank, into token ids [token]."""

    @abstractmethod
    def forward(self, ids: Tensor, mask: Tensor) -> Memory:
        """Encode ids [texts, token], padded at the end, as [texts, token, width]."""

    def spell(self, ids: Sequence[int]) -> str | None:
        """Return the text of some of `prepare`'s ids, so that a page can show what was attended to. Optional."""
        return None


@dataclass(frozen=True)
class Fused:
    """The result of a fusion."""

    memories: Memories
    losses: Mapping[str, Tensor] = field(default_factory=dict)
    shown: Memories = field(default_factory=dict)
    """Things that explain a draft, such as gates. Their axes say what they are about, and so where a page puts them."""
    checklist: Tensor | None = None
    """The probability that each topic is present, [batch, topic], from a fusion that classifies."""
    threshold: float | Tensor = 0.5
    """The probability above which the checklist counts a topic as present: one for all, or [topic]."""
    plan: Tensor | None = None
    """Whether the draft is to state each topic, [batch, topic], from a fusion that decides so by its `checklist`."""


class Fusion(Component):
    """Turns named memories into named memories."""

    needs_training = True
    reads: ClassVar[Mapping[str, str] | None] = None
    """Each slot, and the memory that fills it unless the recipe says otherwise.

    With None, the recipe lists any memories, and the fusion gives one result for each, under the same name.
    """
    optional: ClassVar[tuple[str, ...]] = ()
    """Slots that are left out when their default memory does not exist, or is "" and the recipe names none."""
    gives: ClassVar[tuple[str, ...]] = ()
    losses: ClassVar[tuple[str, ...]] = ()
    """The names in `Fused.losses`. A fusion that reads `target.report` runs for these alone, and never to draft."""
    outputs: Mapping[str, Shape]

    @abstractmethod
    def forward(self, memories: Memories, labels: Tensor | None = None) -> Fused:
        """Fuse the memories. `labels` has true `State` values [batch, topic] in a loss pass, and else is None."""

    def fit(self, present: Tensor) -> None:
        """Learn from which training studies have which topics, [studies, topic], before any stage. Optional."""

    def calibrate(self, checklist: Tensor, present: Tensor) -> None:
        """Learn from its checklist on the validation split and the truth, both [studies, topic]. Optional.

        Keep what you choose in a buffer, which is saved with the weights.
        """


@dataclass(frozen=True)
class Corpus:
    """The training reports."""

    reports: Sequence[str]
    constant: Callable[[], str]
    """Finds the report that scores best when it is given for every validation study."""


@dataclass(frozen=True)
class Texts:
    """The texts that a decoder may read for one study."""

    indication: str
    prior_reports: tuple[str, ...]
    columns: Mapping[str, str] = field(default_factory=dict)
    """The text columns that the recipe reads, by name."""


@dataclass(frozen=True)
class Prior:
    """An earlier study of the same patient."""

    report: str
    images: Sequence[Image] = ()


@dataclass(frozen=True)
class DecoderInput(Texts):
    """All that a `TextDecoder` is given of one study. Its `prior_reports` may be other patients'."""

    images: Sequence[Image] = ()
    """In mode `RGB`, if the decoder names `images` among its inputs."""
    history: Sequence[Prior] = ()
    """Those of the priors that are the patient's own, in the retriever's order."""
    plan: Sequence[str] | None = None
    """The topics to state: those of the plan, or else those that a classifier finds. None without either."""


class Targets(NamedTuple):
    """The true reports and labels of a training batch. Only losses are given them."""

    tokens: Tensor
    """[batch, time]: each report's ids without `start`, closed by `end` unless the length limit cut it."""
    mask: Tensor
    labels: Tensor | None
    """`State` values [batch, topic]. None without topics."""
    reports: list[str]


class Decoder(Component):
    """Subclass `TokenDecoder` or `TextDecoder`."""


class TextDecoder(Decoder, JobAware):
    """Writes whole reports by its own means, and has no loss."""

    keeps_reports: ClassVar[bool] = True
    """Whether it may keep anything of the training reports. Only if it does not can its run be shared."""
    least_side: int | None = None
    """As for an `ImageEncoder`."""

    @classmethod
    def prompt_inputs_for(cls, options: Mapping[str, Any]) -> tuple[str, ...] | None:
        """Name what it reads, as a `PromptedDecoder` does, or `prior.images`. With None: every text, and no image."""
        return None

    def fit(self, corpus: Corpus) -> None:
        """Learn from the training reports. Keep the result with `save`."""

    @abstractmethod
    def write(self, memories: Memories, texts: Sequence[DecoderInput]) -> Sequence[str | Failure]:
        """Return a report for each study of the batch, or a `Failure`. Raise `MrgError` if no study can be drafted."""


class TokenDecoder(Decoder):
    """Predicts the next token. Only `forward` is needed; `start`, `step` and `select` let the search use a cache."""

    vocabulary: Vocabulary
    max_tokens: int | None = None
    """The longest sequence that it can take, if there is a limit."""
    losses: ClassVar[tuple[str, ...]] = ()
    """The names of the losses that `compute_losses` gives. A stage takes one as `decoder.NAME`."""
    varies_beams: bool = False
    """Whether `select` can change the number of beams. On a CPU, samples that are alike so far then share one."""

    @abstractmethod
    def forward(self, memories: Memories, tokens: Tensor) -> Tensor:
        """Given tokens [batch, time] from `start` on, return each next token's logits [batch, time, vocabulary]."""

    def compute_losses(self, memories: Memories, targets: Targets) -> Mapping[str, Tensor]:
        """Return each of `losses` as a mean over the batch. Keep nothing of `targets` for drafting. Optional."""
        return {}

    def show(self, memories: Memories, tokens: Tensor) -> Memories:
        """Return what explains each prediction, as `Fused.shown` does, with a first axis `word`. Optional.

        For attention over a memory, return `{name: memories[name].attention(weights)}`.
        """
        return {}

    def start(self, memories: Memories, beams: int) -> Any:
        """Return the state before the first token, for `beams` hypotheses of each study."""
        return memories, None

    def step(self, state: Any, tokens: Tensor) -> tuple[Tensor, Any]:
        """Given each beam's last token [batch, beams], return logits [batch, beams, vocabulary] and the next state."""
        memories, past = state
        past = tokens.unsqueeze(-1) if past is None else torch.cat([past, tokens.unsqueeze(-1)], dim=-1)
        batch, beams = tokens.shape
        study = torch.arange(batch, device=tokens.device).repeat_interleave(beams)
        logits = self({name: memory.rows(study) for name, memory in memories.items()}, past.flatten(0, 1))
        return logits[:, -1].unflatten(0, (batch, beams)), (memories, past)

    def select(self, state: Any, parents: Tensor, studies: Tensor | None) -> Any:
        """Keep only `studies` (None: all), and continue their hypotheses from the beams `parents` [kept, beams]."""
        memories, past = state
        if studies is not None:
            memories, past = {name: memory.rows(studies) for name, memory in memories.items()}, past[studies]
        return memories, past.take_along_dim(parents.unsqueeze(-1), dim=1)


class PromptedDecoder(TokenDecoder):
    """A decoder that reads a study's images and texts itself, as a vision-language model does."""

    least_side: int | None = None
    """As for an `ImageEncoder`."""

    @classmethod
    @abstractmethod
    def prompt_inputs_for(cls, options: Mapping[str, Any]) -> tuple[str, ...]:
        """Name what it reads with these options: any of `images`, `indication`, `prior.report` and `column.NAME`."""

    @abstractmethod
    def prepare_prompt(self, images: Sequence[Image], texts: Texts) -> Mapping[str, Tensor]:
        """Turn one study's RGB images and texts into tensors [positions] or [positions, width]. It runs in the loader.

        Each is padded at the end, and joins the decoder's memories as `prompt.KEY`, [batch, token, width].
        """


class Interpreter(Component):
    """Reads a report and says what it states about each topic."""

    needs_topics = True

    @abstractmethod
    def forward(self, words: Tensor, mask: Tensor) -> Tensor:
        """Classify ids [batch, time] or probabilities [batch, time, vocabulary]: logits [batch, topic, 2 or 4]."""

    def compute_losses(self, names: Collection[str], targets: Targets, logits: Tensor | None) -> dict[str, Tensor]:
        """Return the named losses. `reports` teaches it the true reports' topics, and `drafts` teaches the decoder.

        For `drafts` it reads the decoder's `logits` [batch, time, vocabulary] as word probabilities and nothing else,
        so only a change of words can satisfy it.
        """
        assert targets.labels is not None
        words = {"reports": targets.tokens} | (
            {"drafts": logits.softmax(-1)} if "drafts" in names and logits is not None else {}
        )
        return {
            name: state_loss(self(read, targets.mask), targets.labels) for name, read in words.items() if name in names
        }
