"""Pooling over named axes."""

from typing import Literal

from torch import Tensor

from mrg.sdk import Fused, Fusion, Memories, MrgError, Setup, Shape


class Pool(Fusion):
    """The mean or maximum of each memory that it reads, ignoring padding. Each result keeps its name.

    over: the axes to reduce, such as [view] for multi-view pooling. By default, all of them.
    """

    def __init__(self, setup: Setup, *, how: Literal["mean", "max"] = "mean", over: tuple[str, ...] = ()) -> None:
        super().__init__()
        self.how, self.over = how, over
        outputs = {}
        for name, shape in setup.inputs.items():
            if absent := [axis for axis in over if axis not in shape.axes]:
                raise MrgError(f"'{name}' has no axis '{absent[0]}'. It has {', '.join(shape.axes) or 'none'}.")
            kept = tuple(axis for axis in shape.axes if over and axis not in over)
            outputs[name] = Shape(shape.width, kept, shape.positions if kept[-1:] == shape.axes[-1:] else None)
        self.outputs = outputs

    def forward(self, memories: Memories, labels: Tensor | None = None) -> Fused:
        return Fused({name: memory.pool(*self.over or memory.axes, how=self.how) for name, memory in memories.items()})
