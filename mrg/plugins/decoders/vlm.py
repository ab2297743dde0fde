"""An image-text-to-text model from the Hugging Face hub as a decoder, with its own processor and chat template."""

import inspect
from collections.abc import Mapping, Sequence
from typing import Any

import torch
from PIL import Image, ImageOps
from pydantic import PositiveInt
from torch import Tensor
from torch.nn.functional import pad
from transformers import MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING, AutoModelForImageTextToText, AutoProcessor

from mrg.plugins.decoders.causal import CausalDecoder, HubVocabulary, Tune, left_pad, text_positions
from mrg.plugins.decoders.prompts import ChatFormat, ControlTokens, PromptTemplate
from mrg.plugins.hub import Dtype, HubBase
from mrg.sdk import Memories, MrgError, Setup, Texts

_PROMPT = "Write the findings of the radiology report for this study."
_SPLITTING = ("do_image_splitting", "do_pan_and_scan", "crop_to_patches")
"""The names that image processors give to the option of adding tiles of an image."""


def _concatenated(tensors: Sequence[Tensor]) -> Tensor:
    """Join studies' tensors along the first axis, and pad the others with zeros, as processors do for a batch."""
    largest = [max(sizes) for sizes in zip(*(tensor.shape[1:] for tensor in tensors), strict=True)]
    joined = tensors[0].new_zeros(sum(map(len, tensors)), *largest)
    for tensor, rows in zip(tensors, joined.split([len(tensor) for tensor in tensors]), strict=True):
        rows[tuple(map(slice, tensor.shape))] = tensor
    return joined


class HubVisionLanguageModel(CausalDecoder):
    """A vision-language model, such as SmolVLM, MedGemma or Qwen-VL. It is shown a study's images, then the prompt.

    name: a hub repository or a local folder.
    prompt: the request. It may hold `{indication}`, `{prior.report}` and `{column.NAME}`.
    tune: what trains: nothing ('frozen', for zero-shot drafts), low-rank adapters of this `rank` on the language
        model's linear layers ('lora'), or everything ('full').
    max_side: a larger image is shrunk to this many pixels before the model's processor gets it.
    split_images: let the processor add tiles of each image, if it can. SmolVLM then reads up to 17 for one.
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
        prompt: str = _PROMPT,
        tune: Tune = "lora",
        rank: PositiveInt = 8,
        max_side: PositiveInt = 1024,
        split_images: bool = False,
        revision: str | None = None,
        dtype: Dtype = "float32",
        gradient_checkpointing: bool = False,
        pack: bool = False,
    ) -> None:
        if setup.inputs:
            raise MrgError("It reads the images and texts itself, and no memories. Leave out `reads`, or use hub-lm.")
        base = HubBase(setup, name, revision=revision, pack=pack)
        if type(base.config) not in MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING:
            raise MrgError(
                f"'{name}' ({base.config.model_type}) is not an image-text-to-text model. A language model needs "
                "the decoder hub-lm."
            )
        if base.config.is_encoder_decoder:
            raise MrgError(f"'{name}' is an encoder-decoder model. Only decoder-only models are supported.")
        processor = base.load_part(AutoProcessor)
        if not hasattr(processor, "image_processor") or not processor.chat_template:
            raise MrgError(f"'{name}' has no processor with a chat template. Use the model's instruction-tuned form.")
        known = getattr(getattr(processor.image_processor, "valid_kwargs", None), "__annotations__", {})
        self._image_options = {option: split_images for option in _SPLITTING if option in known}
        if split_images and not self._image_options:
            raise MrgError(f"The processor of '{name}' has no option to split images. Leave out `split_images`.")
        super().__init__(base, AutoModelForImageTextToText, tune, dtype, gradient_checkpointing)
        self.processor, self.least_side = processor, max_side
        self._template, self._controls = PromptTemplate(prompt), ControlTokens(processor.tokenizer)
        with self._refusing():
            if tune == "lora":
                self._add_lora(rank, within=self.model.get_decoder())
            self._chat = ChatFormat(processor)
            size = self.model.get_output_embeddings().weight.shape[0]
            self.vocabulary = HubVocabulary(processor.tokenizer, size, self._chat.end, self._chat.lead)
            image = Image.radial_gradient("L").convert("RGB")
            processed = self._process([image], "?")
            self._token_keys = [
                key for key, tensor in processed.items() if tensor.shape == processed["input_ids"].shape
            ]
            """The processor's results that have a value for each token."""
            self._image_keys = {key: tensor.dtype for key, tensor in processed.items() if key not in self._token_keys}
            """The others, and their types."""
            if not setup.saved:
                self._check_drafting(self.prepare_prompt([image], Texts("", ())), {})

    @classmethod
    def prompt_inputs_for(cls, options: Mapping[str, Any]) -> tuple[str, ...]:
        return ("images", *PromptTemplate(options.get("prompt", _PROMPT)).inputs)

    def _process(self, images: list[Image.Image], text: str) -> dict[str, Tensor]:
        request, first = (
            self._chat.request(self._controls.escape(text), len(images)),
            self.processor.tokenizer.bos_token,
        )
        processed = self.processor(
            text=[request],
            images=[images] if images else None,
            add_special_tokens=not (first and request.startswith(first)),
            return_tensors="pt",
            **self._image_options,
        )
        return {key: torch.as_tensor(tensor) for key, tensor in processed.items() if key != "attention_mask"}

    def prepare_prompt(self, images: Sequence[Image.Image], texts: Texts) -> Mapping[str, Tensor]:
        """Run the processor. Its images' tensors differ in shape between studies, so each is flat, beside its shape."""
        side = self.least_side
        assert side is not None
        shown = [ImageOps.contain(image, (side, side)) if max(image.size) > side else image for image in images]
        encoded = self._template.encode(texts, lambda text: self._process(shown, text), self.max_tokens)
        prepared = {key: encoded.get(key, torch.zeros_like(encoded["input_ids"]))[0] for key in self._token_keys}
        for key, dtype in self._image_keys.items():
            tensor = encoded.get(key, torch.empty(0, dtype=dtype))
            prepared |= {key: tensor.flatten(), f"{key}_shape": torch.tensor(tensor.shape)}
        return prepared

    def _images(self, memories: Memories) -> dict[str, Tensor]:
        """Put the tensors of the batch's images back into their shapes."""
        inputs = {}
        for key in self._image_keys:
            flat, shapes = memories[f"prompt.{key}"], memories[f"prompt.{key}_shape"]
            sizes = [
                row[real].flatten().tolist() for row, real in zip(shapes.values.cpu(), shapes.mask.cpu(), strict=True)
            ]
            rows = zip(flat.values, map(torch.Size, sizes), strict=True)
            if tensors := [row[: size.numel()].reshape(size) for row, size in rows if size.numel()]:
                joined = _concatenated(tensors)
                inputs[key] = joined.to(self.model.dtype) if joined.is_floating_point() else joined
        return inputs

    def _inputs(self, memories: Memories, words: Tensor | None) -> dict[str, Any]:
        mask, *columns = left_pad(
            memories["prompt.input_ids"].mask, *(memories[f"prompt.{key}"].values[..., 0] for key in self._token_keys)
        )
        inputs = dict(zip(self._token_keys, columns, strict=True))
        inputs["input_ids"] = inputs["input_ids"].masked_fill(~mask, self.vocabulary.pad)
        if words is not None:
            mask = pad(mask, (0, words.shape[1]), value=True)
            for key, tensor in inputs.items():
                inputs[key] = torch.cat([tensor, words if key == "input_ids" else torch.zeros_like(words)], dim=1)
        inputs |= {"attention_mask": mask.long(), **self._images(memories)}
        # Qwen-VL's multimodal RoPE gives an image's tokens their row and column. Left to itself, the model would
        # keep the batch's offsets in an attribute, which does not follow the beams.
        if rope_index := getattr(self.model.base_model, "get_rope_index", None):
            wanted = inspect.signature(rope_index).parameters
            return inputs | {"position_ids": rope_index(**{key: inputs[key] for key in inputs if key in wanted})[0]}
        return inputs | {"position_ids": text_positions(mask)}
