"""Images whose one bright square tells the report, but for a fall that no image shows."""

import random

import numpy as np
from PIL import Image

from tests.support import IMAGE, write_rows

SIDES = {"left": "There is a left nodule.", "right": "There is a right effusion.", None: "The lungs are clear."}
PRIVATE = "An old bullet lies beside the spine."
TINY = {
    "extractor": {"use": "lexicon", "terms": {"findings": {"fall": ["fall"]}}},
    "encoders.image": IMAGE,
    "encoders.report.width": 8,
    "encoders.history": {"width": 8, "heads": 2},
    "fusions": {"delta": {"width": 8}, "disease": {"width": 8}},
    "decoder": {"width": 8, "heads": 2},
    "interpreter": None,
    # One step at no rate to speak of: the decoder knows nothing, and every right draft is the regression's.
    "stages": {"interpret": None, "write": {"epochs": 1, "min_epochs": 0, "lr": 1e-6, "batch_size": 128}},
    "search": {"samples": 2, "max_tokens": 6, "tune": {"word_cost": [0.2]}},
    "rerankers.mbr": {"consensus": {"cider": 0.04}, "findings": 1, "plan": 0},
}


def write_squares(folder):
    """Returns the manifest and its rows."""
    chance, rows = random.Random(0), []
    for number in range(170):
        side = list(SIDES)[number % 3]
        pixels = np.random.default_rng(number).integers(0, 40, (32, 32), np.uint8)
        if side:
            pixels[8:24, 8:24] = 255 if side == "left" else 120
        Image.fromarray(pixels).save(folder / f"{number}.png")
        text = f"{SIDES[side]}{' This follows a fall.' * (chance.random() < 0.6)}{f' {PRIVATE}' * (number == 0)}"
        split = "train" if number < 90 else "val" if number < 150 else "test"
        rows.append({"study_id": number, "images": f"{number}.png", "report": text, "split": split})
    return write_rows(folder / "studies.csv", rows), rows
