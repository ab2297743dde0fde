"""The contract of a retriever."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

from torch import Tensor

from mrg.core.contracts.fitted import Fitted
from mrg.core.contracts.study import Time


@dataclass(frozen=True, eq=False)
class Exam:
    """A study without its report or labels. Two data sets may share an id, so exams compare by identity."""

    id: str
    patient: str
    time: Time | None
    indication: str


@dataclass(frozen=True)
class Hit:
    """A study that a retriever has chosen as a prior, with its similarity if it has one."""

    exam: Exam
    score: float | None = None


class Candidates(Protocol):
    """What a retriever may choose from."""

    bank: Sequence[Exam]
    """The training studies. Empty unless the retriever sets `uses_bank`."""

    def history(self, exam: Exam) -> Sequence[Exam]:
        """List the patient's strictly earlier studies, latest first."""

    def eligible(self, exams: Sequence[Exam]) -> Tensor:
        """Tell where a bank's study is another patient's and shares no image with the exam, [exams, bank]."""

    def embed(self, exams: Sequence[Exam]) -> Tensor:
        """Average the features of the retriever's encoder over views and patches, [exams, width].

        With `embeds_maxima`, four times as wide: the mean and the maximum over views, of both over patches.
        """

    def embed_bank(self) -> Tensor:
        """Return the bank's embeddings, as `embed` makes them, [bank, width]."""

    def bank_topics(self) -> Tensor:
        """Return 1 where a training study has one of the topics, [bank, topic]. An exam's own are never known."""


class Retriever(ABC):
    """Chooses each study's priors. The core checks every hit, and stops at one that is not eligible."""

    uses_bank: ClassVar[bool] = False
    """Whether it looks among other patients. The run then keeps the training studies as its bank."""
    embeds_maxima: ClassVar[bool] = False
    """Whether embeddings hold the features' maxima beside their means."""
    k: int
    """The most hits for one exam."""

    @abstractmethod
    def retrieve(self, exams: Sequence[Exam], candidates: Candidates) -> list[list[Hit]]:
        """Return each exam's hits, best first."""


@dataclass(frozen=True, kw_only=True)
class TrainingBank:
    """The training studies, in the order of `Candidates.bank`."""

    exams: Sequence[Exam]
    embeddings: Tensor
    """[bank, width]"""
    reports: Sequence[str]
    topics: Tensor
    """[bank, topic]: 1 where a study has one of the recipe's topics. Without labelers it has no column."""


class FittedRetriever(Retriever, Fitted):
    """A retriever that learns from the training split, once, before any prior is retrieved.

    It then chooses the priors of the very studies whose reports it learnt from. If it remembers them, their priors are
    better than any new study's, and the model learns to trust priors too much. To prevent that, divide the patients
    into folds, and answer each exam with what was learnt without its patient's fold.
    """

    uses_bank = True

    @abstractmethod
    def fit(self, bank: TrainingBank) -> dict[str, Any]:
        """Learn from the training studies, and return the state for `load_state`."""


class VotingRetriever(FittedRetriever):
    """A retriever that also estimates an exam's report, as a weighted sum of training reports.

    A reranker that sets `wants_similar` gets its votes.
    """

    voters: Sequence[int]
    """The rows of the bank that vote, known after `load_state`. Each costs time for every draft."""

    @abstractmethod
    def votes(self, exams: Sequence[Exam], candidates: Candidates) -> Tensor:
        """Weigh the voters, [exams, voters]. A row sums to about 1, may have negatives, and is 0 where not eligible."""

    def gradients(self, exam: Exam, candidates: Candidates) -> Tensor | None:
        """Return how each topic's estimate changes with the embedding, [topic, width], for heat maps. Optional."""
        return None
