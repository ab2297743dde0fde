"""A causal language model from the Hugging Face hub as a decoder."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import torch
from PIL.Image import Image
from pydantic import PositiveInt
from torch import Tensor, nn
from transformers import (
    MODEL_FOR_CAUSAL_LM_MAPPING,
    MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING,
    AutoModelForCausalLM,
    AutoTokenizer,
)

from mrg.plugins.decoders.causal import CausalDecoder, HubVocabulary, Tune, left_pad, text_positions
from mrg.plugins.decoders.prompts import ChatFormat, ControlTokens, PromptTemplate
from mrg.plugins.hub import Dtype, HubBase
from mrg.plugins.layers import MemoryConcat
from mrg.sdk import Memories, MrgError, Setup, Texts


@torch.no_grad()
def _is_causal(model: Any) -> bool:
    ids = torch.tensor([[5, 6], [5, 7]])
    first, second = model(input_ids=ids, attention_mask=torch.ones_like(ids), use_cache=False).logits[:, 0]
    tolerance = 1e-5 if first.dtype == torch.float32 else 1e-2
    return torch.allclose(first, second, rtol=tolerance, atol=tolerance / 10, equal_nan=True)


class HubLanguageModel(CausalDecoder):
    """A causal language model that is given the memories as a prefix of soft tokens. It keeps its own tokenizer.

    name: a hub repository or a local folder.
    tune: what trains besides the memories' projections: nothing ('frozen'), low-rank adapters of this `rank` on
        every linear layer ('lora'), or everything ('full').
    prompt: text that follows the memories, in the model's chat template if it has one. It may hold `{indication}`,
        `{prior.report}` and `{column.NAME}`.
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
        tune: Tune = "lora",
        rank: PositiveInt = 8,
        prompt: str | None = None,
        revision: str | None = None,
        dtype: Dtype = "float32",
        gradient_checkpointing: bool = False,
        pack: bool = True,
    ) -> None:
        base = HubBase(setup, name, revision=revision, pack=pack)
        kind, advice = type(base.config), ""
        if kind in MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING:
            advice = " It is an image-text model: the decoder hub-vlm gives it the images itself."
        if kind not in MODEL_FOR_CAUSAL_LM_MAPPING:
            raise MrgError(f"'{name}' ({base.config.model_type}) is not a causal language model.{advice}")
        if advice and not setup.saved:
            warnings.warn(f"hub-lm uses only the language model of '{name}'.{advice}", stacklevel=1)
        tokenizer = base.load_part(AutoTokenizer)
        if tokenizer.eos_token_id is None:
            raise MrgError(f"'{name}' has no end-of-text token. Is it a causal language model?")
        super().__init__(base, AutoModelForCausalLM, tune, dtype, gradient_checkpointing)
        self.tokenizer, self._controls = tokenizer, ControlTokens(tokenizer)
        self._template = None if prompt is None else PromptTemplate(prompt)
        with self._refusing(advice):
            if not _is_causal(self.model):
                raise MrgError(f"'{name}' is not a causal language model: it looks ahead, and so would see its target.")
            if tune == "lora":
                self._add_lora(rank)
            size, width = self.model.get_input_embeddings().weight.shape
            self._chat = ChatFormat(tokenizer) if prompt and tokenizer.chat_template else None
            if self._chat:
                self.vocabulary = HubVocabulary(tokenizer, size, self._chat.end, self._chat.lead)
            else:
                self.vocabulary = HubVocabulary(tokenizer, size, lead=" " if prompt else "")
            self._opening = self._ids(self._chat.opening()) if self._chat else [self.vocabulary.start]
            self.joiner = MemoryConcat(setup.inputs, width, always_project=True) if setup.inputs or not prompt else None
            if self.joiner:
                self.norm = nn.LayerNorm(width)
                nn.init.constant_(self.norm.weight, 0.1)  # About the size of a word's embedding.
            if not setup.saved:
                widths = {slot: shape.width for slot, shape in setup.inputs.items()}
                made_up = {slot: torch.linspace(-1, 1, 2 * widths[slot]).view(2, -1) for slot in widths}
                self._check_drafting(self.prepare_prompt((), Texts("?", ())), made_up)

    @classmethod
    def prompt_inputs_for(cls, options: Mapping[str, Any]) -> tuple[str, ...]:
        return () if options.get("prompt") is None else PromptTemplate(options["prompt"]).inputs

    def _ids(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False, verbose=False))

    def _encode(self, text: str) -> dict[str, Tensor]:
        text = self._controls.escape(text)
        if self._chat:
            text = self._chat.request(text).removeprefix(self._chat.opening())
        return {"input_ids": torch.tensor(self._ids(text), dtype=torch.long)}

    def prepare_prompt(self, images: Sequence[Image], texts: Texts) -> Mapping[str, Tensor]:
        room = self.context_length // (4 if self.joiner else 2) - len(self._opening) if self.context_length else None
        return self._template.encode(texts, self._encode, room) if self._template else {}

    def _soft_tokens(self, memories: Memories) -> tuple[Tensor, Tensor]:
        assert self.joiner is not None
        values, mask = self.joiner(memories)
        most = self.context_length // (4 if self._template else 2) - 2 if self.context_length else None
        if most and mask.shape[1] > most and mask.sum(1).max() > most:
            # An error here could come after all the training, on meeting one long prior report in the test split.
            warnings.warn(
                f"The language model has room for {most} positions of memory, and some studies have more. The last "
                "are not read. Pool the memories, or read fewer.",
                stacklevel=1,
            )
            mask = mask & (mask.cumsum(1) <= most)
        return self.norm(values), mask

    def _inputs(self, memories: Memories, words: Tensor | None) -> dict[str, Any]:
        embed, some = self.model.get_input_embeddings(), next(iter(memories.values())).mask
        parts: list[tuple[Tensor, Tensor, Tensor]] = []

        def add(ids: Tensor, mask: Tensor | None = None, vectors: Tensor | None = None) -> None:
            mask = torch.ones_like(ids, dtype=torch.bool) if mask is None else mask
            ids = ids.masked_fill(~mask, 0)
            parts.append((mask, ids, (embed(ids) if vectors is None else vectors).to(embed.weight.dtype)))

        add(torch.tensor(self._opening, dtype=torch.long, device=some.device).expand(len(some), -1))
        if self.joiner:
            vectors, mask = self._soft_tokens(memories)
            add(torch.full_like(mask, self.tokenizer.pad_token_id or 0, dtype=torch.long), mask, vectors)
        if self._template:
            add(memories["prompt.input_ids"].values[..., 0], memories["prompt.input_ids"].mask)
        else:
            add(torch.full((len(some), 1), self.vocabulary.start, device=some.device))
        if words is not None:
            add(words)
        mask, ids, vectors = left_pad(*(torch.cat(pieces, dim=1) for pieces in zip(*parts, strict=True)))
        inputs = {"inputs_embeds": vectors, "attention_mask": mask.long(), "position_ids": text_positions(mask)}
        if getattr(text_model := self.model.get_decoder(), "hidden_size_per_layer_input", None):
            # Gemma 4 also embeds each token for every layer. Soft tokens count as padding, as its own images do.
            inputs["per_layer_inputs"] = text_model.embed_tokens_per_layer(ids).unflatten(
                -1, (len(text_model.layers), -1)
            )
        return inputs
