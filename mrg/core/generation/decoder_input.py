"""What a text decoder is given of a study."""

from collections.abc import Sequence

from PIL.Image import Image

from mrg.core.batching.features import open_image
from mrg.core.batching.samples import COLUMN, Sample
from mrg.core.contracts.components import DecoderInput, Prior
from mrg.core.modeling.ensemble import Ensemble


def decoder_input(ensemble: Ensemble, sample: Sample, plan: Sequence[str] | None) -> DecoderInput:
    """Gather the inputs that the decoder has named, or else all of the study's texts."""
    named, least_side = ensemble.model.recipe.wiring.prompt, ensemble.model.parts["decoder"].least_side

    def text(name: str, value: str) -> str:
        return value if named is None or (name in named and name not in ensemble.collator.blanked) else ""

    def images(name: str, of: Sample) -> list[Image]:
        return [open_image(image, least_side, colour=True) for image in of.images_read if name in (named or ())]

    own = filter(sample.owns, sample.priors)
    return DecoderInput(
        text("indication", sample.study.indication),
        tuple(text("prior.report", prior.study.report) for prior in sample.priors),
        {name: text(COLUMN + name, value) for name, value in sample.study.columns.items()},
        images("images", sample),
        [Prior(text("prior.report", prior.study.report), images("prior.images", prior)) for prior in own],
        plan,
    )
