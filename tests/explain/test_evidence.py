import numpy as np
import pytest
from PIL import Image


@pytest.mark.parametrize("shift", [0, 1])
def test_a_topics_map_peaks_where_its_sign_is(squares_run, tmp_path, shift):
    pixels = np.random.default_rng(0).integers(0, 40, (32, 32), np.uint8)
    pixels[4 + 8 * shift : 20 + 8 * shift, 4 + 8 * shift : 20 + 8 * shift] = 255
    Image.fromarray(pixels).save(tmp_path / "square.png")
    facts = squares_run.explain(tmp_path / "square.png").as_json()["explanation"]
    (entry,) = [each for each in facts["shown"] if each["name"] == "retriever.evidence"]
    assert (entry["about"], entry["per"], len(entry["values"])) == ("image", "topic", len(facts["topics"]))
    nodule = next(number for number, topic in enumerate(facts["topics"]) if "nodule" in topic["name"])
    row, column = divmod(int(np.argmax(entry["values"][nodule])), entry["side"])
    assert entry["side"] == 8 and {row, column} <= set(range(1 + 2 * shift, 6 + 2 * shift))
