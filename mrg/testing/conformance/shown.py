"""Checking that an explanation page can place the memories that a component shows."""

from collections.abc import Mapping
from unittest import SkipTest

import torch

from mrg.core.contracts.components import Memories
from mrg.core.contracts.memory import Memory
from mrg.testing.conformance.checks import Fault, require
from mrg.testing.conformance.memories import STUDIES
from mrg.testing.conformance.reports import TOPICS

_AXES = ("word", "prior", "view", "patch", "token", "topic")


def check_shown(shown: object, inputs: Memories, words: int | None) -> None:
    """Check the shown memories' axes and sizes.

    `words` is the number of a decoder's predictions, and None for a fusion.
    """
    if not isinstance(shown, Mapping):
        raise Fault(f"What it shows is a {type(shown).__name__}. It must map names to memories.")
    if not shown:
        raise SkipTest("It offers nothing to show.")
    # A fusion may pool patches or tokens, but a page matches these axes with the study's own.
    lengths = {"topic": len(TOPICS), "word": words}
    for source in inputs.values():
        sizes = zip(source.axes, source.mask.shape[1:], strict=True)
        lengths |= {axis: size for axis, size in sizes if axis in ("prior", "view")}
    for name, memory in shown.items():
        what = f"The shown '{name}'"
        require(isinstance(memory, Memory), f"{what} is a {type(memory).__name__}. It must be a Memory.")
        require(
            set(memory.axes) <= set(_AXES) and len(set(memory.axes)) == len(memory.axes),
            f"{what} has the axes {memory.axes}. A page can place these, once each: {', '.join(_AXES)}.",
        )
        if words is None:
            require("word" not in memory.axes, f"{what} has the axis 'word', but a fusion runs before any is written.")
        else:
            require(memory.axes[:1] == ("word",), f"{what} has the axes {memory.axes}. The first must be 'word'.")
        require(memory.mask.dtype == torch.bool, f"{what} has a mask of {memory.mask.dtype}. It must be torch.bool.")
        for axis, length in zip(("batch", *memory.axes), memory.mask.shape, strict=True):
            wanted = STUDIES if axis == "batch" else lengths.get(axis, length)
            require(length == wanted, f"{what} has {length} places along '{axis}', where there are {wanted}.")
        require(
            memory.values[memory.mask].isfinite().all(),
            f"{what} holds NaN or infinity inside its mask. The usual cause is a softmax over an empty memory.",
        )
