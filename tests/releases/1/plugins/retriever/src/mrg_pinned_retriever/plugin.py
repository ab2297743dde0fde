"""A retriever: exams without their reports in, each one's priors out."""

from collections.abc import Sequence

import torch
from mrg.sdk import Candidates, Exam, Hit, Retriever
from pydantic import PositiveInt


class PinnedRetriever(Retriever):
    """The nearest training studies, by the distance of their image features.

    k: the most priors for one study.
    """

    # It looks among other patients. For a patient's own earlier studies, `candidates.history(exam)` needs no bank.
    uses_bank = True

    def __init__(self, *, k: PositiveInt = 3) -> None:
        self.k = k

    def retrieve(self, exams: Sequence[Exam], candidates: Candidates) -> list[list[Hit]]:
        bank = candidates.embed_bank()  # [bank, width]
        found = []
        for features, eligible in zip(candidates.embed(exams), candidates.eligible(exams), strict=True):
            # mrg stops at a hit that is not eligible, such as the exam itself.
            distances = (bank - features).norm(dim=1).masked_fill(~eligible, torch.inf)
            # A stable sort breaks ties in the same way every time.
            nearest = distances.argsort(stable=True)[: self.k].tolist()
            found.append([Hit(candidates.bank[row], -distances[row].item()) for row in nearest if eligible[row]])
        return found
