from mrg.core.recipes.loading import load_recipe
from mrg.sdk import Study
from mrg.sharing.rarity import common_tokens
from tests.support import vocabulary


def test_a_phrase_of_one_patient_goes_and_the_words_of_a_common_phrase_stay():
    studies = [Study(str(n), str(n), report="the heart is normal.") for n in range(20)]
    studies += [Study(f"visit {n}", "one", report="an old bullet remains.") for n in range(20)]
    fitted = vocabulary([study.report for study in studies], kind="phrases")
    kept = fitted.keeping(common_tokens(fitted, load_recipe("baselines/constant"), studies, 5))
    assert {"heart", "normal"} <= kept.words() and len(kept.encode("the heart is normal.")) == 1
    assert any("old▁bullet" in piece for piece in fitted.pieces())
    assert not any("bullet" in piece for piece in kept.pieces())
