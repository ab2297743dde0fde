"""The limit on the tokens that a model reads of one text, and finding the texts that are cut."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import torch
from torch import Tensor

from mrg.core import limits
from mrg.core.batching.samples import TARGET, Sample
from mrg.core.contracts.components import PromptedDecoder, TextEncoder
from mrg.core.contracts.vocabulary import Vocabulary

_NEVER_CUT_BYTES = 64
_ADDED_TOKENS = 8
"""A text has no more tokens than bytes, but for a few that mark its ends."""


def limited_ids(encoder: TextEncoder, text: str) -> Tensor:
    """Prepare a text for an encoder. One past the limit keeps its start, and its last token, which closes it."""
    ids = encoder.prepare(text)
    return ids if len(ids) <= limits.TEXT_TOKENS else torch.cat([ids[: limits.TEXT_TOKENS - 1], ids[-1:]])


def limited_text(vocabulary: Vocabulary, text: str) -> str:
    """Cut a text for a prompt."""
    if not _may_pass(text, limits.TEXT_TOKENS) or len(ids := vocabulary.encode(text)) <= limits.TEXT_TOKENS:
        return text
    return vocabulary.decode(ids[: limits.TEXT_TOKENS])


def _may_pass(text: str, tokens: int) -> bool:
    return len(text.encode(errors="replace")) + _ADDED_TOKENS > tokens


class _EncoderLimit:
    """Tells whether a text is cut for an encoder: by `limited_ids`, or by a lower limit of the encoder's own."""

    def __init__(self, encoder: TextEncoder) -> None:
        self._encoder = encoder

    @cached_property
    def _most(self) -> int:
        return len(limited_ids(self._encoder, "and " * limits.TEXT_TOKENS))

    def __call__(self, text: str) -> bool:
        if not (_may_pass(text, _NEVER_CUT_BYTES) and _may_pass(text, self._most)):
            return False
        ids = self._encoder.prepare(text)
        if len(ids) != self._most:
            return len(ids) > limits.TEXT_TOKENS
        return torch.equal(ids, self._encoder.prepare(f"{text} and"))  # It does not read to the end.


def _is_cut_in_prompt(vocabulary: Vocabulary, text: str) -> bool:
    return limited_text(vocabulary, text) != text


class CutTexts:
    """Finds the texts that a model does not read to their end.

    parts: the model's components, by name.
    reads: the inputs of each encoder and, under `decoder`, those of a prompt.
    """

    def __init__(self, parts: Mapping[str, Any], reads: Mapping[str, Sequence[str]]) -> None:
        self._checks: list[tuple[str, Callable[[str], bool]]] = []
        for name, inputs in reads.items():
            part = parts[name]
            if isinstance(part, TextEncoder):
                check: Callable[[str], bool] = _EncoderLimit(part)
            elif isinstance(part, PromptedDecoder):
                check = partial(_is_cut_in_prompt, part.vocabulary)
            else:
                continue
            self._checks += [(each, check) for each in inputs if each != "images"]

    def of_draft(self, sample: Sample) -> list[str]:
        """Name the inputs that are cut when a study is drafted."""
        checks = ((name, check) for name, check in self._checks if name != TARGET)
        return list({name: None for name, check in checks if any(map(check, map(str, sample.items(name).values())))})

    def count(self, samples: Sequence[Sample]) -> dict[str, int]:
        """Count the studies with a text that is cut, by input. Any report may be read as a prior's."""
        cut: dict[str, set[int]] = {}
        for name, check in self._checks:
            for number, sample in enumerate(samples):
                texts = (
                    [sample.study.report.strip()] if name in (TARGET, "prior.report") else sample.items(name).values()
                )
                if any(map(check, map(str, texts))):
                    cut.setdefault(name, set()).add(number)
        return {name: len(studies) for name, studies in cut.items()}


def cut_warning(what: str) -> str:
    """Word the warning that the texts `what` were cut at the limit."""
    return (
        f"Not read to the end: {what}. A model reads at most {limits.TEXT_TOKENS:,} tokens of a text, "
        "or as many as its encoder has room for."
    )
