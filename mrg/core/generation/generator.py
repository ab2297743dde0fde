"""From cases to drafts. Neither a study's report nor its labels are touched here."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from itertools import compress
from typing import Any

import torch

from mrg.core.contracts.components import TextDecoder, Texts
from mrg.core.contracts.states import presence
from mrg.core.data.features import padded
from mrg.core.data.samples import Sample
from mrg.core.device import computing_in
from mrg.core.generation.mbr import write
from mrg.core.modeling.model import Model, ModelOutput


@dataclass(frozen=True, kw_only=True)
class Draft:
    """A drafted report, for a radiologist to review."""

    study_id: str
    report: str
    priors: list[str]
    """The ids of the studies that the model was given."""
    truncated: bool = False
    """Whether the length limit cut it short."""
    synthetic: bool = False
    """Whether the model was trained on synthetic data, or the study is synthetic."""
    checklist: dict[str, float] = field(default_factory=dict)
    """The classifier's probability that each topic is present, if the model has a classifier."""
    disagreements: list[str] | None = None
    """The topics on which the interpreter, reading the draft, disagrees with the checklist. None without both."""
    warnings: dict[str, str] = field(default_factory=dict)
    """What a reader should know, by kind: `no-prior`, `no-view`, `unfamiliar`, `borrowed` or `copied`."""

    def as_json(self) -> dict[str, Any]:
        fields = asdict(self)
        for name in ("checklist", "warnings"):
            if not fields[name]:
                del fields[name]
        if self.disagreements is None:
            del fields["disagreements"]
        return fields


@torch.no_grad()
def interpret(model: Model, reports: Sequence[str]) -> torch.Tensor:
    """The interpreter's probability that each report states each topic, [reports, topic]."""
    vocabulary = model.vocabulary
    ids, mask = padded([torch.tensor([*vocabulary.encode(text), vocabulary.end]) for text in reports], vocabulary.pad)
    return presence(model.parts["interpreter"](ids.to(model.device), mask.to(model.device)).softmax(-1))


def _checklists(model: Model, flows: Sequence[ModelOutput], reports: Sequence[str]) -> list[dict[str, Any]]:
    """Each draft's `checklist` and `disagreements`, as far as the model has the parts for them."""
    if not (each := [flow.checklist for flow in flows if flow.checklist is not None]):
        return [{} for _ in reports]
    checklist = torch.stack(each).mean(0)
    expected = checklist > sum(flow.threshold for flow in flows) / len(flows)
    stated = interpret(model, reports) > 0.5 if model.recipe.interpreter else expected
    return [
        {
            "checklist": {topic: round(p, 5) for topic, p in zip(model.topics, probabilities, strict=True)},
            "disagreements": list(compress(model.topics, differs)) if model.recipe.interpreter else None,
        }
        for probabilities, differs in zip(checklist.tolist(), (stated != expected).tolist(), strict=True)
    ]


@torch.no_grad()
def _draft_batch(model: Model, samples: Sequence[Sample], synthetic: bool) -> Iterator[Draft]:
    recipe, decoder = model.recipe, model.parts["decoder"]
    # A classifier that the decoder does not read still gives its checklist.
    flows = [member.flow(samples, ["decoder", *recipe.fusions]) for member in model.members]
    memories = [model.read_by("decoder", flow) for flow in flows]
    if isinstance(decoder, TextDecoder):
        texts = [
            Texts(sample.study.indication, tuple(prior.study.report for prior in sample.priors)) for sample in samples
        ]
        written = [(report, False) for report in decoder.write(memories[0], texts)]
    else:
        written = write(model, samples, memories)

    checklists = _checklists(model, flows, [report for report, _ in written])
    for sample, (report, cut), checked in zip(samples, written, checklists, strict=True):
        priors = [prior.study.id for prior in sample.priors]
        yield Draft(
            study_id=sample.study.id, report=report, priors=priors, truncated=cut, synthetic=synthetic, **checked
        )


def draft(
    model: Model, samples: Sequence[Sample], synthetic: bool = False, advance: Callable[[int], None] | None = None
) -> Iterator[Draft]:
    for member in model.members:
        member.eval()
    size = max(1, model.search.batch_size * 8 // max(8, model.search.samples))
    # Many CPUs have no kernels for the reduced precisions.
    precision = model.recipe.precision if model.device.type == "cuda" else "fp32"
    for begin in range(0, len(samples), size):
        with computing_in(precision, model.device):
            drafts = list(_draft_batch(model, samples[begin : begin + size], synthetic))
        if advance:
            advance(len(drafts))
        yield from drafts
