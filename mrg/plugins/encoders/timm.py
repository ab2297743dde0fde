"""A timm model as an image encoder."""

from pathlib import Path
from typing import Any

from PIL import Image
from torch import Tensor

from mrg.plugins.encoders.backbone import Backbone, import_extra, refusing, square_map
from mrg.plugins.pretrained import BaseWeights, PretrainedComponent
from mrg.sdk import MrgError, Setup


def timm_feature_map(network: Any, inputs: Tensor) -> Tensor:
    """Return `forward_features` as [images, width, rows, columns], without class and register tokens."""
    features = network.forward_features(inputs)
    if features.dim() == 3:
        # Older families, such as CaiT and XCiT, have a class token and do not count it.
        prefix = getattr(network, "num_prefix_tokens", int(getattr(network, "cls_token", None) is not None))
        return square_map(features[:, prefix:])
    if features.dim() != 4 or network.num_features not in (features.shape[1], features.shape[3]):
        raise ValueError(f"its features, {list(features.shape[1:])}, are not a map of width {network.num_features}.")
    channels_last = getattr(network, "output_fmt", None) == "NHWC" or features.shape[1] != network.num_features
    return features.permute(0, 3, 1, 2) if channels_last else features


class TimmEncoder(PretrainedComponent, Backbone):
    """The last features of a timm model, as patches in reading order. It needs the extra `timm`.

    Images are resized, cropped and normalised as the weights' configuration says. Many crop the edges of a film.

    name: a timm name with its tag (resnet50.a1_in1k), a hub repository (`hf-hub:` may come first), or a folder with
        timm's config.json and the weights.
    revision: a branch, tag or commit of the repository.
    colour: keep the colour of colour images.
    """

    def __init__(self, setup: Setup, *, name: str, revision: str | None = None, colour: bool = False) -> None:
        super().__init__()
        timm = import_extra("timm", "timm")
        source = name.removeprefix("hf-hub:")
        if "/" not in source and not setup.saved and not Path(source).expanduser().is_dir():
            with refusing(name):
                pretrained = timm.get_pretrained_cfg(source)
            if not pretrained or not pretrained.hf_hub_id:
                raise MrgError(f"'{name}' is neither a folder nor one of `timm.list_pretrained()` with hub weights.")
            source = pretrained.hf_hub_id
        self.base = BaseWeights(setup, source, revision=revision, weights=("model.safetensors", "pytorch_model.bin"))
        config = self.base.keep("config.json")
        with refusing(name):
            self.network = timm.create_model(f"local-dir:{config.parent}", bool(self.base.files), num_classes=0)
            settings = timm.data.resolve_model_data_config(self.network)
            self._transform = timm.data.create_transform(**settings, normalize=False)
            self._mode = "L" if settings["input_size"][0] == 1 else "RGB"
            if colour and self._mode == "L":
                raise MrgError(f"'{name}' reads one channel, so it cannot read colour.")
            self.wants_colour = colour
            # A border has the mean colour, which is not grey.
            self._channels = 3 if colour or settings["crop_mode"] == "border" else 1
            self.set_normalisation(settings["mean"], settings["std"])
            self.measure(name, setup)

    def prepare(self, image: Image.Image) -> Tensor:
        return self._transform(image.convert(self._mode))[: self._channels].clone()

    def feature_map(self, inputs: Tensor) -> Tensor:
        return timm_feature_map(self.network, inputs)
