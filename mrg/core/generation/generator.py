"""The generator: from samples to drafts. Neither a study's report nor its labels are touched here."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import compress
from typing import Any, NamedTuple

import torch
from torch import Tensor

from mrg.core.contracts.components import Memories, TextDecoder, Texts, TokenDecoder
from mrg.core.contracts.reranker import NBest, Reranker
from mrg.core.contracts.states import presence
from mrg.core.data.batches import Collator
from mrg.core.data.features import padded
from mrg.core.data.samples import Sample
from mrg.core.device import computing_in, to_device, without_tf32
from mrg.core.errors import MrgError
from mrg.core.generation.beam_search import beam_search
from mrg.core.generation.draft import Draft
from mrg.core.generation.logits import LogitsProcessor
from mrg.core.generation.mbr import neighbour_reports, rank, rerank, shortlist
from mrg.core.generation.mixture import Mixture
from mrg.core.generation.ngram_cache import NgramCache
from mrg.core.generation.sampling import fixed_noise, sample_hypotheses
from mrg.core.generation.utility import Utility
from mrg.core.generation.wording import WordingIndex
from mrg.core.modeling.model import Model, ModelOutput
from mrg.core.recipes.settings import SearchSettings

_BORROWED_FROM = 24
"""Only the nearest neighbours enter the n-gram cache: each costs time at every token."""


class _Decoded(NamedTuple):
    text: str
    truncated: bool
    score: float


Hypotheses = list[_Decoded]
"""A study's hypotheses, from the likeliest down."""


def _texts(sample: Sample) -> Texts:
    return Texts(sample.study.indication, tuple(prior.study.report for prior in sample.priors), sample.study.columns)


def _drawing(search: SearchSettings) -> str:
    """Return the settings that decide the hypotheses, without those that only choose among them."""
    return search.model_dump_json(exclude={"neighbour_share", *([] if search.borrow else ["neighbour_temperature"])})


@dataclass(frozen=True)
class Generator:
    """Drafts with the members of an ensemble, which are on `device`."""

    members: Sequence[Model]
    collator: Collator
    device: torch.device
    search: SearchSettings
    max_tokens: int
    utility: Utility
    reranker: Reranker | None = None
    wording: WordingIndex | None = None
    """The training reports' wording, for the copy guard and for borrowing. A run of format 1 has none."""

    @property
    def model(self) -> Model:
        """The first member."""
        return self.members[0]

    @contextmanager
    def inference(self) -> Iterator[None]:
        """Set the modes and the precision of drafting. Many CPUs have no kernels for the reduced precisions."""
        for member in self.members:
            member.eval()
        precision = self.model.recipe.precision if self.device.type == "cuda" else "fp32"
        with torch.no_grad(), computing_in(precision, self.device), without_tf32():
            yield

    def forward(self, samples: Sequence[Sample], components: Sequence[str] = ()) -> list[ModelOutput]:
        """Run each member as far as `components`: by default what the decoder reads, and any other classifier."""
        recipe = self.model.recipe
        components = components or recipe.wiring.drafting
        batch = to_device(self.collator(samples, recipe.wiring.batch_inputs(components)), self.device)
        return [member(batch, components) for member in self.members]

    def generate(
        self, samples: Sequence[Sample], synthetic: bool = False, advance: Callable[[int], None] | None = None
    ) -> Iterator[Draft]:
        for batch in self._batches(samples, [self.search]):
            with self.inference():
                outputs = self.forward(batch)
                (written,) = self._write(batch, outputs, [self.search])
                checklists = self._checklists(outputs, [report for report, _ in written])
            if advance:
                advance(len(batch))
            for sample, (report, cut), checked in zip(batch, written, checklists, strict=True):
                priors = [prior.study.id for prior in sample.priors]
                yield Draft(
                    study_id=sample.study.id,
                    report=report,
                    priors=priors,
                    truncated=cut,
                    synthetic=synthetic,
                    **checked,
                )

    def compare_searches(
        self, samples: Sequence[Sample], searches: Sequence[SearchSettings], advance: Callable[[int], None]
    ) -> Iterator[tuple[str, ...]]:
        """Yield each sample's report under each of `searches`. Those that draw alike share their hypotheses."""
        for batch in self._batches(samples, searches):
            with self.inference():
                written = self._write(batch, self.forward(batch, () if self.reranker else ["decoder"]), searches)
            advance(len(batch))
            yield from zip(*([report for report, _ in each] for each in written), strict=True)

    def n_best(self, samples: Sequence[Sample]) -> Iterator[NBest]:
        """Yield what a reranker is shown of each sample."""
        for batch in self._batches(samples, [self.search]):
            with self.inference():
                outputs = self.forward(batch)
                memories = [self.model.read_by("decoder", each) for each in outputs]
                found = self._hypotheses(batch, memories, self.search, reranked=True)
                lists = list(self._n_best(batch, outputs, found, self.search))
            yield from lists

    @torch.no_grad()
    def interpret(self, reports: Sequence[str]) -> Tensor:
        """Return the interpreter's probability that each report states each topic, [reports, topic]."""
        vocabulary = self.model.vocabulary
        rows = [torch.tensor([*vocabulary.encode(text), vocabulary.end]) for text in reports]
        return presence(
            self.model.parts["interpreter"](*to_device(padded(rows, vocabulary.pad), self.device)).softmax(-1)
        )

    def _batches(self, samples: Sequence[Sample], searches: Sequence[SearchSettings]) -> Iterator[Sequence[Sample]]:
        size = max(1, self.search.batch_size * 8 // max(8, *(search.samples for search in searches)))
        return (samples[begin : begin + size] for begin in range(0, len(samples), size))

    def _write(
        self, samples: Sequence[Sample], outputs: Sequence[ModelOutput], searches: Sequence[SearchSettings]
    ) -> list[list[tuple[str, bool]]]:
        """For each search, return each sample's report and whether the length limit cut it."""
        if "decoder" not in self.model.parts:
            return [[("", False)] * len(samples)] * len(searches)
        decoder, memories = self.model.parts["decoder"], [self.model.read_by("decoder", each) for each in outputs]
        if isinstance(decoder, TextDecoder):
            texts = list(map(_texts, samples))
            return [[(report, False) for report in decoder.write(memories[0], texts)]] * len(searches)
        drawn: dict[str, list[Hypotheses]] = {}
        results = []
        for search in searches:
            if (key := _drawing(search)) not in drawn:
                drawn[key] = self._hypotheses(samples, memories, search, reranked=self.reranker is not None)
            results.append(self._chosen(samples, outputs, drawn[key], search))
        return results

    def _chosen(
        self,
        samples: Sequence[Sample],
        outputs: Sequence[ModelOutput],
        found: Sequence[Hypotheses],
        search: SearchSettings,
    ) -> list[tuple[str, bool]]:
        if self.reranker is None:
            texts = ([each.text for each in own] for own in found)
            ranked = [rank(own, sample, search, self.utility) for sample, own in zip(samples, texts, strict=True)]
        else:
            ranked = [rerank(self.reranker, each) for each in self._n_best(samples, outputs, found, search)]
        reports = [self._first_allowed(own, sample, search) for sample, own in zip(samples, ranked, strict=True)]
        return [
            (report, next(each.truncated for each in own if each.text == report))
            for report, own in zip(reports, found, strict=True)
        ]

    def _first_allowed(self, ranked: Sequence[str], sample: Sample, search: SearchSettings) -> str:
        """Return the best text that the copy guard passes. If there is none, the predictor blanks part of the best."""
        if self.wording is None or not search.copy_guard:
            return ranked[0]
        own = sample.own_reports()
        return next((text for text in ranked if self.wording.copied(text, own) is None), ranked[0])

    def _n_best(
        self,
        samples: Sequence[Sample],
        outputs: Sequence[ModelOutput],
        found: Sequence[Hypotheses],
        search: SearchSettings,
    ) -> Iterator[NBest]:
        checklists = [output.checklist for output in outputs if output.checklist is not None]
        rows = torch.stack(checklists).mean(0).tolist() if checklists else None
        for row, (sample, own) in enumerate(zip(samples, found, strict=True)):
            allowed, utilities = shortlist([each.text for each in own], sample, search, self.utility)
            scores, index = {each.text: each.score for each in reversed(own)}, torch.tensor([row], device=self.device)
            yield NBest(
                hypotheses=allowed,
                scores=tuple(scores[text] for text in allowed),
                utilities=utilities,
                checklist=dict(zip(self.model.topics, rows[row], strict=True)) if rows else {},
                texts=_texts(sample),
                memories={name: memory.rows(index) for name, memory in outputs[0].memories.items()},
            )

    def _decoder(self, samples: Sequence[Sample], memories: Sequence[Memories], search: SearchSettings) -> TokenDecoder:
        """Return the members' decoders, mixed with each other and with the neighbours' n-gram cache."""
        share = (1 - search.borrow) / len(memories)
        mixed = [(member.parts["decoder"], own, share) for member, own in zip(self.members, memories, strict=True)]
        if search.borrow:
            nearest = [neighbour_reports(each, search.neighbour_temperature)[:_BORROWED_FROM] for each in samples]
            if wording := self.wording:
                nearest = [
                    [(part, weight) for text, weight in own if (part := wording.shared_part(text))] for own in nearest
                ]
            mixed.append((NgramCache(self.model.vocabulary, nearest, self.device), {}, search.borrow))
        return Mixture(mixed) if len(mixed) > 1 else mixed[0][0]

    def _hypotheses(
        self, samples: Sequence[Sample], memories: Sequence[Memories], search: SearchSettings, reranked: bool
    ) -> list[Hypotheses]:
        vocabulary, decoder = self.model.vocabulary, self._decoder(samples, memories, search)
        processor = LogitsProcessor(vocabulary, self.device, self.max_tokens, search.min_tokens, search.no_repeat)
        if search.samples:
            noise = fixed_noise(len(samples), search.samples, processor)
            settings = search.model_dump(include={"temperature", "top_p", "length_penalty"})
            found = sample_hypotheses(decoder, memories[0], noise, processor, **settings)
        else:
            settings = search.model_dump(include={"beams", "length_penalty"})
            keep = search.beams if search.consensus or reranked or (search.copy_guard and self.wording) else 1
            found = beam_search(decoder, memories[0], len(samples), processor, keep=keep, **settings)
        if not all(found):
            raise MrgError(
                "The search found no draft. Either search.no_repeat and search.min_tokens allow none, or the "
                "decoder's scores are not numbers, as its weights are damaged or have diverged."
            )
        ranked = (sorted(own, key=lambda hypothesis: -hypothesis.score) for own in found)
        return [
            [_Decoded(vocabulary.decode(each.tokens), each.truncated, each.score) for each in own] for own in ranked
        ]

    def _checklists(self, outputs: Sequence[ModelOutput], reports: Sequence[str]) -> list[dict[str, Any]]:
        """Return each draft's `checklist` and `disagreements`, as far as the model has the parts for them."""
        if not (each := [output.checklist for output in outputs if output.checklist is not None]):
            return [{} for _ in reports]
        topics, interprets = self.model.topics, self.model.recipe.interpreter is not None
        checklist = torch.stack(each).mean(0)
        expected = checklist > sum(output.threshold for output in outputs) / len(outputs)
        stated = self.interpret(reports) > 0.5 if interprets else expected
        return [
            {
                "checklist": {topic: round(p, 5) for topic, p in zip(topics, probabilities, strict=True)},
                "disagreements": list(compress(topics, differs)) if interprets else None,
            }
            for probabilities, differs in zip(checklist.tolist(), (stated != expected).tolist(), strict=True)
        ]
