"""Image and text encoders from the Hugging Face hub, or from a folder in its form."""

import warnings
from collections.abc import Sequence
from inspect import signature
from math import isqrt
from typing import Annotated, Any, Self

import torch
from PIL import Image
from pydantic import Field, NonNegativeInt
from torch import Tensor
from transformers import AutoImageProcessor, AutoModel, AutoTokenizer

from mrg.plugins.encoders.backbone import Backbone, refusing, square_map, trial_image
from mrg.plugins.hub import Dtype, HubBase
from mrg.plugins.pretrained import PretrainedComponent
from mrg.sdk import Memory, MrgError, Setup, Shape, TextEncoder

_MOST_CLASS_TOKENS = 2
"""DeiT has one for distillation too."""


class _HubEncoder(PretrainedComponent):
    base: HubBase

    def train(self, mode: bool = True) -> Self:
        # The constructor cannot tell, since it is the recipe that freezes an encoder.
        if mode and any(weight.requires_grad and weight.dtype != torch.float32 for weight in self.parameters()):
            raise MrgError(
                f"'{self.base.name}' trains, so its weights must be float32. Freeze it, or leave out `dtype` and set "
                "the recipe's `precision`."
            )
        return super().train(mode)


class HubImageEncoder(_HubEncoder, Backbone):
    """The patch features of a vision model, such as a ResNet, ViT, DINOv2 or RAD-DINO.

    Images are prepared by the model's own processor. Many crop the centre, and so lose the edges of a film.

    name: a hub repository or a local folder.
    size: scale the whole image to this square, in place of the processor's resizing and cropping.
    drop_blocks: how many of a transformer's last blocks to leave out.
    colour: keep the colour of colour images.
    revision, dtype, gradient_checkpointing, pack: as for the `hub-lm` decoder.
    """

    def __init__(
        self,
        setup: Setup,
        *,
        name: str,
        size: Annotated[int, Field(ge=32, le=2048)] | None = None,
        drop_blocks: NonNegativeInt = 0,
        colour: bool = False,
        revision: str | None = None,
        dtype: Dtype = "float32",
        gradient_checkpointing: bool = False,
        pack: bool = True,
    ) -> None:
        super().__init__()
        self.size, self.least_side, self.wants_colour = size, size, colour
        self.base = HubBase(setup, name, revision=revision, pack=pack)
        self.processor = self.base.load_part(AutoImageProcessor)
        self.config = getattr(self.base.config, "vision_config", self.base.config)
        self._mode = "L" if getattr(self.config, "num_channels", 3) == 1 else "RGB"
        if colour and self._mode == "L":
            raise MrgError(f"'{name}' reads one channel, so it cannot read colour.")
        if not setup.saved:  # A run's own configuration has been adapted already.
            self._adapt_config(name, drop_blocks)
        elif getattr(self.config, "mask_ratio", 0) and self.config.model_type == "vit_mae":
            warnings.warn(f"This run of '{name}' reads a random part of each image. Build it again.", stacklevel=1)
        with refusing(name):
            self._set_scaling(name)
            model = self.base.load_model(AutoModel, dtype, gradient_checkpointing)
            self.model = getattr(model, "vision_model", model)
            resizes = size and "interpolate_pos_encoding" in signature(self.model.forward).parameters
            self._options = {"interpolate_pos_encoding": True} if resizes else {}
            self._dtype, self._strict = getattr(torch, dtype), not setup.saved
            self.supports_bf16 = dtype != "float16"
            self.measure(name, setup)
            if not setup.saved:
                self._require_processors_pixels(name)

    def _adapt_config(self, name: str, drop_blocks: int) -> None:
        config = self.config
        if config.model_type == "vit_mae":
            config.mask_ratio = 0.0
        if drop_blocks:
            if hasattr(config, "depths") or not hasattr(config, "num_attention_heads"):
                raise MrgError(f"drop_blocks is for plain transformers, such as ViT and DINOv2, not '{name}'.")
            if drop_blocks >= config.num_hidden_layers:
                raise MrgError(f"'{name}' has {config.num_hidden_layers} blocks, so drop_blocks must be less.")
            config.num_hidden_layers -= drop_blocks
            if hasattr(config, "stage_names"):  # It names blocks for use in detectors, and is checked when it is read.
                config.stage_names = config.stage_names[:-drop_blocks]
                config.set_output_features_output_indices(None, None)

    def _process(self, image: Image.Image, **options: Any) -> Any:
        if self.size:
            image = image.resize((self.size, self.size), Image.Resampling.BICUBIC)
            options |= {"do_resize": False, "do_center_crop": False}
        if self._mode == "L":
            options["do_convert_rgb"] = False
        return self.processor(image.convert(self._mode), return_tensors="pt", **options)

    def _set_scaling(self, name: str) -> None:
        """Read the scaling off the processor's results, since some scale in more steps than a mean and a deviation."""
        black, white = (self._process(Image.new("L", (64, 64), value))["pixel_values"] for value in (0, 255))
        if black.dim() != 4:
            raise MrgError(
                f"The processor of '{name}' cuts images into patches or tiles by their shape, as those of SigLIP 2 "
                "NaFlex and Qwen-VL do. Only fixed sizes are supported: use a fixed-resolution checkpoint."
            )
        row, column = (length // 2 for length in black.shape[2:])
        self.set_scaling(black[0, :, row, column], white[0, :, row, column])

    def _require_processors_pixels(self, name: str) -> None:
        image = trial_image("RGB" if self.wants_colour else "L")
        ours, theirs = self.prepare(image) * self.scale + self.shift, self._process(image)["pixel_values"][0]
        if ours.shape != theirs.shape or ((ours - theirs).abs() > self.scale.abs()).any():
            raise MrgError(f"The processor of '{name}' is not understood: it does more than resize, crop and scale.")

    def prepare(self, image: Image.Image) -> Tensor:
        # Scaling is left for `forward`, so that prepared images stay 8-bit. `include_top` is EfficientNet's last step.
        steps = [step for step in ("do_rescale", "do_normalize", "include_top") if hasattr(self.processor, step)]
        pixels = self._process(image, **dict.fromkeys(steps, False))["pixel_values"][0]
        return pixels[: 3 if self.wants_colour else 1].clone()

    def feature_map(self, inputs: Tensor) -> Tensor:
        options: dict[str, Any] = self._options
        if self.config.model_type == "vit_mae" and not self.config.mask_ratio:
            # It sorts its patches by `noise` even when it masks none.
            patches = (inputs.shape[2] // self.config.patch_size) * (inputs.shape[3] // self.config.patch_size)
            options = options | {"noise": torch.arange(patches, device=inputs.device).expand(len(inputs), -1)}
        states = self.model(pixel_values=inputs.to(self._dtype), **options).last_hidden_state
        if states.dim() == 4:
            return states
        # Class tokens and any registers come before the square of patches.
        tokens = states.shape[1] - getattr(self.config, "num_register_tokens", 0)
        patches = isqrt(tokens) ** 2
        if self._strict and tokens - patches > _MOST_CLASS_TOKENS:
            raise ValueError(
                f"its {states.shape[1]} tokens are not a square of patches after class and register tokens."
            )
        return square_map(states[:, -patches:])


class HubTextEncoder(_HubEncoder, TextEncoder):
    """The token features of a text model of the BERT family. It reads as much of a text as the model has room for.

    name: a hub repository or a local folder.
    revision, dtype, gradient_checkpointing, pack: as for the `hub-lm` decoder.
    """

    def __init__(
        self,
        setup: Setup,
        *,
        name: str,
        revision: str | None = None,
        dtype: Dtype = "float32",
        gradient_checkpointing: bool = False,
        pack: bool = True,
    ) -> None:
        super().__init__()
        self.base = HubBase(setup, name, revision=revision, pack=pack)
        self.tokenizer = self.base.load_part(AutoTokenizer)
        self.model = self.base.load_model(AutoModel, dtype, gradient_checkpointing)
        if self.model.main_input_name != "input_ids" or self.model.config.is_encoder_decoder:
            raise MrgError(f"'{name}' is not a text encoder of the BERT family.")
        # RoBERTa keeps two of its positions for padding.
        self.limit = min(
            self.tokenizer.model_max_length, getattr(self.model.config, "max_position_embeddings", 514) - 2
        )
        self.output = Shape(self.model.config.hidden_size, ("token",))

    def prepare(self, text: str) -> Tensor:
        ids = self.tokenizer(text, truncation=True, max_length=self.limit, split_special_tokens=True)["input_ids"]
        return torch.tensor(ids)

    def spell(self, ids: Sequence[int]) -> str:
        return str(self.tokenizer.decode(list(ids), skip_special_tokens=True)).strip()

    def forward(self, ids: Tensor, mask: Tensor) -> Memory:
        states = self.model(input_ids=ids, attention_mask=mask.long()).last_hidden_state
        return Memory(states.float(), mask, ("token",))
