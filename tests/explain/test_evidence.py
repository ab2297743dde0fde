import numpy as np
import pytest

from mrg.core.batching.features import FeatureProvider


@pytest.mark.parametrize("patch", [10, 53])
def test_a_topics_map_peaks_where_its_sign_is(squares, squares_run, monkeypatch, patch):
    """The sign is moved among the features, since an untrained encoder smears it over other patches."""
    images, features, read = [squares[0].with_name(f"{n}.png") for n in (150, 152)], FeatureProvider.features, []
    monkeypatch.setattr(FeatureProvider, "features", lambda *given: read.append(features(*given)) or read[-1])
    nodule, clear = (squares_run.explain(image) and read[-1][0].clone() for image in images)
    clear[patch] = nodule[4 * 8 + 4]
    monkeypatch.setattr(FeatureProvider, "features", lambda _, items: [clear] * len(items))
    facts = squares_run.explain(images[1]).as_json()["explanation"]
    (entry,) = [each for each in facts["shown"] if each["name"] == "retriever.evidence"]
    assert (entry["about"], entry["per"], len(entry["values"])) == ("image", "topic", len(facts["topics"]))
    assert np.argmax(entry["values"][[topic["name"] for topic in facts["topics"]].index("nodule")]) == patch
