"""The image tower of an open_clip model as an image encoder."""

import json

import torch
from PIL import Image
from torch import Tensor

from mrg.plugins.encoders.backbone import Backbone, import_extra, refusing
from mrg.plugins.encoders.timm import timm_feature_map
from mrg.plugins.encoders.weights import fit_names, read_weights
from mrg.plugins.pretrained import BaseWeights, PretrainedComponent
from mrg.sdk import Setup

_CONFIG = "open_clip_config.json"
_WEIGHTS = ("open_clip_model.safetensors", "open_clip_pytorch_model.safetensors", "open_clip_pytorch_model.bin")
_GEOMETRY = ("resize_mode", "interpolation", "fill_color")
_TINY_TEXT_TOWER = {"context_length": 1, "vocab_size": 1, "width": 8, "heads": 1, "layers": 1}
"""open_clip builds both towers together, and the real text tower could need a download of its own."""


class OpenClipEncoder(PretrainedComponent, Backbone):
    """The patch features of an open_clip model's image tower, such as BiomedCLIP's. It needs the extra `open-clip`.

    They are taken before pooling and projection. Images are prepared as the model's configuration says.

    name: a hub repository (`hf-hub:` may come first) or a folder, with open_clip_config.json and the weights.
    revision: a branch, tag or commit of the repository.
    colour: keep the colour of colour images.
    """

    def __init__(self, setup: Setup, *, name: str, revision: str | None = None, colour: bool = False) -> None:
        super().__init__()
        open_clip = import_extra("open_clip", "open-clip")
        self.wants_colour = colour
        source = name.removeprefix("hf-hub:")
        self.base = BaseWeights(setup, source, revision=revision, config=_CONFIG, weights=_WEIGHTS)
        config_file = self.base.keep(_CONFIG)
        with refusing(name):
            config = json.loads(config_file.read_bytes())
            model, preprocessing = config["model_cfg"], config.get("preprocess_cfg", {})
            vision = model["vision_cfg"] | {"timm_model_pretrained": False}
            quick_gelu = model.get("quick_gelu", False)
            self.visual = open_clip.CLIP(model["embed_dim"], vision, _TINY_TEXT_TOWER, quick_gelu=quick_gelu).visual
            if self.base.files:
                state = read_weights(str(self.base.files[0]))
                self.visual.load_state_dict(fit_names(state, self.visual.state_dict(), name, f"its {_CONFIG}"))
            geometry = {key: preprocessing[key] for key in _GEOMETRY if key in preprocessing}
            # It is to give values from 0 to 255. Versions before 4.3 take a mean of plain 0.0 for "not given".
            unscaled = {"mean": (0.0,) * 3, "std": (1 / 255,) * 3}
            self._transform = open_clip.image_transform(self.visual.image_size, False, **unscaled, **geometry)
            mean, std = preprocessing.get("mean"), preprocessing.get("std")
            self.set_normalisation(mean or open_clip.OPENAI_DATASET_MEAN, std or open_clip.OPENAI_DATASET_STD)
            self.measure(name, setup)

    def prepare(self, image: Image.Image) -> Tensor:
        return self._transform(image)[: 3 if self.wants_colour else 1].round().to(torch.uint8)

    def feature_map(self, inputs: Tensor) -> Tensor:
        if hasattr(self.visual, "trunk"):
            return timm_feature_map(self.visual.trunk, inputs)
        intermediates = self.visual.forward_intermediates(
            inputs, 1, normalize_intermediates=True, intermediates_only=True
        )
        return intermediates["image_intermediates"][0]
