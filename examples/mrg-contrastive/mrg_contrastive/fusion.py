"""The plugin: a fusion that reads the target report, and gives a loss and no memory."""

import math
from typing import Annotated, ClassVar

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch.nn.functional import normalize

from mrg.sdk import Fused, Fusion, Memories, Memory, Setup

_LEAST_TEMPERATURE = 0.01


def info_nce(logits: Tensor, positives: Tensor) -> Tensor:
    """Return minus the log of the probability that each row of `logits` gives to its positives, averaged."""
    return (logits.logsumexp(1) - logits.masked_fill(~positives, -torch.inf).logsumexp(1)).mean()


def identical(reports: Memory) -> Tensor:
    """Say which studies have the same report, [batch, batch].

    mrg encodes each distinct report of a batch once, so equal reports have equal features even under dropout.
    """
    values, mask = reports.flat()
    _, groups = values.detach().masked_fill(~mask.unsqueeze(-1), 0).flatten(1).unique(dim=0, return_inverse=True)
    return groups.unsqueeze(1) == groups


class Contrastive(Fusion):
    """Pulls each study's images towards its report, and away from the other reports of its batch (symmetric InfoNCE).

    width: of the space in which images and reports are compared.
    temperature: its first value. It is learned, and never counts as less than 0.01.
    """

    reads: ClassVar = {"image": "images", "report": "target.report"}
    losses = ("infonce",)

    def __init__(
        self,
        setup: Setup,
        *,
        width: PositiveInt = 512,
        temperature: Annotated[float, Field(gt=_LEAST_TEMPERATURE)] = 0.07,
    ) -> None:
        super().__init__()
        self.image_projection = nn.Linear(setup.inputs["image"].width, width, bias=False)
        self.report_projection = nn.Linear(setup.inputs["report"].width, width, bias=False)
        self.log_temperature = nn.Parameter(torch.tensor(math.log(temperature)))
        self.outputs = {}

    def forward(self, memories: Memories, labels: Tensor | None = None) -> Fused:
        image, report = memories["image"], memories["report"]
        v = normalize(self.image_projection(image.pool(*image.axes).values))  # [batch, width]
        u = normalize(self.report_projection(report.pool(*report.axes).values))
        logits = (v @ u.T).float() / self.log_temperature.exp().clamp(min=_LEAST_TEMPERATURE)  # [image, report]
        positives = identical(report)
        return Fused({}, {"infonce": (info_nce(logits, positives) + info_nce(logits.T, positives)) / 2})
