"""A causal language model from the Hugging Face hub as a decoder."""

import inspect
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import torch
from pydantic import PositiveInt
from torch import Tensor, nn
from torch.nn.functional import pad
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.pytorch_utils import Conv1D

from mrg.plugins.hub import Dtype, HubBase
from mrg.plugins.layers import MemoryConcat, beam_rows
from mrg.plugins.pretrained import PretrainedComponent
from mrg.sdk import Memories, MrgError, Setup, TokenDecoder


class _HubVocabulary:
    """A transformers tokenizer as a `Vocabulary`."""

    def __init__(self, tokenizer: Any, size: int) -> None:
        self._tokenizer, self.size = tokenizer, size
        self.pad = self.end = int(tokenizer.eos_token_id)
        self.start = self.end if tokenizer.bos_token_id is None else int(tokenizer.bos_token_id)
        added = [number for number, token in tokenizer.added_tokens_decoder.items() if token.special]
        # A model's table may be padded beyond its tokenizer.
        self.special: tuple[int, ...] = tuple(
            sorted({*tokenizer.all_special_ids, *added, *range(len(tokenizer), size)})
        )

    def encode(self, text: str) -> list[int]:
        words = " ".join(text.split())
        return list(self._tokenizer.encode(words, add_special_tokens=False, split_special_tokens=True, verbose=False))

    def decode(self, ids: Sequence[int]) -> str:
        return " ".join(self._tokenizer.decode(list(ids), clean_up_tokenization_spaces=False).split())


class _State(NamedTuple):
    cache: Any
    mask: Tensor
    """The attention mask, [batch × beams, positions so far]."""


@torch.no_grad()
def _is_causal(model: Any) -> bool:
    ids = torch.tensor([[5, 6], [5, 7]])
    first, second = model(input_ids=ids, attention_mask=torch.ones_like(ids)).logits[:, 0]
    return torch.allclose(first, second, rtol=1e-5, atol=1e-6)


def _add_lora(model: Any, rank: int) -> None:
    from peft import LoraConfig, inject_adapter_in_model

    transposed = any(isinstance(module, Conv1D) for module in model.modules())
    config = LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear", fan_in_fan_out=transposed)
    inject_adapter_in_model(config, model)
    for parameter in model.parameters():
        if parameter.requires_grad:
            parameter.data = parameter.data.float()


class HubLanguageModel(PretrainedComponent, TokenDecoder):
    """A causal language model that is given the memories as a prefix of soft tokens. It keeps its own tokenizer.

    name: a hub repository or a local folder.
    tune: what trains besides the memories' projections: nothing ('frozen'), low-rank adapters of this `rank` on
        every linear layer ('lora'), or everything ('full').
    revision: a branch, tag or commit of the repository.
    dtype: the type of the frozen weights. What trains is always float32.
    gradient_checkpointing: recompute activations in the backward pass, to save memory.
    pack: store the frozen weights in the run. Otherwise it refers to them by commit and hash.
    """

    def __init__(
        self,
        setup: Setup,
        *,
        name: str,
        tune: Literal["frozen", "lora", "full"] = "lora",
        rank: PositiveInt = 8,
        revision: str | None = None,
        dtype: Dtype = "float32",
        gradient_checkpointing: bool = False,
        pack: bool = True,
    ) -> None:
        super().__init__()
        if tune == "full" and dtype != "float32":
            raise MrgError("Weights that train must be float32. Leave out `dtype`, and set the recipe's `precision`.")
        self.base: HubBase = HubBase(setup, name, revision=revision, pack=pack)
        self.tokenizer = self.base.load_part(AutoTokenizer)
        if self.tokenizer.eos_token_id is None:
            raise MrgError(f"'{name}' has no end-of-text token. Is it a causal language model?")
        self.model = self.base.load_model(AutoModelForCausalLM, dtype, gradient_checkpointing)
        self.model.requires_grad_(tune == "full")
        if not _is_causal(self.model):
            raise MrgError(f"'{name}' is not a causal language model: it looks ahead, and so would see its target.")
        if tune == "lora":
            _add_lora(self.model, rank)
        size, width = self.model.get_input_embeddings().weight.shape
        self.vocabulary = _HubVocabulary(self.tokenizer, size)
        self.context_length: int | None = getattr(self.model.config, "max_position_embeddings", None)
        # Half is left for the prefix, whose length depends on the study.
        self.max_tokens = self.context_length // 2 if self.context_length else None
        # Newer releases of transformers renamed this parameter, and the result's field with it.
        self.cache_name = "cache" if "cache" in inspect.signature(self.model.forward).parameters else "past_key_values"
        self.joiner = MemoryConcat(setup.inputs, width, always_project=True)
        self.norm = nn.LayerNorm(width)
        nn.init.constant_(self.norm.weight, 0.1)  # About the size of a word's embedding.

    def _embed(self, tokens: Tensor) -> Tensor:
        return self.model.get_input_embeddings()(tokens)

    def _prefix(self, memories: Memories) -> tuple[Tensor, Tensor]:
        values, mask = self.joiner(memories)
        # A real token comes first, so that even an empty memory's padding has something to attend to.
        first = self._embed(torch.full((len(mask), 1), self.vocabulary.start, device=mask.device))
        if self.context_length and mask.shape[1] > (most := self.context_length // 2 - 2) and mask.sum(1).max() > most:
            # An error here could come after all the training, on meeting one long prior report in the test split.
            warnings.warn(
                f"The language model has room for {most} positions of memory, and some studies have more. The last "
                "are not read. Pool the memories, or read fewer.",
                stacklevel=1,
            )
            mask = mask & (mask.cumsum(1) <= most)
        return torch.cat([first, self.norm(values)], dim=1), pad(mask, (1, 0), value=True)

    def _run(self, vectors: Tensor, mask: Tensor, keep: int, **caching: Any) -> Any:
        positions = (mask.cumsum(1) - 1)[:, -vectors.shape[1] :]  # Padding takes up no position.
        vectors = vectors.to(self.model.get_input_embeddings().weight.dtype)
        return self.model(
            inputs_embeds=vectors, attention_mask=mask.long(), position_ids=positions, logits_to_keep=keep, **caching
        )

    def forward(self, memories: Memories, tokens: Tensor) -> Tensor:
        prefix, mask = self._prefix(memories)
        length = tokens.shape[1]
        vectors = torch.cat([prefix, self._embed(tokens)], dim=1)
        return (
            self._run(vectors, pad(mask, (0, length), value=True), length, use_cache=False).logits[:, -length:].float()
        )

    def start(self, memories: Memories, beams: int) -> _State:
        prefix, mask = self._prefix(memories)
        cache = self._run(prefix, mask, 1, use_cache=True)[self.cache_name]
        cache.batch_repeat_interleave(beams)
        return _State(cache, mask.repeat_interleave(beams, dim=0))

    def step(self, state: _State, tokens: Tensor) -> tuple[Tensor, _State]:
        mask = pad(state.mask, (0, 1), value=True)
        result = self._run(
            self._embed(tokens.reshape(-1, 1)), mask, 1, use_cache=True, **{self.cache_name: state.cache}
        )
        return result.logits.float().reshape(*tokens.shape, -1), _State(result[self.cache_name], mask)

    def select(self, state: _State, parents: Tensor, studies: Tensor | None) -> _State:
        rows = beam_rows(parents, studies)
        state.cache.reorder_cache(rows)
        return _State(state.cache, state.mask[rows])

    def save(self, folder: Path) -> None:
        super().save(folder)
        self.tokenizer.save_pretrained(folder)
