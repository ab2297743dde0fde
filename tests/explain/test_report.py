import json

from mrg.explain.report import inputs_in_words


def test_the_inputs_that_are_not_read_are_named_too():
    record = {"inputs": ["images", "column.age"], "data": {"image_counts": {"unread": 0}}}
    assert inputs_in_words(record) == (
        "It reads the study's images and the column age. It does not read the indication, priors' images or "
        "priors' reports."
    )


def test_a_run_keeps_its_test_for_later_explanations(squares_run, squares):
    tested = json.loads((squares_run.path / "run.json").read_bytes())["tested"]
    counts = squares_run.metrics["findings"]["errors"]["nodule"]
    assert (tested["studies"], tested["findings"]["nodule"]["cases"]) == (20, counts["tp"] + counts["fn"])
    # The square is in the middle whatever the report's side, so no map can tell.
    assert tested["maps"] and not any(check["above_chance"] for check in tested["maps"].values())
    facts = squares_run.explain(squares[0].with_name("150.png")).as_json()["explanation"]
    assert facts["tested"] == tested | {"findings": {name: tested["findings"][name] for name in ("nodule", "fall")}}
