"""An interpreter: a report in, what it states about each topic out."""

from mrg.sdk import Interpreter, Memory, Setup
from pydantic import PositiveInt
from torch import Tensor, nn


class PinnedInterpreter(Interpreter):
    """A convolution along the report, and the strongest response to each topic.

    window: how many neighbouring tokens it reads at once, which must span a finding and its negation.
    """

    def __init__(self, setup: Setup, *, width: PositiveInt = 64, window: PositiveInt = 5) -> None:
        super().__init__()
        self.embedding = nn.Embedding(setup.vocabulary.size, width)
        self.convolution = nn.Conv1d(width, width, window, padding="same")
        self.states = nn.Linear(width, 2 * len(setup.topics))

    def forward(self, words: Tensor, mask: Tensor) -> Tensor:
        # Probabilities, rather than ids, let the gradient reach the decoder that wrote them.
        vectors = words @ self.embedding.weight if words.is_floating_point() else self.embedding(words)
        vectors = vectors.masked_fill(~mask.unsqueeze(-1), 0)  # Or padding would leak into the last tokens' windows.
        responses = self.convolution(vectors.transpose(1, 2)).relu().transpose(1, 2)  # [batch, time, width]
        strongest = Memory(responses, mask, ("token",)).pool("token", how="max").values  # [batch, width]
        return self.states(strongest).unflatten(-1, (-1, 2))  # [batch, topic, absent or present]
