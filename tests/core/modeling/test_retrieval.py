from datetime import date, datetime
from types import SimpleNamespace

import pytest
import torch

from mrg.core.batching.samples import ImageRef, Sample
from mrg.core.modeling.retrieval import Bank, RetrievalIndex, embed, is_history
from mrg.core.registry.options import make
from mrg.sdk import Hit, MrgError, Retriever, Study

# id: patient, time, split, image, and the direction of the image's features
STUDIES = {
    "a1": ("a", date(2020, 1, 1), "train", "a1", (1, 0.1)),
    "a2": ("a", date(2020, 2, 1), "train", "a2", (1, 0)),
    "a2-same-day": ("a", datetime(2020, 2, 1, 9), "train", "a2b", (1, 0)),
    "a3": ("a", date(2020, 3, 1), "train", "a3", (1, 0)),
    "a-undated": ("a", None, "train", "a4", (1, 0)),
    "a0-held-out": ("a", date(2019, 1, 1), "test", "a0", (1, 0)),
    "near": ("b", None, "train", "b", (0.1, 0.02)),
    "long": ("c", None, "train", "c", (50, 50)),
    "far": ("d", None, "train", "d", (0, 1)),
    "copy": ("e", None, "train", "a2", (1, 0)),
    "val": ("f", None, "val", "f", (1, 0)),
    "t1": ("t", 1.0, "test", "t1", (0, 1)),
    "t2": ("t", 2.0, "test", "t2", (0, 1)),
}


def retrieved(retriever, name, neighbours=0):
    samples = {
        key: Sample(Study(key, patient, report="Text.", time=time, split=split), (ImageRef(image),))
        for key, (patient, time, split, image, _) in STUDIES.items()
    }
    features = {image: torch.tensor([vector], dtype=torch.float) for *_, image, vector in STUDIES.values()}
    source = SimpleNamespace(features=lambda images: [features[image.digest] for image in images])
    bank = [sample for sample in samples.values() if sample.study.split == "train"]
    retriever.samples = samples
    index = RetrievalIndex(list(samples.values()), Bank(bank, embed(source, bank), None, source))
    return index.with_priors(retriever, [samples[name]], neighbours)[0]


def priors(retriever, name):
    return [prior.study.id for prior in retrieved(retriever, name).priors]


def test_similar_ranks_other_patients_training_studies_by_cosine():
    assert priors(make("retriever", "similar", {"k": 9}), "a2") == ["near", "long", "far"]


def test_history_is_strictly_earlier_and_latest_first():
    history = make("retriever", "history", {"k": 9})
    assert priors(history, "a3") == ["a2-same-day", "a2", "a1"]
    assert priors(history, "a2-same-day") == ["a1"]
    assert priors(history, "a-undated") == []


def test_a_test_patients_earlier_report_is_history_and_similar_cases_fill_up():
    assert priors(make("retriever", "history-similar", {"k": 3}), "t2") == ["t1", "far", "long"]


@pytest.mark.parametrize("name", ["similar", "history-similar"])
def test_neighbours_are_eligible_similar_cases_and_never_the_patients_own(name):
    retriever = make("retriever", name, {"k": 1})
    sample = retrieved(retriever, "a2", neighbours=9)
    assert [other.study.id for other, _ in sample.neighbours] == ["near", "long", "far"]
    assert [score for _, score in sample.neighbours] == pytest.approx([0.9806, 0.7071, 0], abs=1e-4)
    assert len(sample.priors) == retriever.k == 1


def test_a_long_history_does_not_crowd_out_the_neighbours():
    sample = retrieved(make("retriever", "history-similar", {"k": 1}), "a3", neighbours=2)
    assert [other.study.id for other, _ in sample.neighbours] == ["copy", "near"]


class Fixed(Retriever):
    k = 2

    def __init__(self, *names):
        self.names = names

    def retrieve(self, exams, candidates):
        assert not hasattr(exams[0], "report") and not hasattr(exams[0], "labels")
        return [[Hit(self.samples[name].exam) for name in self.names]]


@pytest.mark.parametrize("name", ["a2", "a2-same-day", "a3", "a-undated", "a0-held-out", "copy", "val", "t1"])
def test_the_core_refuses_an_ineligible_prior_from_any_plugin(name):
    with pytest.raises(MrgError, match=f"gave '{name}' as a prior of 'a2'"):
        priors(Fixed("a1", name), "a2")


@pytest.mark.parametrize("names", [("a1", "a1"), ("a1", "near", "far")])
def test_the_core_refuses_repeated_or_surplus_priors(names):
    with pytest.raises(MrgError, match="twice, or more than 2"):
        priors(Fixed(*names), "a2")


@pytest.mark.parametrize(
    ("views", "serves"),
    [
        (["left-side frontal"], False),
        (["left cc", "left mlo"], False),
        (["left cc", "right cc"], True),
        (["left lateral"], True),
    ],
)
def test_the_other_side_is_no_history(views, serves):
    def sample(time, views):
        return Sample(Study(str(time), "a", tuple(views), tuple(views), report="Text.", time=time), ())

    assert is_history(sample(1.0, views), sample(2.0, ["right-side frontal"])) == serves
