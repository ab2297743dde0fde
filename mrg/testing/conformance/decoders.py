"""The checks of a decoder."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from unittest import SkipTest

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from mrg.core.batching.features import padded
from mrg.core.batching.samples import COLUMN, TARGET
from mrg.core.contracts.components import (
    Corpus,
    DecoderInput,
    Memories,
    Prior,
    PromptedDecoder,
    Targets,
    TextDecoder,
    Texts,
    TokenDecoder,
)
from mrg.core.contracts.jobs import Failure
from mrg.core.contracts.memory import Memory
from mrg.core.errors import MrgError
from mrg.core.registry.discovery import Plugin
from mrg.testing.conformance.checks import Incomplete, require, trying
from mrg.testing.conformance.components import ComponentChecks, require_same, seeded
from mrg.testing.conformance.memories import STUDIES, copied, emptied, made_up_labels, of_ids, random_memories, rows
from mrg.testing.conformance.objectives import IN_ORDER, ObjectiveChecks, checked_losses
from mrg.testing.conformance.reports import INDICATIONS, REPORTS, TOPICS, TRAIN
from mrg.testing.conformance.shown import check_shown

_WORDS, _BEAMS = 8, 3
_STEPS = 36
"""The number of decoding steps to check: enough that a cache which grows in blocks must grow."""
_TEXTS = (
    Texts(INDICATIONS[0], REPORTS[:1]),
    Texts(INDICATIONS[1], REPORTS[1:4]),
    Texts(INDICATIONS[2], REPORTS[4:]),
    Texts(INDICATIONS[0], REPORTS[2:3]),
    Texts("", ()),
)
_IMAGE_SIZES = (((40, 56),), ((48, 48), (64, 36)), ((90, 70),), ((33, 47), (48, 48)))
"""The height and width of each image of each study."""


def decoder_checks(plugin: Plugin, options: Mapping[str, Any], data: Path | None) -> "_DecoderChecks":
    """Choose the checks for a decoder by the contract that it implements."""
    cls = plugin.load()
    for contract, checks in ((TextDecoder, _TextChecks), (PromptedDecoder, _PromptedChecks)):
        if isinstance(cls, type) and issubclass(cls, contract):
            return checks(plugin, options, data)
    return _TokenChecks(plugin, options, data)


class _DecoderChecks(ComponentChecks):
    contracts = (TokenDecoder, TextDecoder)
    wired = True
    default_reads: tuple[str, ...] = ("images", "prior.report", "pooled")

    @property
    def slots(self) -> dict[str, str]:
        if not isinstance(self.reads, list | None):
            raise MrgError(f"reads: should be a list of names, not {self.reads!r}.")
        if TARGET in (self.reads or ()):
            raise MrgError(f"reads: a decoder cannot read '{TARGET}'. Its losses get the report in `compute_losses`.")
        return {name: name for name in self.reads or self.default_reads}

    def memories(self, batch: Memories) -> dict[str, Memory]:
        return {slot: batch[slot] for slot in self.slots}

    def with_an_empty_study(self, decoder: Any) -> dict[str, Memory]:
        batch = self.sample(decoder)
        return batch | {slot: emptied(batch[slot], STUDIES - 1) for slot in self.slots}

    def empty(self) -> None:
        decoder = self.make()
        self.bears_empty(decoder, self.with_an_empty_study(decoder))


class _TextChecks(_DecoderChecks):
    def make(self) -> Any:
        decoder = super().make()
        decoder.begin_job(TRAIN)
        with torch.enable_grad():
            decoder.fit(Corpus([study.report for study in TRAIN], lambda: REPORTS[0]))
        return decoder.eval()

    def _input(self, decoder: Any, number: int) -> DecoderInput:
        """Make up one study. The last of `_TEXTS` has no image, prior or plan either."""
        texts, reads = _TEXTS[number], decoder.prompt_inputs_for(self.options) or ()
        sizes = (*_IMAGE_SIZES, ())[number]
        images = [Image.new("RGB", (width, height), (60 * number,) * 3) for height, width in sizes]
        history = [Prior(report, images if "prior.images" in reads else ()) for report in texts.prior_reports[:1]]
        plan = TOPICS[:number] if sizes else None
        own = images if "images" in reads else ()
        return DecoderInput(texts.indication, texts.prior_reports, {}, own, history, plan)

    def sample(self, component: Any) -> dict[str, Memory]:
        return random_memories(self.slots) | {"texts": of_ids(torch.arange(STUDIES).unsqueeze(1))}

    def with_an_empty_study(self, decoder: Any) -> dict[str, Memory]:
        batch = super().with_an_empty_study(decoder)
        batch["texts"].values[-1] = len(_TEXTS) - 1
        return batch

    def run(self, component: Any, batch: Memories) -> dict[str, Memory]:
        texts = [self._input(component, number) for number in batch["texts"].values.flatten().tolist()]
        reports = component.write(self.memories(batch), texts)
        require(
            isinstance(reports, list)
            and len(reports) == len(texts)
            and all(isinstance(report, str | Failure) for report in reports),
            f"`write` gives {reports!r:.80} for {len(texts)} studies. It must give a list with a text for each.",
        )
        if failure := next((report for report in reports if isinstance(report, Failure)), None):
            raise Incomplete(f"It gave no draft for one of the kit's studies. {failure.reason}")
        return {"report": of_ids(*padded([torch.tensor(list(map(ord, text)), dtype=torch.long) for text in reports]))}

    def backward(self, component: Any, batch: Memories) -> tuple[dict[str, Tensor], dict[str, Tensor | None]]:
        return {}, {}  # It has no loss.

    def gradients(self) -> None:
        raise SkipTest("It writes whole reports, not tokens.")

    causal = stepping = selecting = losses = leaks = shown = gradients


def _tokens(decoder: TokenDecoder, *size: int) -> Tensor:
    """Draw random words [*size], cut to the decoder's limit, each row beginning with `start`."""
    require(hasattr(decoder, "vocabulary"), "It has no `vocabulary`. Set it to `setup.vocabulary`, or to its own.")
    words = torch.tensor(decoder.vocabulary.encode(" ".join(REPORTS)))
    tokens = words[torch.randint(len(words), size, generator=torch.Generator().manual_seed(0))]
    tokens[..., 0] = decoder.vocabulary.start
    return tokens[..., : decoder.max_tokens]


def _targets(decoder: TokenDecoder, studies: Sequence[int], device: torch.device, spare: int = 0) -> Targets:
    """Return the true reports of some studies, with `spare` more places of padding than they need."""
    vocabulary, reports = decoder.vocabulary, [REPORTS[study] for study in studies]
    ids = [torch.tensor([*vocabulary.encode(report), vocabulary.end][: decoder.max_tokens]) for report in reports]
    tokens, mask = padded([*ids, torch.zeros(max(map(len, ids)) + spare, dtype=torch.long)], vocabulary.pad)
    tokens, mask = (tensor[:-1, : decoder.max_tokens].to(device) for tensor in (tokens, mask))
    return Targets(tokens, mask, made_up_labels(studies, device), reports)


class _TokenChecks(_DecoderChecks, ObjectiveChecks):
    truth = "targets"

    def sample(self, component: Any) -> dict[str, Memory]:
        return random_memories(self.slots) | {"tokens": of_ids(_tokens(component, STUDIES, _WORDS))}

    def run(self, component: Any, batch: Memories) -> dict[str, Memory]:
        tokens = batch["tokens"].values.squeeze(-1)
        return {"logits": _logits(component, component(self.memories(batch), tokens), tokens, "forward", "time")}

    def draft(self, component: Any, batch: Memories) -> dict[str, Memory]:
        tokens, stepped = batch["tokens"].values.squeeze(-1), []
        state = component.start(self.memories(batch), 1)
        for last in tokens.split(1, dim=1):
            logits, state = component.step(state, last)
            stepped.append(logits)
        return {"logits of `step`": Memory.full(torch.cat(stepped, dim=1), ("word",))} | self.run(component, batch)

    def _losses(self, decoder: Any, batch: Memories, targets: Targets) -> dict[str, Memory]:
        losses = decoder.compute_losses(self.memories(batch), targets)
        advice = "Give each of `losses` for every batch, in train and in eval mode."
        return checked_losses(losses, self.cls.losses, "`compute_losses`", advice)

    def loss_pass(self, component: Any, batch: Memories, truths: Sequence[int]) -> dict[str, Memory]:
        results = self.run(component, batch)
        if not self.cls.losses:
            return results
        return results | self._losses(component, batch, _targets(component, truths, batch["tokens"].mask.device))

    def losses(self) -> None:
        super().losses()
        decoder = self.make()
        batch, cpu = self.sample(decoder), torch.device("cpu")
        targets = _targets(decoder, IN_ORDER, cpu)
        with seeded(1):
            expected = self._losses(decoder, batch, targets)
        with seeded(1):
            actual = self._losses(decoder, batch, _targets(decoder, IN_ORDER, cpu, spare=3))
        require_same(actual, expected, "The amount of padding in the targets changes a loss", "Apply `targets.mask`.")
        if not decoder.needs_topics:
            with trying("Without labels", "A recipe without labelers has none. Set `needs_topics` if it needs them."):
                self._losses(decoder, batch, targets._replace(labels=None))

    def causal(self) -> None:
        decoder, batch = self.trial()
        whole, tokens = self.baseline(decoder, batch)["logits"].values, batch["tokens"].values.squeeze(-1)
        for length in range(1, tokens.shape[1]):
            require_same(
                self.run(decoder, copied(batch) | {"tokens": of_ids(tokens[:, :length])}),
                {"logits": Memory.full(whole[:, :length], ("word",))},
                "A prediction depends on later tokens",
                "In training it would read its own target. Look for a missing causal mask, a bidirectional layer, "
                "or a mean over time.",
            )

    def _walk(self, decoder: Any, batch: Memories, beams: int, steps: int, select: bool) -> None:
        """Step as the search does, and compare with `forward` on the hypotheses so far."""
        memories, device = self.memories(batch), batch["tokens"].mask.device
        script, studies = _tokens(decoder, STUDIES, beams, steps).to(device), list(range(STUDIES))
        state, past = decoder.start(copied(memories, device.type), beams), script[..., :0]
        fault = "`step` gives other logits than `forward`"
        advice = "The state must carry all that earlier tokens left, their number included, apart for each beam."
        for time in range(script.shape[-1]):
            tokens = script[studies, : past.shape[1], time]
            past = torch.cat([past, tokens.unsqueeze(-1)], dim=-1)
            logits, state = decoder.step(state, tokens)
            # The full pass is slow, and a fault in between would still show at the end.
            if time < _WORDS or time == script.shape[-1] - 1:
                whole = decoder(rows(memories, sorted(studies * past.shape[1])), past.flatten(0, 1))
                require_same(
                    {"logits": _logits(decoder, logits, tokens, "step", "beams")},
                    {"logits": Memory.full(whole[:, -1].unflatten(0, tokens.shape), ("word",))},
                    f"At token {time + 1}, {fault}",
                    advice,
                    tolerance=1e-4 if device.type == "cpu" else 2e-2,
                )
            if not select:
                continue
            # The second time, the numbers of the rows are no longer those of the studies.
            kept = {3: [0, 2, 3], 6: [1, 2]}.get(time)
            if kept:
                studies, past = [studies[row] for row in kept], past[kept]
                fault = "after `select` dropped studies, `step` gives other logits than `forward`"
                advice = "Keep the rows `studies` of everything in the state, the memories and their masks included."
            elif time == 0:
                fault = "after `select` reordered the beams, `step` gives other logits than `forward`"
                advice = "Reorder every part of the state that differs between beams. `parents` count within a study."
            continued = beams - time % 2 if decoder.varies_beams else beams
            parents = torch.randint(past.shape[1], (len(past), continued)).to(device)
            past = past.take_along_dim(parents.unsqueeze(-1), dim=1)
            state = decoder.select(state, parents, torch.tensor(kept, device=device) if kept else None)

    def stepping(self) -> None:
        decoder = self.make()
        self.baseline(decoder, batch := self.with_an_empty_study(decoder))
        with trying("While stepping", "`start`, `step` and `select` share a state, so override all three or none."):
            self._walk(decoder, batch, 1, _STEPS, select=False)
            self._walk(decoder, batch, _BEAMS, 4, select=False)

    def selecting(self) -> None:
        decoder = self.make()
        self.baseline(decoder, batch := self.with_an_empty_study(decoder))
        advice = "`select` must keep the rows `studies` of everything in the state, and then reorder the beams."
        with trying("While beams were reordered and studies dropped", advice):
            self._walk(decoder, batch, _BEAMS, 4, select=False)  # So that a fault of `step` is not blamed on `select`.
            self._walk(decoder, batch, _BEAMS, _STEPS, select=True)

    def shown(self) -> None:
        decoder = self.make()
        batch = self.with_an_empty_study(decoder)
        memories, tokens = self.memories(batch), batch["tokens"].values.squeeze(-1)
        check_shown(decoder.show(memories, tokens), memories, tokens.shape[1])

    def more_on_a_gpu(self, component: Any, batch: Memories) -> None:
        self._walk(component, batch, _BEAMS, _WORDS, select=True)
        super().more_on_a_gpu(component, batch)


class _PromptedChecks(_TokenChecks):
    default_reads = ()

    def memories(self, batch: Memories) -> dict[str, Memory]:
        return {name: memory for name, memory in batch.items() if name != "tokens"}

    def sample(self, component: Any) -> dict[str, Memory]:
        return super().sample(component) | self._prompts(component, _TEXTS[:STUDIES])

    def with_an_empty_study(self, decoder: Any) -> dict[str, Memory]:
        return super().with_an_empty_study(decoder) | self._prompts(decoder, (*_TEXTS[: STUDIES - 1], _TEXTS[-1]))

    def _prompts(self, decoder: Any, texts: Sequence[Texts]) -> dict[str, Memory]:
        """Have it prepare made-up studies from the inputs that it declares, and pad the results as the core does."""
        inputs, random, prompts = decoder.prompt_inputs_for(self.options), np.random.default_rng(0), []
        for sizes, study_texts in zip(_IMAGE_SIZES, texts, strict=True):
            images = [Image.fromarray(random.integers(256, size=(*size, 3), dtype=np.uint8)) for size in sizes]
            completed = Texts(
                study_texts.indication if "indication" in inputs else "",
                study_texts.prior_reports if "prior.report" in inputs else (),
                {name.removeprefix(COLUMN): study_texts.indication for name in inputs if name.startswith(COLUMN)},
            )
            with trying("In `prepare_prompt`", "Images vary in number and size, and any text may be blank."):
                prompts.append(decoder.prepare_prompt(images if "images" in inputs else [], completed))
        require(
            all(isinstance(prompt, Mapping) and prompt.keys() == prompts[0].keys() for prompt in prompts),
            "`prepare_prompt` must give tensors under the same names for every study. One may have no positions.",
        )
        memories = {}
        for key in prompts[0]:
            tensors = [prompt[key] for prompt in prompts]
            require(
                all(
                    isinstance(t, Tensor) and t.dim() in (1, 2) and t.shape[1:] == tensors[0].shape[1:] for t in tensors
                ),
                f"`prepare_prompt` must give '{key}' as [positions] or [positions, width], with one width for all "
                "studies. Flatten any other axes.",
            )
            memories[f"prompt.{key}"] = Memory(*padded([t if t.dim() > 1 else t[:, None] for t in tensors]), ("token",))
        return memories


def _logits(decoder: TokenDecoder, logits: Any, tokens: Tensor, method: str, axis: str) -> Memory:
    wanted = (*tokens.shape, decoder.vocabulary.size)
    actual = tuple(logits.shape) if isinstance(logits, Tensor) else f"a {type(logits).__name__}"
    require(actual == wanted, f"`{method}` gives {actual}. It must give logits [batch, {axis}, vocabulary]: {wanted}.")
    return Memory.full(logits, ("word",))
