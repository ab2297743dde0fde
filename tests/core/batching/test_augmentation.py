import numpy as np
import torch
from PIL import Image

from mrg.core.batching import features as sources
from mrg.core.batching.augmentation import augmented, randomly_cropped
from mrg.core.batching.feature_store import FeatureStore
from mrg.core.batching.samples import ImageRef, Sample
from mrg.plugins.encoders.cnn import TorchvisionEncoder
from mrg.sdk import Study
from tests.support import setup


def spot():
    """Bright in the upper left."""
    pixels = np.zeros((60, 80), np.uint8)
    pixels[12:20, 16:24] = 200
    return Image.fromarray(pixels)


def test_copies_differ_a_little_and_are_never_mirrored():
    copies = [np.array(augmented(spot(), str(seed))) for seed in range(60)]
    for pixels in copies:
        assert np.abs(np.argwhere(pixels > 100).mean(0) / pixels.shape - [16 / 60, 20 / 80]).max() < 0.15
    assert len({pixels.tobytes() for pixels in copies}) == 60 and len({pixels.max() for pixels in copies}) > 5
    assert np.array_equal(copies[7], augmented(spot(), "7"))


def test_a_copy_alters_only_the_studys_own_images():
    prior = Sample(Study("p", "p"), (ImageRef("old"),))
    copy = Sample(Study("a", "a"), (ImageRef("new"), None), (prior,)).augmented(2)
    assert copy.items("images") == {(0,): ImageRef("new", copy=2)}
    assert copy.items("prior.images") == {(0, 0): ImageRef("old")}


def test_each_copy_has_its_own_features_which_are_cached_and_repeatable(tmp_path, monkeypatch):
    spot().save(tmp_path / "spot.png")
    images = [ImageRef("abc", tmp_path / "spot.png", copy) for copy in range(3)]
    encoder = TorchvisionEncoder(setup(), weights="none", size=32, drop_blocks=3)

    def features(folder):
        store = FeatureStore(tmp_path / folder)
        provider = sources.FeatureProvider(
            encoder, lambda x, _: encoder(x), torch.device("cpu"), cached=True, store=store
        )
        return torch.stack(provider.features(images))

    first = features("one")
    assert len(first.unique(dim=0)) == 3 and torch.equal(first, features("two"))
    monkeypatch.delattr(sources, "read_image")
    assert torch.equal(first, features("one"))


def test_fresh_crops_differ_by_image_and_by_call_and_are_never_mirrored():
    torch.manual_seed(0)
    ramps = torch.arange(64, dtype=torch.uint8).expand(8, 1, 64, 64)
    (first, _), (second, _) = (randomly_cropped(ramps, keep_size=False) for _ in range(2))
    assert first.shape == (8, 1, 48, 48) and (first.int().diff() == 1).all()
    assert len(first.unique(dim=0)) > 1 and not torch.equal(first, second)
    assert randomly_cropped(ramps, keep_size=True)[0].shape == ramps.shape
