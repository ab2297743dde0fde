"""The checks of a decoder."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from unittest import SkipTest

import torch
from torch import Tensor

from mrg.core.contracts.components import Corpus, Memories, TextDecoder, Texts, TokenDecoder
from mrg.core.contracts.memory import Memory
from mrg.core.data.features import padded
from mrg.core.errors import MrgError
from mrg.core.registry.discovery import Plugin
from mrg.testing.conformance.checks import require, trying
from mrg.testing.conformance.components import ComponentChecks, require_same
from mrg.testing.conformance.memories import STUDIES, copied, emptied, of_ids, random_memories, rows
from mrg.testing.conformance.reports import INDICATIONS, REPORTS, TRAIN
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


def decoder_checks(plugin: Plugin, options: Mapping[str, Any], data: Path | None) -> "_DecoderChecks":
    cls = plugin.load()
    writes_text = isinstance(cls, type) and issubclass(cls, TextDecoder)
    return (_TextChecks if writes_text else _TokenChecks)(plugin, options, data)


class _DecoderChecks(ComponentChecks):
    contracts = (TokenDecoder, TextDecoder)
    wired = True

    @property
    def slots(self) -> dict[str, str]:
        if not isinstance(self.reads, list | None):
            raise MrgError(f"reads: should be a list of names, not {self.reads!r}.")
        return {name: name for name in self.reads or ("images", "prior.report", "pooled")}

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
        with torch.enable_grad():
            decoder.fit(Corpus([study.report for study in TRAIN], lambda: REPORTS[0]))
        return decoder.eval()

    def sample(self, component: Any) -> dict[str, Memory]:
        return random_memories(self.slots) | {"texts": of_ids(torch.arange(STUDIES).unsqueeze(1))}

    def with_an_empty_study(self, decoder: Any) -> dict[str, Memory]:
        batch = super().with_an_empty_study(decoder)
        batch["texts"].values[-1] = len(_TEXTS) - 1
        return batch

    def run(self, component: Any, batch: Memories) -> dict[str, Memory]:
        texts = [_TEXTS[number] for number in batch["texts"].values.flatten().tolist()]
        reports = component.write(self.memories(batch), texts)
        require(
            isinstance(reports, list) and len(reports) == len(texts) and all(isinstance(r, str) for r in reports),
            f"`write` gives {reports!r:.80} for {len(texts)} studies. It must give a list with a text for each.",
        )
        return {"report": of_ids(*padded([torch.tensor(list(map(ord, text)), dtype=torch.long) for text in reports]))}

    def backward(self, component: Any, batch: Memories) -> tuple[dict[str, Tensor], dict[str, Tensor | None]]:
        return {}, {}  # It has no loss.

    def gradients(self) -> None:
        raise SkipTest("It writes whole reports, not tokens.")

    causal = stepping = selecting = shown = gradients


def _tokens(decoder: TokenDecoder, *size: int) -> Tensor:
    """Random words [*size], cut to the decoder's limit, each row beginning with `start`."""
    require(hasattr(decoder, "vocabulary"), "It has no `vocabulary`. Set it to `setup.vocabulary`, or to its own.")
    words = torch.tensor(decoder.vocabulary.encode(" ".join(REPORTS)))
    tokens = words[torch.randint(len(words), size, generator=torch.Generator().manual_seed(0))]
    tokens[..., 0] = decoder.vocabulary.start
    return tokens[..., : decoder.max_tokens]


class _TokenChecks(_DecoderChecks):
    def sample(self, component: Any) -> dict[str, Memory]:
        return random_memories(self.slots) | {"tokens": of_ids(_tokens(component, STUDIES, _WORDS))}

    def run(self, component: Any, batch: Memories) -> dict[str, Memory]:
        tokens = batch["tokens"].values.squeeze(-1)
        return {"logits": _logits(component, component(self.memories(batch), tokens), tokens, "forward", "time")}

    def causal(self) -> None:
        decoder = self.make()
        batch = self.sample(decoder)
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
            tokens = script[studies, :, time]
            past = torch.cat([past, tokens.unsqueeze(-1)], dim=-1)
            logits, state = decoder.step(state, tokens)
            # The full pass is slow, and a fault in between would still show at the end.
            if time < _WORDS or time == script.shape[-1] - 1:
                whole = decoder(rows(memories, sorted(studies * beams)), past.flatten(0, 1))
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
            parents = torch.randint(beams, past.shape[:2]).to(device)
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


def _logits(decoder: TokenDecoder, logits: Any, tokens: Tensor, method: str, axis: str) -> Memory:
    wanted = (*tokens.shape, decoder.vocabulary.size)
    found = tuple(logits.shape) if isinstance(logits, Tensor) else f"a {type(logits).__name__}"
    require(found == wanted, f"`{method}` gives {found}. It must give logits [batch, {axis}, vocabulary]: {wanted}.")
    return Memory.full(logits, ("word",))
