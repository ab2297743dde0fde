"""The contract of a locator: a fusion that points at findings."""

from abc import abstractmethod
from typing import ClassVar, NamedTuple

from torch import Tensor

from mrg.core.contracts.components import Fused, Fusion, Memories


class TrueBoxes(NamedTuple):
    """The boxes of a training batch, as flat lists. There may be none. Only the loss is given them."""

    study: Tensor
    """[boxes]: the row of the batch."""
    view: Tensor
    """[boxes]: the place on the `view` axis."""
    finding: Tensor
    """[boxes]: the index in `Setup.located`."""
    edges: Tensor
    """[boxes, 4]: left, top, right and bottom."""


class Locator(Fusion):
    """A fusion that says where each finding of `Setup.located` would be, if the study has it.

    Edges are fractions of the picture that the encoder prepared, and so of its map of patches. mrg carries boxes
    through augmentation and the encoder's cropping or padding, and back. It runs a locator only for its loss, and for
    drafts that state one of those findings. A stage with no other loss trains on the studies that have boxes.
    """

    reads: ClassVar = {"image": "images"}
    losses = ("boxes",)

    @abstractmethod
    def locate(self, memories: Memories) -> Tensor:
        """Return each finding's best box on each image, [batch, view, finding, 5]: four edges, and then a score.

        Of a study's images, that with the highest score gets the box.
        """

    @abstractmethod
    def box_loss(self, memories: Memories, boxes: TrueBoxes) -> Tensor:
        """Return the loss `boxes`. A finding without a box is of unknown place, and may well be present."""

    def forward(self, memories: Memories, labels: Tensor | None = None) -> Fused:
        return Fused({})
