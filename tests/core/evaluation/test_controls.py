from mrg.core.evaluation.controls import shuffles


def test_no_study_keeps_its_own_report_in_a_shuffle():
    for order in shuffles(list("abcde")):
        assert sorted(order) == list("abcde") and all(a != b for a, b in zip(order, "abcde", strict=True))
