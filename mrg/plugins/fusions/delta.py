"""DeltaNet's comparison with prior studies (Wu et al., COLING 2022, sections 3.3 and 3.4)."""

from dataclasses import replace
from typing import ClassVar

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from mrg.plugins.fusions.project import Projection
from mrg.plugins.layers import Dropout
from mrg.sdk import Fused, Fusion, Memories, Memory, MrgError, Setup


def _spread(per_prior: Tensor, memory: Memory) -> Tensor:
    """Reshape [batch, prior, width] to broadcast over the further axes of `memory`."""
    return per_prior.view(*per_prior.shape[:2], *[1] * (len(memory.axes) - 1), -1)


class Delta(Fusion):
    """The current image (V), its difference from each prior image (ΔV_c), and the gated prior reports (T_c).

    Views are compared slot by slot, so name them in the recipe's `data.views`.

    gate: weigh each prior report by how its image relates to the current one (Eqs. 14 and 15).
    marks: learn a vector for each rank and source of a prior, which scales its difference and is added to its
        report. The decoder can then tell the patient's last study from older ones and from other patients'.
        Not in the paper.
    norm, positions, dropout: as in the `project` fusion. Not in the paper.
    """

    reads: ClassVar = {"current": "images", "prior": "prior.images", "text": "prior.report", "own": "retriever.own"}
    gives = ("current", "change", "text")
    trains_in_bf16 = True
    captions: ClassVar = {
        "current": "Attention to this image",
        "change": "Attention to the difference from this image",
        "text": "Attention to this report",
        "gate": "Gate weight, from 0 (the model shuts this report out) to 1 (it lets all of it through)",
    }

    def __init__(
        self,
        setup: Setup,
        *,
        width: PositiveInt = 512,
        gate: bool = True,
        marks: bool = False,
        norm: bool = False,
        positions: bool = False,
        dropout: Dropout = 0.0,
    ) -> None:
        super().__init__()
        current, prior, text = (setup.inputs[slot] for slot in ("current", "prior", "text"))
        if prior != replace(current, axes=("prior", *current.axes)) or text.axes[:1] != ("prior",):
            raise MrgError(
                f"'prior' must be shaped as 'current' for each prior, and 'text' must have a prior axis. "
                f"They are {prior}, {current} and {text}."
            )
        # One projection for the current and the prior images, so that identical images do not differ.
        self.projection = Projection(current, width, norm, positions, dropout)
        self.gate = gate
        if gate:
            self.w_v, self.w_c = nn.Linear(width, 1, bias=False), nn.Linear(width, 1, bias=False)
            self.b = nn.Parameter(torch.zeros(setup.priors))
        self.marks = nn.Embedding(2 * setup.priors, width + text.width) if marks else None
        self.outputs = {"current": replace(current, width=width), "change": replace(prior, width=width), "text": text}

    def forward(self, memories: Memories, labels: Tensor | None = None) -> Fused:
        t_c, shown = memories["text"], {}
        # Eqs. 1, 5 and 11: [batch, view, patch, width] and [batch, prior, view, patch, width]
        v, v_c = self.projection([memories["current"], memories["prior"]])
        change = Memory(v.values.unsqueeze(1) - v_c.values, v.mask.unsqueeze(1) & v_c.mask, v_c.axes)  # Eqs. 7, 13
        if self.gate:
            pooled, pooled_c = v.pool(*v.axes), v_c.pool(*v.axes)
            bias = self.b[: pooled_c.values.shape[1], None]
            g = torch.sigmoid(self.w_v(pooled.values).unsqueeze(1) + self.w_c(pooled_c.values) + bias)  # Eq. 14
            t_c = t_c.with_values(t_c.values * _spread(g, t_c))  # Eq. 15
            shown["gate"] = pooled_c.with_values(g)
        if self.marks is not None:
            same_patient = memories["own"].values.squeeze(-1).long()  # [batch, prior]
            marks = self.marks(2 * torch.arange(same_patient.shape[1], device=same_patient.device) + same_patient)
            for_change, for_text = marks.tensor_split([v.values.shape[-1]], dim=-1)
            change = change.with_values(change.values * _spread(1 + for_change, change))
            t_c = t_c.with_values(t_c.values + _spread(for_text, t_c))
        # The row-wise concatenation of Eqs. 16 and 17 is the decoder's flattening of the prior axis.
        return Fused({"current": v, "change": change, "text": t_c}, shown=shown)
