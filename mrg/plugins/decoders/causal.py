"""What `hub-lm` and `hub-vlm` share: a causal model of transformers that continues a prefix, padded on the left."""

import inspect
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, Literal, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import pad
from transformers.pytorch_utils import Conv1D

from mrg.plugins.hub import Dtype, HubBase
from mrg.plugins.layers import beam_rows
from mrg.plugins.pretrained import PretrainedComponent, refusing_with
from mrg.sdk import Memories, Memory, MrgError, PromptedDecoder

Tune = Literal["frozen", "lora", "full"]


class HubVocabulary:
    """A transformers tokenizer as a `Vocabulary`. `lead` comes before a text's first word."""

    def __init__(self, tokenizer: Any, size: int, end: int | None = None, lead: str = "") -> None:
        self._tokenizer, self.size, self._lead = tokenizer, size, lead
        self.pad = self.end = int(tokenizer.eos_token_id if end is None else end)
        self.start = self.end if tokenizer.bos_token_id is None else int(tokenizer.bos_token_id)
        added = [number for number, token in tokenizer.added_tokens_decoder.items() if token.special]
        # A model's table may be padded beyond its tokenizer, or stop short of the tokenizer's image tokens.
        special = {self.end, *tokenizer.all_special_ids, *added, *range(len(tokenizer), size)}
        self.special: tuple[int, ...] = tuple(sorted(number for number in special if number < size))

    def encode(self, text: str) -> list[int]:
        """Tokenize a text with single spaces. What looks like a special token is read as plain text."""
        words = self._lead + " ".join(text.split()) if text.strip() else ""
        return list(self._tokenizer.encode(words, add_special_tokens=False, split_special_tokens=True, verbose=False))

    def decode(self, ids: Sequence[int]) -> str:
        """Spell token ids as a text with single spaces."""
        return " ".join(self._tokenizer.decode(list(ids), clean_up_tokenization_spaces=False).split())


def left_pad(mask: Tensor, *tensors: Tensor) -> list[Tensor]:
    """Move the real positions of `mask` [batch, positions] and of `tensors` to the end, and zero the padding.

    Padding between real positions would take up room in a sliding window, and enter a recurrent layer's state.
    """
    order = mask.long().argsort(dim=1, stable=True)
    mask = mask.gather(1, order)
    moved = [mask]
    for tensor in tensors:
        index, real = (matrix.view(*mask.shape, *[1] * (tensor.dim() - 2)) for matrix in (order, mask))
        moved.append(tensor.take_along_dim(index, 1).masked_fill(~real, 0))
    return moved


def text_positions(mask: Tensor) -> Tensor:
    """Number the real positions from zero."""
    return (mask.long().cumsum(1) - 1).clamp(min=0)


def _padded(row: Tensor, padding: int) -> Memory:
    mask = torch.arange(len(row) + padding) < len(row)
    return Memory(pad(row, (0, 0, 0, padding))[None], mask[None], ("token",))


class _State(NamedTuple):
    cache: Any
    mask: Tensor
    """The attention mask, [batch × beams, positions so far]."""
    position: Tensor
    """The last token's position, [batch × beams, 1]. Multimodal RoPE has a further first axis."""
    logits: Tensor | None
    """Before the first step, those of the first word."""

    def rows(self, index: Tensor) -> "_State":
        self.cache.reorder_cache(index)
        logits = None if self.logits is None else self.logits[index]
        return _State(self.cache, self.mask[index], self.position[..., index, :], logits)


class CausalDecoder(PretrainedComponent, PromptedDecoder):
    """Runs a model on what `_inputs` gives. The prefix stands in for the `start` token that the core passes first."""

    base: HubBase

    def __init__(self, base: HubBase, auto_class: Any, tune: Tune, dtype: Dtype, gradient_checkpointing: bool) -> None:
        super().__init__()
        if tune == "full" and dtype != "float32":
            raise MrgError("Weights that train must be float32. Leave out `dtype`, and set the recipe's `precision`.")
        self.base, self._checkpointing = base, gradient_checkpointing
        self.model = base.load_model(auto_class, dtype, gradient_checkpointing).requires_grad_(tune == "full")
        self.context_length: int | None = getattr(self.model.config.get_text_config(), "max_position_embeddings", None)
        # Half is left for the prefix, whose length depends on the study.
        self.max_tokens = self.context_length // 2 if self.context_length else None
        # Newer releases of transformers renamed this parameter, and the result's field with it.
        self.cache_name = "cache" if "cache" in inspect.signature(self.model.forward).parameters else "past_key_values"

    def _add_lora(self, rank: int, within: nn.Module | None = None) -> None:
        """Add float32 adapters to every linear layer but the output's, or to those `within` one module."""
        from peft import LoraConfig, inject_adapter_in_model

        targets: str | list[str] = "all-linear"
        if within is not None:
            layers = {layer for layer in within.modules() if isinstance(layer, nn.Linear | Conv1D)}
            layers.discard(self.model.get_output_embeddings())
            targets = [name for name, module in self.model.named_modules() if module in layers]
        transposed = any(isinstance(module, Conv1D) for module in self.model.modules())
        config = LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=targets, fan_in_fan_out=transposed)
        inject_adapter_in_model(config, self.model)
        for parameter in self.model.parameters():
            if parameter.requires_grad:
                parameter.data = parameter.data.float()

    @abstractmethod
    def _inputs(self, memories: Memories, words: Tensor | None) -> dict[str, Any]:
        """Return the model's arguments for the prefix and then `words`, with `attention_mask` and `position_ids`."""

    def forward(self, memories: Memories, tokens: Tensor) -> Tensor:
        length = tokens.shape[1]
        result = self.model(**self._inputs(memories, tokens[:, 1:]), logits_to_keep=length, use_cache=False)
        return result.logits[:, -length:].float()

    def _run_cached(self, inputs: dict[str, Any]) -> tuple[Tensor, Any]:
        # While a model trains with gradient checkpointing, its layers ignore the cache. The reward loss samples then.
        if paused := self._checkpointing and self.model.training:
            self.model.eval()
        result = self.model(**inputs, logits_to_keep=1, use_cache=True)
        if paused:
            self.model.train()
        return result.logits[:, -1].float(), result[self.cache_name]

    def start(self, memories: Memories, beams: int) -> _State:
        inputs = self._inputs(memories, None)
        logits, cache = self._run_cached(inputs)
        state = _State(cache, inputs["attention_mask"], inputs["position_ids"][..., -1:], logits)
        return state.rows(torch.arange(len(logits), device=logits.device).repeat_interleave(beams))

    def step(self, state: _State, tokens: Tensor) -> tuple[Tensor, _State]:
        if state.logits is not None:
            return state.logits.unflatten(0, tokens.shape), state._replace(logits=None)
        mask, position = pad(state.mask, (0, 1), value=1), state.position + 1
        inputs = {"input_ids": tokens.reshape(-1, 1), "attention_mask": mask, "position_ids": position}
        logits, cache = self._run_cached(inputs | {self.cache_name: state.cache})
        return logits.unflatten(0, tokens.shape), _State(cache, mask, position, None)

    def select(self, state: _State, parents: Tensor, studies: Tensor | None) -> _State:
        return state.rows(beam_rows(parents, studies))

    def _refusing(self, advice: str = "") -> AbstractContextManager[None]:
        """Turn whatever an architecture raises, while the constructor tries it, into a refusal."""
        return refusing_with(f"'{self.base.name}' ({self.base.config.model_type}) is not supported.{advice} The cause:")

    @torch.no_grad()
    def _check_drafting(self, prompt: Mapping[str, Tensor], memories: Mapping[str, Tensor]) -> None:
        """Try one study, without and with padding, so that a model which cannot draft never trains.

        `prompt` is from `prepare_prompt`, each [positions], and `memories` are each [positions, width].
        """
        self.eval()
        rows = {**memories, **{f"prompt.{key}": tensor[:, None] for key, tensor in prompt.items()}}
        alone, padded = ({name: _padded(row, padding) for name, row in rows.items()} for padding in (0, 3))
        tokens = torch.tensor([[self.vocabulary.start, *self.vocabulary.encode("No change.")[:2]]])
        expected, state = self(alone, tokens), self.start(padded, 2)
        stepped = []
        for token in tokens[0]:
            logits, state = self.step(state, token.expand(1, 2))
            state = self.select(state, torch.tensor([[1, 0]]), None)
            stepped.append(logits[:, 0])
        tolerance = expected.std() * (0.01 if self.model.dtype == torch.float32 else 0.25)
        if not expected.isfinite().all():
            raise ValueError("its scores are not finite numbers. With `dtype: float16`, try bfloat16.")
        if not (torch.stack(stepped, 1) - expected).square().mean().sqrt() <= tolerance:
            raise ValueError("padding or the cache changes its scores, so a draft would depend on its batch.")
