"""DeltaNet's comparison with prior studies (Wu et al., COLING 2022, sections 3.3 and 3.4)."""

from dataclasses import replace
from typing import ClassVar

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from mrg.plugins.fusions.project import Projection
from mrg.sdk import Fused, Fusion, Memories, Memory, MrgError, Setup


class Delta(Fusion):
    """The current image (V), its difference from each prior image (ΔV_c), and the gated prior reports (T_c).

    Views are compared slot by slot, so name them in the recipe's `data.views`.

    gate: weigh each prior report by how its image relates to the current one (Eqs. 14 and 15).
    norm, positions: as in the `project` fusion. The paper has neither.
    """

    reads: ClassVar = {"current": "images", "prior": "prior.images", "text": "prior.report"}
    gives = ("current", "change", "text")

    def __init__(
        self, setup: Setup, *, width: PositiveInt = 512, gate: bool = True, norm: bool = False, positions: bool = False
    ) -> None:
        super().__init__()
        current, prior, text = (setup.inputs[slot] for slot in self.reads)
        if prior != replace(current, axes=("prior", *current.axes)) or text.axes[:1] != ("prior",):
            raise MrgError(
                f"'prior' must be shaped as 'current' for each prior, and 'text' must have a prior axis. "
                f"They are {prior}, {current} and {text}."
            )
        # One projection for the current and the prior images, so that identical images do not differ.
        self.projection = Projection(current, width, norm, positions)
        self.gate = gate
        if gate:
            self.w_v, self.w_c = nn.Linear(width, 1, bias=False), nn.Linear(width, 1, bias=False)
            self.b = nn.Parameter(torch.zeros(setup.priors))
        self.outputs = {"current": replace(current, width=width), "change": replace(prior, width=width), "text": text}

    def forward(self, memories: Memories, labels: Tensor | None = None) -> Fused:
        current, prior, t_c = (memories[slot] for slot in self.reads)
        v = current.with_values(self.projection(current.values))  # Eq. 1: [batch, view, patch, width]
        v_c = prior.with_values(self.projection(prior.values))  # Eqs. 5 and 11: [batch, prior, view, patch, width]
        change = Memory(v.values.unsqueeze(1) - v_c.values, v.mask.unsqueeze(1) & v_c.mask, v_c.axes)  # Eqs. 7, 13
        shown = {}
        if self.gate:
            pooled, pooled_c = v.pool(*v.axes), v_c.pool(*v.axes)
            bias = self.b[: pooled_c.values.shape[1], None]
            g = torch.sigmoid(self.w_v(pooled.values).unsqueeze(1) + self.w_c(pooled_c.values) + bias)  # Eq. 14
            t_c = t_c.with_values(t_c.values * g.view(*g.shape[:2], *[1] * len(t_c.axes)))  # Eq. 15
            shown["gate"] = pooled_c.with_values(g)
        # The row-wise concatenation of Eqs. 16 and 17 is the decoder's flattening of the prior axis.
        return Fused({"current": v, "change": change, "text": t_c}, shown=shown)
