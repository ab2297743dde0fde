"""The generator: it searches for each study's hypotheses, and has the rerankers choose one.

Neither a study's report nor its labels are touched here.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from typing import Any, NamedTuple

import torch
from torch import Tensor

from mrg.core.batching.samples import Sample
from mrg.core.contracts.components import TextDecoder, Texts
from mrg.core.contracts.jobs import ExtractionError, Failure, name_failures
from mrg.core.contracts.reranker import NBest, RatingReranker, Reranker, ShallowFusion, SimilarCases
from mrg.core.errors import MrgError
from mrg.core.generation.beam_search import beam_search
from mrg.core.generation.decoder_input import decoder_input
from mrg.core.generation.logits import LogitsProcessor
from mrg.core.generation.mixture import Mixture
from mrg.core.generation.reranking import best_of, reranked, without_repeats
from mrg.core.generation.sampling import fixed_noise, sample_hypotheses
from mrg.core.generation.shared_prefixes import SharedPrefixes
from mrg.core.modeling.ensemble import Ensemble
from mrg.core.modeling.model import ModelOutput
from mrg.core.recipes.settings import SearchSettings

_WIDE_BEAMS = 16


class _Decoded(NamedTuple):
    text: str
    truncated: bool = False
    score: float = 0.0
    failure: Failure | None = None


class _Searched(NamedTuple):
    """What the search found for one study."""

    n_best: NBest
    truncated: Mapping[str, bool]
    positive: list[bool]
    failure: Failure | None


class Generated(NamedTuple):
    """One study's chosen report, before any guard. It is empty if the recipe has no decoder."""

    sample: Sample
    report: str
    truncated: bool
    """Whether the length limit cut it short."""
    n_best: NBest
    """As the last reranker left it."""
    positive: list[bool]
    """Whether each topic of `n_best.checklist` is planned or, without a plan, above the classifier's threshold."""
    failure: Failure | None = None
    """Why the study has no report. Only `generate_with_each` yields one that has this."""


def undrafted(reasons: Mapping[str, str]) -> MrgError:
    """Make the error for studies that got no draft. `reasons` is by study id."""
    return MrgError(
        f"There is no draft for {name_failures(reasons)}",
        f"The model gave no draft for this study. {next(iter(reasons.values()))}",
    )


def _texts(sample: Sample) -> Texts:
    return Texts(sample.study.indication, tuple(prior.study.report for prior in sample.priors), sample.study.columns)


def _similar(sample: Sample) -> SimilarCases:
    reports = tuple(neighbour.study.report for neighbour, _ in sample.neighbours)
    return SimilarCases(reports, tuple(score for _, score in sample.neighbours), sample.votes)


@dataclass(frozen=True)
class Generator:
    """Writes reports with an ensemble. Without rerankers that choose, each is the likeliest hypothesis."""

    ensemble: Ensemble
    search: SearchSettings
    rerankers: Sequence[Reranker] = ()
    contradicts: Callable[[str], object] = lambda text: False
    """Tells whether a text contradicts itself."""
    without_repeats: Callable[[str], str] = without_repeats
    all_beams: bool = False
    """Keep every beam's hypothesis, although no reranker chooses."""

    @property
    def rater(self) -> RatingReranker | None:
        """The reranker that gives drafts their confidence."""
        return next((each for each in reversed(self.rerankers) if isinstance(each, RatingReranker)), None)

    def with_settings(self, settings: Mapping[str, Any]) -> "Generator":
        """Return a generator with other values of the keys that `search.tune` takes. The fitted state is shared."""
        rerankers = list(map(copy, self.rerankers))
        for reranker in rerankers:
            vars(reranker).update({key: value for key, value in settings.items() if key in reranker.tunable})
        of_search = {key: value for key, value in settings.items() if key in SearchSettings.model_fields}
        return replace(self, search=self.search.model_copy(update=of_search), rerankers=rerankers)

    def generate(self, samples: Sequence[Sample]) -> Iterator[list[Generated]]:
        """Yield the samples' reports, a batch at a time. A study that fails is an error."""
        for (batch,) in generate_with_each([self], samples):
            if reasons := {each.sample.study.id: each.failure.reason for each in batch if each.failure}:
                raise undrafted(reasons)
            yield batch

    def _fusions(self) -> tuple[ShallowFusion, ...]:
        return tuple(reranker.shallow_fusion() for reranker in self.rerankers if reranker.fuses)

    def _kept_beams(self) -> int:
        return self.search.beams if self.all_beams or any(reranker.chooses for reranker in self.rerankers) else 1

    def _search_key(self) -> Hashable:
        """Return all that decides the hypotheses."""
        return self.search.model_dump_json(), self._fusions(), self._kept_beams()

    def _hypotheses(
        self, samples: Sequence[Sample], outputs: Sequence[ModelOutput], to_state: Sequence[list[bool]]
    ) -> list[list[_Decoded]]:
        """Return each study's hypotheses, from the likeliest down. `to_state` is [study, topic], or has no topics."""
        ensemble, search, model = self.ensemble, self.search, self.ensemble.model
        if (decoder := model.parts.get("decoder")) is None:
            return [[_Decoded("")]] * len(samples)
        memories, fusions = [model.read_by("decoder", output) for output in outputs], self._fusions()
        if isinstance(decoder, TextDecoder):
            plans = (list(compress(model.topics, row)) if row else None for row in to_state)
            written = decoder.write(memories[0], list(map(partial(decoder_input, ensemble), samples, plans)))
            return [[_Decoded("", failure=each) if isinstance(each, Failure) else _Decoded(each)] for each in written]
        share = (1 - sum(fusion.weight for fusion in fusions)) / len(memories)
        mixed = [
            (member.parts["decoder"], read, share) for member, read in zip(ensemble.members, memories, strict=True)
        ]
        mixed += [(fusion.decoder(list(map(_similar, samples))), {}, fusion.weight) for fusion in fusions]
        decoder = Mixture(mixed) if len(mixed) > 1 else decoder
        limits = LogitsProcessor(
            model.vocabulary, ensemble.device, ensemble.max_tokens, search.min_tokens, search.no_repeat
        )
        if search.samples:
            noise = fixed_noise(len(samples), search.samples, limits)
            settings = search.model_dump(include={"temperature", "top_p", "length_penalty"})
            if decoder.varies_beams and ensemble.device.type == "cpu":
                decoder = SharedPrefixes(decoder)
            by_study = sample_hypotheses(decoder, memories[0], noise, limits, **settings)
        else:
            settings = search.model_dump(include={"beams", "length_penalty"})
            by_study = beam_search(decoder, memories[0], len(samples), limits, keep=self._kept_beams(), **settings)
        if not all(by_study):
            raise MrgError(
                "The search found no draft. Either search.no_repeat and search.min_tokens allow none, or the "
                "decoder's scores are not numbers, as its weights are damaged or have diverged.",
                "The model gave no draft for this study.",
            )
        return [
            [
                _Decoded(model.vocabulary.decode(hypothesis.tokens), hypothesis.truncated, hypothesis.score)
                for hypothesis in sorted(hypotheses, key=lambda hypothesis: -hypothesis.score)
            ]
            for hypotheses in by_study
        ]

    def _search(self, samples: Sequence[Sample], outputs: Sequence[ModelOutput]) -> Iterator[_Searched]:
        checklists, positives = _checklists(outputs, len(samples))
        topics, plans = self.ensemble.model.topics, _plans(outputs, len(samples))
        to_state = [plan or positive for plan, positive in zip(plans, positives, strict=True)]
        by_study = self._hypotheses(samples, outputs, to_state)
        for row, (sample, hypotheses) in enumerate(zip(samples, by_study, strict=True)):
            counts = Counter(hypothesis.text for hypothesis in hypotheses)
            likeliest = {hypothesis.text: hypothesis for hypothesis in reversed(hypotheses)}
            index = torch.tensor([row], device=self.ensemble.device)
            n_best = NBest(
                hypotheses=tuple(counts),
                scores=tuple(likeliest[text].score for text in counts),
                utilities=None,
                checklist=dict(zip(topics, checklists[row], strict=False)),
                plan=dict(zip(topics, plans[row], strict=False)),
                texts=_texts(sample),
                memories={name: memory.rows(index) for name, memory in outputs[0].memories.items()},
                counts=counts,
                similar=_similar(sample),
            )
            truncated = {text: likeliest[text].truncated for text in counts}
            yield _Searched(n_best, truncated, to_state[row], hypotheses[0].failure)

    def _choose(self, sample: Sample, searched: _Searched) -> Generated:
        try:
            if not (failure := searched.failure):
                return self._best(sample, searched)
        except ExtractionError as error:
            failure = Failure(str(error))
        return Generated(sample, "", False, searched.n_best, searched.positive, failure)

    def _best(self, sample: Sample, searched: _Searched) -> Generated:
        n_best, tidied = reranked(searched.n_best, self.rerankers), str if self.search.repeats else self.without_repeats
        best = best_of(n_best, self.contradicts, lambda text: tidied(text) != text)
        return Generated(sample, tidied(best), searched.truncated.get(best, False), n_best, searched.positive)

    def _reconsidered(self, chosen: Sequence[Generated], outputs: Sequence[ModelOutput]) -> list[Generated]:
        """Replace each report that contradicts itself by the best of a wider beam search, if that one does not."""
        has_beams = not (self.search.samples or isinstance(self.ensemble.model.parts.get("decoder"), TextDecoder))
        if not (has_beams and any(self.contradicts(generated.report) for generated in chosen)):
            return list(chosen)
        search = self.search.model_copy(update={"beams": max(self.search.beams, _WIDE_BEAMS)})
        wider, samples = replace(self, search=search, all_beams=True), [generated.sample for generated in chosen]
        others = map(wider._choose, samples, wider._search(samples, outputs))
        return [
            other if self.contradicts(first.report) and not self.contradicts(other.report) else first
            for first, other in zip(chosen, others, strict=True)
        ]


def _checklists(outputs: Sequence[ModelOutput], studies: int) -> tuple[list[list[float]], list[list[bool]]]:
    """Return the members' mean probability of each topic, and whether it is above their mean threshold."""
    by_member: list[Tensor] = [output.checklist for output in outputs if output.checklist is not None]
    mean = torch.stack(by_member).mean(0) if by_member else torch.empty(studies, 0)
    return mean.tolist(), (mean > sum(output.threshold for output in outputs) / len(outputs)).tolist()


def _plans(outputs: Sequence[ModelOutput], studies: int) -> list[list[bool]]:
    """Return for each study that member's plan which is nearest to the others'. A vote by topic could mix lesions."""
    if not (by_member := [output.plan for output in outputs if output.plan is not None]):
        return [[]] * studies
    plans = torch.stack(by_member, 1)  # [study, member, topic]
    nearest = (plans.unsqueeze(1) != plans.unsqueeze(2)).sum((2, 3)).argmin(1)
    return plans[torch.arange(studies, device=plans.device), nearest].tolist()


def generate_with_each(generators: Sequence[Generator], samples: Sequence[Sample]) -> Iterator[list[list[Generated]]]:
    """Yield each generator's reports, a batch at a time. They share an ensemble, and searches that are alike."""
    ensemble, most_samples = generators[0].ensemble, max(generator.search.samples for generator in generators)
    size = max(1, generators[0].search.batch_size * 8 // max(8, most_samples))
    for begin in range(0, len(samples), size):
        batch, searches, generated = samples[begin : begin + size], {}, []
        with ensemble.inference():
            outputs = ensemble.forward(batch)
            for generator in generators:
                if (key := generator._search_key()) not in searches:
                    searches[key] = list(generator._search(batch, outputs))
                chosen = list(map(generator._choose, batch, searches[key]))
                generated.append(generator._reconsidered(chosen, outputs))
        yield generated
