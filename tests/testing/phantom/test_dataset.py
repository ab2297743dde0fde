import hashlib
from dataclasses import replace
from random import Random

import numpy as np
from PIL import Image

from mrg.core.registry.events import Events
from mrg.testing.phantom import drawing, wording, write_phantom
from mrg.testing.phantom.truth import INDICATION_ONLY, LATERAL_ONLY, SIZES, patient_visits
from tests.support import read_jsonl, read_rows

VISITS = [visit for number in range(200) for visit in patient_visits(number, 0)]


def films(visit):
    frontal, _ = drawing.frontal(visit, np.random.default_rng(0))
    return np.array(frontal), np.array(drawing.lateral(visit, np.random.default_rng(0)))


def test_the_phantom_stays_as_it_is_since_results_are_measured_against_it(phantom):
    assert hashlib.sha256(phantom.read_bytes()).hexdigest()[:16] == "dbd48a81525e245f"
    means = [[film.mean() for film in films(visit)] for visit in VISITS[:12]]
    np.testing.assert_allclose(np.mean(means, axis=0), [83.768, 71.996], atol=0.01)


def test_a_seed_gives_the_same_files_and_another_seed_others(tmp_path):
    def content(name, seed):
        write_phantom(tmp_path / name, Events(), patients=2, seed=seed)
        return [path.read_bytes() for path in sorted((tmp_path / name).rglob("*.*"))]

    assert content("a", 1) == content("b", 1) != content("c", 2)


def test_reports_state_the_truth_exactly():
    for visit in VISITS:
        said = wording.read_statements(wording.report(visit, Random(visit.id)))
        assert (said.facts, said.changes) == (visit.facts, visit.changes)
        assert said.sides == {kind: lesion.side for kind, lesion in (visit.lesions | visit.resolved).items()}
        assert said.sizes == {kind: SIZES[kind][lesion.size] for kind, lesion in visit.lesions.items()}
    assert {c for v in VISITS for c in v.changes.values()} == {"new", "larger", "smaller", "unchanged", "resolved"}


def test_each_fact_shows_only_where_it_should():
    plain = replace(VISITS[0], facts=frozenset())
    for topic in (*LATERAL_ONLY, *INDICATION_ONLY):
        marked = replace(plain, facts=frozenset([topic]))
        differs = [not np.array_equal(a, b) for a, b in zip(films(plain), films(marked), strict=True)]
        assert differs == [False, topic in LATERAL_ONLY]
        told = wording.indication(plain, Random(1)) != wording.indication(marked, Random(1))
        assert told == (topic in INDICATION_ONLY)


def test_a_nodule_lies_in_its_box_on_the_patients_side(phantom):
    pairs = zip(read_rows(phantom), read_jsonl(phantom.with_name("truth.jsonl")), strict=True)
    with_nodule = [(row, truth) for row, truth in pairs if "nodule" in truth["boxes"]]
    assert with_nodule
    for row, truth in with_nodule:
        left, top, right, bottom = (share * drawing.SIDE for share in truth["boxes"]["nodule"])
        with Image.open(row["images"].split("|")[0]) as image:
            assert image.getpixel((int(left + right) // 2, int(top + bottom) // 2)) > 120
            assert "Synthetic" in image.info["Comment"]
        assert (left > drawing.SIDE / 2) == (truth["sides"]["nodule"] == "left")
