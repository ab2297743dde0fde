"""The contract of a reranker."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from mrg.core.contracts.components import Memories, Texts
from mrg.core.contracts.fitted import Fitted


@dataclass(frozen=True, kw_only=True)
class NBest:
    """One study's hypotheses, with all that drafting knows of it."""

    hypotheses: tuple[str, ...]
    """Distinct texts, from the likeliest down. There is at least one."""
    scores: tuple[float, ...]
    """The log-probability of each, under the search's length penalty. Minus infinity for `search.reuse`'s."""
    utilities: tuple[float, ...] | None
    """The expected utility of each. None without `search.consensus`."""
    checklist: Mapping[str, float]
    """The classifier's probability of each topic. Empty if the model has no classifier."""
    texts: Texts
    memories: Memories
    """What the encoders and fusions gave, by full name, as a batch of one. An ensemble's are its first member's."""


@dataclass(frozen=True, kw_only=True)
class Reference:
    """What is true of a training study."""

    report: str
    topics: Mapping[str, bool]
    """Whether each of the recipe's topics is present."""


class Reranker(Fitted):
    """Chooses each draft among the search's hypotheses. It is fitted after the model is trained and tuned."""

    @abstractmethod
    def fit(self, train: Iterable[tuple[NBest, Reference]]) -> dict[str, Any]:
        """Learn from the training studies, and return the state for `load_state`.

        They come once, shuffled, and are drafted as they are asked for, so stopping early saves time. The model was
        trained on them: its hypotheses, scores and checklists are better than they will be for new studies.
        """

    @abstractmethod
    def score(self, study: NBest) -> Sequence[float]:
        """A number for each hypothesis. The highest wins, and of equals the likeliest."""
