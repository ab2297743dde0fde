"""Choosing the device and the precision, and moving tensors there."""

import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any, TypeVar

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from mrg.core.errors import MrgError
from mrg.core.messages import setting

T = TypeVar("T")

PRECISIONS = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
_ISA_WITHOUT_BF16 = re.compile(r"SSE41|AVX|AVX2\w*|AVX512_CORE(_VNNI)?")
_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
"""Every backend but cuDNN's, which builds a graph for each new shape: here, for each batch and each token."""


def choose_device(name: str) -> torch.device:
    """Return the device for `auto`, `cpu` or `cuda`. `auto` takes a GPU if there is one."""
    if name not in ("auto", "cpu", "cuda"):
        raise MrgError(f"The device must be auto, cpu or cuda, not '{name}'.")
    if name == "cuda" and not torch.cuda.is_available():
        cause = "no GPU or driver was found" if torch.version.cuda else "this build of torch has no CUDA support"
        raise MrgError(f"CUDA is not available: {cause}. Use " + setting("device", "cpu") + " to run without a GPU.")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def cpu_has_bf16() -> bool:
    """Tell whether the CPU has bf16 instructions, and oneDNN may use them.

    oneDNN also reports support where it only emulates them, which is slower than fp32.
    """
    limit = os.environ.get("ONEDNN_MAX_CPU_ISA") or os.environ.get("DNNL_MAX_CPU_ISA", "")
    if not torch.backends.mkldnn.is_available() or _ISA_WITHOUT_BF16.fullmatch(limit.upper()):
        return False
    if hasattr(torch.cpu, "get_capabilities"):
        return any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16")))
    return torch.cpu._is_avx512_bf16_supported()  # Older releases have no public call. CPUs with AMX have this too.


def check_precision(precision: str, device: torch.device, remedy: str) -> None:
    """Refuse a precision that the device cannot compute natively."""
    if precision == "fp16" and device.type != "cuda":
        raise MrgError("precision: fp16 needs a GPU. " + remedy)
    if precision == "bf16" and device.type != "cuda" and not cpu_has_bf16():
        raise MrgError("precision: bf16 needs a GPU, or a CPU with AVX512-BF16 or AMX, which this one lacks. " + remedy)
    if precision == "bf16" and device.type == "cuda" and not torch.cuda.is_bf16_supported(including_emulation=False):
        raise MrgError("precision: this GPU has no bf16, which needs Ampere or later. " + remedy)


def attention_backends() -> AbstractContextManager[object]:
    """Choose the backends of attention. A backward pass needs this too, as checkpointing repeats the forward one."""
    return sdpa_kernel(_ATTENTION)


@contextmanager
def computing_in(precision: str, device: torch.device) -> Iterator[None]:
    """Set autocast and the backends of attention, for a forward pass."""
    with attention_backends(), ExitStack() as stack:
        if device.type != "meta":
            reduced = precision != "fp32"
            stack.enter_context(torch.autocast(device.type, PRECISIONS[precision] if reduced else None, reduced))
        yield


@contextmanager
def without_tf32() -> Iterator[None]:
    """Make fp32 mean fp32. From Ampere on, cuDNN otherwise keeps only ten bits of each input's mantissa.

    A setting reads as its parent's unless it has a value of its own. So the parents are set first, and whatever still
    differs then has its own value, which can be put back exactly.
    """
    backends: Any = torch.backends
    cudnn, onednn = backends.cudnn, backends.mkldnn
    settings = backends, cudnn, cudnn.conv, cudnn.rnn, backends.cuda.matmul, onednn.matmul, onednn.conv, onednn.rnn
    with ExitStack() as stack:
        for each in settings:
            if (before := each.fp32_precision) != "ieee":
                stack.callback(setattr, each, "fp32_precision", before)
                each.fp32_precision = "ieee"
        yield


def map_tensors(value: Any, convert: Any) -> Any:
    """Convert each tensor in nested tuples, lists and dicts."""
    if isinstance(value, Tensor):
        return convert(value)
    if isinstance(value, dict):
        return {key: map_tensors(item, convert) for key, item in value.items()}
    if isinstance(value, tuple | list):
        items = [map_tensors(item, convert) for item in value]
        return type(value)(*items) if hasattr(value, "_fields") else type(value)(items)
    return value


def to_device(value: T, device: torch.device) -> T:
    """Move a tensor, or all those of a batch. From pinned memory, a copy to a GPU does not hold up the host."""

    def move(tensor: Tensor) -> Tensor:
        if device.type == "cuda" and tensor.is_cpu:
            return tensor.pin_memory().to(device, non_blocking=True)
        return tensor.to(device)

    return map_tensors(value, move)


class _RnnInFp32:
    """The hooks that take one RNN out of bf16 autocast for the length of its forward pass."""

    def __init__(self) -> None:
        self._suspended: str | None = None

    def before(self, rnn: nn.Module, args: Any, kwargs: Any) -> Any:
        kind = next(rnn.parameters()).device.type
        if kind == "meta" or not torch.is_autocast_enabled(kind) or torch.get_autocast_dtype(kind) != torch.bfloat16:
            return None
        self._suspended = kind
        torch.set_autocast_enabled(kind, False)
        return map_tensors((args, kwargs), lambda tensor: tensor.float() if tensor.is_floating_point() else tensor)

    def after(self, *_: object) -> None:
        if self._suspended:
            torch.set_autocast_enabled(self._suspended, True)
        self._suspended = None


def keep_rnns_in_fp32(model: nn.Module) -> None:
    """Run every RNN in fp32 under bf16 autocast.

    Autocast gives cuDNN's RNNs fp16 whichever type was asked for. Since bf16 training scales no loss, a large part of
    their gradients would round to zero.
    """
    for module in model.modules():
        if isinstance(module, nn.RNNBase):
            hooks = _RnnInFp32()
            module.register_forward_pre_hook(hooks.before, with_kwargs=True)
            module.register_forward_hook(hooks.after, always_call=True)


@contextmanager
def memory_advice(advice: str) -> Iterator[None]:
    """Turn running out of memory into an error that gives `advice`."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if "shared memory" in str(error):
            raise MrgError(
                "The loader's workers ran out of shared memory. Enlarge /dev/shm, or set MRG_WORKERS=0."
            ) from error
        on_gpu = isinstance(error, torch.OutOfMemoryError)
        if not (on_gpu or isinstance(error, MemoryError) or "can't allocate memory" in str(error)):
            raise
        said = f"The {'GPU' if on_gpu else 'machine'} ran out of memory."
        raise MrgError(f"{said} " + advice, f"{said} Try again, or with fewer images.") from error
