"""torchxrayvision's one-channel networks as an image encoder. The library itself is not needed."""

from typing import Literal

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn

from mrg.plugins.encoders.backbone import Backbone
from mrg.plugins.encoders.cnn import torchvision_trunk
from mrg.plugins.encoders.weights import UnreadableWeightsError, fit_names, local_file, read_weights
from mrg.sdk import MrgError, Setup

_SIZES = {"densenet121": 224, "resnet50": 512}
_EXPORT = (
    "torchxrayvision's own DenseNet files are pickled models, which would run code as they load. If you trust them, "
    "export the weights once with that library (pip install torchxrayvision), and give xrv.pt as `weights`:\n"
    '  python -c "import torch, torchxrayvision as xrv; '
    "torch.save(xrv.models.get_model('{model}').state_dict(), 'xrv.pt')\""
)


def _one_channel_trunk(name: str) -> nn.Module:
    stem, trunk = nn.Conv2d(1, 64, 7, stride=2, padding=3, bias=False), torchvision_trunk(name)
    trunk.set_submodule("features.conv0" if name == "densenet121" else "conv1", stem)
    return trunk


class XrvEncoder(Backbone):
    """The last feature map of a torchxrayvision network, which was trained on chest films.

    As in that library, the central square of the image is read, in one channel, with pixels from -1024 to 1024.

    name: densenet121, at 224 pixels, or resnet50, at 512.
    weights: a file or a hub repository with the network's state dict, or 'none' for untrained weights.
    """

    def __init__(self, setup: Setup, *, name: Literal["densenet121", "resnet50"] = "densenet121", weights: str) -> None:
        super().__init__()
        self.size = self.least_side = _SIZES[name]
        self.trunk = _one_channel_trunk(name)
        if not setup.saved and weights != "none":
            if weights.startswith(f"{name}-res{self.size}-") and not weights.endswith((".pt", ".pth", ".safetensors")):
                raise MrgError(f"'{weights}' is a name, and a file is needed. {_EXPORT.format(model=weights)}")
            local_file(weights)  # So that a dry run notices a wrong path.
            if setup.pretrained:
                self._load(name, weights)
        self.set_scaling(torch.tensor(-1024.0), torch.tensor(1024.0))
        self.measure(name, setup)

    def _load(self, name: str, weights: str) -> None:
        try:
            state = read_weights(weights)
        except UnreadableWeightsError as error:
            advice = _EXPORT.format(model=f"{name}-res{self.size}-all")
            raise MrgError(f"{weights} is not a plain state dict. {advice}") from error
        self.trunk.load_state_dict(fit_names(state, self.trunk.state_dict(), weights, f"a one-channel {name}"))

    def prepare(self, image: Image.Image) -> Tensor:
        side = min(image.size)
        left, top = (length // 2 - side // 2 for length in image.size)
        square = image.crop((left, top, left + side, top + side))
        return torch.from_numpy(np.array(square.resize((self.size, self.size), Image.Resampling.BILINEAR))).unsqueeze(0)

    def feature_map(self, inputs: Tensor) -> Tensor:
        return self.trunk(inputs)
