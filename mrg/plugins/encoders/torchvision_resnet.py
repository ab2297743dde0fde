"""Making torchvision's ResNets for a stored run, without the wait for the rest of torchvision.

`import torchvision` loads torch's compiler for the detection operators, which would add half to the time of a first
draft. Its `models/resnet.py` needs none of that, and imports only by relative names. So this module stands as a second
name for torchvision's folder, under which that file is imported without the packages' `__init__` files.
"""

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

__path__ = list(spec.submodule_search_locations or ()) if (spec := find_spec("torchvision")) else []
_models = sys.modules.setdefault(f"{__name__}.models", ModuleType(f"{__name__}.models"))
_models.__path__ = [str(Path(folder, "models")) for folder in __path__]

_RANDOM_FILLS = (Tensor.normal_, Tensor.uniform_, nn.init.kaiming_uniform_, nn.init.uniform_)


class _WithoutRandomFills(TorchFunctionMode):
    """Leaves new weights as they are allocated. The meta device would do so too, but it imports the compiler."""

    def __torch_function__(self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return None if function in _RANDOM_FILLS else function(*args, **kwargs or {})


def empty_resnet(name: str) -> nn.Module | None:
    """Make the ResNet of this name, whose weights must then be loaded. Returns None for any other network."""
    resnet = import_module(f"{'torchvision' if 'torchvision' in sys.modules else __name__}.models.resnet")
    if not (name in resnet.__all__ and name.islower()):
        return None
    with _WithoutRandomFills():
        return getattr(resnet, name)()
