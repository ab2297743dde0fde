"""The contract of a reranker."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np
import torch
from numpy.typing import NDArray

from mrg.core.contracts.components import Memories, Texts, TokenDecoder
from mrg.core.contracts.extractor import Finding
from mrg.core.contracts.fitted import Fitted
from mrg.core.contracts.vocabulary import Vocabulary
from mrg.core.contracts.wording import Wording

FINDINGS_F1 = "findings-f1"
"""The name, in an objective, of the macro-F1 of the run's findings."""


class SimilarCases(NamedTuple):
    """The other patients' training studies that the retriever found for a study, the nearest first."""

    reports: tuple[str, ...] = ()
    similarities: tuple[float | None, ...] = ()
    votes: NDArray[np.float64] | None = None
    """A voting retriever's weight for each of `RerankerContext.voters`. They sum to one."""


@dataclass(frozen=True, kw_only=True)
class NBest:
    """One study's hypotheses, with all that drafting knows of it."""

    hypotheses: tuple[str, ...]
    """Distinct texts, from the likeliest down, and then those that rerankers proposed. There is at least one."""
    scores: tuple[float, ...]
    """The log-probability of each, under the search's length penalty. Minus infinity for a proposed one."""
    utilities: tuple[float, ...] | None
    """The scores that the reranker before this one gave. None for the first that chooses."""
    checklist: Mapping[str, float]
    """The classifier's probability of each topic. Empty if the model has no classifier."""
    plan: Mapping[str, bool] = field(default_factory=dict)
    """Whether the draft is to state each topic. Empty if the model makes no plan."""
    texts: Texts
    memories: Memories
    """What the encoders and fusions gave, by full name, as a batch of one. An ensemble's are its first member's."""
    counts: Mapping[str, int] = field(default_factory=dict)
    """How often the search found each of its own hypotheses. Samples repeat."""
    similar: SimilarCases = field(default_factory=SimilarCases)
    """Empty unless some reranker sets `wants_similar`."""
    cache: dict[Hashable, Any] = field(default_factory=dict, compare=False, repr=False)
    """Room for what a reranker works out about this study, shared by all its calls and all settings being tuned."""


@dataclass(frozen=True, kw_only=True)
class Reference:
    """What is true of a training study."""

    report: str
    topics: Mapping[str, bool]
    """Whether each of the recipe's topics is present."""


class FindingsReader(Protocol):
    """Reads texts with the run's extractor, for findings or for a table of topics: "nodule", "nodule: left"."""

    topics: tuple[str, ...]
    rare: tuple[str, ...]
    """The topics that too few training patients have to share their wording."""

    def extract(self, reports: Sequence[str]) -> Sequence[Sequence[Finding]]:
        """Return each text's findings, whether they have topics or not."""

    def label(self, reports: Sequence[str]) -> NDArray[np.int8]:
        """Label the texts with `State` values, [texts, topics]."""

    def stated(self, texts: Sequence[str]) -> NDArray[np.bool_]:
        """Tell which topics the texts give as present or uncertain, [texts, topics]."""


@dataclass(frozen=True, kw_only=True)
class RerankerContext:
    """What the run lends to its rerankers."""

    vocabulary: Vocabulary
    device: torch.device
    findings: FindingsReader
    wording: Wording
    """That of the training reports. Take from another patient's report only what is shared."""
    prepare: Callable[[str], str]
    """Prepares a text under the default protocol, as words between spaces."""
    expected_scores: Callable[[Mapping[str, float], Sequence[str], Sequence[str], Sequence[float]], NDArray[np.float64]]
    """Given weights of `scores_needed`, texts, references and the references' weights: each text's expected sum."""
    reports: Sequence[str] = ()
    """A sample of the training reports, for `fit`."""
    voters: Sequence[str] = ()
    """The training reports that a voting retriever weighs."""


class ShallowFusion(Hashable, Protocol):
    """A language model that is mixed into the search. Settings whose fusions are equal share their hypotheses."""

    @property
    def weight(self) -> float:
        """Its share of each token's probability."""

    def decoder(self, similar: Sequence[SimilarCases]) -> TokenDecoder:
        """Make the model for a batch of studies. It is given no memories."""


class Reranker(Fitted):
    """Chooses each draft among the search's hypotheses. A recipe's rerankers run in order, and the last one decides.

    It is fitted after the model is trained, and before `search.tune`. Only `fit`, `load_state` and `score` are needed.
    """

    tunable: ClassVar[Collection[str]] = ()
    """The options that `search.tune` may vary after `fit`. Keep each in an attribute of its name."""
    chooses: bool = True
    """False if its options leave the choice to the others, or to the likelihood. It is then not asked to `score`."""
    wants_similar: int = 0
    """How many similar cases it wants in `NBest.similar`."""
    scores_needed: Collection[str] = ()
    """The scores of the recipe's metrics that it gives to `RerankerContext.expected_scores`."""
    tuning_objective: Mapping[str, float] = {}
    """The scores that it tries to raise, with weights for tuning. `findings-f1` also picks checkpoints."""
    run_context: RerankerContext
    """Set by the core before `fit` and `load_state`."""

    @property
    def fuses(self) -> bool:
        """Whether its options mix `shallow_fusion` into the search."""
        return False

    @abstractmethod
    def fit(self, train: Iterable[tuple[NBest, Reference]]) -> dict[str, Any]:
        """Learn from the training studies, and return the state for `load_state`.

        They come once, shuffled, and are drafted as they are asked for, so stopping early saves time. The model was
        trained on them: its hypotheses, scores and checklists are better than they will be for new studies.
        """

    @abstractmethod
    def score(self, study: NBest) -> Sequence[float]:
        """Return a number for each hypothesis. The highest wins, and of equals the likeliest."""

    def propose(self, study: NBest) -> Sequence[str]:
        """Return further texts, which join the hypotheses before `score`. Optional."""
        return ()

    def shallow_fusion(self) -> ShallowFusion:
        """Return the language model to mix into the search, if it `fuses`."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class Sentence:
    """One sentence of a draft, with its confidence."""

    text: str
    """With the space before it."""
    confidence: float
    """The probability that its findings are right or, if it has none, that the true report has half its wording."""
    unknowable: list[str]
    """The findings that it states, and that the model got no better than chance."""


@dataclass(frozen=True, slots=True)
class FindingBox:
    """Where a draft's finding is. The edges are fractions of the upright picture's width and height."""

    image: str
    """The file's name, after a folder if another of the study's files has the same."""
    frame: int | None
    """In a file of several frames, its number, from 1."""
    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True, kw_only=True, slots=True)
class RatedFinding(Finding):
    """A finding of a draft, or one that the draft leaves out, with how far it can be trusted."""

    probability: float | None = None
    """That the radiologist's report agrees on its state, side, size and change. None without a calibration."""
    at_chance: bool = False
    """Whether the model got findings of this name no better than chance on the validation studies."""
    box: FindingBox | None = None
    """Where it is. The core sets it, in a run whose locator did well on the validation studies."""

    def as_json(self) -> dict[str, Any]:
        """Return every field as plain data."""
        return Finding.as_json(self) | {"box": self.box and asdict(self.box)}


class Rating(NamedTuple):
    """How far a draft can be trusted."""

    confidence: float
    """The probability that no finding is missed, invented, or has the wrong side, size or change."""
    sentences: list[Sentence]
    findings: list[RatedFinding]
    omitted: list[RatedFinding]
    """The likely findings that it does not state."""


class RatingReranker(Reranker):
    """A reranker that also gives drafts their confidence. Of several, the last does."""

    calibrated: bool = False
    """Whether its state has what `calibrate` returned."""
    at_chance: Sequence[str] = ()
    """The topics that the model got no better than chance on the validation studies."""

    @abstractmethod
    def evidence(self, study: NBest, report: str) -> Any:
        """Return what a draft's confidence is judged by. It is passed between processes, so keep it small."""

    @abstractmethod
    def calibrate(self, evidence: Sequence[Any], references: Sequence[str]) -> dict[str, Any]:
        """Learn from the validation drafts' evidence, and return more state for `load_state`."""

    @abstractmethod
    def rate(self, evidence: Any) -> Rating:
        """Rate one draft."""
