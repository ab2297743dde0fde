import numpy as np
import pytest
from PIL import Image

from mrg.core.contracts.dataset import Data
from mrg.core.contracts.study import Study
from mrg.core.data import validators
from mrg.core.data.check import check_data
from mrg.core.data.near_duplicates import find_near_duplicates, signature
from mrg.core.registry.events import Events


def picture(seed):
    """A bright frame that all share, around a faint texture of its own."""
    pixels = np.full((24, 24), 250, dtype=np.uint8)
    pixels[3:-3, 3:-3] = np.random.default_rng(seed).integers(40, 120, (18, 18))
    return Image.fromarray(pixels).resize((96, 96), Image.Resampling.BICUBIC)


def test_altered_copies_are_found_and_pictures_that_only_share_a_frame_are_not():
    train = [signature(picture(seed)) for seed in range(600)]
    copies = [
        picture(3).resize((50, 70)),
        picture(300).point(lambda v: v // 2),
        Image.blend(picture(599), picture(998), 0.4),
    ]
    held_out = [*map(picture, range(1000, 1100)), *copies]
    assert find_near_duplicates(list(map(signature, held_out)), train, Events()) == [(100, 3), (101, 300), (102, 599)]


def test_the_check_names_both_files_and_remembers(tmp_path, monkeypatch):
    files = {f"{n}.png": (n, "train") for n in range(5)} | {"new.png": (9, "test"), "copy.jpg": (2, "test")}
    for name, (seed, _) in files.items():
        picture(seed).save(tmp_path / name, quality=90)
    data = Data(
        [
            Study(name, name, split=split, images=(tmp_path / name,), report="Clear.")
            for name, (_, split) in files.items()
        ]
    )
    checked = check_data(data, Events())
    assert checked.near_duplicates == {"copy.jpg"}
    assert not checked.errors
    assert any(
        "copy.jpg looks like a near-duplicate of" in p.message and "2.png" in p.message for p in checked.problems
    )
    monkeypatch.setattr(validators, "find_near_duplicates", lambda *_: pytest.fail("Searched again."))
    assert check_data(data, Events()).problems == checked.problems
