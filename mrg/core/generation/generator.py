"""The generator: from samples to drafts. Neither a study's report nor its labels are touched here."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import compress
from math import inf
from typing import Any, NamedTuple, cast

import torch
from torch import Tensor

from mrg.core.batching.batches import Collator
from mrg.core.batching.features import padded
from mrg.core.batching.samples import Sample
from mrg.core.contracts.components import Memories, TextDecoder, Texts, TokenDecoder
from mrg.core.contracts.reranker import NBest, Reranker
from mrg.core.contracts.states import presence
from mrg.core.device import computing_in, to_device, without_tf32
from mrg.core.errors import MrgError
from mrg.core.generation.beam_search import beam_search
from mrg.core.generation.confidence import Confidence, Evidence, evidence_for
from mrg.core.generation.draft import Draft
from mrg.core.generation.expectation import Expectation
from mrg.core.generation.findings import Findings
from mrg.core.generation.logits import LogitsProcessor
from mrg.core.generation.mbr import Consensus, Shortlist, neighbour_reports, rank, rerank
from mrg.core.generation.mixture import Mixture
from mrg.core.generation.ngram_cache import NgramCache
from mrg.core.generation.sampling import fixed_noise, sample_hypotheses
from mrg.core.generation.utility import Utility
from mrg.core.generation.voters import Voters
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


class _Written(NamedTuple):
    report: str
    truncated: bool
    expected: Expectation | None
    """What the pseudo-references hold. None without mined findings."""


def _texts(sample: Sample) -> Texts:
    return Texts(sample.study.indication, tuple(prior.study.report for prior in sample.priors), sample.study.columns)


def _lendable(reports: Sequence[tuple[str, float]], wording: WordingIndex) -> list[tuple[str, float]]:
    """Cut weighted reports down to their shared clauses, and leave out those of which under half remains.

    The cache has its whole share of each token however little it holds, so a remnant would make drafts as short.
    """
    parts = ((wording.shared_part(text), text, weight) for text, weight in reports)
    return [(part, weight) for part, text, weight in parts if part and 2 * len(part) >= len(text)]


def _drawing(search: SearchSettings) -> str:
    """Return the settings that decide the hypotheses, without those that only choose among them."""
    choosing = {"neighbour_share", "word_cost", "reuse", *([] if search.borrow else ["neighbour_temperature"])}
    return search.model_dump_json(exclude=choosing)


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
    """The training reports' wording, of which only shared clauses are borrowed. A run of format 1 has none."""
    findings: Findings | None = None
    voters: Voters | None = None
    confidence: Confidence | None = None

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
        return (draft for draft, _ in self.drafts_and_expectations(samples, synthetic, advance))

    def drafts_and_expectations(
        self, samples: Sequence[Sample], synthetic: bool = False, advance: Callable[[int], None] | None = None
    ) -> Iterator[tuple[Draft, Expectation | None]]:
        """Yield each draft with what its pseudo-references hold, by which `confidence` rates it."""
        for batch in self._batches(samples, [self.search]):
            with self.inference():
                outputs = self.forward(batch)
                (written,) = self._write(batch, outputs, [self.search])
                checklists = self._checklists(outputs, [each.report for each in written])
            if advance:
                advance(len(batch))
            for sample, (report, cut, expected), checked in zip(batch, written, checklists, strict=True):
                priors = [prior.study.id for prior in sample.priors if sample.owns(prior)]
                draft = Draft(
                    study_id=sample.study.id,
                    report=report,
                    priors=priors,
                    truncated=cut,
                    synthetic=synthetic,
                    **checked,
                )
                yield draft, expected

    def compare_searches(
        self, samples: Sequence[Sample], searches: Sequence[SearchSettings], advance: Callable[[int], None]
    ) -> Iterator[list[Evidence]]:
        """Yield each sample's report and evidence under each search. Those that draw alike share hypotheses."""
        for batch in self._batches(samples, searches):
            with self.inference():
                written = self._write(batch, self.forward(batch, () if self.reranker else ["decoder"]), searches)
            advance(len(batch))
            for own in zip(*written, strict=True):
                yield [evidence_for(each.report, cast(Expectation, each.expected)) for each in own]

    def n_best(self, samples: Sequence[Sample]) -> Iterator[NBest]:
        """Yield what a reranker is shown of each sample."""
        for batch in self._batches(samples, [self.search]):
            with self.inference():
                outputs = self.forward(batch)
                memories = [self.model.read_by("decoder", each) for each in outputs]
                found = self._hypotheses(batch, memories, self.search, reranked=True)
                lists = [
                    self._n_best(sample, row, outputs, own, *self._consensus(sample, own).shortlists([self.search]))
                    for row, (sample, own) in enumerate(zip(batch, found, strict=True))
                ]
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
    ) -> list[list[_Written]]:
        """For each search, return each sample's report."""
        if "decoder" not in self.model.parts:
            return [[_Written("", False, None)] * len(samples)] * len(searches)
        decoder, memories = self.model.parts["decoder"], [self.model.read_by("decoder", each) for each in outputs]
        if isinstance(decoder, TextDecoder):
            pairs = zip(samples, decoder.write(memories[0], list(map(_texts, samples))), strict=True)
            alone = [(text, self._consensus(sample, [_Decoded(text, False, 0.0)])) for sample, text in pairs]
            return [[_Written(text, False, self._expected(each, self.search)) for text, each in alone]] * len(searches)
        results: list[list[_Written]] = [[] for _ in searches]
        for drawing in dict.fromkeys(map(_drawing, searches)):
            alike = [number for number, search in enumerate(searches) if _drawing(search) == drawing]
            found = self._hypotheses(samples, memories, searches[alike[0]], reranked=self.reranker is not None)
            for row, (sample, own) in enumerate(zip(samples, found, strict=True)):
                chosen = self._chosen(sample, row, outputs, own, [searches[number] for number in alike])
                for number, written in zip(alike, chosen, strict=True):
                    results[number].append(written)
        return results

    def _consensus(self, sample: Sample, found: Hypotheses) -> Consensus:
        return Consensus([each.text for each in found], sample, self.utility, self.findings, self.voters, self.wording)

    def _expected(self, consensus: Consensus, search: SearchSettings) -> Expectation | None:
        return consensus.expectation(search) if self.findings else None

    def _chosen(
        self,
        sample: Sample,
        row: int,
        outputs: Sequence[ModelOutput],
        found: Hypotheses,
        searches: Sequence[SearchSettings],
    ) -> Iterator[_Written]:
        """Choose the report of the batch's sample `row` under each of `searches`."""
        consensus, truncated = self._consensus(sample, found), {each.text: each.truncated for each in reversed(found)}
        for search, shortlist in zip(searches, consensus.shortlists(searches), strict=True):
            if self.reranker is None:
                ranked = rank(shortlist)
            else:
                ranked = rerank(self.reranker, self._n_best(sample, row, outputs, found, shortlist))
            yield _Written(ranked[0], truncated.get(ranked[0], False), self._expected(consensus, search))

    def _n_best(
        self, sample: Sample, row: int, outputs: Sequence[ModelOutput], found: Hypotheses, shortlist: Shortlist
    ) -> NBest:
        checklists = [output.checklist[row] for output in outputs if output.checklist is not None]
        probabilities = torch.stack(checklists).mean(0).tolist() if checklists else None
        scores, index = {each.text: each.score for each in reversed(found)}, torch.tensor([row], device=self.device)
        return NBest(
            hypotheses=shortlist[0],
            scores=tuple(scores.get(text, -inf) for text in shortlist[0]),
            utilities=shortlist[1],
            checklist=dict(zip(self.model.topics, probabilities, strict=True)) if probabilities else {},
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
                nearest = [_lendable(own, wording) for own in nearest]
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
            keep = search.beams if search.chooses or reranked else 1
            found = beam_search(decoder, memories[0], len(samples), processor, keep=keep, **settings)
        if not all(found):
            raise MrgError(
                "The search found no draft. Either search.no_repeat and search.min_tokens allow none, or the "
                "decoder's scores are not numbers, as its weights are damaged or have diverged.",
                "The model gave no draft for this study.",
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
