import csv

import pytest

from mrg.core.registry.options import make
from mrg.plugins.labelers.phrases import labeler as labeler_module
from mrg.sdk import MrgError, State, Study


def dozen(boilerplate, *sentences):
    """Reports in which each sentence follows a different rhythm."""
    return [boilerplate + "".join(s for n, s in enumerate(sentences, 2) if i % n == 0) for i in range(12)]


ENGLISH = dozen("The bony thorax is intact. No free air. ", "Ground glass is seen. ", "A mass in the left lung. ")
CHINESE = dozen("胸廓对称，未见肿大淋巴结。", "可见磨玻璃影。", "左肺见结节影。")


def fitted(reports, **options):
    labeler = make("labeler", "phrases", options)
    labeler.fit([Study(str(n), str(n), report=report) for n, report in enumerate(reports)])
    return labeler


def state(labeler, report, topic):
    return labeler.label([report])[0, labeler.topics.index(topic)]


@pytest.mark.parametrize(
    ("reports", "topics"),
    [
        (ENGLISH, ("ground glass", "left lung")),
        (CHINESE, ("磨玻璃影", "结节影")),
        (
            dozen("Rodilla derecha. ", "Derrame articular. ", "Rotura meniscal. "),
            ("derrame articular", "rotura meniscal"),
        ),
        (dozen("छाती सामान्य। ", "फेफड़े धुंधले। "), ("फेफड़े धुंधले",)),
    ],
)
def test_topics_leave_out_boilerplate_fragments_and_duplicates(reports, topics):
    assert fitted(reports).topics == topics


def test_count_keeps_the_most_informative():
    assert fitted(ENGLISH, count=1).topics == ("ground glass",)


def test_topics_do_not_depend_on_the_order_of_studies_even_when_sampled(monkeypatch):
    monkeypatch.setattr(labeler_module, "_MOST_REPORTS", 12)
    assert fitted(ENGLISH * 3).topics == fitted(ENGLISH[::-1] * 3).topics == ("ground glass", "left lung")


@pytest.mark.parametrize(
    ("report", "expected"),
    [
        ("Faint GROUND-GLASS shadows.", State.POSITIVE),
        ("No ground glass.", State.NEGATIVE),
        ("The lungs are free\n of ground glass.", State.NEGATIVE),
        ("No mass, ground glass, or cyst is seen.", State.NEGATIVE),
        ("No mass is seen, and ground glass is present.", State.POSITIVE),
        ("No mass but ground glass.", State.POSITIVE),
        ("Ground glass on the left. No ground glass on the right.", State.POSITIVE),
        ("On the ground. Glass is seen.", State.UNMENTIONED),
        ("Background glass.", State.UNMENTIONED),
        ("", State.UNMENTIONED),
    ],
)
def test_english_states(report, expected):
    assert state(fitted(ENGLISH), report, "ground glass") == expected


@pytest.mark.parametrize(
    ("report", "expected"),
    [
        ("未见积液、磨玻璃影。", State.NEGATIVE),
        ("未见积液，右肺淡磨玻璃影。", State.POSITIVE),
        ("积液。", State.UNMENTIONED),
    ],
)
def test_chinese_states(report, expected):
    assert state(fitted(CHINESE), report, "磨玻璃影") == expected


def test_chinese_topics_are_whole_words_without_placeholders_or_the_sites_of_denials():
    labeler = fitted(dozen("", "_Loc_见一无回声结节_2DS_。", "左侧腋下未探及淋巴结。", "回声不均匀。"))
    assert labeler.topics == ("无回声结节", "回声不均匀")


def test_a_plural_is_its_singular():
    labeler = fitted(dozen("", "Patchy opacities. "))
    assert state(labeler, "A patchy opacity.", "patchy opacities") == State.POSITIVE


def test_without_negation_every_occurrence_counts():
    reports = dozen("", "No free air. ")
    assert fitted(reports).topics == ()
    assert state(fitted(reports, negation=False), "No free air.", "free air") == State.POSITIVE


@pytest.mark.parametrize("reports", [[], [""], ["All is well."] * 3])
def test_data_with_nothing_to_tell_apart_gives_no_topics(reports):
    assert fitted(reports).label(["A mass."]).shape == (1, 0)


def test_misuse_is_explained():
    with pytest.raises(MrgError, match="Fit it"):
        make("labeler", "phrases").label(["A mass."])
    with pytest.raises(MrgError, match="count"):
        make("labeler", "phrases", {"count": 0})


@pytest.mark.parametrize(
    ("name", "wanted"),
    [("studies.csv", {"ground glass shadow", "lower lobe", "left lung"}), ("studies-zh.csv", {"磨玻璃影", "左肺下叶"})],
)
def test_real_reports_give_their_main_findings(real_data, name, wanted):
    with (real_data / "cov-ctr" / name).open(encoding="utf-8") as file:
        topics = fitted([row["report"] for row in csv.DictReader(file) if row["split"] == "train"]).topics
    assert len(set(topics)) == 100
    assert wanted <= set(topics[:20])


def test_it_warns_of_a_language_whose_negation_it_does_not_know():
    (warning,) = fitted(ENGLISH).warnings_for(["Kein Pneumothorax.", "Sin derrame."])
    assert "1 report of 2" in warning
    assert fitted(ENGLISH, negation=False).warnings_for(["Kein Pneumothorax."]) == []
