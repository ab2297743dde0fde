"""The checks of an interpreter."""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from mrg.core.batching.features import padded
from mrg.core.contracts.components import Interpreter, Memories
from mrg.core.contracts.memory import Memory
from mrg.testing.conformance.checks import require, trying
from mrg.testing.conformance.components import ComponentChecks, require_same
from mrg.testing.conformance.memories import of_ids
from mrg.testing.conformance.reports import REPORTS, TOPICS


class InterpreterChecks(ComponentChecks):
    """The checks of an interpreter."""

    contracts = (Interpreter,)

    def sample(self, component: Any) -> dict[str, Memory]:
        vocabulary = self.setup.vocabulary
        ids = [torch.tensor([*vocabulary.encode(text), vocabulary.end]) for text in (*REPORTS[:3], "")]
        return {"words": of_ids(*padded(ids, vocabulary.pad))}

    def run(self, component: Any, batch: Memories) -> dict[str, Memory]:
        words = batch["words"]
        logits = component(words.values.squeeze(-1), words.mask)
        actual = tuple(logits.shape) if isinstance(logits, Tensor) else f"a {type(logits).__name__}"
        require(
            actual in [(len(words.mask), len(TOPICS), states) for states in (2, 4)],
            f"`forward` gives {actual} for {len(words.mask)} reports and {len(TOPICS)} topics. "
            "It must give logits [batch, topic, 2 or 4 states].",
        )
        return {"logits": Memory.full(logits, ("topic",))}

    def probabilities(self) -> None:
        """Check that one-hot probabilities give the result of their ids, and get a gradient."""
        interpreter = self.make().requires_grad_(False)
        batch = self.sample(interpreter)
        words, expected = batch["words"], self.baseline(interpreter, batch)
        certain = one_hot(words.values.squeeze(-1), self.setup.vocabulary.size).float()
        # A decoder goes on predicting beyond the end of a report.
        inputs = torch.where(words.mask.unsqueeze(-1), certain, torch.randn_like(certain).softmax(-1)).requires_grad_()
        advice = "Multiply probabilities [batch, time, vocabulary] by the table of word embeddings, and heed the mask."
        with torch.enable_grad(), trying("Given probabilities", advice):
            actual = self.run(interpreter, {"words": words.with_values(inputs)})
            require_same(actual, expected, "Certain probabilities give another result than the same ids", advice)
            if (logits := actual["logits"].values).requires_grad:
                logits.backward(torch.randn_like(logits))
        require(
            inputs.grad is not None and inputs.grad.isfinite().all() and inputs.grad.any(),
            f"No usable gradient reaches the probabilities, so it cannot teach a decoder. Avoid `argmax`. {advice}",
        )
