"""Converting a network for inference in bf16: batch norms are folded into convolutions, and weights are cast once."""

from collections import Counter
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_weights


class _Bf16Relu(nn.ReLU):
    """ReLU on the bits, which have the number's sign when read as an integer. torch's converts to fp32 and back."""

    def forward(self, inputs: Tensor) -> Tensor:
        if inputs.dtype != torch.bfloat16:
            return super().forward(inputs)
        bits = inputs.view(torch.int16)
        return (bits.clamp_min_(0) if self.inplace else bits.clamp_min(0)).view(torch.bfloat16)


def _uses(outputs: list[Tensor]) -> Counter[object]:
    """Count how often the result of each node of the autograd graph is read."""
    waiting: list[Any] = [output.grad_fn for output in outputs]
    uses = Counter[object]()
    while waiting:
        if (node := waiting.pop()) is not None:
            uses[node] += 1
            waiting += [source for source, _ in node.next_functions] if uses[node] == 1 else []
    return uses


def _after_norm(module: Any) -> nn.Module | None:
    """Return what a batch norm does besides normalising, or None for any other module. timm's include an activation."""
    if not isinstance(module, nn.BatchNorm2d) or module.running_mean is None:
        return None
    if type(module).__name__ == "BatchNormAct2d":
        return nn.Sequential(module.get_submodule("drop"), module.get_submodule("act"))
    return nn.Identity() if type(module) is nn.BatchNorm2d else None


def _foldable(network: nn.Module, example: Tensor) -> dict[nn.Module, Any]:
    """Find, by a trial run, each convolution whose output only a batch norm reads. Both must run just once."""
    norms = [module for module in network.modules() if _after_norm(module) is not None]
    if not norms:
        return {}
    made_by: dict[object, nn.Module] = {}
    reads: list[tuple[nn.Module, object]] = []
    convs = [module for module in network.modules() if type(module) is nn.Conv2d]
    hooks = [
        *(conv.register_forward_hook(lambda conv, _, out: made_by.update({out.grad_fn: conv})) for conv in convs),
        *(norm.register_forward_pre_hook(lambda norm, args: reads.append((norm, args[0].grad_fn))) for norm in norms),
    ]
    # Only the graph's shape is needed, so nothing is saved for a backward pass.
    with torch.enable_grad(), torch.autograd.graph.saved_tensors_hooks(lambda _: None, lambda _: example):
        uses = _uses(network(example.requires_grad_()))
    for hook in hooks:
        hook.remove()
    calls = Counter([*made_by.values(), *(norm for norm, _ in reads)])
    return {
        made_by[node]: norm
        for norm, node in reads
        if node in made_by and uses[node] == calls[norm] == calls[made_by[node]] == 1
    }


def bf16_copy(network: nn.Module, example: Tensor) -> nn.Module:
    """Convert `network`, which is then run under autocast, and return it. Its tensors are replaced, never written."""
    layers: list[Any] = [module for module in network.modules() if type(module) in (nn.Conv2d, nn.Linear)]
    layout = torch.channels_last if example.stride(1) == 1 else torch.contiguous_format
    exact = {layer: (layer.weight, layer.bias) for layer in layers}

    def cast(layer: Any, weight: Tensor, bias: Tensor | None) -> None:
        weight = weight.to(torch.bfloat16, memory_format=layout if weight.dim() == 4 else torch.preserve_format)
        layer.weight = nn.Parameter(weight, requires_grad=False)
        layer.bias = None if bias is None else nn.Parameter(bias.bfloat16(), requires_grad=False)

    for layer in layers:
        cast(layer, *exact[layer])
    names = {module: name for name, module in network.named_modules()}
    for conv, norm in _foldable(network, example).items():
        statistics = norm.running_mean, norm.running_var, norm.eps, norm.weight, norm.bias
        cast(conv, *fuse_conv_bn_weights(*exact[conv], *statistics))
        network.set_submodule(names[norm], _after_norm(norm) or nn.Identity())
    for name, module in list(network.named_modules()):
        if type(module) is nn.ReLU:
            network.set_submodule(name, _Bf16Relu(module.inplace))
    return network.eval()
