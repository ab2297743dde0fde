from mrg.core.batching.samples import ImageRef, Sample
from mrg.sdk import Study


def sample(views, patient="p", priors=()):
    paths = tuple(f"{view}.png" for view in views)
    return Sample(Study("s", patient, paths, views, report="Clear."), tuple(ImageRef(p, p) for p in paths), priors)


def test_guards_are_told_of_the_patients_own_history_and_of_the_views_that_were_read(deltanet_run):
    def kinds(text, studied):
        return list(deltanet_run._predictor._checker.check_text(studied, text)[1])

    compares, lateral = "The nodule is unchanged.", "The lateral view shows a fracture."
    assert kinds(compares, sample(("frontal",), priors=(sample((), "other"),))) == ["no-prior"]
    assert kinds(compares, sample(("frontal",), priors=(sample(()),))) == []
    assert (kinds(lateral, sample(("frontal",))), kinds(lateral, sample(("lateral",)))) == (["no-view"], [])
