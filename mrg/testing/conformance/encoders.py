"""The checks of an encoder."""

from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from mrg.core.batching.features import padded
from mrg.core.contracts.components import ImageEncoder, Memories, TextEncoder
from mrg.core.contracts.memory import Memory, Shape
from mrg.core.io.grey import converted
from mrg.testing.conformance.checks import require
from mrg.testing.conformance.components import ComponentChecks, require_shape
from mrg.testing.conformance.memories import of_ids
from mrg.testing.conformance.reports import INDICATIONS, REPORTS

_SIZES = ((96, 64), (61, 97), (300, 300))
_TEXTS = (INDICATIONS[1], REPORTS[1], "左肺结节", REPORTS[0])


def _images(encoder: ImageEncoder) -> Memory:
    colour, bits = encoder.wants_colour, encoder.wants_bits
    require(
        (colour, bits) in ((False, 8), (False, 16), (True, 8)),
        f"`wants_colour` is {colour!r} and `wants_bits` is {bits!r}. Ask for 8-bit colour, or 8-bit or 16-bit grey.",
    )
    random, shape = np.random.default_rng(0), (6, 6, 3) if colour else (6, 6)
    images = [Image.fromarray(random.integers(256, size=shape, dtype=np.uint8)).resize(size) for size in _SIZES]
    prepared = [encoder.prepare(converted(image, colour, bits)) for image in images]
    require(all(isinstance(tensor, Tensor) for tensor in prepared), "`prepare` must give a tensor.")
    sizes = [tuple(tensor.shape) for tensor in prepared]
    require(
        len(set(sizes)) == 1,
        f"`prepare` gives the shapes {sizes} for images of {_SIZES}. They are stacked, so resize them to one shape.",
    )
    return Memory.full(torch.stack(prepared), ("pixel",) * (len(sizes[0]) - 1))


def _texts(encoder: TextEncoder) -> Memory:
    prepared = [encoder.prepare(text) for text in _TEXTS]
    for text, ids in zip(_TEXTS, prepared, strict=True):
        require(
            isinstance(ids, Tensor) and ids.dim() == 1 and len(ids) and not ids.is_floating_point(),
            f"`prepare` gives {ids!r} for '{text}'. It must give a tensor [token] of one or more integer ids.",
        )
        require(isinstance(encoder.spell(ids.tolist()), str | None), "`spell` must give a text or None.")
    return of_ids(*padded(prepared))


class EncoderChecks(ComponentChecks):
    """The checks of an image or text encoder."""

    contracts = (ImageEncoder, TextEncoder)

    def sample(self, component: Any) -> dict[str, Memory]:
        return {"prepared": _images(component) if isinstance(component, ImageEncoder) else _texts(component)}

    def run(self, component: Any, batch: Memories) -> dict[str, Memory]:
        prepared, of_images = batch["prepared"], isinstance(component, ImageEncoder)
        axis, shape = "patch" if of_images else "token", getattr(component, "output", None)
        require(
            isinstance(shape, Shape) and shape.axes == (axis,),
            f"Its `output` is {shape!r}. The constructor must set it to Shape(width, ('{axis}',)).",
        )
        memory = component(prepared.values) if of_images else component(prepared.values.squeeze(-1), prepared.mask)
        require_shape(memory, component.output, len(prepared.mask), "The result", "`output`")
        require(memory.mask.any(1).all(), "The mask of a result is false throughout. True must mark the vectors.")
        return {"memory": memory}
