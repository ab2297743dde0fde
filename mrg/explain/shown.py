"""What components offer to show, laid out by its axes alone, so that any plugin's appears."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import product
from math import isqrt
from typing import Any

import torch
from torch import Tensor

from mrg.core.batching.samples import Sample
from mrg.core.batching.text_limit import limited_ids
from mrg.core.contracts.memory import Memory
from mrg.core.contracts.study import State
from mrg.core.modeling.model import Model
from mrg.core.recipes.wiring import owner
from mrg.explain.slices import views_shown
from mrg.explain.words import align

_STATES = {2: ["absent", "present"], 4: [state.name.lower() for state in State]}
_MOST_PARTS = 4


def rounded(values: Tensor) -> list[Any]:
    """Return a tensor as nested lists for JSON, to five decimals."""
    return values.double().nan_to_num(0, 0, 0).round(decimals=5).tolist()


@dataclass
class Layout:
    """Lays out the things shown for one sample. `parts` says which of the draft's tokens make each of its words."""

    model: Model
    sample: Sample
    parts: Tensor
    views: Collection[int]
    """Those of the sample's own images that are shown."""

    def shows(self, prior: int | None, view: int | None) -> bool:
        """Tell whether a view of the sample, or of one of its priors, is shown."""
        return view is None or view in (self.views if prior is None else views_shown(self.sample.priors[prior]))

    def encoders(self, name: str, reading: str) -> list[str]:
        """List the encoders of the input `reading`, first those on which the memory `name` depends."""
        recipe = self.model.recipe
        near = {owner(name), *recipe.wiring.inputs([owner(name)])}
        return sorted((e for e, part in recipe.encoders.items() if reading in part.reads), key=lambda e: e not in near)

    def entries(self, name: str, memory: Memory) -> Iterator[dict[str, Any]]:
        """Yield an entry for each image or text that `memory`, a batch of this one sample, is about."""
        values, mask, axes = memory.values[0].float().cpu(), memory.mask[0].cpu(), list(memory.axes)
        values = values.masked_fill(~mask.unsqueeze(-1), 0)
        if values.shape[-1] > _MOST_PARTS:
            values = values.norm(dim=-1, keepdim=True)
        per = axes.pop(0) if axes[:1] == ["word"] or (axes[:1] == ["topic"] and axes[1:]) else None
        if per is None:
            values, mask = values.unsqueeze(0), mask.unsqueeze(0)
        elif per == "word":
            values = torch.tensordot(self.parts / self.parts.sum(1, keepdim=True).clamp(min=1), values, dims=1)
        inner = axes.pop() if axes[-1:] in (["patch"], ["token"], ["topic"]) else None
        if not set(axes) <= {"prior", "view"}:
            return  # Axes that a page has no place for.
        width = values.shape[-1]
        channels = [""] if width == 1 else (inner == "topic" and _STATES.get(width)) or [*map(str, range(width))]
        captions = getattr(self.model.parts.get(owner(name)), "captions", {})
        for place in product(*map(range, mask.shape[1 : 1 + len(axes)])):
            where: dict[str, Any] = {"prior": None, "view": None} | dict(zip(axes, place, strict=True))
            present = mask.any(0)[place]
            if not present.any() or ("prior" in axes and where["prior"] >= len(self.sample.priors)):
                continue
            if not self.shows(**where):
                continue
            for channel, part in enumerate(channels):
                rows = values[..., channel].movedim(0, -1)[place].reshape(-1, len(values)).T
                if laid := self._about(name, inner, where["prior"], rows, present):
                    caption = " ".join(filter(None, [captions.get(name.partition(".")[2], name), part]))
                    yield {"name": name, "part": part, "caption": caption, "per": per, **where, **laid}

    def _about(
        self, name: str, inner: str | None, prior: int | None, rows: Tensor, present: Tensor
    ) -> dict[str, Any] | None:
        if inner == "patch":
            side = isqrt(rows.shape[1])
            return {"about": "image", "side": side, "values": rounded(rows)} if side**2 == rows.shape[1] else None
        if inner != "token":
            return {"about": "topics" if inner else "study", "values": rounded(rows)}
        text = self.sample.study.indication if prior is None else self.sample.priors[prior].study.report
        for encoder in self.encoders(name, "indication" if prior is None else "prior.report"):
            component = self.model.parts[encoder]
            ids = limited_ids(component, text.strip()).tolist() if text.strip() else []
            if len(ids) == present.sum() and (aligned := align(ids, component.spell))[0]:
                words, parts = aligned
                return {"about": "text", "words": words, "values": rounded(rows[:, present] @ parts.T)}
        return None
